"""The frames of an animation. Pillow letters them, as a Matplotlib figure for each would be slow."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
from matplotlib.colors import to_rgb
from PIL import Image, ImageDraw, ImageFont

from splash_sim.physics.model.body import Body
from splash_sim.plots import fonts, scenery, style
from splash_sim.plots.raster import LIGHT_LEVELS, STRIPE_SHADE, TABLE_SHADES, Camera, picture

_OVERSAMPLING = 2
_MOST_SHADES = 255  # a GIF has 256, and one stands for what has not changed
_HEAD_PIXELS, _FOOT_PIXELS, _INSET_PIXELS = 30, 24, 8
_TITLE_PIXELS, _NOTE_PIXELS, _LEAST_TYPE_PIXELS = 15, 12, 10
_STAND_IN_KEY = "\u2039Numbers\u203a stand for letters that no font here has"


class Shot(NamedTuple):
    bodies: Sequence[Body]
    fallen: Sequence[str]
    title: str
    note: str
    duration_ms: int
    scores: Sequence[str] = ()
    caveats: Sequence[str] = ()


def scene_size(size: tuple[int, int]) -> tuple[int, int]:
    """The size of camera that fills frames of `size` between their captions."""
    return _OVERSAMPLING * size[0], _OVERSAMPLING * (size[1] - _HEAD_PIXELS - _FOOT_PIXELS)


class Canvas:
    """Draws shots from one camera in one palette, so that what does not move does not change."""

    def __init__(self, camera: Camera, colours: Mapping[str, str], size: tuple[int, int]) -> None:
        self._camera, self._colours, self._size = camera, colours, size
        self._table = camera.table()
        self._palette = _palette_of(colours)

    def frame(self, shot: Shot) -> Image.Image:
        scene = picture(scenery.solids_of(shot.bodies, self._colours, shot.fallen), self._camera, self._table)
        image = Image.new("RGB", self._size, "white")
        small = Image.frombuffer("RGBX", self._camera.size, scene.tobytes()).reduce(_OVERSAMPLING)
        image.paste(small.transpose(Image.Transpose.FLIP_TOP_BOTTOM).convert("RGB"), (0, _HEAD_PIXELS))
        pen, (width, height) = ImageDraw.Draw(image), self._size
        title, pixels = _fitted(shot.title, width - 2 * _INSET_PIXELS)
        left = float(_INSET_PIXELS)
        for run, font in _runs(title, pixels):
            pen.text((left, (_HEAD_PIXELS + 0.7 * pixels) // 2), run, "black", font, "ls")
            left += font.getlength(run)
        caveats = [*shot.caveats, *[_STAND_IN_KEY] * bool(fonts.stood_in_for([title]))]
        for row, caveat in enumerate(reversed(caveats)):
            place = _INSET_PIXELS, height - _FOOT_PIXELS - 10 - 15 * row
            pen.text(
                place,
                caveat,
                "black",
                _font(_LEAST_TYPE_PIXELS + 1),
                "lm",
                stroke_width=2,
                stroke_fill="white",
            )
        font, foot = _font(_NOTE_PIXELS), height - _FOOT_PIXELS / 2
        pen.text((_INSET_PIXELS, foot), shot.note, style.GREY, font, "lm")
        key = f"striped pieces fall; {self._camera.grid_note}" if shot.fallen else self._camera.grid_note
        if font.getlength(shot.note + key) > width - 3 * _INSET_PIXELS:
            key = "striped pieces fall"
        pen.text((width - _INSET_PIXELS, foot), key, style.GREY, font, "rm")
        for row, score in enumerate(shot.scores):
            pen.text((_INSET_PIXELS, _HEAD_PIXELS + 14 + 17 * row), score, "black", font, "lm")
        return image.quantize(palette=self._palette, dither=Image.Dither.NONE)


def _palette_of(colours: Mapping[str, str]) -> Image.Image:
    """Every shade that a face can take, darker ones for its soft edges, and greys."""
    darker = [LIGHT_LEVELS[0] * share for share in (0.55, 0.8)]
    tints = [
        255 * light * np.array(to_rgb(colour))
        for colour in sorted(set(colours.values()))
        for light in (*LIGHT_LEVELS, *darker)
    ]
    fallen = 255 * np.array(to_rgb(scenery.FALLEN))
    tints += [light * shade * fallen for light in LIGHT_LEVELS for shade in (1, STRIPE_SHADE)]
    paints = sorted({colour for key, colour in colours.items() if key.startswith("#")})
    tints += [
        255 * STRIPE_SHADE * light * np.array(to_rgb(one)) for one in paints for light in LIGHT_LEVELS[::3]
    ]
    greys = [(level,) * 3 for level in (*range(0, 210, 26), 255)]
    shades = np.array([*TABLE_SHADES, *greys, *tints], dtype=np.uint8)
    if len(shades) > _MOST_SHADES:
        return Image.fromarray(shades[None]).quantize(_MOST_SHADES, Image.Quantize.MAXCOVERAGE)
    palette = Image.new("P", (1, 1))
    palette.putpalette(shades.tobytes())
    return palette


def _fitted(text: str, width: int) -> tuple[str, int]:
    """A title on one line, and its size of type. It is made smaller, or cut short, if it must be."""
    letters = [fonts.drawable(letter) for letter in " ".join(text.split())[:200]]
    pixels = _TITLE_PIXELS
    while sum(font.getlength(run) for run, font in _runs("".join(letters), pixels)) > width:
        if pixels > _LEAST_TYPE_PIXELS:
            pixels -= 1
        else:
            letters[-2:] = ["…"]
    return "".join(letters), pixels


def _runs(text: str, pixels: int) -> list[tuple[str, ImageFont.FreeTypeFont]]:
    """`text` in stretches that one font can draw."""
    return [("".join(run), _font(pixels, file)) for file, run in groupby(text, _file_with)]


def _file_with(letter: str) -> str:
    font = None if letter.isascii() else fonts.font_with(letter)
    return font.fname if font else fonts.USUAL_FILE


@cache
def _font(pixels: int, file: str = fonts.USUAL_FILE) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(file, pixels)
