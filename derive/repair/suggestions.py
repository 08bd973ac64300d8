"""Of the edits that make a step hold, the one that its author would have typed, if any."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

from derive.engine.evaluate import approximate
from derive.expr.context import SCALAR
from derive.expr.tree import MIRRORED, ONE, Expr, Op
from derive.model.step import ARROWS, Claim, Side
from derive.repair.claims import is_confirmed, with_side
from derive.repair.decimals import decimal, exact_decimal, is_decimal, is_rounding, places_of
from derive.repair.search import START, TASK, Repair, usual_handicaps
from derive.repair.slips import FLIPPED_SIGN, LOST_TERM
from derive.repair.tidy import looks_mistyped, tidied
from derive.repair.tree import OPERATIONS, UNITS, flattened, replaced, size, unsigned, with_arg
from derive.repair.values import approximate_left, worked_out

MAX_REPAIRS_READ = 3
MAX_DIGITS = 12  # of a rounded value, which comes from a float
MAX_NEW_DIGITS = 4  # of a number that replaces none
RAREST_IN_A_START = 0.55

_PLAIN = {Op.NUMBER, Op.SYMBOL, Op.CONSTANT, Op.ADD, Op.NEG, Op.MUL, Op.DIV, Op.POW, Op.FUNCTION}


class Suggestion(NamedTuple):
    repair: Repair
    corrected: Expr  # the repaired side, in its simplest form


def blamable(claim: Claim, follows_a_name: bool) -> dict[Side, float]:
    """The sides that may be changed, with their handicaps: an answer may, and a problem not."""
    step = claim.step
    left, right = step.left.expr, step.right.expr
    assert left and right
    if looks_mistyped(left):
        return {step.right: 0, step.left: START}
    if right.op in OPERATIONS and left.ops <= _PLAIN and not claim.context.definitions:
        return {step.left: 0}
    # A product of vectors is a sum in other words, and no answer to one.
    has_arrays = any(claim.context.shape(key) != SCALAR for key in right.unknowns)
    totals = (*OPERATIONS, *(() if has_arrays else (Op.SUM, Op.PRODUCT, Op.DET)))
    is_worked_out = left.op in OPERATIONS or (left.has(*totals) and not right.has(*totals))
    is_arithmetic = not right.unknowns and not any(node.op is Op.SYMBOL for node in left.walk())
    if step.sign != "=" or is_worked_out or is_arithmetic:
        return {step.right: 0}
    return {step.right: 0, step.left: TASK} if follows_a_name else usual_handicaps(claim)


def suggestions(
    claim: Claim, repairs: Iterable[Repair], may_copy: bool = False
) -> Iterator[Suggestion]:
    for repair in islice(repairs, MAX_REPAIRS_READ):
        written = repair.side.expr
        other = (claim.step.left if repair.side is claim.step.right else claim.step.right).expr
        assert written and other
        if repair.is_copy:
            return
        if _is_made_to_fit(claim, repair, written, other):
            continue
        corrected = repair.corrected if _is_keystroke(repair) else tidied(repair.corrected, written)
        if corrected != repair.corrected and not is_confirmed(
            with_side(claim, repair.side, corrected)
        ):
            corrected = repair.corrected
        if flattened(corrected) == flattened(other) and not may_copy:
            return
        if in_decimals := _in_decimals(claim, repair, corrected):
            yield Suggestion(repair, in_decimals)


def _is_keystroke(repair: Repair) -> bool:
    """With a sign or a letter put right, a line is as its author meant it, tidy or not."""
    slips = (slip for _, slip in repair.change.edits)
    return all(s.template == FLIPPED_SIGN or (s.part.key and s.new.key) for s in slips)


def _is_made_to_fit(claim: Claim, repair: Repair, written: Expr, other: Expr) -> bool:
    """Almost any step can be made to hold, by an edit that undoes no slip."""
    step, slips = claim.step, [slip for _, slip in repair.change.edits]
    if repair.is_far_fetched and 2 * repair.tokens > size(written) + 2:
        return True
    if looks_mistyped(repair.corrected) > looks_mistyped(written):
        return True
    added = [node for slip in slips if slip.item for node in slip.item.walk()]
    if any(node.op is Op.NUMBER and len(node.name) > MAX_NEW_DIGITS for node in added):
        return True
    if not written.unknowns and any(slip.template == LOST_TERM for slip in slips):
        return not other.has(Op.SUM, Op.ADD)
    if step.sign in ARROWS:
        is_one_slip = len({slip.summary for slip in slips}) == 1 and not repair.is_far_fetched
        return not is_one_slip or _unsolves(written, repair.corrected)
    if step.sign in MIRRORED:  # a bound can always be loosened
        factors = {arg for node in other.walk() if node.op is Op.MUL for arg in node.args}
        is_copied = slips[0].item in factors or (not added and slips[0].new in other.walk())
        return repair.tokens > 1 or not (is_copied or slips[0].template == FLIPPED_SIGN)
    if repair.side is step.left and not written.unknowns and other.rational is not None:
        return repair.changes_a_number  # any sum can be changed to fit its answer
    if repair.side is step.left and other.op not in OPERATIONS:
        is_slight = repair.tokens == 1 and repair.change.rarity < RAREST_IN_A_START
        return not (is_slight or looks_mistyped(written))
    return False


def _unsolves(written: Expr, corrected: Expr) -> bool:
    """Whether an unknown that stood alone, as in x = 3, no longer does."""

    def solved(statement: Expr) -> int:
        return sum(bool(n.args[0].key) for n in statement.walk() if n.op is Op.RELATION)

    return solved(corrected) < solved(written)


def _in_decimals(claim: Claim, repair: Repair, corrected: Expr) -> Expr | None:
    """An author who works in decimals gets no fraction, and none for having rounded one."""
    (path, slip), *others = repair.change.edits
    value, written = slip.new.rational, slip.part
    if (
        others
        or value is None
        or unsigned(written).op is not Op.NUMBER
        or unsigned(slip.new).op is not Op.DIV
    ):
        return corrected
    if not _uses_decimals(claim):
        return corrected
    if is_rounding(written, value):
        return None
    places = places_of(written)
    return replaced(
        repair.corrected, path, exact_decimal(value, places) or decimal(value, places or 2)
    )


def _uses_decimals(claim: Claim) -> bool:
    statement = claim.step.statement
    return statement is not None and any(is_decimal(n) or n.style == "%" for n in statement.walk())


def answer(claim: Claim) -> Expr | None:
    """What the right side should be, worked out afresh, in the form that it has."""
    step, left, right = claim.step, claim.step.left.expr, claim.step.right.expr
    assert left and right
    is_scaled = right.style in UNITS or _is_scientific(right)
    written = right.args[0] if is_scaled else right
    if unsigned(written).op is not Op.NUMBER:
        return worked_out(claim)
    near = approximate_left(claim) if step.sign in ("=", "≈") else None
    if near is None:
        # With unknowns left in it, this is more likely an equation to solve than a slip.
        value = worked_out(claim)
        return value if value and (not value.unknowns or left.has(*OPERATIONS, Op.SUM)) else None
    near /= (is_scaled and approximate(with_arg(right, 0, ONE))) or 1
    if is_rounding(written, near) and (places_of(written) or abs(near) > 2):
        return None
    if not (is_scaled or step.sign == "≈" or _uses_decimals(claim)):
        return worked_out(claim)
    places = places_of(written)
    value = exact_decimal(Fraction(f"{near:.{MAX_DIGITS}g}"), places) or decimal(near, places)
    if len(unsigned(value).name) > MAX_DIGITS or value.rational in (0, written.rational):
        return None
    return with_arg(right, 0, value) if is_scaled else value


def _is_scientific(node: Expr) -> bool:
    match node:
        case Expr(Op.MUL, (_, Expr(Op.POW, (Expr(Op.NUMBER, _, "10"), _)))):
            return not node.unknowns
    return False
