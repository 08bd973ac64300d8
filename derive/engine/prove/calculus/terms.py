"""An integrand as a sum of terms c · Π baseᵖ · exp(E), with products of waves made into sums."""

from __future__ import annotations

from functools import reduce
from typing import NamedTuple

from derive.engine.prove.logic.polynomials import polynomial, whole_exponent
from derive.engine.prove.logic.setting import Setting
from derive.expr.tree import ONE, TWO, ZERO, E, Expr, Op, add, function, multiply
from derive.model.budget import BudgetSpent

MAX_TERMS = 300
MAX_EXPANDED = 8


class Term(NamedTuple):
    coefficient: Expr = ONE
    powers: tuple[tuple[Expr, Expr], ...] = ()
    exponent: Expr = ZERO

    @property
    def expr(self) -> Expr:
        powers = (base if p == ONE else base**p for base, p in self.powers)
        growth = () if self.exponent == ZERO else (function("exp", self.exponent),)
        return multiply((self.coefficient, *powers, *growth))

    def power_of(self, base: Expr) -> Expr:
        return dict(self.powers).get(base, ZERO)

    def without(self, *bases: Expr) -> Term:
        return self._replace(powers=tuple(pair for pair in self.powers if pair[0] not in bases))


def count(expr: Expr) -> int | None:
    """The value of a small natural number."""
    n = expr.rational
    return int(n) if n is not None and n.denominator == 1 and 0 <= n <= MAX_EXPANDED else None


class TermSplitter(NamedTuple):
    x: Expr
    setting: Setting

    def terms(self, expr: Expr) -> list[Term]:
        if self.x.key not in expr.unknowns:
            return [Term(expr)]
        match expr:
            case Expr(Op.ADD, parts):
                return [term for part in parts for term in self.terms(part)]
            case Expr(Op.NEG, (inner,)):
                return self.terms(-ONE * inner)
            case Expr(Op.MUL, factors):
                return reduce(self._product, map(self.terms, factors))
            case Expr(Op.DIV, (top, bottom)):
                return self._product(self.terms(top), [self._raised(bottom, -ONE)])
            case Expr(Op.FUNCTION, (inner,), "exp"):
                return [Term(exponent=inner)]
            case Expr(Op.FUNCTION, (inner,), "log"):
                return self._logarithm(inner)
            case Expr(Op.FUNCTION, (inner, base), "log"):
                return self.terms(function("log", inner) / function("log", base))
            case Expr(Op.POW, (base, _)) if 0 < (n := whole_exponent(expr) or 0) <= MAX_EXPANDED:
                return reduce(self._product, [self.terms(base)] * n)
            case Expr(Op.POW, (base, p)) if self.x.key not in p.unknowns:
                return [self._raised(base, p)]
            case Expr(Op.POW, (base, p)) if self.setting.holds(base, ">"):
                return [Term(exponent=p if base == E else p * function("log", base))]
            case Expr(Op.ROOT, (inner, n)) if n == TWO or self.setting.holds(inner, "≥"):
                return self.terms(inner ** (ONE / n))
        return [Term(powers=((expr, ONE),))]

    def line(self, expr: Expr) -> tuple[Expr, Expr] | None:
        """(slope, intercept), if `expr` is linear in x."""
        found = self.polynomial(expr)
        return ([*found, ZERO][1], found[0]) if found and len(found) <= 2 else None

    def polynomial(self, expr: Expr) -> list[Expr] | None:
        found = polynomial(expr, self.x)
        return found and [self.setting.algebra.simplified(c) for c in found]

    def _single(self, expr: Expr) -> Term | None:
        terms = [] if expr.op is Op.POW and expr.args[0].op is Op.ADD else self.terms(expr)
        return terms[0] if len(terms) == 1 else None

    def _is_positive(self, term: Term) -> bool:
        parts = (term.coefficient, *(base for base, _ in term.powers))
        return all(self.setting.holds(part, ">") for part in parts)

    def _raised(self, base: Expr, p: Expr) -> Term:
        tidy = self.setting.algebra.simplified
        is_whole = (n := p.rational) is not None and n.denominator == 1
        if is_whole and base.op is Op.MUL:
            factors = ([self._raised(factor, p)] for factor in base.args)
            return (
                Term(powers=((base, p),)) if len(t := reduce(self._product, factors)) > 1 else t[0]
            )
        if is_whole and base.op is Op.POW and self.x.key not in base.args[1].unknowns:
            return self._raised(base.args[0], base.args[1] * p)
        term = self._single(base)
        if term is None or not (self.setting.is_integer(p) or self._is_positive(term)):
            return Term(powers=((base, tidy(p)),))
        powers = tuple((inner, tidy(q * p)) for inner, q in term.powers)
        return Term(
            term.coefficient**p, powers, ZERO if term.exponent == ZERO else term.exponent * p
        )

    def _logarithm(self, inner: Expr) -> list[Term]:
        term = self._single(inner)
        if term is None or not self._is_positive(term):
            return [Term(powers=((function("log", inner), ONE),))]
        logs = [Term(p, ((function("log", base), ONE),)) for base, p in term.powers]
        constant = [] if term.coefficient == ONE else [Term(function("log", term.coefficient))]
        return [*constant, *logs, *(self.terms(term.exponent) if term.exponent != ZERO else ())]

    def _product(self, left: list[Term], right: list[Term]) -> list[Term]:
        if len(left) * len(right) > MAX_TERMS:
            raise BudgetSpent(f"an integrand has more than {MAX_TERMS} terms")
        alike: dict[Term, list[Expr]] = {}
        for term in (term for a in left for b in right for term in self._times(a, b)):
            alike.setdefault(term._replace(coefficient=ONE), []).append(term.coefficient)
        return [term._replace(coefficient=add(parts)) for term, parts in alike.items()]

    def _times(self, a: Term, b: Term) -> list[Term]:
        first, second = self.wave(a), self.wave(b)
        if first and second:
            rest = self._times(a.without(first), b.without(second))
            return self._product(rest, self.terms(_as_sum(first, second)))
        powers = dict(a.powers)
        for base, p in b.powers:
            powers[base] = (
                self.setting.algebra.simplified(powers[base] + p) if base in powers else p
            )
        kept = tuple(pair for pair in powers.items() if pair[1] != ZERO)
        return [Term(multiply((a.coefficient, b.coefficient)), kept, add((a.exponent, b.exponent)))]

    def wave(self, term: Term) -> Expr | None:
        """A factor sin(ax + b) or cos(ax + b)."""
        waves = (
            base
            for base, p in term.powers
            if p == ONE and base.op is Op.FUNCTION and base.name in ("sin", "cos")
        )
        return next((wave for wave in waves if self.line(wave.args[0])), None)


def _as_sum(first: Expr, second: Expr) -> Expr:
    if (first.name, second.name) == ("cos", "sin"):
        first, second = second, first
    u, v = first.args[0], second.args[0]
    if first.name != second.name:
        return (function("sin", u + v) + function("sin", u - v)) / 2
    sign = 1 if first.name == "cos" else -1
    return (function("cos", u - v) + function("cos", u + v) * sign) / 2
