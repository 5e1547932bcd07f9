"""The triangles in a mesh file, and the unit if the file states one."""

import codecs
import io
import re
import warnings
import zipfile
from pathlib import Path

import numpy as np

from splash_sim.core.errors import InputError
from splash_sim.geometry.arrays import Floats
from splash_sim.pieces.io import stl
from splash_sim.pieces.io.units import unit_named
from splash_sim.pieces.tolerances import MAX_COORDINATE, MAX_FACES, MAX_MESH_BYTES

FORMATS = ("stl", "obj", "ply", "glb", "3mf")


def read_triangles(path: Path) -> tuple[Floats, str | None]:
    """The (t, 3, 3) corners as saved, with every body in its place."""
    kind = path.suffix.lower().lstrip(".")
    if kind not in FORMATS:
        raise InputError(f"not a mesh format that is read; export it as {', '.join(FORMATS).upper()}")
    try:
        _check_bytes(path.stat().st_size)
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None
    if not data.strip():
        raise InputError("the file is empty")
    if kind == "stl" and (count := stl.binary_count(data)) is not None:
        _check_faces(count)
        corners, unit = stl.decode(data, count), stl.stated_unit(data)
    else:
        try:
            corners, unit = _through_trimesh(_prepared(data, kind), kind)
        except (InputError, MemoryError):
            raise
        except Exception as error:  # trimesh's readers raise whatever a damaged file makes them meet
            raise InputError(f"not a valid {kind.upper()} file, or cut short ({error!s:.80})") from None
    if not len(corners):
        raise InputError(f"it holds no faces; is it a whole {kind.upper()} file of a solid?")
    if not (np.abs(corners) < MAX_COORDINATE).all():
        raise InputError("it holds coordinates that are not finite, or absurdly large")
    return corners, unit


def _check_bytes(size: int) -> None:
    if size > MAX_MESH_BYTES:
        raise InputError(f"larger than the limit of {MAX_MESH_BYTES // 1_000_000} MB; export a coarser mesh")


def _check_faces(count: int) -> None:
    if count > MAX_FACES:
        raise InputError(f"it has {count:,} faces, over the limit of {MAX_FACES:,}; export a coarser mesh")


def _prepared(data: bytes, kind: str) -> bytes:
    """`data` as trimesh expects it, once a quick count has shown it to be within the limit."""
    if kind == "3mf":
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_bytes(sum(entry.file_size for entry in archive.infolist()))
            models = (name for name in archive.namelist() if name.lower().endswith(".model"))
            _check_faces(sum(archive.read(name).count(b"v1=") for name in models))
    elif kind == "ply":
        data = data.removeprefix(codecs.BOM_UTF8)
        if stated := re.search(rb"element\s+face\s+(\d+)", data[:10_000]):
            _check_faces(int(stated[1]))
    elif kind != "glb":
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            data = data.decode("utf-16").encode()
        if b"\0" in data[:1000]:
            raise InputError(f"not a valid {kind.upper()} file, or cut short")
        # Names may be in any encoding, and some exporters write the decimal commas of their locale.
        text = data.removeprefix(codecs.BOM_UTF8).translate(
            bytes.maketrans(b",\t", b". "), bytes(range(128, 256))
        )
        data = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n").lower()
        _check_faces(data.count(b"endloop" if kind == "stl" else b"\nf "))
    return data


def _through_trimesh(data: bytes, kind: str) -> tuple[Floats, str | None]:
    import trimesh

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        scene = trimesh.load_scene(io.BytesIO(data), file_type=kind, process=False, skip_materials=True)
    nodes = (scene.graph[node] for node in sorted(scene.graph.nodes_geometry, key=_in_number_order))
    placed = [(matrix, scene.geometry[name]) for matrix, name in nodes]
    placed = [
        (matrix, mesh) for matrix, mesh in placed if isinstance(mesh, trimesh.Trimesh) and len(mesh.faces)
    ]
    _check_faces(sum(len(mesh.faces) for _, mesh in placed))
    bodies = [np.empty((0, 3, 3))]
    for matrix, mesh in placed:
        corners = (np.asarray(mesh.vertices) @ matrix[:3, :3].T + matrix[:3, 3])[mesh.faces]
        bodies.append(corners if np.linalg.det(matrix) > 0 else corners[:, ::-1])
    stated = placed[0][1].units if placed and kind in ("glb", "3mf") else None
    return np.concatenate(bodies), unit_named(stated) if stated else None


def _in_number_order(name: object) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(9), str(name))
