"""The shape of an expression, given the shapes of its unknowns."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import reduce

from derive.expr.context import SCALAR, Context, Declaration, Shape
from derive.expr.shapes.notation import is_cross, is_kronecker
from derive.expr.tree import NAMES, ONE, UNSTATED, ZERO, E, Expr, Op, add, number

_SPACE = Shape(number(3), ONE)


class ShapeError(Exception):
    """`expr` is the smallest part whose operands do not fit."""

    def __init__(self, message: str, expr: Expr) -> None:
        super().__init__(message, expr)
        self.message = message
        self.expr = expr

    def __str__(self) -> str:
        return self.message


def shape_of(expr: Expr, context: Context) -> Shape:
    """Checks every part on the way. A statement has the shape of a number."""
    return Shapes(context).of(expr)


def total_size(sizes: Iterable[Expr]) -> Expr:
    """The sum of `sizes` in one spelling, so that n + 1 and 1 + n are the same size."""
    terms = [term for size in sizes for term in _terms(size)]
    constant = sum(value for term in terms if (value := term.rational) is not None)
    return add([*sorted((t for t in terms if t.rational is None), key=repr), number(constant)])


def _terms(size: Expr) -> list[Expr]:
    return [term for arg in size.args for term in _terms(arg)] if size.op is Op.ADD else [size]


def flipped(shape: Shape) -> Shape:
    return Shape(shape.columns, shape.rows)


def is_vector(shape: Shape) -> bool:
    return (shape.rows == ONE) != (shape.columns == ONE)


def is_square(shape: Shape) -> bool:
    return shape.rows == shape.columns != ONE


def length(vector: Shape) -> Expr:
    return vector.columns if vector.rows == ONE else vector.rows


def _spelt(size: Expr) -> str:
    return "+".join(map(repr, _terms(size))) if size != UNSTATED else "?"


def _named(shape: Shape) -> str:
    return "a number" if shape == SCALAR else f"{_spelt(shape.rows)}×{_spelt(shape.columns)}"


class Shapes:
    """Shapes in one context, remembered by subtree.

    A 1 × 1 product is a number, and a literal 0 fits any shape. A number is added to each entry
    of a vector, but not of a square matrix, where A + λ may mean A + λI. Likewise a power or a
    quotient is elementwise, unless it is the power of a square matrix. One index picks a row.
    """

    def __init__(self, context: Context) -> None:
        self.context = context
        self._known: dict[Expr, Shape] = {}

    def of(self, expr: Expr) -> Shape:
        if (shape := self._known.get(expr)) is None:
            shape = self._known[expr] = _RULES.get(expr.op, Shapes._number)(self, expr)
        return shape

    def is_scalar(self, expr: Expr) -> bool:
        return self.of(expr) == SCALAR

    def fit(self, first: Expr, second: Expr) -> bool:
        """Whether two sizes are the same."""
        return first == second or total_size([first]) == total_size([second])

    def split(self, factors: Sequence[Expr]) -> tuple[list[Expr], list[Expr]]:
        """A product's numbers, with each run from a row to a column as one, and its matrices."""
        numbers: list[Expr] = []
        chain: list[Expr] = []
        for factor in factors:
            (numbers if self.is_scalar(factor) else chain).append(factor)
            if chain and chain[-1] is factor and self.of(factor).columns == ONE:
                rows = [k for k, earlier in enumerate(chain) if self.of(earlier).rows == ONE]
                if rows:
                    numbers.append(Expr(Op.MUL, tuple(chain[rows[-1] :])))
                    self._chain(chain[rows[-1] :], numbers[-1])
                    del chain[rows[-1] :]
        return numbers, chain

    def block_sizes(self, matrix: Expr) -> tuple[list[Expr], list[Expr]]:
        """The heights of a MATRIX's rows and the widths of its columns."""
        rows = [row.args for row in matrix.args]
        if len({len(row) for row in rows}) != 1:
            raise ShapeError("the rows of this matrix differ in length", matrix)
        return (
            [self._block_size(row, 0, matrix) for row in rows],
            [self._block_size(column, 1, matrix) for column in zip(*rows, strict=True)],
        )

    def _block_size(self, blocks: Sequence[Expr], axis: int, matrix: Expr) -> Expr:
        first, *others = [self.of(block)[axis] for block in blocks if block != ZERO] or [ONE]
        if not all(self.fit(first, other) for other in others):
            raise ShapeError("the blocks of this matrix do not line up", matrix)
        return first

    def _same(self, first: Shape, second: Shape, expr: Expr) -> Shape:
        if not (self.fit(first.rows, second.rows) and self.fit(first.columns, second.columns)):
            raise ShapeError(f"the shapes differ: {_named(first)} and {_named(second)}", expr)
        return first

    def _common(self, parts: Iterable[Expr], expr: Expr) -> Shape:
        shapes = [self.of(part) for part in parts if part != ZERO] or [SCALAR]
        return reduce(lambda first, second: self._same(first, second, expr), shapes)

    def _square(self, shape: Shape, expr: Expr) -> Shape:
        if not self.fit(*shape):
            raise ShapeError(f"this needs a square matrix, not {_named(shape)}", expr)
        return shape

    def _chain(self, chain: Sequence[Expr], expr: Expr) -> Shape:
        for left, right in zip(map(self.of, chain), map(self.of, chain[1:]), strict=False):
            if not self.fit(left.columns, right.rows):
                raise ShapeError(f"{_named(left)} cannot multiply {_named(right)}", expr)
        return Shape(self.of(chain[0]).rows, self.of(chain[-1]).columns) if chain else SCALAR

    def _number(self, expr: Expr) -> Shape:
        for arg in expr.args:
            self.of(arg)
        return SCALAR

    def _unknown(self, expr: Expr) -> Shape:
        self._number(expr)
        # A bound variable that was renamed to avoid capture keeps its shape.
        declared = self.context.declarations.get(expr.key.rstrip("′"))
        if declared is None:
            return SCALAR
        if expr.op is Op.MEMBER and len(expr.args) > declared.indices:
            return self._picked(declared.shape, len(expr.args) - declared.indices, expr)
        return declared.shape

    def _picked(self, shape: Shape, indices: int, expr: Expr) -> Shape:
        if indices > 2:
            raise ShapeError(f"{_named(shape)} has no entry with {indices} indices", expr)
        return (
            SCALAR
            if indices == 2 or shape.columns == ONE or shape.rows == ONE
            else (Shape(ONE, shape.columns))
        )

    def _first(self, expr: Expr) -> Shape:
        self._number(expr)
        return self.of(expr.args[0])

    def _elementwise(self, expr: Expr) -> Shape:
        return self._common([arg for arg in expr.args if not self.is_scalar(arg)], expr)

    def _sum(self, expr: Expr) -> Shape:
        shape = self._elementwise(expr)
        return self._common(expr.args, expr) if _is_ambiguous(shape, expr) else shape

    def _quotient(self, expr: Expr) -> Shape:
        if _is_ambiguous(self.of(expr.args[1]), expr.args[1]):
            raise ShapeError("a matrix cannot be a denominator", expr)
        return self._elementwise(expr)

    def _power(self, expr: Expr) -> Shape:
        base, exponent = expr.args
        if exponent.rational == -1 and not is_vector(self.of(base)):
            return self._square(self.of(base), expr)
        return self._elementwise(expr)

    def _product(self, expr: Expr) -> Shape:
        body = self._first(expr)
        return body if is_vector(body) else self._square(body, expr)

    def _invariant(self, expr: Expr) -> Shape:
        self._square(self.of(expr.args[0]), expr)
        return SCALAR

    def _inner(self, expr: Expr) -> Shape:
        self._common(expr.args, expr)
        return SCALAR

    def _diag(self, expr: Expr) -> Shape:
        shape = self.of(expr.args[0])
        if is_vector(shape):
            return Shape(length(shape), length(shape))
        return Shape(self._square(shape, expr).rows, ONE)

    def _covariance(self, expr: Expr) -> Shape:
        self._number(expr)
        first, second = self.of(expr.args[0]), self.of(expr.args[expr.op is Op.COVARIANCE])
        if not all(self.fit(shape.columns, ONE) for shape in (first, second)):
            raise ShapeError("a covariance is between numbers or column vectors", expr)
        return Shape(first.rows, second.rows)

    def _at(self, expr: Expr) -> Shape:
        body, variable, value = expr.args
        if self.is_scalar(value) or self.of(value) == self.of(variable):
            return self.of(body)
        bound = {variable.key.rstrip("′"): Declaration(self.of(value))}
        return shape_of(body, replace(self.context.declaring(bound), definitions=()))

    def _derivative(self, expr: Expr) -> Shape:
        body, variable = map(self.of, expr.args)
        if variable == SCALAR:
            return body
        if body == SCALAR:
            shape = variable
        elif is_vector(body) and is_vector(variable):
            shape = Shape(length(body), length(variable))
        else:
            message = f"the derivative of {_named(body)} by {_named(variable)} is not a matrix"
            raise ShapeError(message, expr)
        return flipped(shape) if expr.name == "transposed" else shape

    def _operator(self, expr: Expr) -> Shape:
        shapes = [self.of(arg) for arg in expr.args]
        if is_cross(expr) and SCALAR not in shapes:
            return self._same(self._same(_SPACE, shapes[0], expr), shapes[1], expr)
        if is_kronecker(expr):
            counts = [[size.rational for size in pair] for pair in zip(*shapes, strict=True)]
            if all(a and b for a, b in counts):
                return Shape(*(number((a or 0) * (b or 0)) for a, b in counts))
        return SCALAR

    def _relation(self, expr: Expr) -> Shape:
        if expr.name == "=":
            self._common(expr.args, expr)
        elif expr.name not in "∈∉∼":
            self._elementwise(expr)
        return SCALAR


def _is_ambiguous(shape: Shape, expr: Expr) -> bool:
    """Whether `expr` is a square matrix with nothing to show that it is meant elementwise."""
    return is_square(shape) and not any(n.op is Op.FUNCTION or n == E for n in expr.walk())


_RULES: dict[Op, Callable[[Shapes, Expr], Shape]] = {
    **dict.fromkeys(NAMES, Shapes._unknown),
    **dict.fromkeys((Op.FUNCTION, Op.HADAMARD, Op.ROOT), Shapes._elementwise),
    **dict.fromkeys((Op.NEG, Op.PLUS_MINUS, Op.SUM, Op.INTEGRAL, Op.LIMIT), Shapes._first),
    **dict.fromkeys((Op.BETWEEN, Op.ANTIDERIVATIVE, Op.EXPECTATION), Shapes._first),
    **dict.fromkeys((Op.TRACE, Op.DET), Shapes._invariant),
    **dict.fromkeys((Op.VARIANCE, Op.COVARIANCE), Shapes._covariance),
    Op.ADD: Shapes._sum,
    Op.MUL: lambda shapes, expr: shapes._chain(shapes.split(expr.args)[1], expr),
    Op.DIV: Shapes._quotient,
    Op.POW: Shapes._power,
    Op.CASES: lambda shapes, expr: shapes._common(expr.args[::2], expr),
    Op.PRODUCT: Shapes._product,
    Op.AT: Shapes._at,
    Op.DERIVATIVE: Shapes._derivative,
    Op.ENTRY: lambda shapes, expr: shapes._picked(shapes._first(expr), len(expr.args) - 1, expr),
    Op.MATRIX: lambda shapes, expr: Shape(*map(total_size, shapes.block_sizes(expr))),
    Op.IDENTITY: lambda _, expr: Shape(expr.args[0], expr.args[0]),
    Op.ONES: lambda _, expr: Shape(expr.args[0], ONE),
    Op.TRANSPOSE: lambda shapes, expr: flipped(shapes.of(expr.args[0])),
    Op.INNER: Shapes._inner,
    Op.DIAG: Shapes._diag,
    Op.OPERATOR: Shapes._operator,
    Op.RELATION: Shapes._relation,
}
