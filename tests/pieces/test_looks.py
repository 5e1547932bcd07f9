"""Paint and marks go wherever a piece goes, and change no game."""

import io
import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from splash_sim import InputError, PieceSet, Placement, Tower, stacked
from splash_sim.game.record import digest_of
from splash_sim.pieces.io.plain_data import pieces_from_data, pieces_to_data
from splash_sim.pieces.piece_set import PieceKind
from splash_sim.pieces.shapes.outline import Outline
from splash_sim.plots import frames, scenery
from splash_sim.plots.raster import Camera, picture, view_from

HOUSE = np.array([[10.0, 10], [50, 10], [50, 25], [30, 40], [10, 25]])
SMILE = np.array([[20.0, 20], [30, 15], [45, 20]])


def houses(marks=(SMILE,), paint="#cc9966", **keys):
    return PieceSet((PieceKind("house", Outline.of([HOUSE], 10, marks, paint), 2, **keys),))


def test_looks_change_no_digest():
    plain = houses((), "")
    assert houses().describe() == plain.describe()
    assert digest_of(houses().pieces()) == digest_of(plain.pieces())


def test_marks_follow_the_wood():
    assert houses().kinds[0].shape.marks[0].tolist() == [[-10, -5], [0, -10], [15, -5]]
    wide = houses(tolerance_mm=0.5).with_changes("house", "width", 80)
    assert wide.kinds[0].shape.marks[0].tolist() == [[-20, -10], [0, -20], [30, -10]]
    stored = json.dumps(pieces_to_data(wide.pieces(np.random.default_rng(0))))
    for piece in pieces_from_data(json.loads(stored)):
        assert piece.paint == "#cc9966" and piece.shape.extent_mm[0] != 80
        assert piece.shape.marks[0][2] == pytest.approx(piece.shape.extent_mm[::2] * [30 / 80, -10 / 60])


def test_paint_is_any_css_colour():
    assert houses().with_changes("house", "paint", "Light Blue").piece("house").paint == "#add8e6"
    with pytest.raises(InputError, match="paint: should be a colour"):
        houses().with_changes("house", "paint", "beech")


@pytest.mark.parametrize("azimuth", [0, 180])
def test_pictures_show_paint_and_marks_on_either_face(azimuth):
    piece = houses().piece("house")
    bodies = stacked(Tower(), Placement(piece, piece.shape.pose_named("as_drawn")[0])).bodies
    camera = Camera.framing(scenery.points_of(bodies), view_from(azimuth, 0), (200, 200))
    (solid,) = scenery.solids_of(bodies, scenery.kind_colours([piece]))
    image, bare = picture([solid], camera), picture([solid._replace(marks=solid.marks[:0])], camera)
    assert image[100, 100, :3] / image[100, 100, 0] == pytest.approx([1, 0.75, 0.5], abs=0.01)
    rows, columns = np.nonzero((image != bare).any(axis=2))
    assert np.ptp([columns, rows], axis=1) * camera.pixel_mm == pytest.approx([25, 5], abs=0.6)
    screen = solid._replace(corners=solid.corners + 20 * camera.view[2], marks=solid.marks[:0])
    assert (picture([solid, screen], camera) == picture([screen], camera)).all()


def test_a_film_holds_more_paints_than_a_gif_has_shades():
    paints = [f"#{red:02x}{green:02x}80" for red in range(0, 256, 40) for green in range(0, 256, 40)]
    house = houses().piece("house")
    pieces = [replace(house, paint=paint) for paint in paints]
    bodies = stacked(Tower(), Placement(pieces[-7], pieces[0].shape.pose_named("as_drawn")[0])).bodies
    camera = Camera.framing(scenery.points_of(bodies), view_from(0, 0.1), frames.scene_size((200, 200)))
    canvas = frames.Canvas(camera, scenery.kind_colours(pieces), (200, 200))
    canvas.frame(frames.Shot(bodies, (), "", "", 1)).save(gif := io.BytesIO(), "GIF")
    shown = np.array(Image.open(gif).convert("RGB").getpixel((100, 100)))
    assert shown / shown[0] == pytest.approx([1, 0, 128 / 240], abs=0.12)
