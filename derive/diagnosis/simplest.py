"""The simple form of an expression, in the names that its author uses."""

from collections.abc import Iterable
from dataclasses import replace

from derive.diagnosis.tree import joined, sites, size
from derive.engine.algebra import Algebra
from derive.engine.lowering import differentiate
from derive.engine.prepare import prepare, unfold
from derive.model.context import SCALAR, Context
from derive.model.expr import ONE, ZERO, Expr, Op, number, relation, symbol
from derive.model.shapes import shape_of
from derive.model.substitution import substitute

MAX_FOLDS = 3

_ARITHMETIC = (Op.ADD, Op.NEG, Op.MUL, Op.DIV, Op.POW, Op.ROOT, Op.FUNCTION, Op.SUM, Op.PRODUCT)


class Simplifier:
    """For expressions made of the parts of `written`. What it returns is still to be confirmed."""

    def __init__(self, written: Iterable[Expr], context: Context) -> None:
        whole = Expr(Op.TUPLE, tuple(written))
        self._context = context
        self._plain = prepare(relation(whole, "=", ZERO), context).context
        # Facts would put other names in the place of the author's.
        self._algebra = Algebra(
            replace(self._plain, facts=tuple(filter(_orders, self._plain.facts)))
        )
        named = dict.fromkeys(node for node in whole.walk() if node.key)
        self._names = {unfold(node, context): node for node in reversed(named)}
        self._defined = [
            (name, meaning)
            for meaning, name in reversed(self._names.items())
            if meaning.op in _ARITHMETIC and name.unknowns <= whole.unknowns
        ]
        self._atoms: dict[Expr, Expr] = {}

    def simplest(self, expr: Expr, fold: bool = True) -> Expr:
        """`fold` also tries the author's defined names as factors."""
        value = self._scalar(expr)
        folded: list[Expr] = []
        best = self._shortest(value)
        for _ in range(MAX_FOLDS if fold else 0):
            options = [
                (self._shortest(value / meaning), name, meaning)
                for name, meaning in self._factors()
            ]
            option = min(options, key=lambda found: size(found[0]), default=None)
            if option is None or size(option[0]) + 2 > size(best):
                break
            best, value = option[0], value / option[2]
            folded.append(option[1])
        return _times(best, folded)

    def _factors(self) -> list[tuple[Expr, Expr]]:
        """Each defined name h, and 1 − h, with its meaning."""
        plain = [(name, self._scalar(meaning)) for name, meaning in self._defined[:MAX_FOLDS]]
        return [*plain, *((ONE - name, ONE - meaning) for name, meaning in plain)]

    def _scalar(self, expr: Expr) -> Expr:
        unfolded = unfold(expr, self._context)
        if unfolded.has(Op.DERIVATIVE):
            unfolded = differentiate(unfolded, self._plain)
        return self._masked(unfolded)

    def _masked(self, node: Expr) -> Expr:
        """A number made of vectors, such as θᵀx, is one atom."""
        arrays = any(self._plain.shape(key) != SCALAR for key in node.unknowns)
        if not arrays or node.op in (Op.SUM, Op.PRODUCT):
            return node
        whole = [k for k, arg in enumerate(node.args) if shape_of(arg, self._plain) != SCALAR]
        if not whole and node.args:
            return node.with_args(map(self._masked, node.args))
        if shape_of(node, self._plain) != SCALAR or node.op is Op.ENTRY:
            return node
        if node.op is Op.MUL and node.args[whole[0]].op is Op.NEG:
            k = whole[0]
            return -self._masked(
                node.with_args((*node.args[:k], node.args[k].args[0], *node.args[k + 1 :]))
            )
        return self._atoms.setdefault(node, symbol(f"′{len(self._atoms)}"))

    def _shortest(self, value: Expr) -> Expr:
        forms = (self._algebra.simplified(value), _product(self._algebra.factors(value)))
        return min((self._as_written(form) for form in forms), key=size)

    def _as_written(self, expr: Expr) -> Expr:
        unmasked = substitute(expr, {atom: node for node, atom in self._atoms.items()})

        def named(node: Expr) -> Expr:
            return self._names.get(node) or node.with_args(map(named, node.args))

        return named(unmasked)


def _orders(fact: Expr) -> bool:
    return not any(site.node.op is Op.RELATION and site.node.name == "=" for site in sites(fact))


def _product(factors: list[tuple[Expr, int]]) -> Expr:
    (constant, _), *rest = factors
    scale = constant.rational
    if scale is None:
        scale, rest = ONE.rational, factors
    assert scale is not None

    def written(coefficient: int, sign: int) -> Expr:
        powers = [(f, sign * n) for f, n in rest if sign * n > 0]
        leading = [number(coefficient)] * (coefficient != 1)
        return joined(Op.MUL, (*leading, *(f if n == 1 else f**n for f, n in powers)))

    top, bottom = written(abs(scale.numerator), 1), written(scale.denominator, -1)
    quotient = top if bottom == ONE else top / bottom
    return -quotient if scale < 0 else quotient


def _times(expr: Expr, names: list[Expr]) -> Expr:
    if not names:
        return expr
    if expr.op is Op.NEG:
        return -_times(expr.args[0], names)
    own = expr.args if expr.op is Op.MUL else (expr,) * (expr != ONE)
    powers = [name if (n := names.count(name)) == 1 else name**n for name in dict.fromkeys(names)]
    return joined(Op.MUL, (*own, *powers))
