"""The handicap that evens two hands: who starts, and each one's pieces and Water Drops."""

import json
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from splash_sim.analysis.estimate import Estimate
from splash_sim.analysis.statistics.estimates import EVEN_WITHIN
from splash_sim.analysis.statistics.findings.finding import TOO_FEW
from splash_sim.analysis.tuning.handicap_search import DropTurn, Ladder, Terms
from splash_sim.core.checks import whole_number
from splash_sim.core.errors import InputError
from splash_sim.core.files import FORMAT_VERSION, PathLike, parse_json
from splash_sim.core.progress import Progress
from splash_sim.core.progress_bar import progress_bar
from splash_sim.core.streams import stream
from splash_sim.core.wording import counted
from splash_sim.core.writing import check_replaceable, write_file
from splash_sim.judge.rules import Rules
from splash_sim.study.games.seated_hands import hand_names
from splash_sim.study.games.splash import SplashConditions
from splash_sim.study.run.runner import sweep
from splash_sim.study.run.workers import LocalWorkers, worker_count
from splash_sim.study.schedule import MAX_GAMES
from splash_sim.study.spec.definition import Study, StudySource, load_study
from splash_sim.study.spec.grid import build_cells
from splash_sim.study.store.results import Results

ROUNDS = 12
OUTCOME_FILE = "handicap.json"
_OUTCOME_KEYS = {"format_version", "hands", "starter", "before", "after"}


@dataclass(frozen=True, kw_only=True, repr=False)
class Handicap:
    """What `find_handicap` found. Every pair is in the order in which the study lists the hands.

    Attributes:
        hands: The two hands' names.
        starter: Which of them starts, 0 or 1.
        pieces: The pieces that each drafts.
        drops: The Water Drops that end each one's game.
        rules: The rules with the handicap. Their lists are by seat, so the starter comes first.
        before: The first hand's share of wins with no handicap, when the two take turns to start.
        after: Its share with the handicap, on games that the search never saw.
        assumed: What the result takes for granted, as sentences.

    Example:
        >>> import splash_sim
        >>> study = {"hand": ["adult", "child"], "games": 12, "rules": {"pieces_per_seat": 2}}
        >>> splash_sim.find_handicap(study, check_games=4, workers=1).after.games
        4
    """

    hands: tuple[str, str]
    starter: int
    pieces: tuple[int, int]
    drops: tuple[int, int]
    rules: Rules
    before: Estimate
    after: Estimate
    assumed: tuple[str, ...]

    @property
    def status(self) -> str:
        """Whether the fresh games are "even" to within 5 points, "uneven", or leave it "undecided"."""
        low, high = 0.5 - EVEN_WITHIN, 0.5 + EVEN_WITHIN
        if low <= self.after.ci_low and self.after.ci_high <= high:
            return "even"
        return "uneven" if self.after.ci_high < low or self.after.ci_low > high else "undecided"

    @property
    def is_equal(self) -> bool:
        """Whether both have the same pieces and drops, so that it only says who starts."""
        return len(set(self.pieces)) == len(set(self.drops)) == 1

    @property
    def terms(self) -> str:
        """The handicap as it would be told to the players."""
        ending = "wins with" if self.rules.drops_result == "win" else "is out with"
        if self.is_equal:
            each = f"{counted(self.pieces[0], 'piece')} and {ending} {counted(self.drops[0], 'drop')}"
            return f"The terms are equal: each takes {each}. The {self.hands[self.starter]} starts."
        parts = [
            f"The {hand} takes {counted(pieces, 'piece')} and {ending} {counted(drops, 'drop')}."
            for hand, pieces, drops in zip(self.hands, self.pieces, self.drops, strict=True)
        ]
        return " ".join([*parts, f"The {self.hands[self.starter]} starts."])

    def to_dict(self) -> dict[str, Any]:
        """What `tune --handicap --json` prints."""
        return {
            "hands": list(self.hands),
            "starter": self.starter,
            "pieces": list(self.pieces),
            "drops": list(self.drops),
            "rules": self.rules.model_dump(mode="json"),
            "before": self.before._asdict(),
            "after": self.after._asdict(),
            "status": self.status,
            "assumed": list(self.assumed),
        }

    def __repr__(self) -> str:
        verdict = {
            "even": "That is even to within 5 points.",
            "uneven": "That is not even: no handicap that was tried evens these hands.",
            "undecided": f"{TOO_FEW} whether that is even to within 5 points.",
        }
        by_seat = self.rules.model_dump(mode="json")
        return "\n".join(
            [
                f"With no handicap, the {self.hands[0]} wins {self.before.quoted().text(named=True)}.",
                self.terms,
                f"On fresh games, the {self.hands[0]} then wins {self.after.quoted()}.",
                verdict[self.status],
                f"\nWith the {self.hands[self.starter]} in the first seat:\n[rules]",
                *(f"{key} = {by_seat[key]}" for key in ("pieces_per_seat", "drops_to_end")),
                "",
                *self.assumed,
            ]
        )


def find_handicap(
    study: StudySource,
    out: PathLike | None = None,
    *,
    check_games: int | None = None,
    workers: int | LocalWorkers | None = None,
    progress: Progress | bool | None = None,
    engine: str | None = None,
    overwrite: bool = False,
) -> Handicap:
    """Find a mild handicap that evens a game between two hands, and check it on fresh games.

    Args:
        study: A study of Splash with one cell and two hands, as a file or a mapping. Its `games` are those
            of the whole search. It may name one strategy, or one for each hand.
        out: A folder for the games. The same call resumes there. Without it they stay in memory.
        check_games: The fresh games with the handicap. By default, as many as the search has. A quarter as
            many are played with no handicap.
        workers: A count of processes (every core by default), or a pool to reuse.
        progress: Called with the games done and the games in all; it may raise `Cancelled` to stop.
        engine: Plays on this engine, in place of the study's own.
        overwrite: Replace a `handicap.json` of your own in `out`, or an edited `games.csv`.

    Raises:
        InputError: The study is wrong, nobody wins its games, or `out` holds other work.
        RunError: A strategy, a worker or the disk failed.

    Example:
        >>> import splash_sim
        >>> study = {"hand": ["adult", "child"], "games": 12, "rules": {"pieces_per_seat": 2}}
        >>> splash_sim.find_handicap(study, check_games=4, workers=1).hands
        ('adult', 'child')
    """
    duel = _Duel(load_study(study).on_engine(engine), None if out is None else Path(out))
    if duel.folder is not None and not overwrite:
        check_replaceable(duel.folder / OUTCOME_FILE, b"", _is_outcome)
    batch = duel.games // ROUNDS
    check = whole_number("check_games", duel.games if check_games is None else check_games, 1, MAX_GAMES)
    each_way = max(check // 8, 1)
    ladder = Ladder(duel.pieces, duel.drops, drops_win=duel.rules.drops_result == "win")
    with ExitStack() as stack:
        if not isinstance(workers, LocalWorkers) and (workers := worker_count(workers)) > 1:
            workers = stack.enter_context(LocalWorkers(workers))
        show, played = stack.enter_context(progress_bar(progress)), 0

        def play(
            name: str, terms: Terms, games: int, metrics: Mapping[str, DropTurn] | None = None
        ) -> Results:
            nonlocal played
            results = sweep(
                duel.study(name, terms, games, metrics),
                duel.folder and duel.folder / name,
                workers=workers,
                overwrite=overwrite,
                progress=lambda done, _: show(played + done, ROUNDS * batch + check + 2 * each_way),
            )
            played += games
            return results

        for number in range(ROUNDS):
            rung = ladder.next_rung(games_left=(ROUNDS - number) * batch)
            terms = ladder.longest(rung)
            ladder.add(rung, play(f"search_{number}", terms, batch, ladder.metrics(terms)).games)
        best = ladder.best()
        plain = [Terms(starter, (duel.pieces,) * 2, (duel.drops,) * 2) for starter in (0, 1)]
        before = _share([(play(f"before_{terms.starter}", terms, each_way), terms) for terms in plain])
        after = _share([(play("after", best, check), best)])
    found = Handicap(
        hands=duel.names,
        starter=best.starter,
        pieces=best.pieces,
        drops=best.drops,
        rules=duel.rules_with(best),
        before=before,
        after=after,
        assumed=duel.assumed,
    )
    if duel.folder is not None:
        stored = {"format_version": FORMAT_VERSION, **found.to_dict()}
        write_file(duel.folder / OUTCOME_FILE, _encoded(stored), overwrite=overwrite, is_ours=_is_outcome)
    return found


def _encoded(outcome: object) -> bytes:
    return json.dumps(outcome, indent=1).encode() + b"\n"


def _is_outcome(content: bytes) -> bool:
    """Whether it has an outcome's keys, laid out as they are written."""
    try:
        stored = parse_json(content, OUTCOME_FILE)
    except InputError:
        return False
    return isinstance(stored, dict) and stored.keys() >= _OUTCOME_KEYS and _encoded(stored) == content


def _share(played: list[tuple[Results, Terms]]) -> Estimate:
    # The first hand sits in seat 1 when the other starts.
    counts = [
        [(results.games["winners"] == str(seat)).sum() for seat in (terms.starter, 1 - terms.starter)]
        for results, terms in played
    ]
    won, lost = np.sum(counts, axis=0).tolist()
    if not won + lost:
        raise InputError("handicap: nobody won any game; raise max_turns")
    return Estimate.share(won, won + lost)


class _Duel:
    """The checked study, and the studies of one handicap each that are made from it."""

    def __init__(self, study: Study, folder: Path | None) -> None:
        where = study.source or "study"
        if study.game != "splash" or study.players not in (None, 2):
            raise InputError(f"{where}: a handicap is found for two players of Splash")
        if study.precision is not None or (study.games or 0) < ROUNDS:
            raise InputError(
                f"{where}: games: give the games of the search, {ROUNDS} or more, and no precision"
            )
        cells = build_cells(study.with_changes({"players": 2}))
        if len(cells) > 1 or len(cells[0].entrants) > 2:
            raise InputError(f"{where}: a handicap is found for one design, with one or two strategies")
        table = cells[0].conditions
        assert isinstance(table, SplashConditions)
        self._study, self._table, self._strategies = study, table, cells[0].strategies
        self.folder, self.games, self.rules = folder, study.games or 0, table.rules
        self.pieces = min(max(table.rules.shares(2, len(table.pieces))), len(table.pieces) // 2)
        self.drops = max(table.rules.drop_limit(seat) for seat in (0, 1))
        first, second = hand_names(table.hands, [hand.name for hand in table.hands])
        self.names = (first, second) if first != second else (f"first {first}", f"second {second}")
        self.assumed = tuple(table.assumptions())

    def rules_with(self, terms: Terms) -> Rules:
        by_seat = {"pieces_per_seat": terms.seated(terms.pieces), "drops_to_end": terms.seated(terms.drops)}
        return Rules.parse(dict(self.rules) | by_seat, "handicap")

    def study(self, name: str, terms: Terms, games: int, metrics: Mapping[str, DropTurn] | None) -> Study:
        """Each `name` has seeds of its own."""
        return Study(
            seed=int(stream(self._study.seed, f"handicap/{name}").integers(2**62)),
            games=games,
            players=2,
            strategies=list(terms.seated(self._strategies)),
            matchups="fixed",
            hand=list(terms.seated(self._table.hands)),
            rules=self.rules_with(terms),
            metrics=dict(metrics) if metrics else None,
            **{key: getattr(self._table, key) for key in ("pieces", "physics", "engine")},
        )
