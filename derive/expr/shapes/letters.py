"""Which undeclared letters stand for vectors and matrices, going by how people write.

A letter is a number until something shows otherwise. Certain signs are bold type and being
transposed, traced or the like. Likely signs follow from those: a capital beside a matrix, the
last letter after a row, a term added to a vector.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress

from derive.expr.context import SCALAR, Context, Trait
from derive.expr.shapes.notation import is_cross
from derive.expr.shapes.rules import ShapeError, Shapes
from derive.expr.tree import NAMES, ONE, Expr, Op

_OF_ARRAYS = (Op.TRANSPOSE, Op.TRACE, Op.DET, Op.NORM, Op.INNER, Op.HADAMARD, Op.DIAG)
_LINEAR = (Op.NEG, Op.DIV, Op.SUM, Op.INTEGRAL, Op.EXPECTATION, Op.LIMIT, Op.TRANSPOSE)
_ARROW = "\N{COMBINING RIGHT ARROW ABOVE}"


def is_capital(letter: Expr) -> bool:
    return letter.op in NAMES and unicodedata.normalize("NFKD", letter.name)[:1].isupper()


def is_bold(letter: Expr) -> bool:
    if not letter.key or letter.name.isascii():
        return False
    return (
        letter.name[-1] == "⟩"
        or _ARROW in letter.name
        or "BOLD" in unicodedata.name(letter.name[0], "")
    )


def _inverted(expr: Expr) -> Expr | None:
    return expr.args[0] if expr.op is Op.POW and expr.args[1].rational == -1 else None


def _used_as_numbers(node: Expr) -> Iterator[Expr]:
    if node.op is Op.DIV:
        bottom = node.args[1]
        yield from bottom.args if bottom.op is Op.MUL and not bottom.has(*_OF_ARRAYS) else (bottom,)
    elif node.op in (Op.RANGE, Op.MEMBER):
        yield from node.args
    elif node.op is Op.POW:
        base, exponent = node.args
        yield from (exponent,) if is_capital(base) else node.args
    elif node.op is Op.RELATION and node.name in ("<", "≤", ">", "≥"):
        yield from (side for side in node.args if not is_capital(side))


class Letters:
    def __init__(self, statements: Sequence[Expr], context: Context) -> None:
        self.context = context
        inside_out = (node for each in statements for node in reversed(list(each.walk())))
        self.nodes = list(dict.fromkeys(inside_out))
        self.arrays: dict[str, Expr] = {}  # by key, each with a place where it is written
        sizes = [size for d in context.declarations.values() for size in d.shape]
        compound = [node for node in (*self.nodes, *context.facts) if node.args]
        used = (part for node in compound for part in _used_as_numbers(node))
        self.numbers = {part.key for part in (*used, *sizes) if not is_bold(part)} | {"N"}
        self.arrays.update((n.key, n) for n in self.nodes if is_bold(n) and self._is_open(n))
        for node in self.nodes:
            for operand in self._operands(node) if node.args else ():
                self._mark(operand, surely=node.op in _OF_ARRAYS or is_cross(node))

    def spread(self, shapes: Shapes) -> bool:
        """Follow the first likely sign, innermost products first, and say whether there was one."""
        before = len(self.arrays)
        for rule in (self._within_product, self._across_sum):
            for node in self.nodes:
                with suppress(ShapeError):
                    rule(node, shapes)
                if len(self.arrays) > before:
                    return True
        return False

    def indices(self, key: str) -> int:
        """How many pick a member of this family: the fewest that it is written with."""
        return min(len(node.args) for node in self.nodes if node.key == key) or 1

    def _operands(self, node: Expr) -> Sequence[Expr]:
        """The operands of `node` that its form shows to be arrays."""
        if node.op in _OF_ARRAYS or is_cross(node):
            return node.args
        if node.op is Op.ENTRY and any(map(is_capital, node.args[0].walk())):
            return node.args[:1]
        if (base := _inverted(node)) and base.op is Op.MUL:
            node = base
        elif node.op is not Op.MUL or not any(map(_inverted, node.args)):
            return ()
        bases = [_inverted(factor) or factor for factor in node.args]
        capitals = [
            base
            for base in bases
            if any(is_capital(n) and n.op is not Op.CALL for n in base.walk())
        ]
        is_plain = all(base.key not in self.numbers - {""} for base in capitals)
        return capitals if len(capitals) > 1 and is_plain else ()

    def _within_product(self, node: Expr, shapes: Shapes) -> None:
        if node.op is not Op.MUL or all(map(shapes.is_scalar, node.args)):
            return
        last = max(k for k, factor in enumerate(node.args) if not shapes.is_scalar(factor))
        is_open_ended = shapes.of(node.args[last]).columns != ONE
        inside = not shapes.is_scalar(node) or shapes.of(node.args[0]).rows == ONE
        for k, factor in enumerate(node.args):
            base = _inverted(factor) or factor
            parts = base.args if base.op is Op.ADD else (base,)
            is_placed = inside if k < last else is_open_ended
            is_named = all(map(is_capital, parts)) and base.op is not Op.CALL
            if is_placed and is_named and shapes.is_scalar(factor):
                self._mark(base)
        if is_open_ended and last < len(node.args) - 1:
            self._mark(node.args[-1])

    def _across_sum(self, node: Expr, shapes: Shapes) -> None:
        if node.op is Op.ADD or (node.op is Op.RELATION and node.name == "="):
            numbers = [part for part in node.args if shapes.is_scalar(part)]
            if len(numbers) < len(node.args):
                for part in numbers:
                    self._mark(part)
            if any(ONE not in shapes.of(part) for part in node.args):
                for part in node.args:
                    self._outer_product(part.args[0] if part.op is Op.NEG else part, shapes)

    def _outer_product(self, term: Expr, shapes: Shapes) -> None:
        """Beside a matrix, uvᵀ is not a number times a row."""
        if term.op is Op.MUL and term.args[-1].op is Op.TRANSPOSE and shapes.of(term).rows == ONE:
            self._mark(term.args[-2])

    def _mark(self, expr: Expr, surely: bool = False) -> None:
        """Make `expr` an array through its likeliest letters, unless it holds one already."""
        if expr.op in NAMES:
            if self._is_open(expr) and (surely or expr.key not in self.numbers):
                self.arrays.setdefault(expr.key, expr)
        elif expr.op is Op.FUNCTION and expr.name == "conjugate":
            self._mark(expr.args[0], surely)
        elif expr.op is Op.ADD:
            if not any(term.rational for term in expr.args):
                for term in expr.args:
                    self._mark(term)
        elif expr.op is Op.MUL:
            if not any(map(self._holds_array, expr.args)):
                letters = [f for f in expr.args if f.unknowns - self.numbers]
                for factor in letters[-1:]:
                    self._mark(factor)
        elif expr.op in _LINEAR or (expr.op is Op.POW and any(map(is_capital, expr.walk()))):
            self._mark(expr.args[0])

    def _holds_array(self, expr: Expr) -> bool:
        if expr.op in (Op.NORM, Op.TRACE, Op.DET, Op.INNER):
            return False
        return (
            expr.key in self.arrays
            or self.context.shape(expr.key) != SCALAR
            or expr.op in (Op.MATRIX, Op.IDENTITY, Op.ONES)
            or any(map(self._holds_array, expr.args))
        )

    def _is_open(self, letter: Expr) -> bool:
        """Whether nothing has settled its shape. "Let X be random" has not."""
        if letter.op is Op.MEMBER:
            rank = sum(size != ONE for size in self.context.shape(letter.name))
            if rank == len(letter.args):
                return False
            if len(letter.args) > self.indices(letter.key):
                return False
        declared = self.context.declarations.get(letter.key)
        return declared is None or (
            declared.shape == SCALAR and (declared.inferred or Trait.RANDOM in declared.traits)
        )
