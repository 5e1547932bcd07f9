"""What makers mean by the names and colours in a drawing."""

import re
from collections.abc import Sequence
from typing import Literal

from splash_sim.core.errors import NeedsKey, plain_name
from splash_sim.pieces.io.drawing import WHITE, Figure, alike, channels
from splash_sim.pieces.paint import hex_colour

Role = Literal["cut", "mark", "guide"]

_WORDS: dict[Role, str] = {
    "cut": r"cut(s|ting|outs?|lines?)?|holes?|drill\w*|inner|interior|schn(itt|eiden)|d[eé]coupe|corte",
    "mark": r"engrav\w*|etch\w*|scor(e|es|ing)|mark(s|ings?)?|raster|grav(ur\w*|ieren|eren)|grabado",
    "guide": r"construction|guides?|dim(ension)?s?|defpoints",
}
_UNCHOSEN = re.compile(
    r"(svg|svgid|xmlid|g|group|layer|ebene|calque|capa|path|rect(angle)?|circle|ellipse|polygon|polyline|line|"
    r"use|shape|vector|page|artboard|frame|outlines?|default|)[\W\d_]*|\*.*",
    re.IGNORECASE,
)


def is_cutting_red(colour: str | None) -> bool:
    """Whether it is the red that laser programs cut, as RGB gives it or as it comes from CMYK."""
    return colour is not None and bool(channels(colour)[0] > 220 and channels(colour)[1:].max() < 50)


def role_of(name: str) -> Role | None:
    words = re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    roles = [role for role, pattern in _WORDS.items() if any(re.fullmatch(pattern, word) for word in words)]
    return roles[0] if len(roles) == 1 else None


def chosen_names(figure: Figure) -> tuple[str, ...]:
    """Those of its names that a program did not make up, and that say more than how it is cut."""
    return tuple(name for name in figure.names if not _UNCHOSEN.fullmatch(name) and not role_of(name))


def roles_of(figures: Sequence[Figure], engrave: Sequence[str]) -> dict[Figure, Role | None]:
    """What each figure is for, by the layers and colours in `engrave`, or else by its innermost name."""
    by_name = {name: role_of(name) for name in {name for figure in figures for name in figure.names}}
    found: dict[Figure, Role | None] = {}
    for figure in figures:
        told: list[Role] = []
        for name in figure.names:  # on an engraved layer, "inner_ear" is no order to cut
            if (role := by_name[name]) and (role != "cut" or not told or "cut" in name.casefold()):
                told.append(role)
        found[figure] = told[-1] if told else "mark" if figure.engraved else None
    if all(role in ("mark", "guide") for figure, role in found.items() if figure.lines):
        found = dict.fromkeys(figures)  # something must be cut, so the names meant something else
    for wanted in engrave:
        layer, colour = plain_name(wanted), hex_colour(wanted)
        named = [figure for figure in figures if layer in map(plain_name, figure.names)]
        named = named or [one for one in figures if colour and any(alike(x, colour) for x in _colours(one))]
        if not named:
            known = [dict.fromkeys(x for one in figures for x in get(one)) for get in (_names, _colours)]
            layers, colours = (", ".join(f"{x!r:.30}" for x in list(all_)[:12]) or "none" for all_ in known)
            cause = f"it has no layer or colour {wanted!r:.40} (layers and ids: {layers}; colours: {colours})"
            raise NeedsKey(cause, "engrave", "name one of those in engrave")
        found |= dict.fromkeys(named, "mark")
    return found


def _names(figure: Figure) -> tuple[str, ...]:
    return figure.names


def _colours(figure: Figure) -> list[str]:
    """A coloured shape goes by its fill alone, or naming black would take every figure with a black rim."""
    colours = [figure.fill] if figure.fill and not alike(figure.fill, WHITE) else [figure.fill, figure.stroke]
    return [colour for colour in colours if colour]
