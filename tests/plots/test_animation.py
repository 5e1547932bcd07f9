"""GIFs, read back frame by frame."""

import json

import numpy as np
import pytest
from PIL import Image, ImageSequence

import splash_sim
from splash_sim import Judge, Placement, Tower, save_gif, stacked
from splash_sim.core.errors import InputError
from splash_sim.physics.dynamics.trajectory import Trajectory
from splash_sim.plots.frames import Canvas
from tests.game.scripted import break_physics, fell_nothing

SMALL = (320, 320)
BOXED = splash_sim.load_pieces()


def frames_of(path):
    with Image.open(path) as image:
        return [np.array(frame.convert("RGB"), dtype=int) for frame in ImageSequence.Iterator(image)]


def marked_rows(frame):
    """The row of each pixel in the colour of fallen pieces."""
    red, green, blue = frame.transpose(2, 0, 1)
    return np.nonzero((red > 140) & (red > 2 * green) & (blue < 40))[0]


def overhang(x_mm):
    base = stacked(Tower(), Placement(BOXED.piece("large_cube")))
    return stacked(base, Placement(BOXED.piece("small_cube"), x_mm=x_mm))


@pytest.fixture(scope="module")
def game():
    return splash_sim.play(players=2, strategies=["careful", "saboteur"], rules={"drops_to_end": 1}, seed=1)


def test_the_piece_that_falls_is_marked_and_ends_lower(tmp_path):
    frames = frames_of(save_gif(overhang(9), tmp_path / "new" / "fall.gif", size=SMALL))
    assert len(frames) > 5 and frames[0].shape == (*SMALL, 3)
    assert all(len(marked_rows(frame)) > 100 for frame in frames)
    assert marked_rows(frames[-1]).mean() > marked_rows(frames[0]).mean() + 20


def test_a_tower_that_stands_gives_one_unmarked_frame(tmp_path):
    (frame,) = frames_of(save_gif(overhang(5), tmp_path / "still.gif", size=SMALL))
    assert not len(marked_rows(frame))


def test_a_long_lull_is_cut_and_a_long_motion_is_bounded(tmp_path):
    start, moved = overhang(0).bodies, overhang(5).bodies
    lull = Trajectory((start,) * 1000 + (moved,) * 1000, (), 2000)
    assert len(frames_of(save_gif(lull, tmp_path / "lull.gif", size=SMALL))) == 3
    swaying = Trajectory(tuple(overhang(5 * np.sin(at / 7)).bodies for at in range(300)), (), 300)
    assert 60 < len(frames_of(save_gif(swaying, tmp_path / "sway.gif", size=SMALL))) <= 120


def test_a_turn_of_a_game_is_its_step_and_the_whole_game_holds_more(game, tmp_path):
    step = game.steps[-1]
    assert step.verdict.collapsed
    by_turn = save_gif(game, tmp_path / "turn.gif", turn=step.turn, size=SMALL)
    assert by_turn.read_bytes() == save_gif(step, tmp_path / "step.gif", size=SMALL).read_bytes()
    whole = frames_of(save_gif(game, tmp_path / "game.gif", size=SMALL))
    assert len(whole) == len(frames_of(by_turn)) + game.turns + 1
    assert [bool(len(marked_rows(frame))) for frame in (whole[0], whole[-3], whole[-1])] == [
        False,
        True,
        False,
    ]


def test_filming_a_step_repeats_the_run_that_decided_it(game):
    step = game.steps[-1]
    verdict, _ = Judge().film(step.tower, step.placement, top_only=step.top_only)
    assert verdict.fallen == step.verdict.fallen
    for again, first in zip(verdict.tower.bodies, step.verdict.tower.bodies, strict=True):
        assert np.array_equal(again.position, first.position)


@pytest.fixture
def shots(monkeypatch):
    """The shots that are drawn."""
    seen, frame = [], Canvas.frame
    monkeypatch.setattr(Canvas, "frame", lambda canvas, shot: seen.append(shot) or frame(canvas, shot))
    return seen


def test_a_stored_game_is_animated_as_the_played_one(game, tmp_path):
    stored = splash_sim.replay_game(game.save(tmp_path / "game.json"))
    one, other = (
        save_gif(it, tmp_path / "a.gif", turn=game.turns, size=SMALL).read_bytes() for it in (game, stored)
    )
    assert one == other


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize("physics", ["altered", "broken"])
def test_a_fall_that_physics_does_not_repeat_is_shown_as_recorded(
    game, physics, whole, shots, monkeypatch, tmp_path
):
    def film(judge, tower, placement, top_only):
        verdict = fell_nothing(judge, tower, placement)
        return verdict, Trajectory((verdict.tower.bodies,), (), 1)

    break_physics(monkeypatch)
    if physics == "altered":
        monkeypatch.setattr(Judge, "place", fell_nothing)
        monkeypatch.setattr(Judge, "film", film)
    step = game.steps[-1]
    frames = frames_of(save_gif(game, tmp_path / "a.gif", turn=None if whole else step.turn, size=SMALL))
    before, after = [shot for shot in shots if shot.title.startswith(f"Turn {step.turn}:")]
    assert (before.fallen, after.bodies) == (step.verdict.fallen, step.after.tower.bodies)
    assert "As recorded" in before.caveats[0] and "As recorded" in after.caveats[0]
    assert sum(bool(len(marked_rows(frame))) for frame in frames) == 1


def test_progress_rises_to_the_end_and_cancelling_keeps_the_old_file(game, tmp_path):
    def stop(done, total):
        if done > total / 2:
            raise splash_sim.Cancelled

    told = []
    path = save_gif(game, tmp_path / "a.gif", turn=1, size=SMALL, progress=lambda *pair: told.append(pair))
    assert told == sorted(told) and (told[0], told[-1]) == ((0, 100), (100, 100))
    old = path.read_bytes()
    with pytest.raises(splash_sim.Cancelled):
        save_gif(overhang(9), path, size=SMALL, progress=stop)
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == old


@pytest.mark.parametrize(("flag", "name"), [("--gif", "tower.gif"), ("--plot", "tower.svg")])
def test_the_tower_command_draws_nothing_over_its_input(cli, tmp_path, flag, name):
    text = json.dumps({"pieces": [{"shape": "box", "size": [10, 10, 10], "position": [0, 0, 5]}]})
    (file := tmp_path / name).write_text(text)
    code, _, errors = cli("tower", file, flag, file)
    assert (code, file.read_text()) == (2, text) and "is also an input" in errors


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("a.png", {}, "should end in .gif"),
        ("a.gif", {"turn": 0}, "has turns 1 to"),
        ("a.gif", {"physics": "bullet"}, "judged already"),
        ("a.gif", {"slow_motion": float("nan")}, "slow_motion"),
        ("a.gif", {"size": (10, 100_000)}, "size"),
    ],
)
def test_bad_options_are_refused(name, options, cause, game, tmp_path):
    with pytest.raises(InputError, match=cause):
        save_gif(game, tmp_path / name, **options)


def test_the_tower_command_saves_pictures_and_prints_only_json(cli, tmp_path):
    box = {"shape": "box", "size": [10, 10, 10]}
    pieces = [{**box, "id": "a", "position": [0, 0, 5]}, {**box, "id": "$b_", "position": [7, 0, 15]}]
    (file := tmp_path / "tower.json").write_text(json.dumps({"name": "$x^$", "pieces": pieces}))
    code, out, errors = cli(
        "tower", file, "--json", "--gif", tmp_path / "a.gif", "--plot", tmp_path / "a.png"
    )
    assert (code, json.loads(out)["fallen"], errors) == (0, ["$b_"], "")
    assert len(frames_of(tmp_path / "a.gif")) > 5 and len(frames_of(tmp_path / "a.png")) == 1
