"""Find the cheapest explanation of a step that the engine confirms, and turn it into a verdict."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from derive.engine import Effort, decide, holds
from derive.engine.unfolding import unfold
from derive.expr.context import SCALAR, Context
from derive.expr.shapes import ShapeError, shape_of
from derive.expr.tree import MIRRORED, MOMENTS, UNSTATED, Expr, Op
from derive.judge import evidence, verdicts
from derive.judge.case import Case, Cue
from derive.judge.costs import CLEAR, EVIDENCE, HOPELESS, PLAIN, RULES, SURE, Kind
from derive.judge.dimensions import clash_in
from derive.judge.explainers import EXPLAINERS
from derive.judge.forms import LONG, is_brief, is_equation, is_evaluation, is_explicit, leaned_on
from derive.judge.guesses import guesses
from derive.judge.plain import REMEMBERED, plain_outcome
from derive.judge.trial import Trial
from derive.judge.verdicts import Explanation
from derive.model.budget import remembered, tick
from derive.model.outcome import Proved, Tested, Undecided
from derive.model.step import Result, Verdict

MAX_GUESSES = 8  # of one explainer

# `derive: claim` leaves only what makes the step true as it stands.
_DESPITE_A_CLAIM = (Kind.READING, Kind.ROUNDING, Kind.SLIP)
_UNCONFIRMED = (Kind.NOT_UNDERSTOOD, Kind.LAPSED)


class Judgement(NamedTuple):
    result: Result  # of a step that stands in no text
    granted: tuple[Expr, ...] = ()  # facts under which a finding's repair is to be sought
    is_whole: bool = True  # else it rests on a model of the step, which has no repair


def judge(case: Case) -> Judgement:
    return Judgement(_exactly(case)) if case.exact else _weighed(case)


def _exactly(case: Case) -> Result:
    statement, context = case.goal.statement, case.goal.context
    result = verdicts.of_outcome(decide(statement, context), statement.name or statement.op)
    # An equation among the facts may be what makes two sizes the same.
    if result.verdict is not Verdict.PROVED and all(fact.name != "=" for fact in context.facts):
        try:
            shape_of(unfold(statement, context), context)
        except ShapeError as error:
            return verdicts.of_misfit(error.message)
    return verdicts.without_conditions(result)


@remembered(REMEMBERED)
def _weighed(case: Case) -> Judgement:
    if clash := clash_in(case):
        return Judgement(clash, is_whole=False)
    if case.misfit and _shapes_are_stated(case):
        return Judgement(verdicts.of_misfit(case.misfit))
    misfit = Undecided(f"the shapes do not fit: {case.misfit}")
    outcome = misfit if case.misfit else plain_outcome(case.goal)
    if isinstance(outcome, Proved | Tested):
        return Judgement(_guarded(verdicts.of_outcome(outcome), case))
    trial = Trial(case, outcome)
    found = _decide(trial)
    tick(0)  # what the clock cut short is no outcome
    return found


def _shapes_are_stated(case: Case) -> bool:
    """Shapes that clash are a finding only where the author stated them all."""
    names = case.goal.statement.unknowns
    shapes = [case.goal.context.shape(key) for key in names]
    stated = sum(shape != SCALAR and UNSTATED not in shape for shape in shapes)
    return stated > 1 and names <= case.letters.declared and Cue.MISTAKE not in case.cues


def _guarded(result: Result, case: Case) -> Result:
    """A guess can excuse a step, but never prove it."""
    if guess := next(guesses(case), None):
        return verdicts.on_condition(result, "reading-of-letters", guess)
    return result


def _decide(trial: Trial) -> Judgement:
    best, rival = contest(trial)
    if best.kind in _UNCONFIRMED and best.cost > HOPELESS:
        # Ignorance accounts for a mismatch, but not for one sign's mending it.
        slip = _confirmed(trial, "near-miss", (), RULES["near-miss"].cost)
        best, rival = (slip, best) if slip else (best, rival)
    if best.kind is Kind.SLIP and _is_hunch(best, rival, trial):
        best = rival or _undecided(trial)
    if best.kind is Kind.SLIP:
        mismatch = trial.mismatch
        if best.code == "miscopied" or mismatch is None:
            return Judgement(verdicts.of_part(best), is_whole=False)
        is_clear = mismatch.is_whole and _is_clear(best, rival, trial)
        result = verdicts.of_slip(best, None if is_clear else rival, trial, is_clear)
        granted = tuple(f for f in mismatch.context.facts if f not in trial.case.goal.context.facts)
        is_own = mismatch.statement == trial.statement
        return Judgement(result, granted if is_own else (), mismatch.is_whole)
    result = verdicts.of_explanation(best, trial)
    if best.kind in (Kind.READING, Kind.ROUNDING):
        other = trial.case.rereading
        goal = other.goal if other and best.code == "reading" else trial.case.goal
        result = _guarded(result, replace(trial.case, goal=goal, base=None))
    return Judgement(result)


def _is_hunch(slip: Explanation, rival: Explanation | None, trial: Trial) -> bool:
    """With no repair and no clear case, only a long step or a calculation is worth a doubt."""
    if RULES[slip.code].cost <= SURE or slip.code == "near-miss" or trial.is_arrow:
        return False
    if rival is None:
        is_bound = trial.sign in MIRRORED and not trial.hears(Cue.ASSERTED)
        return is_bound and not _is_clear(slip, rival, trial)
    if rival.kind not in _UNCONFIRMED or trial.statement.size() >= LONG:
        return False
    expands = any(power.args[0].op is Op.ADD for power in trial.left.find(Op.POW))
    return not (expands or trial.left.has(*MOMENTS) or (trial.case.first and is_evaluation(trial)))


def _is_clear(slip: Explanation, rival: Explanation | None, trial: Trial) -> bool:
    """`wrong` takes a clear margin, and a step that is unlikely to have been misread."""
    case = trial.case
    if case.unread or (rival and rival.cost - slip.cost < CLEAR):
        return False
    if slip.cost > SURE and (is_equation(trial) or not is_explicit(trial)):
        return False
    if not case.witnessed and any(premise.distant for premise in leaned_on(trial)):
        return False
    return slip.code == "false-rule" or not is_brief(trial)


def contest(trial: Trial) -> tuple[Explanation, Explanation | None]:
    """The cheapest explanation and, if that is a slip, its nearest rival within a clear margin."""
    best: Explanation | None = None
    for code, rows, cost in _by_cost(trial):
        kind = RULES[code].kind
        if best is not None:
            if cost >= (best.cost + CLEAR if best.kind is Kind.SLIP else PLAIN):
                break
            if kind is Kind.SLIP or (best.kind is not Kind.SLIP and kind is Kind.LAPSED):
                continue
        if (found := _confirmed(trial, code, rows, cost)) is None:
            continue
        if best is not None:
            return (best, found) if best.kind is Kind.SLIP else (found, None)
        best = found
        if kind not in (Kind.SLIP, Kind.NOT_UNDERSTOOD):
            break
    return best or _undecided(trial), None


def _undecided(trial: Trial) -> Explanation:
    """Where the author insists on a step, and it was not refuted."""
    found = _confirmed(trial, "not-understood", (), 0.0)
    assert found
    return found


def every_explanation(trial: Trial) -> list[Explanation]:
    """However dear, for checking the table of costs."""
    found = (_confirmed(trial, *priced) for priced in _by_cost(trial))
    return [explanation for explanation in found if explanation]


def _by_cost(trial: Trial) -> list[tuple[str, tuple[str, ...], float]]:
    case, priced = trial.case, []
    by_kind = {kind: tuple(rows(trial)) for kind, rows in evidence.BY_KIND.items()}
    for code, (kind, cost, cue) in RULES.items():
        if not case.insisted or kind in _DESPITE_A_CLAIM or code == "positive":
            rows = (
                by_kind[kind] + ("cue",) * (cue in case.cues) + ("habit",) * (code in case.habits)
            )
            priced.append((code, rows, cost + sum(EVIDENCE[row] for row in rows)))
    return sorted(priced, key=lambda each: each[2])


def _confirmed(trial: Trial, code: str, rows: tuple[str, ...], cost: float) -> Explanation | None:
    return next(_explanations(trial, code, rows, cost), None)


def _explanations(
    trial: Trial, code: str, rows: tuple[str, ...], cost: float
) -> Iterator[Explanation]:
    for guess in islice(EXPLAINERS[code](trial), MAX_GUESSES):
        if guess.statement is None:
            yield Explanation(code, rows, cost, guess)
        elif outcome := _confirmation(trial, RULES[code].kind, guess.statement, guess.context):
            yield Explanation(code, rows, cost, guess, outcome)


def _confirmation(
    trial: Trial, kind: Kind, statement: Expr, context: Context | None
) -> Proved | Tested | None:
    """One fact more seldom lets a step be evaluated that could not be, so algebra goes first."""
    context = context or trial.context
    is_fact = kind is Kind.FACT or (kind is Kind.CONVENTION and statement == trial.statement)
    if is_fact and not trial.is_refuted and not holds(statement, context):
        return None
    outcome = decide(statement, context, Effort.GUESS)
    if is_fact and trial.is_refuted and isinstance(outcome, Undecided) and outcome.spent:
        outcome = decide(statement, context, Effort.BRIEF)  # an alarm is at stake
    return outcome if isinstance(outcome, Proved | Tested) else None
