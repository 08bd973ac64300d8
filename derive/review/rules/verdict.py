"""From the engine's outcome to a verdict. A counterexample alone never makes a step wrong."""

from dataclasses import replace

from derive.engine import decide
from derive.expr.context import SCALAR
from derive.expr.printing import to_text
from derive.expr.shapes import ShapeError
from derive.expr.tree import UNSTATED
from derive.model.outcome import Outcome, Refuted
from derive.model.step import Obstacle, Result, Verdict
from derive.repair import judge
from derive.review.guard import Failure
from derive.review.page.cues import Stance
from derive.review.rules.claims import (
    INTRODUCED_AS,
    is_asserted,
    is_differential_equation,
    is_evaluation,
    is_requirement,
    why_no_claim,
)
from derive.review.rules.excuses import EXCUSES, carried_slip
from derive.review.rules.gaps import missing_fact
from derive.review.rules.question import Question, Rescue
from derive.review.rules.readings import READINGS, without_constants
from derive.review.rules.strangers import leaked_indices, strangers
from derive.review.rules.typos import is_near_miss, is_substantial, slip_in, suggestion
from derive.review.trial import agrees

MAX_TYPO_STRANGERS = 2  # one token can take one unknown away, and bring one in
_TO_STATE = "state the missing fact with `derive: assume`, or add `derive: claim`"
_TO_REDEFINE = "if the name means something else here, define it again"


def verdict(question: Question, outcome: Outcome) -> Result:
    if agrees(outcome):
        return judge(question.claim, outcome)
    question = replace(question, refuted=isinstance(outcome, Refuted))
    if result := _first(READINGS, question):
        return result
    excuse = why_no_claim(question)
    if question.step.sign == "∝":
        if (problem := without_constants(question)) is None:
            return question.given("the page does not say what may vary", "")
        outcome = decide(*problem)
    if excuse and not (isinstance(outcome, Refuted) and _may_be_typo(question)):
        return question.given(excuse)
    if not isinstance(outcome, Refuted):
        plain = judge(question.claim, outcome)
        return Failure(plain.obstacle, plain.reason).result(plain.step) if plain.obstacle else plain
    result = _mismatch(question, outcome, excuse)
    if result.verdict is Verdict.WRONG and question.known.set_aside:
        # The counterexample was not held to their formulas, so it is not certain.
        names = ", ".join(map(to_text, question.known.set_aside))
        reason = f"holds only if the formula for {names}, which cannot be evaluated, makes it so"
        return replace(result, verdict=Verdict.DOUBTFUL, reason=reason, inherited_from=None)
    return result


def shape_verdict(question: Question, error: ShapeError) -> Result:
    """Shapes that clash are a finding only where the author stated them all."""
    shapes = [question.context.shape(key) for key in sorted(error.expr.unknowns)]
    loose = error.expr.unknowns - question.known.declared
    reason = f"the shapes do not fit: {error.message}"
    if loose or sum(shape != SCALAR and UNSTATED not in shape for shape in shapes) < 2:
        return Failure(Obstacle.UNDECIDED, reason).result(question.step)
    if question.stance is Stance.DISOWNED:
        return question.given(INTRODUCED_AS[Stance.DISOWNED])
    return Result(question.step, Verdict.WRONG, reason)


def _mismatch(question: Question, refuted: Refuted, excuse: str | None) -> Result:
    def doubtful(reason: str, advice: str = "") -> Result:
        wrong = judge(question.claim, refuted)
        return replace(wrong, verdict=Verdict.DOUBTFUL, reason=reason, advice=advice)

    if not excuse and (root := carried_slip(question)):
        return replace(judge(question.claim, refuted), inherited_from=root)
    unexplained = [] if question.insisted else strangers(question.known)
    if excuse or unexplained:
        names = ", ".join(map(to_text, unexplained[:3]))
        reason = excuse or f"it rests on something about {names} that the page does not state"
        given = question.given(reason) if excuse else question.given(reason, _TO_STATE)
        if len(unexplained) > MAX_TYPO_STRANGERS or not _may_be_typo(question):
            return given
        if not (repair := slip_in(question.claim)):
            return given
        return _first(EXCUSES, question) or doubtful(suggestion(repair))
    if not question.insisted and (result := _first(EXCUSES, question)):
        return result
    if not is_asserted(question):
        if fact := missing_fact(question):
            return doubtful(f"holds only if {fact}", _TO_STATE)
        if (name := _distant_name(question)) and not is_near_miss(question.claim):
            reason = f"it does not hold with {name} as an earlier section defines it"
            return doubtful(reason, _TO_REDEFINE)
    leaks = (f"{index.name} is used outside its sum" for index in leaked_indices(question.known))
    return replace(judge(question.claim, refuted), notes=tuple(leaks))


def _distant_name(question: Question) -> str | None:
    """A name on one side only, defined in a section that has ended: it may mean something new."""
    left, right = question.statement.args
    for defined in question.known.defined:
        head = defined.definition.head
        if defined.is_distant and head.key in left.unknowns ^ right.unknowns:
            return to_text(head)
    return None


def _may_be_typo(question: Question) -> bool:
    if question.stance is Stance.DISOWNED or is_requirement(question):
        return False
    if question.first and question.stance in INTRODUCED_AS and not is_evaluation(question):
        return False
    if question.first and is_differential_equation(question):
        return False
    if question.restates and question.last:
        return False  # a new definition is often one token from the old
    sides = question.statement.args
    if bool(sides[0].unknowns) != bool(sides[1].unknowns):
        return False
    return question.step.sign in ("=", "⇒", "⇔") and all(map(is_substantial, sides))


def _first(rules: tuple[Rescue, ...], question: Question) -> Result | None:
    return next(filter(None, (rule(question) for rule in rules)), None)
