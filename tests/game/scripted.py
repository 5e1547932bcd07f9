"""Games with no physics in them: referees that fell what they are told to, and a table to script."""

from typing import Literal, get_args, get_origin

from hypothesis import strategies as st

from splash_sim.game.match import Match
from splash_sim.hands.hand import load_hand
from splash_sim.judge.judge import Judge, Verdict
from splash_sim.judge.rules import Rules
from splash_sim.physics.model.placement import Placement, on_column, stacked
from splash_sim.physics.statics.analysis import analyse
from splash_sim.pieces.io.piece_files import load_pieces

BOXED = {piece.id: piece for piece in load_pieces().pieces()}
_KINDS = {"L": "large_cube", "s": "small_cube", "t": "stick", "p": "plate", "o": "octagonal_prism"}
_COLOURS = {colour[0]: colour for colour in ("red", "blue", "green", "yellow", "orange", "purple")}


def piece(code):
    """ "Lr" is the large red cube."""
    return BOXED[f"{_KINDS[code[0]]}_{_COLOURS[code[1]]}"]


def codes(pieces):
    letters = {name: letter for letter, name in _KINDS.items()}
    return " ".join(letters[piece.name] + piece.colour[0] for piece in pieces)


def verdict_of(tower, placement, falling):
    """The piece goes squarely on top, and then the top `falling` pieces fall."""
    taller = stacked(tower, Placement(placement.piece, placement.pose))
    return cut(taller, max(len(taller) - falling, 0))


def cut(tower, standing):
    fallen = tower.ids[standing:]
    left = tower.with_bodies(tower.bodies[:standing]) if fallen else tower
    return Verdict(
        collapsed=bool(fallen),
        fallen=fallen,
        tower=left,
        margin_mm=None,
        decided_by="script",
        audit_agreed=None,
    )


def fell_nothing(judge, tower, placement, *, top_only=False):
    """A `Judge.place` under which every piece stays where it is set down."""
    taller = stacked(tower, placement.landed())
    return cut(taller, len(taller))


def break_physics(monkeypatch):
    def fail(*arguments, **options):
        raise RuntimeError("the physics was asked")

    for method in ("place", "film", "settle", "survivor"):
        monkeypatch.setattr(Judge, method, fail)


class Scripted:
    """Fells `falling` pieces, or as many as `falling()` says."""

    def __init__(self, falling=0):
        self.falling = falling
        self.top_only = []

    def place(self, tower, placement, *, top_only=False):
        self.top_only.append(top_only)
        return verdict_of(tower, placement, self.falling() if callable(self.falling) else self.falling)


class Statical:
    """Fells all above the weakest contact of a tower that is out of balance: real odds at no cost."""

    def place(self, tower, placement, *, top_only=False):
        if (taller := on_column(tower, placement.landed())) is None:
            return cut(stacked(tower, Placement(placement.piece, 0, 500)), len(tower))
        statics = analyse(taller)
        return cut(taller, len(taller) if statics.stands else taller.ids.index(statics.weakest.upper))


class Table:
    """A game just after a draft that gave each seat the pieces listed."""

    def __init__(self, *reserves, **options):
        picks = [piece(code) for picked in zip(*map(str.split, reserves), strict=True) for code in picked]
        self.referee = Scripted()
        hands = [load_hand("perfect")] * len(reserves)
        self.match = Match(rules=Rules(**options), pieces=picks, hands=hands, referee=self.referee, seed=0)
        for pick in picks:
            self.match.choose(pick)

    def __getattr__(self, name):
        return getattr(self.match.state, name)

    @property
    def waiting(self):
        return self.decision[:2]

    @property
    def offered(self):
        return codes(self.decision.options)

    @property
    def holdings(self):
        return [codes(reserve) for reserve in self.reserves]

    def put(self, names, falling=0):
        """Place the pieces in turn. The last one brings down `falling` pieces, itself among them."""
        for code in names.split():
            self.referee.falling = falling if code == names.split()[-1] else 0
            self.match.choose(Placement(piece(code)))
        return self

    def take(self, names=""):
        self.match.choose([piece(code) for code in names.split()])
        return self

    def give(self, code):
        self.match.choose(piece(code))
        return self

    def hand(self, code, falling=0):
        """Hand a piece over, and have it placed."""
        return self.give(code).put(code, falling)


@st.composite
def set_ups(draw):
    """Any rules, a number of players that they allow, and some of the boxed pieces."""
    choices = {
        name: get_args(field.annotation)
        for name, field in Rules.model_fields.items()
        if get_origin(field.annotation) is Literal
    }
    options = {name: draw(st.sampled_from(values)) for name, values in choices.items()}
    players = draw(st.integers(2, 6))
    count = draw(st.sampled_from([30, 19, 13, players]))

    def by_seat(most):
        return st.integers(1, most) | st.lists(st.integers(1, most), min_size=players, max_size=players)

    rules = Rules(
        **options,
        teams=players in (4, 6) and draw(st.booleans()),
        max_take=draw(st.integers(0, 4)),
        drops_to_end=draw(by_seat(4)),
        pieces_per_seat=draw(st.none() | by_seat(count // players)),
        max_turns=draw(st.sampled_from([60, 5])),
    )
    return rules, players, draw(st.permutations(list(BOXED.values())))[:count]
