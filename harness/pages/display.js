// How the playground writes numbers, fills tables and draws a DAG.

const SAME = 1e-9;

const number = (id) => Number(byId(id).value);
const fixed = (x, places = 3) => (Math.abs(x) < SAME ? 0 : x).toFixed(places);
const short = (x) => String(Number(fixed(x)));
const counted = (n, noun, plural = `${noun}s`) =>
  `${n.toLocaleString("en")} ${n === 1 ? noun : plural}`;
const edgesOf = (nodes) => nodes.flatMap((node) => node.edges);

const tuple = (prices) => (prices.length > 1 ? `(${prices.join(", ")})` : String(prices[0]));
const priced = ({ tick }, ticks) => tuple(ticks.map((each) => short(each * tick)));

// Only numbers and our own words go into markup. What the reader types is set as text.
function fillTable(id, rows) {
  byId(id).querySelector("tbody").innerHTML = rows
    .map((cells) => `<tr>${cells.join("")}</tr>`)
    .join("");
}
const cell = (html) => `<td>${html}</td>`;
function meter(share, mark) {
  const truth = mark === undefined ? "" : `<b style="left: ${mark * 100}%"></b>`;
  return `<td class="meter"><div><i style="width: ${share * 100}%"></i>${truth}</div></td>`;
}

// `strokes` are drawn in order, each as [class, edge => width]; a width of 0 leaves an edge out.
// `label` gives an edge's text. The nodes of `path` are lit. A crowded graph labels those alone.
function drawDag(id, market, nodes, { strokes, label, path }) {
  const svg = byId(id);
  const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
  const layers = list(market.demand + 1, (at) =>
    nodes.filter((node) => node.prefix.length === at).reverse(),
  );
  const sink = { id: "sink" };
  const intoSink = layers.at(-1).map((tail) => ({ tail, head: sink }));
  const tallest = Math.max(...layers.map((layer) => layer.length));
  const roomy = tallest <= 9;
  const [width, height] = [svg.clientWidth, rem * (roomy ? Math.max(15, 3.4 * tallest + 1.5) : 28)];
  const [top, bottom] = roomy ? [0.8 * rem, 0.6 * rem] : [1.8 * rem, 1.8 * rem];
  const [at, step] = [new Map(), (width - 3 * rem) / layers.length];
  [...layers, [sink]].forEach((layer, column) => {
    const x = 1.5 * rem + step * column;
    layer.forEach((node, row) =>
      at.set(node, [x, top + ((height - top - bottom) * (row + 0.5)) / layer.length]),
    );
  });

  const text = (name, [x, y], words, extra = "") =>
    `<text class="${name}" x="${x}" y="${y}" ${extra}>${words}</text>`;
  const lines = strokes.flatMap(([name, thickness]) =>
    [...edgesOf(nodes), ...intoSink].filter(thickness).map((edge) => {
      const [[x1, y1], [x2, y2]] = [at.get(edge.tail), at.get(edge.head)];
      return `<line class="${name}" x1="${x1}" y1="${y1}" x2="${x2}" y2="${y2}" stroke-width="${thickness(edge)}"/>`;
    }),
  );
  const lit = new Set(path.length ? [nodes[0], ...path.map((edge) => edge.head), sink] : []);
  const dots = [...at]
    .sort(([a], [b]) => lit.has(a) - lit.has(b))
    .map(([node, [x, y]]) => {
      const inner = node !== sink && node !== nodes[0];
      const named = inner && (roomy || lit.has(node));
      const radius = rem * (named ? 1.02 : inner ? 0.17 : 0.45);
      const below = inner ? `Σ ${priced(market, [node.total])}` : node.id;
      return `<g class="${lit.has(node) ? "lit" : ""}"><circle cx="${x}" cy="${y}" r="${radius}"/>
      ${named ? text("price", [x, y], priced(market, [node.price])) : ""}
      ${named || !inner ? text("note", [x, y + radius + 0.5 * rem], below) : ""}</g>`;
    });
  const fitsAll = roomy && step > 5.5 * rem && edgesOf(nodes).length <= 18;
  const labels = (fitsAll ? edgesOf(nodes) : step > 4.7 * rem ? path : []).map(
    (edge) => {
      const [tail, head] = [at.get(edge.tail), at.get(edge.head)];
      const share = fitsAll ? 0.6 : 0.5; // Edges share tails more often than heads.
      const place = tail.map((from, axis) => from + share * (head[axis] - from));
      const [x, y, half] = [...place, 0.27 * rem * label(edge).length + 2];
      return `<rect x="${x - half}" y="${y - 0.5 * rem}" width="${2 * half}" height="${rem}" rx="4"/>
      ${text("on-edge", place, label(edge), `data-bids="${[...edge.tail.prefix, edge.price]}"`)}`;
    },
  );
  const headings = layers
    .slice(1)
    .map(([node], unit) => text("note", [at.get(node)[0], 0.5 * rem], `unit ${unit + 1}`));
  svg.setAttribute("height", height);
  svg.innerHTML = [...lines, ...dots, ...labels, ...headings].join("");
}

// An edge into the sink is on a path if its tail is the path's end.
const along = (path, width) => (edge) =>
  path.includes(edge) || edge.tail === path.at(-1).head ? width : 0;
