"""Search for small edits that make a step hold."""

from collections.abc import Iterator
from dataclasses import dataclass

from derive.engine import holds
from derive.model.expr import Expr, relation
from derive.model.step import Claim, Side


@dataclass(frozen=True)
class Repair:
    side: Side
    corrected: Expr
    summary: str
    tokens: int


def repairs(claim: Claim) -> Iterator[Repair]:
    step = claim.step
    left, right = step.left.expr, step.right.expr
    if left and right and step.sign == "=" and holds(relation(left, "=", -right), claim.context):
        yield Repair(step.right, -right, "the sign is flipped", 1)
