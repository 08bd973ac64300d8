"""The derivatives of the known functions, each right wherever the function has one."""

from collections.abc import Callable

from derive.engine.spellings import SPELLINGS
from derive.expr.tree import ONE, PI, TWO, ZERO, Expr, function, sqrt


def _bell(value: Expr) -> Expr:
    return TWO / sqrt(PI) * function("exp", -(value**2))


SLOPES: dict[str, Callable[[Expr], Expr]] = {
    "exp": lambda u: function("exp", u),
    "log": lambda u: ONE / u,
    "abs": lambda u: function("sign", u),
    "sign": lambda _: ZERO,
    "floor": lambda _: ZERO,
    "ceil": lambda _: ZERO,
    "sin": lambda u: function("cos", u),
    "cos": lambda u: -function("sin", u),
    "tan": lambda u: function("sec", u) ** 2,
    "cot": lambda u: -(function("csc", u) ** 2),
    "sec": lambda u: function("sec", u) * function("tan", u),
    "csc": lambda u: -(function("csc", u) * function("cot", u)),
    "asin": lambda u: ONE / sqrt(ONE - u**2),
    "acos": lambda u: -(ONE / sqrt(ONE - u**2)),
    "atan": lambda u: ONE / (ONE + u**2),
    "acot": lambda u: -(ONE / (ONE + u**2)),
    "sinh": lambda u: function("cosh", u),
    "cosh": lambda u: function("sinh", u),
    "tanh": lambda u: ONE - function("tanh", u) ** 2,
    "coth": lambda u: ONE - function("coth", u) ** 2,
    "sech": lambda u: -(function("sech", u) * function("tanh", u)),
    "csch": lambda u: -(function("csch", u) * function("coth", u)),
    "asinh": lambda u: ONE / sqrt(u**2 + 1),
    "acosh": lambda u: ONE / (sqrt(u - 1) * sqrt(u + 1)),
    "atanh": lambda u: ONE / (ONE - u**2),
    "gamma": lambda u: function("gamma", u) * function("digamma", u),
    "digamma": lambda u: function("polygamma", ONE, u),
    "erf": _bell,
    "erfc": lambda u: -_bell(u),
    "erfinv": lambda u: ONE / _bell(function("erfinv", u)),
}


_factorial = SPELLINGS["factorial"]

# Functions that are differentiated as another formula, by name and number of arguments.
EQUIVALENTS: dict[tuple[str, int], Callable[..., Expr]] = {
    ("log", 2): lambda u, base: function("log", u) / function("log", base),
    **{key: SPELLINGS[key[0]] for key in (("mod", 2), ("factorial", 1), ("beta", 2))},
    ("binomial", 2): lambda n, k: _factorial(n) / (_factorial(k) * _factorial(n - k)),
    ("arg", 1): lambda z: function("im", function("log", z)),
}

REAL_LINEAR = frozenset(("re", "im", "conjugate"))
