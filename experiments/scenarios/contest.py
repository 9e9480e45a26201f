"""A scenario in which several bidders learn, and are each other's only rivals."""

from dataclasses import dataclass

from paybid.experiments.bidders import Named
from paybid.experiments.scenarios.rivals import ListedRivals
from paybid.experiments.scenarios.scenario import Scenario, check_run_size
from paybid.experiments.scenarios.valuations import Valuations
from paybid.spec import InvalidInput, Market, Numeric
from paybid.spec.numbers import refusal

CONTESTS = {"three-learners": "Three learners bid against each other; one has a budget"}
"""The named ones. Each is a TOML file in this folder."""


@dataclass(frozen=True)
class Entrant:
    """One bidder of a contest, with its own demand and α in `market`, values and budget."""

    name: str
    learner: Named
    market: Market
    values: Valuations
    rho: Numeric | None = None


@dataclass(frozen=True)
class Contest:
    """Several bidders who are cleared together. They share the supply and the tick."""

    name: str
    entrants: tuple[Entrant, ...]
    horizon: int

    def __post_init__(self) -> None:
        names = [entrant.name for entrant in self.entrants]
        if len(names) < 2 or len(set(names)) < len(names):
            raise refusal("bidders", "two or more, with different names", names)
        shared = {
            (each.market.supply, each.market.tick, each.market.ties) for each in self.entrants
        }
        if shared != {(self.market.supply, self.market.tick, "win")}:
            raise InvalidInput(
                "the bidders must share the supply and the tick, and leave ties alone"
            )
        vars(self).update(horizon=self.views()[0].horizon)
        # Each bidder keeps all the others' bids, to find its best policy in hindsight.
        bids = sum(entrant.market.demand for entrant in self.entrants)
        check_run_size(self.market, self.horizon, bids * len(names))

    @property
    def market(self) -> Market:
        """The first bidder's market, for the supply and the tick."""
        return self.entrants[0].market

    def views(self) -> list[Scenario]:
        """Each bidder's side as a scenario. Its rivals are left empty, as only a run tells them."""
        nobody = ((ListedRivals([[]]),),)
        return [
            Scenario(each.name, each.market, each.values, nobody, self.horizon, each.rho)
            for each in self.entrants
        ]
