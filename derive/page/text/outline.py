"""Where scopes open and close: sections, theorems, proofs, examples and cases."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import takewhile

from derive.page.text.cues import hears, opens_with

_TITLE = 60  # characters that can hold its kind
_UNRANKED = 100  # the level of a scope that no heading opened


class Role(Enum):
    SECTION = auto()  # its formulas carry forward; nothing of the others does
    EXAMPLE = auto()
    CASE = auto()
    THEOREM = auto()
    PROOF = auto()


_RUN_IN = re.compile(
    r"[\W\d]*[^\W\d]+(?: +(?:[\d.]*\d|[A-Z]|[ivx]+))?(?: *\([^()]*\))?[*_ ]*[:.)](?!\d)"
)


@dataclass(frozen=True)
class Opening:
    role: Role
    title: str = ""


@dataclass(frozen=True)
class Closing:
    pass


Boundary = Opening | Closing


@dataclass
class _Open:
    role: Role
    level: int = _UNRANKED
    environment: bool = False
    ended: bool = False  # a theorem that stays open for the proof that may follow
    task: bool = False  # an exercise, or the text after one


def _is_run_in(scope: _Open) -> bool:
    return scope.level == _UNRANKED and not scope.environment


def _role(title: str) -> Role:
    titled = (role for role in list(Role)[1:] if opens_with(role.name.lower(), title[:_TITLE]))
    return next(titled, Role.SECTION)


class Outline:
    """Turns what marks a document's structure into properly nested boundaries."""

    def __init__(self) -> None:
        self._stack: list[_Open] = []

    def heading(self, title: str, level: int) -> Iterator[Boundary]:
        role = _role(title)
        if not (role is Role.PROOF and self._top_is(Role.THEOREM)):
            while self._stack and self._stack[-1].level >= level:
                yield self._close()
        yield self._open(_Open(role, level), title)

    def begin(self, name: str) -> Iterator[Boundary]:
        role = _role(name)
        if role is not Role.PROOF:
            yield from self.maths()
        is_task = opens_with("task", name)
        while is_task and any(scope.task for scope in takewhile(_is_run_in, self._stack[::-1])):
            yield self._close()
        yield self._open(_Open(role, environment=True, task=is_task))

    def end(self) -> Iterator[Boundary]:
        if not any(scope.environment and not scope.ended for scope in reversed(self._stack)):
            return
        while not self._stack[-1].environment or self._stack[-1].ended:
            yield self._close()
        if self._top_is(Role.THEOREM):
            self._stack[-1].ended = True
        else:
            is_task = self._stack[-1].task
            yield self._close()
            if is_task:  # what follows may be its answer, which ends at the next one
                yield self._open(_Open(Role.EXAMPLE, task=True))

    def sentence(self, words: str) -> Iterator[Boundary]:
        """A sentence may open with a run-in title, such as "Case 2:" or "Proof."."""
        if self._top_is(Role.CASE) and self._run_in() and hears("cases_end", words):
            yield self._close()
        if not _RUN_IN.match(words):
            return
        role = _role(words)
        if role is Role.SECTION and not opens_with("interlude", words):
            return
        within = {Role.CASE: set(Role) - {Role.CASE}, Role.PROOF: {Role.THEOREM}}.get(role, set())
        while self._run_in() and self._stack[-1].role not in within:
            yield self._close()
        if role is not Role.SECTION:
            yield self._open(_Open(role))

    def proof_ends(self) -> Iterator[Boundary]:
        """∎ closes a proof that a run-in title opened, and its theorem."""
        for role in (Role.CASE, Role.PROOF):
            if self._run_in() and self._top_is(role):
                yield self._close()
                if role is Role.PROOF and self._run_in() and self._top_is(Role.THEOREM):
                    yield self._close()

    def maths(self) -> Iterator[Boundary]:
        while self._stack and self._stack[-1].ended:
            yield self._close()

    def finish(self) -> Iterator[Boundary]:
        while self._stack:
            yield self._close()

    def _top_is(self, role: Role) -> bool:
        return bool(self._stack) and self._stack[-1].role is role

    def _run_in(self) -> bool:
        return bool(self._stack) and _is_run_in(self._stack[-1])

    def _open(self, scope: _Open, title: str = "") -> Opening:
        self._stack.append(scope)
        return Opening(scope.role, title)

    def _close(self) -> Closing:
        self._stack.pop()
        return Closing()
