"""The `splash-sim` command: parse, call the library, print."""

import io
import pkgutil
import sys
from importlib import import_module

import typer

from splash_sim.cli import commands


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
    try:
        build_app()(arguments, prog_name="splash-sim")
    except Exception as error:
        # Imported late, so that --help loads no numerical library.
        from splash_sim.core.errors import InputError, RunError

        if not isinstance(error, InputError | RunError | OSError):
            raise
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1 if isinstance(error, RunError) else 2)
