"""Expand an expression as its variable grows without bound.

Handles: powers, exp, log, smooth functions at finite points, bounded oscillation, Γ by Stirling's
series, integrals over a shrinking range, and pieces whose conditions settle.
Method: truncated expansions in the scales exp(tᵖ·logᑫ t), lengthened while their terms cancel.
Owes: nothing; a sign or a size that is not known ends the attempt.
Misses: iterated exponentials and logarithms.
"""

from collections.abc import Callable, Mapping
from functools import reduce
from typing import TypeVar

from derive.engine.prove.calculus.expansion import (
    LOG,
    STEADY,
    Expansion,
    Expansions,
    TooShort,
    Unknown,
)
from derive.engine.prove.calculus.values import slope
from derive.engine.prove.logic.continuity import is_continuous
from derive.engine.prove.logic.literals import NotComparison, cases
from derive.engine.prove.logic.polynomials import whole_exponent
from derive.engine.prove.logic.setting import INFINITIES, Setting
from derive.expr.functions import about, restated
from derive.expr.substitution import substitute
from derive.expr.tree import ONE, PI, ZERO, E, Expr, Op, function, relation

LENGTHS = (2, 4, 8)
MAX_MULTIPLIED = 8

T = TypeVar("T")

_BOUNDED = Expansion((), STEADY)
_f = function


def ask(question: Callable[[Expansions, Expansion], T], expr: Expr, t: Expr, setting: Setting) -> T:
    """Put a question to ever longer expansions, until one is long enough."""
    for length in LENGTHS:
        expander = _Expander(setting, length, t)
        try:
            return question(expander, expander.expand(expr))
        except TooShort:
            continue
    raise Unknown


def _needs_reals(expr: Expr) -> bool:
    if expr.op is Op.POW:
        return expr.args[0] != E and whole_exponent(expr) is None
    return expr.op is Op.ROOT or (expr.op is Op.FUNCTION and expr.name != "exp")


class _Expander(Expansions):
    def __init__(self, setting: Setting, length: int, t: Expr) -> None:
        super().__init__(setting, length)
        self._t = t
        self._expanded: dict[Expr, Expansion] = {}

    def expand(self, expr: Expr) -> Expansion:
        if expr not in self._expanded:
            self._expanded[expr] = self._expansion(expr)
        return self._expanded[expr]

    def _expansion(self, expr: Expr) -> Expansion:
        if self._t.key not in expr.unknowns:
            return self.constant(expr)
        if _needs_reals(expr) and not self.setting.is_real(expr):
            return self._off_the_line(expr)
        match expr:
            case Expr(Op.SYMBOL):
                return Expansion(((((LOG, ONE),), ONE),))
            case Expr(Op.ADD, terms):
                return self.plus(*map(self.expand, terms))
            case Expr(Op.NEG, (inner,)):
                return self.expand(-ONE * inner)
            case Expr(Op.MUL, factors):
                return reduce(self.times, map(self.expand, factors))
            case Expr(Op.DIV, (top, bottom)):
                return self.times(self.expand(top), self.power(self.expand(bottom), -ONE))
            case Expr(Op.ROOT, (inner, degree)):
                if (degree.rational or 0) % 2 == 1 and self._eventual_sign(inner) < 0:
                    return self.expand(-((-inner) ** (ONE / degree)))
                return self.expand(inner ** (ONE / degree))
            case Expr(Op.POW, (base, exponent)):
                return self._power(expr, base, exponent)
            case Expr(Op.INDICATOR, (condition,)):
                return self.constant(ONE if self._eventually(condition) else ZERO)
            case Expr(Op.CASES, parts):
                pieces = zip(parts[::2], parts[1::2], strict=True)
                for value in (value for value, when in pieces if self._eventually(when)):
                    return self.expand(value)
            case Expr(Op.INTEGRAL, (body, x, Expr(Op.RANGE, (low, high)))):
                return self._narrowing(body, x, low, high)
            case Expr(Op.FUNCTION, args) if same_as := about(expr).same_as:
                return self.expand(same_as(*args))
            case Expr(Op.FUNCTION) if other := restated(expr):
                return self.expand(other)
            case Expr(Op.FUNCTION, (inner,), name) if name in _RULES:
                return _RULES[name](self, inner)
            case Expr(Op.FUNCTION | Op.CALL | Op.AT, args):
                return self._smooth(expr, [a for a in args if self._t.key in a.unknowns])
        raise Unknown

    def _off_the_line(self, expr: Expr) -> Expansion:
        """A complex argument has no sign, and leaves no wave bounded."""
        if expr.name not in ("sin", "cos"):
            raise Unknown
        return self._smooth(expr, list(expr.args))

    def _eventual_sign(self, expr: Expr) -> int:
        f = self.expand(expr)
        return 0 if f.size is None else self.sign(self.leading(f)[1])

    def _eventually(self, condition: Expr) -> bool:
        try:
            ways = cases(condition)
        except NotComparison:
            raise Unknown from None
        return any(all(self._eventual_sign(expr) in signs for expr, signs in way) for way in ways)

    def _power(self, expr: Expr, base: Expr, exponent: Expr) -> Expansion:
        if (n := whole_exponent(expr)) is not None and 0 < n <= MAX_MULTIPLIED:
            return reduce(self.times, [self.expand(base)] * n)
        if self._t.key not in exponent.unknowns:
            return self.power(self.expand(base), self.tidy(exponent))
        if base == E:
            return self.exp(self.expand(exponent))
        if self._t.key in base.unknowns or self.setting.holds(base, ">"):
            return self.exp(self.expand(exponent * _f("log", base)))
        # Its sign may alternate, so only its size is known.
        return self.times(_BOUNDED, self.exp(self.expand(exponent * _f("log", _f("abs", base)))))

    def _is_large(self, expr: Expr) -> bool:
        f = self.expand(expr)
        return bool(f.terms) and self.compare(f.terms[0][0]) > 0

    def _smooth(self, node: Expr, moving: list[Expr]) -> Expansion:
        """Taylor's series, about the limit of the one argument that moves."""
        if len(moving) != 1:
            raise Unknown
        centre, small = self._settling(moving[0])
        u, setting = self.setting.new_variable(self._t, node)
        f = node.with_args(u if arg == moving[0] else arg for arg in node.args)
        return self.taylor(self._coefficients(f, u, centre, setting), small)

    def _narrowing(self, body: Expr, x: Expr, low: Expr, high: Expr) -> Expansion:
        """An integral whose ends close in on one point."""
        if self._t.key in body.unknowns - {x.key} or {low, high} & set(INFINITIES):
            raise Unknown
        (centre, below), (other, above) = self._settling(low), self._settling(high)
        if not self.setting.algebra.is_zero(centre - other):
            raise Unknown
        u, setting = self.setting.new_variable(x, body, low, high)
        own = self._coefficients(substitute(body, {x: u}), u, centre, setting)
        series = [ZERO, *(c / k for k, c in enumerate(own, 1))]
        return self.plus(self.taylor(series, above), self.taylor((-c for c in series), below))

    def _settling(self, expr: Expr) -> tuple[Expr, Expansion]:
        """Its finite limit, and the rest."""
        large, centre, small = self.parts(self.expand(expr))
        if large.terms:
            raise Unknown
        return centre, small

    def _coefficients(self, f: Expr, u: Expr, centre: Expr, setting: Setting) -> list[Expr]:
        there = setting.assuming(relation(u, "=", centre))
        scaled = [f]  # the k-th derivative over k!
        for k in range(1, self.length):
            scaled.append(slope(scaled[-1], u, setting) / k)
        # The remainder needs one more, which a kink or a power such as u^(3/2) may lack.
        is_plain = f.op is Op.FUNCTION and f.args == (u,)
        checked = scaled[:2] if is_plain else (*scaled, slope(scaled[-1], u, setting))
        if not all(is_continuous(g, u, there) for g in checked):
            raise Unknown
        return [substitute(g, {u: centre}) for g in scaled]

    def _wave(self, name: str, u: Expr) -> Expansion:
        return _BOUNDED if self._is_large(u) else self._smooth(_f(name, u), [u])

    def _atan(self, u: Expr) -> Expansion:
        if not self._is_large(u):
            return self._smooth(_f("atan", u), [u])
        return self.expand(PI / 2 * self._eventual_sign(u) - _f("atan", ONE / u))

    def _erf(self, u: Expr) -> Expansion:
        if not self._is_large(u):
            return self._smooth(_f("erf", u), [u])
        tail = Expansion((), self.expand(_f("exp", -(u**2))).size)
        return self.plus(self.constant(ONE * self._eventual_sign(u)), tail)

    def _gamma(self, u: Expr) -> Expansion:
        if not self._is_large(u):
            is_pole = self.parts(self.expand(u))[1] == ZERO
            return (
                self.expand(_f("gamma", u + 1) / u)
                if is_pole
                else self._smooth(_f("gamma", u), [u])
            )
        if self._eventual_sign(u) < 0:
            raise Unknown
        stirling = (u - ONE / 2) * _f("log", u) - u + _f("log", PI * 2) / 2 + ONE / (u * 12)
        remainder = Expansion((), self.expand(u**-3).size)
        return self.exp(self.plus(self.expand(stirling), remainder))

    def _floor(self, u: Expr) -> Expansion:
        if self._is_large(u):
            return self.plus(self.expand(u), _BOUNDED)
        centre = self.parts(self.expand(u))[1]
        if self.setting.is_integer(centre):
            return self.constant(centre - int(self._eventual_sign(u - centre) < 0))
        if self.setting.holds(centre - _f("floor", centre), ">"):
            return self.constant(_f("floor", centre))
        raise Unknown


_RULES: Mapping[str, Callable[[_Expander, Expr], Expansion]] = {
    "exp": lambda self, u: self.exp(self.expand(u)),
    "log": lambda self, u: self.log(self.expand(u)),
    "abs": lambda self, u: self.expand(u * self._eventual_sign(u)),
    "sign": lambda self, u: self.constant(ONE * self._eventual_sign(u)),
    "sin": lambda self, u: self._wave("sin", u),
    "cos": lambda self, u: self._wave("cos", u),
    "atan": _Expander._atan,
    "erf": _Expander._erf,
    "gamma": _Expander._gamma,
    "floor": _Expander._floor,
}
