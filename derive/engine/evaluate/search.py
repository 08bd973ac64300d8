"""Look for a witness and for a counterexample.

Handles: any prepared statement; what cannot be evaluated is named as an obstacle.
Method: exact and ball arithmetic at seeded points that satisfy the facts.
Owes: a counterexample is certain, and so is every fact at it. Agreement proves nothing.
Misses: a failure confined to points that no plan comes near.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

from derive.engine.evaluate import display, plans, trial
from derive.engine.evaluate.evaluator import obstacle_in
from derive.engine.evaluate.frame import Meter
from derive.engine.evaluate.plans import Attempt
from derive.engine.evaluate.readings import both_signs, may_be_identity
from derive.engine.evaluate.scalars import precision
from derive.engine.evaluate.shrinking import shrunk
from derive.engine.evaluate.solver import equations_in
from derive.engine.evaluate.space import Space
from derive.engine.evaluate.trial import USUAL, Accuracy, Finding, Kind
from derive.expr.context import Context
from derive.expr.tree import IMPLICATIONS, Expr, Op
from derive.model.outcome import Counterexample

SEARCH_STEPS = 40_000  # nodes evaluated; a search goes on past this only for its first few points
_MIN_POINTS = 4
_MAX_STEPS = 150_000
_FRUITLESS_STEPS = 15_000  # while every point has been outside the domain, or a dead end
_CHEAP_STEPS = 8_000
_MAX_DEAD_ENDS = 6
_MAX_SUSPECTS = 2
_MAX_SHARPENED = 6
_SHARPER = (Accuracy(512), Accuracy(4096))
_NO_WITNESS = (Kind.OUTSIDE, Kind.BLURRED, Kind.DIVERGENT)
_DEAD_ENDS = (Kind.OPAQUE, Kind.OUT_OF_REACH, Kind.SUSPECT)  # what stops one point stops most


class Effort(Enum):
    GLANCE = auto()  # stop at the first witness
    SEARCH = auto()


@dataclass(frozen=True)
class Evidence:
    agreed: int = 0  # distinct points; none if any point cast doubt on the statement
    witnessed: bool = False  # the facts hold somewhere, with all that can be evaluated defined
    refuting: Callable[[], Counterexample] | None = None  # shrinks a point at which it fails
    obstacle: str = ""
    suspect: bool = False  # it seems false somewhere, though not certainly

    @property
    def counterexample(self) -> Counterexample | None:
        return self.refuting() if self.refuting else None


def examine(statement: Expr, context: Context, effort: Effort) -> Evidence:
    return _Search(statement, context, effort).evidence()


def estimate_agrees(left: Expr, right: Expr, context: Context) -> bool | None:
    """Whether enclosures, or else sharp guesses, agree at a few points; None if there are none."""
    search = _Search(Expr(Op.RELATION, (left, right), "="), context, Effort.SEARCH)
    found = search.evidence(steps=SEARCH_STEPS // 4)
    return False if found.refuting or found.suspect else True if found.agreed else None


class _Search:
    def __init__(self, statement: Expr, context: Context, effort: Effort) -> None:
        self.space = Space((statement,), context)
        if Op.PLUS_MINUS in self.space.ops:
            statement = both_signs(statement)
            facts = tuple(map(both_signs, context.facts))
            self.space = Space((statement,), Context(context.declarations, (), facts))
        self.statement = statement
        self.effort = effort
        self.meter = Meter()
        self.sharpened = 0

    def evidence(self, steps: int = SEARCH_STEPS) -> Evidence:
        seen: dict[Kind, list[tuple[Attempt, Finding, Accuracy]]] = {}
        counts = Counter[Kind]()
        for attempt in self._attempts():
            finding, accuracy = self._sharpest(attempt)
            if finding.kind is Kind.REFUTED:
                if reason := may_be_identity(self.statement, self.space):
                    return Evidence(0, True, None, reason, suspect=True)
                return Evidence(0, True, partial(self._shown, attempt, finding, accuracy))
            if finding.kind is Kind.OUT_OF_REACH and counts[Kind.OUTSIDE] >= _MIN_POINTS:
                # As likely as not, it is undefined there too.
                finding = finding._replace(kind=Kind.BLURRED)
            seen.setdefault(finding.kind, []).append((attempt, finding, accuracy))
            counts[finding.kind] += 1
            if self._is_done(finding.kind, counts, steps):
                break
        witnessed = any(kind not in _NO_WITNESS for kind in seen)
        if Kind.DIVERGENT in seen and seen.keys() <= {Kind.DIVERGENT, Kind.OUTSIDE}:
            return Evidence(0, False, partial(self._shown, *seen[Kind.DIVERGENT][0]))
        for kind in (Kind.SUSPECT, Kind.OPAQUE):
            if kind in seen:
                return Evidence(0, True, None, seen[kind][0][1].obstacle, kind is Kind.SUSPECT)
        if Kind.AGREED in seen:
            return Evidence(_distinct([finding for _, finding, _ in seen[Kind.AGREED]]), True)
        stuck = seen.get(Kind.OUT_OF_REACH) or seen.get(Kind.BLURRED)
        return Evidence(0, witnessed, None, stuck[0][1].obstacle if stuck else "")

    def _is_done(self, last: Kind, counts: Counter[Kind], steps: int) -> bool:
        if last not in _NO_WITNESS and (
            self.effort is Effort.GLANCE
            or (last is Kind.OPAQUE and obstacle_in(self.statement))
            or (last is Kind.SUSPECT and counts[last] > _MAX_SUSPECTS + counts[Kind.AGREED])
            or sum(counts[kind] for kind in _DEAD_ENDS) > _MAX_DEAD_ENDS + counts[Kind.AGREED]
        ):
            return True
        if counts.keys() <= {Kind.OUTSIDE, *_DEAD_ENDS}:
            return self.meter.steps > _FRUITLESS_STEPS and counts.total() > 1
        enough = counts[Kind.AGREED] + counts[Kind.SUSPECT] >= _MIN_POINTS
        return self.meter.steps > (steps if enough else _MAX_STEPS)

    def _attempts(self) -> Iterator[Attempt]:
        """An arrow is put to the test where its premise, or either side, is made true."""
        # A generic point is the better cross-check, but a costly one cannot be shrunk.
        simple_first = self.effort is Effort.SEARCH or Op.INTEGRAL in self.space.ops
        found = plans.attempts(self.space, simple_first)
        if self.statement.op not in IMPLICATIONS:
            yield from found
            return
        sides = self.statement.args[: 1 if self.statement.op is Op.IMPLIES else 2]
        for turn, attempt in enumerate(found):
            aims = dict.fromkeys(tuple(equations_in(side, turn)) for side in sides)
            if attempt.plan.pins or attempt.aim or () in aims:
                yield attempt
            if not attempt.aim:
                yield from (attempt._replace(aim=aim) for aim in aims if aim)

    def _run(self, attempt: Attempt, accuracy: Accuracy) -> Finding:
        return trial.run(self.statement, self.space, attempt, self.meter, accuracy)

    def _sharpest(self, attempt: Attempt) -> tuple[Finding, Accuracy]:
        before = self.meter.steps
        finding, accuracy = self._run(attempt, USUAL), USUAL
        if not self._wants_sharpening(finding):
            return finding, accuracy
        self.sharpened += 1
        costly = Op.INTEGRAL in self.space.ops or self.meter.steps - before > _CHEAP_STEPS
        for sharper in (USUAL._replace(estimating=True),) if costly else _SHARPER:
            if costly and finding.kind is not Kind.UNDECIDED:
                break
            if (better := self._run(attempt, sharper)).kind not in (Kind.BLURRED, Kind.UNDECIDED):
                finding, accuracy = better, sharper
                if finding.kind not in (Kind.AGREED, Kind.SUSPECT):
                    break
        return finding, accuracy

    def _wants_sharpening(self, finding: Finding) -> bool:
        if finding.kind in (Kind.BLURRED, Kind.UNDECIDED):
            return self.sharpened < _MAX_SHARPENED
        # A gap far below the usual precision shows at any one point.
        is_faint = finding.kind is Kind.SUSPECT and not (finding.at and finding.at.doubt)
        close = finding.kind is Kind.AGREED or is_faint
        return close and self.effort is Effort.SEARCH and not self.sharpened

    def _shown(self, attempt: Attempt, finding: Finding, accuracy: Accuracy) -> Counterexample:
        assert finding.at
        with precision(accuracy.bits):
            at = finding.at
            if finding.kind is Kind.REFUTED:
                aim = attempt.aim if self.statement.op in IMPLICATIONS else ()
                at = shrunk(at, lambda plan: self._run(Attempt(plan, aim), accuracy))
            self.meter.allow()
            return display.counterexample(self.statement, at)


def _distinct(findings: list[Finding]) -> int:
    if len(findings) == 1:
        return 1
    return len({str(list(found.at.point.cells.values())) for found in findings if found.at})
