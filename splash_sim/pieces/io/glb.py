"""Binary glTF, with quantised, sparse and Draco-compressed positions."""

import base64
import json
import struct
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

import numpy as np

from splash_sim.core.errors import InputError
from splash_sim.geometry.arrays import Floats
from splash_sim.pieces.io.mesh_reading import check_bytes, check_faces, corners_at, in_name_order, placed

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_DRACO = "KHR_draco_mesh_compression"
_LOOKS_ONLY = ("material", "texture", "light", "image")  # an extension so named leaves the shape alone


def read(data: bytes) -> tuple[Floats, str]:
    """The triangles of the file's scene, each in its place. They are in metres by the specification."""
    file, bodies, faces = _File(data), [], 0
    nodes, scenes = file.tree.get("nodes", []), file.tree.get("scenes")
    children = {child for node in nodes for child in node.get("children", ())}
    roots = (
        scenes[file.tree.get("scene", 0)].get("nodes", ()) if scenes else set(range(len(nodes))) - children
    )
    waiting, seen = [(root, np.eye(4)) for root in sorted(roots)], set()
    for number, outer in waiting:
        if number in seen:
            raise ValueError(f"node {number} has two parents")
        seen.add(number)
        node = nodes[number]
        matrix = outer @ _matrix(node)
        waiting += [(child, matrix) for child in node.get("children", ())]
        for corners in file.surfaces(node["mesh"]) if "mesh" in node else ():
            check_faces(faces := faces + len(corners))
            bodies.append((str(node.get("name", number)), placed(corners, matrix)))
    return in_name_order(bodies), "m"


def _matrix(node: dict[str, Any]) -> Floats:
    if "EXT_mesh_gpu_instancing" in node.get("extensions", {}):
        raise InputError("it uses GPU instances, which are not read; export it without them")
    if "matrix" in node:
        return np.array(node["matrix"], dtype=np.float64).reshape(4, 4).T
    from scipy.spatial.transform import Rotation

    matrix = np.eye(4)
    turn = Rotation.from_quat(node.get("rotation", (0, 0, 0, 1))).as_matrix()
    matrix[:3] = np.column_stack([turn * node.get("scale", 1), node.get("translation", (0, 0, 0))])
    return matrix


class _File:
    def __init__(self, data: bytes) -> None:
        magic, version, length, text_length = struct.unpack_from("<4sIII", data)
        if magic != b"glTF" or version != 2 or length > len(data):
            raise ValueError("it is no whole file of glTF 2")
        self.tree: dict[str, Any] = json.loads(data[20 : 20 + text_length])
        self._binary = data[28 + text_length : length]
        for name in self.tree.get("extensionsRequired", ()):
            if name not in (_DRACO, "KHR_mesh_quantization") and not any(map(name.count, _LOOKS_ONLY)):
                raise InputError(f"it needs the extension {name}, which is not read; export it without that")

    def surfaces(self, mesh: int) -> Iterator[Floats]:
        """The (t, 3, 3) triangles of each primitive. Points and lines are passed over."""
        for primitive in self.tree["meshes"][mesh]["primitives"]:
            if (mode := primitive.get("mode", _TRIANGLES)) not in (_TRIANGLES, _STRIP, _FAN):
                continue
            positions = self.tree["accessors"][primitive["attributes"]["POSITION"]]
            if (draco := primitive.get("extensions", {}).get(_DRACO)) and "bufferView" not in positions:
                vertices, indices = _decoded(self._view(draco["bufferView"]))
            else:
                vertices = self._values(positions, 3)
                indices = np.arange(len(vertices))
                if "indices" in primitive:
                    indices = self._values(self.tree["accessors"][primitive["indices"]], 1).ravel()
                if mode != _TRIANGLES:
                    at = np.arange(len(indices) - 2)
                    strip = (at, at + 1 + at % 2, at + 2 - at % 2)
                    indices = indices[np.column_stack(strip if mode == _STRIP else (0 * at, at + 1, at + 2))]
            vertices = vertices.astype(np.float64)
            if positions.get("normalized"):
                vertices = np.maximum(vertices / np.iinfo(_COMPONENTS[positions["componentType"]]).max, -1)
            yield corners_at(vertices, indices.astype(np.int64).reshape(-1, 3))

    def _values(self, accessor: dict[str, Any], width: int) -> Any:
        kind, count = np.dtype(_COMPONENTS[accessor["componentType"]]), accessor["count"]
        check_bytes(count * width * kind.itemsize)
        values = np.zeros((count, width), kind)
        if "bufferView" in accessor:
            view = accessor["bufferView"]
            steps = self.tree["bufferViews"][view].get("byteStride") or width * kind.itemsize, kind.itemsize
            values[:] = np.ndarray(values.shape, kind, self._view(view), accessor.get("byteOffset", 0), steps)
        if sparse := accessor.get("sparse"):
            rows = self._values(sparse["indices"] | {"count": sparse["count"]}, 1).ravel()
            same_kind = {"count": sparse["count"], "componentType": accessor["componentType"]}
            values[rows] = self._values(sparse["values"] | same_kind, width)
        return values

    def _view(self, number: int) -> bytes:
        view = self.tree["bufferViews"][number]
        uri, start = self.tree["buffers"][view["buffer"]].get("uri"), view.get("byteOffset", 0)
        if uri is not None and not uri.startswith("data:"):
            raise InputError(f"its data is in another file, {uri!r:.60}; export it as one GLB file")
        buffer = self._binary if uri is None else base64.b64decode(uri.partition(",")[2])
        return buffer[start : start + view["byteLength"]]


def _decoded(compressed: bytes) -> tuple[Any, Any]:
    if find_spec("DracoPy") is None:
        raise InputError(
            'it is compressed with Draco; export it without, or run pip install ".[draco]" in the project'
        )
    import DracoPy

    try:
        mesh = DracoPy.decode(compressed)
    except Exception:  # its errors share no narrower class
        raise ValueError("its Draco data is damaged") from None
    return np.asarray(mesh.points), np.asarray(mesh.faces)
