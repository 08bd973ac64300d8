"""Built-in functions that are only other names for expressions in the rest."""

from collections.abc import Callable

from derive.expr.tree import ONE, PI, Expr, function, sqrt


def _extreme(direction: int) -> Callable[..., Expr]:
    def pick(first: Expr, *rest: Expr) -> Expr:
        if not rest:
            return first
        other = pick(*rest)
        return (first + other + function("abs", first - other) * direction) / 2

    return pick


_f = function
SPELLINGS: dict[str, Callable[..., Expr]] = {
    "tan": lambda x: _f("sin", x) / _f("cos", x),
    "cot": lambda x: _f("cos", x) / _f("sin", x),
    "sec": lambda x: ONE / _f("cos", x),
    "csc": lambda x: ONE / _f("sin", x),
    "sinh": lambda x: (_f("exp", x) - _f("exp", -x)) / 2,
    "cosh": lambda x: (_f("exp", x) + _f("exp", -x)) / 2,
    "tanh": lambda x: _f("sinh", x) / _f("cosh", x),
    "coth": lambda x: _f("cosh", x) / _f("sinh", x),
    "sech": lambda x: ONE / _f("cosh", x),
    "csch": lambda x: ONE / _f("sinh", x),
    "acos": lambda x: PI / 2 - _f("asin", x),
    "asinh": lambda x: _f("log", x + sqrt(x**2 + 1)),
    "acosh": lambda x: _f("log", x + sqrt(x + 1) * sqrt(x - 1)),
    "atanh": lambda x: (_f("log", x + 1) - _f("log", ONE - x)) / 2,
    "erfc": lambda x: ONE - _f("erf", x),
    "factorial": lambda n: _f("gamma", n + 1),
    "beta": lambda a, b: _f("gamma", a) * _f("gamma", b) / _f("gamma", a + b),
    "ceil": lambda x: -_f("floor", -x),
    "mod": lambda a, b: a - b * _f("floor", a / b),
    "max": _extreme(1),
    "min": _extreme(-1),
}
