"""`splash-sim workbench`: a 3D page on this machine, to build, play, change pieces and watch games."""

import os
import signal
import time
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

import splash_sim
from splash_sim.cli.common import JsonFlag, PiecesOption, SeedOption, print_json


def workbench(
    pieces: PiecesOption = None,
    port: Annotated[int, typer.Option(help="The port on 127.0.0.1. By default, any that is free.")] = 0,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
    keep: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where to keep your work. By default, with your user data, by set."),
    ] = None,
    seed: SeedOption = 0,
    as_json: JsonFlag = False,
) -> None:
    """Design pieces, play and review your game, and cut it, in the browser."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a review's workers are stopped too
    with (
        suppress(KeyboardInterrupt),
        splash_sim.open_workbench(pieces, port=port, seed=seed, keep=keep or True) as bench,
    ):
        if as_json:
            print_json({"url": bench.url, "folder": str(bench.folder)})
        else:
            print(
                f"The workbench is at {bench.url} (Ctrl-C stops it, and your work is kept in {bench.folder})",
                flush=True,
            )
        if not no_browser:
            _open_browser(bench.url)
        while True:
            time.sleep(3600)


def _open_browser(url: str) -> None:
    """A browser inherits standard output and may write to it, so it is given standard error."""
    output = os.dup(1)
    os.dup2(2, 1)
    try:
        webbrowser.open(url)
    finally:
        os.dup2(output, 1)
        os.close(output)


def register(app: typer.Typer) -> None:
    app.command()(workbench)
