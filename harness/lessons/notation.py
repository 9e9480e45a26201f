"""The statements' symbols in words, and their LaTeX as a line of plain text."""

import re
import unicodedata

from paybid.spec.statements import Statement

SYMBOLS = {
    "M": "the units that you want",
    "K": "the units for sale",
    "T": "the number of rounds",
    "t": "a round",
    "s": "a round, in a sum over the past",
    "ε": "the tick: bids are its multiples",
    "α": "the weight on payments: 1 counts profit, 0 value alone",
    "v": "your values, one for each unit; also called a context",
    "b": "your bids, one for each unit",
    "ℓ": "a unit, and its layer of the graph",
    "j": "a unit",
    "W": "the running total of the values",
    "B": "the running total of the bids",
    "ℬ": "the strategies: the bids that do not overbid",
    "V": "the value of the units won",
    "P": "the payment",
    "U": "utility",
    "β": "the rivals' bids; with (j), the j-th lowest of their top K",
    "e": "an edge of the graph",
    "u": "a node; an edge leads from u to w",
    "w": "the node where an edge ends",
    "p": "a path from the source to the sink",
    "𝒫": "the paths; with u, those from that node on",
    "E": "a set of edges: those of one context v, or else of all",
    "Ē": "the number of edges when every value is 1",
    "A": "the number of pairs of a unit and a bid",
    "C": "the path cover: a list with one path through each edge",
    "ω": "the weight of an edge e or a path p; with a hat, its estimate",
    "x": "the slope of an edge's weight in its unit's value; with a hat, summed and scaled",
    "y": "the intercept of an edge's weight; with a hat, summed and scaled",
    "η": "the learning rate",
    "γ": "this round's learning rate over the last round's",
    "φ": "an edge's chance, from the node where it starts",
    "Γ": "the total weight of all ways on from a node",
    "Φ": "Hedge's potential: the log of the paths' mean weight, over η",
    "q": "the chance of playing an edge, before the context is drawn",
    "L": "the log of the number of bids on the grid",
    "ρ": "the budget for each unit and round",
    "λ": "the extra weight on payments that paces the budget",
    "ζ": "the step size of λ",
    "τ": "the last round before the budget stops the bids",
    "δ": "the chance of exploring",
    "π": "a policy: one strategy for each context",
    "Π": "all policies",
    "Δ": "how far a strategy's mean utility is behind the best one's",
    "R_P": "a bound on the regret of the learner that bids (the primal)",
    "R_D": "a bound on the regret of λ (the dual)",
    "OPT": "what the best policy earns; with nb, if it has no budget",
    "Reg": "regret: what the best policy earns, less what you do",
    "𝔼": "the expectation",
    "ℙ": "a chance; with a hat or a tilde, the one that Hedge gives",
    "𝟙": "1 if what follows is true, and otherwise 0",
    "≲": "at most a constant times",
    "∝": "in proportion to",
    "Ω": "at least a constant times",
}
_LOWER_BOUND = {
    "c": "the rivals' low price",
    "γ": "their high price over their low one",
    "δ": "the tilt of the coin that picks the rivals' price",
    "Δ": "a bid's regret in one round, with the coin tilted up (+) or down (−)",
    "l": "the least bid that beats rivals at 0",
    "m": "the lesser of the coin's two chances, before the tilt",
}
LOCAL_SYMBOLS = {
    "assumption-1": {"x": "the number of units won"},
    "table-1": {"c": "η/(1+α)", "R": "the spread of the best strategy's lead over b in one round"},
    **{f"eq-{n}": {"s": "the running total of the bids, at a node"} for n in (4, 5, 7, 19)},
    **{
        f"eq-{n}": {"p": "a path; p(e) is the edge's chance in the context v' that was drawn"}
        for n in (14, 15, 32)
    },
    **dict.fromkeys(("eq-34", "theorem-3.5-on-grid", "theorem-3.5-any-grid"), _LOWER_BOUND),
}
"""The letters that have another meaning in one statement."""

SIGNS = {
    **{"le": "≤", "ge": "≥", "lesssim": "≲", "propto": "∝", "to": "→", "in": "∈", "ni": "∋"},
    **{"sum": "Σ", "prod": "Π", "cdot": "·", "dots": "…", "ell": "ℓ", "prime": "'", "mid": "|"},
    **{"exists": "∃", "forall": "∀", "langle": "⟨", "rangle": "⟩", "lambda": "λ"},
    "partial": "∂",
    **{"quad": "\u2003", "qquad": "\u2003", "left": "", "right": "", ",": " ", ";": " "},
    **{name: f" {name} " for name in ("log", "ln", "exp", "max", "min", "arg")},
}
LETTERS = {
    **{r"\mathbb{E}": "𝔼", r"\mathbb{P}": "ℙ", r"\mathbb{1}": "𝟙"},
    **{r"\mathcal{B}": "ℬ", r"\mathcal{P}": "𝒫"},
}
FONTS = "text|mathrm"
ACCENTS = {"hat": "\u0302", "tilde": "\u0303", "bar": "\u0304"}
GROUP = r"\{([^{}]*)\}"
ATOM = r"\d+|.(_\w)?|\|[^|]*\||\([^()]*\)"


def _sign(command: re.Match[str]) -> str:
    name = command[1]
    if name in SIGNS:
        return SIGNS[name]
    try:
        return unicodedata.lookup(f"GREEK {'SMALL' if name.islower() else 'CAPITAL'} LETTER {name}")
    except KeyError:
        return command[0]


def _accented(found: re.Match[str]) -> str:
    return (found[2] or found[3]) + ACCENTS[found[1]]


def _bracketed(text: str) -> str:
    text = text.strip()
    return text if re.fullmatch(ATOM, text) else f"({text})"


def _fraction(found: re.Match[str]) -> str:
    text = f"{_bracketed(found[1])}/{_bracketed(found[2])}"
    ends_its_term = re.match(r" *($|[-+,≤≥=)\]])", found.string[found.end() :])
    return text if ends_its_term else f"({text})"


def with_letters(latex: str) -> str:
    """A letter in a font of its own as one character, so that 𝔼 never shows as E."""
    return re.sub(r"\\math(bb|cal)\{.\}", lambda found: LETTERS[found[0]], latex)


def as_text(latex: str) -> str:
    """For the part of LaTeX that the statements use. Groups are rewritten from the inside out."""
    text = re.sub(r"\\([A-Za-z]+|[,;])", _sign, with_letters(latex))
    text = re.sub(r"\\(hat|tilde|bar)(?: ?(\w)|\{(\w)\})", _accented, text)
    previous = None
    while text != previous:
        previous = text
        text = re.sub(rf"\\(?:{FONTS}){GROUP}", r"\1", text)
        text = re.sub(rf"\\sqrt(?:{GROUP}| (\w))", lambda m: f"√{_bracketed(m[1] or m[2])}", text)
        text = re.sub(rf"([_^]){GROUP}", lambda m: m[1] + _bracketed(m[2]), text)
        text = re.sub(r"\\frac(\w)(\w)", r"\\frac{\1}{\2}", text)
        text = re.sub(rf"\\frac{GROUP}{GROUP}", _fraction, text)
    text = re.sub(r"(?<=[(\[]) +| +(?=[)\]_])", "", re.sub(" +", " ", text))
    return re.sub(" ?\u2003 ?", "   ", text).replace("^'", "'").strip()


def letters_in(latex: str) -> set[str]:
    """The symbols of a formula, without its words and operators."""
    bare = re.sub(r"\\text\{.*?\}|\{nb\}|\\(sum|prod|log|exp|max|min|arg)(?![a-z])", " ", latex)
    text = as_text(bare.replace(r"\bar E", "Ē"))
    return set(re.findall(r"OPT|Reg|R_[PD]|[^\W\d_]|[𝟙≲∝]", text))


def symbols_in(statement: Statement) -> dict[str, str]:
    prose = " ".join([statement.says, statement.reading, *statement.hypotheses])
    words = set(re.findall(r"R_[PD]|'s|[A-Za-z]+(?:\.\d)?|.", prose.replace("MT", "M T")))
    # A sentence may use these Latin letters in a sense of its own, which it then explains.
    used = letters_in(statement.formula) | words - set("ACRcemjpqsuwxy")
    meanings = SYMBOLS | LOCAL_SYMBOLS.get(statement.id, {})
    return {symbol: meaning for symbol, meaning in meanings.items() if symbol in used}


def paper_name(statement: str) -> str:
    """An id as the paper would write it: "Lemma C.1", "Eq. (3)". What we add to it follows."""
    found = re.fullmatch(r"([a-z]+)-((?:[a-z]\.)?[\d.]+)(?:-(.+))?", statement)
    if not found:
        return "OPT" + statement[3:] if statement.startswith("opt") else statement.capitalize()
    family, number, ours = found.groups()
    name = f"Eq. ({number})" if family == "eq" else f"{family.capitalize()} {number.upper()}"
    return f"{name}, {ours.replace('-', ' ')}" if ours else name
