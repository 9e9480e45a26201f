"""Lessons on Hedge without a list: weight pushing, and coefficients that all contexts share."""

from paybid import optimized
from paybid.harness.lessons.blocks import Blocks, Finding, Heading, Table, agree, show
from paybid.harness.lessons.graph import inner_edges
from paybid.harness.lessons.instance import Instance
from paybid.reference import strategies
from paybid.reference.auction import all_bids
from paybid.reference.dag import SOURCE, Dag, path_of
from paybid.reference.hedge import hedge
from paybid.reference.precision import mp, real
from paybid.reference.pushing import (
    ByEdge,
    SharedCoefficients,
    WeightPushing,
    path_chance,
    path_sums,
    push,
)
from paybid.spec import Bid, Context, Learner, formulas
from paybid.spec.numbers import Number


def total_loss(case: Instance, values: Context, bid: Bid) -> Number:
    """From the cleared auctions, with no DAG."""
    market, utility = case.market, sum(case.game.utility(values, bid, b) for b in case.books)
    return real(formulas.path_loss(utility, market.demand, len(case.books), market.alpha))


def listed_hedge(case: Instance, values: Context, rate: Number = 0) -> dict[Bid, Number]:
    bids = strategies(case.market, values)
    return hedge({bid: total_loss(case, values, bid) for bid in bids}, rate or case.rate)


def edge_factors(case: Instance, dag: Dag) -> ByEdge:
    return {
        edge: mp.exp(-case.rate * real(loss)) for edge, loss in dag.total_losses(case.books).items()
    }


def fast_learner(case: Instance) -> Learner:
    """After the instance's rounds, at its constant rate."""
    learner = optimized.make_learner(case.market, "full", eta=float(case.rate), decay="none")
    for book in case.books:
        learner.record(case.values, [0] * case.market.demand, competing=book)
    return learner


def _walked(case: Instance, chances: ByEdge) -> list[Number]:
    return [path_chance(chances, path_of(bid)) for bid in case.strategies]


def weight_pushing(case: Instance) -> Blocks:
    dag, listed = Dag(case.market, case.values), listed_hedge(case, case.values)
    yield (
        "Now you must bid before you see the rivals. Hedge draws a strategy at random, with a "
        "chance in proportion to exp(−η × its loss so far). A strategy's loss is the weight of "
        f"its path, and the learning rate here is η = {show(case.rate)}. "
        "Over the list of all strategies:"
    )
    losses = {bid: total_loss(case, case.values, bid) for bid in listed}
    weights = {bid: mp.exp(-case.rate * loss) for bid, loss in losses.items()}
    yield Table(
        {
            "bid": case.priced(bid),
            "loss": losses[bid],
            "exp(−η × loss)": f"{float(weights[bid]):.4g}",
            "its share: Hedge": chance,
        }
        for bid, chance in listed.items()
    )
    yield (
        "The list is far too long in a real market. But exp turns a path's sum into a product, "
        "with a factor f = exp(−η × loss) for each edge. Work backwards: Γ is 1 after the last "
        "unit, and a node's Γ adds up f × Γ(next) over its edges. That is the total weight of all "
        "ways on from it. An edge's chance is its share of that total."
    )
    factors, edge_losses = edge_factors(case, dag), dag.total_losses(case.books)
    sums, chances = path_sums(dag, factors), push(dag, factors)
    yield Table(
        {
            "edge": case.edge(edge),
            "loss": edge_losses[edge],
            "f": f"{float(factors[edge]):.4g}",
            "Γ(next)": f"{float(sums[edge.head]):.4g}",
            "Γ(here)": f"{float(sums[edge.tail]):.4g}",
            "chance": chances[edge],
        }
        for edge in inner_edges(dag)
    )
    yield Finding.equal(
        f"Γ(source) = {float(sums[SOURCE]):.4g} is the sum of the list's third column.",
        [sums[SOURCE] / sum(weights.values())],
        [1],
    )
    yield (
        "Walk from the source by those chances. Along a path, each edge's Γ(next) cancels the "
        "following edge's Γ(here). What is left is the product of the f over Γ(source): Hedge. "
        "The paper's Algorithm 1 gets the same chances by updating them after each round."
    )
    stepwise = WeightPushing(dag, case.rate)
    for book in case.books:
        stepwise.update({edge: real(loss) for edge, loss in dag.losses(book).items()}, case.rate)
    columns = {
        "product": _walked(case, chances),
        "Algorithm 1": _walked(case, stepwise.chances),
        "fast code": fast_learner(case).probabilities(case.values, case.strategies),
        "Hedge": list(listed.values()),
    }
    yield Table(
        {
            "bid": case.priced(bid),
            "its edges' chances": " × ".join(show(chances[edge]) for edge in path_of(bid)[:-1]),
            **{name: column[row] for name, column in columns.items()},
        }
        for row, bid in enumerate(listed)
    )
    yield Finding.equal("All four give every strategy the same chance.", *columns.values())


def _against_hedge(case: Instance, chances: ByEdge, rate: Number) -> Blocks:
    walked, expected = _walked(case, chances), list(listed_hedge(case, case.values, rate).values())
    yield Table(
        {"bid": case.priced(bid), "this walk": chance, "Hedge": right}
        for bid, chance, right in zip(case.strategies, walked, expected, strict=True)
    )
    yield Finding("The walk is no longer Hedge.", not agree(walked, expected))


def without_pushing(case: Instance) -> Blocks:
    dag = Dag(case.market, case.values)
    yield Heading("Without Γ")
    yield "Share out each node's chance by f alone, blind to the paths that lie behind an edge:"
    factors = edge_factors(case, dag)
    local = {e: factors[e] / sum(factors[other] for other in dag.out[e.tail]) for e in dag.edges}
    yield from _against_hedge(case, local, case.rate)

    yield Heading("Without the power γ, when the rate falls")
    yield (
        "If η falls from round to round, Algorithm 1 first raises the old chances to the power "
        f"γ = new η / old η, which weighs all past losses at the new rate. With "
        f"η = {show(case.rate)}/√t and no such power, old rounds keep their old rates:"
    )
    pushing = WeightPushing(dag, case.rate)
    for coming, book in enumerate(case.books, start=2):
        pushing.rate = case.rate / mp.sqrt(coming)  # So that γ is 1.
        pushing.update({edge: real(loss) for edge, loss in dag.losses(book).items()}, pushing.rate)
    yield from _against_hedge(case, pushing.chances, pushing.rate)


def shared_coefficients(case: Instance) -> Blocks:
    market, shared = case.market, SharedCoefficients(case.market, case.rate)
    for book in case.books:
        shared.update(shared.coefficients(book), case.rate)
    dags = [Dag(market, values) for values in case.contexts]
    yield (
        "Your values change from round to round; each vector of values is a context. Must you "
        "keep a DAG of losses for each? No: an edge's loss is x × value + y, where x = −won/(1+α) "
        "and y = (1 + α × bid × won)/(1+α) do not involve the value. Keep −η times their sums "
        f"over the rounds, here with η = {show(case.rate)}. "
        "They depend only on the unit and its bid:"
    )
    pairs = {
        (edge.head.layer, edge.head.bid): shared.scaled[edge]
        for dag in dags
        for edge in inner_edges(dag)
    }
    yield Table(
        {"unit": unit, "bid": ticks * market.tick, "−η Σx": x, "−η Σy": y}
        for (unit, ticks), (x, y) in sorted(pairs.items())
    )
    yield (
        "When a context comes, even a new one, build its DAG, give each edge the factor "
        "exp(−ηΣx × value − ηΣy), and push the weights. The naive way replays every past round "
        "for every strategy of that context."
    )
    rows = []
    for dag in dags:
        chances = shared.chances(dag)
        for bid, chance in listed_hedge(case, dag.values).items():
            rows.append((dag.values, bid, chance, path_chance(chances, path_of(bid))))
    yield Table(
        {"values": values, "bid": case.priced(bid), "by replaying": naive, "from x and y": fast}
        for values, bid, naive, fast in rows
    )
    yield Finding.equal(
        "One table of coefficients gives Hedge in every context.",
        [row[2] for row in rows],
        [row[3] for row in rows],
    )


def without_own_dag(case: Instance) -> Blocks:
    yield Heading("Without the context's own DAG")
    distribution = hedge(
        {bid: total_loss(case, case.values, bid) for bid in all_bids(case.market)}, case.rate
    )
    overbids = sum(chance for bid, chance in distribution.items() if bid not in case.strategies)
    yield Finding(
        "The coefficients are shared, but the allowed edges are not. A walk over every bid on the "
        f"grid would overbid the values {show(case.values)} with chance {show(overbids)}.",
        overbids > 0,
    )
