"""The value of a definite integral in one variable.

Handles: proper and improper integrals, with corners, pieces and poles inside the range.
Method: split at those; then match a family, or find an antiderivative that is continuous
throughout and take its limits at the ends; or show by its expansion that an end runs away.
Owes: nothing.
Misses: a corner or a pole whose place in the range is not known.
"""

from collections.abc import Callable, Iterator

from derive.engine.calculus import families
from derive.engine.calculus.limits import limit, runaway
from derive.engine.calculus.terms import Splitter
from derive.engine.calculus.values import infinity, negative, total
from derive.engine.logic.continuity import is_continuous
from derive.engine.logic.literals import SIGNS, literal
from derive.engine.logic.polynomials import atoms, whole_exponent
from derive.engine.logic.setting import INFINITIES, Setting
from derive.model.expr import PI, ZERO, Expr, Op, function
from derive.model.substitution import substitute

Primitive = Callable[[Expr, Expr, Setting], Expr | None]

MAX_QUARTERS = 8

_CORNERS = ("abs", "sign", "min", "max")


def integral(
    body: Expr, x: Expr, low: Expr, high: Expr, setting: Setting, primitive: Primitive
) -> Expr | None:
    """`setting` knows nothing of x."""
    if not setting.is_ordered(low, high):
        if not setting.is_ordered(high, low):
            return _either_way(body, x, low, high, setting, primitive)
        value = integral(body, x, high, low, setting, primitive)
        return value and negative(value)
    inside = setting.between(x, low, high, closed=False)
    for point in _breaks(body, x, inside):
        if _precedes(low, point, setting) and _precedes(point, high, setting):
            pieces = ((low, point), (point, high))
            return total([integral(body, x, *ends, setting, primitive) for ends in pieces])
    if any(node.op in (Op.CASES, Op.INDICATOR) or node.name in _CORNERS for node in body.walk()):
        body = inside.algebra.simplified(body)
    if not is_continuous(body, x, inside):
        return None
    if (value := families.integral(body, x, low, high, setting)) is not None:
        return value
    if (value := _divergence(body, x, low, high, setting)) is not None:
        return value
    found = primitive(body, x, inside)
    if found is None or not is_continuous(found, x, inside):
        return None
    return across(found, x, low, high, setting)


def across(f: Expr, x: Expr, low: Expr, high: Expr, setting: Setting) -> Expr | None:
    """f(high) − f(low), each approached from between them."""
    top, bottom = limit(f, x, high, (-1,), setting), limit(f, x, low, (1,), setting)
    return total([top, bottom and negative(bottom)])


def _precedes(a: Expr, b: Expr, setting: Setting) -> bool:
    return a in INFINITIES or b in INFINITIES or setting.holds(b - a, ">")


def _either_way(
    body: Expr, x: Expr, a: Expr, b: Expr, setting: Setting, primitive: Primitive
) -> Expr | None:
    ranges = [setting.between(x, *ends, closed=True) for ends in ((a, b), (b, a))]
    if not all(is_continuous(body, x, inside) for inside in ranges):
        return None
    found = primitive(body, x, setting)
    if found is None or not all(is_continuous(found, x, inside) for inside in ranges):
        return None
    return substitute(found, {x: b}) - substitute(found, {x: a})


def _divergence(body: Expr, x: Expr, low: Expr, high: Expr, setting: Setting) -> Expr | None:
    if not _precedes(low, high, setting):
        return None
    is_bounded = low not in INFINITIES and high not in INFINITIES
    if is_bounded and is_continuous(body, x, setting.between(x, low, high, closed=True)):
        return None
    ends = [runaway(body, x, low, 1, setting), runaway(body, x, high, -1, setting)]
    if not any(ends):
        return None
    return total([None if sign is None else infinity(sign) if sign else ZERO for sign in ends])


def _breaks(body: Expr, x: Expr, inside: Setting) -> Iterator[Expr]:
    """Points at which the integrand may have a corner, a jump or a pole."""
    for expr in dict.fromkeys(_critical(body)):
        if x.key not in expr.unknowns or 0 not in inside.algebra.signs(expr):
            continue
        if (line := Splitter(x, inside).line(expr)) and inside.holds(line[0], "≠"):
            yield inside.algebra.simplified(-line[1] / line[0])
        else:
            roots = inside.points([literal(expr, "=")]) or ()
            yield from (root.value for root in roots if root.is_root and root.value)
            yield from _quarter_turns(expr, x, inside)


def _quarter_turns(expr: Expr, x: Expr, inside: Setting) -> Iterator[Expr]:
    """The zeros of `expr` at which one of its angles is a multiple of π/2."""
    for wave in (atom for atom in atoms(expr) if atom.name in ("sin", "cos")):
        if (line := Splitter(x, inside).line(wave.args[0])) and line[0].rational:
            for k in range(-MAX_QUARTERS, MAX_QUARTERS + 1):
                point = inside.algebra.simplified((PI * k / 2 - line[1]) / line[0])
                if inside.algebra.is_zero(substitute(expr, {x: point})):
                    yield point


def _critical(body: Expr) -> Iterator[Expr]:
    for node in body.walk():
        match node:
            case Expr(Op.DIV, (_, inner)) | Expr(Op.FUNCTION, (inner,), "abs" | "sign"):
                yield inner
            case Expr(Op.FUNCTION, (angle,), "tan" | "sec" | "cot" | "csc" as name):
                yield function("cos" if name in ("tan", "sec") else "sin", angle)
            case Expr(Op.FUNCTION, (a, b), "min" | "max"):
                yield a - b
            case Expr(Op.RELATION, (a, b), name) if name in SIGNS:
                yield a - b
            case Expr(Op.RELATION, (a, Expr(Op.INTERVAL, ends))):
                yield from (a - end for end in ends if end not in INFINITIES)
            case Expr(Op.POW, (base, _)) if (whole_exponent(node) or 0) < 0:
                yield base
