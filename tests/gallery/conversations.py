"""Legal conversations with the right bidder's replies, to show that each fault is one."""

import random
from functools import cache

from .bidder import Bidder
from .distributions import strategies

DRAWS = 8000


def market(demand, tick, alpha=0.5, ties="win", spare=0):
    return {"demand": demand, "supply": demand + spare, "tick": tick, "alpha": alpha, "ties": ties}


def any_market(rng, ticks):
    alpha, ties = rng.choice([0, 0.3, 1]), rng.choice(["win", "lose"])
    return market(rng.randint(1, 4), rng.choice(ticks), alpha, ties, spare=rng.randint(0, 2))


def any_values(rng, where):
    def value():
        return rng.choice([1, rng.randint(0, 10) / 10, round(rng.random(), 6), 0.499999])

    return sorted((value() for _ in range(where["demand"])), reverse=True)


def any_rivals(rng, where):
    top = int(1 / where["tick"])
    return [rng.randint(0, top + 1) for _ in range(rng.randint(0, where["supply"] + 2))]


def questions(rng):
    where = any_market(rng, [0.1, 0.1, 0.2, 0.3, 0.5])
    about = {"market": where, "values": any_values(rng, where)}
    bid = [rng.randint(0, int(1 / where["tick"])) for _ in range(where["demand"])]
    history = [any_rivals(rng, where) for _ in range(rng.randint(0, 8))]
    yield {"op": "clear", **about, "bid": sorted(bid)[::-1], "competing": any_rivals(rng, where)}
    yield {"op": "count", **about}
    yield {"op": "best", **about, "history": history}


def any_learner(rng):
    algorithm, where = rng.choice(Bidder.algorithms), any_market(rng, [0.2, 0.3, 0.5])
    contexts = [any_values(rng, where) for _ in range(2)]
    start = {"market": where, "algorithm": algorithm, "decay": rng.choice(["none", "sqrt"])}
    start["eta"] = rng.choice([0.5, 2]) if algorithm == "full" else 0.1
    if algorithm == "bandit-known":
        chances = zip([*contexts, contexts[0]], [0.1, 0.6, 0.3], strict=True)
        start["contexts"] = [{"values": values, "probability": p} for values, p in chances]
    elif algorithm != "full":
        start["delta"] = rng.choice([0.3, 0.8])
    if rng.random() < 0.6:
        start["budget"] = {"rho": rng.choice([0, 0.1, 0.2, 1]), "horizon": rng.choice([2, 10, 40])}
    return start, contexts


def lesson(rng, start, contexts, rounds):
    """Start a learner, play likely bids, and ask about it early and at the end."""
    where, guide = start["market"], Bidder()
    start = {"op": "start", "seed": 1, **start}
    guide({"id": 0, **start})
    yield start
    for played in range(rounds + 1):
        for values in contexts if played in (0, 1, rounds) or guide.stopped() else ():
            bids = strategies(guide.graph([1] * where["demand"]))
            yield {"op": "probabilities", "values": values, "bids": bids}
            yield {"op": "probabilities", "values": values, "bids": bids[:2]}
        if played == rounds or guide.stopped():
            break
        values, competing = rng.choice(contexts), any_rivals(rng, where)
        bid = max(guide.sample(values, 2))
        feedback = {"allocation": guide.allocation(bid, competing)}
        if start["algorithm"] == "full":
            feedback = {"competing": competing}
        observe = {"op": "observe", "values": values, "bid": bid, **feedback}
        guide({"id": 0, **observe})
        yield observe
    yield {"op": "sample", "values": contexts[0], "count": DRAWS}
    yield {"op": "probabilities", "values": contexts[0], "bids": bids}


def full(where, eta=1, **settings):
    return {"op": "start", "seed": 1, "market": where, "algorithm": "full", "eta": eta,
            "decay": "none", **settings}  # fmt: skip


def rare_cases(rng):
    """What small random conversations seldom reach."""
    one, two = market(1, 0.1), market(2, 0.5)
    yield [{"op": "count", "market": where, "values": [0.5]} for where in (one, market(1, 0.5))]
    yield [{"op": "best", "market": one, "values": [1], "history": [[3]] * 300}]
    for eta in (0.05, 20):
        yield list(lesson(rng, full(two, eta), [[1, 0.5]], rounds=150))
    tall = market(7, 0.025)
    yield [
        full(tall, eta=20),
        {"op": "observe", "values": [1] * 7, "bid": [0] * 7, "competing": [40] * 7},
        {"op": "probabilities", "values": [1] * 7, "bids": [[40] * 7]},
    ]
    fine = {"market": market(1, 0.1, alpha=0.123457), "values": [1]}
    yield [{"op": "clear", **fine, "bid": [5], "competing": []}]
    yield [{"op": "count", "market": market(2, 0.1), "values": [0.7, 0.1]}]
    thrifty = {"market": market(3, 0.1, alpha=0), "values": [0.6, 0.2, 0.2]}
    yield [{"op": "best", **thrifty, "history": [[3, 3, 3]] * 4 + [[11, 11, 4], [11, 11, 5]]}]
    ask = {"op": "probabilities", "values": [1], "bids": [[0], [1]]}
    pay = {"op": "observe", "values": [1], "bid": [1], "competing": []}
    yield [full(one), {"op": "count", **fine}, pay, ask]
    draw = {"op": "sample", "values": [1], "count": DRAWS}
    for horizon in range(11, 20):  # Leave exactly M.
        budget = {"rho": 0.1, "horizon": horizon}
        yield [full(one, budget=budget), *[pay] * (horizon - 10), ask, draw]
    ample = full(one, budget={"rho": 1, "horizon": 1})
    yield [ample, pay, ask, full(one), pay, ask]
    yield [full(one), pay, full(one), ask]
    yield [full(one), pay, {**ask, "bids": [[1], [0], [1]]}]
    yield [full(one), {**draw, "values": [0.3]}]
    yield [full(one, budget={"rho": 0.999999, "horizon": 1}), ask]
    yield [full(market(1, 0.3), budget={"rho": 0.5, "horizon": 2}), ask]
    yield [full(market(1, 0.3), budget={"rho": 0.95, "horizon": 1}), ask]
    splurge = {**pay, "bid": [10]}
    paced = full(one, budget={"rho": 0.1, "horizon": 100})
    yield [paced, *[splurge] * 5, draw]
    yield [full(one, budget={"rho": 0.0001, "horizon": 100000}), splurge, splurge, ask]
    dear = {**pay, "competing": [3]}
    yield [full(one, eta=9000), dear, draw]
    yield [full(one, eta=50), dear, *({**draw, "values": [value]} for value in (0.3, 0.39))]
    brief = full(market(4, 0.5), budget={"rho": 0.9, "horizon": 3})
    nothing = {"op": "observe", "values": [1] * 4, "bid": [0] * 4, "competing": []}
    rounds = [nothing] * 3 + [{**nothing, "bid": [2] * 4}, nothing]
    yield [brief, *rounds, {"op": "probabilities", "values": [1] * 4, "bids": [[0] * 4]}]
    for competing in ([0] * 256 + [9], [256]):
        yield [{"op": "clear", **fine, "bid": [5], "competing": competing}]
    close = {"market": market(1, 0.5, alpha=1), "values": [0.500001]}
    yield [{"op": "best", **close, "history": [[1]]}]
    narrow = {"market": market(1, 0.05, ties="lose"), "values": [1]}
    yield [{"op": "clear", **narrow, "bid": [13], "competing": [12]}]
    yield [{"op": "count", "market": market(1, 0.1001), "values": [0.5005]}]
    for demand, tick in (9, 0.025), (12, 0.1):
        yield [{"op": "count", "market": market(demand, tick), "values": [1] * demand}]
    yield [{"op": "best", "market": market(8, 0.5), "values": [1] * 8, "history": [[]] * 300}]
    yield [{"op": "best", "market": one, "values": [1], "history": h} for h in ([[9]], [[0]] * 2)]
    poor = {"values": [0.5], "bid": [0], "competing": [2]}
    yield [full(market(1, 0.5, alpha=0), eta=2000), {**pay, **poor}, {**ask, "values": [0.5]}]
    rivals = [{**pay, "competing": [ticks]} for ticks in (0, 1, 1)]
    yield [full(market(1, 0.5, alpha=1), eta=4000), *rivals, ask]
    yield [full(market(1, 0.5), eta=0.1, decay="sqrt"), *rivals[1:] * 515, ask]
    yield [full(one, budget={"rho": 0.3, "horizon": 10000}), ask]
    yield [full(one, eta=200), {**draw, "count": 1}, dear, {**draw, "count": 255}]
    yield [{"op": "count", "market": one, "values": [0.00005]}]
    yield [full(market(1, 0.5), eta=3, decay="sqrt"), *rivals[1:], draw]


def rare_budget_cases():
    def paced(where, rho, horizon, eta=1):
        return full(where, eta, budget={"rho": rho, "horizon": horizon})

    def saw(bid, competing):
        return {"op": "observe", "values": [1] * len(bid), "bid": bid, "competing": competing}

    one, ask = market(1, 0.5), {"op": "probabilities", "values": [1], "bids": [[0], [1]]}
    yield [paced(one, 2, 1), saw([1], [0]), ask]
    yield [paced(market(1, 0.5, ties="lose"), 0.5, 2), saw([1], [1]), ask]
    about = {"market": one, "values": [1]}
    yield [paced(one, 0.5, 20), saw([2], [0]), {"op": "best", **about, "history": [[1]]}]
    yield [paced(one, 0.5, 3), {"op": "clear", **about, "bid": [2], "competing": []}, ask]
    draw = {"op": "sample", "values": [1], "count": DRAWS}
    yield [
        paced(market(1, 0.5, 0), 0.5, 8, eta=2),
        *[saw([0], [3])] * 4,
        *[saw([2], [0])] * 3,
        draw,
    ]
    rounds = saw([2, 1, 1], []), saw([0, 0, 0], [])
    yield [paced(market(3, 0.5, 0), 0.4, 20, eta=3), *rounds, {**draw, "values": [1] * 3}]


def rare_bandit_cases():
    def lost(values, bid):
        return {"op": "observe", "values": values, "bid": bid, "allocation": 0}

    def known(eta, *contexts):
        contexts = [{"values": values, "probability": p} for values, p in contexts]
        return full(market(1, 0.5), eta, algorithm="bandit-known", contexts=contexts)

    ask = {"op": "probabilities", "values": [1], "bids": [[0], [1], [2]]}
    won = {**lost([0.5], [1]), "allocation": 1}
    yield [known(1, ([0.5], 0.5), ([0.9], 0.4), ([1], 0.1)), won, won, ask]
    yield [known(1e-5, ([0.5], 0.9999), ([1], 0.0001)), won, lost([1], [2]), ask]
    yield [known(1, ([0.5], 0.9999), ([1], 0.0001)), won, ask]
    unknown = {"algorithm": "bandit-unknown", "delta": 0.5}
    yield [full(market(1, 0.1), 0.1, **unknown), lost([0.3], [0]), lost([1], [3]), ask]
    yield [
        full(market(1, 0.5), 0.1, **unknown),
        *[lost([0], [0])] * 5,
        lost([1], [2]),
        {"op": "sample", "values": [1], "count": DRAWS},
    ]
    glance = {"op": "sample", "values": [0.5], "count": 1}
    yield [full(market(1, 0.5), **unknown), glance, {**won, "values": [1]}, ask]
    rounds = {**glance, "values": [1]}, lost([0], [0]), {**won, "values": [1]}
    yield [full(market(1, 0.5), 0.2, **unknown), *rounds, ask]
    explorer = full(market(3, 0.2), algorithm="bandit-unknown", delta=1)
    yield [explorer, {"op": "sample", "values": [1, 0, 0], "count": DRAWS}]
    printed = full(market(1, 0.025), 1.11, algorithm="bandit-unknown-printed", delta=0.5)
    yield [printed, lost([1], [0]), ask]
    ones = [1] * 32
    contexts = [{"values": ones, "probability": 1}]
    yield [
        full(market(32, 1), 0.01, algorithm="bandit-known", contexts=contexts),
        {**lost(ones, ones), "allocation": 32},
        {"op": "probabilities", "values": ones, "bids": [ones]},
    ]


@cache
def conversations():
    """Lists of (request, the right reply); for `sample`, the distribution in place of a reply."""
    rng = random.Random(0)
    scripts = []
    for _ in range(60):
        start, contexts = any_learner(rng)
        scripts.append([r for rounds in (3, 10) for r in lesson(rng, start, contexts, rounds)])
        scripts += [list(questions(rng)) for _ in range(2)]
    # The search for a witness ends at the first, so the cheap and the telling come early.
    scripts[15:15] = sorted([*rare_cases(rng), *rare_budget_cases(), *rare_bandit_cases()], key=len)
    scripts.insert(80, [{"op": "count", "market": market(32, 0.025), "values": [1] * 32}])
    return [list(answered(script)) for script in scripts]


def answered(script):
    right = Bidder()
    for number, request in enumerate(script):
        request = {"id": number, **request}
        if request["op"] == "sample":
            bids = strategies(right.graph(request["values"]))
            yield (
                request,
                dict(zip(bids, right.probabilities(request["values"], bids), strict=True)),
            )
        else:
            yield request, right(request)
