"""Corrupting any one operator or constant of a formula or a rate turns the ledger red."""

import ast
import inspect
import re
import sys
from copy import deepcopy
from functools import cache

import pytest

from paybid.proofs_checks.engine import ledger
from paybid.proofs_checks.engine.registry import all_checks
from paybid.spec import formulas, rates

SWAPS = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.Pow: ast.Mult,
    ast.USub: ast.UAdd,
    ast.LtE: ast.Lt,
    ast.GtE: ast.Gt,
}
FUNCTIONS = [
    function
    for module in (formulas, rates)
    for _, function in inspect.getmembers(module, inspect.isfunction)
    if function.__module__ == module.__name__
]


def corrupt(node):
    """Change this one node, if it is an operator, a number or a logarithm."""
    if isinstance(node, ast.BinOp | ast.UnaryOp):
        node.op = SWAPS[type(node.op)]()
    elif isinstance(node, ast.Compare):
        node.ops = [SWAPS[type(node.ops[0])]()]
    elif isinstance(node, ast.Constant) and type(node.value) is int:
        node.value += 1
    elif isinstance(node, ast.Attribute) and node.attr == "log":
        node.attr = "log2"


def mutants(function):
    """The source of each corrupted version."""
    [tree] = ast.parse(inspect.getsource(function)).body
    for argument in tree.args.args:
        argument.annotation = None
    tree.returns = None
    for place in range(len(list(ast.walk(tree)))):
        mutant = deepcopy(tree)
        corrupt(list(ast.walk(mutant))[place])
        if ast.dump(mutant) != ast.dump(tree):
            yield ast.unparse(mutant)


@cache
def source(code):
    return inspect.getsource(code)


def likeliest_first(function):
    """All checks, led by those that name the function; proofs first, as they are quick."""
    call = re.compile(rf"\b(formulas|rates)\.{function.__name__}\b")
    return sorted(
        all_checks(),
        key=lambda check: (
            not call.search(source(inspect.getmodule(check.function))),
            not call.search(source(check.function)),
            check.kind != "proved",
        ),
    )


def clear_caches():
    for name, module in list(sys.modules.items()):
        if name.startswith(("paybid.reference", "paybid.proofs_checks", "paybid.experiments")):
            for value in vars(module).values():
                if inspect.isfunction(getattr(value, "__wrapped__", None)):
                    getattr(value, "cache_clear", lambda: None)()


def first_to_fail(checks, function, mutant):
    namespace, original = {}, function.__code__
    exec(mutant, namespace)
    clear_caches()
    # Swapping the code reaches every module that has imported the function by name.
    function.__code__ = namespace[function.__name__].__code__
    try:
        return next((check for check in checks if ledger.attempt(check).failure), None)
    finally:
        function.__code__ = original
        clear_caches()


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)
def test_some_check_fails_on_every_corruption(function):
    checks, corrupted = likeliest_first(function), list(mutants(function))
    assert corrupted
    for mutant in corrupted:
        failed = first_to_fail(checks, function, mutant)
        assert failed, f"no check notices this:\n{mutant}"
        checks = [failed, *(check for check in checks if check is not failed)]
