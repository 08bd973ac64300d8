"""How likely it is that an author meant a step, given that it holds.

Most wrong steps can be made to hold in several ways. What was meant is the step that is shortest
to describe: its two sides are made of the same quantities, its numbers are small, and nothing in
it is pointless. A slip spoils that, and a repair that works by coincidence does not restore it.
"""

from collections.abc import Callable
from itertools import pairwise
from math import log2

from derive.expr.tree import Expr, Op
from derive.repair.forms.tidy import is_pointless, is_untidy
from derive.repair.tree import TOTALS, narrowings, unsigned

GREATEST_GAIN = 0.8  # bounds how far the search must look beyond its first find


Magnitude = Callable[[Expr], str | None]  # the same for parts that are equal but for their sign


def surprise(written: Expr, corrected: Expr, other: Expr, magnitude: Magnitude) -> float:
    """Zero for a repair that makes the step much more natural, and more the less it does."""
    gain = _length(written, other, magnitude) - _length(corrected, other, magnitude)
    before, after = (sum(map(is_untidy, side.walk())) for side in (written, corrected))
    # A line that is already unfinished, such as 3/6 + 1/6, may well become more so.
    gain += 0.3 * (max(0, before - after) if before else -after)
    return max(0, GREATEST_GAIN - gain)


def _length(side: Expr, other: Expr, magnitude: Magnitude) -> float:
    """Of the step's description, on the scale of a slip's rarity."""
    nodes = [node for node in (*side.walk(), *other.walk()) if node.op is not Op.NEG]
    quantities = {magnitude(node) or node for node in nodes}  # however often each is written
    # A number that stands alone is a result, which may be of any size.
    within = (arg for node in nodes if node.op is not Op.RELATION for arg in node.args)
    numbers = (node.rational or 0 for node in map(unsigned, within) if node.op is Op.NUMBER)
    # The 2x − 2 in 2x − 2 + 3x is the other side's 2(x − 1).
    sums = (node.args for node in nodes if node.op is Op.ADD and len(node.args) > 2)
    neighbours = {magnitude(a + b) for terms in sums for a, b in pairwise(terms)}
    terms = map(unsigned, side.args if side.op is Op.ADD else ())
    denominators = {t.args[1] for t in terms if t.op is Op.DIV and t.rational is not None}
    return (
        0.15 * (len(quantities) - len(neighbours & quantities))
        + 0.15 * sum(log2(min(max(value, 1), 9) / 4) for value in numbers)
        + 0.3 * len(side.unknowns ^ other.unknowns)
        - 0.4 * len(side.unknowns | other.unknowns)  # without one of its names, it is another step
        - 0.4 * _balance(side, other, magnitude)
        + 0.4 * max(len(denominators), 1)  # a common one is kept
        + 0.7 * sum(map(is_pointless, nodes))
    )


def _balance(one: Expr, other: Expr, magnitude: Magnitude) -> int:
    """One if an equation is the other with both sides scaled alike, and one if shifted alike."""
    if not one.op is other.op is Op.RELATION:
        return 0
    (a, b), (c, d) = one.args, other.args
    pairs = ((a / b, c / d), (a - b, c - d))
    return sum(magnitude(x) == (magnitude(y) or "") for x, y in pairs)


def is_by_chance(written: Expr, corrected: Expr, other: Expr, magnitude: Magnitude) -> bool:
    """Where only the insides of two integrals or limits differ, those are meant to be equal."""
    if not other.has(*TOTALS):
        return False
    if other.has(Op.INTEGRAL):
        written, corrected = (side.transform(_as_integral) for side in (written, corrected))
    *outer, (inner, _) = narrowings(written, other)
    if inner.has(*TOTALS) or not any(p.op in TOTALS and p.args[2] == q.args[2] for p, q in outer):
        return False
    *_, (a, b) = narrowings(corrected, other)
    return a.has(*TOTALS) or magnitude(a) != magnitude(b)


def _as_integral(node: Expr) -> Expr:
    if node.op is not Op.BETWEEN:
        return node
    body, variable, over = node.args
    return Expr(Op.INTEGRAL, (Expr(Op.DERIVATIVE, (body, variable)), variable, over))
