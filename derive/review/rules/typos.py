"""A mismatch that is no claim, or brings in a stranger, may still be a slip of the pen."""

from derive.diagnosis import Repair, repairs
from derive.model.expr import Expr
from derive.model.step import Claim, Side
from derive.notation import to_text

MIN_SIZE = 4  # in smaller expressions, one token turns anything into anything


def is_substantial(expr: Expr) -> bool:
    return sum(1 for _ in expr.walk()) >= MIN_SIZE


def slip_in(claim: Claim, side: Side | None = None) -> Repair | None:
    """A change of one token that makes the step hold, and say something."""
    step = claim.step
    for repair in repairs(claim, tokens=1):
        other = step.right if repair.side is step.left else step.left
        if side is None:
            return None if repair.corrected == other.expr else repair
        if repair.side is side:
            return repair
    return None


def is_near_miss(claim: Claim) -> bool:
    return next(repairs(claim, tokens=2), None) is not None


def suggestion(repair: Repair) -> str:
    return f"did you mean {to_text(repair.corrected)}? ({repair.summary})"
