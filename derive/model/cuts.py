"""Say on a step that its work was cut short, since on a faster machine its verdict may differ."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

from derive.model.budget import Cut, recording_cuts
from derive.model.report import Report
from derive.model.source import Place
from derive.model.step import Result, Verdict


def noting_cuts(check: Callable[[], tuple[Report, ...]]) -> tuple[Report, ...]:
    with recording_cuts() as cuts:
        reports = check()
    if not cuts:
        return reports
    at: defaultdict[Place | None, list[Cut]] = defaultdict(list)
    for cut in cuts:
        at[cut.place].append(cut)
    hurried = not all(cut.repeatable for cut in cuts)
    return tuple(
        replace(
            report,
            chains=tuple(
                replace(chain, steps=tuple(noted(r, at[r.step.place]) for r in chain.steps))
                for chain in report.chains
            ),
            cut_short=report.cut_short or hurried,
        )
        for report in reports
    )


def noted(result: Result, cuts: Iterable[Cut]) -> Result:
    if result.verdict is Verdict.PROVED:
        return result
    # SymPy is asked for proofs, so its giving up matters only to a step that is still open.
    is_open = result.verdict in (Verdict.TESTED, Verdict.UNCHECKED)
    causes = [cut.cause for cut in cuts if is_open or not cut.repeatable]
    said = "\n".join((result.reason, *result.notes))
    notes = [cause for cause in causes if cause not in said]
    return replace(result, notes=(*result.notes, *notes)) if notes else result
