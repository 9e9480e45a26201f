// The playground's third panel: the exact mean of each of bidder.js's three estimates.

// The mean of what one round adds to the weight of each bid under the value 1, over all outcomes.
function meanEstimates(fresh, { market, contexts }, competing) {
  const [{ edges }] = dag(market, [1]);
  const means = edges.map(() => 0);
  for (const { values, probability } of contexts) {
    for (const bid of strategies(market, values)) {
      const learner = fresh();
      const chance = probability * learner.probability(learner.policy(values), bid);
      learner.learn({ values, bid, ...clear({ market, values, bid, competing }) });
      edges.forEach((edge, at) => (means[at] += chance * learner.weight(edge, [1])));
    }
  }
  return means;
}

// The repair's estimate depends on the past through how many rounds had the low value: a binomial.
function repairedMeans(settings, competing, t) {
  const [high, low] = settings.contexts;
  let chances = [1];
  for (let past = 1; past < t; past++) {
    chances = list(
      past + 1,
      (lows) =>
        (chances[lows] ?? 0) * high.probability + (chances[lows - 1] ?? 0) * low.probability,
    );
  }
  const byLows = chances.map((_, lows) => {
    function fresh() {
      const learner = Object.assign(new Repaired(settings), { t });
      for (const [{ values }, rounds] of [
        [low, lows],
        [high, t - 1 - lows],
      ]) {
        for (const edge of edgesOf(dag(settings.market, values)))
          add(learner.playableRounds, learner.key(edge), rounds);
      }
      return learner;
    }
    return meanEstimates(fresh, settings, competing);
  });
  return byLows[0].map((_, at) => sum(byLows.map((means, lows) => chances[lows] * means[at])));
}

function showBias() {
  const market = { demand: 1, supply: 1, tick: 0.25, alpha: 1, ties: "win" };
  const contexts = [
    { values: [1], probability: 1 - number("chance") },
    { values: [number("low")], probability: number("chance") },
  ];
  const competing = [number("rival") / market.tick];
  const known = { market, contexts, eta: 1 };
  const unknown = { ...known, delta: 0.1 };
  const losses = best({ market, values: [1], history: [competing] }).nodes[0].edges.map(
    (edge) => edge.weight,
  );
  const printed = meanEstimates(() => new Printed(unknown), unknown, competing);

  function show(name, means, truths, lowest) {
    fillTable(
      `means-${name}`,
      means.map((mean, price) => [
        cell(priced(market, [price])),
        meter(mean, truths[price]),
        cell(fixed(mean)),
        cell(fixed(truths[price])),
      ]),
    );
    const leaders = (weights) =>
      [...weights.keys()].filter(
        (at) => Math.abs(weights[at] - (lowest ? Math.min : Math.max)(...weights)) < SAME,
      );
    const named = (prices) => prices.map((price) => priced(market, [price])).join(" or ");
    const bias = Math.max(...means.map((mean, at) => Math.abs(mean - truths[at])));
    const right = leaders(means).every((price) => leaders(truths).includes(price));
    const finding = byId(`means-${name}`).querySelector("p");
    finding.className = right ? "finding" : "alarm";
    finding.textContent =
      `${bias < SAME ? "No bias" : bias < 0.0005 ? "Bias below 0.001" : `Bias up to ${fixed(bias)}`}. ` +
      `A bid of ${named(leaders(means))} looks best, ${right ? "and it is" : `but ${named(leaders(truths))} is best`}.`;
  }
  show(
    "known",
    meanEstimates(() => new Known(known), known, competing),
    losses,
    true,
  );
  show(
    "printed",
    printed.map((mean) => -mean),
    losses.map((loss) => 1 - loss),
    false,
  );
  show("repaired", repairedMeans(unknown, competing, number("seen")), losses, true);
}

byId("bias").addEventListener("input", showBias);
showBias();
