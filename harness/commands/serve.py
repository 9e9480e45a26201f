"""`paybid serve`."""

import sys
from enum import StrEnum
from importlib import import_module
from typing import Annotated

import typer

from paybid.spec import InvalidInput


class Implementation(StrEnum):
    optimized = "optimized"
    reference = "reference"


def command(
    implementation: Annotated[Implementation, typer.Argument()] = Implementation.optimized,
    bidder: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Offer this bidder instead: one of our learners, or module:object.",
        ),
    ] = None,
) -> None:
    """Speak the protocol with our own implementation, on standard input and output.

    A bad request gets an error reply, and the process goes on.

    \b
    Example:
      echo '{"id": 1, "op": "hello"}' | paybid serve
      paybid check -- paybid serve --bidder adaptive-full
    """
    from paybid.harness.judge.wire.serving import Adapter, main, serve

    if bidder:
        from paybid.harness.judge.bidders.serving import BidderAdapter

        if implementation != Implementation.optimized:
            raise InvalidInput(f"--bidder cannot go with {implementation}")
        main(bidder, BidderAdapter, survive=True)
        return
    adapter = Adapter(import_module(f"paybid.{implementation}"))
    serve(adapter, sys.stdin.buffer, sys.stdout.buffer)
