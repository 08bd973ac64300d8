"""What each built-in function is.

Evaluation reads a row's `value`, and where it has seams; the provers read the rest. So a fault in
one column is caught by another, and tests/expr/test_functions.py holds each against the value.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import NamedTuple

from derive.expr.tree import ONE, PI, TWO, ZERO, Expr, Op, function, relation, sqrt

Formula = Callable[..., Expr]
Conditions = Callable[[Expr], Iterable[Expr]]


class Range(NamedTuple):
    low: Expr | None = None
    high: Expr | None = None
    closed: bool = False  # whether it reaches its ends


def _anywhere(_: Expr) -> list[Expr]:
    return []


class Function(NamedTuple):
    """All is said of real arguments, and a condition is on each argument."""

    value: Callable[..., float] | None = None  # where the standard library has it
    slope: Formula | None = None  # right wherever the function has one
    same_as: Formula | None = None  # the normal form takes this instead
    varies_as: Formula | None = None  # the same, for slopes and expansions alone
    domain: Conditions = _anywhere  # it has no value unless these hold
    regular: Conditions | None = None  # it is continuous if these hold; by default, on its domain
    range: Range = Range()
    inverse: str = ""  # of a strictly monotone one, whose values fill its range
    falls: bool = False
    odd: bool = False  # and of its argument's sign
    periodic: bool = False
    corners: bool = False
    jumps: bool = False
    levels_off: bool = False  # so that it can turn a pole of its argument into a jump
    whole: bool = False  # it is about integers
    printed: str = ""
    in_sympy: str = ""


_f = function


def _is(sign: str, bound: Expr) -> Conditions:
    return lambda u: [relation(u, sign, bound)]


def _within_one(above: str, below: str) -> Conditions:
    return lambda u: [relation(u, above, -ONE), relation(u, below, ONE)]


def _off_zeros_of(name: str) -> Conditions:
    return lambda u: [relation(_f(name, u), "≠", ZERO)]


def _bell(u: Expr) -> Expr:
    return TWO / sqrt(PI) * _f("exp", -(u**2))


def _extreme(direction: int, first: Expr, *rest: Expr) -> Expr:
    if not rest:
        return first
    other = _extreme(direction, *rest)
    return (first + other + _f("abs", first - other) * direction) / 2


def _choose(n: Expr, k: Expr) -> Expr:
    return _f("gamma", n + 1) / (_f("gamma", k + 1) * _f("gamma", n - k + 1))


def _integer(x: float) -> int:
    if x != int(x):
        raise ValueError("not an integer")
    return int(x)


_POSITIVE, _NONZERO = _is(">", ZERO), _is("≠", ZERO)
_UNIT, _OPEN_UNIT = Range(-ONE, ONE, closed=True), Range(-ONE, ONE)

FUNCTIONS: Mapping[str, Function] = {
    "exp": Function(
        math.exp, lambda u: _f("exp", u), range=Range(ZERO), inverse="log", levels_off=True
    ),
    # A second argument is the base.
    "log": Function(math.log, lambda u: ONE / u, domain=_POSITIVE, inverse="exp"),
    "abs": Function(abs, lambda u: _f("sign", u), corners=True, levels_off=True, in_sympy="Abs"),
    "sign": Function(lambda x: (x > 0) - (x < 0), lambda _: ZERO, jumps=True, printed="sgn"),
    "floor": Function(math.floor, lambda _: ZERO, jumps=True),
    "ceil": Function(
        math.ceil, lambda _: ZERO, lambda u: -_f("floor", -u), jumps=True, in_sympy="ceiling"
    ),
    "max": Function(
        lambda *xs: max(xs),
        same_as=partial(_extreme, 1),
        corners=True,
        levels_off=True,
        in_sympy="Max",
    ),
    "min": Function(
        lambda *xs: min(xs),
        same_as=partial(_extreme, -1),
        corners=True,
        levels_off=True,
        in_sympy="Min",
    ),
    "mod": Function(
        lambda a, b: a % b,
        same_as=lambda a, b: a - b * _f("floor", a / b),
        periodic=True,
        jumps=True,
        in_sympy="Mod",
    ),
    "gcd": Function(lambda *xs: math.gcd(*map(_integer, xs)), jumps=True, whole=True),
    "lcm": Function(lambda *xs: math.lcm(*map(_integer, xs)), jumps=True, whole=True),
    "kronecker": Function(lambda i, j: i == j, jumps=True, whole=True, in_sympy="KroneckerDelta"),
    "sin": Function(math.sin, lambda u: _f("cos", u), range=_UNIT, periodic=True),
    "cos": Function(math.cos, lambda u: -_f("sin", u), range=_UNIT, periodic=True),
    "tan": Function(
        math.tan,
        lambda u: _f("sec", u) ** 2,
        lambda u: _f("sin", u) / _f("cos", u),
        domain=_off_zeros_of("cos"),
        periodic=True,
    ),
    "cot": Function(
        lambda x: 1 / math.tan(x),
        lambda u: -(_f("csc", u) ** 2),
        lambda u: _f("cos", u) / _f("sin", u),
        domain=_off_zeros_of("sin"),
        periodic=True,
    ),
    "sec": Function(
        lambda x: 1 / math.cos(x),
        lambda u: _f("sec", u) * _f("tan", u),
        lambda u: ONE / _f("cos", u),
        domain=_off_zeros_of("cos"),
        periodic=True,
    ),
    "csc": Function(
        lambda x: 1 / math.sin(x),
        lambda u: -(_f("csc", u) * _f("cot", u)),
        lambda u: ONE / _f("sin", u),
        domain=_off_zeros_of("sin"),
        periodic=True,
    ),
    "asin": Function(
        math.asin,
        lambda u: ONE / sqrt(ONE - u**2),
        domain=_within_one("≥", "≤"),
        range=Range(-PI / 2, PI / 2, closed=True),
        inverse="sin",
        odd=True,
        printed="arcsin",
    ),
    "acos": Function(
        math.acos,
        lambda u: -(ONE / sqrt(ONE - u**2)),
        lambda u: PI / 2 - _f("asin", u),
        domain=_within_one("≥", "≤"),
        range=Range(ZERO, PI, closed=True),
        inverse="cos",
        falls=True,
        printed="arccos",
    ),
    "atan": Function(
        math.atan,
        lambda u: ONE / (ONE + u**2),
        range=Range(-PI / 2, PI / 2),
        inverse="tan",
        odd=True,
        levels_off=True,
        printed="arctan",
    ),
    # Conventions differ on its value at a negative number.
    "acot": Function(
        slope=lambda u: -(ONE / (ONE + u**2)), regular=_NONZERO, levels_off=True, printed="arccot"
    ),
    "sinh": Function(
        math.sinh,
        lambda u: _f("cosh", u),
        lambda u: (_f("exp", u) - _f("exp", -u)) / 2,
        inverse="asinh",
    ),
    "cosh": Function(
        math.cosh, lambda u: _f("sinh", u), lambda u: (_f("exp", u) + _f("exp", -u)) / 2
    ),
    "tanh": Function(
        math.tanh,
        lambda u: ONE - _f("tanh", u) ** 2,
        lambda u: _f("sinh", u) / _f("cosh", u),
        range=_OPEN_UNIT,
        inverse="atanh",
        levels_off=True,
    ),
    "coth": Function(
        lambda x: 1 / math.tanh(x),
        lambda u: ONE - _f("coth", u) ** 2,
        lambda u: _f("cosh", u) / _f("sinh", u),
        domain=_NONZERO,
        levels_off=True,
    ),
    "sech": Function(
        lambda x: 1 / math.cosh(x),
        lambda u: -(_f("sech", u) * _f("tanh", u)),
        lambda u: ONE / _f("cosh", u),
    ),
    "csch": Function(
        lambda x: 1 / math.sinh(x),
        lambda u: -(_f("csch", u) * _f("coth", u)),
        lambda u: ONE / _f("sinh", u),
        domain=_NONZERO,
    ),
    "asinh": Function(
        math.asinh,
        lambda u: ONE / sqrt(u**2 + 1),
        lambda u: _f("log", u + sqrt(u**2 + 1)),
        inverse="sinh",
        printed="arcsinh",
    ),
    "acosh": Function(
        math.acosh,
        lambda u: ONE / (sqrt(u - 1) * sqrt(u + 1)),
        lambda u: _f("log", u + sqrt(u + 1) * sqrt(u - 1)),
        domain=_is("≥", ONE),
        range=Range(ZERO, closed=True),
        inverse="cosh",
        printed="arccosh",
    ),
    "atanh": Function(
        math.atanh,
        lambda u: ONE / (ONE - u**2),
        lambda u: (_f("log", u + 1) - _f("log", ONE - u)) / 2,
        domain=_within_one(">", "<"),
        inverse="tanh",
        printed="arctanh",
    ),
    "gamma": Function(
        math.gamma, lambda u: _f("gamma", u) * _f("digamma", u), regular=_POSITIVE, printed="Γ"
    ),
    "factorial": Function(
        lambda n: math.gamma(n + 1),
        same_as=lambda n: _f("gamma", n + 1),
        regular=_is(">", -ONE),
        whole=True,
    ),
    "binomial": Function(
        lambda n, k: math.prod((n - j) / (j + 1) for j in range(min(_integer(k), 2000))) * (k >= 0),
        varies_as=_choose,
        whole=True,
    ),
    "beta": Function(
        lambda a, b: math.gamma(a) * math.gamma(b) / math.gamma(a + b),
        same_as=lambda a, b: _f("gamma", a) * _f("gamma", b) / _f("gamma", a + b),
        regular=_POSITIVE,
        printed="B",
    ),
    "digamma": Function(slope=lambda u: _f("polygamma", ONE, u), regular=_POSITIVE, printed="ψ"),
    "polygamma": Function(regular=_POSITIVE),
    "zeta": Function(regular=_is(">", ONE), printed="ζ"),
    "erf": Function(math.erf, _bell, range=_OPEN_UNIT, inverse="erfinv", odd=True, levels_off=True),
    "erfc": Function(math.erfc, lambda u: -_bell(u), lambda u: ONE - _f("erf", u), levels_off=True),
    "erfinv": Function(
        slope=lambda u: ONE / _bell(_f("erfinv", u)),
        domain=_within_one(">", "<"),
        inverse="erf",
        odd=True,
    ),
    "re": Function(lambda x: x, printed="Re"),
    "im": Function(lambda x: 0, printed="Im"),
    "conjugate": Function(lambda x: x, printed="conj"),
    "arg": Function(varies_as=lambda z: _f("im", _f("log", z)), jumps=True),
}
_UNKNOWN = Function()


def about(node: Expr) -> Function:
    """The row of a FUNCTION node; of any other node, one that says nothing."""
    return FUNCTIONS.get(node.name, _UNKNOWN) if node.op is Op.FUNCTION else _UNKNOWN


def restated(node: Expr) -> Expr | None:
    """A function that has no slope of its own, in terms of those that have."""
    if node.name == "log" and len(node.args) == 2:
        return _f("log", node.args[0]) / _f("log", node.args[1])
    row = about(node)
    formula = None if row.slope or row.corners else row.varies_as or row.same_as
    return formula(*node.args) if formula else None
