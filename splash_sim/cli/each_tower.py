"""What the commands that read a tower file share: choosing its towers, and printing a result for each."""

import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeVar

from splash_sim.cli.common import print_json
from splash_sim.core.errors import InputError, RunError, match_name
from splash_sim.core.writing import check_not_input
from splash_sim.physics.model.tower import Tower


class _Printable(Protocol):
    def to_dict(self) -> dict[str, Any]: ...


Result = TypeVar("Result", bound=_Printable)


def chosen_towers(
    file: Path, towers: Sequence[Tower], name: str | None, pictures: Iterable[Path | None]
) -> Sequence[Tower]:
    """The towers that `--name` leaves. A picture needs that to be one."""
    if name is not None:
        name = match_name("tower", name, dict.fromkeys(tower.name for tower in towers))
        towers = [tower for tower in towers if tower.name == name]
    for picture in filter(None, pictures):
        check_not_input(picture, [file])
        if len(towers) > 1:
            raise InputError(
                f"{file}: holds {len(towers)} towers, and a picture shows one; choose with --name"
            )
    return towers


def print_each(
    file: Path,
    towers: Sequence[Tower],
    run: Callable[[Tower], Result],
    text: Callable[[Tower, Result], str],
    as_json: bool,
) -> Result:
    """Print each tower's result, and give the last. A failed run is reported, and raised after the rest."""
    failed = 0
    for tower in towers:
        try:
            result = run(tower)
        except RunError as error:
            failed += 1
            print(f"error: {file}: {tower.name}: {error}", file=sys.stderr, flush=True)
            if as_json:
                print_json({"name": tower.name, "error": str(error)})
            continue
        if as_json:
            print_json({"name": tower.name, **result.to_dict()})
        else:
            print(text(tower, result), flush=True)
    if failed:
        raise RunError(f"{file}: no result for {failed} of {len(towers)} tower{'s' * (len(towers) > 1)}")
    return result
