"""What the rules share."""

from collections.abc import Callable, Sequence
from inspect import signature
from typing import Any

from derive.code.arrays.array import (
    Array,
)
from derive.code.errors import Unread
from derive.code.python.values import (
    Value,
    array_of,
)

Rule = Callable[..., Value]


def numbers(*values: Value) -> list[Array]:
    arrays = [array_of(value) for value in values]
    if all(array.is_truth for array in arrays) and any(array.rank for array in arrays):
        raise Unread("arithmetic on truth values alone")  # NumPy's True + True is True
    return arrays


def checked(rule: Rule, name: str, args: Sequence[Value], options: dict[str, Any]) -> Value:
    try:
        return rule(*args, **options)
    except TypeError:
        try:
            signature(rule).bind(*args, **options)
        except TypeError:
            raise Unread(f"`{name}` with these arguments") from None
        raise
