"""Statements in LaTeX, put to the symbolic provers alone: evaluation would hide a false proof."""

import pytest

from derive.engine.prepare import prepare
from derive.engine.prove.provers import by_algebra
from derive.expr.context import Context, Declaration, Shape, Trait
from derive.expr.shapes import infer_shapes
from derive.expr.tree import ONE, symbol
from derive.latex import Names, read_formula
from derive.model.budget import time_limit

n, p = symbol("n"), symbol("p")


def declared(letters, shape=(ONE, ONE), *traits):
    return {letter: Declaration(Shape(*shape), frozenset(traits)) for letter in letters}


SETTINGS = {
    "numbers": {},
    "matrices": {
        **declared("ABC", (n, n)),
        **declared("XU", (n, p)),
        **declared("abuvxy", (n, ONE)),
        **declared("w", (p, ONE)),
        **declared("SR", (n, n), Trait.POSITIVE_DEFINITE),
        **declared("Q", (n, n), Trait.ORTHOGONAL),
        **declared("D", (n, n), Trait.DIAGONAL),
        **declared("t"),
    },
    "chance": {
        **declared(["X", "Y", "Z", "X_"], (ONE, ONE), Trait.RANDOM),
        **declared("v", (n, ONE), Trait.RANDOM),
        **declared("M", (n, n)),
    },
}


@pytest.fixture
def proves():
    def attempt(text, setting="numbers"):
        """Facts stand before the statement, each followed by two semicolons."""
        declarations = SETTINGS[setting]
        names = Names(functions=frozenset("fg"), values=frozenset(declarations))
        parts = [read_formula(part, names) for part in text.split(";;")]
        (*facts, statement), context = infer_shapes(parts, Context(declarations))
        with time_limit(60):
            problem = prepare(statement, context.assuming(*facts))
            return by_algebra(problem.statement, problem.context) is not None

    return attempt
