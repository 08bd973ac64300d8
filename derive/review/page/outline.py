"""Where scopes open and close: sections, theorems, proofs, examples and cases."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

_UNRANKED = 100  # the level of a scope that no heading opened


class Role(Enum):
    SECTION = auto()  # its formulas carry forward; nothing of the others does
    EXAMPLE = auto()
    CASE = auto()
    THEOREM = auto()
    PROOF = auto()


_NAMES = {
    Role.EXAMPLE: "(?:counter)?example|exemple|beispiel|ejemplo|exercise|exercice|problem|question"
    "|aside$|footnote$",
    Role.CASE: "case|when|if|cas|fall|caso",
    Role.THEOREM: "theorem|thm|lemma|proposition|corollary|claim|théorème|lemme|satz|teorema",
    Role.PROOF: "proof|preuve|démonstration|beweis|demostración",
}
_TITLES = {role: re.compile(rf"[\W\d]*(?:{names})\b", re.I) for role, names in _NAMES.items()}
_RUN_IN = re.compile(
    r"[\W\d]*[^\W\d]+(?: +(?:[\d.]*\d|[A-Z]|[ivx]+))?(?: *\([^()]*\))?[*_ ]*[:.)](?!\d)"
)
_INTERLUDE = re.compile(r"\W*(?:Definition|Définition|Remark|Remarque|Bemerkung)\b")
_CASES_END = re.compile(
    r"\W*(?:\w+\W+){0,3}(?:in (?:both|either|each|every|all) cases?|in (?:summary|general)"
    r"|(?:al)?together|combining (?:the|these|both|all)(?: \w+)? (?:cases|results))\b",
    re.I,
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


def _role(title: str) -> Role:
    return next((role for role, name in _TITLES.items() if name.match(title)), Role.SECTION)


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
        yield self._open(_Open(role, environment=True))

    def end(self) -> Iterator[Boundary]:
        if not any(scope.environment and not scope.ended for scope in reversed(self._stack)):
            return
        while not self._stack[-1].environment or self._stack[-1].ended:
            yield self._close()
        if self._top_is(Role.THEOREM):
            self._stack[-1].ended = True
        else:
            yield self._close()

    def sentence(self, words: str) -> Iterator[Boundary]:
        """A sentence may open with a run-in title, such as "Case 2:" or "Proof."."""
        if self._top_is(Role.CASE) and self._run_in() and _CASES_END.match(words):
            yield self._close()
        role = _role(words)
        if (role is Role.SECTION and not _INTERLUDE.match(words)) or not _RUN_IN.match(words):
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
        top = self._stack[-1] if self._stack else None
        return top is not None and top.level == _UNRANKED and not top.environment

    def _open(self, scope: _Open, title: str = "") -> Opening:
        self._stack.append(scope)
        return Opening(scope.role, title)

    def _close(self) -> Closing:
        self._stack.pop()
        return Closing()
