"""Relate definite integrals to one another without finding their values.

Handles: splitting and reversing ranges, a change of variable or of order, and integration by parts.
Method: ranges are measured from one origin; a change of variable is guessed from the ends and the
integrands, and then checked; integrals over one range are added, and their sum is integrated.
Owes: each integral converges.
Misses: a change of variable that neither integrand shows.
"""

from collections.abc import Iterator
from itertools import permutations

from derive.engine.prove.calculus.evaluation import Evaluator
from derive.engine.prove.calculus.limits import limit
from derive.engine.prove.calculus.swapping import swapped
from derive.engine.prove.calculus.terms import TermSplitter
from derive.engine.prove.calculus.values import are_equal, slope
from derive.engine.prove.logic.continuity import is_continuous
from derive.engine.prove.logic.polynomials import atoms, linear, pointwise, replace_value
from derive.engine.prove.logic.setting import INFINITIES, Setting
from derive.engine.prove.lowering.parts import steps
from derive.expr.substitution import substitute
from derive.expr.tree import ONE, Expr, Op, add, function

MAX_INTEGRALS = 4
MAX_MAPS = 40

_CLASSIC = ("sin", "cos", "tan", "exp", "log", "sinh", "cosh")


def relate(gap: Expr, evaluator: Evaluator) -> str | None:
    """How `gap` is seen to be zero."""
    setting, found = evaluator.setting, _integrals(gap)
    if not 0 < len(found) <= MAX_INTEGRALS:
        return None
    if _splits(gap, setting):
        return "splitting the range"
    if (joined := _joined(gap, setting)) and any(
        setting.algebra.is_zero(form) for form in (joined, evaluator.within(joined))
    ):
        return "integration by parts"
    for node in found:
        if (other := swapped(node, setting)) and setting.algebra.is_zero(
            replace_value(gap, node, other)
        ):
            return "changing the order of integration"
    for kept, changed in permutations(found, 2):
        if _functions(changed) - _functions(kept):
            continue
        for other in _changes(changed, kept, setting):
            rest = replace_value(gap, changed, other)
            if setting.algebra.is_zero(rest) or _splits(rest, setting):
                return "a change of variable"
    return None


def _integrals(expr: Expr) -> list[Expr]:
    found = (n for n in pointwise(expr) if n.op is Op.INTEGRAL and n.args[2].op is Op.RANGE)
    return list(dict.fromkeys(found))


def _over(node: Expr, low: Expr, high: Expr) -> Expr:
    return node.with_args((*node.args[:2], Expr(Op.RANGE, (low, high))))


def _functions(integral: Expr) -> set[str]:
    """The unknown ones, which a change of variable may bring in but never removes."""
    body, x, _ = integral.args
    return {node.key for node in body.walk() if node.op is Op.CALL and x.key in node.unknowns}


def _splits(gap: Expr, setting: Setting) -> bool:
    """Whether it vanishes once every range is measured from one origin."""
    found = _integrals(gap)
    if len({node.args[2] for node in found}) < 2:
        return False
    # Nothing is known of the origin, so no range suggests a sign that another range lacks.
    origin, setting = setting.new_variable(found[0].args[1], gap)
    for node in found:
        low, high = node.args[2].args
        gap = replace_value(gap, node, _over(node, origin, high) - _over(node, origin, low))
    return setting.algebra.is_zero(gap)


def _joined(gap: Expr, setting: Setting) -> Expr | None:
    """With all its integrals and evaluation bars as one integral, if they share a range."""
    found = [a for a in atoms(gap) if a.op is Op.BETWEEN or a in _integrals(gap)]
    if len(found) < 2 or len({node.args[2] for node in found}) > 1:
        return None
    over = found[0].args[2]
    x, setting = setting.new_variable(found[0].args[1], gap)
    bodies = []
    for node in found:
        if (parts := linear(gap, node)) is None or parts[0].has(Op.INTEGRAL, Op.BETWEEN):
            return None
        body = substitute(node.args[0], {node.args[1]: x})
        if node.op is Op.BETWEEN:
            ranges = setting.spanning(x, over)  # which leave out the ends, where it may jump
            if any(steps(body)) or not all(is_continuous(body, x, part) for part in ranges):
                return None
            body = slope(body, x, setting)
        bodies.append(parts[0] * body)
        gap = parts[1]
    return gap + Expr(Op.INTEGRAL, (add(bodies), x, over))


def _changes(changed: Expr, kept: Expr, setting: Setting) -> Iterator[Expr]:
    """Integrals over the range of `kept` that equal `changed`."""
    x, setting = setting.new_variable(kept.args[1], changed, kept)
    body, u, (start, stop) = *changed.args[:2], changed.args[2].args
    low, high = kept.args[2].args
    if setting.is_ordered(high, low):
        low, high = high, low
    over = Expr(Op.RANGE, (low, high))
    ranges = setting.spanning(x, over)
    maps = dict.fromkeys(
        _maps(substitute(kept.args[0], {kept.args[1]: x}), x, kept, changed, setting)
    )
    for _, image in zip(range(MAX_MAPS), maps, strict=False):
        if not all(is_continuous(image, x, inside) for inside in ranges):
            continue
        ends = [limit(image, x, low, (1,), setting), limit(image, x, high, (-1,), setting)]
        for sign, targets in ((1, (start, stop)), (-1, (stop, start))):
            pairs = zip(ends, targets, strict=True)
            if all(end is not None and are_equal(end, target, setting) for end, target in pairs):
                rate, inner = slope(image, x, setting), substitute(body, {u: image})
                if all(_is_faithful(rate, inner, x, inside) for inside in ranges):
                    yield Expr(Op.INTEGRAL, (inner * rate * sign, x, over))


def _is_faithful(rate: Expr, inner: Expr, x: Expr, inside: Setting) -> bool:
    """A map that turns back may stray beyond the range, and must meet no pole there."""
    if not is_continuous(rate, x, inside):
        return False
    return inside.holds(rate, "≥") or inside.holds(rate, "≤") or is_continuous(inner, x, inside)


def _maps(body: Expr, x: Expr, kept: Expr, changed: Expr, setting: Setting) -> Iterator[Expr]:
    """Guesses at the other variable, in terms of x."""
    (a, b), (c, d) = kept.args[2].args, changed.args[2].args
    if not {a, b, c, d} & set(INFINITIES):
        stretch = setting.algebra.simplified((d - c) / (b - a))
        yield from (c + (x - a) * stretch, d - (x - a) * stretch)
    parts = [n for n in dict.fromkeys(pointwise(body)) if x.key in n.unknowns]
    yield from parts[1:]
    other = TermSplitter(changed.args[1], setting)
    for node in pointwise(changed.args[0]):
        if other.x.key in node.unknowns and (line := other.line(node)) and node != other.x:
            yield from (
                (part - line[1]) / line[0] for part in parts if TermSplitter(x, setting).line(part)
            )
    yield from (x, -x, ONE / x, x**2, *(function(name, x) for name in _CLASSIC))
    if not {a, c} & set(INFINITIES):
        yield x - a + c
