"""A designer's review of a piece set: one page that needs no other file and no network."""

import html
import warnings
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from splash_sim.analysis.review.advice import TUNING_FILE, advise, write_advice
from splash_sim.analysis.review.budget import DEFAULT_MINUTES, Budget
from splash_sim.analysis.review.design import Design, HandsSource, PiecesSource, load_designs
from splash_sim.analysis.review.findings import Findings, read_findings
from splash_sim.analysis.review.work import check_work, open_work
from splash_sim.analysis.statistics.wording import counted
from splash_sim.core.errors import InputError
from splash_sim.core.files import PathLike
from splash_sim.core.progress import Progress
from splash_sim.core.progress_bar import progress_bar
from splash_sim.core.seals import is_sealed, sealed
from splash_sim.core.writing import check_replaceable, write_file
from splash_sim.game.rules import RulesSource
from splash_sim.physics.dynamics.engines import DEFAULT_ENGINE
from splash_sim.reports.review import words
from splash_sim.reports.review.page import Side, render
from splash_sim.reports.review.pictures import Album
from splash_sim.study.run.workers import worker_count

PAGE_FILE = "review.html"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Review:
    """What `review` found. In a notebook it shows its page.

    Attributes:
        path: The page.
        findings: The numbers behind it, for each set.
        tuning_file: What to try next, for `tune`.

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
    def rounds(self) -> int:
        """The rounds of work behind the page. The same seed and rounds give the same page."""
        return self.findings[0].rounds

    def to_dict(self) -> dict[str, Any]:
        """What `review --json` prints."""
        first, *others = (one.to_dict() | {"verdict": words.verdict(one)} for one in self.findings)
        about = {"path": str(self.path), "tuning_file": str(self.tuning_file), "rounds": self.rounds}
        return about | {"seed": self.findings[0].design.seed} | first | {"against": next(iter(others), None)}

    def to_frame(self) -> pd.DataFrame:
        """A row for each kind of piece in each set."""
        rows = [{"set": one.design.name, **card} for one in self.findings for card in one.to_dict()["pieces"]]
        return pd.json_normalize(rows, sep="_")

    def __repr__(self) -> str:
        blocks = [
            "\n".join([f"{one.design.name} ({counted(one.games, 'game')})", *words.verdict(one)])
            for one in self.findings
        ]
        return "\n\n".join([*blocks, f"The page: {self.path}\nTo try next: {self.tuning_file}"])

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
        minutes: The time to spend in this call. The first round is always finished.
        rounds: Play exactly this many rounds, however long they take.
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
    designs = load_designs([pieces] if against is None else [pieces, against], rules, hands, seed, engine)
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
    count, path = worker_count(workers), folder / PAGE_FILE
    folders = [folder / name for name in work_folders[: len(designs)]]
    for design, own in zip(designs, folders, strict=True):
        check_work(design, own)
    if not overwrite:
        check_replaceable(path, b"", _is_unedited)
    albums, answers, kept = [Album(design) for design in designs], list[Review](), set[str]()

    def answer(rounds: int) -> None:
        findings = tuple(read_findings(work, rounds) for work in works)
        advice = advise(findings[advised])
        sides = [Side(one, album.pictures(one.moments)) for one, album in zip(findings, albums, strict=True)]
        page = render(sides, findings[advised], advice)
        write_file(path, sealed(f"{page}\n<!--\n") + b"-->\n", overwrite=overwrite, is_ours=_is_unedited)
        try:
            write_advice(advice, designs[advised], folder, overwrite=overwrite)
        except InputError as error:
            kept.add(str(error))
        answers[:] = [Review(path=path, findings=findings, tuning_file=folder / TUNING_FILE, page=page)]
        if answered is not None:
            answered(answers[0])

    with ExitStack() as stack:
        works = [stack.enter_context(open_work(*pair, count)) for pair in zip(designs, folders, strict=True)]
        budget.spend(works, count, answer, stack.enter_context(progress_bar(progress, "percent")))
    for note in sorted(kept):
        warnings.warn(note, stacklevel=3)
    return answers[0]


def _is_unedited(page: bytes) -> bool:
    return is_sealed(page.rstrip().removesuffix(b"-->"))
