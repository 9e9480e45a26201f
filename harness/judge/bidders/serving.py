"""Speaking the protocol for a bidder in Python: a user's, or one of our learners.

`python -m paybid.harness.judge.bidders.serving NAME` is what `paybid check --bidder` runs.
"""

import sys
import traceback
from typing import Any

import msgspec

from paybid import spec
from paybid.experiments.bidders import (
    Named,
    describe_error,
    feedback_of,
    maker_of,
    name_of,
)
from paybid.harness.judge.wire import protocol, serving
from paybid.spec import InvalidInput
from paybid.spec.validation import listed


class BidderAdapter:
    """A handler for a `MakeBidder`, which may have `max_demand` and `max_ticks`.

    With `survive`, the bidder's exceptions become error replies, which spares a restart.
    """

    def __init__(self, bidder: Named, *, survive: bool = True) -> None:
        self.survive = survive
        self.make = maker_of(bidder)
        self.bidder: Any = None
        fields = {
            "protocol": protocol.VERSION,
            "name": name_of(bidder),
            "ops": ["start", "bid", "observe"],
            "feedback": feedback_of(self.make, name_of(bidder)),
            "budget": True,
            "contexts": getattr(self.make, "knows_contexts", False),
        }
        limits = {name: getattr(self.make, name, None) for name in ("max_demand", "max_ticks")}
        self.offer = fields | {name: limit for name, limit in limits.items() if limit is not None}

    def __call__(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            typed = serving.typed(request, protocol.BidderRequest)
        except msgspec.ValidationError as error:
            return {"id": request.get("id"), "error": str(error)}
        if self.bidder is None and typed.op in ("bid", "observe"):
            return {
                "id": request.get("id"),
                "error": f"{typed.op} needs a bidder: send start first",
            }
        try:
            reply = self._answer(typed)
        except (Exception, SystemExit) as error:
            if not self.survive:
                raise
            traceback.print_exc()
            reply = {"error": describe_error(error)}
        return {"id": request.get("id"), **reply}

    def _answer(self, request: protocol.BidderRequest) -> dict[str, Any]:
        match request:
            case protocol.Hello():
                return self.offer
            case protocol.StartBidder(market, horizon, seed, budget, contexts):
                terms: dict[str, Any] = {"horizon": horizon, "seed": seed}
                terms["budget"] = budget and spec.Budget(budget.rho, budget.horizon)
                if self.offer["contexts"]:
                    terms["contexts"] = contexts and [
                        (list(each.values), each.probability) for each in contexts
                    ]
                self.bidder = None
                self.bidder = self.make(market.exact(), **terms)
            case protocol.AskBid(values):
                bid = self.bidder.bid(list(values))
                try:
                    return {"bid": listed(bid, "bid")}
                except InvalidInput as error:
                    return {"error": str(error)}
            case protocol.Observe(competing=None, allocation=allocation):
                self.bidder.observe(allocation=allocation)
            case protocol.Observe(competing=competing):
                self.bidder.observe(competing=list(competing or ()))
        return {}


if __name__ == "__main__":
    serving.main(sys.argv[1], BidderAdapter)
