"""A worked solution, and the report that says which of its steps is the first wrong one."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from itertools import accumulate

from derive.display import DisplayedReport
from derive.model.report import Report
from derive.model.step import HOLDING, Result, Verdict


class Outcome(StrEnum):
    """What became of a solution as a whole. The first that applies is given."""

    ERROR = auto()
    WRONG = auto()
    DOUBTFUL = auto()
    NOTHING_READ = auto()  # it has no relation sign that was found
    NOTHING_DECIDED = auto()
    PARTLY_PROVED = auto()
    PROVED = auto()  # every claim; what is `given` claims nothing


@dataclass(frozen=True)
class SolutionReport(DisplayedReport):
    """Its lines count through the problem and the steps, with an empty line after each."""

    starts: tuple[int, ...] = (1,)  # the line on which each step starts

    def index_of(self, result: Result) -> int:
        """Which of the solution's steps a sign stands in, from 0; -1 in the problem."""
        return bisect_right(self.starts, result.step.place.line) - 1

    def _with(self, *verdicts: Verdict) -> set[int]:
        return {self.index_of(result) for result in self.steps if result.verdict in verdicts}

    @property
    def first_wrong(self) -> int | None:
        return min(self._with(Verdict.WRONG), default=None)

    @property
    def first_doubtful(self) -> int | None:
        return min(self._with(Verdict.DOUBTFUL), default=None)

    @property
    def undecided(self) -> list[int]:
        """The steps in which nothing was proved, tested or refuted."""
        decided = self._with(*HOLDING, Verdict.WRONG, Verdict.DOUBTFUL)
        return [index for index in range(len(self.starts)) if index not in decided]

    @property
    def outcome(self) -> Outcome:
        verdicts = set(self.counts)
        if self.error:
            return Outcome.ERROR
        if Verdict.WRONG in verdicts:
            return Outcome.WRONG
        if Verdict.DOUBTFUL in verdicts:
            return Outcome.DOUBTFUL
        if verdicts.isdisjoint(HOLDING):
            return Outcome.NOTHING_DECIDED if verdicts else Outcome.NOTHING_READ
        is_whole = verdicts <= {Verdict.PROVED, Verdict.GIVEN} and not self.cut_short
        return Outcome.PROVED if is_whole else Outcome.PARTLY_PROVED


@dataclass(frozen=True)
class Solution:
    """`steps` is a list of texts, or one text. The `problem` is taken as given, and not checked."""

    steps: str | Sequence[str]
    problem: str = ""

    @property
    def fault(self) -> str | None:
        """Why it cannot be checked."""
        steps = self.steps if isinstance(self.steps, list | tuple) else [self.steps]
        for part in (*steps, self.problem):
            if not isinstance(part, str):
                return f"expected text, not {type(part).__name__}"
        return None

    @property
    def _parts(self) -> list[str]:
        """A step of a list loses its indentation, which would make it a block of code."""
        steps = (
            [self.steps] if isinstance(self.steps, str) else [s.lstrip(" \t") for s in self.steps]
        )
        return [self.problem, *steps] if self.problem else steps

    @property
    def text(self) -> str:
        return "\n\n".join(self._parts)

    def located(self, report: Report) -> SolutionReport:
        """The report on its text, less what concerns the problem."""
        lengths = (len(re.findall(r"\r\n?|\n", part + "\n\n")) for part in self._parts)
        *starts, end = accumulate(lengths, initial=1)
        starts = starts[bool(self.problem) :]
        first = starts[0] if starts else end
        chains = (
            replace(chain, steps=tuple(r for r in chain.steps if r.step.place.line >= first))
            for chain in report.chains
        )
        own = replace(report, chains=tuple(chain for chain in chains if chain.steps))
        return SolutionReport(**vars(own), starts=tuple(starts))
