"""The options of the game, and a set-up: the rules with a number of players."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Literal, Self, get_args, get_origin

from lighthouse import checks
from lighthouse.checks import BOAT, WILD
from splash_sim.core.errors import InputError, match_name, plain_name
from splash_sim.core.files import PathLike, read_toml

LIGHT = "yellow"
DISKS = 4
MAX_COLOURS = 32
MAX_SEA_CARDS = 100
MAX_TURNS = 1000

ASSUMED_DIE = ("red", "blue", "green", "white", "orange", BOAT)
ASSUMED_ISLANDS = (
    ("red", "blue"),
    ("green", "white"),
    ("orange", "red"),
    ("blue", "green"),
    ("white", "orange"),
    ("red", "green"),
    ("blue", "white"),
    ("orange", "blue"),
)
_ASSUMPTIONS = {
    "dice": f"The faces of the dice are assumed: {', '.join(ASSUMED_DIE)}.",
    "islands": "The colour pairs of the islands are assumed.",
}
_OTHER_MODES_OPTIONS = {"coop": ("boat_returns", "steal_on", "bonus_on"), "competitive": ("bonus_to",)}


@dataclass(frozen=True, kw_only=True)
class Rules:
    """The `[rules]` table. An option left at None takes the booklet's value for the mode and players.

    Attributes:
        mode: The co-operative or the competitive game.
        islands: Each card's two colours, Wally's first; up to 32 cards. The default is assumed.
        dice: Each die's faces: colours, "boat" or "wild"; up to 4 dice of 20 faces, and 32 colours in all.
            The default is assumed.
        islands_per_player: The cards dealt to each.
        sea_cards: Fewer is harder.
        head_start: Disks already built when play starts: a number for the team, or a list by seat.
            `Setup.head_start_heights` says where they go.
        light: Whether it goes on with the fourth disk, or needs a yellow face or a free piece. The German
            and French texts have the first.
        supply: The disks of every colour, or a table by colour. None is no limit. Lights never run out.
        bonus_to: Co-operative: whose lighthouses may get Wally's free piece.
        boat_returns: Competitive: the sea card before which the boat starts again: the first in the
            English and Chinese texts, the last in the German and French.
        steal_on: Competitive: which moves of the boat allow a robbery. The Chinese text has every move.
        bonus_on: Competitive: which moves of Wally earn a free piece. The Chinese text has every island.
        max_turns: A game that gets this far is unfinished: played, and won by nobody.

    Raises:
        InputError: An option has a value that cannot be used.

    Example:
        >>> import lighthouse
        >>> lighthouse.Rules(mode="Co-operative", sea_cards=5).mode
        'coop'
    """

    mode: Literal["coop", "competitive"] = "coop"
    islands: tuple[tuple[str, str], ...] = ASSUMED_ISLANDS
    dice: tuple[tuple[str, ...], ...] = (ASSUMED_DIE, ASSUMED_DIE)
    islands_per_player: int | None = None
    sea_cards: int | None = None
    head_start: int | tuple[int, ...] = 0
    light: Literal["free", "rolled"] = "free"
    supply: int | Mapping[str, int] | tuple[tuple[str, int], ...] | None = None
    bonus_to: Literal["anyone", "others"] = "anyone"
    boat_returns: Literal["first", "last"] = "first"
    steal_on: Literal["arrival", "every_move"] = "arrival"
    bonus_on: Literal["lap", "every_island"] = "lap"
    max_turns: int = MAX_TURNS

    def __post_init__(self) -> None:
        tidy: dict[str, Any] = {"islands": checks.islands(self.islands), "dice": checks.dice(self.dice)}
        tidy["supply"] = checks.supply(self.supply, sorted(set().union(*tidy["islands"])))
        tidy["head_start"] = checks.head_start(self.head_start, DISKS * checks.MAX_ISLANDS)
        tidy["max_turns"] = checks.typed_count("max_turns", self.max_turns, 1, 100 * MAX_TURNS)
        for name, span in (
            ("islands_per_player", (1, checks.MAX_ISLANDS)),
            ("sea_cards", (0, MAX_SEA_CARDS)),
        ):
            if getattr(self, name) is not None:
                tidy[name] = checks.typed_count(name, getattr(self, name), *span)
        for option in fields(self):
            if get_origin(option.type) is Literal:
                typed = str(getattr(self, option.name))
                typed = "coop" if plain_name(typed).replace("_", "") in ("coop", "cooperative") else typed
                tidy[option.name] = match_name(option.name, typed, get_args(option.type))
        for name, value in tidy.items():
            object.__setattr__(self, name, value)
        if len(self.colours) > MAX_COLOURS:
            raise InputError(f"islands and dice: {len(self.colours)} colours; the limit is {MAX_COLOURS}")

    @cached_property
    def colours(self) -> tuple[str, ...]:
        """Every colour of a disk or a face, and the light's."""
        return tuple(sorted({LIGHT}.union(*self.islands, *self.dice) - {BOAT, WILD}))

    @cached_property
    def disk_limits(self) -> Mapping[str, int]:
        """The number of disks of each colour that is limited."""
        if isinstance(self.supply, int):
            return dict.fromkeys(self.colours, self.supply)
        return dict(self.supply or ())


@dataclass(frozen=True, kw_only=True)
class Setup:
    """All that is fixed before the cards are dealt.

    Attributes:
        players: 2 to 4.
        rules: A `Rules`, or a table of its options.

    Raises:
        InputError: A value cannot be used, or there are too few islands for the players.

    Example:
        >>> import lighthouse
        >>> print(lighthouse.Setup(players=3).but(sea_cards=5))
        Co-operative, 3 players, 6 islands, 5 sea cards
    """

    players: int = 2
    rules: Rules = field(default_factory=Rules)

    def __post_init__(self) -> None:
        object.__setattr__(
            self, "players", checks.typed_count("players", self.players, 2, checks.MAX_PLAYERS)
        )
        if not isinstance(self.rules, Rules):
            object.__setattr__(self, "rules", _parse_rules(self.rules))
        if self.islands_in_play > len(self.rules.islands):
            raise InputError(
                f"rules.islands: too few islands: {self.players} players with {self.islands_per_player} each "
                f"need {self.islands_in_play}, and there are {len(self.rules.islands)}; "
                "list more, or lower islands_per_player"
            )
        if fault := self._head_start_fault():
            raise InputError(f"rules.head_start: {fault}")

    def _head_start_fault(self) -> str | None:
        given = self.rules.head_start
        if isinstance(given, int):
            if given and not self.cooperative:
                example = [0] * (self.players - 1) + [given]
                return f"the competitive game has no team, so give a list by seat, such as {example}"
        elif len(given) != self.players:
            return f"should have a number for each of the {self.players} seats (got {list(given)})"
        else:
            for seat, disks in enumerate(given):
                if disks > self.most_disks_a_seat:
                    return f"seat {seat} can start with at most {self.most_disks_a_seat} disks (got {disks})"
        if (disks := given if isinstance(given, int) else sum(given)) > self.most_disks:
            return f"the team can start with at most {self.most_disks} disks (got {disks})"
        return None

    @classmethod
    def parse(cls, data: object, source: object) -> Self:
        """Build from the tables of a set-up file. `source` names where they came from, for the error."""
        try:
            _refuse_misplaced(data, _OPTIONS, "under")
            values = checks.keyed(data, ("game", "players", "rules"))
            game = values.pop("game", "lighthouse")
            if plain_name(str(game)) != "lighthouse":
                raise InputError(f"game: should be 'lighthouse' (got {game!r:.60})")
            return cls(**values)
        except InputError as error:
            raise InputError(f"{source}: {error}") from None

    def but(self, **changes: Any) -> Self:
        """This set-up with another `players`, or other options of the rules."""
        players = changes.pop("players", self.players)
        return replace(self, players=players, rules=replace(self.rules, **checks.keyed(changes, _OPTIONS)))

    def with_disk_for(self, seat: int) -> Self:
        """This set-up with one more disk in the head start of `seat`."""
        return self.but(head_start=[disks + (at == seat) for at, disks in enumerate(self.head_start_by_seat)])

    @cached_property
    def cooperative(self) -> bool:
        return self.rules.mode == "coop"

    @cached_property
    def islands_per_player(self) -> int:
        for_two = 4 if self.cooperative else 3
        return self.rules.islands_per_player or (for_two if self.players == 2 else 2)

    @cached_property
    def islands_in_play(self) -> int:
        return self.players * self.islands_per_player

    @cached_property
    def sea_cards(self) -> int:
        printed = 8 if self.cooperative else 3
        return printed if self.rules.sea_cards is None else self.rules.sea_cards

    @cached_property
    def pieces_per_lighthouse(self) -> int:
        """The placements that finish a lighthouse. A free light is not one."""
        return DISKS + (self.rules.light == "rolled")

    @property
    def most_disks_a_seat(self) -> int:
        """The largest head start of a seat: what its islands hold, short of winning."""
        wins = not self.cooperative and self.pieces_per_lighthouse == DISKS
        return DISKS * self.islands_per_player - wins

    @property
    def most_disks(self) -> int:
        """The largest head start in all: what the islands hold, short of winning."""
        wins = self.cooperative and self.pieces_per_lighthouse == DISKS
        return self.most_disks_a_seat * self.players - wins

    @cached_property
    def head_start_heights(self) -> tuple[int, ...]:
        """The disks that the head start puts on each island of the ring.

        A seat fills its first island before its next, and the team fills the ring from seat 0's first.
        Spread over the islands, each disk would be worth twice the first seat's lead in a game of two.
        Stacked, the fourth is worth less, and can even that game. A stack starts with its island's first
        colour, and stops short if the supply runs out.
        """
        given = self.rules.head_start
        shares = (given,) if isinstance(given, int) else given
        islands = range(self.islands_in_play // len(shares))
        return tuple(min(max(disks - DISKS * island, 0), DISKS) for disks in shares for island in islands)

    @property
    def head_start_disks(self) -> int:
        return sum(self.head_start_heights)

    @cached_property
    def head_start_by_seat(self) -> tuple[int, ...]:
        heights, each = self.head_start_heights, self.islands_per_player
        return tuple(sum(heights[first : first + each]) for first in range(0, len(heights), each))

    @cached_property
    def boat_restart(self) -> int:
        """Where the boat goes from the big island: 0 is before the first sea card."""
        return 0 if self.rules.boat_returns == "first" else max(self.sea_cards - 1, 0)

    @cached_property
    def bonus_to_others(self) -> bool:
        return self.cooperative and self.rules.bonus_to == "others"

    @cached_property
    def bonus_on_every_island(self) -> bool:
        return not self.cooperative and self.rules.bonus_on == "every_island"

    @property
    def assumed(self) -> tuple[str, ...]:
        """The options that keep a default which the booklet does not give."""
        return tuple(name for name in _ASSUMPTIONS if getattr(self.rules, name) == getattr(Rules, name))

    @property
    def assumptions(self) -> tuple[str, ...]:
        """`assumed`, as sentences."""
        return tuple(_ASSUMPTIONS[name] for name in self.assumed)

    @property
    def notes(self) -> tuple[str, ...]:
        """What is legal here but may be a slip."""
        rules = self.rules
        faces = set[str]().union(*rules.dice)
        wanted = set[str]().union(*rules.islands, [LIGHT] if rules.light == "rolled" else [])
        notes = [] if BOAT in faces else ["No die shows the boat."]
        notes += [
            f"The face {name!r} fits nothing, so it moves Wally."
            for name in sorted(faces - wanted - {BOAT, WILD})
        ]
        if WILD not in faces:
            notes += [f"No die shows {name!r}, so only Wally brings it." for name in sorted(wanted - faces)]
        for option in _OTHER_MODES_OPTIONS[rules.mode]:
            if getattr(rules, option) != getattr(Rules, option):
                notes.append(f"{option} has no effect with mode = {rules.mode!r}.")
        return tuple(notes)

    def to_dict(self) -> dict[str, Any]:
        """Plain data with every default filled in, which `parse` reads back."""
        rules = {name: getattr(self.rules, name) for name in _OPTIONS}
        rules |= {"islands_per_player": self.islands_per_player, "sea_cards": self.sea_cards}
        rules |= {name: [list(item) for item in rules[name]] for name in ("islands", "dice")}
        if isinstance(rules["head_start"], tuple):
            rules["head_start"] = list(rules["head_start"])
        if isinstance(rules["supply"], tuple):
            rules["supply"] = dict(rules["supply"])
        elif rules["supply"] is None:
            del rules["supply"]
        return {"game": "lighthouse", "players": self.players, "rules": rules}

    def __str__(self) -> str:
        mode = "Co-operative" if self.cooperative else "Competitive"
        sea = f"{self.sea_cards} sea card{'s' * (self.sea_cards != 1)}"
        ahead = f", head start {head_start_text(self.rules.head_start)}" if self.head_start_disks else ""
        return f"{mode}, {self.players} players, {self.islands_in_play} islands, {sea}{ahead}"


SetupLike = Setup | Mapping[str, Any] | PathLike | None
_OPTIONS = tuple(option.name for option in fields(Rules))


def load_setup(source: SetupLike = None, **changes: Any) -> Setup:
    """A checked set-up.

    Args:
        source: A `Setup`, a set-up file or its tables. By default, the co-operative game for two.
        **changes: Another `players`, or other options of the rules.

    Raises:
        InputError: The file cannot be read, or a key or a value cannot be used.

    Example:
        >>> import lighthouse
        >>> lighthouse.load_setup({"players": 3}, mode="competitive").sea_cards
        3
    """
    if source is None:
        source = Setup()
    elif isinstance(source, Mapping):
        source = Setup.parse(source, "set-up")
    elif isinstance(source, str | os.PathLike):
        if not (tables := read_toml(source)):
            raise InputError(f"{source}: the file is empty")
        source = Setup.parse(tables, source)
    elif not isinstance(source, Setup):
        raise InputError(f"a set-up should be a Setup, a table or a file's path (got {source!r:.60})")
    return source.but(**changes) if changes else source


def head_start_text(head_start: int | tuple[int, ...]) -> str:
    """As it is typed in a set-up file."""
    return str(head_start if isinstance(head_start, int) else list(head_start))


def _parse_rules(data: object) -> Rules:
    try:
        _refuse_misplaced(data, ("game", "players"), "above")
        return Rules(**checks.keyed(data, _OPTIONS))
    except InputError as error:
        names_its_place = str(error).startswith(_OPTIONS)
        raise InputError(f"rules{'.' if names_its_place else ': '}{error}") from None


def _refuse_misplaced(data: object, names: tuple[str, ...], side: str) -> None:
    for key in data if isinstance(data, Mapping) else ():
        if plain_name(str(key)) in names:
            raise InputError(f"{key!r} belongs {side} [rules]")
