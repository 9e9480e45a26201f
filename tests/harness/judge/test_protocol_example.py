"""Both implementations give every deterministic reply of the example conversation."""

import json
from importlib import import_module
from pathlib import Path

import pytest

from paybid.spec import Budget, Market

LINES = (Path(__file__).parents[2] / "fixtures/protocol-example.jsonl").read_text().splitlines()
MESSAGES = [json.loads(line) for line in LINES]


def start(implementation, request):
    options = {name: request.get(name) for name in ("eta", "decay", "delta", "seed")}
    if "contexts" in request:
        options["contexts"] = [(row["values"], row["probability"]) for row in request["contexts"]]
    if "budget" in request:
        options["budget"] = Budget(**request["budget"])
    return implementation.make_learner(Market(**request["market"]), request["algorithm"], **options)


@pytest.mark.parametrize("name", ["reference", "optimized"])
def test_every_deterministic_reply_is_reproduced(name):
    implementation, compared = import_module(f"paybid.{name}"), 0
    for request, reply in zip(MESSAGES[::2], MESSAGES[1::2], strict=True):
        market = Market(**request["market"]) if "market" in request else None
        values, answer = request.get("values"), {}
        match request["op"]:
            case "clear":
                outcome = implementation.clear(market, values, request["bid"], request["competing"])
                answer = {key: getattr(outcome, key) for key in reply.keys() - {"id"}}
            case "count":
                answer = {"count": str(implementation.count_strategies(market, values))}
            case "best":
                answer = implementation.best_bid(market, values, request["history"])._asdict()
            case "start":
                learner = start(implementation, request)
            case "observe":
                feedback = {key: request.get(key) for key in ("competing", "allocation")}
                learner.record(values, request["bid"], **feedback)
            case "probabilities":
                answer = {"probabilities": learner.probabilities(values, request["bids"])}
        for field, given in answer.items():
            assert given == pytest.approx(reply[field], abs=1e-9), request
            compared += 1
    assert compared == 11
