"""A collapse or a whole game as a GIF, which never contradicts a recorded verdict. It needs no display."""

import io
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from splash_sim.core.checks import number, whole_number
from splash_sim.core.errors import InputError
from splash_sim.core.files import PathLike
from splash_sim.core.progress import Progress
from splash_sim.core.writing import check_not_input, write_picture
from splash_sim.game.account import outcome_of as outcome_of_game
from splash_sim.game.log_check import Rejudging
from splash_sim.game.match import Step
from splash_sim.game.poses import APPROXIMATE, is_approximate, with_piece_on
from splash_sim.game.record import GameRecord
from splash_sim.game.state import GameState
from splash_sim.judge.judge import Judge, Verdict
from splash_sim.judge.rules import judge_for
from splash_sim.physics.dynamics.engines import DEFAULT_ENGINE
from splash_sim.physics.dynamics.trajectory import Trajectory
from splash_sim.physics.model.tower import Tower
from splash_sim.plots import fonts, scenery
from splash_sim.plots.frames import Canvas, Shot, scene_size
from splash_sim.plots.game import seat_status
from splash_sim.plots.lettering import tell_of_stand_ins
from splash_sim.plots.motion import camera_for, frames_with_motion, outcome_of, points_in_view
from splash_sim.plots.raster import Camera, view_from

_FRAME_MS = 40
_PAUSE_MS = 900
_TURN_MS = 450
_MOST_FRAMES = 120  # for one fall; a longer one is shown less slowly
_SIDES = 320, 1600
_JUDGING_PERCENT = 20  # of the work; drawing the frames is the rest
_AS_RECORDED = "As recorded: today's physics does not repeat this"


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
    engine: str | None = None,
    slow_motion: float = 4.0,
    size: tuple[int, int] = (520, 440),
    overwrite: bool = False,
    inputs: Iterable[PathLike] = (),
    progress: Progress | None = None,
) -> Path:
    """Write a fall, or a whole game, as a GIF. Pieces that fall are striped.

    A game's turn is shown in motion only if today's physics gives its recorded verdict. Otherwise the
    recorded tower is shown before and after, and the frames say so.

    Args:
        value: A trajectory, a tower to be left to itself, one step of a game, or a game.
        path: The file, ending in .gif. An unedited animation by splash-sim is replaced.
        turn: The one turn of a game to show.
        physics: The mode that judges a tower, or that judged a lone step.
        engine: Likewise. A game is shown by the engine that it was played on.
        slow_motion: How many times slower than life a fall is shown.
        size: The width and height, in pixels.
        overwrite: Replace any other file too.
        inputs: Files that must not be replaced even then.
        progress: Told the percentage done, and 100. If it raises `Cancelled`, nothing is written.

    Raises:
        InputError: If an option or the file cannot be used, or the file holds a user's work.
        RunError: If the disk is full. The old file is kept.

    Example:
        >>> import splash_sim
        >>> game = splash_sim.play(players=2, hand="perfect", rules={"max_turns": 2})
        >>> splash_sim.save_gif(game, "game.gif", size=(320, 320)).name
        'game.gif'
    """
    path = Path(path)
    if path.suffix.lower() != ".gif":
        raise InputError(f"{path}: an animation's file name should end in .gif")
    check_not_input(path, inputs)
    slow_motion, size = number("slow_motion", slow_motion, 0.1, 100), _checked_size(size)
    if turn is not None and not isinstance(value, GameRecord):
        raise InputError("turn: only a whole game has turns to choose from")
    if (physics or engine) and not isinstance(value, Tower | Step):
        raise InputError(
            f"{'physics' if physics else 'engine'}: a game or a trajectory has been judged already"
        )
    if isinstance(value, GameRecord):
        physics, engine = value.physics, value.engine
    judge = Judge(physics or "auto", engine=engine or DEFAULT_ENGINE)

    def tell(percent: float) -> None:
        if progress is not None:
            progress(int(percent), 100)

    tell(0)
    if isinstance(value, GameRecord) and turn is None:
        falls = {step.turn for step in value.steps if step.verdict.fallen}
        film = _film_game(value, _motions(value.steps, falls, judge, tell), slow_motion, size)
    elif isinstance(value, GameRecord | Step):
        steps = (value,) if isinstance(value, Step) else _steps_up_to(value, turn)
        motion = _motions(steps, {steps[-1].turn}, judge, tell).get(steps[-1].turn)
        film = _film_step(steps[-1], motion, slow_motion, size)
    elif isinstance(value, Tower | Trajectory):
        film = _film_motion(judge.film(value)[1] if isinstance(value, Tower) else value, slow_motion, size)
    else:
        raise TypeError(f"a {type(value).__name__} has no motion to save")
    write_picture(path, _encoded(film, size, tell), overwrite=overwrite)
    tell_of_stand_ins(path, ("".join(map(fonts.drawable, shot.title)) for shot in film.shots))
    return path


def _checked_size(size: tuple[int, int]) -> tuple[int, int]:
    try:
        width, height = size
    except (TypeError, ValueError):
        raise InputError(f"size: should be a width and a height, in pixels (got {size!r:.60})") from None
    return whole_number("size", width, *_SIDES), whole_number("size", height, *_SIDES)


def _steps_up_to(record: GameRecord, turn: int | None) -> Sequence[Step]:
    if turn not in range(1, len(record.steps) + 1):
        raise InputError(f"turn: this game has turns 1 to {len(record.steps)} (got {turn!r})")
    return record.steps[: whole_number("turn", turn, 1)]


def _motions(
    steps: Sequence[Step], turns: set[int], judge: Judge, tell: Callable[[float], None]
) -> dict[int, Trajectory]:
    """The motion of each of `turns` in which today's physics gives the recorded verdict."""
    motions: dict[int, Trajectory] = {}

    def judged(step: Step, tower: Tower) -> Verdict:
        if step.turn not in turns:
            return step.judged_again(judge, tower)
        verdict, motions[step.turn] = judge_for(step.before.rules, judge).film(
            tower, step.placement, top_only=step.top_only
        )
        return verdict

    rejudging, needed = Rejudging(), [step for step in steps if step.turn <= max(turns, default=0)]
    for done, step in enumerate(needed, 1):
        if rejudging.difference(step, partial(judged, step)):
            motions.pop(step.turn, None)
        tell(_JUDGING_PERCENT * done / len(needed))
    return motions


def _film_motion(trajectory: Trajectory, slow_motion: float, size: tuple[int, int]) -> _Film:
    colours = scenery.kind_colours(body.piece for body in trajectory.frames[0])
    shots = list(_shots(trajectory, outcome_of(trajectory), slow_motion))
    return _Film(camera_for(trajectory, scene_size(size)), colours, shots)


def _film_step(step: Step, motion: Trajectory | None, slow_motion: float, size: tuple[int, int]) -> _Film:
    if motion is None:
        shots = _recorded_shots(step)
        camera = _camera_on([scenery.points_of(shot.bodies) for shot in shots], size)
    else:
        shots = [Shot(step.tower.bodies, (), _caption(step), "", _PAUSE_MS)] if len(motion) == 1 else []
        shots += _shots(motion, _caption(step), slow_motion)
        shots = [shot._replace(caveats=_caveats(step.tower)) for shot in shots]
        camera = camera_for(motion, scene_size(size))
    return _Film(camera, scenery.kind_colours(step.before.pieces), shots)


def _film_game(
    record: GameRecord, motions: Mapping[int, Trajectory], slow_motion: float, size: tuple[int, int]
) -> _Film:
    shots: list[Shot] = []
    points = []
    for step, following in zip(record.steps, [*record.steps[1:], None], strict=True):
        bodies, caveats = step.after.tower.bodies, _caveats(step.after.tower)
        after = Shot(bodies, (), _caption(step), f"{step.after.built} standing", _TURN_MS, caveats=caveats)
        if (motion := motions.get(step.turn)) is not None:
            points.append(points_in_view(motion.frames))
            shots += [
                shot._replace(scores=_scores(step.before), caveats=_caveats(step.tower))
                for shot in _shots(motion, _caption(step), slow_motion)
            ]
        elif step.verdict.fallen:
            before, after = _recorded_shots(step)
            points.append(scenery.points_of(before.bodies))
            shots.append(before._replace(scores=_scores(step.before)))
        points += [body.corners for body in bodies[-1:]]
        shots.append(after._replace(scores=_scores(following.before if following else record.final)))
    shots.append(shots[-1]._replace(title=outcome_of_game(record.events), duration_ms=3 * _PAUSE_MS))
    return _Film(_camera_on(points, size), scenery.kind_colours(record.pieces), shots)


def _camera_on(points: Sequence[np.ndarray], size: tuple[int, int]) -> Camera:
    view = view_from(scenery.OBLIQUE_DEG, scenery.ELEVATION_DEG)
    return Camera.framing(np.concatenate(points), view, scene_size(size))


def _recorded_shots(step: Step) -> list[Shot]:
    """The piece set down, and then what the record left standing."""
    stills = (
        (with_piece_on(step.tower, step.placement), step.verdict.fallen, "Before"),
        (step.after.tower, (), f"After: {step.after.built} standing"),
    )
    return [
        Shot(tower.bodies, fallen, _caption(step), note, 2 * _PAUSE_MS, (), (_AS_RECORDED, *_caveats(tower)))
        for tower, fallen, note in stills
    ]


def _caveats(tower: Tower) -> tuple[str, ...]:
    return (APPROXIMATE,) if is_approximate(tower) else ()


def _shots(trajectory: Trajectory, title: str, slow_motion: float) -> Iterator[Shot]:
    last = len(trajectory) - 1
    if not last:
        yield Shot(trajectory.frames[0], trajectory.fallen, title, "Nothing moves", _PAUSE_MS)
        return
    step_ms = 1000 * trajectory.step_s
    stride = max(round(_FRAME_MS / (slow_motion * step_ms)), 1)
    frame_ms = min(max(_FRAME_MS, 10 * round(slow_motion * step_ms / 10)), _PAUSE_MS)  # in hundredths
    while len(shown := frames_with_motion(trajectory, stride)) > _MOST_FRAMES:
        stride += max(stride // 2, 1)
    pace = f"{stride * step_ms / frame_ms:.2g}\u00d7 speed" + ", lulls cut" * (len(shown) < last / stride)
    decimals = max(2, math.ceil(-math.log10(stride * trajectory.step_s)))
    for index in shown:
        note = f"{index * trajectory.step_s:.{decimals}f} s, {pace}"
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


def _encoded(film: _Film, size: tuple[int, int], tell: Callable[[float], None]) -> bytes:
    canvas, buffer = Canvas(film.camera, film.colours, size), io.BytesIO()

    def drawn() -> Iterator[Image.Image]:
        for done, shot in enumerate(film.shots, 1):
            frame = canvas.frame(shot)
            tell(_JUDGING_PERCENT + (100 - _JUDGING_PERCENT) * done / len(film.shots))
            yield frame

    frames = drawn()
    durations = [shot.duration_ms for shot in film.shots]
    next(frames).save(buffer, "GIF", save_all=True, append_images=frames, duration=durations, loop=0)
    return buffer.getvalue()
