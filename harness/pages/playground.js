// The playground's controls and pictures. Its mathematics is bidder.js, which the judge checks.

const MAX_ROUNDS = 12;
const MAX_RIVALS = 8;
const LIKELIEST = 30;
const SAME = 1e-9;

const number = (id) => Number(byId(id).value);
const fixed = (x, places = 3) => (Math.abs(x) < SAME ? 0 : x).toFixed(places);
const short = (x) => String(Number(fixed(x)));
const counted = (n, noun, plural = `${noun}s`) => `${n.toLocaleString("en")} ${n === 1 ? noun : plural}`;
const edgesOf = (nodes) => nodes.flatMap((node) => node.edges);

function priced({ tick }, ticks) {
  const prices = ticks.map((each) => short(each * tick)).join(", ");
  return ticks.length > 1 ? `(${prices})` : prices;
}

// Only numbers and our own words go into markup. What the reader types is set as text.
function fillTable(id, rows) {
  byId(id).querySelector("tbody").innerHTML = rows.map((cells) => `<tr>${cells.join("")}</tr>`).join("");
}
const cell = (html) => `<td>${html}</td>`;
function meter(share, mark) {
  const truth = mark === undefined ? "" : `<b style="left: ${mark * 100}%"></b>`;
  return `<td class="meter"><div><i style="width: ${share * 100}%"></i>${truth}</div></td>`;
}

// The instance

// Rounding a rival up to the grid changes no outcome, since ties are won.
function readRivals(text, tick) {
  const rounds = text.split(/[;\n]/).map((round) => round.split(/[\s,()[\]]+/).filter(Boolean));
  const books = rounds.filter((words) => words.length);
  if (!books.length || books.length > MAX_ROUNDS || books.some((book) => book.length > MAX_RIVALS)) {
    throw new RangeError(`Give 1 to ${MAX_ROUNDS} rounds, each of at most ${MAX_RIVALS} bids, such as 0.4, 0.2; 0.6, 0`);
  }
  return books.map((book) =>
    book.map((word) => {
      if (!/^(\d+\.?\d{0,6}|\.\d{1,6})$/.test(word) || word > 1) {
        throw new RangeError(`A rival's bid is a number from 0 to 1 with at most six decimals, such as 0.4, and not “${word}”.`);
      }
      return Math.ceil(millionths(word) / millionths(tick));
    }),
  );
}

function readInstance() {
  const [demand, tick] = [number("units"), number("tick")];
  const market = { demand, supply: demand, tick, alpha: number("alpha"), ties: "win" };
  const values = list(demand, (unit) => number(`value-${unit + 1}`));
  return { market, values, history: readRivals(byId("rivals").value, tick) };
}

// Values never rise, so a slider pushes its neighbours along.
function keepValuesInOrder(moved) {
  const sliders = all("[id^=value-]");
  const place = sliders.indexOf(moved);
  sliders.forEach((slider, at) => {
    if (place >= 0) slider.value = (at < place ? Math.max : Math.min)(slider.value, moved.value);
    slider.parentElement.hidden = at >= number("units");
  });
}

// The graph

// `strokes` are drawn in order, each as [class, edge => width]; a width of 0 leaves an edge out.
// `label` gives an edge's text. The nodes of `path` are lit. A crowded graph labels those alone.
function drawDag(id, market, nodes, { strokes, label, path }) {
  const svg = byId(id);
  const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
  const layers = list(market.demand + 1, (at) => nodes.filter((node) => node.prefix.length === at).reverse());
  const sink = { id: "sink" };
  const intoSink = layers.at(-1).map((tail) => ({ tail, head: sink }));
  const tallest = Math.max(...layers.map((layer) => layer.length));
  const roomy = tallest <= 9;
  const [width, height] = [svg.clientWidth, rem * (roomy ? Math.max(15, 3.4 * tallest + 1.5) : 28)];
  const [top, bottom] = roomy ? [0.8 * rem, 0.6 * rem] : [1.8 * rem, 1.8 * rem];
  const at = new Map();
  [...layers, [sink]].forEach((layer, column) => {
    const x = 1.5 * rem + ((width - 3 * rem) * column) / layers.length;
    layer.forEach((node, row) => at.set(node, [x, top + ((height - top - bottom) * (row + 0.5)) / layer.length]));
  });

  const text = (name, [x, y], words, extra = "") => `<text class="${name}" x="${x}" y="${y}" ${extra}>${words}</text>`;
  const lines = strokes.flatMap(([name, thickness]) =>
    [...edgesOf(nodes), ...intoSink].filter(thickness).map((edge) => {
      const [[x1, y1], [x2, y2]] = [at.get(edge.tail), at.get(edge.head)];
      return `<line class="${name}" x1="${x1}" y1="${y1}" x2="${x2}" y2="${y2}" stroke-width="${thickness(edge)}"/>`;
    }),
  );
  const lit = new Set(path.length ? [nodes[0], ...path.map((edge) => edge.head), sink] : []);
  const dots = [...at].sort(([a], [b]) => lit.has(a) - lit.has(b)).map(([node, [x, y]]) => {
    const inner = node !== sink && node !== nodes[0];
    const named = inner && (roomy || lit.has(node));
    const radius = rem * (named ? 1.02 : inner ? 0.17 : 0.45);
    const below = inner ? `Σ ${priced(market, [node.total])}` : node.id;
    return `<g class="${lit.has(node) ? "lit" : ""}"><circle cx="${x}" cy="${y}" r="${radius}"/>
      ${named ? text("price", [x, y], priced(market, [node.price])) : ""}
      ${named || !inner ? text("note", [x, y + radius + 0.5 * rem], below) : ""}</g>`;
  });
  const fitsAll = roomy && width / layers.length > 6 * rem && edgesOf(nodes).length <= 18;
  const labels = (fitsAll ? edgesOf(nodes) : width / layers.length > 4 * rem ? path : []).map((edge) => {
    const [tail, head] = [at.get(edge.tail), at.get(edge.head)];
    const share = fitsAll ? 0.6 : 0.5; // Edges share tails more often than heads.
    const place = tail.map((from, axis) => from + share * (head[axis] - from));
    const [x, y, half] = [...place, 0.27 * rem * label(edge).length + 2];
    return `<rect x="${x - half}" y="${y - 0.5 * rem}" width="${2 * half}" height="${rem}" rx="4"/>
      ${text("on-edge", place, label(edge), `data-bids="${[...edge.tail.prefix, edge.price]}"`)}`;
  });
  const headings = layers.slice(1).map(([node], unit) => text("note", [at.get(node)[0], 0.5 * rem], `unit ${unit + 1}`));
  svg.setAttribute("height", height);
  svg.innerHTML = [...lines, ...dots, ...labels, ...headings].join("");
}

// An edge into the sink is on a path if its tail is the path's end.
const along = (path, width) => (edge) => (path.includes(edge) || edge.tail === path.at(-1).head ? width : 0);

// 1. Strategies are paths

let instance;
let chosen = "";

function showPaths() {
  const { market, values, history } = instance;
  const { nodes, utility, bid: shortest } = best(instance);
  const bids = strategies(market, values);
  if (!bids.some((bid) => String(bid) === chosen)) chosen = String(bids.at(-1));
  const weightOf = (bid) => sum(pathOf(nodes, bid).map((edge) => edge.weight));
  const isShortest = (bid) => weightOf(bid) < weightOf(shortest) + SAME;
  fillTable("paths", bids.map((bid) => [
    cell(`<label><input type="radio" name="path" value="${bid}" ${String(bid) === chosen ? "checked" : ""}>${priced(market, bid)}</label>`),
    cell(fixed(sum(history.map((competing) => clear({ market, values, bid, competing }).utility)))),
    cell(fixed(weightOf(bid))),
    cell(isShortest(bid) ? '<span class="badge shortest">shortest</span>' : ""),
  ]));
  const ties = bids.filter(isShortest).length - 1;
  byId("dag-finding").textContent =
    `The graph has ${counted(Number(count(instance).count), "path")}, and the list has ${counted(bids.length, "strategy", "strategies")}. ` +
    `The shortest path bids ${priced(market, shortest)}, which earns ${short(utility)} over ${counted(history.length, "round")}.` +
    (ties ? ` It ties with ${counted(ties, "other")}.` : "");
  lightPath();
}

function lightPath() {
  const { nodes, bid: shortest } = best(instance);
  const path = pathOf(nodes, chosen.split(",").map(Number));
  drawDag("dag-picture", instance.market, nodes, {
    strokes: [["shortest", along(pathOf(nodes, shortest), 12)], ["", () => (nodes.length > 40 ? 0.4 : 1.2)], ["lit", along(path, 3.5)]],
    label: (edge) => short(edge.weight),
    path,
  });
}

// 2. Weight pushing is Hedge

function showPushing() {
  const { market, values, history: books } = instance;
  const round = number("round");
  const history = list(round - 1, (at) => books[at % books.length]);
  const learner = new Full({ market, eta: number("eta"), decay: "sqrt" });
  for (const competing of history) learner.observe({ values, bid: values.map(() => 0), competing });
  const policy = learner.policy(values);
  const listed = listedHedge({ market, values, history, rate: learner.rate() });
  const rows = strategies(market, values).map((bid, at) => ({ bid, pushed: learner.probability(policy, bid), listed: listed[at] }));
  const likeliest = [...rows].sort((a, b) => b.pushed - a.pushed).slice(0, LIKELIEST);
  fillTable("chances", rows.filter((row) => likeliest.includes(row)).map(({ bid, pushed, listed }) =>
    [cell(priced(market, bid)), meter(pushed), cell(fixed(pushed, 6)), cell(fixed(listed, 6))],
  ));

  const reach = new Map([[policy.nodes[0], 1]]);
  const flow = (edge) => reach.get(edge.tail) * (edge.chance ?? 1);
  for (const edge of edgesOf(policy.nodes)) add(reach, edge.head, flow(edge));
  drawDag("pushing-picture", market, policy.nodes, {
    strokes: [["", () => 0.4], ["lit", (edge) => 14 * flow(edge)]],
    label: (edge) => fixed(edge.chance, 2),
    path: pathOf(policy.nodes, likeliest[0].bid),
  });
  const gap = Math.max(...rows.map(({ pushed, listed }) => Math.abs(pushed - listed)));
  byId("pushing-finding").className = gap < SAME ? "finding" : "alarm";
  byId("pushing-finding").textContent =
    (round > 1 ? `In round ${round - 1} the rivals bid ${priced(market, history.at(-1))}. ` : "No round has been played, so all strategies are equally likely. ") +
    (gap ? `The two columns differ by at most ${gap.toExponential(0)}.` : "The two columns are equal.") +
    (rows.length > LIKELIEST ? ` The table has the likeliest ${LIKELIEST} of ${counted(rows.length, "strategy", "strategies")}.` : "");
  byId("back").disabled = round === 1;
  byId("next").disabled = round === Number(byId("round").max);
}

// 3. The bias, and its repair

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
    chances = list(past + 1, (lows) => (chances[lows] ?? 0) * high.probability + (chances[lows - 1] ?? 0) * low.probability);
  }
  const byLows = chances.map((_, lows) => {
    function fresh() {
      const learner = Object.assign(new Repaired(settings), { t });
      for (const [{ values }, rounds] of [[low, lows], [high, t - 1 - lows]]) {
        for (const edge of edgesOf(dag(settings.market, values))) add(learner.playableRounds, learner.key(edge), rounds);
      }
      return learner;
    }
    return meanEstimates(fresh, settings, competing);
  });
  return byLows[0].map((_, at) => sum(byLows.map((means, lows) => chances[lows] * means[at])));
}

function showBias() {
  const market = { demand: 1, supply: 1, tick: 0.25, alpha: 1, ties: "win" };
  const contexts = [{ values: [1], probability: 1 - number("chance") }, { values: [number("low")], probability: number("chance") }];
  const competing = [number("rival") / market.tick];
  const known = { market, contexts, eta: 1 };
  const unknown = { ...known, delta: 0.1 };
  const losses = best({ market, values: [1], history: [competing] }).nodes[0].edges.map((edge) => edge.weight);
  const printed = meanEstimates(() => new Printed(unknown), unknown, competing);

  function show(name, means, truths, lowest) {
    fillTable(`means-${name}`, means.map((mean, price) =>
      [cell(priced(market, [price])), meter(mean, truths[price]), cell(fixed(mean)), cell(fixed(truths[price]))],
    ));
    const leaders = (weights) => [...weights.keys()].filter((at) => Math.abs(weights[at] - (lowest ? Math.min : Math.max)(...weights)) < SAME);
    const named = (prices) => prices.map((price) => priced(market, [price])).join(" or ");
    const bias = Math.max(...means.map((mean, at) => Math.abs(mean - truths[at])));
    const right = leaders(means).every((price) => leaders(truths).includes(price));
    const finding = byId(`means-${name}`).querySelector("p");
    finding.className = right ? "finding" : "alarm";
    finding.textContent =
      `${bias < SAME ? "No bias" : bias < 0.0005 ? "Bias below 0.001" : `Bias up to ${fixed(bias)}`}. ` +
      `A bid of ${named(leaders(means))} looks best, ${right ? "and it is" : `but ${named(leaders(truths))} is best`}.`;
  }
  show("known", meanEstimates(() => new Known(known), known, competing), losses, true);
  show("printed", printed.map((mean) => -mean), losses.map((loss) => 1 - loss), false);
  show("repaired", repairedMeans(unknown, competing, number("seen")), losses, true);
}

// The controls

function changeInstance(moved) {
  keepValuesInOrder(moved);
  let refusal = "";
  try {
    instance = readInstance();
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    refusal = error.message;
  }
  Object.assign(byId("refusal"), { textContent: refusal, hidden: !refusal });
  for (const panel of ["dag", "pushing"]) byId(panel).classList.toggle("stale", Boolean(refusal));
  showPaths();
  showPushing();
}

function showSliders() {
  for (const output of all("output")) output.value = byId(output.htmlFor.value).value;
}

function choose(radio) {
  if (!radio) return;
  radio.checked = true;
  chosen = radio.value;
  lightPath();
}

byId("dag").querySelector(".controls").addEventListener("input", ({ target }) => changeInstance(target));
byId("paths").addEventListener("click", ({ target }) => choose(target.closest("tr")?.querySelector("input")));
byId("pushing").addEventListener("input", showPushing);
byId("bias").addEventListener("input", showBias);
byId("playground").addEventListener("input", showSliders);
for (const [id, step] of [["back", -1], ["next", 1]]) {
  byId(id).addEventListener("click", () => {
    byId("round").stepUp(step);
    showSliders();
    showPushing();
  });
}
addEventListener("resize", () => {
  lightPath();
  showPushing();
});

changeInstance();
showBias();
showSliders();
