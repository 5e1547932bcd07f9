"""3MF, with what slicers add to it. Negative parts are cut away; modifiers and supports are no material."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np

from splash_sim.core.errors import InputError
from splash_sim.geometry.arrays import Floats
from splash_sim.pieces.io.mesh_reading import check_bytes, check_faces, corners_at, in_name_order, placed
from splash_sim.pieces.io.units import UNIT_MM, unit_named
from splash_sim.pieces.tolerances import LEVEL_SHARE, MAX_3MF_OBJECTS

_Role = Literal["material", "negative", "none"]

# What PrusaSlicer, and Bambu Studio and OrcaSlicer, call the parts of an object. Any other is no material.
_ROLES: dict[str, _Role] = {
    "ModelPart": "material",
    "normal_part": "material",
    "NegativeVolume": "negative",
    "negative_part": "negative",
}
_CURA_HELPERS = ("support_mesh", "anti_overhang_mesh", "infill_mesh", "cutting_mesh")
_MAX_DEPTH = 50
# The other ways in which extensions give an object its shape.
_OTHER_SHAPES = ("booleanshape", "displacementmesh", "levelset", "mirrormesh")


class _Volume(NamedTuple):
    name: str
    role: _Role
    corners: Floats


def read(data: bytes) -> tuple[Floats, str, *tuple[str, ...]]:
    """The triangles of what would be printed, their unit, and any note."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        package = _Package(archive)
        bodies = []
        items = package.xml(package.main).findall("{*}build/{*}item")
        printable = [item for item in items if item.get("printable", "1").strip() not in ("0", "false")]
        if items and not printable:
            raise InputError("every item in it is marked as not printable; mark one printable, and save it")
        for item in printable:
            volumes = list(package.volumes(item, package.main, np.eye(4)))
            material = [(volume.name, volume.corners) for volume in volumes if volume.role == "material"]
            negative = [volume.corners for volume in volumes if volume.role == "negative"]
            if material and negative:
                material = [(material[0][0], _cut([corners for _, corners in material], negative))]
            bodies += material
        if not bodies and any(name.endswith(".gcode") for name in package.names):
            raise InputError("it holds sliced G-code and no mesh; save the project, or export the model")
        notes = ["items that are marked as not printable are passed over"] * (len(printable) < len(items))
        return in_name_order(bodies), package.unit(package.main), *notes


class _Package:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self.names = {_plain(name): name for name in archive.namelist()}
        used = {
            name: self.names[name] for name in self.names if name.endswith((".model", ".config", ".rels"))
        }
        check_bytes(sum(archive.getinfo(name).file_size for name in used.values()))
        check_faces(sum(archive.read(name).count(b"v1=") for name in used.values()))
        self._trees: dict[str, ElementTree.Element] = {}
        self._objects: dict[str, dict[str | None, ElementTree.Element]] = {}
        self._faces = self._visits = 0
        links = (link for link in self.xml("_rels/.rels") if link.get("Type", "").endswith("/3dmodel"))
        self.main = next((_plain(link.attrib["Target"]) for link in links), "3d/3dmodel.model")

    def xml(self, name: str) -> ElementTree.Element:
        """The root of a file in the package. One that is not there is empty."""
        if name not in self._trees:
            text = self._archive.read(self.names[name]) if name in self.names else b"<none/>"
            self._trees[name] = ElementTree.fromstring(text)
        return self._trees[name]

    def unit(self, model: str) -> str:
        return unit_named(self.xml(model).get("unit", "millimeter"))

    def volumes(
        self, link: ElementTree.Element, model: str, outer: Floats, role: _Role | None = None, depth: int = 0
    ) -> Iterator[_Volume]:
        """Everything under a build item or a component in the file `model`, in its place."""
        self._visits += 1
        if depth > _MAX_DEPTH or self._visits > MAX_3MF_OBJECTS:
            raise InputError(f"its objects hold each other, or number over {MAX_3MF_OBJECTS:,}")
        home = next((_plain(path) for key, path in link.attrib.items() if key.endswith("}path")), model)
        scale = UNIT_MM[self.unit(home)] / UNIT_MM[self.unit(model)]
        matrix = outer @ _matrix(link.get("transform")) @ np.diag([scale, scale, scale, 1])
        number = link.attrib["objectid"]
        found = self._object(home, number)
        if role is None and _is_no_material(found):
            return
        for tag in _OTHER_SHAPES:
            if found.find(f".//{{*}}{tag}") is not None:
                raise InputError(
                    f"object {number} is a <{tag}>, which is not read; export it as a plain mesh"
                )
        if (
            found.get("{http://schemas.microsoft.com/3dmanufacturing/slice/2015/07}meshresolution")
            == "lowres"
        ):
            raise InputError(f"object {number} is slices, with only a rough mesh; export it as a plain mesh")
        parts = self._settings("metadata/model_settings.config", home, number, "part")
        roles = {part.get("id"): _ROLES.get(part.get("subtype", "normal_part"), "none") for part in parts}
        for component in found.iterfind("{*}components/{*}component"):
            inner = roles.get(component.get("objectid"), role) if role in (None, "material") else role
            yield from self.volumes(component, home, matrix, inner, depth + 1)
        if (mesh := found.find("{*}mesh")) is None:
            return
        corners = placed(self._with_beams(mesh, home), matrix)
        self._faces += len(corners)
        check_faces(self._faces)
        name = found.get("name", number)
        ranges = self._settings("metadata/slic3r_pe_model.config", home, number, "volume")
        for volume in ranges:
            first, last = int(volume.attrib["firstid"]), int(volume.attrib["lastid"])
            yield _Volume(name, _role_in_prusa(volume), corners[first : last + 1])
        if not ranges:
            yield _Volume(name, role or "material", corners)

    def _with_beams(self, mesh: ElementTree.Element, model: str) -> Floats:
        """The triangles of a mesh, joined with its beam lattice if it has one."""
        corners = _corners(mesh)
        if (lattice := mesh.find("{*}beamlattice")) is None:
            return corners
        # Imported here, as they load SciPy and Manifold.
        from splash_sim.pieces.io.beam_lattice import lattice_solid
        from splash_sim.pieces.mesh.solids import corners_of

        solid = lattice_solid(lattice, _vertices(mesh))
        if (mode := lattice.get("clippingmode", lattice.get("clipping", "none"))) != "none":
            [bound] = self._object(model, lattice.attrib["clippingmesh"]).findall("{*}mesh")
            solid = (
                solid ^ _solid([_corners(bound)]) if mode == "inside" else solid - _solid([_corners(bound)])
            )
        return corners_of(solid + _solid([corners]) if len(corners) else solid)

    def _object(self, model: str, number: str) -> ElementTree.Element:
        if model not in self._objects:
            objects = self.xml(model).iterfind("{*}resources/{*}object")
            self._objects[model] = {found.get("id"): found for found in objects}
        if number not in self._objects[model]:
            raise ValueError(f"object {number} is not in {model}")
        return self._objects[model][number]

    def _settings(self, config: str, model: str, number: str, tag: str) -> list[ElementTree.Element]:
        """What a slicer says of the parts of an object of the main model."""
        objects = self.xml(config).iterfind("object") if model == self.main else ()
        return [part for found in objects if found.get("id") == number for part in found.iterfind(tag)]


def _plain(path: str) -> str:
    return unquote(path).replace("\\", "/").lstrip("/").lower()


def _matrix(transform: str | None) -> Floats:
    matrix = np.eye(4)
    if transform:
        matrix[:3] = np.array(transform.split(), dtype=np.float64).reshape(4, 3).T
    return matrix


def _table(mesh: ElementTree.Element, path: str, keys: tuple[str, ...], kind: Any) -> Any:
    rows = [[row.attrib[key].replace(",", ".") for key in keys] for row in mesh.iterfind(path)]
    return np.array(rows, dtype=kind).reshape(-1, 3)


def _vertices(mesh: ElementTree.Element) -> Any:
    return _table(mesh, "{*}vertices/{*}vertex", ("x", "y", "z"), np.float64)


def _corners(mesh: ElementTree.Element) -> Floats:
    return corners_at(_vertices(mesh), _table(mesh, "{*}triangles/{*}triangle", ("v1", "v2", "v3"), np.int64))


def _is_no_material(found: ElementTree.Element) -> bool:
    settings = found.iterfind("{*}metadatagroup/{*}metadata")
    switched_on = (key.get("name", "") for key in settings if (key.text or "").strip().lower() == "true")
    return found.get("type", "model") != "model" or any(name.endswith(_CURA_HELPERS) for name in switched_on)


def _role_in_prusa(volume: ElementTree.Element) -> _Role:
    settings = {entry.get("key"): entry.get("value", "") for entry in volume.iterfind("metadata")}
    if "volume_type" in settings:
        return _ROLES.get(settings["volume_type"], "none")
    return "none" if settings.get("modifier") == "1" else "material"


def _solid(meshes: list[Floats]) -> Any:
    """All that the meshes enclose, as a Manifold."""
    # Imported here, as they load SciPy and Manifold.
    from splash_sim.pieces.mesh.bodies import every_body
    from splash_sim.pieces.mesh.solids import union

    tolerance = LEVEL_SHARE * float(np.ptp(np.concatenate(meshes), axis=(0, 1)).max())
    return union(every_body(one, tolerance) for one in meshes)


def _cut(material: list[Floats], negative: list[Floats]) -> Floats:
    from splash_sim.pieces.mesh.solids import corners_of

    if (left := _solid(material) - _solid(negative)).is_empty():
        raise InputError("its negative parts cut away the whole of an object")
    return corners_of(left)
