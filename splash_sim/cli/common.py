"""Options and output that several commands share."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")]
SeedOption = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
PhysicsOption = Annotated[
    str, typer.Option(help="auto: statics where it proves the outcome. bullet: simulate everything.")
]
EngineOption = Annotated[str, typer.Option(help="What simulates: pybullet or mujoco.")]
PiecesOption = Annotated[
    str | None, typer.Option("--pieces", help="A piece-set file. The boxed pieces by default.")
]
HandOption = Annotated[
    str, typer.Option(help="child, 'child(age=4)', adult, expert, perfect, or a hand file.")
]
PlotOption = Annotated[Path | None, typer.Option("--plot", help="Save a figure: .png, .svg or .pdf.")]
OverwritePictureFlag = Annotated[
    bool, typer.Option("--overwrite", help="Let a picture replace a file that you made or edited.")
]


def print_json(fields: dict[str, Any]) -> None:
    """Print one line of strict JSON that carries the format version."""
    from splash_sim.core.files import FORMAT_VERSION

    print(json.dumps({"format_version": FORMAT_VERSION, **fields}, allow_nan=False), flush=True)


def save_plot(value: object, path: Path | None, overwrite: bool, **options: Any) -> None:
    """Save the default figure of `value`, if a file was asked for."""
    if path is not None:
        from splash_sim.plots.dispatch import save

        save(value, path, overwrite=overwrite, **options)
