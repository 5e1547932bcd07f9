"""The questions that come later: sabotage, one hand against the other, a handicap, and a piece's worth."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from splash_sim.analysis.estimate import Estimate
from splash_sim.analysis.review.design import HONEST, SABOTEUR, Design, changed
from splash_sim.analysis.review.inquiry import Evidence, Inquiry, Strand
from splash_sim.analysis.statistics.cells import CellTables
from splash_sim.analysis.statistics.estimates import EVEN_WITHIN, proportion
from splash_sim.analysis.tuning.handicap import Handicap

_SIZES = (16, 32, 64, 128, 256, 512, 1024, 2000)
_SEARCHES = {64: 96, 256: 384, 1024: 1536}  # the games of the search for a handicap that follows a size
_SEARCH_COST = 3  # times its games: they are longer, and as many check it


@dataclass(frozen=True, kw_only=True)
class Sabotage:
    """A saboteur against honest players, in as many seats."""

    change: dict[str, str]  # to the rules
    wins: Estimate | None

    @property
    def pays(self) -> bool | None:
        """None if the games cannot tell."""
        if self.wins is None:
            return None
        return True if self.wins.ci_low > 0.5 else False if self.wins.ci_high <= 0.5 + EVEN_WITHIN else None


@dataclass(frozen=True, kw_only=True)
class Family:
    """The first hand against the second."""

    hands: tuple[str, str]
    wins: Estimate | None  # of the first, when they take turns to start
    searched: bool = False
    # Only one that evens the game is kept.
    handicap: str | None = None
    handicap_rules: dict[str, Any] | None = None  # by seat, with the starter first
    handicap_wins: Estimate | None = None  # on games that the search never saw
    handicap_status: str | None = None

    @property
    def is_even(self) -> bool:
        return self.wins is not None and _furthest(self.wins) <= EVEN_WITHIN

    @property
    def favoured(self) -> int | None:
        wins = self.wins
        if wins is None or self.is_even or wins.ci_low <= 0.5 <= wins.ci_high:
            return None
        return int(wins.estimate < 0.5)


def side_games(inquiry: Inquiry) -> Strand:
    """Each study doubles until its question is settled."""
    work, design = inquiry.work, inquiry.work.design
    fewest = design.player_counts[0]

    def play(name: str, games: int, **keys: Any) -> Strand:
        yield games - sum(work.counts.get(name, ()))
        for cell in work.play(name, name, games, **keys):
            inquiry.learn("side_games", name, cell)

    for games in _SIZES:
        if (found := family(design, inquiry.evidence)).favoured is None and not found.is_even:
            hands = {"hand": list(design.hands), "rotate_hands": True}
            yield from play("family", games, players=2, rules=design.even_rules, **hands)
        for at, change in enumerate(({}, *design.remedies)):
            plain, *remedies = every = sabotage(design, inquiry.evidence)
            is_wanted = not change or (plain.pays and all(one.pays is not False for one in remedies))
            if every[at].pays is None and is_wanted:
                keys = {"rules": changed(design.rules, change), "strategies": [HONEST, SABOTEUR]}
                yield from play(f"sabotage_{at}", games, players=fewest, **keys)
        found = family(design, inquiry.evidence)
        if games in _SEARCHES and found.favoured is not None and found.handicap_status != "even":
            yield _SEARCH_COST * _SEARCHES[games]
            if handicap := work.handicap(_SEARCHES[games]):
                inquiry.evidence = replace(inquiry.evidence, handicap=handicap)
        if design.rules.draft != "random" and len(design.kinds) > 1 and games > _SIZES[0]:
            yield from play("deals", games, players=fewest, rules=changed(design.rules, {"draft": "random"}))


def sabotage(design: Design, evidence: Evidence) -> list[Sabotage]:
    """Under the design's rules, and then under each of its remedies."""
    return [
        Sabotage(change=change, wins=_wins(evidence.side_games.get(f"sabotage_{at}"), SABOTEUR, "strategy"))
        for at, change in enumerate(({}, *design.remedies))
    ]


def family(design: Design, evidence: Evidence) -> Family:
    first, second = (hand.name for hand in design.hands)
    wins = _wins(evidence.side_games.get("family"), first.replace("|", "/"), "hand")
    plain = Family(hands=(first, second), wins=wins, searched=(found := evidence.handicap) is not None)
    if found is None or wins is None or not evens(found, wins):
        return plain
    return replace(
        plain,
        handicap=found.terms,
        handicap_rules={key: list(getattr(found.rules, key)) for key in ("pieces_per_seat", "drops_to_end")},
        handicap_wins=found.after,
        handicap_status=found.status,
    )


def evens(found: Handicap, plain: Estimate) -> bool:
    """Its terms differ, its fresh games may be even, and they are surely nearer to even than plain ones."""
    after = found.after
    may_be_even = found.status == "even" or after.ci_low <= 0.5 <= after.ci_high
    return not found.is_equal and may_be_even and _furthest(after) < abs(plain.estimate - 0.5)


def _furthest(wins: Estimate) -> float:
    return max(abs(wins.ci_low - 0.5), abs(wins.ci_high - 0.5))


def _wins(cell: CellTables | None, label: str, factor: Literal["strategy", "hand"]) -> Estimate | None:
    """The share of the wins that went to players with `label`."""
    if cell is None or label not in cell.holders[factor].labels or not cell.won.any():
        return None
    winners, decided = cell.won.sum(axis=1), cell.won.any(axis=1)
    own = cell.seats_and_wins(label, factor)[1][decided]
    return Estimate.of(proportion(cell.blocks[decided], own, winners[decided]))
