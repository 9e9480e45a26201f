// A bidder that picks its own bids: UCB1 over the strategies of each context.
//   paybid check -- node docs/examples/own_bidder.js
const readline = require("node:readline");

const ONE = 1e6; // Money is counted in whole millionths, so that limits are decided exactly.
const exact = (number) => Math.round(number * ONE);
const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
let market, tick, left, rounds, contexts, played;

function strategies(values) {
  let bids = [[]];
  let worth = 0;
  for (const value of values) {
    worth += exact(value);
    bids = bids.flatMap((bid) => {
      const most = Math.min(bid.at(-1) ?? Math.floor(ONE / tick), Math.floor(worth / tick) - sum(bid));
      return Array.from({ length: most + 1 }, (_, ticks) => [...bid, ticks]);
    });
  }
  return bids;
}

const answers = {
  hello: () => ({
    protocol: 1, name: "ucb.js", ops: ["start", "bid", "observe"], feedback: "allocation",
    budget: true, max_demand: 3, max_ticks: 100, // It lists every strategy.
  }),
  start(request) {
    ({ market } = request);
    const { budget } = request;
    left = budget ? exact(budget.rho) * market.demand * budget.horizon : Infinity;
    [tick, rounds, contexts] = [exact(market.tick), 0, new Map()];
  },
  bid({ values }) {
    const key = values.join();
    if (!contexts.has(key)) contexts.set(key, strategies(values).map((bid) => ({ bid, pulls: 0, earned: 0 })));
    const bonus = 2 * Math.log(++rounds);
    const index = (arm) => (arm.pulls ? arm.earned / arm.pulls + Math.sqrt(bonus / arm.pulls) : Infinity);
    const affordable = contexts.get(key).filter((arm) => sum(arm.bid) * tick <= left);
    played = affordable.reduce((best, arm) => (index(arm) > index(best) ? arm : best));
    return { bid: played.bid };
  },
  observe({ values, bid, allocation }) {
    const paid = sum(bid.slice(0, allocation)) * tick;
    left -= paid;
    played.pulls += 1;
    played.earned += (sum(values.slice(0, allocation)) - (market.alpha * paid) / ONE) / market.demand;
  },
};

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const request = JSON.parse(line);
  const reply = answers[request.op] ? answers[request.op](request) : { error: "unknown op" };
  console.log(JSON.stringify({ id: request.id, ...reply }));
});
