"""The engine's answers. Only its kernel builds `Proved` and `Refuted`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from derive.expr.context import Context
from derive.expr.tree import Expr


@dataclass(frozen=True)
class Counterexample:
    """A point at which the premises hold and the statement certainly fails, ready to show."""

    point: Mapping[str, str]  # {"n": "2", "x": "(1, 0)", "f(t)": "t²"}
    left: str  # each side's value there; "true" or "false" for the sides of an arrow
    right: str
    values: Mapping[Expr, Expr]  # the point exactly, for replay: unknown (or its head) to value


@dataclass(frozen=True, init=False)
class Proved:
    """That `statement` follows from `context` and `conditions`, and nothing else.

    It has no constructor, so `dataclasses.replace` cannot move it onto another statement either.
    """

    method: str
    using: tuple[Expr, ...]  # definitions, as equations, and facts
    conditions: tuple[Expr, ...]  # what it takes for granted, and the context does not state
    narrowed: tuple[Expr, ...]  # what the right side needs, and the left did not
    statement: Expr
    context: Context
    points: int  # at how many evaluation agreed

    def __init__(self, *_: object, **__: object) -> None:
        raise TypeError("only the kernel makes a proof")


@dataclass(frozen=True)
class Tested:
    points: int
    conditions: tuple[Expr, ...] = ()  # as in `Proved`


@dataclass(frozen=True)
class Refuted:
    """The point has been found. Most are never shown, so it is made simple only when asked for."""

    show: Callable[[], Counterexample]

    @cached_property
    def counterexample(self) -> Counterexample:
        return self.show()


@dataclass(frozen=True)
class Undecided:
    cause: str
    spent: bool = False  # a budget ran out


class Contradicted(Exception):
    """Evaluation refutes what a prover proved. One is at fault, so neither is believed."""


Outcome = Proved | Tested | Refuted | Undecided
