"""The mutants: Cosmic Ray's operators, applied one at a time."""

import re
from dataclasses import dataclass
from pathlib import Path

import parso
from cosmic_ray.ast import ast_nodes
from cosmic_ray.mutating import mutate_code
from cosmic_ray.operators.provider import OperatorProvider

FOLDERS = ("spec", "reference", "optimized")

# Cosmic Ray also swaps every operator for every other. Most of those, such as `^` for `+` on
# floats, die at once and would flatter the figure, so only the likely slips are kept.
OPERATORS = re.compile(
    r"""ReplaceBinaryOperator_(Add_Sub|Sub_Add|Mul_Div|Mul_Add|Div_Mul|Div_FloorDiv|FloorDiv_Div
        |Mod_FloorDiv|Pow_Mul|LShift_RShift|RShift_LShift|BitAnd_BitOr)
    |ReplaceComparisonOperator_(Lt_LtE|LtE_Lt|Gt_GtE|GtE_Gt|Eq_NotEq|NotEq_Eq|Is_IsNot|IsNot_Is)
    |ReplaceUnaryOperator_Delete_\w+|Replace\w+With\w+
    |AddNot|NumberReplacer|ExceptionReplacer|ZeroIterationForLoop""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Mutant:
    file: str
    line: int
    function: str
    operator: str
    occurrence: int

    def source(self, root: Path) -> str:
        operator = OperatorProvider()[self.operator]()
        return mutate_code((root / self.file).read_text("utf-8"), operator, self.occurrence)

    def name(self, root: Path) -> str:
        """Its function and its changed line, which outlast edits elsewhere in the file."""
        changed = " ".join(self.source(root).splitlines()[self.line - 1].split())
        return f"{self.file} {self.function}: {changed}"


def all_mutants(root: Path, patterns=tuple(f"{folder}/*.py" for folder in FOLDERS)) -> list[Mutant]:
    provider, found = OperatorProvider(), []
    for path in sorted(path for pattern in patterns for path in root.glob(pattern)):
        file = path.relative_to(root).as_posix()
        nodes = list(ast_nodes(parso.parse(path.read_text("utf-8"))))
        for name in filter(OPERATORS.fullmatch, provider):
            positions = provider[name]().mutation_positions
            places = [(node, line) for node in nodes for (line, _), _ in positions(node)]
            for occurrence, (node, line) in enumerate(places):
                if node == "*" and node.parent.type == "parameters":
                    continue  # The mark of keyword-only parameters is no product.
                scope = node.search_ancestor("funcdef", "classdef")
                function = scope.name.value if scope else "module"
                found.append(Mutant(file, line, function, name, occurrence))
    return found
