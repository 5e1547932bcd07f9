"""Binary glTF, with quantised, sparse and Draco-compressed positions, in the pose that a viewer shows."""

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
_VISIBILITY = "KHR_node_visibility"
_READ = (_DRACO, _VISIBILITY, "KHR_mesh_quantization")
_LOOKS_ONLY = ("material", "texture", "light", "image")  # an extension so named leaves the shape alone


def read(data: bytes) -> tuple[Floats, str]:
    """The triangles of the file's scene, each in its place. They are in metres by the specification."""
    file, bodies, faces = _File(data), [], 0
    nodes, scenes = file.tree.get("nodes", []), file.tree.get("scenes")
    children = {child for node in nodes for child in node.get("children", ())}
    roots = (
        scenes[file.tree.get("scene", 0)].get("nodes", ()) if scenes else set(range(len(nodes))) - children
    )
    world = _world_matrices(nodes, set(range(len(nodes))) - children)
    waiting, seen = sorted(roots), set()
    for number in waiting:
        if number in seen:
            raise ValueError(f"node {number} has two parents")
        seen.add(number)
        node = nodes[number]
        if not node.get("extensions", {}).get(_VISIBILITY, {}).get("visible", True):
            continue
        if "EXT_mesh_gpu_instancing" in node.get("extensions", {}):
            raise InputError("it uses GPU instances, which are not read; export it without them")
        waiting += node.get("children", ())
        for corners in file.surfaces(node, world) if "mesh" in node else ():
            check_faces(faces := faces + len(corners))
            # A skinned mesh goes where its joints put it, whatever its own node says.
            bodies.append(
                (str(node.get("name", number)), corners if "skin" in node else placed(corners, world[number]))
            )
    return in_name_order(bodies), "m"


def _world_matrices(nodes: list[dict[str, Any]], roots: set[int]) -> dict[int, Floats]:
    world: dict[int, Floats] = {}
    waiting = [(root, np.eye(4)) for root in sorted(roots)]
    for number, outer in waiting:
        if number in world:
            raise ValueError(f"node {number} has two parents")
        world[number] = outer @ _matrix(nodes[number])
        waiting += [(child, world[number]) for child in nodes[number].get("children", ())]
    return world


def _matrix(node: dict[str, Any]) -> Floats:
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
            if name not in _READ and not any(map(name.count, _LOOKS_ONLY)):
                raise InputError(f"it needs the extension {name}, which is not read; export it without that")

    def surfaces(self, node: dict[str, Any], world: dict[int, Floats]) -> Iterator[Floats]:
        """The (t, 3, 3) triangles of each primitive, morphed and skinned. Points and lines give none."""
        mesh = self.tree["meshes"][node["mesh"]]
        for primitive in mesh["primitives"]:
            if (mode := primitive.get("mode", _TRIANGLES)) not in (_TRIANGLES, _STRIP, _FAN):
                continue
            numbers, unpacked = primitive["attributes"], dict[str, Floats]()
            draco = primitive.get("extensions", {}).get(_DRACO)
            if packed := draco and "bufferView" not in self.tree["accessors"][numbers["POSITION"]]:
                unpacked, indices = _decoded(self._view(draco["bufferView"]), draco.get("attributes", {}))
            names = [name for name in numbers if name.startswith(("JOINTS_", "WEIGHTS_")) and "skin" in node]
            values = {name: self._floats(numbers[name], 4, unpacked.get(name)) for name in names}
            vertices = self._floats(numbers["POSITION"], 3, unpacked.get("POSITION"))
            if not packed:
                indices = self._triangles(primitive.get("indices"), len(vertices), mode)
            weights = node.get("weights", mesh.get("weights", ()))
            for weight, target in zip(weights, primitive.get("targets", ()), strict=False):
                if weight and "POSITION" in target:
                    vertices = vertices + weight * self._floats(target["POSITION"], 3)
            if "skin" in node:
                vertices = _skinned(vertices, values, self._joints(node["skin"], world))
            yield corners_at(vertices, indices.astype(np.int64).reshape(-1, 3))

    def _triangles(self, accessor: int | None, vertices: int, mode: int) -> Any:
        indices = (
            np.arange(vertices)
            if accessor is None
            else self._values(self.tree["accessors"][accessor], 1).ravel()
        )
        if mode == _TRIANGLES:
            return indices
        at = np.arange(len(indices) - 2)
        strip = (at, at + 1 + at % 2, at + 2 - at % 2)
        return indices[np.column_stack(strip if mode == _STRIP else (0 * at, at + 1, at + 2))]

    def _joints(self, number: int, world: dict[int, Floats]) -> Floats:
        """For each joint of a skin, the matrix from the mesh as it was bound to the scene."""
        skin = self.tree["skins"][number]
        joints = np.array([world[joint] for joint in skin["joints"]])
        if "inverseBindMatrices" not in skin:
            return joints
        unbind = self._floats(skin["inverseBindMatrices"], 16).reshape(-1, 4, 4).transpose(0, 2, 1)
        matrices: Floats = joints @ unbind[: len(joints)]
        return matrices

    def _floats(self, number: int, width: int, unpacked: Any = None) -> Floats:
        """An accessor's values, or those that Draco held for it, with any quantising undone."""
        accessor = self.tree["accessors"][number]
        values: Floats = (self._values(accessor, width) if unpacked is None else unpacked).astype(np.float64)
        if accessor.get("normalized"):
            values = np.maximum(values / np.iinfo(_COMPONENTS[accessor["componentType"]]).max, -1)
        return values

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


def _skinned(vertices: Floats, values: dict[str, Floats], joints: Floats) -> Floats:
    """Each vertex at the weighted mean of where its joints take it."""
    points = np.column_stack([vertices, np.ones(len(vertices))])
    moved = np.zeros_like(points)
    for layer in range(max(1, len(values) // 2)):
        for joint, weight in zip(values[f"JOINTS_{layer}"].T, values[f"WEIGHTS_{layer}"].T, strict=True):
            moved += weight[:, None] * np.einsum("nij,nj->ni", joints[joint.astype(np.int64)], points)
    return np.asarray(moved[:, :3] / moved[:, 3:])


def _decoded(compressed: bytes, numbers: dict[str, int]) -> tuple[dict[str, Any], Any]:
    """The attributes by name, and the triangles."""
    if find_spec("DracoPy") is None:
        raise InputError(
            'it is compressed with Draco; export it without, or run pip install ".[draco]" in the project'
        )
    import DracoPy

    try:
        mesh = DracoPy.decode(compressed)
    except Exception:  # its errors share no narrower class
        raise ValueError("its Draco data is damaged") from None
    held = {attribute["unique_id"]: np.asarray(attribute["data"]) for attribute in mesh.attributes}
    named = {name: held[number] for name, number in numbers.items() if number in held}
    return named | {"POSITION": np.asarray(mesh.points)}, np.asarray(mesh.faces)
