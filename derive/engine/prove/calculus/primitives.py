"""Antiderivatives, each checked by differentiating it.

Handles: sums of terms f(u)·u′ with a tabled f, exponentials times waves, and what parts reduces
to those. Anything else is SymPy's work.
Method: guess term by term, subtract the guess's derivative, and go on with what is left.
Owes: the answer may be undefined or jump where the integrand does not.
Misses: partial fractions and trigonometric substitutions.
"""

from collections.abc import Callable, Iterator, Mapping

from derive.engine.prove.calculus.terms import Term, TermSplitter, count
from derive.engine.prove.calculus.values import slope
from derive.engine.prove.logic.polynomials import pointwise
from derive.engine.prove.logic.setting import Setting
from derive.expr.substitution import substitute
from derive.expr.tree import INFINITY, ONE, TWO, ZERO, Expr, Op, add, function, number, sqrt

MAX_ROUNDS = 8

_f = function
_TABLE: Mapping[tuple[str, Expr], Callable[[Expr], Expr]] = {
    ("sin", ONE): lambda u: -_f("cos", u),
    ("cos", ONE): lambda u: _f("sin", u),
    ("tan", ONE): lambda u: -_f("log", _f("abs", _f("cos", u))),
    ("sinh", ONE): lambda u: _f("cosh", u),
    ("cosh", ONE): lambda u: _f("sinh", u),
    ("sec", TWO): lambda u: _f("tan", u),
    ("cos", number(-2)): lambda u: _f("tan", u),
}


def primitive(body: Expr, x: Expr, setting: Setting) -> Expr | None:
    return _guessed(body, x, setting) or _rationalised(body, x, setting)


def _rationalised(body: Expr, x: Expr, setting: Setting) -> Expr | None:
    """Substitute for the square root of a linear expression."""
    for root in (node for node in pointwise(body) if node.op is Op.ROOT and node.args[1] == TWO):
        line = TermSplitter(x, setting).line(root.args[0])
        if line and setting.holds(line[0], "≠"):
            t, positive = setting.new_variable(x, body)
            positive = positive.between(t, ZERO, INFINITY, closed=False)
            inner = substitute(body, {root: t, x: (t**2 - line[1]) / line[0]}) * t * 2 / line[0]
            found = _guessed(positive.algebra.simplified(inner), t, positive)
            return found and substitute(found, {t: root})
    return None


def _guessed(body: Expr, x: Expr, setting: Setting) -> Expr | None:
    splitter, found, rest = TermSplitter(x, setting), [], body
    for _ in range(MAX_ROUNDS):
        terms = splitter.terms(rest)
        direct = [_direct(term, splitter) for term in terms]
        guesses = [guess for guess in direct if guess is not None]
        if len(guesses) < len(terms):
            hard = (term for term, guess in zip(terms, direct, strict=True) if guess is None)
            by_parts = next(filter(None, (_by_parts(term, splitter) for term in hard)), None)
            if by_parts is None:
                return None
            guesses.append(by_parts)
        found += guesses
        rest = setting.algebra.simplified(rest - slope(add(guesses), x, setting))
        if setting.algebra.is_zero(rest):
            return add(found)
    return None


def _direct(term: Term, splitter: TermSplitter) -> Expr | None:
    x, setting = splitter
    if x.key not in (expr := term.expr).unknowns:
        return expr * x
    for shape in _shapes(term, splitter):
        ratio = setting.algebra.simplified(expr / slope(shape, x, setting))
        if x.key not in ratio.unknowns:
            return ratio * shape
    return None


def _shapes(term: Term, splitter: TermSplitter) -> Iterator[Expr]:
    """Expressions of which the term's antiderivative may be a multiple."""
    x, setting = splitter
    growth, wave = _f("exp", term.exponent), splitter.wave(term)
    if term.exponent != ZERO:
        yield growth
        if wave and (rate := splitter.line(term.exponent)):
            yield growth * (rate[0] * wave - slope(wave, x, setting))
        match splitter.polynomial(term.exponent):
            case [_, b, a] if setting.holds(a, "<"):
                yield _f("erf", sqrt(-a) * (x + b / (a * 2)))
    for base, p in term.powers:
        if base.op is Op.FUNCTION and (base.name, p) in _TABLE:
            yield _TABLE[base.name, p](base.args[0])
        if undone := _undone(base):
            yield undone
        yield (
            _f("log", _f("abs", base))
            if p.rational == -1
            else base ** setting.algebra.simplified(p + 1)
        )
        match splitter.polynomial(base):
            case [c, b, a] if p.rational == -1 and setting.holds(a * c * 4 - b**2, ">"):
                yield _f("atan", (a * x * 2 + b) / sqrt(a * c * 4 - b**2))
    yield x


def _undone(node: Expr) -> Expr | None:
    """f(u), given f′(u)."""
    match node:
        case Expr(Op.AT, (Expr(Op.DERIVATIVE, (f, by)), variable, point)) if by == variable:
            return substitute(f, {variable: point})
    return None


def _by_parts(term: Term, splitter: TermSplitter) -> Expr | None:
    """u·v for a term u·v′, where u is a logarithm, a power of x, or all but a derivative."""
    x = splitter.x
    for base, p in term.powers:
        if p == ONE and (undone := _undone(base)) and base.args[2] == x:
            return term.without(base).expr * undone
    slowest_first = sorted(term.powers, key=lambda pair: pair[0] == x)
    for base, p in slowest_first:
        if count(p) and (base == x or base.name in ("log", "atan", "asin")):
            if (v := _direct(term.without(base), splitter)) is not None:
                return base**p * v
            if base == x and (
                v := _direct(term._replace(powers=(*term.without(x).powers, (x, ONE))), splitter)
            ):
                return x ** (p - 1) * v
    return None
