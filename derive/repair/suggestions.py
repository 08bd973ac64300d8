"""Of the edits that make a step hold, the one that its author would have typed, if any."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

from derive.engine.evaluate import approximate
from derive.expr.context import SCALAR
from derive.expr.printing import to_text
from derive.expr.tree import BINDERS, MIRRORED, ONE, ZERO, Expr, Op
from derive.model.step import ARROWS, Claim, Side
from derive.repair.claims import is_confirmed, with_side
from derive.repair.decimals import decimal, exact_decimal, is_decimal, is_rounding, places_of
from derive.repair.search import START, TASK, Repair, Search, usual_handicaps
from derive.repair.simplest import Simplifier
from derive.repair.slips import FLIPPED_SIGN, LOST_TERM
from derive.repair.tidy import is_untidy, looks_mistyped, tidied
from derive.repair.tree import (
    OPERATIONS,
    UNITS,
    flattened,
    narrowings,
    replaced,
    sites,
    size,
    unsigned,
    with_arg,
)
from derive.repair.values import approximate_left, is_ends_of, worked_out

MAX_REPAIRS_READ = 3
MAX_DIGITS = 12  # of a rounded value, which comes from a float
MAX_NEW_DIGITS = 4  # of a number that replaces none
RAREST_IN_A_START = 0.55

_SUMS = (Op.SUM, Op.PRODUCT, Op.DET)
_WITHIN_A_TERM = (Op.MUL, Op.DIV, Op.POW, Op.ROOT)
_PLAIN = {*_WITHIN_A_TERM, Op.NUMBER, Op.SYMBOL, Op.CONSTANT, Op.ADD, Op.NEG, Op.FUNCTION}


class Suggestion(NamedTuple):
    repair: Repair
    corrected: Expr  # the repaired side, in its simplest form

    @property
    def summary(self) -> str:
        """Of the edit as it is made, where a number could not simply be changed."""
        repair, written = self.repair, self.repair.side.expr
        if self.corrected == repair.corrected or not repair.changes_a_number or written is None:
            return repair.summary
        *_, (old, new) = narrowings(written, self.corrected)
        return f"{to_text(old)} should be {to_text(new)}"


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
    is_summed = left.has(*_SUMS) and not (right.has(*_SUMS) or has_arrays)
    is_worked_out = left.has(*OPERATIONS) or is_summed
    is_arithmetic = not right.unknowns and not any(node.op is Op.SYMBOL for node in left.walk())
    if step.sign != "=" or is_worked_out or is_arithmetic:
        return {step.right: 0}
    return {step.right: 0, step.left: TASK} if follows_a_name else usual_handicaps(claim)


def suggestions(
    claim: Claim, repairs: Iterable[Repair], may_copy: bool = False
) -> Iterator[Suggestion]:
    for repair in islice(repairs, MAX_REPAIRS_READ):
        written, other = _sides(claim, repair)
        if repair.is_copy:
            return
        if _is_made_to_fit(claim, repair, written, other):
            continue
        corrected = simplest_form(claim, repair)
        is_patch = repair.is_far_fetched and other.op in OPERATIONS
        if is_patch and (value := answer(claim)) and size(value) < size(corrected):
            return
        if flattened(corrected) == flattened(other) and not may_copy:
            return
        if in_decimals := _in_decimals(claim, repair, corrected):
            yield Suggestion(repair, in_decimals)


def slip_in_problem(claim: Claim) -> Repair | None:
    """One common slip in a problem that would account for its answer: to be told, never made."""
    step = claim.step
    if step.sign not in ("=", *ARROWS) or step.right.expr == ZERO:
        return None
    search = Search(claim, {step.left: START}, tokens=1)
    found = next(suggestions(claim, search.repairs()), None)
    return found.repair if found and found.repair.change.rarity < RAREST_IN_A_START else None


def simplest_form(claim: Claim, repair: Repair) -> Expr:
    """With a sign or a letter put right, a line is as its author meant it, tidy or not."""
    written, other = _sides(claim, repair)
    slips = [slip for _, slip in repair.change.edits]
    is_unfinished = any(map(is_untidy, written.walk()))
    if all(
        slip.template == FLIPPED_SIGN
        or (slip.part.key and slip.new.key)
        or (is_unfinished and slip.part.op is slip.new.op is Op.NUMBER)
        for slip in slips
    ):
        return repair.corrected
    tidy = tidied(repair.corrected, written, other)
    shorter = _with_simple_term(claim, repair, tidy) if len(slips) == 1 else None
    for form in filter(None, (shorter, tidy)):
        if form == repair.corrected or is_confirmed(with_side(claim, repair.side, form)):
            return form
    return repair.corrected


def _with_simple_term(claim: Claim, repair: Repair, tidy: Expr) -> Expr | None:
    """A term that was in its simplest form stays so: 5√2, not 2√(25/2)."""
    written, other = _sides(claim, repair)
    ((path, slip),) = repair.change.edits
    site = next(site for site in sites(written) if site.path == path)
    if slip.new.size() <= site.node.size() and not site.stands_in(Op.ROOT):
        return None
    while site.above and site.above.node.op in _WITHIN_A_TERM:
        site = site.above
    old, new = site.node, replaced(site.node, path[len(site.path) :], slip.new)
    if new.op is Op.ADD or new.rational is not None or not old.ops | new.ops <= _PLAIN:
        return None
    if any(outer.node.op not in (*_PLAIN, Op.RELATION) for outer in site.ancestors()):
        return None
    if any(node.style in UNITS or is_decimal(node) for node in new.walk()):
        return None
    simplest = Simplifier((old, written, other), claim.context).simplest
    simple = tidied(simplest(new), ZERO, other)
    shorter = replaced(written, site.path, simple)
    if shorter.size() >= tidy.size() or simplest(old).size() < old.size() or simple in other.walk():
        return None
    return shorter


def _sides(claim: Claim, repair: Repair) -> tuple[Expr, Expr]:
    """The one that is repaired, as written, and the other."""
    step = claim.step
    written, other = repair.side.expr, (step.left if repair.side is step.right else step.right).expr
    assert written and other
    return written, other


def _is_made_to_fit(claim: Claim, repair: Repair, written: Expr, other: Expr) -> bool:
    """Almost any step can be made to hold, by an edit that undoes no slip."""
    step, slips = claim.step, [slip for _, slip in repair.change.edits]
    if repair.is_far_fetched and 2 * repair.tokens > size(written) + 2:
        return True
    new = set(repair.corrected.walk()).difference(written.walk())
    if looks_mistyped(repair.corrected) > looks_mistyped(written) or any(
        n.op is Op.POW and n.args[0] == ONE for n in new
    ):
        return True
    if written.rational is not None and repair.corrected.rational is None:
        return True
    if _binds(repair.corrected) - _binds(written) & other.unknowns:
        return True
    if is_ends_of(other, written) and repair.changes_a_number:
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


def _binds(expr: Expr) -> set[str]:
    return {node.args[1].key for node in expr.walk() if node.op in BINDERS}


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
