"""Reduce an inequality by algebra: factors, discriminants, squaring, cases and logarithms."""

from derive.engine.prove.logic.goal import Goal, Plans
from derive.engine.prove.logic.polynomials import (
    atoms,
    coefficients,
    linear,
    pointwise,
    replace_value,
)
from derive.expr.tree import TWO, ZERO, Expr, Op, add, function, relation


def by_factors(goal: Goal) -> Plans:
    setting = goal.setting
    factors = setting.algebra.factors(goal.expr)
    if [power for _, power in factors] == [1, 1]:
        return
    open_factors, zeros, sign = [], [], 1
    for factor, power in factors:
        if goal.strict and power > 0 and not setting.holds(factor, "≠"):
            zeros.append(factor)
        if power % 2 == 0 or setting.holds(factor, "≥"):
            continue
        if setting.holds(factor, "≤"):
            sign = -sign
        else:
            open_factors.append(factor)
    if any(factor not in open_factors for factor in zeros):
        return
    match open_factors:
        case [] if sign > 0:
            yield []
        case [factor]:
            yield [Goal(factor * sign, factor in zeros, setting)]
        case [first, second]:
            for side in (1, -1):
                yield [goal.but(first * side), goal.but(second * (side * sign))]


def by_discriminant(goal: Goal) -> Plans:
    """A parabola that opens upwards and does not cross; by turns, any quadratic form."""
    expr = goal.normal
    for atom in atoms(expr):
        match coefficients(expr, atom):
            case [c, b, a] | [c, Expr(Op.NUMBER, _, "0"), b, Expr(Op.NUMBER, _, "0"), a]:
                if not goal.setting.holds(a, "≤"):
                    yield [goal.weakly(a), goal.but(c), goal.but(a * c * 4 - b**2)]


def by_squaring(goal: Goal) -> Plans:
    expr = goal.normal
    for atom in atoms(expr):
        if _is_square_root(atom) and (parts := linear(expr, atom)):
            slope, rest = parts
            excess = slope**2 * atom**2 - rest**2
            if goal.setting.holds(slope, "≥"):
                yield [goal.but(excess)]
            else:
                yield [goal.weakly(rest), goal.but(-excess)]


def _is_square_root(atom: Expr) -> bool:
    if atom.op is Op.POW:
        return (power := atom.args[1].rational) is not None and power.denominator == 2
    return (atom.op is Op.ROOT and atom.args[1] == TWO) or _is_call(atom, "abs")


def _is_call(node: Expr, *names: str) -> bool:
    return node.op is Op.FUNCTION and node.name in names


def _is_corner(node: Expr) -> bool:
    return _is_call(node, "abs") or (_is_call(node, "min", "max") and len(node.args) == 2)


def by_cases(goal: Goal) -> Plans:
    corners = [node for node in pointwise(goal.expr) if _is_corner(node)]
    # A case holds at one outcome, so it must not be taken to hold under an expectation.
    if not corners or goal.expr.has(Op.EXPECTATION):
        return
    corner = corners[-1]
    a, b = corner.args if len(corner.args) == 2 else (corner.args[0], -corner.args[0])
    chosen = "≤" if corner.name == "min" else "≥"
    yield [
        Goal(
            replace_value(goal.expr, corner, value),
            goal.strict,
            goal.setting.assuming(relation(value, chosen, other)),
        )
        for value, other in ((a, b), (b, a))
    ]


def by_logarithms(goal: Goal) -> Plans:
    """Compare the logarithms of two positive sides, where that opens a power or a product."""
    terms = signed_terms(goal.expr)
    big = add(term for term, sign in terms if sign > 0)
    small = add(term for term, sign in terms if sign < 0)
    if ZERO in (big, small) or not any(_opens(side) for side in (big, small)):
        return
    if goal.setting.holds(big, ">") and goal.setting.holds(small, ">"):
        yield [goal.but(function("log", big) - function("log", small))]


def _opens(side: Expr) -> bool:
    if side.op in (Op.MUL, Op.DIV):
        return any(map(_opens, side.args))
    if side.op in (Op.POW, Op.ROOT):
        return bool(side.args[1].unknowns)
    return side.op is Op.PRODUCT or _is_call(side, "exp")


def signed_terms(expr: Expr, sign: int = 1) -> list[tuple[Expr, int]]:
    if expr.op is Op.ADD:
        return [pair for term in expr.args for pair in signed_terms(term, sign)]
    return signed_terms(expr.args[0], -sign) if expr.op is Op.NEG else [(expr, sign)]
