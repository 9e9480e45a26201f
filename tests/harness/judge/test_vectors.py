"""The vectors are right, expose what they say, and fit the schemas."""

import json
from functools import cache
from pathlib import Path

import msgspec
import pytest
from jsonschema import Draft202012Validator

from paybid.harness.judge import vectors
from paybid.harness.judge.cases.checks import CHECKS, select
from paybid.harness.judge.diagnosis.mistakes import MISTAKES
from paybid.harness.judge.wire import protocol
from paybid.harness.judge.wire.serving import Adapter
from tests.gallery import FAULTY, RIGHT

FIXTURES = Path(__file__).parents[2] / "fixtures"


@cache
def written():
    return protocol.to_json(vectors.vectors(select(), large=False))


def passes(handle, vector):
    """What a user's own runner does, with nothing but the file."""
    for step in vector["steps"]:
        reply = protocol.to_json(handle(step["request"]))
        if "error" in reply:
            return False
        for field, wanted in step["reply"].items():
            if field == "bid":
                right = reply[field] in step["optimal_bids"]
            elif field in ("utility", "probabilities"):
                right = reply[field] == pytest.approx(wanted, rel=0, abs=step["tolerance"])
            else:
                right = reply[field] == wanted
            if not right:
                return False
    return True


@pytest.mark.parametrize("name", ["plain", "highest-optimal-bid", "refuses-after-stopping"])
def test_an_independent_implementation_passes_every_vector(name):
    assert [each["id"] for each in written()["vectors"] if not passes(RIGHT[name](), each)] == []


@pytest.mark.parametrize("mistake", MISTAKES, ids=lambda mistake: mistake.id)
def test_each_mistake_fails_its_vectors(mistake):
    assert set(mistake.shown_by) <= CHECKS.keys()
    own = [each for each in written()["vectors"] if each["id"].endswith(f"/{mistake.id}")]
    assert len(own) == len(mistake.shown_by) > 0
    assert not any(passes(Adapter(mistake), vector) for vector in own)


@pytest.mark.parametrize(
    "names",
    [
        "count-large,clear-large,bandit-unknown-budget-capacity",
        pytest.param("best-large,*-capacity", marks=pytest.mark.external),
    ],
)
def test_an_independent_implementation_passes_the_large_vectors(names):
    large = protocol.to_json(vectors.vectors(select(names)))["vectors"]
    assert max(each["demand"] for each in large) == 270
    assert [each["id"] for each in large if not passes(RIGHT["plain"](), each)] == []
    if "count-large" in names:
        assert not all(passes(FAULTY["count-in128-bits"](), each) for each in large[::-1])


def test_vectors_of_format_1_are_still_right_and_keep_their_ids():
    old = json.loads((FIXTURES / "vectors-v1.json").read_text())
    assert msgspec.convert(old, vectors.Vectors).format == 1
    assert all(passes(RIGHT["plain"](), vector) for vector in old["vectors"])
    assert {each["id"] for each in old["vectors"]} <= {each["id"] for each in written()["vectors"]}


def test_the_schemas_accept_real_messages_and_refuse_broken_ones():
    schema = protocol.schema()
    for each in (schema, vectors.schema()):
        Draft202012Validator.check_schema(each)
    Draft202012Validator(vectors.schema()).validate(written())
    requests = Draft202012Validator(schema)
    lines = list(map(json.loads, (FIXTURES / "protocol-example.jsonl").read_text().splitlines()))
    for request, reply in zip(lines[::2], lines[1::2], strict=True):
        definition = {"$defs": schema["$defs"], "$ref": f"#/$defs/{request['op']}-reply"}
        replies = Draft202012Validator(definition)
        requests.validate(request)
        replies.validate(reply)
        replies.validate({"id": 1, "error": "no"})
        assert not requests.is_valid(request | {"op": "dance"})
        assert not replies.is_valid({key: reply[key] for key in reply.keys() - {"id"}})
        assert replies.is_valid({"id": 1}) == (request["op"] in ("start", "observe"))
