"""The `paybid` command. Exit status: 0 as expected, 1 a check failed, 2 bad usage."""

import gc
import pkgutil
import sys
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from typing import Annotated, TextIO, cast

import typer

from paybid.harness import commands
from paybid.harness.outputs import Tolerant
from paybid.spec import InvalidInput

EXTRAS = {
    "matplotlib": "plot",
    "openpyxl": "replay",
    "jinja2": "report",
    "latex2mathml": "report",
}

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"paybid {version('paybid')}")
        raise typer.Exit


@app.callback()
def paybid(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Check a paper on bidding in pay-as-bid auctions, and implementations of it.

    \b
    Example:
      paybid verify lemma-c.1
    """


for found in pkgutil.iter_modules(commands.__path__):
    module = import_module(f"{commands.__name__}.{found.name}")
    app.command(found.name, **getattr(module, "SETTINGS", {}))(module.command)


def main() -> None:
    gc.set_threshold(100_000)  # A large table is a million objects, and has no cycles to find.
    out, errors = (cast(TextIO, Tolerant(stream)) for stream in (sys.stdout, sys.stderr))
    with redirect_stdout(out), redirect_stderr(errors):
        try:
            _run()
        finally:
            out.flush()


def _run() -> None:
    try:
        app(prog_name="paybid")
    except (InvalidInput, OSError) as error:
        _refuse(str(error))
    except ModuleNotFoundError as error:
        extra = EXTRAS.get((error.name or "").partition(".")[0])
        if extra is None:
            raise
        _refuse(f'this needs {error.name}: in a clone of paybid, run pip install ".[{extra}]"')


def _refuse(reason: str) -> None:
    print(f"paybid: {reason}", file=sys.stderr)
    sys.exit(2)
