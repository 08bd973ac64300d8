"""The variables of the normal form's polynomials."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import TYPE_CHECKING

from derive.expr.enums import quick
from derive.expr.tree import Expr

if TYPE_CHECKING:
    from derive.engine.prove.algebra.form import Form, Polynomial


@quick
class Kind(StrEnum):
    SYMBOL = auto()
    CONSTANT = auto()
    APPLIED = auto()  # a member, an entry, a call, or anything else without rules
    FUNCTION = auto()  # a special function, by name
    ALIAS = auto()  # stands for a polynomial whose power is too large to expand
    EXP = auto()
    LOG = auto()  # of the absolute value
    ROOT = auto()  # of a nonnegative base; the name is the degree
    POWER = auto()  # of a base whose sign is unknown
    ABS = auto()
    SIGN = auto()
    IS_ZERO = auto()
    COS = auto()
    SIN = auto()
    SUM = auto()
    PRODUCT = auto()
    LINEAR = auto()  # an integral, an expectation or a series


@dataclass(eq=False, slots=True)
class Atom:
    """`build` makes its expression from those of its arguments."""

    kind: Kind
    name: str
    args: tuple[Form, ...]
    build: Callable[..., Expr]
    free: frozenset[str]
    position: int
    form: Form  # the atom itself, whatever an equation says of it
    bound: tuple[str, ...] = ()
    integer: bool = False
    real: bool = True
    order: int = 0  # this power of it, if any, is free of it
    expr: Expr | None = None

    @property
    def generator(self) -> Polynomial:
        return self.form.top


Monomial = tuple[tuple[Atom, int], ...]
