"""What GLB, 3MF and STEP files may hold besides plain triangles."""

import math

import numpy as np
import pytest

from splash_sim import InputError
from splash_sim.geometry.surface import mass_properties
from splash_sim.pieces.io import glb, three_mf
from tests.pieces.test_mesh_formats import (
    BRICK,
    CORNER,
    STEP_BALL,
    TRIANGLES,
    glb_of,
    loaded,
    object_xml,
    zipped,
)

IS_TOP = BRICK[:, 2] > 0


def glb_with(arrays, primitive, nodes, mesh=(), **more):
    """Accessor 0 is the brick's corners, 1 its triangles, and the rest are `arrays`."""
    arrays = [BRICK.astype("<f4"), TRIANGLES.ravel().astype("u1"), *arrays]
    accessors = [
        {"bufferView": at, "componentType": 5121 if one.dtype == "u1" else 5126, "count": len(one)}
        | ({"normalized": True} if one.dtype == "u1" and one.max() == 255 else {})
        for at, one in enumerate(arrays)
    ]
    meshes = [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1} | primitive], **dict(mesh)}]
    scenes = [{"nodes": [0]}]
    return glb_of(
        [one.tobytes() for one in arrays], accessors, nodes=nodes, meshes=meshes, scenes=scenes, **more
    )


def size_of(data):
    return np.ptp(glb.read(data)[0], axis=(0, 1)).tolist()


@pytest.mark.parametrize(
    ("mesh", "node", "size"),
    [
        ({}, {}, [20, 10, 5]),
        ({"weights": [0.5, 0]}, {}, [20, 10, 7]),
        ({"weights": [0.5, 0]}, {"weights": [1, 1], "scale": [1, 1, 2]}, [40, 20, 28]),
    ],
)
def test_morph_weights_shape_a_glb_and_a_nodes_win(mesh, node, size):
    targets = [np.outer(IS_TOP, (0, 0, 4)).astype("<f4"), BRICK.astype("<f4")]
    data = glb_with(targets, {"targets": [{"POSITION": 2}, {"POSITION": 3}]}, [{"mesh": 0} | node], mesh)
    assert size_of(data) == pytest.approx(size)


@pytest.mark.parametrize("draco", [False, True])
def test_a_skin_goes_where_its_joints_are_and_not_where_its_node_is(draco):
    joints = np.tile(np.array([0, 1, 0, 0], "u1"), (8, 1))
    weights = np.where(IS_TOP[:, None], (51, 204, 0, 0), (255, 0, 0, 0)).astype("u1")
    unbind = np.array([np.eye(4), np.eye(4)], "<f4")
    unbind[1, 3, 2] = -5  # bound at a height of 5, and now at 15
    nodes = [
        {"children": [1, 2], "scale": [2, 2, 2]},
        {"mesh": 0, "skin": 0, "scale": [100, 100, 100]},
        {"children": [3]},
        {"translation": [0, 0, 15]},
    ]
    primitive = {"attributes": {"POSITION": 0, "JOINTS_0": 2, "WEIGHTS_0": 3}}
    more = {"skins": [{"joints": [2, 3], "inverseBindMatrices": 4}]}
    data = glb_with([joints, weights, unbind], primitive, nodes, **more)
    if draco:
        extra = {7: joints, 8: weights}
        packed = pytest.importorskip("DracoPy").encode(BRICK, TRIANGLES, 20, generic_attributes=extra)
        held = {"bufferView": 0, "attributes": {"JOINTS_0": 7, "WEIGHTS_0": 8}}
        accessors = [{"componentType": kind, "count": 8} for kind in (5126, 5121, 5121, 5121)]
        accessors[3]["normalized"] = True
        accessors.append({"bufferView": 1, "componentType": 5126, "count": 2})
        primitive["extensions"] = {"KHR_draco_mesh_compression": held}
        data = glb_of([packed, unbind.tobytes()], accessors, primitive, nodes=nodes, **more)
    assert size_of(data) == pytest.approx([40, 20, 2 * (5 + 0.8 * 10)], abs=1e-3)


def test_a_hidden_node_is_no_part_of_the_piece():
    hidden = {"mesh": 0, "scale": [9, 9, 9], "extensions": {"KHR_node_visibility": {"visible": False}}}
    assert size_of(glb_with([], {}, [{"mesh": 0, "children": [1]}, hidden])) == [20, 10, 5]


@pytest.mark.parametrize(("flag", "volume"), [("1", 1075), ("0", 1000), ("false", 1000)])
def test_an_item_that_is_not_printable_is_no_material(tmp_path, flag, volume):
    build = f'<item objectid="1" printable="1"/><item objectid="2" printable="{flag}"/>'
    data = zipped(object_xml(1, BRICK) + object_xml(2, CORNER), build)
    shape = loaded(tmp_path, "items.3mf", data)
    assert shape.volume_mm3 == pytest.approx(volume) and ("not printable" in str(shape.notes)) == (
        flag != "1"
    )


def with_lattice(attributes, beams='<beam v1="8" v2="9"/>', more="", triangles=True):
    """The brick, with a beam from within it to 10 mm above it."""
    ends = '<vertex x="10" y="5" z="3"/><vertex x="10" y="5" z="15"/></vertices>'
    lattice = f'<beamlattice xmlns="b" radius="2" minlength="0.1" {attributes}><beams>{beams}</beams>{more}'
    found = (
        object_xml(1, BRICK)
        .replace("</vertices>", ends)
        .replace("</mesh>", f"{lattice}</beamlattice></mesh>")
    )
    return zipped(
        object_xml(2, BRICK * (1, 1, 2)) + (found if triangles else found.replace("<triangle ", "<no "))
    )


@pytest.mark.parametrize(
    ("data", "added_over_pi"),
    [
        (with_lattice('cap="butt"'), 40),
        (with_lattice(""), 40 + 16 / 3),
        (with_lattice('cap="butt"', '<beam v1="8" v2="9" r1="1" cap2="hemisphere"/>'), 10 + 2 / 3),
        (with_lattice('cap="butt"', '<beam v1="8" v2="9" r1="0.6" r2="3"/>'), 10 / 3 * (1 + 3 + 9)),
        (
            with_lattice('cap="butt" ballmode="mixed"', more='<balls><ball vindex="9" r="2"/></balls>'),
            40 + 16 / 3,
        ),
        (with_lattice('clippingmode="inside" clippingmesh="2"'), 20),
        (with_lattice('cap="butt" clippingmode="outside" clippingmesh="2"'), 20),
        (with_lattice('cap="butt"', triangles=False), 48 - 1000 / math.pi),
    ],
    ids=["butt", "sphere", "own cap", "taper", "ball", "inside", "outside", "beams alone"],
)
def test_a_beam_lattice_is_joined_to_its_mesh(data, added_over_pi):
    volume = mass_properties(three_mf.read(data)[0])[0]
    assert volume == pytest.approx(1000 + math.pi * added_over_pi, abs=0.8)


def test_a_piece_with_a_beam_loads(tmp_path):
    shape = loaded(tmp_path, "peg.3mf", with_lattice('cap="butt"'))
    assert shape.extent_mm == pytest.approx([20, 10, 15]) and shape.parts_error < 0.02


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped(object_xml(1, BRICK), '<item objectid="1" printable="0"/>'), "not printable"),
        (with_lattice("", '<beam v1="8" v2="9"/>' * 201), "201 beams and balls, over the limit"),
        (with_lattice("", '<beam v1="8" v2="99"/>'), "not a valid 3MF"),
        (zipped('<object id="1"><booleanshape xmlns="b" objectid="2"/></object>'), "booleanshape"),
    ],
    ids=["unprintable", "fine lattice", "lost vertex", "other extension"],
)
def test_a_3mf_shape_that_cannot_be_read_is_refused_by_name(tmp_path, data, cause):
    with pytest.raises(InputError, match=cause):
        loaded(tmp_path, "none.3mf", data)


SHEET = """#30=SHELL_BASED_SURFACE_MODEL('',(#31));
#31 = OPEN_SHELL('a sketch; it''s no part',
(#32));
#32=ADVANCED_FACE('',(#33),#38,.T.);
#33=FACE_OUTER_BOUND('',#34,.T.);
#34=EDGE_LOOP('',(#35));
#35=ORIENTED_EDGE('',*,*,#36,.T.);
#36=EDGE_CURVE('',#39,#39,#37,.T.);
#37=CIRCLE('',#18,2.);
#38=PLANE('',#18);
#39=VERTEX_POINT('',#40);
#40=CARTESIAN_POINT('',(2.,0.,0.));
#10="""


def test_a_loose_sheet_beside_a_step_solid_is_passed_over(tmp_path):
    pytest.importorskip("cascadio")
    both = (
        STEP_BALL.replace("#10=", SHEET).replace("ADVANCED_BREP_SHAPE", "SHAPE").replace("(#10)", "(#10,#30)")
    )
    shape = loaded(tmp_path, "both.step", both)
    assert shape.dimensions() == {"diameter": 14} and "loose sheets" in shape.notes[0]
    with pytest.raises(InputError, match="open"):
        loaded(tmp_path, "sheet.step", both.replace("#10,#30", "#30").replace("CLOSED_SHELL", "OPEN_SHELL"))
