// The playground's two panels on the DAG. Their mathematics is bidder.js, which the judge checks.

const MAX_ROUNDS = 12;
const MAX_RIVALS = 8;
const LIKELIEST = 30;
const IN_SIGHT = 6; // The rows of a table that show without scrolling.
// Until the reader types others, there is a rival for each unit: a unit without one would be free.
const RIVALS = {
  1: "0.2; 0.4; 0.2",
  2: "0.2, 0.2; 0.4, 0; 0.6, 0.2",
  3: "0.2, 0.2, 0.2; 0.4, 0.2, 0; 0.6, 0.2, 0.2",
  4: "0.4, 0.2, 0.2, 0.2; 0.4, 0.4, 0.2, 0; 0.6, 0.2, 0.2, 0.2",
};

// The instance

function readRivals(text) {
  const rounds = text.split(/[;\n]/).map((round) => round.split(/[\s,()[\]]+/).filter(Boolean));
  const books = rounds.filter((words) => words.length);
  if (
    !books.length ||
    books.length > MAX_ROUNDS ||
    books.some((book) => book.length > MAX_RIVALS)
  ) {
    throw new RangeError(
      `Give 1 to ${MAX_ROUNDS} rounds, each of at most ${MAX_RIVALS} bids, such as 0.4, 0.2; 0.6, 0`,
    );
  }
  return books.map((book) =>
    book.map((word) => {
      if (!/^(\d+\.?\d{0,6}|\.\d{1,6})$/.test(word) || word > 1) {
        throw new RangeError(
          `A rival's bid is a number from 0 to 1 with at most six decimals, such as 0.4, and not “${word}”.`,
        );
      }
      return Number(word);
    }),
  );
}

function readInstance() {
  const [demand, tick] = [number("units"), number("tick")];
  const market = { demand, supply: demand, tick, alpha: number("alpha"), ties: "win" };
  const values = list(demand, (unit) => number(`value-${unit + 1}`));
  const rivals = readRivals(byId("rivals").value);
  // Rounding a rival up to the grid changes no outcome, since ties are won.
  const inTicks = (price) => Math.ceil(millionths(price) / millionths(tick));
  return { market, values, rivals, history: rivals.map((book) => book.map(inTicks)) };
}

// A short table keeps its order, so that a row can be watched. A long one has its best rows first.
const arranged = (rows, rank) =>
  rows.length > IN_SIGHT ? rows.toSorted((a, b) => rank(a) - rank(b)) : rows;

// Values never rise, so a slider pushes its neighbours along.
function keepValuesInOrder(moved) {
  const sliders = all("[id^=value-]");
  const place = sliders.indexOf(moved);
  sliders.forEach((slider, at) => {
    if (place >= 0) slider.value = (at < place ? Math.max : Math.min)(slider.value, moved.value);
    slider.parentElement.hidden = at >= number("units");
  });
}

// 1. Strategies are paths

let instance;
let picked; // The bid that the reader last clicked.
let chosen;

function showPaths() {
  const { market, values, history } = instance;
  const { nodes, utility, bid: shortest } = best(instance);
  const weightOf = (bid) => sum(pathOf(nodes, bid).map((edge) => edge.weight));
  const bids = arranged(strategies(market, values), weightOf);
  chosen = String(bids.find((bid) => String(bid) === picked) ?? bids.slice(0, IN_SIGHT).at(-1));
  const isShortest = (bid) => weightOf(bid) < weightOf(shortest) + SAME;
  fillTable(
    "paths",
    bids.map((bid) => [
      cell(
        `<label><input type="radio" name="path" value="${bid}" ${String(bid) === chosen ? "checked" : ""}>${priced(market, bid)}</label>`,
      ),
      cell(
        fixed(sum(history.map((competing) => clear({ market, values, bid, competing }).utility))),
      ),
      cell(fixed(weightOf(bid))),
      cell(isShortest(bid) ? '<span class="badge shortest">shortest</span>' : ""),
    ]),
  );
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
    strokes: [
      ["shortest", along(pathOf(nodes, shortest), 12)],
      ["", () => (nodes.length > 40 ? 0.4 : 1.2)],
      ["lit", along(path, 3.5)],
    ],
    label: (edge) => short(edge.weight),
    path,
  });
}

// 2. Weight pushing is Hedge

function showPushing() {
  const { market, values, rivals, history: books } = instance;
  const round = number("round");
  const history = list(round - 1, (at) => books[at % books.length]);
  const learner = new Full({ market, eta: number("eta"), decay: "sqrt" });
  for (const competing of history) learner.observe({ values, bid: values.map(() => 0), competing });
  const policy = learner.policy(values);
  const listed = listedHedge({ market, values, history, rate: learner.rate() });
  const rows = strategies(market, values).map((bid, at) => ({
    bid,
    pushed: learner.probability(policy, bid),
    listed: listed[at],
  }));
  const likeliest = rows.reduce((a, b) => (b.pushed > a.pushed ? b : a));
  fillTable(
    "chances",
    arranged(rows, (row) => -row.pushed)
      .slice(0, LIKELIEST)
      .map(({ bid, pushed, listed }) => [
        cell(priced(market, bid)),
        meter(pushed),
        cell(fixed(pushed, 6)),
        cell(fixed(listed, 6)),
      ]),
  );

  const reach = new Map([[policy.nodes[0], 1]]);
  const flow = (edge) => reach.get(edge.tail) * (edge.chance ?? 1);
  for (const edge of edgesOf(policy.nodes)) add(reach, edge.head, flow(edge));
  drawDag("pushing-picture", market, policy.nodes, {
    strokes: [
      ["", () => 0.4],
      ["lit", (edge) => 14 * flow(edge)],
    ],
    label: (edge) => fixed(edge.chance, 2),
    path: round > 1 ? pathOf(policy.nodes, likeliest.bid) : [],
  });
  const gap = Math.max(...rows.map(({ pushed, listed }) => Math.abs(pushed - listed)));
  byId("pushing-finding").className = gap < SAME ? "finding" : "alarm";
  byId("pushing-finding").textContent =
    (round > 1
      ? `In round ${round - 1} the rivals bid ${tuple(rivals[(round - 2) % rivals.length])}. `
      : "No round has been played, so all strategies are equally likely. ") +
    (gap
      ? `The two columns differ by at most ${gap.toExponential(0)}${gap < SAME ? ", which is rounding" : ""}.`
      : "The two columns are equal.") +
    (rows.length > LIKELIEST
      ? ` The table has the likeliest ${LIKELIEST} of ${counted(rows.length, "strategy", "strategies")}.`
      : "");
  byId("back").disabled = round === 1;
  byId("next").disabled = round === Number(byId("round").max);
}

// The controls

let rivalsAreTyped = false;

function changeInstance(moved) {
  keepValuesInOrder(moved);
  rivalsAreTyped ||= moved === byId("rivals");
  if (!rivalsAreTyped) byId("rivals").value = RIVALS[number("units")];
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
  chosen = picked = radio.value;
  lightPath();
}

byId("dag")
  .querySelector(".controls")
  .addEventListener("input", ({ target }) => changeInstance(target));
byId("paths").addEventListener("click", ({ target }) =>
  choose(target.closest("tr")?.querySelector("input")),
);
byId("pushing").addEventListener("input", showPushing);
byId("playground").addEventListener("input", showSliders);
for (const [id, step] of [
  ["back", -1],
  ["next", 1],
]) {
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
showSliders();
