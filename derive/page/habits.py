"""The page teaches its own habits: what explained its steps, and where they keep failing."""

from collections import Counter
from dataclasses import replace

from derive.judge import Case, judge
from derive.judge.evidence import notation_of
from derive.judge.guard import Failure, guarded
from derive.model.source import Place
from derive.model.step import FINDINGS, HOLDING, Result, Verdict

RECURRING = 3  # chains with a finding with one piece of notation


class Habits:
    def __init__(self) -> None:
        self.codes: frozenset[str] = frozenset()
        self._findings: dict[Place, Case] = {}
        self._held = Counter[str]()

    def note(self, case: Case, result: Result) -> None:
        self._findings.pop(result.step.place, None)
        if result.verdict is Verdict.CONDITIONAL:
            self.codes |= {result.code}
        elif result.verdict in HOLDING:
            self._held.update(notation_of(case))
        elif result.verdict in FINDINGS:
            self._findings[result.step.place] = case

    def forget(self, place: Place) -> None:
        """The step there has been judged in another way."""
        self._findings.pop(place, None)

    def troubles(self) -> frozenset[str]:
        """Notation with which more steps fail than hold is likelier misread than misused."""
        cases = {c.opening: c for c in self._findings.values() if not c.witnessed}.values()
        failed = Counter(name for case in cases for name in notation_of(case))
        return frozenset(n for n, count in failed.items() if count >= max(RECURRING, self._held[n]))

    def second_look(self, result: Result, troubles: frozenset[str], seconds: float) -> Result:
        """A finding, weighed again with all that the whole page has shown."""
        case = self._findings.get(result.step.place)
        if case is None or result.verdict not in FINDINGS:
            return result
        wiser = replace(case, habits=self.codes, troubles=troubles & notation_of(case))
        found = guarded(result.step.place, seconds, lambda: judge(wiser).result)
        if isinstance(found, Failure) or found.verdict is result.verdict:
            return result
        return replace(found, step=result.step, sources=result.sources)
