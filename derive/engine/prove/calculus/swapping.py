"""Change the order of two integrals, over a bounded rectangle or half of a square."""

from derive.engine.prove.logic.continuity import is_continuous
from derive.engine.prove.logic.polynomials import atoms, linear
from derive.engine.prove.logic.setting import INFINITIES, Setting
from derive.expr.substitution import substitute
from derive.expr.tree import ZERO, Expr, Op


def swapped(outer: Expr, setting: Setting) -> Expr | None:
    """None unless the integrand is continuous up to the edges, as Fubini's theorem asks."""
    y, setting = setting.new_variable(outer.args[1], outer)
    body, whole = substitute(outer.args[0], {outer.args[1]: y}), outer.args[2]
    inner = next((atom for atom in atoms(body) if atom.op is Op.INTEGRAL), None)
    parts = inner and linear(body, inner)
    if inner is None or not parts or parts[1] != ZERO or inner.args[2].op is not Op.RANGE:
        return None
    x, setting = setting.new_variable(inner.args[1], body)
    f = parts[0] * substitute(inner.args[0], {inner.args[1]: x})
    if (ranges := _ranges(whole, inner.args[2], x, y)) is None:
        return None
    for variable, (low, high) in ((x, ranges[0].args), (y, whole.args)):
        if low in INFINITIES or high in INFINITIES or not setting.is_ordered(low, high):
            return None
        setting = setting.between(variable, low, high, closed=True)
    if not (is_continuous(f, x, setting) and is_continuous(f, y, setting)):
        return None
    return Expr(Op.INTEGRAL, (Expr(Op.INTEGRAL, (f, y, ranges[1])), x, ranges[0]))


def _ranges(outer: Expr, inner: Expr, x: Expr, y: Expr) -> tuple[Expr, Expr] | None:
    """That of x, and then that of y given x."""
    low, high = outer.args
    if y.key not in inner.unknowns:
        return inner, outer
    if inner.args == (low, y):
        return outer, outer.with_args((x, high))
    return (outer, outer.with_args((low, x))) if inner.args == (y, high) else None
