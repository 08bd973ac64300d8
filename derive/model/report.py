"""The results for whole documents."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from derive.expr.tree import Expr
from derive.model.source import Place
from derive.model.step import Result, Verdict


@dataclass(frozen=True)
class Chain:
    """Steps that follow on from one another."""

    steps: tuple[Result, ...]
    title: str = ""  # the heading it stands under, or a Python derivation's title
    end_holds: bool | None = None  # whether the end follows from the start, where that is known
    corrected_end: Expr | None = None  # what the end should be, where it does not


@dataclass(frozen=True)
class Notice:
    """Something to tell the author that is not a step, such as a misspelt directive."""

    place: Place
    message: str


@dataclass(frozen=True)
class Report:
    """One file's results. `error` says why the file could not be checked at all."""

    path: str
    chains: tuple[Chain, ...] = ()
    notices: tuple[Notice, ...] = ()
    error: str | None = None
    title: str = ""
    cut_short: bool = False  # by the clock or by an accident, so another run may say more
    # On a document's first report: all that it drew on (see formats/inputs.py), if that is known.
    inputs: frozenset[Any] | None = field(default=None, compare=False, repr=False)

    @property
    def steps(self) -> list[Result]:
        return [result for chain in self.chains for result in chain.steps]

    @property
    def counts(self) -> Counter[Verdict]:
        return Counter(result.verdict for result in self.steps)

    @property
    def mistakes(self) -> list[Result]:
        """The wrong steps, less those that merely carry an earlier wrong one along."""
        doubtful = {r.step.place for r in self.steps if r.verdict is Verdict.DOUBTFUL}
        wrong = (r for r in self.steps if r.verdict is Verdict.WRONG)
        return [r for r in wrong if r.inherited_from is None or r.inherited_from in doubtful]
