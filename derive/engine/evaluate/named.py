"""The model's FUNCTIONS: the smooth ones, and those built from them or in pieces."""

from collections.abc import Callable
from functools import reduce
from math import gcd, lcm

from flint import acb, arb, fmpq

from derive.engine.evaluate.functions import (
    MAX_EXACT_FACTORIAL,
    SMOOTH,
    Field,
    call,
    polygamma,
    power,
    unsupported,
)
from derive.engine.evaluate.scalars import (
    HALF,
    NOUGHT,
    UNIT,
    Germ,
    Imprecise,
    Jet,
    OutOfReach,
    Scalar,
    Undefined,
    bounded,
    integer,
    is_whole,
    is_zero,
    reciprocal,
    settled,
    sign,
)


def _floor(x: Scalar) -> Scalar:
    if type(x) is Jet:
        below = _floor(x.value)
        sign(x - below)  # refuses a jump
        return below
    if isinstance(x, Germ):
        return x.apply("floor")
    if type(x) is fmpq:
        return fmpq(x.floor())
    below = settled(x.real.floor())
    if type(x) is acb and type(below) is not fmpq:
        raise Imprecise("a ball meets a jump")
    return below


def _parts(z: Scalar, field: Field) -> tuple[Scalar, Scalar]:
    """The real and the imaginary part."""
    if field is Field.REAL or type(z) in (fmpq, arb):
        return z, NOUGHT
    if type(z) is Jet:
        (a, b), (da, db) = _parts(z.value, field), _parts(z.slope, field)
        return Jet(z.tag, a, da), Jet(z.tag, b, db)
    if field is Field.ANALYTIC or isinstance(z, Germ):
        raise Imprecise("a real or imaginary part is not analytic")
    return settled(z.real), settled(z.imag)


def absolute(z: Scalar, field: Field = Field.REAL) -> Scalar:
    x, y = _parts(z, field)
    if not is_zero(y):
        return power(x * x + y * y, HALF)
    return abs(x) if type(x) in (fmpq, arb) else x * sign(x)


def conjugate(z: Scalar, field: Field) -> Scalar:
    x, y = _parts(z, field)
    return x if is_zero(y) else x - y * acb(0, 1)


def _real(z: Scalar, field: Field) -> Scalar:
    x, y = _parts(z, field)
    if is_zero(y) or not sign(y):
        return x
    raise Undefined("a complex number has no order")


def _signum(z: Scalar, field: Field) -> Scalar:
    if not is_zero(_parts(z, field)[1]):
        return z * reciprocal(absolute(z, field))
    return settled(z.sgn()) if type(z) is arb else fmpq(sign(z))


def _larger(a: Scalar, b: Scalar) -> Scalar:
    return (a + b + absolute(a - b)) * HALF


def _binomial(field: Field, n: Scalar, k: Scalar) -> Scalar:
    if is_whole(n) and is_whole(k) and n >= 0:
        k = min(k, n - k)
    if is_whole(k) and k <= MAX_EXACT_FACTORIAL:
        result = UNIT if k >= 0 else NOUGHT
        for i in range(max(int(k.p), 0)):
            result = bounded(result * (n - i) * fmpq(1, i + 1))
        return result
    below = call("gamma", k + 1, field) * call("gamma", n - k + 1, field)
    return call("gamma", n + 1, field) * reciprocal(below)


def _arccotangent(field: Field, x: Scalar) -> Scalar:
    if sign(x) < 0:
        raise OutOfReach("conventions differ on arccot of a negative number")
    return arb.pi() / 2 - call("atan", x, field)


def _over(top: str | None, bottom: str) -> Callable[[Field, Scalar], Scalar]:
    return lambda field, x: (
        (call(top, x, field) if top else UNIT) * reciprocal(call(bottom, x, field))
    )


# By name and number of arguments; None is any number.
_DERIVED: dict[tuple[str, int | None], Callable[..., Scalar]] = {
    ("log", 2): lambda f, x, base: call("log", x, f) * reciprocal(call("log", base, f)),
    ("cot", 1): _over("cos", "sin"),
    ("sec", 1): _over(None, "cos"),
    ("csc", 1): _over(None, "sin"),
    ("coth", 1): _over(None, "tanh"),
    ("sech", 1): _over(None, "cosh"),
    ("csch", 1): _over(None, "sinh"),
    ("acot", 1): _arccotangent,
    ("abs", 1): lambda f, x: absolute(x, f),
    ("sign", 1): lambda f, x: _signum(x, f),
    ("floor", 1): lambda f, x: _floor(_real(x, f)),
    ("ceil", 1): lambda f, x: -_floor(-_real(x, f)),
    ("mod", 2): lambda f, x, m: x - m * _floor(_real(x * reciprocal(m), f)),
    ("max", None): lambda f, *xs: reduce(_larger, [_real(x, f) for x in xs]),
    ("min", None): lambda f, *xs: -reduce(_larger, [-_real(x, f) for x in xs]),
    ("factorial", 1): lambda f, x: call("gamma", x + 1, f),
    ("binomial", 2): _binomial,
    ("beta", 2): lambda f, a, b: (
        call("gamma", a, f) * call("gamma", b, f) * reciprocal(call("gamma", a + b, f))
    ),
    ("digamma", 1): lambda f, x: polygamma(NOUGHT, x),
    ("polygamma", 2): lambda f, order, x: polygamma(order, x),
    ("re", 1): lambda f, z: _parts(z, f)[0],
    ("im", 1): lambda f, z: _parts(z, f)[1],
    ("conjugate", 1): lambda f, z: conjugate(z, f),
    ("arg", 1): lambda f, z: _parts(call("log", z, Field.COMPLEX), Field.COMPLEX)[1],
    ("gcd", None): lambda f, *xs: fmpq(gcd(*map(integer, xs))),
    ("lcm", None): lambda f, *xs: fmpq(lcm(*map(integer, xs))),
    ("kronecker", 2): lambda f, i, j: NOUGHT if sign(i - j) else UNIT,
}


def apply(name: str, arguments: list[Scalar], field: Field) -> Scalar:
    """Any of the model's FUNCTIONS."""
    if name in SMOOTH and len(arguments) == 1:
        return call(name, arguments[0], field)
    rule = _DERIVED.get((name, len(arguments))) or _DERIVED.get((name, None))
    return rule(field, *arguments) if rule else unsupported(f"{name} of {len(arguments)} values")
