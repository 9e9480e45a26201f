"""`paybid serve` answers every line, however bad."""

import io
import json
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest

from paybid import optimized
from paybid.harness.judge.wire import serving
from tests.command import exit_status

FIXTURES = Path(__file__).parents[2] / "fixtures"
EXAMPLE = (FIXTURES / "protocol-example.jsonl").read_bytes().splitlines()[::2]
DEPTHS = range(850, 1001)  # Near the recursion limit, an id may be read and yet not be written.


def served(lines):
    replies = io.BytesIO()
    serving.serve(serving.Adapter(optimized), io.BytesIO(b"\n".join(lines)), replies)
    return [json.loads(line) for line in replies.getvalue().splitlines()]


def with_each_number(message, change):
    """Copies of a message, each with one of its numbers changed."""
    if isinstance(message, dict | list):
        for key, value in message.items() if isinstance(message, dict) else enumerate(message):
            for changed in with_each_number(value, change):
                copied = message.copy()
                copied[key] = changed
                yield copied
    elif not isinstance(message, str):
        yield change(message)


def test_serve_answers_a_bad_request_with_an_error_and_goes_on(monkeypatch):
    monkeypatch.setattr(serving, "MAX_REQUEST_BYTES", 10**5)
    market = b'"market": {"demand": 1, "supply": 1, "tick": 0.5, "alpha": 1, "ties": "win"}'
    start = (
        b'{"id": 1, "op": "start", %s, "algorithm": "full", "eta": 1, "decay": "none", "seed": 0}'
    )
    bad = [
        b"{",
        b"[]",
        b"\xff",
        b'{"id": ' + b"[" * 50_000,
        b"x" * 250_000,
        b'{"id": 1, "op": "dance"}',
        b'{"id": 1, "op": "sample", "values": [1], "count": 1}',
        b'{"id": 1, "op": "count", %s, "values": [2]}' % market,
        b'{"id": 1, "op": "count", %s, "values": [NaN]}' % market,
        b'{"id": 1, "op": "count", %s, "values": [1]}' % market.replace(b"0.5", b"1e-300"),
        start.replace(b"full", b"bandit-known") % market,
    ]
    later = [
        b'{"id": 1, "op": "observe", "values": [0], "bid": [1], "competing": []}',
        b'{"id": 1, "op": "observe", "values": [1], "bid": [1], "allocation": 1}',
        b'{"id": 1, "op": "sample", "values": [1], "count": 1000000000000}',
    ]
    last = b'{"id": 9, "op": "probabilities", "values": [0.5], "bids": [[0], [2]], "extra": 1}'
    *replies, final = served([*bad, start % market, *later, last])
    assert ["error" in reply for reply in replies] == [True] * len(bad) + [False] + [True] * 3
    assert final == {"id": 9, "probabilities": [pytest.approx(0.5), 0]}


def test_serve_reads_a_whole_float_as_the_schema_does():
    as_floats = [json.dumps(json.loads(line, parse_int=float)).encode() for line in EXAMPLE]
    assert served(as_floats) == served(EXAMPLE)


@pytest.mark.parametrize("implementation", ["optimized", "reference"])
def test_no_request_ends_serve(implementation, monkeypatch):
    lines = [b'{"op": "hello", "id": ' + b"[" * depth + b"]" * depth + b"}" for depth in DEPTHS]
    for line in EXAMPLE:
        for number in (10**330, 2**63, 5e-324):
            changed = with_each_number(json.loads(line), lambda _, number=number: number)
            lines += [json.dumps(each).encode() for each in changed]
        lines.append(line)
    monkeypatch.setattr(sys, "stdin", Mock(buffer=io.BytesIO(b"\n".join(lines))))
    monkeypatch.setattr(sys, "stdout", Mock(buffer=(replies := io.BytesIO())))
    assert exit_status("serve", implementation) == 0
    assert replies.getvalue().count(b"\n") == len(lines)
