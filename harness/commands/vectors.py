"""`paybid vectors`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from paybid.harness.outputs import check_outputs
from paybid.spec import InvalidInput


class Schema(StrEnum):
    protocol = "protocol"
    vectors = "vectors"


def command(
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write here, not to standard output.")
    ] = None,
    only: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Only these checks' vectors, as in paybid check."),
    ] = None,
    quick: Annotated[bool, Option("--quick", help="Leave out the large cases.")] = False,
    schema: Annotated[Schema | None, Option(help="Write this JSON Schema instead.")] = None,
) -> None:
    """Write test vectors as JSON, for a CI without Python. Each names the fault it exposes.

    \b
    Example:
      paybid vectors --only clear,best --out vectors.json
    """
    import msgspec

    from paybid.harness.judge import vectors
    from paybid.harness.judge.cases import checks
    from paybid.harness.judge.wire import protocol

    check_outputs(out)
    if schema:
        described = (protocol if schema == Schema.protocol else vectors).schema()
        text = msgspec.json.format(msgspec.json.encode(described)).decode()
    else:
        found = vectors.vectors(checks.select(only or ()), large=not quick)
        if not found.vectors:
            raise InvalidInput("these checks have no vectors: paybid check runs them")
        # One vector a line, so that a diff shows which have changed.
        text = msgspec.json.encode(found).decode().replace('{"id":"', '\n{"id":"')
    if out:
        out.write_text(text + "\n", encoding="utf-8")
    else:
        print(text)
