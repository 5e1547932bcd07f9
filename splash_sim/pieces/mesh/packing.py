"""A solid and its poses as plain data, to the last bit. Arrays are little-endian bytes in base64."""

import base64
import hashlib
import json
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from splash_sim.core.errors import InputError
from splash_sim.geometry.arrays import Floats, Ints
from splash_sim.geometry.convex import ConvexPart
from splash_sim.pieces.mesh.poses import RestingPose
from splash_sim.pieces.solid import Solid

_SOLID_NUMBERS = ("volume_mm3", "parts_error", "level_mm")
_POSE_NUMBERS = ("height_mm", "centre_height_mm", "tipping_deg")


def packed(digest: str, solid: Solid, poses: Iterable[RestingPose]) -> dict[str, Any]:
    """The digest cannot be worked out again from the parts, so a checksum covers it and all the rest."""
    data = {
        "geometry": digest,
        **{name: float(getattr(solid, name)) for name in _SOLID_NUMBERS},
        **{name: _text(getattr(solid, name)) for name in ("vertices", "centre_mm", "inertia_mm2")},
        "triangles": _text(solid.triangles, "<i4"),
        "parts": [
            {
                **{name: _text(getattr(part, name)) for name in ("vertices", "normals", "offsets")},
                "corners": _text(np.concatenate(part.faces), "<i4"),
                "corners_per_face": _text([len(face) for face in part.faces], "<i4"),
                **({"curved": _text(part.curved, "?")} if np.any(getattr(part, "curved", False)) else {}),
            }
            for part in solid.parts
        ],
        "poses": [
            {
                "name": pose.name,
                **{name: float(getattr(pose, name)) for name in _POSE_NUMBERS},
                **{name: _text(getattr(pose, name)) for name in ("rotation", "outline")},
                **{name: [_text(patch) for patch in getattr(pose, name)] for name in ("feet", "tops")},
            }
            for pose in poses
        ],
    }
    return data | {"checksum": _checksum(data)}


def unpacked(data: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of the shape that `packed` was given."""
    try:
        if data["checksum"] != _checksum({key: value for key, value in data.items() if key != "checksum"}):
            raise ValueError("its checksum differs")
        vertices = _floats(data["vertices"], -1, 3)
        return {
            "digest": data["geometry"],
            **{name: float(data[name]) for name in _SOLID_NUMBERS},
            "vertices": vertices,
            "triangles": _indices(data["triangles"], len(vertices)).reshape(-1, 3),
            "centre_mm": _floats(data["centre_mm"], 3),
            "inertia_mm2": _floats(data["inertia_mm2"], 3, 3),
            "parts": tuple(map(_part, data["parts"])),
            "poses": tuple(map(_pose, data["poses"])),
        }
    except (KeyError, TypeError, ValueError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"the stored mesh is damaged or was edited: {cause}") from None


def _part(data: Mapping[str, Any]) -> ConvexPart:
    vertices, counts = _floats(data["vertices"], -1, 3), _array(data["corners_per_face"], "<i4")
    faces = np.split(_indices(data["corners"], len(vertices)), np.cumsum(counts)[:-1])
    normals, offsets = _floats(data["normals"], len(faces), 3), _floats(data["offsets"], len(faces))
    curved = _array(data["curved"], "?").reshape(len(faces)) if "curved" in data else np.zeros(0, dtype=bool)
    return ConvexPart(vertices, normals, offsets, tuple(faces), curved)


def _pose(data: Mapping[str, Any]) -> RestingPose:
    return RestingPose(
        name=data["name"],
        rotation=_floats(data["rotation"], 3, 3),
        feet=tuple(_floats(patch, -1, 2) for patch in data["feet"]),
        tops=tuple(_floats(patch, -1, 2) for patch in data["tops"]),
        outline=_floats(data["outline"], -1, 2),
        **{name: float(data[name]) for name in _POSE_NUMBERS},
    )


def _text(array: Any, kind: str = "<f8") -> str:
    return base64.b64encode(np.asarray(array, kind).tobytes()).decode()


def _array(text: str, kind: str) -> Any:
    return np.frombuffer(base64.b64decode(text, validate=True), kind)


def _floats(text: str, *shape: int) -> Floats:
    array: Floats = _array(text, "<f8").astype(np.float64).reshape(shape)
    if not np.isfinite(array).all():
        raise ValueError("a number is not finite")
    return array


def _indices(text: str, count: int) -> Ints:
    array: Ints = _array(text, "<i4").astype(np.int64)
    if array.min() < 0 or array.max() >= count:
        raise ValueError("a face names a vertex that is not there")
    return array


def _checksum(data: Mapping[str, Any]) -> str:
    # Every number is read as a float, since other programs that pass JSON on write 14.0 as 14.
    plain = json.loads(json.dumps(data), parse_int=float, parse_float=lambda text: float(text) + 0.0)
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()[:20]
