"""The values of limits, integrals and series, which need not be numbers."""

from collections.abc import Sequence

from derive.engine.prove.logic.setting import INFINITIES, Setting
from derive.engine.prove.lowering import differentiate
from derive.expr.shapes import ShapeError
from derive.expr.tree import INFINITY, Expr, Op, add

NO_VALUE = Expr(Op.CONSTANT, name="no value")


def is_finite(value: Expr) -> bool:
    return value != NO_VALUE and value not in INFINITIES


def infinity(sign: int) -> Expr:
    return INFINITY if sign > 0 else -INFINITY


def negative(value: Expr) -> Expr:
    if value in INFINITIES:
        return infinity(-1 if value == INFINITY else 1)
    return value if value == NO_VALUE else -value


def total(values: Sequence[Expr | None]) -> Expr | None:
    """The sum of the parts of one integral or series; None if a part is not known."""
    known = [value for value in values if value is not None]
    if len(known) < len(values):
        return None
    others = {value for value in known if not is_finite(value)}
    return add(known) if not others else others.pop() if len(others) == 1 else NO_VALUE


def are_equal(a: Expr, b: Expr, setting: Setting) -> bool:
    if is_finite(a) and is_finite(b):
        return a == b or setting.algebra.is_zero(a - b)
    return a == b != NO_VALUE


def slope(expr: Expr, x: Expr, setting: Setting) -> Expr:
    wanted = Expr(Op.DERIVATIVE, (expr.transform(_unbarred), x))
    try:
        return differentiate(wanted, setting.context)
    except ShapeError:
        return wanted


def _unbarred(node: Expr) -> Expr:
    """log|u| as half of log u², whose derivative needs no cases."""
    match node:
        case Expr(Op.FUNCTION, (Expr(Op.FUNCTION, (inner,), "abs"),), "log"):
            return node.with_args((inner**2,)) / 2
    return node
