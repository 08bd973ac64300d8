"""A mismatch that is no claim, or brings in a stranger, may still be a slip of the pen."""

from itertools import islice

from derive.expr.printing import to_text
from derive.expr.tree import Expr, Op
from derive.model.step import ARROWS, Claim, Side
from derive.repair import Repair, repairs

MAX_REPAIRS = 3
MIN_SIZE = 4  # in smaller expressions, one token turns anything into anything


def is_substantial(expr: Expr) -> bool:
    return expr.size() >= MIN_SIZE


def slip_in(claim: Claim, side: Side | None = None) -> Repair | None:
    """A change of one token that makes the step hold, and say something."""
    step = claim.step
    copies = {step.left.expr, step.right.expr, *(d.body for d in claim.context.definitions)}
    found = list(islice(repairs(claim, tokens=1), MAX_REPAIRS))
    if side is not None:
        return next((repair for repair in found if repair.side is side), None)
    # Where one token makes a line a copy of the other, the author has substituted something.
    copied = any(repair.corrected in copies for repair in found[:1])
    fresh = (r for r in found if r.corrected not in copies and not _puts_in_a_value(r))
    return None if copied and step.sign not in ARROWS else next(fresh, None)


def _puts_in_a_value(repair: Repair) -> bool:
    """A number in the place of a letter is a substitution, not a slip."""
    written = repair.side.expr or repair.corrected
    before, after = ([n.op for n in each.walk()] for each in (written, repair.corrected))
    return len(before) == len(after) and before.count(Op.NUMBER) != after.count(Op.NUMBER)


def is_near_miss(claim: Claim) -> bool:
    return next(repairs(claim, tokens=2), None) is not None


def suggestion(repair: Repair) -> str:
    return f"did you mean {to_text(repair.corrected)}? ({repair.summary})"
