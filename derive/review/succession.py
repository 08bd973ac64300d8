"""Equations that follow one another with no arrow between them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from derive.engine import holds, is_impossible
from derive.engine.kernel import prove
from derive.expr.context import Context
from derive.expr.shapes import ShapeError
from derive.expr.tree import BINDERS, MOMENTS, Expr, Op
from derive.model.budget import BudgetSpent, work_limit
from derive.model.outcome import Proved
from derive.model.step import FINDINGS, HOLDING, Verdict
from derive.repair import judge
from derive.review.chain import ChainReview, Judged, Surroundings
from derive.review.guard import guarded
from derive.review.page.chains import Mark, Run
from derive.review.page.cues import Stance, references
from derive.review.page.definitions import LETTERS, QUANTITIES, definition_of, is_name, reached
from derive.review.page.scope import Scope
from derive.review.reading.dependence import Tangled, primed
from derive.review.reading.differentials import in_differentials
from derive.review.reading.equations import Equation, relations_of
from derive.review.reading.operands import Candidates
from derive.review.reading.setting import Known, Setting
from derive.review.rules.typos import slip_in
from derive.review.trial import attempt_arrow

SOLVED = "from the equation before"

MAX_NODES = 150
MAX_WORK = 10_000
REACH = 3  # sentences within which one equation is taken to lead to the next
_OVER_ALL_VALUES = frozenset((*BINDERS, Op.DERIVATIVE, Op.ANTIDERIVATIVE, *MOMENTS))
_FRESH = (Stance.HYPOTHESIS, Stance.CONDITION, Stance.DISOWNED)
_IF_NEW = "if this is a new equation, mark it with `derive: given`"


@dataclass(eq=False)
class Line:
    run: Run
    equation: Equation
    judged: list[Judged]  # its chain's; the first is revised here
    opening: Equation  # the relation at its first sign
    derived: bool = False  # it follows from an earlier line
    broken_from: "Line | None" = None  # the line before, with the same unknowns, which it belies
    later: tuple[int, Equation] | None = None  # the first step left open, after some that hold


def line_of(run: Run, operands: Sequence[Candidates], judged: list[Judged]) -> Line:
    """What a chain leaves for the next equation: its last given step, or else its two ends."""
    links = relations_of(run, operands)
    given = [k for k, (_, result) in enumerate(judged) if k and result.verdict is Verdict.GIVEN]
    equalities = all(link.sign == "=" for link in links[1:])
    ends = links[0]._replace(right=operands[-1]) if equalities else links[0]
    equation = Equation([links[given[-1]] if given else ends])
    first = next((k for k, (_, result) in enumerate(judged) if result.verdict not in HOLDING), 0)
    is_open = first and judged[first].result.verdict is not Verdict.WRONG
    later = (first, Equation([links[first]])) if is_open else None
    return Line(run, equation, judged, Equation(links[:1]), later=later)


class Succession:
    def __init__(self) -> None:
        self._recent: list[Line] = []
        self._labelled: dict[str, Line] = {}

    def interrupt(self) -> None:
        self._recent.clear()

    def follow(self, line: Line, around: Surroundings) -> None:
        """Prove a line's first step from an earlier line, or doubt it for belying that one."""
        first = line.judged[0].result
        line.derived = first.verdict in HOLDING and any(fact.name == "=" for fact in first.using)
        carried = line.derived and any(old.broken_from for old in self._recent)
        if (
            (carried or first.verdict not in HOLDING)
            and around.stance not in _FRESH
            and not around.continued
        ):
            guarded(line.run.marks[0].place, around.seconds, lambda: self._relate(line, around))
        elif line.later and around.stance not in _FRESH:
            place = line.run.marks[line.later[0]].place
            guarded(place, around.seconds, lambda: self._relate_later(line, around))

    def _relate_later(self, line: Line, around: Surroundings) -> None:
        """In A = B = C, the first sign may only tidy A, and the second be the new equation."""
        if line.later:
            position, equation = line.later
            rest = replace(line, judged=line.judged[position:], opening=equation)
            if any(_prove(old, rest, around) for old in self._earlier(line) if _is_sound(old)):
                line.judged[position], line.derived = rest.judged[0], True

    def remember(self, line: Line) -> None:
        verdicts = [judged.result.verdict for judged in line.judged]
        if not line.derived and not {Verdict.GIVEN, *FINDINGS} & set(verdicts):
            return  # an identity adds nothing, and a step that was not checked is no premise
        sides = line.equation.usual.args if line.equation.usual else ()
        posed = any(is_name(side) or not side.unknowns for side in sides)
        let_off = not posed and any(v in (Verdict.GIVEN, Verdict.DOUBTFUL) for v in verdicts[1:])
        if let_off or (Verdict.WRONG in verdicts and not line.broken_from):
            self._recent.clear()
        elif line.run.stance not in (Stance.GOAL, Stance.DISOWNED) and line.equation.usual:
            same_kind = [
                old for old in self._recent if old.run.maths.inline == line.run.maths.inline
            ]
            self._recent = [old for old in self._recent if old not in same_kind[:-1]] + [line]
            self._labelled |= dict.fromkeys(line.run.labels, line)

    def _earlier(self, line: Line) -> list[Line]:
        maths, sign = line.run.maths, line.run.marks[0].sign
        cited = references(f"{maths.before or maths.prior} {sign.remark}")
        near = (old for old in self._recent if maths.sentence - old.run.maths.sentence <= REACH)
        found = [*near, *(self._labelled[name] for name in cited if name in self._labelled)]
        return list(dict.fromkeys(reversed(found)))

    def _relate(self, line: Line, around: Surroundings) -> None:
        earlier = self._earlier(line)
        for old in earlier:
            if not (_is_sound(old) and _prove(old, line, around)):
                continue
            skipped = earlier[0] if earlier[0].broken_from is old else None
            if skipped:
                _accuse(old, skipped, around, certain=True)
            elif old.broken_from and _adjoins(old, line):
                _accuse(old.broken_from, old, around, certain=False)
            return
        if earlier and _is_sound(line):
            _suspect(earlier[0], line, around)


def _is_sound(line: Line) -> bool:
    return line.judged[0].result.verdict is not Verdict.WRONG


def _implication(old: Line, line: Line, around: Surroundings) -> Known | None:
    premise, conclusion = old.equation.usual, line.opening.usual
    if premise is None or conclusion is None or premise == conclusion:
        return None
    if not _may_lead_to(premise, conclusion, around.scope):
        return None
    setting = Setting([premise, conclusion], around.scope, _sought(old, line, around.scope))
    return setting.known(Expr(Op.IMPLIES, (premise, conclusion)))


def _sought(old: Line, line: Line, scope: Scope) -> list[Expr]:
    """The unknowns of two equations: what they solve for, and the letters that both have, which
    are not those that an earlier section gave a formula."""
    premise, conclusion = old.equation.usual, line.opening.usual
    assert premise and conclusion
    shared = [*(_letters(premise) & _letters(conclusion)), *(y for _, y, _ in primed([premise]))]
    stale = (y for y in shared if (known := definition_of(y, scope)) and known.is_distant)
    return [*solved_for(old.equation, line.opening), *sorted(stale, key=repr)]


def _may_lead_to(premise: Expr, conclusion: Expr, scope: Scope) -> bool:
    """A cheap screen: an equation cannot imply anything about a name that it does not hold."""
    if max(each.size() for each in (premise, conclusion)) > MAX_NODES:
        return False
    if premise.args[0] == conclusion.args[0] and is_name(premise.args[0]):
        return False  # it has been compared with the definition already
    operations = conclusion.ops & _OVER_ALL_VALUES
    if operations - premise.ops or (operations and definition_of(premise.args[0], scope)):
        return False  # the premise is about one point, and these are about functions
    subject = conclusion.args[0]
    if subject.op in (*LETTERS, *QUANTITIES) and subject not in premise.walk():
        return definition_of(subject, scope) is not None
    strange = conclusion.unknowns - premise.unknowns
    if not strange:
        return bool(conclusion.unknowns)
    definitions = (defined.definition for defined in reached([premise, conclusion], scope))
    explained = {key for d in definitions for key in d.head.unknowns | d.body.unknowns}
    return strange <= explained and strange != conclusion.unknowns


def solved_for(*equations: Equation) -> list[Expr]:
    """The names that equations solve for; their definitions would make a comparison empty."""
    lefts = (r.left.usual for equation in equations for r in equation.relations if r.sign == "=")
    return [left for left in lefts if left]


def _prove(old: Line, line: Line, around: Surroundings) -> bool:
    proof = None
    with suppress(BudgetSpent, Tangled, ShapeError), work_limit(MAX_WORK):
        proof = _by_algebra(old, line, around) or _by_differentials(old, line, around)
    if proof is None:
        return False
    claim, before = line.judged[0]
    result = judge(claim, proof)
    plain = proof.statement.args[0] == old.equation.usual or not in_differentials(
        old.equation.usual or proof.statement, line.opening.usual or proof.statement
    )
    method = SOLVED if plain else f"{SOLVED}, by its differentials"
    result = replace(
        result,
        reason=method,
        using=(
            proof.statement.args[0] if plain else old.equation.usual or proof.statement,
            *proof.using,
        ),
    )
    line.judged[0], line.derived = Judged(claim, replace(result, step=before.step)), True
    return True


def _by_algebra(old: Line, line: Line, around: Surroundings) -> Proved | None:
    known = _implication(old, line, around)
    if known is None or not holds(known.statement, known.context):
        return None
    premise = known.statement.args[0]
    if is_impossible(premise, known.context):
        return None
    return attempt_arrow(known.statement, known.context, prove)


def _by_differentials(old: Line, line: Line, around: Surroundings) -> Proved | None:
    premise, conclusion = old.equation.usual, line.opening.usual
    if not (premise and conclusion and (found := in_differentials(premise, conclusion))):
        return None
    statement, variables = found
    known = [defined.definition for defined in reached([statement], around.scope)]
    definitions = tuple(d for d in reversed(known) if d.head not in variables)
    context = Context(definitions=definitions)
    outcome = prove(statement, context)
    if outcome is None or premise == conclusion or is_impossible(statement.args[0], context):
        return None
    return outcome


def _adjoins(old: Line, line: Line) -> bool:
    """No words stand between the two."""
    maths = line.run.maths
    return not maths.inline and (maths is old.run.maths or not (maths.before or maths.prior))


def _letters(equation: Expr) -> set[Expr]:
    return {node for node in equation.walk() if node.op in LETTERS}


def _suspect(old: Line, line: Line, around: Surroundings) -> None:
    premise, conclusion = old.equation.usual, line.opening.usual
    if premise is None or conclusion is None or _letters(premise) != _letters(conclusion):
        return
    if _adjoins(old, line) and premise.name == conclusion.name and premise != conclusion:
        line.broken_from = old
        if old.derived:
            _accuse(old, line, around, certain=False)


def _accuse(old: Line, line: Line, around: Surroundings, certain: bool) -> None:
    """In a run of rearrangements, each line is meant to follow: judge it as after an arrow."""
    mark = line.run.marks[0]
    arrow = Mark(replace(mark.sign, name="⇒"), mark.maths)
    apart = replace(around, stance=Stance.NEUTRAL, without=_sought(old, line, around.scope))
    [(claim, result)] = ChainReview([old.equation, line.opening], [arrow], apart).judged()
    if result.verdict is not Verdict.WRONG:
        return
    if not certain and not slip_in(claim):
        result = replace(result, verdict=Verdict.DOUBTFUL, advice=_IF_NEW)
    line.judged[0] = Judged(claim, result)
