"""Names in any script are drawn in a font that has them, or by number with one note."""

import warnings

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib.font_manager import fontManager
from matplotlib.text import Text
from PIL import Image

import splash_sim
from splash_sim import plots
from splash_sim.game.match import Match
from splash_sim.plots import fonts, style

# Unicode will never assign it, so no installed font has it.
RARE = "\ufdd0"
QUICK = {"samples": 50, "engine_samples": 0}


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """A font, with no regular weight, that draws RARE as a full block."""
    pen, builder = TTGlyphPen(None), FontBuilder(1000)
    pen.moveTo((0, 0))
    for corner in ((0, 800), (4000, 800), (4000, 0)):
        pen.lineTo(corner)
    pen.closePath()
    builder.setupGlyphOrder([".notdef", "rare"])
    builder.setupCharacterMap({ord(RARE): "rare"})
    builder.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "rare": pen.glyph()})
    builder.setupHorizontalMetrics({".notdef": (500, 0), "rare": (4000, 0)})
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Rare Letters", "styleName": "Medium"})
    builder.setupOS2(usWeightClass=500)
    builder.setupPost()
    builder.save(tmp_path / "rare.ttf")
    monkeypatch.setattr(fontManager, "ttflist", list(fontManager.ttflist))
    fontManager.addfont(tmp_path / "rare.ttf")
    fonts.font_with.cache_clear()
    yield
    fonts.font_with.cache_clear()


def tower_of(name):
    cube = splash_sim.load_pieces().piece("large_cube")
    piece = splash_sim.Piece(id=name, name=name, shape=cube.shape, mass_g=1.0)
    return splash_sim.stacked(splash_sim.Tower(name=name), splash_sim.Placement(piece))


def step_with(name):
    pieces = [tower_of(label).top.piece for label in (name, "other")]
    hands = [splash_sim.load_hand("perfect")] * 2
    match = Match(rules=splash_sim.Rules(), pieces=pieces, hands=hands, referee=splash_sim.Judge(), seed=0)
    for choice in (*pieces, splash_sim.Placement(pieces[0])):
        match.choose(choice)
    return match.steps[0]


def texts_of(draw, value):
    with style.offscreen(), warnings.catch_warnings():
        warnings.simplefilter("error")
        figure = style.figure_of(draw(value))
        style.render(figure, dpi=30)
    return [text.get_text() for text in figure.findobj(Text)]


def test_a_letter_that_no_font_has_is_numbered_with_one_note(tmp_path, caplog):
    texts = texts_of(plots.plot_tower, tower_of(f"a{RARE}"))
    assert texts.count(fonts.NOTE) == 1 and "a\u2039FDD0\u203a" in texts
    plots.save(tower_of(RARE), tmp_path / "a.pdf")
    splash_sim.save_gif(step_with(RARE), tmp_path / "a.gif")
    assert ["U+FDD0" in message for message in caplog.messages] == [True, True]


def test_an_installed_font_that_has_the_letter_is_used(installed, tmp_path, caplog):
    texts = texts_of(plots.plot_tower, tower_of(f"a{RARE}"))
    assert f"a{RARE}" in texts and fonts.NOTE not in texts
    with Image.open(splash_sim.save_gif(step_with(RARE), tmp_path / "a.gif")) as image:
        inked = np.array(image.convert("L"))[11:19] < 40
    assert inked.all(axis=0).sum() > 55  # the block is four times as wide as the 15-pixel type
    assert caplog.messages == []


def test_a_number_is_never_cut_in_two():
    assert style.plain(RARE * 9, 14) == "\u2039FDD0\u203a…\u2039FDD0\u203a"


def test_awkward_names_draw_quietly_in_every_figure_that_shows_them(tmp_path):
    names = ["$5 or $10_^", "_🧱 积木", "<b>\\x & ⌚"]
    tables = (f"[[pieces]]\nname = '{name}'\nshape = 'box'\nsize = [9, 9, 9]\ncount = 2\n" for name in names)
    (file := tmp_path / "set.toml").write_text("".join(tables), encoding="utf-8")
    pieces, hand = splash_sim.load_pieces(file), splash_sim.Hand(name="手 $^$", aim_sd_mm=0.1)
    game = splash_sim.play(players=2, pieces=pieces, hand="perfect")
    values = [
        pieces,
        game.final,
        game.final.tower,
        splash_sim.stack_odds(names, pieces=pieces, hand=hand, **QUICK),
        splash_sim.hand_odds(names, [hand, "adult"], pieces=pieces, **QUICK),
        splash_sim.pair_odds(pieces, hand=hand, **QUICK),
    ]
    for value in values:
        assert any("\\$5" in text for text in texts_of(plots.draw, value))
