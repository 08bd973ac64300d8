"""The account of one faulty step: where the fault is, what it is, and what would be right."""

import math
import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from derive.diagnosis.causes import about_solutions, with_cause
from derive.diagnosis.claims import are_equal, holds_with
from derive.diagnosis.mending import mend, restated
from derive.diagnosis.rewriting import edits_for_sign
from derive.diagnosis.search import Repair, Search
from derive.diagnosis.simplest import Simplifier
from derive.diagnosis.slips import FLIPPED_SIGN, OTHER_STRICTNESS, REVERSED
from derive.diagnosis.spelling import own_span
from derive.diagnosis.tidiness import is_pointless
from derive.diagnosis.tree import narrowings, sites, size, unsigned
from derive.engine.numeric import approximate
from derive.engine.prepare import unfold
from derive.model.context import SCALAR
from derive.model.expr import ONE, ZERO, Expr, Op, Span
from derive.model.shapes import shape_of
from derive.model.source import Edit
from derive.model.step import ARROWS, Claim, Diagnosis, Side, Step
from derive.notation import to_text

MAX_RELATION_SIZE = 40
MARGIN = 0.2  # another repair that scores within this is a rival

_LEADING_SIGN = re.compile(r"[+^]\s*")


class Account(NamedTuple):
    diagnosis: Diagnosis  # its edits mend this step alone; with no summary if nothing was found
    notes: tuple[str, ...] = ()


def account_for(
    claim: Claim,
    handicaps: Mapping[Side, float],
    nearby: Sequence[Side],
    blame_sign: bool = True,
) -> Account:
    """Only the sides in `handicaps` may be blamed."""
    step = claim.step
    if blame_sign and (other_sign := _other_sign(claim)):
        return Account(other_sign)
    search = Search(claim, handicaps, nearby)
    best = next(search.repairs(), None)
    repair = best if best and _is_worth_giving(best, step) else None
    notes: tuple[str, ...] = ()
    if repair:
        diagnosis = _pointing(claim, repair, nearby)
        if rival := _rival(search, repair):
            where = "left" if rival.side is step.left else "right"
            notes = (f"or else, on the {where} side, {rival.summary}",)
        safe = bool(diagnosis.edits) and not rival and _is_modest(repair, step)
        diagnosis = replace(diagnosis, safe=safe)
    elif best and best.is_copy and not _is_result(step):
        diagnosis = replace(_pointing(claim, best, nearby), edits=())
    else:
        diagnosis = _without_small_edit(claim, handicaps, nearby)
    summary = diagnosis.summary
    if step.sign == "=":
        of_right = repair if repair and repair.side is step.right else None
        summary = with_cause(claim, search.screen(step.right), summary, of_right)
    # Solutions in terms of other unknowns say less than a repair does.
    elif step.sign in ARROWS and not (repair and len(repair.corrected.unknowns) > 1):
        summary, *said = (*filter(None, [summary]), *about_solutions(claim)) or ("",)
        notes = (*said, *notes)
    return Account(replace(diagnosis, summary=summary), notes)


def _is_result(step: Step) -> bool:
    return step.right.expr is not None and step.right.expr.rational is not None


def _is_worth_giving(repair: Repair, step: Step) -> bool:
    """Any sum can be changed to fit its answer, and any line by solving for much of it."""
    if repair.side is step.left and _is_result(step) and not repair.corrected.unknowns:
        return not _changes_a_number(repair)
    written = size(repair.side.expr or repair.corrected)
    return not (repair.is_copy or (repair.is_far_fetched and 2 * repair.tokens > written + 2))


def _rival(search: Search, repair: Repair) -> Repair | None:
    """Another repair that the author may as well want."""
    step = search.claim.step
    # The line that a step starts from may be the problem itself, and so is changed last of all.
    margin = MARGIN if repair.side is step.right else math.inf
    others = search.repairs(repair.score + margin)
    return next((other for other in others if _competes(other, repair, step)), None)


def _competes(other: Repair, repair: Repair, step: Step) -> bool:
    if other.is_copy or other.is_far_fetched:
        return False
    if other.side is not repair.side:
        # Some number of the problem can nearly always be changed to fit the answer.
        return other.side is step.right or not _changes_a_number(other)
    # Repairs of one side of an equality mean the same, but only one number of 340 + 41 is off.
    either_number = other.part is not repair.part and all(map(_changes_a_number, (other, repair)))
    return either_number or step.sign not in ("=", *ARROWS)


def _changes_a_number(repair: Repair) -> bool:
    return repair.part.rational is not None and repair.summary != FLIPPED_SIGN


def _is_modest(repair: Repair, step: Step) -> bool:
    """The line that a step starts from is changed unasked only by the least of edits."""
    if repair.side is step.left:
        is_sum_to_do = not repair.corrected.unknowns
        return repair.tokens == 1 and step.sign not in ARROWS and not is_sum_to_do
    return not repair.is_far_fetched


def _pointing(claim: Claim, repair: Repair, nearby: Sequence[Side]) -> Diagnosis:
    side, part = repair.side, repair.part
    corrected, fix, edits = mend(
        claim, side, repair.corrected, (claim.step.left, claim.step.right, *nearby)
    )
    return Diagnosis(
        repair.summary, side, part, _underline(side, part, edits), corrected, fix, edits
    )


def _underline(side: Side, part: Expr, edits: Sequence[Edit] = ()) -> Span | None:
    """The part's own text, or that of what is nearest round it, with a sign that changes."""
    if side.expr is None or side.source is None:
        return None
    text = side.source.text
    site = next((site for site in sites(side.expr) if site.node is part), None)
    around = (site, *site.ancestors()) if site else ()
    span = next(filter(None, (own_span(each.node, text) for each in around)), side.span)
    for edit in edits:
        if (
            span
            and edit.span.start < span.start
            and _LEADING_SIGN.fullmatch(text, edit.span.start, span.start)
        ):
            return Span(edit.span.start, span.end)
    return span


def _other_sign(claim: Claim) -> Diagnosis | None:
    """An inequality that is right with another sign between the same two sides."""
    step = claim.step
    options = {REVERSED.get(step.sign): "the inequality is the wrong way round"}
    if step.sign in "<>":
        options = {OTHER_STRICTNESS[step.sign]: "the two sides can be equal", **options}
    for sign, summary in options.items():
        if sign and holds_with(claim, sign):
            edits = edits_for_sign(step, sign)
            span = edits[0].span if edits else None
            return Diagnosis(
                f"{summary}: {step.sign} should be {sign}", step.right, span=span, edits=edits
            )
    return None


def _in_decimals(claim: Claim) -> str | None:
    """The left side's value, to set beside a number."""
    assert claim.step.left.expr
    value = approximate(unfold(claim.step.left.expr, claim.context))
    return None if value is None else f"about {value:.6g}".replace("-", "−")


def _is_scalar(expr: Expr, claim: Claim) -> bool:
    return shape_of(unfold(expr, claim.context), claim.context) == SCALAR


def _without_small_edit(
    claim: Claim, blamable: Container[Side], nearby: Sequence[Side]
) -> Diagnosis:
    step = claim.step
    left, right = step.left.expr, step.right.expr
    assert left and right
    *_, (_, narrowest) = narrowings(left, right)
    part = next((node for node in right.walk() if node is narrowest), right)
    suspects = (
        (side, node)
        for side, own, other in ((step.right, right, left), (step.left, left, right))
        for node in own.walk()
        if side in blamable and is_pointless(node) and node not in other.walk()
    )
    side, part = next(suspects, (step.right, part))
    found = Diagnosis("", side, part, _underline(side, part))
    if step.sign in ARROWS:
        return found
    simplifier = Simplifier((right, left), claim.context)
    difference = simplifier.simplest(left - right)
    if size(difference) <= min(MAX_RELATION_SIZE, size(left) + size(right)) and are_equal(
        claim, left - right, difference
    ):
        found = replace(found, difference=difference)
    if step.sign != "=":
        return found
    ratio = (
        simplifier.simplest(left / right) if _is_scalar(right, claim) and right.unknowns else right
    )
    if (
        ratio not in (right, ZERO)
        and size(ratio) <= min(size(difference), size(right), 8)
        and are_equal(claim, left, ratio * right)
    ):
        lost = f"the left side is {to_text(ratio)} times the right"
        found = replace(found, summary=FLIPPED_SIGN if ratio == -ONE else lost)
    value = restated(claim)
    is_whole = value is not None and unsigned(value).op is Op.NUMBER
    if _is_result(step) and not is_whole and (decimal := _in_decimals(claim)):
        found = replace(found, summary=f"the left side comes to {decimal}")
    if value and side is step.right and not (right.op is Op.NUMBER and "." in right.name):
        mended = mend(claim, step.right, value, (step.left, *nearby))
        summary = found.summary or f"the left side comes to {to_text(value)}"
        found = replace(
            found, summary=summary, corrected=value, fix=mended.text, edits=mended.edits
        )
    return found
