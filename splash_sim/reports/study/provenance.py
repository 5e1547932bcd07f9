"""What a report rests on, and how to get it again."""

import shlex
from collections.abc import Iterator, Mapping
from typing import Any

import tomli_w

from splash_sim.analysis.statistics.balance import Balance
from splash_sim.core.wording import listed
from splash_sim.study.store.results import Results
from splash_sim.study.store.versions import physics_text

_ALWAYS = [
    "The players are computer strategies. People may play better, worse or just differently.",
    "The intervals cover chance in the games played, and not any error in the assumptions above.",
    "A difference is stated only if it stands after correction for its whole table, at the 5% level. "
    "The interval quoted with it is its own, uncorrected one.",
]
_PHYSICS = "The physics is checked against mechanics and published simulations, not against real wood."
_STOPPED = "Cells stopped once their win rates were precise enough, which can narrow intervals slightly."


def _drawn(results: Results) -> list[str]:
    if not (uncertain := results.manifest.get("uncertain")):
        return []
    ranges = "; ".join(f"{path}, {words}" for path, words in uncertain["distributions"].items())
    return [f"These were drawn {uncertain['draws']} times, from distributions that are assumed: {ranges}."]


def assumptions(tables: Balance) -> list[str]:
    """Each cell's assumed numbers, said once, and then those of every study."""
    where: dict[str, list[str]] = {}
    for cell in tables.cells:
        for sentence in dict.fromkeys(cell.assumed):
            where.setdefault(sentence, []).append(str(cell.number))
    notes = [
        sentence
        + ("" if len(cells) == len(tables.cells) else f" (Cell{'s' * (len(cells) > 1)} {listed(cells)}.)")
        for sentence, cells in where.items()
    ]
    manifest = tables.results.manifest
    return (
        _drawn(tables.results)
        + notes
        + [_PHYSICS] * (manifest["game"] == "splash")
        + _ALWAYS
        + [_STOPPED] * bool(manifest.get("precision"))
    )


def settings(tables: Balance) -> dict[str, str]:
    """The first cell's resolved settings, by dotted path."""
    return dict(_flat(tables.cells[0].settings, ""))


def _flat(value: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, list) and value and isinstance(value[0], Mapping):
        yield from ((f"{path}.{index}", _inline(item)) for index, item in enumerate(value))
    elif isinstance(value, Mapping):
        for key, item in value.items():
            yield from _flat(item, f"{path}.{key}".lstrip("."))
    else:
        yield path, _inline(value)


def _inline(value: Any) -> str:
    if isinstance(value, Mapping):
        return "; ".join(f"{key} = {_inline(item)}" for key, item in value.items() if item not in ([], {}))
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value)) + "]"
    return str(value).lower() if isinstance(value, bool) or value is None else str(value)


def physics(results: Results) -> list[str]:
    """Each physics that played a cell."""
    identities = (cell.get("physics") for cell in results.manifest["cells"])
    return list(dict.fromkeys(physics_text(identity) for identity in identities if identity))


def commands(results: Results) -> str:
    source = shlex.quote(results.manifest.get("source") or "study.toml")
    cell, game = results.games[["cell", "game"]].iloc[0]
    return "\n".join(
        [
            f"splash-sim sweep {source} --out results",
            "splash-sim report results",
            f"splash-sim replay results --cell {cell} --game {game}",
        ]
    )


def study_text(results: Results) -> str:
    """The study as a file. An object that was given from Python is only named."""
    return tomli_w.dumps(results.manifest["study"])
