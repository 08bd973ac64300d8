"""Carry a correction down the lines that followed from the faulty one."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from derive.engine import decide
from derive.expr.tree import Expr
from derive.model.outcome import Refuted
from derive.model.step import FINDINGS, HOLDING, Claim, Judged, Side, Verdict
from derive.repair.claims import is_confirmed, with_side
from derive.repair.search import SMALL_EDIT, Search
from derive.repair.suggestions import MAX_REPAIRS_READ, simplest_form, suggestions
from derive.repair.text import Rewrite, rewrite
from derive.repair.tree import size
from derive.repair.values import answer, is_ends_of


def followers(line: Side, chain: Sequence[Judged]) -> list[Judged]:
    """The steps that follow on from `line`, up to one that is given or is faulty by itself."""
    found = []
    for claim, result in chain:
        if claim.step.left is not line or result.verdict in (Verdict.GIVEN, *FINDINGS):
            break
        found.append(Judged(claim, result))
        line = claim.step.right
    return found


def carry(corrected: Expr, later: Sequence[Judged]) -> dict[Side, Rewrite] | None:
    """The lines that must change once the first left side is `corrected`; None if one cannot."""
    lines: dict[Side, Rewrite] = {}
    for claim, result in later:
        step = claim.step
        changed = with_side(claim, step.left, corrected)
        changed = replace(changed, context=claim.context.assuming(*result.conditions))
        if not _is_broken(changed, result.verdict):
            break
        new = _following(changed, is_last=claim is later[-1][0])
        written = rewrite(changed, step.right, new, (step.left,)) if new else None
        if written is None:
            return None
        lines[step.right], corrected = written, written.corrected
    return lines


def _following(changed: Claim, is_last: bool) -> Expr | None:
    """What the right side should be, now that the left has changed."""
    left, right = changed.step.left, changed.step.right
    assert left.expr and right.expr
    # A line that the correction leaves with nothing to do may simply repeat the one before.
    search = Search(changed, {right: 0}, (left,), may_copy=True)
    if small := next(suggestions(changed, search.repairs(SMALL_EDIT), may_copy=True), None):
        return small.corrected
    # A final result is better worked out afresh than patched at length.
    if (is_last or is_ends_of(left.expr, right.expr)) and (value := answer(changed)):
        return value
    for repair in islice(search.repairs(), MAX_REPAIRS_READ):
        corrected = simplest_form(changed, repair)
        if size(corrected) <= size(right.expr) + max(size(right.expr), size(left.expr)):
            return corrected
    return None if is_last else answer(changed)


def _is_broken(changed: Claim, before: Verdict) -> bool:
    if before in (*HOLDING, Verdict.CONDITIONAL):
        # One side of an equality has changed in value.
        return changed.step.sign == "=" or not is_confirmed(changed)
    statement = changed.step.statement
    return statement is not None and isinstance(decide(statement, changed.context), Refuted)
