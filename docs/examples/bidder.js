// A bidder to start from: Hedge on the paper's DAG, under a budget. It needs Node.js alone.
// Judge it with `paybid check -- node bidder.js`. Bids are whole ticks and units count from 0.
// The playground of `paybid report` runs this same file in a browser.
"use strict";

// Numbers arrive with at most six decimal places, so millionths are exact. Overbidding and the
// budget are decided in them: in floats 0.3 / 0.1 is less than 3.
const millionths = (number) => Math.round(number * 1e6);
const topBid = (market) => Math.floor(1e6 / millionths(market.tick));
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const list = (length, item) => Array.from({ length }, (_, index) => item(index));
const add = (totals, key, amount) => totals.set(key, (totals.get(key) ?? 0) + amount);

// The auction

// Eq. (3): for each unit, the least bid that wins it. Any bid wins a unit that nobody else wants.
function thresholds(market, competing) {
  const needs = competing.map((rival) => rival + (market.ties === "lose")).sort((a, b) => b - a);
  return list(market.demand, (unit) => needs[market.supply - 1 - unit] ?? 0);
}

function clear({ market, values, bid, competing }) {
  const allocation = thresholds(market, competing).filter((need, unit) => bid[unit] >= need).length;
  const payment = sum(bid.slice(0, allocation));
  const utility = sum(values.slice(0, allocation)) - market.alpha * payment * market.tick;
  return { allocation, payment, utility };
}

// Definition 1: for each unit, the most that the bids up to it may add up to.
function limits(market, values) {
  let worth = 0;
  return values.map((value) => Math.floor((worth += millionths(value)) / millionths(market.tick)));
}

// The DAG

// Eqs. (4) and (5): the nodes, the source first. A node's edges are indexed by their price, and
// its `prefix` is the least bids that reach it. The last layer's edges to the sink are left out.
function dag(market, values) {
  const most = limits(market, values);
  const source = { id: "source", price: topBid(market), total: 0, prefix: [] };
  const nodes = new Map([[source.id, source]]);
  for (const tail of nodes.values()) {
    const unit = tail.prefix.length;
    const moves = unit < market.demand ? Math.min(tail.price, most[unit] - tail.total) + 1 : 0;
    tail.edges = list(moves, (price) => {
      const total = tail.total + price;
      const id = `${unit} ${price} ${total}`;
      if (!nodes.has(id)) nodes.set(id, { id, price, total, prefix: [...tail.prefix, price] });
      return { id: `${tail.id} ${price}`, unit, price, tail, head: nodes.get(id) };
    });
  }
  return [...nodes.values()];
}

// Eq. (19): a bid's edges, or null if it overbids.
function pathOf([node], bid) {
  const path = [];
  for (const price of bid) {
    if (!node.edges[price]) return null;
    path.push(node.edges[price]);
    node = node.edges[price].head;
  }
  return path;
}

// One pass from the sink to the source. `combine(edges, results)` makes a node's result from
// those at the heads of its edges.
function fold(nodes, atSink, combine) {
  const results = new Map();
  for (const node of [...nodes].reverse()) {
    const below = node.edges.map((edge) => results.get(edge.head));
    results.set(node, below.length ? combine(node.edges, below) : atSink);
  }
  return results.get(nodes[0]);
}

function count({ market, values }) {
  const paths = fold(dag(market, values), 1n, (_, below) => below.reduce((a, b) => a + b));
  return { count: String(paths) };
}

// Theorem 3.1: the best bid in hindsight is a shortest path. Edges keep their weights of Eq. (6).
function best({ market, values, history }) {
  const learner = new Full({ market });
  for (const competing of history) learner.learn({ competing });
  const nodes = dag(market, values);
  const { bid, weight } = fold(nodes, { bid: [], weight: 0 }, (edges, below) =>
    edges
      .map((edge, price) => {
        edge.weight = learner.weight(edge, values);
        return { bid: [price, ...below[price].bid], weight: edge.weight + below[price].weight };
      })
      .reduce((a, b) => (b.weight < a.weight ? b : a)),
  );
  return { bid, utility: market.demand * history.length - (1 + market.alpha) * weight, nodes };
}

// Full information

// Algorithm 5, with Algorithm 2's budget.
class Full {
  constructor({ market, eta, decay, delta = 0, contexts, budget }) {
    Object.assign(this, { market, eta, decay, delta, contexts, t: 1, dual: 0 });
    this.dualCap = budget && budget.rho > 0 && budget.rho < 1 ? 1 / budget.rho : 0;
    this.remaining = budget ? millionths(budget.rho) * market.demand * budget.horizon : Infinity;
    this.slopes = new Map();
    this.intercepts = new Map();
  }

  // What a loss is kept for. Here it is the pair of a unit and a price.
  key = ({ unit, price }) => `${unit} ${price}`;
  // The bids that the learner draws from, with chance delta, in place of Hedge.
  explored = () => [];
  rate = () => (this.decay === "sqrt" ? this.eta / Math.sqrt(this.t) : this.eta);
  stopped = () => this.remaining < millionths(this.market.demand);

  // Eq. (16), which is Eq. (10) without a budget. As in Eq. (18), it is x * value + y.
  loss(price, won) {
    const { alpha, tick } = this.market;
    const divisor = 1 + alpha + this.dualCap;
    return { x: -won / divisor, y: (1 + (alpha + this.dual) * price * tick * won) / divisor };
  }

  charge(edge, { x, y }) {
    add(this.slopes, this.key(edge), x);
    add(this.intercepts, this.key(edge), y);
  }

  weight(edge, values) {
    const key = this.key(edge);
    return (this.slopes.get(key) ?? 0) * values[edge.unit] + (this.intercepts.get(key) ?? 0);
  }

  // Weight pushing, Eqs. (47) and (48) in logarithms: each edge gets its chance from its tail.
  policy(values) {
    const nodes = dag(this.market, this.stopped() ? values.map(() => 0) : values);
    fold(nodes, 0, (edges, logGammas) => {
      const scores = edges.map(
        (edge, at) => logGammas[at] - this.rate() * this.weight(edge, values),
      );
      const peak = Math.max(...scores);
      const logGamma = peak + Math.log(sum(scores.map((score) => Math.exp(score - peak))));
      edges.forEach((edge, at) => (edge.chance = Math.exp(scores[at] - logGamma)));
      return logGamma;
    });
    return { nodes, explored: this.explored(nodes) };
  }

  // Eqs. (20) and (31).
  probability({ nodes, explored }, bid) {
    const pushed = pathOf(nodes, bid)?.reduce((chance, edge) => chance * edge.chance, 1) ?? 0;
    const repeats = explored.filter((other) => other.every((price, at) => price === bid[at]));
    return (1 - this.delta) * pushed + (this.delta * repeats.length) / (explored.length || 1);
  }

  draw({ nodes: [node], explored }) {
    if (Math.random() < this.delta) return explored[Math.floor(Math.random() * explored.length)];
    return list(this.market.demand, () => {
      let left = Math.random();
      node = (node.edges.find((edge) => (left -= edge.chance) < 0) ?? node.edges[0]).head;
      return node.price;
    });
  }

  learn({ competing }) {
    thresholds(this.market, competing).forEach((need, unit) => {
      for (let price = 0; price <= topBid(this.market); price++) {
        this.charge({ unit, price }, this.loss(price, Number(price >= need)));
      }
    });
  }

  observe(round) {
    if (this.stopped()) return;
    const { market, dualCap } = this;
    this.learn(round);
    const won = round.allocation ?? clear({ market, ...round }).allocation;
    const payment = sum(round.bid.slice(0, won));
    this.remaining -= payment * millionths(market.tick);
    if (dualCap) {
      const step = ((payment * market.tick * dualCap) / market.demand - 1) / Math.sqrt(this.t);
      this.dual = Math.min(Math.max(this.dual + step, 0), dualCap); // Eq. (17)
    }
    this.t += 1;
  }
}

// Bandit feedback: only the played edges are charged, each divided by a chance.

class Bandit extends Full {
  // Eqs. (15) and (29): the chance of playing each key in one context.
  marginals(values) {
    const { nodes, explored } = this.policy(values);
    const reach = new Map([[nodes[0], 1 - this.delta]]);
    const chances = new Map();
    for (const edge of nodes.flatMap((node) => node.edges)) {
      add(reach, edge.head, reach.get(edge.tail) * edge.chance);
      add(chances, this.key(edge), reach.get(edge.tail) * edge.chance);
    }
    for (const edge of explored.flatMap((bid) => pathOf(nodes, bid))) {
      add(chances, this.key(edge), this.delta / explored.length);
    }
    return chances;
  }

  divisors(values) {
    return this.marginals(values);
  }

  learn({ values, bid, allocation }) {
    const divisors = this.divisors(values);
    for (const edge of pathOf(dag(this.market, values), bid)) {
      const { x, y } = this.loss(edge.price, Number(edge.unit < allocation));
      const divisor = divisors.get(this.key(edge));
      this.charge(edge, { x: x / divisor, y: y / divisor });
    }
  }

  padded = (prefix) => list(this.market.demand, (unit) => prefix[unit] ?? 0);
}

// Eqs. (11) and (12): divide by the edge's chance over all contexts.
class Known extends Bandit {
  key = (edge) => edge.id;

  divisors() {
    const chances = new Map();
    for (const { values, probability } of this.contexts) {
      this.marginals(values).forEach((chance, key) => add(chances, key, probability * chance));
    }
    return chances;
  }
}

// Eq. (14) as printed, which is biased: divide by the edge's chance in the drawn context alone.
class Printed extends Bandit {
  key = (edge) => edge.id;
  // Algorithm 4: a path through each edge, the edges into the sink too.
  explored = (nodes) =>
    nodes.flatMap(({ prefix, edges }) =>
      edges.length ? edges.map(({ price }) => this.padded([...prefix, price])) : [prefix],
    );

  // Eq. (35): its gain is 1 - loss, and counts as a loss of the opposite sign.
  loss(price, won) {
    const { x, y } = super.loss(price, won);
    return { x, y: y - 1 };
  }
}

// The repair: divide also by the share of rounds in which the pair was playable.
class Repaired extends Bandit {
  playableRounds = new Map();

  explored = (nodes) => {
    const pairs = new Map(
      nodes.flatMap((node) => node.edges).map((edge) => [this.key(edge), edge]),
    );
    return [...pairs.values()].map(({ unit, price }) => this.padded(list(unit + 1, () => price)));
  };

  divisors(values) {
    const chances = this.marginals(values);
    for (const [pair, chance] of chances) {
      add(this.playableRounds, pair, 1);
      chances.set(pair, (chance * this.playableRounds.get(pair)) / this.t);
    }
    return chances;
  }
}

const LEARNERS = {
  full: Full,
  "bandit-known": Known,
  "bandit-unknown-printed": Printed,
  "bandit-unknown": Repaired,
};

// The naive way, for comparison: no graph, and a weight for each strategy.

function strategies(market, values) {
  const longer = (bids, most) =>
    bids.flatMap((bid) =>
      list((bid.at(-1) ?? topBid(market)) + 1, (price) => [...bid, price]).filter(
        (next) => sum(next) <= most,
      ),
    );
  return limits(market, values).reduce(longer, [[]]);
}

// Eqs. (22) and (26): the chances of `strategies`, in their order.
function listedHedge({ market, values, history, rate }) {
  const scores = strategies(market, values).map((bid) => {
    const utilities = history.map((competing) => clear({ market, values, bid, competing }).utility);
    return (rate * sum(utilities)) / (1 + market.alpha);
  });
  const peak = Math.max(...scores);
  const total = sum(scores.map((score) => Math.exp(score - peak)));
  return scores.map((score) => Math.exp(score - peak) / total);
}

// The protocol

let learner;
const answers = {
  hello: () => ({
    protocol: 1,
    name: "example bidder in JavaScript",
    ops: ["clear", "count", "best", "start", "probabilities", "sample", "observe"],
    algorithms: Object.keys(LEARNERS),
    budget: true,
    cover: "lexicographic",
    max_demand: 8,
    max_ticks: 12,
  }),
  clear,
  count,
  best: (request) => ({ ...best(request), nodes: undefined }),
  start(request) {
    learner = new LEARNERS[request.algorithm](request);
  },
  probabilities({ values, bids }) {
    const policy = learner.policy(values);
    return { probabilities: bids.map((bid) => learner.probability(policy, bid)) };
  },
  sample({ values, count }) {
    const policy = learner.policy(values);
    return { bids: list(count, () => learner.draw(policy)) };
  },
  observe: (request) => learner.observe(request),
};

if (typeof process !== "undefined") {
  require("node:readline")
    .createInterface({ input: process.stdin })
    .on("line", (line) => {
      const request = JSON.parse(line);
      const answer = answers[request.op] ?? (() => ({ error: `unknown op ${request.op}` }));
      console.log(JSON.stringify({ id: request.id, ...answer(request) }));
    });
}
