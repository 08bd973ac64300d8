"""Why a function or a formula gave no array."""

from derive.expr.tree import Expr, Span
from derive.model.source import Source


class Failure(Exception):
    """`where` is the smallest piece of code that caused it."""

    where: tuple[Source, Span] | None = None


class Unread(Failure):
    """It uses something that we give no meaning to."""


class Misfit(Failure):
    """It has no value for these shapes. It might, if the two `sizes` were the same."""

    def __init__(self, message: str, sizes: tuple[Expr, Expr] | None = None) -> None:
        super().__init__(message)
        self.sizes = sizes


class Strained(Misfit):
    """It was not written for these shapes, though it may run, as the mean of one number does."""
