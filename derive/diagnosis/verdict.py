"""Put the engine's outcome as a verdict."""

from derive.model.expr import Expr
from derive.model.outcome import Outcome, Proved, Refuted, Tested, Undecided
from derive.model.step import Claim, Obstacle, Result, Verdict
from derive.notation import to_text

_FAILURES = {
    "=": "the two sides are not equal",
    "≈": "the two sides do not agree to the digits shown",
    "∝": "the two sides are not proportional",
    "⇒": "this does not follow from the line before",
    "⇔": "this is not equivalent to the line before",
}


def judge(claim: Claim, outcome: Outcome) -> Result:
    """The verdict that `outcome` gives a step which the author does claim."""
    step = claim.step
    match outcome:
        case Proved(method, using, conditions, narrowed):
            needs = (f"the right side also needs {to_text(need)}" for need in narrowed)
            return Result(step, Verdict.PROVED, method, (*_assumed(conditions), *needs), using)
        case Tested(points, conditions):
            where = "1 point" if points == 1 else f"{points} points"
            reason = f"no proof, but it holds at {where}"
            return Result(step, Verdict.TESTED, reason, _assumed(conditions))
        case Refuted(counterexample):
            reason = _FAILURES.get(step.sign, f"the relation {step.sign} does not always hold")
            return Result(step, Verdict.WRONG, reason, counterexample=counterexample)
        case Undecided(cause, spent):
            obstacle = Obstacle.BUDGET if spent else Obstacle.UNDECIDED
            return Result(step, Verdict.UNCHECKED, cause, obstacle=obstacle)


def _assumed(conditions: tuple[Expr, ...]) -> tuple[str, ...]:
    return tuple(f"assuming {to_text(condition)}" for condition in conditions)
