"""What must hold for a real expression to be defined."""

from collections.abc import Iterator

from derive.expr.functions import about
from derive.expr.tree import BINDERS, ZERO, Expr, Op, relation

# Their parts are not evaluated at the point itself, or not always.
_SHIELDS = BINDERS | {Op.CASES, Op.INDICATOR, Op.OPERATOR, Op.PROBABILITY, Op.AND, Op.OR}
_PARTIAL = frozenset((Op.DIV, Op.FUNCTION, Op.ROOT, Op.POW))


def requirements(expr: Expr) -> list[Expr]:
    return list(dict.fromkeys(fact for fact in _required(expr, set()) if fact.unknowns))


def _required(expr: Expr, seen: set[Expr]) -> Iterator[Expr]:
    if expr.ops.isdisjoint(_PARTIAL) or expr in seen:
        return
    seen.add(expr)
    if expr.op in (Op.SUM, Op.PRODUCT):
        body, index, over = expr.args
        yield from (Expr(Op.FORALL, (fact, index, over)) for fact in _required(body, set()))
    if expr.op in _SHIELDS:
        return
    for part in expr.args:
        if part.args:
            yield from _required(part, seen)
    if expr.op not in _PARTIAL:
        return
    match expr:
        case Expr(Op.DIV, (_, bottom)):
            yield relation(bottom, "≠", ZERO)
        case Expr(Op.FUNCTION, arguments):
            yield from (fact for argument in arguments for fact in about(expr).domain(argument))
        case Expr(Op.ROOT, (x, degree)) if (n := degree.rational) and n % 2 == 0:
            yield relation(x, "≥", ZERO)
        case Expr(Op.POW, (x, exponent)) if (k := exponent.rational) and k.denominator > 1:
            yield relation(x, "≥" if k > 0 else ">", ZERO)
