"""The `splash-sim` command: parse, call the library, print."""

import io
import pkgutil
import sys
from contextlib import suppress
from importlib import import_module

import typer

from splash_sim.cli import commands
from splash_sim.core.caches import give_matplotlib_a_folder
from splash_sim.core.errors import InputError, RunError
from splash_sim.core.writing import RUN_FAILURES


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Simulate Splash and Lighthouse Ambush, and study their balance.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for module in pkgutil.iter_modules(commands.__path__):
        import_module(f"{commands.__name__}.{module.name}").register(app)
    return app


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Bad input exits 2 and a failed run exits 1, each with its cause and no traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console may lack the letters of users' names
    give_matplotlib_a_folder()
    try:
        try:
            build_app()(arguments, prog_name="splash-sim")
        finally:
            _flush_output()
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        sys.exit(1)
    except (InputError, RunError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        failed = isinstance(error, RunError) or (isinstance(error, OSError) and error.errno in RUN_FAILURES)
        sys.exit(1 if failed else 2)


def _flush_output() -> None:
    """Meet a full disk here, and not while Python shuts down, which would exit 120."""
    try:
        if sys.stdout is not None:
            sys.stdout.flush()
    except OSError as error:
        with suppress(OSError):
            sys.stdout.close()
        if isinstance(error, BrokenPipeError):
            raise
        raise RunError(f"standard output: cannot be written: {error.strerror}") from None
