"""Random expressions keep their value through the normal form, and take only the signs it names."""

import random

import pytest

from derive.engine.evaluate import examine
from derive.engine.prepare import prepare
from derive.engine.prove.algebra import Algebra
from derive.expr.context import Context
from derive.expr.tree import ZERO, relation
from derive.latex import Names, read_formula
from derive.model.budget import BudgetSpent

NAMES = Names(functions=frozenset("f"), values=frozenset("xynm"))
LEAVES = ["x", "y", "x", "n", "1", "2", "3", "(-1)", "(1/2)", r"\pi", "a_1", "a_n"]
SHAPES = (
    r"""
(@ + @)|(@ - @)|(@ \cdot @)|\frac{@}{@}|(@)^2|(@)^3|(@)^{@}|(@)^{n}|\sqrt{@}|\sqrt[3]{@}|(@)^{3/2}
e^{@}|\log(@)|\sin(@)|\cos(@)|\tan(@)|\arctan(@)|\arcsin(@)|\tanh(@)|\max(@, @)|f(@)|\Gamma(@)
\lvert @ \rvert|\lfloor @ \rfloor|\operatorname{sgn}(@)|\binom{n}{m}|(@ + @)|(@ - @)|(@ \cdot @)
\begin{cases} @ & @ > 0 \\ @ & \text{otherwise} \end{cases}
\begin{cases} @ & @ = @ \\ @ & \text{otherwise} \end{cases}
""".strip()
    .replace("\n", "|")
    .split("|")
)
ENDS = ["0", "1", "2", "n", "m", "n+1", "n-1", "m+1"]
FACTS = [
    *("x > 0", "x < 0", r"x \ge 0", "y > 1", "x < y", "x + y = 1", r"y \in \{0, 1\}", "x = 0"),
    *(r"n \ge 0", r"n \ge 1", r"m \ge 1", r"m \le n", r"x y > 0", r"x \ne 0", "x^2 + y^2 = 1"),
]
INTEGERS = [r"n \in \mathbb{Z}", r"m \in \mathbb{Z}"]


def written(dice, depth, indices=""):
    if not depth:
        own = [s.replace("@", i) for i in indices for s in ("@", "a_@", "b_{@+1}", "a_{n-@}")]
        return dice.choice(own if own and dice.random() < 0.7 else LEAVES)
    if len(indices) < 2 and dice.random() < 0.25:
        index, ends = "ij"[len(indices)], [*ENDS, *indices, *(f"{i}+1" for i in indices)]
        sign = dice.choice([r"\sum", r"\sum", r"\prod"])
        low, high = dice.choice(["1", dice.choice(ends)]), dice.choice(["n", dice.choice(ends)])
        return f"({sign}_{{{index}={low}}}^{{{high}}} {written(dice, depth - 1, indices + index)})"
    first, *rest = dice.choice(SHAPES).split("@")
    return first + "".join(written(dice, dice.randrange(depth), indices) + r for r in rest)


def claims(seed):
    dice = random.Random(seed)
    expr = read_formula(written(dice, dice.choice([2, 3, 3, 4])), NAMES)
    facts = (read_formula(fact, NAMES) for fact in INTEGERS + dice.sample(FACTS, dice.randrange(4)))
    context = prepare(relation(expr, "=", ZERO), Context(facts=tuple(facts))).context
    algebra = Algebra(context)
    try:
        simple, signs = algebra.simplified(expr), algebra.signs(expr)
    except BudgetSpent:
        return
    yield relation(expr, "=", simple), context
    for sign, excluded in ((-1, "≥"), (0, "≠"), (1, "≤")):
        if sign not in signs:
            yield relation(expr, excluded, ZERO), context


@pytest.mark.parametrize("start", range(0, 100, 50))
def test_no_counterexample_to_a_normal_form(start):
    evidence = [
        (claim, examine(claim, context))
        for seed in range(start, start + 50)
        for claim, context in claims(seed)
    ]
    assert [claim for claim, found in evidence if found.counterexample] == []
    assert sum(found.agreed > 0 for _, found in evidence) > 25
