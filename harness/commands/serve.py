"""`paybid serve`."""

import sys
from enum import StrEnum
from importlib import import_module
from typing import Annotated

import typer


class Implementation(StrEnum):
    optimized = "optimized"
    reference = "reference"


def command(
    implementation: Annotated[Implementation, typer.Argument()] = Implementation.optimized,
) -> None:
    """Speak the protocol with our own implementation, on standard input and output.

    A bad request gets an error reply, and the process goes on.

    \b
    Example:
      echo '{"id": 1, "op": "hello"}' | paybid serve
    """
    from paybid.harness.judge.wire.serving import Adapter, serve

    adapter = Adapter(import_module(f"paybid.{implementation}"))
    serve(adapter, sys.stdin.buffer, sys.stdout.buffer)
