"""Put the engine's outcome as a verdict."""

from derive.expr.printing import to_text
from derive.expr.tree import Expr
from derive.model.outcome import Outcome, Proved, Refuted, Tested, Undecided
from derive.model.step import Claim, Obstacle, Result, Verdict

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
        case Proved(method, using, conditions, narrowed, points=points):
            needs = _listed("the right side also needs", narrowed)
            notes = (*_listed("assuming", conditions), *needs)
            return Result(
                step, Verdict.PROVED, method, notes, using, points=points, conditions=conditions
            )
        case Tested(points, conditions):
            where = "1 point" if points == 1 else f"{points} points"
            reason = f"no proof, but it holds at {where}"
            notes = _listed("assuming", conditions)
            return Result(step, Verdict.TESTED, reason, notes, points=points, conditions=conditions)
        case Refuted(counterexample=counterexample):
            reason = _FAILURES.get(step.sign, f"the relation {step.sign} does not always hold")
            return Result(step, Verdict.WRONG, reason, counterexample=counterexample)
        case Undecided(cause, spent):
            obstacle = Obstacle.BUDGET if spent else Obstacle.UNDECIDED
            return Result(step, Verdict.UNCHECKED, cause, obstacle=obstacle)


def _listed(lead: str, facts: tuple[Expr, ...]) -> tuple[str, ...]:
    return (f"{lead} {', '.join(map(to_text, facts))}",) if facts else ()
