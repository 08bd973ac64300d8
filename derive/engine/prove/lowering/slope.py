"""Differentiate by one number: a symbol, a member of a family, or an entry of a matrix.

Handles: explicit expressions (see `explicit`) of any shape; unknown functions by the chain rule.
Method: one rule for each kind of node. Factors keep their order, so they may be matrices.
Owes: unknown functions are smooth, and so are the bodies of integrals and expectations; a product
    over a range, a determinant and a root are not zero, which `is_narrowed` looks into.
Misses: limits, series other than power series, jumps under an integral, a measure that moves with
    the variable, and where several pieces of CASES meet. Those derivatives stay as they are.
"""

from __future__ import annotations

from collections.abc import Callable

from derive.engine.prove.lowering.build import (
    apart,
    delta,
    inverse,
    minus,
    negated,
    ones,
    over,
    position,
    shaped,
    times,
    trace,
    transposed,
    unit,
    with_body,
)
from derive.engine.prove.lowering.dependence import Dependence
from derive.engine.prove.lowering.explicit import elementwise, on_numbers
from derive.engine.prove.lowering.partials import Partial, as_partial
from derive.engine.prove.lowering.traits import is_real
from derive.expr.functions import about, restated
from derive.expr.shapes import Shapes, is_vector
from derive.expr.substitution import substitute
from derive.expr.tree import (
    ONE,
    TRUE,
    ZERO,
    E,
    Expr,
    Op,
    add,
    function,
    number,
    relation,
    symbol,
)
from derive.model.budget import tick

_LONGEST_POWER = 8  # of a matrix, written out as a product
_REAL_LINEAR = ("re", "im", "conjugate")
_CLOSED_ABOVE = {"≥": True, "<": True, "≤": False, ">": False}  # where left = right belongs


class Slope(Dependence):
    def __init__(self, variable: Expr, shapes: Shapes) -> None:
        super().__init__(variable.args[0] if variable.op is Op.ENTRY else variable, shapes.context)
        self.variable = variable
        self.shapes = shapes
        self._known: dict[Expr, Expr] = {}

    def of(self, expr: Expr) -> Expr:
        """A bare 0 if `expr` is constant, whatever its shape."""
        if not self.moves(expr):
            return ZERO
        if (slope := self._known.get(expr)) is None:
            tick()
            slope = self._known[expr] = _RULES.get(expr.op, Slope.stuck)(self, expr)
        return slope

    def stuck(self, expr: Expr) -> Expr:
        return Expr(Op.DERIVATIVE, (expr, self.variable))

    def _unknown(self, expr: Expr) -> Expr:
        if expr.key != self.head.key or len(expr.args) != len(self.head.args):
            return self.stuck(expr)
        if any(map(self.moves, expr.args)):
            return self.stuck(expr)
        same = _deltas(expr.args, self.head.args)
        if self.variable.op is not Op.ENTRY:
            return same
        shape = self.shapes.of(expr)
        row, column = position(shape, self.variable.args[1:])
        across = ONE if shape.columns == ONE else transposed(unit(column, shape.columns))
        return times(same, unit(row, shape.rows), across)

    def _entry(self, expr: Expr) -> Expr:
        whole, *indices = expr.args
        if any(map(self.moves, indices)):
            return self.stuck(expr)
        if whole.key == self.head.key and len(expr.args) == len(self.variable.args):
            return _deltas((*whole.args, *indices), (*self.head.args, *self.variable.args[1:]))
        return self._linear(expr)

    def _linear(self, expr: Expr) -> Expr:
        slope = self.of(expr.args[0])
        return slope if slope == ZERO else with_body(expr, slope)

    def _product(self, expr: Expr) -> Expr:
        factors = expr.args
        return add(
            times(*factors[:k], self.of(factor), *factors[k + 1 :])
            for k, factor in enumerate(factors)
        )

    def _quotient(self, expr: Expr) -> Expr:
        top, bottom = expr.args
        return minus(over(self.of(top), bottom), over(times(self.of(bottom), top), bottom**2))

    def _power(self, expr: Expr) -> Expr:
        base, exponent = expr.args
        if not self.shapes.is_scalar(base):
            return self._matrix_power(expr)
        whole = exponent.rational
        lowered = exponent - 1 if whole is None else number(whole - 1)
        power = ONE if lowered == ZERO else base if lowered == ONE else base**lowered
        growth = ONE if base == E else function("log", base)
        return add((times(exponent, power, self.of(base)), times(expr, growth, self.of(exponent))))

    def _matrix_power(self, expr: Expr) -> Expr:
        base, count = expr.args[0], expr.args[1].rational
        if count == -1:
            return negated(times(expr, self.of(base), expr))
        if count is None or count.denominator != 1 or abs(count) > _LONGEST_POWER:
            return self.stuck(expr)
        return self.of(times(*[base if count > 0 else inverse(base)] * abs(int(count))))

    def _root(self, expr: Expr) -> Expr:
        base, degree = expr.args
        if self.moves(degree):
            return self.of(base ** (ONE / degree))
        return over(
            self.of(base), degree * (expr if degree.rational == 2 else expr ** (degree - 1))
        )

    def _function(self, expr: Expr) -> Expr:
        name, args = expr.name, expr.args
        if not self.shapes.is_scalar(expr):
            return self._elementwise(expr)
        if other := restated(expr):
            return self.of(other)
        if name in _REAL_LINEAR or name in ("abs", "sign"):
            if not is_real(self.head if name in _REAL_LINEAR else expr, self.context):
                return self.stuck(expr)
            if name in _REAL_LINEAR:
                return self._linear(expr)
        if name in ("min", "max") and len(args) == 2:
            return self._extreme(expr)
        if name == "polygamma" and not self.moves(args[0]):
            return times(function(name, args[0] + 1, args[1]), self.of(args[1]))
        if (slope := about(expr).slope) and len(args) == 1:
            return times(slope(args[0]), self.of(args[0]))
        return self.stuck(expr)

    def _extreme(self, expr: Expr) -> Expr:
        """Where the two are equal there is a kink, unless their slopes are equal too."""
        first, second = expr.args
        wins = ">" if expr.name == "max" else "<"
        pieces = (
            *(self.of(first), relation(first, wins, second)),
            *(self.of(second), relation(second, wins, first)),
            *(self.of(first), relation(self.of(first), "=", self.of(second))),
        )
        return Expr(Op.CASES, pieces)

    def _elementwise(self, expr: Expr) -> Expr:
        entries = [symbol(f"#entry{k}") for k in range(len(expr.args))]
        formula = on_numbers(expr, entries)
        everywhere = ones(self.shapes.of(expr))
        terms = []
        for entry, arg in zip(entries, expr.args, strict=True):
            if (inner := self.of(arg)) == ZERO:
                continue
            outer = Slope(entry, self.shapes).of(formula)
            if outer.has(Op.DERIVATIVE, Op.CASES) or not is_real(expr, self.context):
                return self.stuck(expr)
            outer = substitute(outer, dict(zip(entries, expr.args, strict=True)))
            terms.append(function(Op.MUL.value, self._lifted(outer, expr.args), inner, everywhere))
        return add(terms)

    def _lifted(self, formula: Expr, operands: tuple[Expr, ...]) -> Expr:
        if formula in operands:
            return formula
        args = [self._lifted(arg, operands) for arg in formula.args]
        return elementwise(formula.with_args(args), self.shapes)

    def _call(self, expr: Expr) -> Expr:
        partial = as_partial(expr)
        if partial is None or partial.call.name.endswith("'"):
            return self.stuck(expr)
        call, slots = partial
        terms = []
        for place, arg in enumerate(call.args):
            if (inner := self.of(arg)) == ZERO:
                continue
            further = (*slots, place)
            # Two slots with entries give a matrix, whose rows and columns may not swap.
            if len({k for k in further if not self.shapes.is_scalar(call.args[k])}) < 2:
                further = tuple(sorted(further))
            outer = Partial(call, further).expr
            if self.shapes.is_scalar(arg):
                terms.append(times(outer, inner))
            elif self.shapes.is_scalar(expr):
                terms.append(trace(times(transposed(outer), inner)))
            elif all(is_vector(s := self.shapes.of(e)) and s.columns == ONE for e in (expr, arg)):
                terms.append(times(outer, inner))
            else:
                return self.stuck(expr)
        return add(terms)

    def _cases(self, expr: Expr) -> Expr:
        pieces = [arg if k % 2 else self.of(arg) for k, arg in enumerate(expr.args)]
        if any(map(self.moves, expr.args[1::2])):
            tests = [n for arg in expr.args[1::2] for n in arg.walk() if n.op is Op.RELATION]
            tests = [test for test in tests if self.moves(test)]
            if not tests or any(test.name not in "=≠<≤>≥" for test in tests):
                return self.stuck(expr)
            if not self._is_one_cut(tests):
                edges = tuple(relation(test.args[0], "=", test.args[1]) for test in tests)
                pieces[:0] = self.stuck(expr), Expr(Op.OR, edges)
        return Expr(Op.CASES, tuple(pieces))

    def _is_one_cut(self, tests: list[Expr]) -> bool:
        """Then the piece that holds at the cut holds just beside it too, so its slope is right."""
        left, right = tests[0].args
        sides = {(test.args, _CLOSED_ABOVE.get(test.name)) for test in tests}
        return (
            len(sides) == 1
            and tests[0].name in _CLOSED_ABOVE
            and bool(minus(self.of(left), self.of(right)).rational)
        )

    def _sum(self, expr: Expr) -> Expr:
        expr = apart(expr, self.variable.unknowns)
        body, index, domain = expr.args
        if not self.passes_into_sum(expr):
            return self.stuck(expr)
        if expr.op is Op.SUM:
            return self._linear(expr)
        if not self.shapes.is_scalar(body):
            return self.stuck(expr)
        return times(expr, Expr(Op.SUM, (over(self.of(body), body), index, domain)))

    def _integral(self, expr: Expr) -> Expr:
        expr = apart(expr, self.variable.unknowns)
        body, variable, domain = expr.args
        if not self.passes_into_integral(expr):
            return self.stuck(expr)
        if not self.moves(domain):
            return self._linear(expr)
        low, high = (times(substitute(body, {variable: end}), self.of(end)) for end in domain.args)
        return add((high, negated(low), self._linear(expr)))

    def _expectation(self, expr: Expr) -> Expr:
        return self._linear(expr) if self.passes_into_mean(expr) else self.stuck(expr)

    def _antiderivative(self, expr: Expr) -> Expr:
        return expr.args[0] if expr.args[1] == self.variable else self.stuck(expr)

    def _determinant(self, expr: Expr) -> Expr:
        (matrix,) = expr.args
        return times(expr, trace(times(inverse(matrix), self.of(matrix))))

    def _matrix(self, expr: Expr) -> Expr:
        return expr.with_args(
            row.with_args(shaped(self.of(block), self.shapes.of(block)) for block in row.args)
            for row in expr.args
        )


def _deltas(first: tuple[Expr, ...], second: tuple[Expr, ...]) -> Expr:
    return times(*(delta(a, b) for a, b in zip(first, second, strict=True)))


_RULES: dict[Op, Callable[[Slope, Expr], Expr]] = {
    **dict.fromkeys((Op.SYMBOL, Op.MEMBER), Slope._unknown),
    **dict.fromkeys((Op.PLUS_MINUS, Op.TRANSPOSE, Op.TRACE, Op.DIAG), Slope._linear),
    **dict.fromkeys((Op.CALL, Op.AT), Slope._call),
    **dict.fromkeys((Op.SUM, Op.PRODUCT), Slope._sum),
    Op.ADD: lambda slope, expr: add(map(slope.of, expr.args)),
    Op.NEG: lambda slope, expr: negated(slope.of(expr.args[0])),
    Op.MUL: Slope._product,
    Op.DIV: Slope._quotient,
    Op.POW: Slope._power,
    Op.ROOT: Slope._root,
    Op.FUNCTION: Slope._function,
    Op.CASES: Slope._cases,
    Op.INDICATOR: lambda slope, expr: slope.of(Expr(Op.CASES, (ONE, expr.args[0], ZERO, TRUE))),
    Op.INTEGRAL: Slope._integral,
    Op.ANTIDERIVATIVE: Slope._antiderivative,
    Op.EXPECTATION: Slope._expectation,
    Op.ENTRY: Slope._entry,
    Op.MATRIX: Slope._matrix,
    Op.DET: Slope._determinant,
}
