"""The rules of Splash as a frozen value: two presets, and an option for each point they leave open."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, model_validator

from splash_sim.core.errors import InputError, match_name, plain_name
from splash_sim.core.files import PathLike, read_toml
from splash_sim.core.settings import Settings

MIN_PLAYERS, MAX_PLAYERS = 2, 6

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
        drops_to_end: The Water Drops that end a player's game.
        take: The builder takes the "full" number allowed, or "any" number.
        lone_fall: A new piece that falls alone is a "collapse", or goes back for a "retry".
        give_last: A player whose gift would be their last piece may "keep" it, or gives it and "wins".
        drop_to: The drop goes to the "builder", or to the "previous" player.
        drops_result: Whether enough drops "win" or "lose".
        matching: "none", or each piece must match the top piece in "colour_or_shape".
        teams: Whether players who sit opposite win together.
        max_turns: A game that gets this far is unfinished.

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
    drops_to_end: int = Field(default=3, ge=1, le=1000)
    take: Literal["full", "any"] = "full"
    lone_fall: Literal["collapse", "retry"] = "collapse"
    give_last: Literal["keep", "wins"] = "keep"
    drop_to: Literal["builder", "previous"] = "builder"
    drops_result: Literal["win", "lose"] = "win"
    matching: Literal["none", "colour_or_shape"] = "none"
    teams: bool = False
    max_turns: int = Field(default=500, ge=1, le=100_000)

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
        """Whether each piece is handed to its builder, and may touch only the top piece."""
        return self.preset == "boxed"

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

    def assumptions(self) -> list[str]:
        """What a result under these rules takes for granted, as sentences for a report."""
        notes = []
        if self.boxed:
            notes.append("The boxed rules come from reviews. Fallen pieces not taken are assumed to leave.")
            notes.append("When two players win at the same moment, the giver is assumed to win.")
        elif self.matching != "none":
            notes.append("Matching under the leaflet is assumed to bind the builder as it binds a giver.")
        if self.teams:
            notes.append("Team mates are assumed to keep their own pieces and drops, and to win together.")
        return notes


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
