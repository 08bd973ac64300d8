"""A chain's first sign, where it works something out, and neither defines nor poses."""

from dataclasses import replace

from derive.expr.context import Definition
from derive.expr.tree import Expr
from derive.judge.forms import is_bare
from derive.judge.verdicts import TO_ACCEPT
from derive.model.step import FINDINGS, HOLDING, Judged, Verdict
from derive.page.chain import ChainReview, Surroundings
from derive.page.habits import Habits
from derive.page.quantities import value_of
from derive.page.scope.definitions import filed_under
from derive.page.scope.ledger import Defined, Scope
from derive.page.steps.operands import Candidates
from derive.page.text.chains import Run


def as_identity(run: Run, sides: list[Candidates], around: Surroundings) -> Judged | None:
    """After "completing the square", where no equation in its letters is being solved."""
    left, right = (side.usual for side in sides)
    if not (left and right and left.unknowns) or left.unknowns != right.unknowns or is_bare(left):
        return None
    judged = _as_later_step(run, sides, replace(around, habits=Habits()))
    return if_mended(judged, "or else it is an equation") if _is_finding(judged) else None


def as_quantity(
    run: Run, sides: list[Candidates], around: Surroundings, since: int
) -> Judged | None:
    """P(A ∪ B) or Var(X), after the values that fix it."""
    left, right = (side.usual for side in sides)
    if not (left and right) or right.unknowns or not (value := value_of(left, around.scope, since)):
        return None
    apart = Surroundings(_scope_with(left, value), around.directives, around.seconds)
    judged = _as_later_step(run, sides, apart)
    if _is_finding(judged):
        return _doubted(judged, "or else the values before it no longer hold")
    return judged if judged.result.verdict in HOLDING else None


def if_mended(judged: Judged | None, rival: str) -> Judged | None:
    """Where few words tie two things together, a finding is a doubt, and needs a small repair."""
    if judged is None or not _is_finding(judged):
        return judged
    return None if judged.result.code.endswith("mismatch") else _doubted(judged, rival)


def _is_finding(judged: Judged) -> bool:
    return judged.result.verdict in FINDINGS


def _doubted(judged: Judged, rival: str) -> Judged:
    doubt = replace(judged.result, verdict=Verdict.DOUBTFUL, notes=(rival,), advice=TO_ACCEPT)
    return Judged(judged.claim, doubt)


def _as_later_step(run: Run, sides: list[Candidates], around: Surroundings) -> Judged:
    return ChainReview(sides, run.marks[:1], replace(around, continued=True)).judged()[0]


def _scope_with(head: Expr, value: Expr) -> Scope:
    scope = Scope()
    scope.definitions.add([filed_under(head)], Defined(Definition(head, value)))
    return scope
