"""The rules of Splash as a frozen value: two presets, and an option for each point they leave open."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, TypeAdapter, ValidationError, ValidationInfo, field_validator, model_validator

from splash_sim.core.errors import InputError, match_name, plain_name
from splash_sim.core.files import PathLike, read_toml
from splash_sim.core.settings import Settings
from splash_sim.judge.judge import Judge
from splash_sim.judge.tiles import Tile
from splash_sim.physics.model.tower import Tower
from splash_sim.pieces.piece import Piece
from splash_sim.pieces.table import Table

MIN_PLAYERS, MAX_PLAYERS = 2, 6
MAX_COUNT = 1000  # of drops or of pieces, for one seat

BySeat = int | tuple[int, ...]
_WHOLE = TypeAdapter(int)

# Where each preset differs from the fields' defaults.
PRESETS: dict[str, dict[str, str]] = {
    "leaflet": {},
    "boxed": {"drop_to": "previous", "matching": "colour_or_shape"},
}


class Rules(Settings):
    """The rules of Splash. `preset` sets the order of play and the defaults; an option given beside it wins.

    Attributes:
        preset: "leaflet" or "boxed".
        draft: Players "choose" their pieces, or get them at "random".
        max_take: The most fallen pieces that a builder takes.
        drops_to_end: The Water Drops that end a player's game: a number, or a list by seat.
        take: The builder takes the "full" number allowed, or "any" number.
        lone_fall: A new piece that falls alone is a "collapse", or goes back for a "retry".
        give_last: A player whose gift would be their last piece may "keep" it, or gives it and "wins".
        drop_to: The drop goes to the "builder", or to the "previous" player.
        drops_result: Whether enough drops "win" or "lose".
        matching: "none", or each piece must match the top piece in "colour_or_shape".
        teams: Whether players who sit opposite win together.
        max_turns: A game that gets this far is unfinished.
        pieces_per_seat: The pieces that a player drafts: a number, or a list by seat. By default, an
            equal share.
        seconds_per_turn: The time that a placement takes. The default is assumed.
        seconds_per_collapse: The further time that a collapse takes. The default is assumed.
        place_on: A piece must rest on the "top" piece, or may rest "anywhere" but on the table.
        falls_when: A piece has fallen when it has "tipped" or left its support, or only when it reaches
            the "table".
        base: None, or the shape of a fixed tile that play starts on, as a piece set would give it.

    Raises:
        InputError: If an option is unknown or out of range.

    Example:
        >>> import splash_sim
        >>> splash_sim.Rules(preset="boxed", drops_to_end=2).drop_to
        'previous'
    """

    preset: Literal["leaflet", "boxed"] = "leaflet"
    draft: Literal["choose", "random"] = "choose"
    max_take: int = Field(default=3, ge=0, le=200)
    drops_to_end: BySeat = 3
    take: Literal["full", "any"] = "full"
    lone_fall: Literal["collapse", "retry"] = "collapse"
    give_last: Literal["keep", "wins"] = "keep"
    drop_to: Literal["builder", "previous"] = "builder"
    drops_result: Literal["win", "lose"] = "win"
    matching: Literal["none", "colour_or_shape"] = "none"
    teams: bool = False
    max_turns: int = Field(default=500, ge=1, le=100_000)
    pieces_per_seat: BySeat | None = None
    seconds_per_turn: float = Field(default=12.0, ge=0, le=3600)
    seconds_per_collapse: float = Field(default=20.0, ge=0, le=3600)
    place_on: Literal["top", "anywhere"] = "top"
    falls_when: Literal["tipped", "table"] = "tipped"
    base: Tile | None = None

    @field_validator("base", mode="before")
    @classmethod
    def _tile(cls, value: Any) -> Any:
        if _is_none(value):
            return None
        if not isinstance(value, Mapping | Tile):
            example = '{shape = "box", size = [60, 60, 4]}'
            raise InputError(f'should be "none", or a shape such as {example} (got {value!r:.60})')
        return value

    @field_validator("drops_to_end", "pieces_per_seat", mode="before")
    @classmethod
    def _counts(cls, value: Any, info: ValidationInfo) -> BySeat | None:
        if _is_none(value) and info.field_name == "pieces_per_seat":
            return None
        if not isinstance(value, list | tuple):
            return _count(value, value)
        if not MIN_PLAYERS <= len(value) <= MAX_PLAYERS:
            raise InputError(f"should list {MIN_PLAYERS} to {MAX_PLAYERS} seats (got {value!r:.60})")
        return tuple(_count(item, value) for item in value)

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            return data
        given = {plain_name(str(key)): value for key, value in data.items()}
        defaults = PRESETS.get(plain_name(str(given.get("preset", "leaflet"))), {})
        return {**{key: value for key, value in defaults.items() if key not in given}, **data}

    @property
    def boxed(self) -> bool:
        """Whether each piece is handed to its builder."""
        return self.preset == "boxed"

    @property
    def anywhere(self) -> bool:
        return self.place_on == "anywhere"

    @property
    def top_only(self) -> bool:
        """Whether a piece may touch only the top piece."""
        return self.boxed and not self.anywhere

    def is_collapse(self, fallen: Sequence[str], placed: str) -> bool:
        """Whether it is a collapse if the pieces with these ids fall when the one with `placed` is let go."""
        return bool(fallen) and not (self.lone_fall == "retry" and tuple(fallen) == (placed,))

    def opening(self, pieces: Iterable[Piece], table: Table) -> Tower:
        """What the first of `pieces` is placed on: the bare table, or the base."""
        base = () if self.base is None else (self.base.body(pieces, table),)
        return Tower(base, table.friction, "", table.restitution, table.rolling_resistance_mm)

    @property
    def traps_pay(self) -> bool:
        """Whether a collapse wins the player before a drop, or else costs its builder one."""
        return (self.drop_to == "previous") == (self.drops_result == "win")

    def check_players(self, players: int) -> None:
        """Refuse a number of players that these rules cannot seat."""
        if not MIN_PLAYERS <= players <= MAX_PLAYERS:
            raise InputError(f"players: Splash is for {MIN_PLAYERS} to {MAX_PLAYERS}, not {players}")
        if self.teams and players not in (4, 6):
            raise InputError(f"players: teams need 4 or 6, not {players}")
        for name in ("drops_to_end", "pieces_per_seat"):
            if isinstance(counts := getattr(self, name), tuple) and len(counts) != players:
                raise InputError(f"{name}: lists {len(counts)} seats, but there are {players} players")

    def drop_limit(self, seat: int) -> int:
        """The Water Drops that end the game of `seat`."""
        return self.drops_to_end if isinstance(self.drops_to_end, int) else self.drops_to_end[seat]

    def shares(self, players: int, pieces: int) -> tuple[int, ...]:
        """How many of so many `pieces` each seat drafts. Raises InputError if they are too few."""
        each = self.pieces_per_seat or max(pieces // players, 1)
        shares = (each,) * players if isinstance(each, int) else each
        if sum(shares) <= pieces:
            return shares
        if self.pieces_per_seat is None:
            raise InputError(f"pieces: {players} players need at least {players} pieces, not {pieces}")
        raise InputError(f"pieces_per_seat: needs {sum(shares)} pieces in all, but the set has {pieces}")

    def minutes(self, turns: float, collapses: float) -> float:
        """The length of a game, not counting the draft."""
        return (turns * self.seconds_per_turn + collapses * self.seconds_per_collapse) / 60

    @property
    def timing(self) -> str:
        """The times behind `minutes`, in words."""
        return f"{self.seconds_per_turn:g} s a turn and {self.seconds_per_collapse:g} s more a collapse"

    def assumptions(self) -> list[str]:
        """What a result under these rules takes for granted, as sentences for a report."""
        notes = []
        if self.boxed:
            notes.append("The boxed rules come from reviews. Fallen pieces not taken are assumed to leave.")
            notes.append("When two players win at the same moment, the giver is assumed to win.")
        elif self.matching != "none":
            notes.append("Matching under the leaflet is assumed to bind the builder as it binds a giver.")
        if self.anywhere:
            notes.append("A hand is assumed to err by the tower's full height, wherever it puts the piece.")
        if self.anywhere and self.matching != "none":
            notes.append("The piece to match is assumed to be the highest, wherever the new one goes.")
        if self.base is not None:
            notes.append("The base is assumed to have the table's surface.")
        if self.teams:
            notes.append("Team mates are assumed to keep their own pieces and drops, and to win together.")
        return [*notes, f"Minutes are worked out from assumed times: {self.timing}."]


def judge_for(rules: Rules, judge: Judge) -> Judge:
    return judge.under(falls_when=rules.falls_when, place_on=rules.place_on)


def _is_none(value: Any) -> bool:
    """TOML has no None, so a sweep writes it as a word."""
    return value is None or (isinstance(value, str) and plain_name(value) == "none")


def _count(item: Any, given: Any) -> int:
    try:
        count = _WHOLE.validate_python(item)
    except ValidationError:
        count = 0
    if isinstance(item, bool) or not 1 <= count <= MAX_COUNT:
        raise InputError(
            f"should be a whole number from 1 to {MAX_COUNT:,}, or a list of them by seat (got {given!r:.60})"
        )
    return count


RulesSource = Rules | Mapping[str, Any] | PathLike


def load_rules(source: RulesSource = "leaflet") -> Rules:
    """Read the rules of Splash.

    Args:
        source: A preset's name, a table of options, or a TOML file with or without a `[rules]` table.

    Raises:
        InputError: If the preset, the file or an option cannot be used.

    Example:
        >>> import splash_sim
        >>> splash_sim.load_rules({"preset": "boxed", "max_take": 1}).max_take
        1
    """
    if isinstance(source, Rules):
        return source
    if isinstance(source, Mapping):
        return Rules.parse(source, "rules")
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"rules: should be a preset's name, a table or a file (got {source!r:.60})")
    path = Path(source)
    if isinstance(source, str) and (plain_name(source) in PRESETS or not (path.suffix or path.is_file())):
        return Rules.parse({"preset": match_name("rules", source, PRESETS)}, "rules")
    data = read_toml(path)
    tables = [key for key in data if plain_name(key) == "rules"]
    if not tables:
        if not data:
            raise InputError(f'{path}: holds no rules; start with preset = "leaflet"')
        return Rules.parse(data, path)
    # Other keys may belong to a study, but an option left outside the table would be silently lost.
    for key in data:
        if key != tables[0] and plain_name(key) in {"rules", *Rules.model_fields}:
            raise InputError(f"{path}: {key!r} stands outside the [{tables[0]}] table; move it there")
    return Rules.parse(data[tables[0]], f"{path}: [{tables[0]}]")
