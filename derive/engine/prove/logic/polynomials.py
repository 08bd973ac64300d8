"""An expression seen as a polynomial in one of its parts."""

from collections.abc import Iterator
from functools import reduce
from itertools import zip_longest

from derive.expr.tree import ONE, ZERO, Expr, Op, add, multiply

MAX_DEGREE = 24

_POINTWISE = frozenset((Op.ADD, Op.NEG, Op.MUL, Op.DIV, Op.POW, Op.ROOT, Op.FUNCTION, Op.CALL))


def whole_exponent(expr: Expr) -> int | None:
    """The n of xⁿ, if it is written as an integer."""
    if expr.op is Op.POW and (n := expr.args[1].rational) is not None and n.denominator == 1:
        return int(n)
    return None


def atoms(expr: Expr) -> list[Expr]:
    """The parts that +, −, ×, ÷ and whole powers join, in reading order."""
    return list(dict.fromkeys(_atoms(expr)))


def _atoms(expr: Expr) -> Iterator[Expr]:
    if expr.op in (Op.ADD, Op.NEG, Op.MUL, Op.DIV):
        for arg in expr.args:
            yield from _atoms(arg)
    elif whole_exponent(expr) is not None:
        yield from _atoms(expr.args[0])
    elif expr.op is not Op.NUMBER:
        yield expr


def coefficients(expr: Expr, atom: Expr) -> list[Expr] | None:
    """Lowest power first. Other atoms count as constants, even those with `atom` inside them."""
    if expr == atom:
        return [ZERO, ONE]
    if not atom.unknowns <= expr.unknowns or atom not in _atoms(expr):
        return [expr]
    power = whole_exponent(expr)
    if power is not None and not 0 < power <= MAX_DEGREE:
        return None
    operands = [expr.args[0]] * power if power else expr.args
    parts = [part for operand in operands if (part := coefficients(operand, atom)) is not None]
    if len(parts) < len(operands):
        return None
    if expr.op is Op.ADD:
        return [add(column) for column in zip_longest(*parts, fillvalue=ZERO)]
    if expr.op is Op.NEG:
        return [c if c == ZERO else -c for c in parts[0]]
    if expr.op is Op.DIV:
        return (
            [c if c == ZERO else c / expr.args[1] for c in parts[0]] if len(parts[1]) == 1 else None
        )
    return reduce(_product, parts) if sum(len(part) - 1 for part in parts) <= MAX_DEGREE else None


def polynomial(expr: Expr, x: Expr) -> list[Expr] | None:
    """The coefficients, if none of them has the symbol x inside it."""
    found = coefficients(expr, x)
    return None if found is None or any(x.key in c.unknowns for c in found) else found


def _product(left: list[Expr], right: list[Expr]) -> list[Expr]:
    columns: list[list[Expr]] = [[] for _ in range(len(left) + len(right) - 1)]
    for i, a in enumerate(left):
        for j, b in enumerate(right):
            if ZERO not in (a, b):
                columns[i + j].append(multiply((a, b)))
    return [add(column) for column in columns]


def linear(expr: Expr, atom: Expr) -> tuple[Expr, Expr] | None:
    """(slope, rest), where `expr` is slope · atom + rest."""
    found = coefficients(expr, atom)
    return (found[1], found[0]) if found and len(found) == 2 else None


def contains(expr: Expr, part: Expr) -> bool:
    return part.unknowns <= expr.unknowns and part in expr.walk()


def pointwise(expr: Expr) -> Iterator[Expr]:
    """The nodes whose values at a point make up the value of `expr` there, parents first."""
    yield expr
    if expr.op in _POINTWISE:
        for arg in expr.args:
            yield from pointwise(arg)


def replace_value(expr: Expr, part: Expr, value: Expr) -> Expr:
    """Use that `part` has `value` at one point, which says nothing of its derivative or mean."""
    if expr == part:
        return value
    if expr.op not in _POINTWISE:
        return expr
    return expr.with_args([replace_value(arg, part, value) for arg in expr.args])
