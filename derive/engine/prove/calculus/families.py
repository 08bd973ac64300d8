"""Definite integrals that have no elementary antiderivative: Gauss's, Euler's and Dirichlet's.

Handles: moments of a Gaussian in x or log x; xᵖ·exp(−b·xᑫ) and xᵖ·(a + bx)ᑫ on (0, ∞), and
xᵖ·(1 − x)ᑫ on an interval, each times powers of logarithms; waves over a power of x on (0, ∞).
Method: a term is matched against each family, and a logarithm is a derivative by an exponent.
Owes: nothing; a match is made only where the setting shows that the integral converges.
Misses: complex rates. Gaussians over ℝⁿ are for `lowering.gaussians`.
"""

from collections.abc import Callable
from math import factorial
from typing import NamedTuple

from derive.engine.prove.calculus.limits import runaway
from derive.engine.prove.calculus.terms import Term, TermSplitter, count
from derive.engine.prove.calculus.values import slope, total
from derive.engine.prove.logic.setting import INFINITIES, Setting
from derive.expr.substitution import substitute
from derive.expr.tree import INFINITY, ONE, PI, ZERO, Expr, Op, function, sqrt


class _Range(NamedTuple):
    splitter: TermSplitter
    high: Expr  # it starts at 0, unless it is the whole line

    def is_positive(self, *exprs: Expr) -> bool:
        return all(self.splitter.setting.holds(expr, ">") for expr in exprs)

    def with_logs(self, value: Callable[..., Expr], *powers: tuple[Expr, int]) -> Expr:
        """Differentiate a value by each exponent, once for each logarithm of its base."""
        setting, symbols = self.splitter.setting, []
        near = value(*(p for p, _ in powers))
        for _ in powers:
            variable, setting = setting.new_variable(self.splitter.x, near)
            symbols.append(variable)
        result = value(*symbols)
        for variable, (_, logs) in zip(symbols, powers, strict=True):
            for _ in range(logs):
                result = slope(result, variable, setting)
        return substitute(result, {s: p for s, (p, _) in zip(symbols, powers, strict=True)})


def integral(body: Expr, x: Expr, low: Expr, high: Expr, setting: Setting) -> Expr | None:
    """`setting` knows nothing of x, and `low` ≤ `high`."""
    if low in INFINITIES and high in INFINITIES:
        whole = _Range(TermSplitter(x, setting), high)
        return total([_gaussian(term, whole) for term in whole.splitter.terms(body)]) or total(
            [integral(body, x, a, b, setting) for a, b in ((low, ZERO), (ZERO, high))]
        )
    if low in INFINITIES:
        return integral(substitute(body, {x: -x}), x, -high, INFINITY, setting)
    if not setting.algebra.is_zero(low):
        body = substitute(body, {x: x + low}).transform(lambda n: _recentred(n, x, setting))
        high = high if high == INFINITY else high - low
    span = _Range(TermSplitter(x, setting.between(x, ZERO, high, closed=False)), high)
    terms = span.splitter.terms(body)
    for family in (_gamma, _beta_prime) if high == INFINITY else (_beta,):
        if (value := total([family(term, span) for term in terms])) is not None:
            return value
    if high != INFINITY:
        return None
    if value := total([_dirichlet(term, span) for term in terms]):
        return value if runaway(body, x, ZERO, 1, setting) == 0 else None
    if (logarithm := function("log", x)) in body.walk():
        growth = function("exp", x)
        whole = _Range(TermSplitter(x, setting), high)
        changed = whole.splitter.terms(substitute(body, {logarithm: x, x: growth}) * growth)
        return total([_gaussian(term, whole) for term in changed])
    return None


def _recentred(node: Expr, x: Expr, setting: Setting) -> Expr:
    """(x + a) − a as x."""
    line = TermSplitter(x, setting).line(node) if node.op is Op.ADD else None
    return line[0] * x if line and line[1] == ZERO else node


def _gaussian(term: Term, span: _Range) -> Expr | None:
    x = span.splitter.x
    quadratic, n = span.splitter.polynomial(term.exponent), count(term.power_of(x))
    if n is None or term.without(x).powers or not quadratic or len(quadratic) != 3:
        return None
    c, b, a = quadratic
    if not span.is_positive(-a):
        return None
    mean, variance = -b / (a * 2), -ONE / (a * 2)
    moments = [ONE, mean]
    for k in range(1, n):
        moments.append(mean * moments[k] + variance * moments[k - 1] * k)
    mass = sqrt(-PI / a) * function("exp", c - b**2 / (a * 4))
    return term.coefficient * mass * moments[n]


def _gamma(term: Term, span: _Range) -> Expr | None:
    splitter, x = span.splitter, span.splitter.x
    logarithm = function("log", x)
    logs, parts = count(term.power_of(logarithm)), splitter.terms(term.exponent)
    if logs is None or term.without(x, logarithm).powers:
        return None
    if any(part.without(x).powers or part.exponent != ZERO for part in parts):
        return None
    weights: dict[Expr, Expr] = {}
    for part in parts:
        weights[part.power_of(x)] = weights.get(part.power_of(x), ZERO) + part.coefficient
    constant = weights.pop(ZERO, ZERO)
    decay = [(q, -w) for q, w in weights.items() if not splitter.setting.algebra.is_zero(w)]
    if len(decay) != 1:
        return None
    (q, rate), power = decay[0], term.power_of(x)
    if not span.is_positive(rate, (power + 1) * q):
        return None

    def value(p: Expr) -> Expr:
        shape = (p + 1) / q
        return function("gamma", shape) / (function("abs", q) * rate**shape)

    return term.coefficient * function("exp", constant) * span.with_logs(value, (power, logs))


def _binomial(term: Term, span: _Range) -> tuple[Expr, Expr, Expr, int, int] | None:
    """The a, b, q, m, n of xᵖ·(a + bx)ᑫ·logᵐ x·logⁿ(a + bx)."""
    x = span.splitter.x
    rest = term.without(x, function("log", x)).powers
    bases = {base.args[0] if base.name == "log" else base for base, _ in rest}
    if len(bases) != 1 or term.exponent != ZERO:
        return None
    base = bases.pop()
    m, n = (count(term.power_of(function("log", inner))) for inner in (x, base))
    if m is None or n is None or (line := span.splitter.line(base)) is None:
        return None
    return line[1], line[0], term.power_of(base), m, n


def _beta(term: Term, span: _Range) -> Expr | None:
    if (found := _binomial(term, span)) is None:
        return None
    (a, b, q, m, n), p = found, term.power_of(span.splitter.x)
    if not span.splitter.setting.algebra.is_zero(a + b * span.high):
        return None
    if not span.is_positive(a, span.high, p + 1, q + 1):
        return None

    def value(p: Expr, q: Expr) -> Expr:
        return span.high ** (p + 1) * a**q * function("beta", p + 1, q + 1)

    return term.coefficient * span.with_logs(value, (p, m), (q, n))


def _beta_prime(term: Term, span: _Range) -> Expr | None:
    if (found := _binomial(term, span)) is None:
        return None
    (a, b, q, m, n), p = found, term.power_of(span.splitter.x)
    if not span.is_positive(a, b, p + 1, -(p + q + 1)):
        return None

    def value(p: Expr, q: Expr) -> Expr:
        return (a / b) ** (p + 1) * a**q * function("beta", p + 1, -(p + q + 1))

    return term.coefficient * span.with_logs(value, (p, m), (q, n))


def _dirichlet(term: Term, span: _Range) -> Expr | None:
    """An even term's share; the poles at 0 must cancel between the terms."""
    splitter, x = span.splitter, span.splitter.x
    n, wave = count(-term.power_of(x)), splitter.wave(term)
    if not n or term.exponent != ZERO or term.without(x, wave or x).powers:
        return None
    if wave is None:
        return ZERO if n % 2 == 0 else None
    line = splitter.line(wave.args[0])
    if line is None or line[1] != ZERO or n % 2 != (wave.name == "sin"):
        return None
    share = line[0] ** (n - 1) * function("sign", line[0]) * (-ONE) ** (n // 2) / factorial(n - 1)
    return term.coefficient * share * PI / 2
