"""Files as their exporters write them, each built here by hand."""

import io
import json
import struct
import time
import zipfile

import numpy as np
import pytest
from manifold3d import Manifold

from splash_sim import InputError, load_pieces, save_pieces
from splash_sim.pieces.io import glb, step, waiting
from splash_sim.pieces.io.mesh_files import Y_UP_NOTE, load_mesh
from splash_sim.pieces.io.plain_data import piece_set_from_data, piece_set_to_data
from splash_sim.pieces.mesh import decomposition
from splash_sim.pieces.mesh.solids import arrays_of, corners_of
from tests.pieces.models import block, save, shape_of

BRICK = np.array([(x, y, z) for z in (0, 5) for x, y in ((0, 0), (20, 0), (20, 10), (0, 10))], dtype=float)
QUADS = [(0, 3, 2, 1), (4, 5, 6, 7), (0, 1, 5, 4), (1, 2, 6, 5), (2, 3, 7, 6), (3, 0, 4, 7)]
TRIANGLES = np.array([half for a, b, c, d in QUADS for half in ((a, b, c), (a, c, d))])


def loaded(folder, name, content):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return load_mesh(folder / name)


def test_a_negative_index_in_obj_counts_back_from_its_own_line(tmp_path):
    lines = []
    for corners in (BRICK, BRICK / 2 + (0, 0, 5)):
        lines += [f"\t v {x} {y} \\\n {z} 1 0 0 # red" for x, y, z in corners]
        lines += ["  f " + " ".join(f"{index - 8}//1" for index in quad) + "#side" for quad in QUADS]
    assert loaded(tmp_path, "two.obj", "\n".join(lines)).volume_mm3 == pytest.approx(1125)


@pytest.mark.parametrize(
    ("line", "cause"),
    [("f 1 2 9", "not there"), ("f 0 1 2", "not there"), ("f -9 1 2", "not there"), ("v 1 2", "line 9")],
)
def test_a_bad_line_in_obj_is_refused(tmp_path, line, cause):
    with pytest.raises(InputError, match=cause):
        loaded(tmp_path, "bad.obj", "".join(f"v {x} {y} {z}\n" for x, y, z in BRICK) + line)


@pytest.mark.parametrize("name", ["vertex block", "normal_stick", "facet endsolid outer loop"])
def test_a_solids_name_may_be_any_word(tmp_path, name, capfd):
    body = save(tmp_path, BRICK[TRIANGLES], "text.stl").read_text().partition("\n")[2]
    assert loaded(tmp_path, "named.stl", f"solid {name}\n{body}").box_mm == (20, 10, 5)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(("order", "word"), [("<", "little"), (">", "big")])
def test_binary_ply_may_mix_sizes_of_face(tmp_path, order, word):
    faces = [*TRIANGLES[:2].tolist(), *QUADS[1:]]
    header = [f"ply\nformat binary_{word}_endian 1.0\nelement vertex 8\nproperty uchar red"]
    header += [f"property float {axis}" for axis in "xyz"]
    header += ["element face 7\nproperty list uchar uint vertex_indices\nproperty short flags\nend_header\n"]
    body = [struct.pack(f"{order}B3f", 9, *corner) for corner in BRICK]
    body += [struct.pack(f"{order}B{len(face)}Ih", len(face), *face, 7) for face in faces]
    assert loaded(tmp_path, "mixed.ply", "\n".join(header).encode() + b"".join(body)).box_mm == (20, 10, 5)


def glb_of(chunks, accessors, primitive=(), scale=1e-3, **more):
    starts = np.cumsum([0, *map(len, chunks)]).tolist()
    views = [{"buffer": 0, "byteOffset": starts[at], "byteLength": len(one)} for at, one in enumerate(chunks)]
    tree = {
        "scenes": [{"nodes": [0]}],
        "nodes": [{"scale": [scale] * 3, "children": [1]}, {"mesh": 0, "rotation": [0, 0, 1, 0]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, **dict(primitive)}]}],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{}],
    }
    text, binary = json.dumps(tree | more).encode(), b"".join(chunks)
    head = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(binary), len(text), b"JSON")
    return head + text + struct.pack("<I4s", len(binary), b"BIN") + binary


def test_quantised_glb_is_scaled_back(tmp_path):
    positions = np.rint(BRICK[TRIANGLES] / 20 * 65535).astype("<u2").tobytes()
    accessor = {"bufferView": 0, "componentType": 5123, "count": 36, "normalized": True}
    assert loaded(tmp_path, "small.glb", glb_of([positions], [accessor], scale=0.02)).box_mm == (20, 10, 5)


def test_a_strip_with_a_sparse_corner_is_read(tmp_path):
    strip = np.array([[0, 0, 0], [6, 0, 0], [0, 6, 0], [0, 0, 99], [0, 0, 0], [6, 0, 0]], "<f4")
    sparse = {"count": 1, "indices": {"bufferView": 1, "componentType": 5121}, "values": {"bufferView": 2}}
    accessor = {"bufferView": 0, "componentType": 5126, "count": 6, "sparse": sparse}
    data = glb_of([strip.tobytes(), b"\3", struct.pack("<3f", 0, 0, 6)], [accessor], {"mode": 5})
    assert loaded(tmp_path, "strip.glb", data).volume_mm3 == pytest.approx(36)


def test_draco_is_decoded_or_refused_by_name(tmp_path, monkeypatch):
    packed = pytest.importorskip("DracoPy").encode(BRICK, TRIANGLES, quantization_bits=20)
    extension = {"extensions": {"KHR_draco_mesh_compression": {"bufferView": 0}}}
    data = glb_of([packed], [{"componentType": 5126, "count": 8}], extension)
    assert loaded(tmp_path, "packed.glb", data).box_mm == (20, 10, 5)
    monkeypatch.setattr(glb, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="Draco"):
        loaded(tmp_path, "again.glb", data)


def test_an_unread_extension_is_named(tmp_path):
    with pytest.raises(InputError, match="EXT_meshopt_compression"):
        loaded(tmp_path, "opt.glb", glb_of([], [], extensionsRequired=["EXT_meshopt_compression"]))


def test_glb_keeps_its_axes_but_knows_that_y_is_up(tmp_path):
    tent = Manifold.hull_points([(0, 0, 0), (20, 0, 0), (0, 0, 12), (20, 0, 12), (5, 9, 0), (5, 9, 12)])
    path = save(tmp_path, corners_of(tent) / 1000, "glb")
    pieces = load_pieces(path)
    for kept in (pieces, piece_set_from_data(piece_set_to_data(pieces))):
        shape = kept.kinds[0].shape
        assert shape.extent_mm == pytest.approx([20, 9, 12])
        assert Y_UP_NOTE in shape.notes
        assert shape.pose_named("as_drawn") == shape.pose_named("right_way_up")
    for kept in (pieces, load_pieces(save_pieces(pieces, tmp_path / "out"))):
        shape = kept.kinds[0].shape
        assert shape.poses[shape.pose_named("as_drawn")[0]].height_mm == pytest.approx(9, abs=1e-4)
    turned = load_mesh(path, up="y")
    assert turned.extent_mm == pytest.approx([20, 12, 9])
    assert Y_UP_NOTE not in turned.notes


def object_xml(number, *bricks, attributes=""):
    vertices = "".join(f'<vertex x="{x}" y="{y}" z="{z}"/>' for x, y, z in np.vstack(bricks))
    rows = np.vstack([TRIANGLES + 8 * at for at in range(len(bricks))])
    triangles = "".join(f'<triangle v1="{a}" v2="{b}" v3="{c}"/>' for a, b, c in rows)
    mesh = f"<mesh><vertices>{vertices}</vertices><triangles>{triangles}</triangles></mesh>"
    return f'<object id="{number}" {attributes}>{mesh}</object>'


def model_xml(objects, build=""):
    return f'<model xmlns="c" xmlns:p="p"><resources>{objects}</resources><build>{build}</build></model>'


def zipped(objects, build='<item objectid="1"/>', others=()):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, text in {"3D/3dmodel.model": model_xml(objects, build), **dict(others)}.items():
            archive.writestr(name, text)
    return data.getvalue()


CORNER = BRICK / 2 + (0, 0, 4)  # 125 mm3, of which 50 lie in the brick


@pytest.mark.parametrize(
    ("prusa", "bambu", "volume"),
    [
        ("ModelPart", "normal_part", 1075),
        ("NegativeVolume", "negative_part", 950),
        ("ParameterModifier", "modifier_part", 1000),
        ("SupportBlocker", "support_blocker", 1000),
    ],
)
def test_a_slicers_parts_add_cut_or_do_nothing(tmp_path, prusa, bambu, volume):
    volumes = "".join(
        f'<volume firstid="{at}" lastid="{at + 11}"><metadata key="volume_type" value="{kind}"/></volume>'
        for at, kind in ((0, "ModelPart"), (12, prusa))
    )
    config = {"Metadata/Slic3r_PE_model.config": f'<config><object id="1">{volumes}</object></config>'}
    data = zipped(object_xml(1, BRICK, CORNER), others=config)
    assert loaded(tmp_path, "prusa.3mf", data).volume_mm3 == pytest.approx(volume)

    parts = f'<part id="1" subtype="normal_part"/><part id="2" subtype="{bambu}"/>'
    links = '<component p:path="/3D/a.model" objectid="1"/>'
    links += '<component p:path="/3D/a.model" objectid="2" transform="1 0 0 0 1 0 0 0 1 0 0 4"/>'
    others = {
        "3D/a.model": model_xml(object_xml(1, BRICK) + object_xml(2, BRICK / 2, attributes='type="other"')),
        "Metadata/model_settings.config": f'<config><object id="1">{parts}</object></config>',
    }
    data = zipped(f'<object id="1"><components>{links}</components></object>', others=others)
    assert loaded(tmp_path, "bambu.3mf", data).volume_mm3 == pytest.approx(volume)


@pytest.mark.parametrize(("kind", "volume"), [("model", 1075), ("support", 1000), ("solidsupport", 1000)])
def test_every_item_is_read_from_its_own_file_unless_it_is_a_support(tmp_path, kind, volume):
    other = {"3D/a.model": model_xml(object_xml(1, CORNER, attributes=f'name="same" type="{kind}"'))}
    build = '<item objectid="1"/><item objectid="1" p:path="/3D/a.model"/>'
    data = zipped(object_xml(1, BRICK, attributes='name="same"'), build, other)
    assert loaded(tmp_path, "items.3mf", data).volume_mm3 == pytest.approx(volume)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped("", "", {"Metadata/plate_1.gcode": "G28"}), "G-code and no mesh"),
        (zipped('<object id="1"><components><component objectid="1"/></components></object>'), "each other"),
        (zipped(""), "object 1 is not in"),
    ],
    ids=["sliced", "circle", "missing"],
)
def test_a_3mf_file_without_a_solid_says_why(tmp_path, data, cause):
    with pytest.raises(InputError, match=cause):
        loaded(tmp_path, "none.3mf", data)


STEP_BALL = """ISO-10303-21;
HEADER;
FILE_DESCRIPTION((''),'2;1');
FILE_NAME('','',(''),(''),'','','');
FILE_SCHEMA(('AUTOMOTIVE_DESIGN'));
ENDSEC;
DATA;
#1=APPLICATION_CONTEXT('');
#2=PRODUCT_CONTEXT('',#1,'mechanical');
#3=PRODUCT('ball','ball','',(#2));
#4=PRODUCT_DEFINITION_FORMATION('','',#3);
#5=PRODUCT_DEFINITION_CONTEXT('part definition',#1,'design');
#6=PRODUCT_DEFINITION('','',#4,#5);
#7=PRODUCT_DEFINITION_SHAPE('','',#6);
#8=SHAPE_DEFINITION_REPRESENTATION(#7,#9);
#9=ADVANCED_BREP_SHAPE_REPRESENTATION('',(#10),#22);
#10=MANIFOLD_SOLID_BREP('',#11);
#11=CLOSED_SHELL('',(#12));
#12=ADVANCED_FACE('',(#13),#17,.T.);
#13=FACE_BOUND('',#14,.T.);
#14=VERTEX_LOOP('',#15);
#15=VERTEX_POINT('',#16);
#16=CARTESIAN_POINT('',(0.,0.,-0.7));
#17=SPHERICAL_SURFACE('',#18,0.7);
#18=AXIS2_PLACEMENT_3D('',#19,#20,#21);
#19=CARTESIAN_POINT('',(0.,0.,0.));
#20=DIRECTION('',(0.,0.,1.));
#21=DIRECTION('',(1.,0.,0.));
#22=(GEOMETRIC_REPRESENTATION_CONTEXT(3) GLOBAL_UNIT_ASSIGNED_CONTEXT((#23,#24))
REPRESENTATION_CONTEXT('',''));
#23=(LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT(.CENTI.,.METRE.));
#24=(NAMED_UNIT(*) PLANE_ANGLE_UNIT() SI_UNIT($,.RADIAN.));
ENDSEC;
END-ISO-10303-21;
"""


def test_step_is_read_in_its_own_unit_and_quietly(tmp_path, capfd):
    pytest.importorskip("cascadio")
    assert loaded(tmp_path, "ball.STEP", STEP_BALL).dimensions() == {"diameter": 14}
    with pytest.raises(InputError, match=r"empty\.stp: "):
        loaded(tmp_path, "empty.stp", "ISO-10303-21;\nnonsense\nEND-ISO-10303-21;")
    assert capfd.readouterr() == ("", "")


def test_step_names_its_extra(tmp_path, monkeypatch):
    monkeypatch.setattr(step, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"\[step\]"):
        loaded(tmp_path, "ball.stp", STEP_BALL)


def test_engraving_that_plane_cuts_cannot_follow_is_filled(monkeypatch):
    monkeypatch.setattr(decomposition, "FEW_PARTS", 2)
    monkeypatch.setattr(decomposition, "run_coacd", None)
    die = block((20, 20, 20))
    for at in range(1, 18, 3):
        die -= block((2, 18, 3), (at, 1, 17))
    shape = shape_of(die)
    assert (shape.volume_mm3, shape.parts_error) == pytest.approx((7352, 648 / 7352), abs=1e-5)
    assert "engraving filled" in shape.notes[0]
    assert len(arrays_of(die)[1]) == len(shape.triangles)


@pytest.mark.parametrize("terminal", [True, False])
def test_a_slow_load_shows_itself_only_on_a_terminal(monkeypatch, terminal):
    screen = type("Screen", (io.StringIO,), {"isatty": lambda self: terminal})()
    monkeypatch.setattr("sys.stderr", screen)
    with waiting.waiting_for("reading quick.stl"):
        pass
    assert not screen.getvalue()
    monkeypatch.setattr(waiting, "QUIET_LOAD_S", 0.01)
    with waiting.waiting_for("reading set.toml"), waiting.waiting_for("reading slow.stl"):
        for _ in range(1000 if terminal else 3):
            time.sleep(0.01 * ("slow" not in screen.getvalue()))
    assert ("reading slow.stl: " in screen.getvalue()) == terminal
