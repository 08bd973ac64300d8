"""A symbolic array, and the operations that move its entries about, as NumPy defines them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import accumulate

from derive.code.arrays.indices import choice, compared, new_index, normal, replaced, whole
from derive.code.errors import Misfit, Strained, Unread
from derive.expr.printing import to_text
from derive.expr.tree import ONE, ZERO, Expr, Op, add, multiply, number, symbol
from derive.model.budget import BudgetSpent, tick

Dims = tuple[Expr, ...]

MAX_NODES = 20_000  # of one entry, written out
MAX_UNROLLED = 16  # terms of a sum, or passes of a loop, that are written out one by one


class Array:
    """Entries are counted from 1. A number has no axes, and a truth value is 0 or 1."""

    def __init__(
        self,
        shape: Iterable[Expr],
        entry: Callable[..., Expr],
        is_truth: bool = False,
        storage: frozenset[object] | None = None,
    ) -> None:
        self.shape: Dims = tuple(shape)
        self.is_truth = is_truth
        self.storage = storage or frozenset((object(),))  # the memory that it may be a view of
        self._entry = entry
        self._known: dict[Dims, Expr] = {}

    @property
    def rank(self) -> int:
        return len(self.shape)

    def at(self, *indices: Expr) -> Expr:
        if (found := self._known.get(indices)) is None:
            tick()
            found = self._known[indices] = self._entry(*indices)
            if found.size() > MAX_NODES:
                raise BudgetSpent(f"written out, the code has more than {MAX_NODES:,} parts")
        return found

    def view(self, shape: Iterable[Expr], place: Callable[..., Iterable[Expr]]) -> Array:
        """`place` says where each entry of the view stands in this array."""
        return Array(shape, lambda *at: self.at(*place(*at)), self.is_truth, self.storage)

    def general(self) -> tuple[Dims, Expr]:
        """New indices, and the entry at them."""
        indices = tuple(ONE if size == ONE else new_index() for size in self.shape)
        return indices, self.at(*indices)


def scalar(value: Expr | int, is_truth: bool = False) -> Array:
    expr = number(value) if isinstance(value, int) else value
    return Array((), lambda: expr, is_truth)


def tabulated(shape: Dims, indices: Dims, entry: Expr, like: Array | None = None) -> Array:
    """The inverse of `Array.general`."""

    def at(*place: Expr) -> Expr:
        return replaced(entry, {k: p for k, p in zip(indices, place, strict=True) if k != ONE})

    return Array(shape, at, storage=like.storage if like else None)


def unknown(name: str, shape: Dims) -> Array:
    """An argument. The engine knows it as a number, a vector, a matrix or a family."""

    def entry(*at: Expr) -> Expr:
        indices = tuple(index for index, size in zip(at, shape, strict=True) if size != ONE)
        if len(indices) > 2:
            return Expr(Op.MEMBER, indices, name)
        return Expr(Op.ENTRY, (symbol(name), *indices)) if indices else symbol(name)

    return Array(shape, entry)


def spelt(shape: Dims) -> str:
    return f"({', '.join(map(to_text, shape))}{',' * (len(shape) == 1)})"


def long_axes(shape: Dims) -> Dims:
    return tuple(size for size in shape if size != ONE)


def fit(first: Expr, second: Expr, action: str, *arrays: Array) -> None:
    if first != second:
        shapes = " and ".join(spelt(array.shape) for array in arrays)
        raise Misfit(f"shapes {shapes} cannot be {action}", (first, second))


def broadcast(array: Array, shape: Dims) -> Array:
    if array.shape == shape:
        return array
    extra = len(shape) - array.rank
    if extra < 0:
        raise Misfit(f"shape {spelt(array.shape)} does not fit into {spelt(shape)}")
    for own, wanted in zip(array.shape, shape[extra:], strict=True):
        if own not in (ONE, wanted):
            raise Misfit(f"shape {spelt(array.shape)} does not fit {spelt(shape)}", (own, wanted))
    units = [size == ONE for size in array.shape]
    return array.view(
        shape, lambda *at: (ONE if unit else k for unit, k in zip(units, at[extra:], strict=True))
    )


def common_shape(*arrays: Array) -> Dims:
    shape = []
    for back in range(max(array.rank for array in arrays), 0, -1):
        sizes = long_axes(tuple(array.shape[-back] for array in arrays if array.rank >= back))
        for size in sizes[1:]:
            fit(sizes[0], size, "broadcast together", *arrays)
        shape.append(sizes[0] if sizes else ONE)
    return tuple(shape)


def elementwise(rule: Callable[..., Expr], *arrays: Array, is_truth: bool = False) -> Array:
    shape = common_shape(*arrays)
    spread = [broadcast(array, shape) for array in arrays]
    return Array(shape, lambda *at: rule(*[array.at(*at) for array in spread]), is_truth)


def axis_of(axis: int, rank: int) -> int:
    if not rank:
        raise Strained("one number has no axis")
    if not -rank <= axis < rank:
        raise Misfit(f"an array of {rank} dimension{'s' * (rank != 1)} has no axis {axis}")
    return axis % rank


def permuted(array: Array, order: Sequence[int]) -> Array:
    order = [axis_of(axis, array.rank) for axis in order]
    if sorted(order) != list(range(array.rank)):
        raise Misfit(f"these are not the axes of shape {spelt(array.shape)}")
    shape = [array.shape[axis] for axis in order]
    return array.view(shape, lambda *at: (at[order.index(k)] for k in range(array.rank)))


def transposed(array: Array) -> Array:
    return permuted(array, range(array.rank)[::-1])


def require_entries(array: Array) -> Array:
    """To sum or transpose one number shows that an array was meant, unless it is a total."""
    if not array.rank and not array.at().has(Op.SUM, Op.PRODUCT):
        raise Strained("this is meant for an array, and gets one number")
    return array


def reshaped(array: Array, shape: Dims) -> Array:
    """Only axes of length 1 may come and go: anything else would need division of indices."""
    old, new = long_axes(array.shape), long_axes(shape)
    if bool(old) != bool(new):
        raise Misfit(f"{spelt(array.shape)} cannot be reshaped to {spelt(shape)}")
    if len(old) != len(new) or (old != new and set(old) == set(new)):
        raise Unread(f"reshaping {spelt(array.shape)} to {spelt(shape)}")
    for own, wanted in zip(old, new, strict=True):
        if own != wanted:
            raise Misfit(
                f"{spelt(array.shape)} cannot be reshaped to {spelt(shape)}", (own, wanted)
            )

    def place(*at: Expr) -> list[Expr]:
        moving = iter(index for index, size in zip(at, shape, strict=True) if size != ONE)
        return [ONE if size == ONE else next(moving) for size in array.shape]

    return array.view(shape, place)


def squeezed(array: Array) -> Array:
    return reshaped(array, long_axes(array.shape))


def folded(op: Op, term: Callable[[Expr], Expr], high: Expr, low: Expr = ONE) -> Expr:
    """A SUM or PRODUCT of `term` over a range."""
    if (count := whole(high - low + 1)) is not None and count <= MAX_UNROLLED:
        parts = [term(normal(low + k)) for k in range(count)]
        return add(parts) if op is Op.SUM else multiply(parts)
    index = new_index()
    return Expr(op, (term(index), index, Expr(Op.RANGE, (low, high))))


Fold = Callable[[Callable[[Expr], Expr], Expr], Expr]  # of an entry for each index, and a size


def total(term: Callable[[Expr], Expr], size: Expr) -> Expr:
    return folded(Op.SUM, term, size)


def reduced(array: Array, fold: Fold, axes: Iterable[int], keep: bool = False) -> Array:
    def along(array: Array, axis: int) -> Array:
        def entry(*at: Expr) -> Expr:
            return fold(lambda k: array.at(*at[:axis], k, *at[axis + keep :]), array.shape[axis])

        return Array((*array.shape[:axis], *[ONE] * keep, *array.shape[axis + 1 :]), entry)

    return reduce(along, sorted({axis_of(a, array.rank) for a in axes}, reverse=True), array)


def concatenated(arrays: Sequence[Array], axis: int) -> Array:
    first = arrays[0]
    axis = axis_of(axis, first.rank)
    for other in arrays:
        if other.rank != first.rank:
            raise Misfit(f"shapes {spelt(first.shape)} and {spelt(other.shape)} cannot be joined")
        for k in set(range(first.rank)) - {axis}:
            fit(first.shape[k], other.shape[k], "joined", first, other)
    ends = [normal(end) for end in accumulate((a.shape[axis] for a in arrays), initial=ZERO)]

    def entry(*at: Expr) -> Expr:
        def part(k: int) -> Expr:
            index = ONE if arrays[k].shape[axis] == ONE else normal(at[axis] - ends[k])
            return arrays[k].at(*at[:axis], index, *at[axis + 1 :])

        found = part(len(arrays) - 1)
        for k in reversed(range(len(arrays) - 1)):
            found = choice(compared(at[axis], "≤", ends[k + 1]), part(k), found)
        return found

    shape = (*first.shape[:axis], ends[-1], *first.shape[axis + 1 :])
    return Array(shape, entry, all(array.is_truth for array in arrays))


def with_axis(array: Array, axis: int) -> Array:
    axis = axis_of(axis, array.rank + 1)
    return reshaped(array, (*array.shape[:axis], ONE, *array.shape[axis:]))


def stacked(arrays: Sequence[Array], axis: int = 0) -> Array:
    if not arrays:
        raise Unread("an empty array")
    return concatenated([with_axis(array, axis) for array in arrays], axis)
