"""A step, with everything that the rules may ask about it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from derive.engine import confirm
from derive.expr.context import Context
from derive.expr.tree import Expr
from derive.model.step import ARROWS, Claim, Result, Step, Verdict
from derive.repair import judge
from derive.review.page.cues import Stance
from derive.review.reading.setting import Known

TO_CLAIM = "add `derive: claim` to have it checked"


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
