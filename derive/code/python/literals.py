"""Python's constants, as values."""

from fractions import Fraction
from math import isfinite

from derive.code.arrays.array import Array, scalar
from derive.code.arrays.indices import indicator
from derive.code.errors import Unread
from derive.code.python.values import Value
from derive.expr.tree import FALSE, TRUE, Expr, number

_MAX_DIGITS = 400


def literal(value: object) -> Value:
    """A decimal is the fraction that it spells: 0.1 is 1/10."""
    if isinstance(value, bool):
        return truth(TRUE if value else FALSE)
    if isinstance(value, int) and value.bit_length() < 3 * _MAX_DIGITS:
        return scalar(value)
    if isinstance(value, float) and isfinite(value):
        return scalar(number(Fraction(repr(float(value)))))
    if value is None or value is ... or isinstance(value, str):
        return value
    raise Unread("a constant that is not a real number")


def truth(condition: Expr) -> Array:
    return scalar(indicator(condition), is_truth=True)
