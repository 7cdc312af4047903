"""The command line. Each command is a module here, imported only when it is the one that runs."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from lprd.cli.output import report_error
from lprd.errors import LprdError

COMMANDS = {
    "demo": "Run the daemon on a bundled clip and hotlist.",
    "run": "Run the daemon.",
    "check": "Validate a config and what it names; try its cameras.",
    "read": "Read the plates in pictures.",
    "scan": "List the vehicles that pass in videos.",
    "serve": "Read pictures that are posted over HTTP.",
    "hotlist": "Ask, check or edit a hotlist.",
    "events": "Search and export the stored history.",
    "hub": "Run a fleet's back office.",
    "erase": "Erase one plate from the history.",
    "backup": "Copy the history and the local list.",
    "restore": "Put a backup back.",
    "eval": "Measure accuracy on a labelled folder.",
    "train": "Adapt the models to a site's own pictures.",
    "bench": "Measure what this machine can carry.",
}


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    chosen = next((word for word in arguments if not word.startswith("-")), None)
    # lprd's matrices are too small for threads, and each of OpenBLAS's would spin for a tenth of a second at its start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # The terminal's encoding may lack a character of a file's name or a hotlist's text.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _app(chosen)(arguments, prog_name="lprd")
    except LprdError as error:
        report_error(error)
        sys.exit(1)


def _app(chosen: str | None) -> typer.Typer:
    # Rich help takes longer to import than the rest of `--help`, and its tracebacks can show secrets in locals.
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_options)
    for name, summary in COMMANDS.items():
        if name != chosen:
            app.command(name, help=summary)(lambda: None)
        elif hasattr(module := import_module(f"lprd.cli.{name}"), "app"):
            app.add_typer(module.app, name=name, no_args_is_help=not module.app.registered_callback)
        else:
            app.command(name)(module.command)
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"lprd {version('lprd')}")
        raise typer.Exit


def _options(
    _: Annotated[bool, typer.Option("--version", help="Show the version.", callback=_print_version)] = False,
) -> None:
    """Reads licence plates from cameras, video and pictures, and raises hotlist alerts."""
