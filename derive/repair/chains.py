"""Go through a document's chains in order, and explain each mistake once."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property, partial

from derive.engine.evaluate import plot
from derive.engine.prepare import prepare
from derive.expr.context import Context
from derive.expr.shapes import ShapeError
from derive.expr.tree import Expr
from derive.model.budget import BudgetSpent, step_limit, time_limit
from derive.model.outcome import Counterexample
from derive.model.report import Chain
from derive.model.settings import Settings
from derive.model.step import ARROWS, FINDINGS, HOLDING, Diagnosis, Plot, Side, Verdict
from derive.repair import ending
from derive.repair.account import Account, account_for
from derive.repair.claims import is_confirmed, with_side
from derive.repair.inheritance import Faults
from derive.repair.mending import Judged, carry, followers, restated
from derive.repair.origins import Origin, Origins, stricter
from derive.repair.search import usual_handicaps
from derive.repair.tree import OPERATIONS

SHORT_WAY = 3  # lines


def explain(
    chains: Sequence[Sequence[Judged]], titles: Sequence[str], settings: Settings
) -> list[Chain]:
    """Add diagnoses, inheritance and each chain's outcome. No verdict changes.

    The time limit holds for each piece of work on a step; what runs out of time is left unsaid. To
    carry a repair costs a search for each line, so unless `settings.fixing`, it is carried only a
    short way, and only to find what the last line should be.
    """
    faults = Faults()
    return [
        _Sweep(chain, faults, settings).chain(title)
        for chain, title in zip(chains, titles, strict=True)
    ]


class _Sweep:
    """One pass down a chain, in which each line is mended at most once."""

    def __init__(self, judged: Sequence[Judged], faults: Faults, settings: Settings) -> None:
        self.judged = judged
        self.settings = settings
        self.run = ending.claimed(judged)
        self.results = [result for _, result in judged]
        self.mended: dict[Side, Expr] = {}  # what the lines after a slip should be
        self.origins = Origins(judged, faults, self.mended)
        self.echoes: set[int] = set()  # steps that are wrong only by the line they start from
        self.sound = True  # every slip so far has a safe repair
        self.start_is_blamed = False

    def chain(self, title: str) -> Chain:
        faulty = [
            k for k, (c, r) in enumerate(self.judged) if r.verdict in FINDINGS and c.step.statement
        ]
        for k in faulty:
            if k not in self.echoes:
                self._explain(k)
        run = self.run
        holds = corrected = None
        if not faulty:
            return Chain(tuple(self.results), title, ending.end_holds(run))
        with self._limited(faulty[-1]):
            holds = ending.end_holds(run)
            if holds is False and len(run) > 1 and not self.start_is_blamed:
                corrected = ending.corrected_end(run, self.mended, self.value)
        return Chain(tuple(self.results), title, holds, corrected)

    @contextmanager
    def _limited(self, k: int) -> Iterator[None]:
        """A failure here costs the explanation, and never the verdict."""
        try:
            with (
                suppress(ShapeError),
                step_limit(self.results[k].step.place, self.settings.timeout),
            ):
                yield
        except BudgetSpent as error:
            self._note(k, f"the explanation was cut short: {error}")
        except Exception as error:
            self._note(k, f"internal error while explaining this step: {error!r}")

    def _note(self, k: int, *notes: str) -> None:
        result = self.results[k]
        self.results[k] = replace(result, notes=tuple(dict.fromkeys((*result.notes, *notes))))

    def _explain(self, k: int) -> None:
        wrong, origin = self.results[k].verdict is Verdict.WRONG, Origin()
        was_sound, self.sound = self.sound, False
        with self._limited(k):
            origin = self.origins.of(k) if wrong else origin
            self._record_origin(k, origin)
            diagnosis, notes = self._account(k, origin)
            # Until it has been carried, a repair is not known to be safe.
            self._record_diagnosis(k, origin, replace(diagnosis, safe=False))
            self._note(k, *notes)
            self.start_is_blamed |= diagnosis.side is self.results[k].step.left
            if wrong and diagnosis.corrected:
                safe = was_sound and diagnosis.safe and self._is_free(k, diagnosis.side)
                diagnosis = self._carried(k, replace(diagnosis, safe=safe))
                self.results[k] = replace(self.results[k], diagnosis=diagnosis)
                self.sound = diagnosis.safe
        if origin.root is None:
            self._offer_plot(k)

    def _record_origin(self, k: int, origin: Origin) -> None:
        self.results[k] = replace(self.results[k], inherited_from=origin.root)
        if origin.breaks_next:
            self.echoes.add(k + 1)
            root = origin.root or self.results[k].step.place
            self.results[k + 1] = replace(self.results[k + 1], inherited_from=root)
        if origin.cancels is not None:
            for one, other in ((origin.cancels, k), (k, origin.cancels)):
                line = self.results[other].step.place.line
                self._note(one, f"this mistake and the one at line {line} cancel")

    def _record_diagnosis(self, k: int, origin: Origin, diagnosis: Diagnosis) -> None:
        """A doubtful step, or one that is wrong without a counterexample, keeps its reason."""
        result = self.results[k]
        if not diagnosis.summary:
            diagnosis = result.diagnosis or replace(diagnosis, summary=result.reason)
        refuted = result.verdict is Verdict.WRONG and result.counterexample
        reason = diagnosis.summary if refuted else result.reason
        self.results[k] = replace(result, reason=reason, diagnosis=diagnosis)
        if origin.breaks_next:
            echo = replace(diagnosis, edits=(), difference=None)
            self.results[k + 1] = replace(self.results[k + 1], reason=reason, diagnosis=echo)

    def _account(self, k: int, origin: Origin) -> Account:
        claim = self.judged[k][0]
        step, later_line = claim.step, {claim.step.right: 0.0}
        before, after = self.results[max(0, k - 1) : k], self.results[k + 1 : k + 2]
        nearby = [*(r.step.left for r in before), *(r.step.right for r in after)]
        vouched_for = any(
            r.step.right is step.left and r.verdict in (*HOLDING, *FINDINGS) for r in before
        )
        handicaps = later_line if origin.breaks_next or vouched_for else usual_handicaps(claim)
        if origin.breaks_next:
            claim = stricter(claim, self.judged[k + 1][0])
        written = account_for(claim, handicaps, nearby, blame_sign=not origin.breaks_next)
        if step.left not in self.mended or claim.step is not step:
            return written
        # The line before is to change, so only a repair that fits its new form can be applied.
        found, changed = written.diagnosis, with_side(claim, step.left, self.mended[step.left])
        if is_confirmed(changed):
            return Account(Diagnosis(found.summary, found.side, found.part, found.span))
        fitting = account_for(changed, later_line, (step.left, *nearby))
        as_small = not found.safe or len(fitting.diagnosis.edits) <= len(found.edits)
        if fitting.diagnosis.safe and as_small:
            return fitting
        return written._replace(diagnosis=replace(found, safe=False))

    def _is_free(self, k: int, side: Side | None) -> bool:
        """Whether nothing rests on the line but the next step, as on a definition it might."""
        before = (r.step for r in self.results[max(0, k - 1) : k])
        after = (r.step for r in self.results[k + 1 : k + 2])
        return all(side not in (s.left, s.right) for s in before) and all(
            side is not s.right for s in after
        )

    def _carried(self, k: int, diagnosis: Diagnosis) -> Diagnosis:
        line = self.results[k].step.right
        if diagnosis.side is not line or diagnosis.corrected is None:
            return diagnosis
        later = followers(line, self.judged, k + 1)
        if (
            later
            and not self.settings.fixing
            and (len(later) > SHORT_WAY or self._ends_with_a_value())
        ):
            return replace(diagnosis, safe=False)
        carried = carry(diagnosis.corrected, later)
        self.mended[line] = diagnosis.corrected
        self.mended.update((side, mend.corrected) for side, mend in carried.lines.items())
        onward = (edit for mend in carried.lines.values() for edit in mend.edits)
        edits = (*diagnosis.edits, *onward) if diagnosis.edits else ()
        return replace(diagnosis, edits=edits, safe=diagnosis.safe and carried.complete)

    @cached_property
    def value(self) -> Expr | None:
        """The chain's first line in simple form."""
        whole = ending.bridge([claim for claim, _ in self.run])
        return restated(whole) if whole else None

    def _ends_with_a_value(self) -> bool:
        """Whether the chain works something out, so that its end is known without its middle."""
        start = self.run[0][0].step.left.expr
        return start is not None and start.has(*OPERATIONS) and self.value is not None

    def _offer_plot(self, k: int) -> None:
        claim, result = self.judged[k][0], self.results[k]
        statement, example = claim.step.statement, result.counterexample
        if statement and example and claim.step.sign not in ARROWS:
            drawn = partial(_plot, statement, claim.context, example, self.settings.timeout)
            diagnosis = replace(result.diagnosis or Diagnosis(result.reason), plot=drawn)
            self.results[k] = replace(result, diagnosis=diagnosis)


def _plot(statement: Expr, context: Context, at: Counterexample, seconds: float) -> Plot | None:
    with suppress(BudgetSpent), time_limit(seconds):
        problem = prepare(statement, context)
        left, right = problem.statement.args
        return plot(left, right, problem.context, at)
    return None
