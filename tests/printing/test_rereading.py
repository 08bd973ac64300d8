"""What is printed as LaTeX means the same when it is read back."""

import random

from derive.engine import decide
from derive.expr.context import Context
from derive.expr.printing import to_latex
from derive.expr.tree import (
    ONE,
    TWO,
    ZERO,
    Expr,
    Op,
    function,
    number,
    relation,
    summation,
    symbol,
)
from derive.latex import Names, read_formula
from derive.model.outcome import Refuted

x, y, k, n, theta = map(symbol, "xyknθ")
NAMES = Names(values=frozenset("xyknθ"))
FORMS = (
    lambda a, b: a + b,
    lambda a, b: a - b,
    lambda a, b: a * b,
    lambda a, b: -a * b,
    lambda a, b: a * -b,
    lambda a, b: a / b,
    lambda a, b: -a,
    lambda a, b: a**2,
    lambda a, b: a**-1,
    lambda a, b: TWO**a,
    lambda a, b: function("exp", a),
    lambda a, b: function("sin", a),
    lambda a, b: function("abs", a),
    lambda a, b: Expr(Op.ROOT, (a, number(3))),
    lambda a, b: summation(a * k, k, ONE, n),
    lambda a, b: Expr(Op.DERIVATIVE, (a * x, x)),
    lambda a, b: Expr(Op.AT, (a, y, TWO)),
    lambda a, b: Expr(Op.CASES, (a, relation(x, ">", ZERO), b, relation(x, "≤", ZERO))),
)


def tree(generator, depth):
    if depth == 0 or generator.random() < 0.15:
        return generator.choice([x, y, k, theta, TWO, number(13), Expr(Op.MEMBER, (k,), "a")])
    return generator.choice(FORMS)(tree(generator, depth - 1), tree(generator, depth - 1))


def test_random_trees_keep_their_meaning():
    generator = random.Random(0)
    for _ in range(80):
        expr = tree(generator, 3)
        again = read_formula(to_latex(expr), NAMES)
        assert not isinstance(decide(relation(expr, "=", again), Context()), Refuted), to_latex(
            expr
        )
