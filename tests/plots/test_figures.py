"""Figures of odds, towers and games: they show the right numbers, and nothing is clipped or overlaps."""

import pkgutil
import subprocess
import sys
from dataclasses import replace
from importlib import import_module
from itertools import combinations

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

import lighthouse
import splash_sim
from splash_sim import Placement, Tower, plots, stacked
from splash_sim.core.drawable import Drawable
from splash_sim.odds.results import OddsTable
from splash_sim.plots import dispatch, style
from splash_sim.plots.captions import spread

QUICK = {"samples": 300, "engine_samples": 0}
STACK = "large_cube,octagonal_prism:on_side,small_cube,stick"
BOXED = splash_sim.load_pieces()
AWKWARD = r"$\frac{$ <b>a very long name indeed, longer than any label</b>"


def built(*placements):
    tower = Tower()
    for placement in placements:
        tower = stacked(tower, placement)
    return tower


def leaning():
    cube, plate = BOXED.piece("small_cube"), BOXED.piece("plate")
    return built(Placement(BOXED.piece("large_cube")), Placement(cube), Placement(plate, y_mm=2.5))


def bridged():
    arch = splash_sim.load_pieces("workshop").piece("arch")
    on_feet = [pose.name for pose in arch.shape.poses].index("on_feet")
    return built(Placement(BOXED.piece("small_cube")), Placement(arch, on_feet))


def toppled():
    return splash_sim.Judge().film(leaning(), Placement(BOXED.piece("stick"), y_mm=9))


@pytest.fixture(scope="module")
def game():
    return splash_sim.play(
        players=6, strategies="saboteur", rules={"preset": "boxed", "drops_to_end": 1}, seed=1
    )


VALUES = {
    "stack": lambda game: splash_sim.stack_odds(STACK, **QUICK),
    "tall stack": lambda game: splash_sim.stack_odds(["plate"] * 40, **QUICK),
    "hands": lambda game: splash_sim.hand_odds(STACK, **QUICK),
    "aim errors": lambda game: splash_sim.hand_odds(STACK, [0.5, 1, 2], **QUICK),
    "one chance": lambda game: splash_sim.placement_odds(leaning(), "stick", **QUICK),
    "matrix": lambda game: splash_sim.pair_odds(**QUICK),
    "map": lambda game: splash_sim.aim_odds(leaning(), "stick", points=5, **QUICK),
    "column": lambda game: leaning(),
    "30 pieces": lambda game: built(*map(Placement, BOXED.pieces())),
    "concave": lambda game: bridged(),
    "awkward name": lambda game: built(Placement(replace(BOXED.piece("plate"), id=AWKWARD))),
    "bare table": lambda game: Tower(),
    "verdict": lambda game: toppled()[0],
    "trajectory": lambda game: toppled()[1],
    "state": lambda game: game.steps[0].before,
    "game": lambda game: game,
}


def drawn(value, **options):
    with style.offscreen():
        return value.plot(**options)


def lettering(figure):
    """The box of each level text that is really drawn."""
    boxes, draw = [], Text.draw

    def note(text, renderer):
        if text.get_visible() and text.get_text().strip():
            boxes.append((text.get_text(), text.get_rotation() % 90, Text.get_window_extent(text, renderer)))
        draw(text, renderer)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", note)
        FigureCanvasAgg(figure).draw()
    return boxes


@pytest.mark.parametrize("name", VALUES)
def test_no_text_is_clipped_or_overlaps_and_no_global_state_changes(name, game, caplog):
    before = dict(matplotlib.rcParams)
    figure = style.figure_of(drawn(VALUES[name](game)))
    boxes = lettering(figure)
    assert len(boxes) > 3
    page = figure.bbox.padded(0.5)
    assert [text for text, _, box in boxes if page.count_contains(box.corners()) < 4] == []
    level = [(text, box.padded(-0.5)) for text, slant, box in boxes if not slant]
    assert [(a, b) for (a, one), (b, other) in combinations(level, 2) if one.overlaps(other)] == []
    assert (dict(matplotlib.rcParams), pyplot.get_fignums(), caplog.text) == (before, [], "")


@pytest.mark.parametrize("name", ["stack", "hands", "one chance", "matrix", "map", "column", "state", "game"])
def test_a_figure_draws_on_the_axes_given(name, game):
    with style.offscreen():
        ax = style.axes()
    assert VALUES[name](game).plot(ax) is ax
    assert ax.get_title("left") and pyplot.get_fignums() == []


def test_the_curve_shows_each_heights_chance_and_interval():
    odds = splash_sim.stack_odds(STACK, **QUICK)
    frame, ax = odds.to_frame(), drawn(odds)
    line, _, (bars,) = ax.containers[0]
    assert line.get_ydata().astype(float) == pytest.approx(100 * frame["p_collapse"])
    assert np.array(bars.get_segments())[..., 1] == pytest.approx(
        100 * frame[["ci_low", "ci_high"]].to_numpy()
    )
    assert "assumed" in ax.get_legend().get_texts()[0].get_text()


def test_a_second_stack_on_the_same_axes_does_not_wear_the_first_ones_names():
    ax = drawn(splash_sim.stack_odds("plate,plate", **QUICK))
    splash_sim.stack_odds("stick,stick,stick", **QUICK).plot(ax)
    assert not any("plate" in text for text, _, _ in lettering(style.figure_of(ax)))
    assert ax.containers[0][0].get_color() != ax.containers[1][0].get_color()


def test_the_matrix_has_a_row_for_each_lower_piece():
    odds = splash_sim.pair_odds(**QUICK)
    ax = drawn(odds)
    assert np.asarray(ax.images[0].get_array()) == pytest.approx(100 * odds.to_matrix().to_numpy())
    assert ax.get_ylabel() == "Piece below"


def test_the_map_puts_each_chance_at_its_aim():
    odds = splash_sim.aim_odds(leaning(), "large_cube", points=7, **QUICK)
    mesh = drawn(odds).collections[0]
    corners = mesh.get_coordinates()
    cells = np.dstack([(corners[1:, 1:] + corners[:-1, :-1]) / 2, mesh.get_array() / 100]).reshape(-1, 3)
    assert np.asarray(cells) == pytest.approx(odds.to_frame()[["x_mm", "y_mm", "p_collapse"]].to_numpy())


def test_the_side_view_shows_the_margin_at_its_true_size():
    ax = drawn(leaning())
    lines = {line.get_label(): line for line in ax.lines}
    assert ax.get_xlabel() == "y (mm)"
    # The plate's centre is 2.5 mm along a 7 mm cube that stands on a 15 mm one.
    assert lines["centre of its load"].get_xydata() == pytest.approx(np.array([[2.5, 24], [2.5, 22]]))
    assert max(lines["weakest contact"].get_xdata()) == pytest.approx(3.5)
    assert lines["centres of mass"].get_ydata() == pytest.approx([7.5, 18.5, 24])


def test_views_that_cannot_be_drawn_are_refused():
    with pytest.raises(lighthouse.InputError, match="needs a column"):
        drawn(bridged(), view="contact")
    with pytest.raises(lighthouse.InputError, match="did you mean 'side'"):
        drawn(leaning(), view="sides")
    with style.offscreen(), pytest.raises(lighthouse.InputError, match="ordinary axes"):
        leaning().plot(style.axes(projection="3d"))


def test_labels_spread_in_order_and_only_where_crowded():
    assert spread(np.array([9.0, 1, 5]), 2, 0, 10) == pytest.approx([9, 1, 5])
    assert spread(np.array([0.1, 0, 0.2]), 2, 0, 10) == pytest.approx([2, 0, 4])


def test_every_drawable_class_has_a_figure():
    for module in pkgutil.walk_packages(splash_sim.__path__, "splash_sim."):
        if not module.name.endswith(("__main__", "_job")):
            import_module(module.name)
    kinds = Drawable.__subclasses__()
    for kind in kinds:
        kinds += kind.__subclasses__()
    kinds += [lighthouse.GameRecord, lighthouse.Solution, lighthouse.Simulation, lighthouse.Difficulty]
    assert all(callable(dispatch.figure_for(kind)) for kind in kinds if kind is not OddsTable)
    with pytest.raises(TypeError, match="no figure for a str"):
        plots.draw("text")


def test_the_odds_figure_loads_no_study_code():
    code = (
        "import sys, splash_sim.plots.dispatch as d, splash_sim.odds.results as o;"
        "d.figure_for(o.StackOdds);"
        "print(*{'splash_sim.study', 'pandas', 'matplotlib.pyplot'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b""


@pytest.mark.parametrize(
    ("name", "start"), [("a.PNG", b"\x89PNG"), ("b/a.svg", b"<?xml"), ("a.pdf", b"%PDF")]
)
def test_saving_goes_by_the_ending(name, start, tmp_path):
    odds = splash_sim.stack_odds("plate", **QUICK)
    assert plots.save(odds, tmp_path / name).read_bytes().startswith(start)


def test_a_file_that_is_no_figure_is_not_overwritten(tmp_path):
    (study := tmp_path / "study.toml").write_text("games = 1")
    with pytest.raises(lighthouse.InputError, match=r"study\.toml.*\.png"):
        plots.save(Tower(), study)
    assert study.read_text() == "games = 1"
