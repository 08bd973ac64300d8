"""The simple form of an expression, in the names that its author uses."""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from math import lcm

from derive.engine.domain import requirements
from derive.engine.prepare import prepare
from derive.engine.prove.algebra import Algebra
from derive.engine.prove.lowering import differentiate, lower
from derive.engine.unfolding import unfold
from derive.expr.context import SCALAR, Context
from derive.expr.shapes import shape_of
from derive.expr.substitution import substitute
from derive.expr.tree import ONE, ZERO, Expr, Op, number, relation, symbol
from derive.model.budget import BudgetSpent
from derive.repair.tree import joined, operands, scaled, size, unsigned, with_arg

MAX_FOLDS = 3
MAX_DIGITS = 100

_ARITHMETIC = (Op.ADD, Op.NEG, Op.MUL, Op.DIV, Op.POW, Op.ROOT, Op.FUNCTION, Op.SUM, Op.PRODUCT)


class Simplifier:
    """For expressions made of the parts of `written`, latest first. Its forms are unconfirmed."""

    def __init__(self, written: Iterable[Expr], context: Context) -> None:
        whole = Expr(Op.TUPLE, tuple(written))
        self._context = context
        last = whole.args[0]
        self._last_op = last.op
        self._is_rising = last.op is Op.ADD and not last.args[0].unknowns
        self._sums = {frozenset(node.args): node for node in whole.walk() if node.op is Op.ADD}
        self._plain = prepare(relation(whole, "=", ZERO), context).context
        # An equality among the facts would put other names in the place of the author's.
        orders = tuple(fact for fact in self._plain.facts if not _has_equality(fact))
        defined = (fact for fact in requirements(whole) if not _has_equality(fact))
        self._algebra = Algebra(replace(self._plain, facts=(*orders, *defined)))
        names = dict.fromkeys(node for node in whole.walk() if node.key)
        self._names = {unfold(name, context): name for name in reversed(names)}
        self._defined = [
            (name, meaning)
            for meaning, name in reversed(self._names.items())
            if meaning.op in _ARITHMETIC and name.unknowns <= whole.unknowns
        ]
        self._atoms: dict[Expr, Expr] = {}

    def simplest(self, expr: Expr) -> Expr:
        return self._shortest(self._scalar(expr))

    def folded(self, expr: Expr) -> Expr:
        """With a defined name h, or 1 − h, as a factor wherever that is shorter."""
        value = self._scalar(expr)
        best = self._shortest(value)
        meanings = {name: self._scalar(meaning) for name, meaning in self._defined[:MAX_FOLDS]}
        meanings |= {ONE - name: ONE - meaning for name, meaning in meanings.items()}
        taken: list[Expr] = []
        for _ in range(MAX_FOLDS if meanings else 0):
            rests = {name: self._shortest(value / meaning) for name, meaning in meanings.items()}
            name = min(rests, key=lambda name: size(rests[name]) + (name.op is Op.ADD))
            if size(rests[name]) + 2 > size(best):
                break
            best, value = rests[name], value / meanings[name]
            taken.append(name)
        for name in dict.fromkeys(taken):
            best = scaled(best, _raised(name, taken.count(name)), after=True)
        return best

    def _scalar(self, expr: Expr) -> Expr:
        unfolded = unfold(expr, self._context)
        if unfolded.has(Op.DERIVATIVE):
            unfolded = differentiate(unfolded, self._plain)
        return self._masked(unfolded)

    def _masked(self, node: Expr) -> Expr:
        """A number made of vectors, such as θᵀx, is one atom."""
        if node.op in (Op.SUM, Op.PRODUCT, Op.ENTRY):
            return node
        if all(self._plain.shape(key) == SCALAR for key in node.unknowns):
            return node
        arrays = [k for k, arg in enumerate(node.args) if shape_of(arg, self._plain) != SCALAR]
        if not arrays or shape_of(node, self._plain) != SCALAR:
            return node if arrays else node.with_args(map(self._masked, node.args))
        if node.has(Op.IDENTITY):  # a unit vector, left by differentiating
            goals = lower(relation(node, "=", ZERO), self._plain)
            return next((goal.args[0] for goal, _ in goals), node)
        if node.op is Op.MUL and (first := node.args[arrays[0]]).op is Op.NEG:
            return -self._masked(with_arg(node, arrays[0], first.args[0]))
        return self._atoms.setdefault(node, symbol(f"′{len(self._atoms)}"))

    def _shortest(self, value: Expr) -> Expr:
        expanded = self._algebra.simplified(value)
        if any(len(node.name) > MAX_DIGITS for node in expanded.walk()):
            raise BudgetSpent(f"a number has more than {MAX_DIGITS} digits")
        forms = map(self._as_written, (self._factored(value), expanded))
        return min(forms, key=self._length).transform(self._in_order)

    def _in_order(self, node: Expr) -> Expr:
        """A sum as the author has written it, or else 1 − x for −x + 1, and rising if theirs is."""
        if node.op is Op.MUL and not self._atoms:  # 2ˣ log 2, as a function's argument runs on
            return node.with_args(
                sorted(node.args, key=lambda f: f.op is Op.FUNCTION and f.name != "exp")
            )
        if node.op is not Op.ADD:
            return node
        if written := self._sums.get(frozenset(node.args)):
            return written if len(written.args) == len(node.args) else node
        is_reversed = [arg.op is Op.NEG for arg in node.args] == [True, False]
        should_rise = self._is_rising and not node.args[-1].unknowns
        return node.with_args(node.args[::-1]) if is_reversed or should_rise else node

    def _length(self, form: Expr) -> float:
        """An author who has multiplied out would rather have a sum."""
        return form.size() * (0.6 if form.op is Op.ADD is self._last_op else 1)

    def _factored(self, value: Expr) -> Expr:
        """With whole coefficients inside each factor."""
        scale, parts = Fraction(1), list[tuple[Expr, int]]()
        for factor, power in self._algebra.factors(value):
            if factor.rational is not None:
                scale *= factor.rational**power
                continue
            multiple = lcm(*map(_denominator, factor.args)) if factor.op is Op.ADD else 1
            scale /= Fraction(multiple) ** power
            whole = factor if multiple == 1 else self._algebra.simplified(factor * multiple)
            parts.append((whole, power))

        def product(coefficient: int, sign: int) -> Expr:
            powers = (_raised(factor, sign * n) for factor, n in parts if sign * n > 0)
            return scaled(joined(Op.MUL, powers), number(coefficient))

        top, bottom = product(abs(scale.numerator), 1), product(scale.denominator, -1)
        quotient = top if bottom == ONE else top / bottom
        return -quotient if scale < 0 else quotient

    def _as_written(self, expr: Expr) -> Expr:
        def named(node: Expr) -> Expr:
            return self._names.get(node) or node.with_args(map(named, node.args))

        return named(substitute(expr, {atom: node for node, atom in self._atoms.items()}))


def _has_equality(fact: Expr) -> bool:
    return any(node.op is Op.RELATION and node.name == "=" for node in fact.walk())


def _raised(base: Expr, power: int) -> Expr:
    return base if power == 1 else base**power


def _denominator(term: Expr) -> int:
    body = unsigned(term)
    first = operands(Op.MUL, body.args[1] if body.op is Op.DIV else body)[0].rational or Fraction(1)
    return first.numerator if body.op is Op.DIV else first.denominator
