"""A derivation written in Python: a start, then one call a line."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

from derive.expr.context import Context, Definition
from derive.expr.tree import Expr, Op
from derive.model.source import Place
from derive.model.step import ARROWS
from derive.sympy_io.from_sympy import Unknowns, from_sympy
from derive.sympy_io.from_sympy.assumptions import (
    Assumption,
    context_of,
    is_statement,
    read_assumptions,
)


@dataclass(frozen=True)
class Line:
    """A sign and what follows it."""

    place: Place
    sign: str
    expr: Expr | None  # None if the author left it unfinished
    reason: str
    citation: str
    context: Context


@dataclass
class Working:
    """A start, and the lines that follow on from it."""

    place: Place
    start: Expr
    section: str
    case: tuple[Expr, ...]
    lines: list[Line]
    defines: bool = False

    @property
    def last(self) -> Expr | None:
        return self.lines[-1].expr if self.lines else self.start


class Derivation:
    """Steps to check, in SymPy.

    If they are copied from a text, `source` names it, and `line=` on a call says where in it that
    call and those after it stand. Reports then cite the text as well as the Python file.
    """

    def __init__(self, title: str = "", *, source: str = "") -> None:
        self.title = title
        self.source = source
        self.path = _caller().path
        self.workings: list[Working] = []
        self._open: Working | None = None
        self._section = ""
        self._citation = ""
        self._case: tuple[Expr, ...] = ()
        self._assumed: list[Assumption] = []
        self._definitions: list[Definition] = []
        self._unknowns = Unknowns()

    def section(self, title: str) -> Self:
        """Put what follows under a heading. Definitions and assumptions carry on."""
        self._section, self._citation, self._open = title, "", None
        return self

    def define(self, name: object, value: object, reason: str = "", *, line: int = 0) -> Self:
        """Let a symbol, a call such as h(x) or a member such as z[i] stand for `value`."""
        head, body = from_sympy(name, self._unknowns), from_sympy(value, self._unknowns)
        if not head.key:
            raise ValueError("only a symbol, a call h(x) or a member z[i] can be defined")
        self._cite(line)
        place = _caller()
        lines = [Line(place, "=", body, reason, self._citation, Context())]
        self.workings.append(Working(place, head, self._section, self._case, lines, defines=True))
        parameters = tuple(arg for arg in head.args if arg.op is Op.SYMBOL)
        self._definitions.append(Definition(head, body, parameters))
        return self

    def assume(self, *facts: object) -> Self:
        """Take relations, `Contains` or `Q` predicates for granted from here on."""
        self._assumed += read_assumptions(facts, self._unknowns)
        return self

    @contextmanager
    def case(self, *facts: object) -> Iterator[Self]:
        """Assume `facts` within a `with` block. What is assumed or defined there ends with it."""
        outside = self._case, list(self._assumed), list(self._definitions)
        supposed = read_assumptions(facts, self._unknowns)
        self._assumed += supposed
        self._case += tuple(fact for fact in supposed if isinstance(fact, Expr))
        self._open = None
        try:
            yield self
        finally:
            self._case, self._assumed, self._definitions = outside
            self._open = None

    def start(self, expression: object, *, line: int = 0) -> Self:
        """Begin a chain at an expression, or at an equation or inequality to be rearranged."""
        self._cite(line)
        start = from_sympy(expression, self._unknowns)
        self._open = Working(_caller(), start, self._section, self._case, [])
        self.workings.append(self._open)
        return self

    def equals(self, expression: object, reason: str = "", *, line: int = 0) -> Self:
        """Claim that the line before equals this. `...` stands for a line left unfinished."""
        return self._add("=", expression, reason, line)

    def less_than(self, expression: object, reason: str = "", *, line: int = 0) -> Self:
        return self._add("<", expression, reason, line)

    def at_most(self, expression: object, reason: str = "", *, line: int = 0) -> Self:
        return self._add("≤", expression, reason, line)

    def greater_than(self, expression: object, reason: str = "", *, line: int = 0) -> Self:
        return self._add(">", expression, reason, line)

    def at_least(self, expression: object, reason: str = "", *, line: int = 0) -> Self:
        return self._add("≥", expression, reason, line)

    def approximately(self, expression: object, reason: str = "", *, line: int = 0) -> Self:
        """Claim agreement to the digits shown."""
        return self._add("≈", expression, reason, line)

    def proportional_to(self, expression: object, reason: str = "", *, line: int = 0) -> Self:
        return self._add("∝", expression, reason, line)

    def implies(self, statement: object, reason: str = "", *, line: int = 0) -> Self:
        """Claim that this equation or inequality follows from the one before."""
        return self._add("⇒", statement, reason, line)

    def iff(self, statement: object, reason: str = "", *, line: int = 0) -> Self:
        """Claim that this equation or inequality has the same solutions as the one before."""
        return self._add("⇔", statement, reason, line)

    def _cite(self, line: int) -> None:
        if line:
            self._citation = f"{self.source}:{line}" if self.source else f"line {line}"

    def _add(self, sign: str, expression: object, reason: str, line: int) -> Self:
        working = self._open
        if working is None or (before := working.last) is None:
            raise ValueError("there is no line for this one to follow: call `start` first")
        expr = None if expression is ... else from_sympy(expression, self._unknowns)
        sides = [before] if expr is None else [before, expr]
        check_sides(sign, sides)
        context = context_of(sides, self._assumed, self._unknowns, self._definitions)
        self._cite(line)
        working.lines.append(Line(_caller(), sign, expr, reason, self._citation, context))
        return self


def check_sides(sign: str, sides: list[Expr]) -> None:
    """An arrow joins statements, and any other sign joins quantities."""
    if any(is_statement(side) != (sign in ARROWS) for side in sides):
        raise ValueError(
            f"{sign} joins equations or inequalities: write Eq(a, b), not a or a == b"
            if sign in ARROWS
            else f"{sign} joins expressions: an equation is followed by `implies` or `iff`"
        )


def _caller() -> Place:
    """The nearest call from outside this module."""
    frame = sys._getframe(1)
    while frame.f_globals is globals() and frame.f_back:
        frame = frame.f_back
    return Place(frame.f_code.co_filename, frame.f_lineno, 1)
