"""Compare SymPy expressions, and assert about them in tests."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import NoReturn

from derive.derivations import judged, review_derivation, side_of
from derive.display import DisplayedReport, DisplayedResult
from derive.expr.tree import BINDERS, Expr, Op
from derive.model.budget import DEFAULT_SECONDS, recording_cuts
from derive.model.cuts import noted, noting_cuts
from derive.model.settings import Settings
from derive.model.source import Place
from derive.model.step import HOLDING, Claim, Judged, Result, Side, Step, Verdict
from derive.repair import explain
from derive.sympy_io import derivation
from derive.sympy_io.from_sympy import Unknowns, from_sympy
from derive.sympy_io.from_sympy.assumptions import context_of, read_assumptions

_SIGNS = {
    **{sign: sign for sign in "=≠<≤>≥≈∝⇒⇔"},
    **dict(zip(("==", "!=", "<=", ">=", "=>", "<=>"), "=≠≤≥⇒⇔", strict=True)),
}


class Derivation(derivation.Derivation):
    __doc__ = derivation.Derivation.__doc__

    def check(self, *, timeout: float = DEFAULT_SECONDS) -> DisplayedReport:
        """Judge every step, giving each at most `timeout` seconds."""
        [report] = noting_cuts(lambda: (review_derivation(self, Settings(timeout=timeout)),))
        return DisplayedReport.of(report)

    def _repr_html_(self) -> str:
        return self.check()._repr_html_()


class _UnprintedSide(Side):
    """Printing takes a fifth as long as proving, and most callers only want the verdict."""

    def __init__(self, expr: Expr) -> None:
        object.__setattr__(self, "expr", expr)

    @cached_property
    def text(self) -> str:
        return side_of(self.expr).text


def compare(
    left: object,
    right: object,
    *,
    relation: str = "=",
    assume: Iterable[object] = (),
    timeout: float = DEFAULT_SECONDS,
) -> Result:
    """Prove or refute `left relation right`, for two SymPy expressions.

    Unknowns are real, and have no sign unless they or `assume` say so.

    >>> from sympy import Symbol, sqrt
    >>> x = Symbol("x")
    >>> compare(sqrt(x**2), x).verdict
    <Verdict.WRONG: 'wrong'>
    >>> compare(sqrt(x**2), x, assume=[x >= 0]).verdict
    <Verdict.PROVED: 'proved'>
    """
    with recording_cuts() as cuts:
        _, result = _judged(left, relation, right, assume, timeout)
    return DisplayedResult.of(noted(result, cuts))


def assert_equal(
    left: object, right: object, *, assume: Iterable[object] = (), timeout: float = DEFAULT_SECONDS
) -> None:
    """Fail, with a diagnostic, unless the two are proved or tested to be equal."""
    __tracebackhide__ = True
    claim, result = _judged(left, "=", right, assume, timeout)
    if result.verdict not in HOLDING:
        step = claim.step
        step = replace(step, left=side_of(step.left.expr), right=side_of(step.right.expr))
        printed = Judged(replace(claim, step=step), replace(result, step=step))
        (chain,) = explain([[printed]], [""], Settings(timeout=timeout, fixing=False))
        _fail(chain.steps)


def assert_valid(page: derivation.Derivation, *, timeout: float = DEFAULT_SECONDS) -> None:
    """Fail, with diagnostics, unless there are steps and each is proved or tested."""
    __tracebackhide__ = True
    if not isinstance(page, derivation.Derivation):
        raise TypeError(f"expected a derive.Derivation, not {type(page).__name__}")
    report = review_derivation(page, Settings(timeout=timeout))
    claims = [result for result in report.steps if result.verdict is not Verdict.GIVEN]
    if not claims:
        raise AssertionError("the derivation has no step to check")
    if failed := [result for result in claims if result.verdict not in HOLDING]:
        _fail(failed)
    for notice in report.notices:
        raise AssertionError(f"{notice.place.path}:{notice.place.line}: {notice.message}")


def _judged(
    left: object, relation: str, right: object, assume: Iterable[object], seconds: float
) -> Judged:
    if relation not in _SIGNS:
        raise ValueError(f"unknown relation {relation!r}; use one of {' '.join(_SIGNS)}")
    facts = list(assume) if isinstance(assume, Iterable) else [assume]
    # What holds for every distribution is proved without integrating a density.
    unknowns = Unknowns(any_distribution=True)
    claim = _claim(left, _SIGNS[relation], right, facts, unknowns)
    if not unknowns.distributed:
        return Judged(claim, judged(claim, seconds))
    if not _varies(claim, unknowns.parameters):
        result = judged(claim, seconds)
        if result.verdict is Verdict.PROVED:
            return Judged(claim, result)
    claim = _claim(left, _SIGNS[relation], right, facts, Unknowns())
    return Judged(claim, judged(claim, seconds))


def _varies(claim: Claim, keys: set[str]) -> bool:
    """Whether a sum, a derivative or the like runs over any of these unknowns."""
    assert claim.step.statement
    varying = (*BINDERS, Op.DERIVATIVE, Op.ANTIDERIVATIVE)
    nodes = (node for expr in (claim.step.statement, *claim.context.facts) for node in expr.walk())
    return any(node.op in varying and node.args[1].unknowns & keys for node in nodes)


def _claim(
    left: object, sign: str, right: object, facts: list[object], unknowns: Unknowns
) -> Claim:
    sides = [from_sympy(left, unknowns), from_sympy(right, unknowns)]
    derivation.check_sides(sign, sides)
    context = context_of(sides, read_assumptions(facts, unknowns), unknowns)
    before, after = map(_UnprintedSide, sides)
    return Claim(Step(Place("<compare>", 1, 1), before, sign, after), context)


def _fail(results: Iterable[Result]) -> NoReturn:
    __tracebackhide__ = True
    from derive.report.terminal import plain_diagnostic  # rich is slow to import

    raise AssertionError("\n\n".join(map(plain_diagnostic, results)))
