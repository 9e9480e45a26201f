// Searching and filtering the ledger, and getting around the page.

const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// "Lemma C.1", "lemma-c.1" and "lemma c1" give the same words, and so do "Equation 3" and "Eq. (3)".
function wordsOf(text) {
  const short = { equation: "eq", eqn: "eq", eqs: "eq", thm: "theorem" };
  const words = text.toLowerCase().match(/(?<!\p{L})[a-z]\.?\d+|\d+(?:\.\d+)?|\p{L}+/gu) ?? [];
  return words.map((word) =>
    Object.hasOwn(short, word) ? short[word] : word.replace(/^([a-z])\./, "$1"),
  );
}

// A number must be whole, so that Eq. (3) does not find Eq. (30). A word may be just begun.
const fits = (typed, word = "") => (/\d/.test(typed) ? word === typed : word.startsWith(typed));

const statements = all("#ledger .statement").map((row) => ({
  row,
  names: [row.id, ...all("dt", row).map((term) => term.textContent)].map(wordsOf),
  words: wordsOf(
    all("summary > span, dd", row)
      .map((part) => part.textContent)
      .join(" "),
  ),
}));

// A name such as "Theorem 3.4" finds that statement and our forms of it, not all that cite it.
// "Erratum 9" finds the statements that it is about.
function matching(query) {
  const typed = wordsOf(query);
  const named = statements.filter(({ names }) =>
    names.some((name) =>
      name.some((_, from) => typed.every((word, at) => fits(word, name[from + at]))),
    ),
  );
  if (named.length && typed.some((word) => /\d/.test(word))) return named;
  const mentions = ({ words }) => typed.every((word) => words.some((other) => fits(word, other)));
  return statements.filter(mentions);
}

function filterLedger(verdict = document.querySelector(".filters [aria-pressed=true]").value) {
  for (const button of all(".filters button")) button.ariaPressed = button.value === verdict;
  const found = matching(byId("search").value).map(({ row }) => row);
  const shown = found.filter(
    (row) =>
      [row.dataset.verdict, ""].includes(verdict) &&
      (!byId("in-lean").checked || row.querySelector(".formal")),
  );
  for (const { row } of statements) row.hidden = !shown.includes(row);
  const filtered = byId("search").value && found.length > shown.length;
  byId("found").textContent =
    `${shown.length} of ${statements.length} statements.` +
    (filtered ? ` The filters hide ${found.length - shown.length} more that match.` : "");
  return shown;
}

function reveal(hash) {
  const target = byId(hash.slice(1));
  if (!target?.matches("details")) return;
  if (target.hidden) {
    byId("search").value = "";
    byId("in-lean").checked = false;
    filterLedger("");
  }
  target.open = true;
  target.scrollIntoView();
}

function markSection() {
  const links = all("nav a");
  const current = links.findLast(
    (link) => byId(link.hash.slice(1)).getBoundingClientRect().top < innerHeight / 3,
  );
  for (const link of links) link.ariaCurrent = link === current ? "location" : null;
}

byId("search").addEventListener("input", () => {
  filterLedger();
  document.querySelector(".filters").scrollIntoView();
});
byId("search").addEventListener("keydown", ({ key }) => {
  const [first] = key === "Enter" ? filterLedger() : [];
  if (first) reveal(`#${first.id}`);
});
byId("in-lean").addEventListener("input", () => filterLedger());
for (const button of all(".filters button"))
  button.addEventListener("click", () => filterLedger(button.value));

// A second click on the same link changes no hash, so clicks are heard too.
addEventListener("click", ({ target }) =>
  reveal(target.closest("a[href^='#']")?.getAttribute("href") ?? ""),
);
addEventListener("hashchange", () => reveal(location.hash));
addEventListener("load", () => reveal(location.hash));
addEventListener("scroll", markSection, { passive: true });

byId("theme").addEventListener("click", () => {
  const { dataset } = document.documentElement;
  const dark = dataset.theme
    ? dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
});

for (const box of all(".dependencies a")) {
  const links = all(`[data-ends~="${box.getAttribute("href").slice(1)}"]`);
  for (const [event, on] of Object.entries({
    mouseenter: true,
    focus: true,
    mouseleave: false,
    blur: false,
  })) {
    box.addEventListener(event, () => links.forEach((link) => link.classList.toggle("traced", on)));
  }
}

filterLedger();
