"""Where no small edit works: how the two sides differ, and what the left one comes to."""

from derive.engine.evaluate import approximate
from derive.engine.unfolding import unfold
from derive.expr.context import SCALAR
from derive.expr.printing import to_text
from derive.expr.shapes import shape_of
from derive.expr.tree import ONE, ZERO, Expr, Op
from derive.model.step import Claim
from derive.repair.claims import are_equal
from derive.repair.simplest import Simplifier
from derive.repair.slips import FLIPPED_SIGN
from derive.repair.tree import size, unsigned

MAX_DIFFERENCE_SIZE = 40
MAX_RATIO_SIZE = 8


class Comparison:
    def __init__(self, claim: Claim) -> None:
        left, right = claim.step.left.expr, claim.step.right.expr
        assert left and right
        self._claim, self._left, self._right = claim, left, right
        self._simplifier = Simplifier((right, left), claim.context)
        self._difference = self._simplifier.simplest(left - right)

    def difference(self) -> Expr | None:
        """Left minus right, if that is short."""
        written = self._left - self._right
        is_short = size(self._difference) < min(MAX_DIFFERENCE_SIZE, size(written))
        is_right = is_short and are_equal(self._claim, written, self._difference)
        return self._difference if is_right else None

    def summary(self, value: Expr | None) -> str:
        """Of an equality, whose left side has `value` as its simple form; or nothing."""
        if ratio := self._ratio():
            times = f"the left side is {to_text(ratio)} times the right"
            return FLIPPED_SIGN if ratio == -ONE else times
        said = self._in_decimals(value) or (to_text(value) if value else "")
        return said and f"the left side comes to {said}"

    def _ratio(self) -> Expr | None:
        left, right, context = self._left, self._right, self._claim.context
        if not right.unknowns or shape_of(unfold(right, context), context) != SCALAR:
            return None
        ratio = self._simplifier.simplest(left / right)
        is_short = size(ratio) <= min(size(self._difference), size(right), MAX_RATIO_SIZE)
        is_right = ratio != ZERO and is_short and are_equal(self._claim, left, ratio * right)
        return ratio if is_right else None

    def _in_decimals(self, value: Expr | None) -> str | None:
        """Beside a number, that says more than an exact form which is no whole number."""
        if self._right.rational is None or (value and unsigned(value).op is Op.NUMBER):
            return None
        near = approximate(unfold(self._left, self._claim.context))
        return None if near is None else f"about {near:.6g}".replace("-", "−")
