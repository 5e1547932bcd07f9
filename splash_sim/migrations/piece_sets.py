"""The piece sets that format version 1 pickled, as the plain data that later versions store."""

from collections.abc import Callable
from typing import Any

from splash_sim.core.errors import InputError

# From a mesh's digest, its solid and its poses to its stored data.
PackMesh = Callable[[str, Any, Any], dict[str, Any]]

_KIND_FIELDS = ("name", "count", "density_kg_m3", "friction", "tolerance_mm", "colours")


def piece_set_data(pickled: Any, pack_mesh: PackMesh) -> dict[str, Any]:
    """`pickled`, and what it holds, need only have the attributes that they had then."""
    try:
        return {
            "format_version": 1,
            "kinds": [
                {name: getattr(kind, name) for name in _KIND_FIELDS} | {"shape": place}
                for place, kind in enumerate(pickled.kinds)
            ],
            "shapes": [shape_data(kind.shape, pack_mesh) for kind in pickled.kinds],
            "notes": list(pickled.notes),
        }
    except (AttributeError, TypeError, ValueError) as error:
        raise InputError(f"stored pieces: damaged ({error})") from None


def shape_data(pickled: Any, pack_mesh: PackMesh) -> dict[str, Any]:
    data: dict[str, Any] = {"poses": [pose.name for pose in pickled.poses]}
    if pickled.prism_mm:
        data |= {"shape": "prism", **dict(zip(("sides", "across", "height"), pickled.prism_mm, strict=True))}
    elif pickled.box_mm:
        data |= {"shape": "box", "size": pickled.box_mm}
    elif pickled.cylinder_mm:
        data |= {"shape": "cylinder", **dict(zip(("diameter", "height"), pickled.cylinder_mm, strict=True))}
        if sides := pickled.digest.partition("-")[2]:
            data |= {"mesh_sides": int(sides), "volume_mm3": pickled.volume_mm3}
    else:
        data = {"shape": "mesh", **pack_mesh(pickled.digest, pickled, pickled.poses)}
    return data | {"digest": pickled.digest, "notes": list(pickled.notes)}
