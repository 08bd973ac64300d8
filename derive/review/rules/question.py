"""A step, with everything that the rules may ask about it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import TypeVar

from derive.diagnosis import judge
from derive.engine import confirm, decide, holds, prove
from derive.model.context import Context
from derive.model.expr import ONE, ZERO, Expr, Op, relation
from derive.model.outcome import Outcome, Proved, Refuted, Tested
from derive.model.step import ARROWS, Claim, Result, Step, Verdict
from derive.review.page.cues import Stance
from derive.review.reading.opacity import with_fewer_definitions
from derive.review.reading.setting import Known

MAX_STATED = 4
TO_CLAIM = "add `derive: claim` to have it checked"

T = TypeVar("T")


@dataclass(frozen=True)
class Question:
    claim: Claim
    known: Known
    stance: Stance = Stance.NEUTRAL
    first: bool = True  # no sign stands before it in its chain
    last: bool = True
    refuted: bool = False  # as written
    insisted: bool = False  # by `derive: claim`
    restates: bool = False  # its left side is a name that is already defined
    opening: Expr | None = None  # the first expression of its chain
    nearby: Callable[[], list[Expr]] = list  # equalities in the sentences on either side
    bases: tuple[Expr, ...] = ()  # that a bare log may have
    varying: frozenset[str] = frozenset()  # letters that are functions elsewhere in its scope

    @property
    def step(self) -> Step:
        return self.claim.step

    @property
    def statement(self) -> Expr:
        return self.known.statement

    @property
    def context(self) -> Context:
        return self.known.context

    @property
    def is_arrow(self) -> bool:
        return self.step.sign in ARROWS

    def given(self, reason: str, advice: str = TO_CLAIM) -> Result:
        return Result(self.step, Verdict.GIVEN, reason, advice=advice)

    def agreed(self, statement: Expr, note: str, context: Context | None = None) -> Result | None:
        """The verdict on another reading of the step, if that one holds."""
        if (outcome := confirm(statement, context or self.context)) is None:
            return None
        result = judge(self.claim, outcome)
        return replace(result, notes=(*result.notes, note))


Rescue = Callable[[Question], Result | None]


def agrees(outcome: object) -> bool:
    return isinstance(outcome, Proved | Tested)


def attempt_arrow(statement: Expr, context: Context, ask: Callable[[Expr, Context], T]) -> T:
    """Unknowns may be taken as positive, but not where that would hide a lost solution: in an
    equation in one unknown, or where the premise then has no solution left."""
    plain = replace(context, lenient=False)
    strict = ask(statement, plain)
    if agrees(strict) or not context.lenient or len(statement.unknowns) == 1:
        return strict
    lenient = ask(statement, context)
    if isinstance(lenient, Proved | Tested):
        vacuous = is_impossible(statement.args[0], plain.assuming(*lenient.conditions))
        return strict if vacuous else lenient
    return strict if isinstance(strict, Refuted) and isinstance(lenient, Refuted) else lenient


def is_impossible(statement: Expr, context: Context) -> bool:
    return holds(Expr(Op.IMPLIES, (statement, relation(ZERO, "=", ONE))), context)


def attempt(known: Known, persistent: bool = True) -> Outcome:
    """Decide a statement from as little of the page as will prove it."""
    statement, context = known.statement, known.context
    if statement.op in ARROWS.values():
        return attempt_arrow(statement, context, decide)
    if proof := _opaque_proof(known):
        return proof
    outcome = decide(statement, context, persistent)
    if agrees(outcome):
        return outcome
    others = (context.assuming(fact) for fact in known.stated[:MAX_STATED] if fact != statement)
    found = (confirm(statement, other) for other in others if holds(statement, other))
    return next(filter(None, found), outcome)


def _opaque_proof(known: Known) -> Outcome | None:
    fewer = with_fewer_definitions(known.statement, known.context)
    return next(filter(None, (prove(known.statement, context) for context in fewer)), None)


def is_promising(known: Known) -> bool:
    """Whether an unusual reading is worth a full attempt."""
    statement, context = known.statement, known.context
    if statement.op in ARROWS.values():
        return holds(statement, context)
    stated = (context.assuming(fact) for fact in known.stated[:MAX_STATED])
    others = chain(islice(with_fewer_definitions(statement, context), 1), stated)
    return holds(statement, context, or_seems_to=True) or any(holds(statement, c) for c in others)
