"""Go through a document's chains in order, and count each mistake once."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from derive.diagnosis import ending
from derive.diagnosis.account import Account, account_for
from derive.diagnosis.inheritance import Faults
from derive.diagnosis.mending import Judged, carry
from derive.diagnosis.search import is_confirmed, usual_handicaps, with_side
from derive.engine.numeric import plot
from derive.engine.prepare import prepare
from derive.model.budget import DEFAULT_SECONDS, BudgetSpent, step_limit
from derive.model.expr import Expr
from derive.model.report import Chain
from derive.model.shapes import ShapeError
from derive.model.step import ARROWS, Claim, Diagnosis, Result, Side, Verdict

MAX_EQUAL_LINES = 4

_FAULTY = (Verdict.WRONG, Verdict.DOUBTFUL)


def explain(
    chains: Sequence[Sequence[Judged]], titles: Sequence[str], seconds: float = DEFAULT_SECONDS
) -> list[Chain]:
    """Add diagnoses, inheritance and each chain's outcome. No verdict changes.

    `seconds` limits each piece of work on a step; what runs out of time is left unsaid.
    """
    faults = Faults()
    return [
        _Sweep(chain, faults, seconds).chain(title)
        for chain, title in zip(chains, titles, strict=True)
    ]


class _Sweep:
    """One pass down a chain, in which each line is mended at most once."""

    def __init__(self, judged: Sequence[Judged], faults: Faults, seconds: float) -> None:
        self.judged = judged
        self.faults = faults
        self.seconds = seconds
        self.results = [result for _, result in judged]
        self.mended: dict[Side, Expr] = {}  # what the lines after a slip should be
        self.sound = True  # every slip so far has a safe repair
        self.astray: int | None = None  # the last wrong step that no other has undone
        self.start_is_blamed = False

    def chain(self, title: str) -> Chain:
        for k, (claim, result) in enumerate(self.judged):
            if result.verdict in _FAULTY and claim.step.statement is not None:
                self._explain(k)
        run = ending.claimed(self.judged)
        holds = corrected = None
        if any(result.verdict is Verdict.WRONG for _, result in run):
            with self._limited(max(k for k, r in enumerate(self.results) if r.verdict in _FAULTY)):
                holds = ending.end_holds(run)
                if holds is False and len(run) > 1 and not self.start_is_blamed:
                    corrected = ending.corrected_end(run, self.mended.get(run[-1][0].step.right))
        else:
            holds = ending.end_holds(run)
        return Chain(tuple(self.results), title, holds, corrected)

    @contextmanager
    def _limited(self, k: int) -> Iterator[None]:
        """A failure here costs the explanation, and never the verdict."""
        try:
            with suppress(ShapeError), step_limit(self.results[k].step.place, self.seconds):
                yield
        except BudgetSpent as error:
            self._note(k, f"the explanation was cut short: {error}")
        except Exception as error:
            self._note(k, f"internal error while explaining this step: {error!r}")

    def _note(self, k: int, *notes: str) -> None:
        result = self.results[k]
        self.results[k] = replace(result, notes=tuple(dict.fromkeys((*result.notes, *notes))))

    def _explain(self, k: int) -> None:
        claim, wrong = self.judged[k][0], self.results[k].verdict is Verdict.WRONG
        if self.results[k].inherited_from is None:
            was_sound, self.sound = self.sound, False
            with self._limited(k):
                if wrong:
                    self._trace(k)
                self._diagnose(k, was_sound and wrong)
        with self._limited(k):
            self._plot(k, claim)

    def _trace(self, k: int) -> None:
        """Find this step's root, and whether the next step only shares a line with it."""
        claim, step = self.judged[k][0], self.results[k].step
        root = self.faults.root_of(claim)
        self.results[k] = replace(self.results[k], inherited_from=root)
        if self._returns(k, k + 1):
            self.results[k + 1] = replace(self.results[k + 1], inherited_from=root or step.place)
            return
        if self.astray is not None and k - self.astray > 1 and self._returns(self.astray, k):
            for j, other in ((self.astray, k), (k, self.astray)):
                line = self.results[other].step.place.line
                self._note(j, f"this mistake and the one at line {line} cancel")
            self.astray = None
        else:
            self.astray = k
        if step.sign == "=" and step.right.expr:
            self.faults.record(root or step.place, self._equal_lines(k), step.right.expr)

    def _returns(self, first: int, last: int) -> bool:
        """Whether the wrong step `last` brings the chain back to where it was before `first`."""
        if last >= len(self.judged) or self.results[last].verdict is not Verdict.WRONG:
            return False
        claims = [claim for claim, _ in self.judged[first : last + 1]]
        across = ending.bridge(claims)
        if across and (left := across.step.left) in self.mended and not is_confirmed(across):
            across = with_side(across, left, self.mended[left])
        return across is not None and is_confirmed(across)

    def _equal_lines(self, k: int) -> list[Expr]:
        """The left side of step `k`, after the lines before it that are known to equal it."""
        lines = [self.results[k].step.left]
        for result in reversed(self.results[max(0, k - MAX_EQUAL_LINES) : k]):
            step = result.step
            known = result.verdict in (*ending.HOLDING, Verdict.GIVEN)
            if not known or step.sign != "=" or step.right is not lines[-1]:
                break
            lines.append(step.left)
        return [line.expr for line in reversed(lines) if line.expr]

    def _diagnose(self, k: int, may_be_safe: bool) -> None:
        claim = self.judged[k][0]
        step, nearby = claim.step, self._nearby(k)
        shares_line = k + 1 < len(self.results) and self.results[k + 1].inherited_from is not None
        (diagnosis, notes), on_mended_line = self._account(k, shares_line, nearby)
        may_be_safe &= on_mended_line or step.left not in self.mended
        if diagnosis.side is step.left and step.left not in self.mended:
            self.start_is_blamed = True
            # Other steps may rest on a definition.
            may_be_safe &= not self._follows_on(k)
        # Where an arrow points backwards, the line is not mended for its other step.
        may_be_safe &= all(r.step.right is not diagnosis.side for r in self._beside(k))
        may_be_safe &= k == 0 or self.results[k - 1].step.left is not diagnosis.side
        result = self.results[k]
        reason = (
            diagnosis.summary if result.verdict is Verdict.WRONG and result.counterexample else ""
        )
        if not diagnosis.summary:
            diagnosis = result.diagnosis or replace(diagnosis, summary=result.reason)
        unsafe = replace(diagnosis, safe=False)
        self.results[k] = replace(result, reason=reason or result.reason, diagnosis=unsafe)
        self._note(k, *notes)
        if shares_line:
            echo = replace(unsafe, edits=(), difference=None)
            self.results[k + 1] = replace(self.results[k + 1], reason=echo.summary, diagnosis=echo)
        if result.verdict is Verdict.WRONG:
            self._carry(k, replace(diagnosis, safe=diagnosis.safe and may_be_safe))

    def _account(self, k: int, shares_line: bool, nearby: list[Side]) -> tuple[Account, bool]:
        """And whether it takes the line before as mended."""
        claim = self.judged[k][0]
        step = claim.step
        if step.left in self.mended:
            changed = with_side(claim, step.left, self.mended[step.left])
            if is_confirmed(changed):
                found = account_for(claim, {step.right: 0}, nearby).diagnosis
                return Account(Diagnosis(found.summary, found.side, found.part, found.span)), True
            account = account_for(changed, {step.right: 0}, (step.left, *nearby))
            if account.diagnosis.safe and self._is_as_small(account, claim, nearby):
                return account, True
        vouched_for = self._follows_on(k) and self.results[k - 1].verdict is not Verdict.GIVEN
        handicaps = {step.right: 0.0} if shares_line or vouched_for else usual_handicaps(claim)
        return account_for(claim, handicaps, nearby), False

    def _is_as_small(self, account: Account, claim: Claim, nearby: list[Side]) -> bool:
        as_written = account_for(claim, {claim.step.right: 0}, nearby).diagnosis
        return not as_written.safe or len(account.diagnosis.edits) <= len(as_written.edits)

    def _follows_on(self, k: int) -> bool:
        return k > 0 and self.results[k - 1].step.right is self.results[k].step.left

    def _beside(self, k: int) -> list[Result]:
        return [*self.results[max(0, k - 1) : k], *self.results[k + 1 : k + 2]]

    def _nearby(self, k: int) -> list[Side]:
        before = [result.step.left for result in self.results[max(0, k - 1) : k]]
        return before + [result.step.right for result in self.results[k + 1 : k + 2]]

    def _carry(self, k: int, diagnosis: Diagnosis) -> None:
        line = self.results[k].step.right
        if diagnosis.side is line and diagnosis.corrected:
            carried = carry(diagnosis.corrected, line, self.judged, k + 1)
            self.mended[line] = diagnosis.corrected
            self.mended |= {side: mend.corrected for side, mend in carried.lines.items()}
            later = (edit for mend in carried.lines.values() for edit in mend.edits)
            edits = (*diagnosis.edits, *later) if diagnosis.edits else ()
            diagnosis = replace(diagnosis, edits=edits, safe=diagnosis.safe and carried.complete)
        self.results[k] = replace(self.results[k], diagnosis=diagnosis)
        self.sound = diagnosis.safe

    def _plot(self, k: int, claim: Claim) -> None:
        result, statement = self.results[k], claim.step.statement
        example = result.counterexample
        if statement and example and not result.inherited_from and claim.step.sign not in ARROWS:
            problem = prepare(statement, claim.context)
            left, right = problem.statement.args
            drawn = plot(left, right, problem.context, example)
            diagnosis = replace(result.diagnosis or Diagnosis(result.reason), plot=drawn)
            self.results[k] = replace(result, diagnosis=diagnosis)
