"""A collapse or a whole game as a GIF, from the motion that gave each verdict. It needs no display."""

import io
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from splash_sim.core.errors import InputError, RunError
from splash_sim.core.files import PathLike
from splash_sim.game.account import outcome_of as outcome_of_game
from splash_sim.game.match import Step
from splash_sim.game.record import GameRecord
from splash_sim.game.state import GameState
from splash_sim.judge.judge import Judge
from splash_sim.physics.dynamics.trajectory import Trajectory
from splash_sim.physics.model.tower import Tower
from splash_sim.plots import scenery
from splash_sim.plots.dispatch import write_picture
from splash_sim.plots.frames import Canvas, Shot, scene_size
from splash_sim.plots.game import seat_status
from splash_sim.plots.motion import camera_for, frames_with_motion, outcome_of, points_in_view
from splash_sim.plots.raster import Camera, view_from

_FRAME_MS = 40
_PAUSE_MS = 900
_TURN_MS = 450
_MOST_FRAMES = 120  # for one fall; a longer one is shown less slowly
_SIDES = range(320, 1601)


class _Film(NamedTuple):
    camera: Camera
    colours: Mapping[str, str]
    shots: Sequence[Shot]


def save_gif(
    value: Trajectory | Tower | Step | GameRecord,
    path: PathLike,
    *,
    turn: int | None = None,
    physics: str | None = None,
    slow_motion: float = 4.0,
    size: tuple[int, int] = (520, 440),
) -> Path:
    """Write a trajectory, a tower left to itself, one step of a game, or a game (or its `turn`) as a GIF.

    Pieces that fall are striped. `physics` is the mode that judges a tower, or that judged a lone step.
    """
    path = Path(path)
    _check(path, slow_motion, size)
    if turn is not None and not isinstance(value, GameRecord):
        raise InputError("turn: only a whole game has turns to choose from")
    if physics is not None and not isinstance(value, Tower | Step):
        raise InputError("physics: a game or a trajectory has been judged already")
    judge = Judge(value.physics if isinstance(value, GameRecord) else physics or "auto")
    if isinstance(value, GameRecord) and turn is not None:
        if not 1 <= turn <= len(value.steps):
            raise InputError(f"turn: this game has turns 1 to {len(value.steps)} (got {turn})")
        value = value.steps[turn - 1]
    if isinstance(value, GameRecord):
        film = _film_game(value, judge, slow_motion, size)
    elif isinstance(value, Step):
        film = _film_step(value, judge, slow_motion, size)
    elif isinstance(value, Tower | Trajectory):
        film = _film_motion(judge.film(value)[1] if isinstance(value, Tower) else value, slow_motion, size)
    else:
        raise TypeError(f"a {type(value).__name__} has no motion to save")
    return write_picture(_encoded(film, size), path)


def _check(path: Path, slow_motion: float, size: tuple[int, int]) -> None:
    if path.suffix.lower() != ".gif":
        raise InputError(f"{path}: an animation's file name should end in .gif")
    if not 0.1 <= slow_motion <= 100:
        raise InputError(f"slow_motion: should be from 0.1 to 100 (got {slow_motion!r})")
    if len(size) != 2 or not all(side in _SIDES for side in size):
        raise InputError(f"size: should be a width and a height of {_SIDES[0]} to {_SIDES[-1]} pixels")


def _film_motion(trajectory: Trajectory, slow_motion: float, size: tuple[int, int]) -> _Film:
    colours = scenery.kind_colours(body.piece for body in trajectory.frames[0])
    shots = list(_shots(trajectory, outcome_of(trajectory), slow_motion))
    return _Film(camera_for(trajectory, scene_size(size)), colours, shots)


def _film_step(step: Step, judge: Judge, slow_motion: float, size: tuple[int, int]) -> _Film:
    trajectory = _rerun(step, judge)
    shots = [Shot(step.tower.bodies, (), _caption(step), "", _PAUSE_MS)] if len(trajectory) == 1 else []
    shots += _shots(trajectory, _caption(step), slow_motion)
    return _Film(camera_for(trajectory, scene_size(size)), scenery.kind_colours(step.before.pieces), shots)


def _film_game(record: GameRecord, judge: Judge, slow_motion: float, size: tuple[int, int]) -> _Film:
    shots: list[Shot] = []
    points = []
    for step, following in zip(record.steps, [*record.steps[1:], None], strict=True):
        if step.verdict.fallen:
            trajectory = _rerun(step, judge)
            points.append(points_in_view(trajectory.frames))
            scores = _scores(step.before)
            shots += [
                shot._replace(scores=scores) for shot in _shots(trajectory, _caption(step), slow_motion)
            ]
        bodies = step.after.tower.bodies
        points += [body.corners for body in bodies[-1:]]
        scores = _scores(following.before if following else record.final)
        shots.append(Shot(bodies, (), _caption(step), f"{len(bodies)} standing", _TURN_MS, scores))
    shots.append(shots[-1]._replace(title=outcome_of_game(record.events), duration_ms=3 * _PAUSE_MS))
    view = view_from(scenery.OBLIQUE_DEG, scenery.ELEVATION_DEG)
    camera = Camera.framing(np.concatenate(points), view, scene_size(size))
    return _Film(camera, scenery.kind_colours(record.pieces), shots)


def _rerun(step: Step, judge: Judge) -> Trajectory:
    """The engine is deterministic, so judging a placement again repeats the run that decided it."""
    verdict, trajectory = judge.film(step.tower, step.placement, top_only=step.top_only)
    if (verdict.fallen, verdict.decided_by) != (step.verdict.fallen, step.verdict.decided_by):
        raise RunError(
            f"turn {step.turn}: with physics = {judge.physics!r} the tower {verdict}, "
            f"but in the game it {step.verdict}; use the physics that the game was played with"
        )
    return trajectory


def _shots(trajectory: Trajectory, title: str, slow_motion: float) -> Iterator[Shot]:
    last = len(trajectory) - 1
    if not last:
        yield Shot(trajectory.frames[0], trajectory.fallen, title, "Nothing moves", _PAUSE_MS)
        return
    step_ms = 1000 * trajectory.step_s
    stride = max(round(_FRAME_MS / (slow_motion * step_ms)), 1)
    frame_ms = max(_FRAME_MS, 10 * round(slow_motion * step_ms / 10))  # a GIF counts in hundredths
    while len(shown := frames_with_motion(trajectory, stride)) > _MOST_FRAMES:
        stride += max(stride // 2, 1)
    pace = f"{stride * step_ms / frame_ms:.2g}\u00d7 speed" + ", lulls cut" * (len(shown) < last / stride)
    for index in shown:
        note = f"{index * trajectory.step_s:.2f} s, {pace}"
        duration = _PAUSE_MS if index in (0, last) else frame_ms
        yield Shot(trajectory.frames[index], trajectory.fallen, title, note, duration)


def _caption(step: Step) -> str:
    fallen = len(step.verdict.fallen)
    outcome = f": {fallen} fall{'s' * (fallen == 1)}" if fallen else ""
    return f"Turn {step.turn}: seat {step.seat} places {step.placement.piece.id}{outcome}"


def _scores(state: GameState) -> tuple[str, ...]:
    """A piece in hand still counts for the seat it came from."""
    return tuple(
        f"Seat {seat}: {len(reserve) + (state.held is not None and seat == state.owner)} left, "
        + seat_status(state, seat)
        for seat, reserve in enumerate(state.reserves)
    )


def _encoded(film: _Film, size: tuple[int, int]) -> bytes:
    canvas, buffer = Canvas(film.camera, film.colours, size), io.BytesIO()
    frames = map(canvas.frame, film.shots)
    durations = [shot.duration_ms for shot in film.shots]
    next(frames).save(buffer, "GIF", save_all=True, append_images=frames, duration=durations, loop=0)
    return buffer.getvalue()
