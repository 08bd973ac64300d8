"""Put changed versions of a claim to the engine."""

from dataclasses import replace

from derive.engine import Effort, holds
from derive.expr.tree import Expr
from derive.model.step import Claim, Side


def with_side(claim: Claim, side: Side, expr: Expr) -> Claim:
    """The claim with one side changed, and no longer standing in any text."""
    step, new = claim.step, Side(expr, "")
    step = replace(step, left=new) if side is step.left else replace(step, right=new)
    return replace(claim, step=step)


def is_confirmed(claim: Claim) -> bool:
    statement, context = claim.step.statement, claim.context
    if statement is None:
        return False
    return holds(statement, context, Effort.GUESS)


def holds_with(claim: Claim, sign: str) -> bool:
    return is_confirmed(replace(claim, step=replace(claim.step, sign=sign)))


def are_equal(claim: Claim, left: Expr, right: Expr) -> bool:
    step = replace(claim.step, left=Side(left, ""), sign="=", right=Side(right, ""))
    return is_confirmed(replace(claim, step=step))
