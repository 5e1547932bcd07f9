"""Which figure each kind of value gets, and that figure as an image or a file."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes

from splash_sim.core.errors import InputError
from splash_sim.core.files import PathLike
from splash_sim.plots import style

FILE_FORMATS = ("png", "svg", "pdf")
_NOTEBOOK_DPI = 100
_FILE_DPI = 150

# Both sides are names, so that drawing one value imports only its own figure.
_FIGURES = {
    "lighthouse.game.GameRecord": "lighthouse.figure",
    "lighthouse.results.Result": "lighthouse.figure",
    "splash_sim.odds.results.AimOdds": "odds_maps.plot_aim_odds",
    "splash_sim.odds.results.HandOdds": "odds.plot_hand_odds",
    "splash_sim.odds.results.Odds": "odds.plot_odds",
    "splash_sim.odds.results.PairOdds": "odds_maps.plot_pair_odds",
    "splash_sim.odds.results.StackOdds": "odds.plot_stack_odds",
    "splash_sim.game.record.GameRecord": "game.plot_game",
    "splash_sim.game.state.GameState": "game.plot_state",
    "splash_sim.judge.judge.Verdict": "tower.plot_verdict",
    "splash_sim.physics.model.tower.Tower": "tower.plot_tower",
    "splash_sim.physics.dynamics.trajectory.Trajectory": "motion.plot_trajectory",
    "splash_sim.pieces.piece_set.PieceSet": "pieces.plot_pieces",
    "splash_sim.analysis.calibration.fit.Calibration": "calibration.plot_calibration",
    "splash_sim.study.store.results.Results": "balance.plot_win_rates",
    "splash_sim.analysis.statistics.balance.Balance": "balance.plot_win_rates",
    "splash_sim.analysis.statistics.catalogue.Estimates": "balance.plot_estimates",
    "splash_sim.analysis.tuning.outcome.Tuning": "tuning.plot_tuning",
}


def figure_for(kind: type) -> Callable[..., Axes]:
    """The function that draws values of a class, or of its nearest base that has one."""
    for base in kind.__mro__:
        if name := _FIGURES.get(f"{base.__module__}.{base.__qualname__}"):
            module, function = name.split(".")
            found: Callable[..., Axes] = getattr(import_module(f"{__package__}.{module}"), function)
            return found
    raise TypeError(f"there is no figure for a {kind.__name__}")


def draw(value: object, ax: Axes | None = None, **options: Any) -> Axes:
    """Draw the default figure of `value` on `ax`, or on a new figure, and return the axes."""
    return figure_for(type(value))(value, ax=ax, **options)


def png(value: object) -> bytes:
    """The default figure as a notebook shows it. No figure stays open."""
    return _rendered(value, "png", _NOTEBOOK_DPI, {})


def save(value: object, path: PathLike, **options: Any) -> Path:
    """Write the default figure of `value` as PNG, SVG or PDF, by the ending of `path`."""
    path = Path(path)
    file_format = path.suffix[1:].lower()
    if file_format not in FILE_FORMATS:
        raise InputError(f"{path}: a figure's file name should end in .png, .svg or .pdf")
    return write_picture(_rendered(value, file_format, _FILE_DPI, options), path)


def write_picture(picture: bytes, path: Path) -> Path:
    """Write a finished picture, making its folder if need be."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(picture)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    return path


def _rendered(value: object, file_format: str, dpi: int, options: dict[str, Any]) -> bytes:
    with style.offscreen():
        return style.render(style.figure_of(draw(value, **options)), file_format, dpi=dpi)
