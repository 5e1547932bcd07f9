"""A designer's review of a piece set: one page that needs no other file and no network."""

import html
import warnings
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from splash_sim.analysis.review.advice import Advice
from splash_sim.analysis.review.agenda import rounds as agenda
from splash_sim.analysis.review.brief import Asked, load_brief
from splash_sim.analysis.review.budget import DEFAULT_MINUTES, Budget
from splash_sim.analysis.review.design import Design, HandsSource, PiecesSource, load_designs
from splash_sim.analysis.review.export import (
    AdviceFiles,
    is_unedited_markup,
    write_advice,
    write_markup,
    write_tuning_file,
)
from splash_sim.analysis.review.findings import Findings, read_findings
from splash_sim.analysis.review.inquiry import Evidence
from splash_sim.analysis.review.parts import Part
from splash_sim.analysis.review.tuning_file import TUNING_FILE, tuning_file
from splash_sim.analysis.review.work import Work, check_work
from splash_sim.core.errors import InputError
from splash_sim.core.files import PathLike
from splash_sim.core.progress import Progress
from splash_sim.core.progress_bar import progress_bar
from splash_sim.core.wording import counted
from splash_sim.core.writing import check_replaceable
from splash_sim.judge.rules import RulesSource
from splash_sim.physics.dynamics.engines import DEFAULT_ENGINE
from splash_sim.pieces.cutting.screen import cautions_in_words
from splash_sim.reports.review import words
from splash_sim.reports.review.page import Side, render
from splash_sim.reports.review.pictures import Album
from splash_sim.study.run.workers import LocalWorkers
from splash_sim.study.store.chunks import locked

PAGE_FILE = "review.html"
_ADVICE_FOLDERS = (Path(), Path("against"))  # of each set, from the page's


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Review:
    """What `review` found. In a notebook it shows its page.

    Attributes:
        path: The page.
        findings: The numbers behind it, for each set.
        tuning_file: A wider search, for `tune`.

    Example:
        >>> import splash_sim
        >>> cubes = splash_sim.PieceSet(splash_sim.load_pieces().kinds[:1])
        >>> splash_sim.review(cubes, "cubes", rounds=1, workers=1).flags
        {'large_cube': ()}
    """

    path: Path
    findings: tuple[Findings, ...]
    tuning_file: Path
    page: str = field(repr=False)

    @property
    def flags(self) -> dict[str, tuple[str, ...]]:
        """For each kind in the first set, those of "dead_end", "hard", "easy", "strong" and "weak"."""
        return {card.name: card.flags for card in self.findings[0].cards}

    @property
    def verdict(self) -> str:
        """Three sentences on the first set."""
        return " ".join(words.verdict(self.findings[0]))

    @property
    def games(self) -> int:
        """All those behind the page."""
        return sum(one.games for one in self.findings)

    @property
    def brief(self) -> dict[str, Part]:
        """For each part that was asked: what was `asked` and `found`, a `status`, and a `sentence`."""
        return self.findings[0].brief

    @property
    def advice(self) -> list[Advice]:
        """The changes that fresh games confirmed, best first. Each has its `pieces` and its `rules`."""
        return self.findings[0].advice

    @property
    def advice_note(self) -> str:
        """Why a fault has no advice, or that none was found."""
        return words.advice_note(self.findings[0])

    @property
    def rounds(self) -> int:
        """The rounds of work behind the page. The same seed and rounds give the same page."""
        return self.findings[0].rounds

    def to_dict(self) -> dict[str, Any]:
        """What `review --json` prints."""
        first, *others = (
            one.to_dict()
            | {"verdict": words.verdict(one), "advice_note": words.advice_note(one)}
            | {"advice": [_advice_dict(advice, self.path.parent / folder) for advice in one.advice]}
            for one, folder in zip(self.findings, _ADVICE_FOLDERS, strict=False)
        )
        about = {"path": str(self.path), "tuning_file": str(self.tuning_file), "rounds": self.rounds}
        about |= {"seed": self.findings[0].design.seed}
        return about | first | {"games": self.games, "against": next(iter(others), None)}

    def to_frame(self) -> pd.DataFrame:
        """A row for each kind of piece in each set."""
        rows = [{"set": one.design.name, **card} for one in self.findings for card in one.to_dict()["pieces"]]
        return pd.json_normalize(rows, sep="_")

    def __repr__(self) -> str:
        blocks = []
        for one, folder in zip(self.findings, _ADVICE_FOLDERS, strict=False):
            parts = [f"{name}: {part.status}. {part.sentence}" for name, part in one.brief.items()]
            blocks.append([f"{one.design.name} ({counted(one.games, 'game')})", *parts, *words.verdict(one)])
            for advice in one.advice:
                files = AdviceFiles.of(advice, self.path.parent / folder)
                where = f"The changed set is {files.pieces}, with {files.rules}"
                blocks.append([f"Advice: {advice.change}", advice.summary, words.on_the_brief(advice), where])
            blocks += [
                [words.advice_note(one)],
                [f"note: {line}" for line in cautions_in_words(one.cautions)],
            ]
        blocks.append([f"The page: {self.path}", f"For a wider search: {self.tuning_file}"])
        return "\n\n".join("\n".join(filter(None, lines)) for lines in blocks if lines)

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles out of the notebook's.
        frame = 'title="Review" sandbox="" style="width:100%;height:48rem;border:1px solid #ccc"'
        return f'<iframe {frame} srcdoc="{html.escape(self.page)}"></iframe>'


def review(
    pieces: PiecesSource,
    out: PathLike,
    *,
    against: PiecesSource = None,
    rules: RulesSource = "leaflet",
    hands: HandsSource = ("adult", "child"),
    players: Asked = None,
    age: Asked = None,
    length: Asked = None,
    minutes: float = DEFAULT_MINUTES,
    rounds: int | None = None,
    seed: int = 0,
    engine: str = DEFAULT_ENGINE,
    workers: int | None = None,
    progress: Progress | bool | None = None,
    answered: Callable[[Review], object] | None = None,
    overwrite: bool = False,
) -> Review:
    """Review a piece set, and write `review.html` in `out`.

    The page is written after the first round of games, and again as further rounds sharpen it.

    Args:
        pieces: A piece file, the name of a shipped set, or a set.
        out: The folder for everything. The same call goes on from where the last one stopped.
        against: A second set, to show beside the first.
        rules: A preset, a file or a table.
        hands: The hand that plays, and one to set against it: presets, files or hands.
        players: The brief's number of players, or a range such as "2-4" or (2, 4).
        age: The brief's youngest age. That child's hand plays, and the first adult hand is set against it.
        length: The brief's minutes a game, such as "10-15". One number allows a fifth either way.
        minutes: The time to spend in this call. The first round is always finished.
        rounds: Play this many rounds, or all that there are, however long they take.
        seed: With the number of rounds, it fixes the page.
        engine: "pybullet" or "mujoco".
        workers: A count of processes. Every core by default.
        progress: Told the percentage done, and 100. Whatever it raises stops the call, and the work is kept.
            True or False shows or hides a bar, which by default shows unless output is piped.
        answered: Called with the review so far, each time that the page has been written.
        overwrite: Whether to replace a page or a tuning file that has been edited.

    Raises:
        InputError: An argument cannot be used, or `out` holds another review or an edited page.
        RunError: A worker or the disk failed, or many games could not be judged.

    Example:
        >>> import splash_sim
        >>> cubes = splash_sim.PieceSet(splash_sim.load_pieces().kinds[:1])
        >>> splash_sim.review(cubes, "cubes", rounds=1, workers=1).path.name
        'review.html'
    """
    budget = Budget(minutes, rounds)
    sets = [pieces] if against is None else [pieces, against]
    designs = load_designs(sets, rules, hands, seed, engine, load_brief(players, age, length))
    return review_designs(
        designs, Path(out), budget, workers=workers, progress=progress, overwrite=overwrite, answered=answered
    )


def review_designs(
    designs: Sequence[Design],
    folder: Path,
    budget: Budget,
    *,
    workers: int | None,
    progress: Progress | bool | None,
    overwrite: bool,
    answered: Callable[[Review], object] | None = None,
    advised: int = 0,
    work_folders: Sequence[str] = ("work", "work_against"),
) -> Review:
    """Review one design, or two side by side. The tuning file is for design number `advised`."""
    pool, path = LocalWorkers(workers, tick=budget.tick), folder / PAGE_FILE
    folders = [folder / name for name in work_folders[: len(designs)]]
    for design, own in zip(designs, folders, strict=True):
        check_work(design, own)
    if not overwrite:
        check_replaceable(path, b"", is_unedited_markup)
    albums, answers, kept = [Album(design) for design in designs], list[Review](), set[str]()

    def answer(known: list[Evidence]) -> None:
        findings = tuple(map(read_findings, designs, known))
        tuning = tuning_file(findings[advised])
        sides = [
            Side(one, album.pictures(one), own)
            for one, album, own in zip(findings, albums, _ADVICE_FOLDERS, strict=False)
        ]
        page = render(sides, findings[advised], tuning)
        write_markup(path, page, overwrite=overwrite)
        writes = [partial(write_tuning_file, tuning, designs[advised], folder)]
        writes += [
            partial(write_advice, one, folder / side.folder) for side in sides for one in side.findings.advice
        ]
        for write in writes:
            try:
                write(overwrite=overwrite)
            except InputError as error:
                kept.add(str(error))
        answers[:] = [Review(path=path, findings=findings, tuning_file=folder / TUNING_FILE, page=page)]
        if answered is not None:
            answered(answers[0])

    with ExitStack() as stack:
        for own in folders:
            stack.enter_context(locked(own))
        stack.enter_context(pool)
        works = [Work(*pair, pool, budget.tick) for pair in zip(designs, folders, strict=True)]
        show = stack.enter_context(progress_bar(progress, "percent"))
        budget.spend(list(map(agenda, works)), min(work.stored_rounds for work in works), answer, show)
    for note in sorted(kept):
        warnings.warn(note, stacklevel=3)
    return answers[0]


def _advice_dict(advice: Advice, folder: Path) -> dict[str, Any]:
    files = AdviceFiles.of(advice, folder)
    paths = {"study_pieces": str(files.pieces), "rules_file": str(files.rules)}
    return advice.to_dict() | paths | ({"overlay": str(files.overlay)} if advice.outlines else {})
