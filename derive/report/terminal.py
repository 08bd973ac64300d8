"""The report for a terminal, and the same without colour for assertions and tests.

Lines reach rich as segments, which it does not scan for markup and does not lay out again.
"""

from collections.abc import Iterable, Iterator, Sequence

from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style

from derive.model.report import Chain, Report
from derive.model.step import Obstacle, Result, Verdict
from derive.report.diagnostic import diagnostic, notice
from derive.report.findings import is_finding
from derive.report.lines import Line, banner, harmless, length, paragraph
from derive.report.walkthrough import chain_lines, walkthrough
from derive.report.wording import MARKS, Lineage, address, headline, repairs_on_offer, tally

PLAIN_WIDTH = 80
MAX_WIDTH = 120  # longer lines are hard to read, however wide the window

_STYLES = {
    "proved": "green",
    "tested": "cyan",
    "conditional": "bright_blue",
    "wrong": "bold red",
    "doubtful": "bold yellow",
    "given": "blue",
    "unchecked": "magenta",
    "gutter": "dim",
    "rule": "blue",
    "title": "bold underline",
    "remark": "italic",
    "note": "bold",
    "help": "bold green",
    "fix": "green",
    "bold": "bold",
    "dim": "dim",
}


def print_reports(
    reports: Sequence[Report], console: Console, show: str = "all", strict: bool = False
) -> None:
    """`show` is "all" or "findings"; with `strict`, the unchecked steps are findings too."""
    _print(_lines(reports, show, strict, min(console.width, MAX_WIDTH)), console)


def print_result(result: Result, console: Console) -> None:
    _print(_alone(result, min(console.width, MAX_WIDTH)), console)


def _alone(result: Result, width: int) -> Iterator[Line]:
    """One comparison on its own needs no heading and no summary."""
    return chain_lines(Chain((result,)), Lineage(), 0, width)


def _print(lines: Iterable[Line], console: Console) -> None:
    styles = {name: Style.parse(style) for name, style in _STYLES.items()}
    segments = []
    for line in lines:
        segments += [Segment(harmless(text), styles.get(style)) for text, style in line]
        segments.append(Segment.line())
    console.print(Segments(segments), crop=False)


def plain_report(report: Report) -> str:
    if report.error:
        return harmless(f"{report.path}: {report.error}")
    return _plain(_lines([report], "all", False, PLAIN_WIDTH))


def plain_result(result: Result) -> str:
    return _plain(_alone(result, PLAIN_WIDTH))


def plain_diagnostic(result: Result) -> str:
    return _plain(diagnostic(result, Lineage(), PLAIN_WIDTH))


def _plain(lines: Iterable[Line]) -> str:
    return "\n".join(harmless("".join(text for text, _ in line)) for line in lines)


def _lines(reports: Sequence[Report], show: str, strict: bool, width: int) -> Iterator[Line]:
    lineage = Lineage(reports)
    read = [report for report in reports if not report.error]
    for report in read:
        if show == "all" and report.chains:
            yield from walkthrough(report, lineage, width)
        for result in report.steps if show != "all" else ():
            if _is_shown(result, strict) and lineage.leads(result):
                yield from (*diagnostic(result, lineage, width), [])
        for told in report.notices:
            yield from (*notice(told, width), [])
    if read or not reports:
        yield from _summary(reports, lineage, show, width)


def _is_shown(result: Result, strict: bool) -> bool:
    return is_finding(result, strict) or result.obstacle is Obstacle.INTERNAL_ERROR


def _summary(reports: Sequence[Report], lineage: Lineage, show: str, width: int) -> Iterator[Line]:
    yield banner("Summary", width)
    steps = [result for report in reports for result in report.steps]
    roots = [result for result in steps if is_finding(result, False) and lineage.leads(result)]
    for result in roots if show == "all" or len(roots) > 1 else ():  # one would only be repeated
        mark = (f"{MARKS[result.verdict]} ", result.verdict.value)
        said = "; ".join(filter(None, (lineage.why(result), lineage.carried(result))))
        lead = [mark, (address(result), "bold")]
        if length(lead) + len(said) + 2 <= width:
            yield [*lead, ("  " + said, "")]
        else:
            yield from (lead, *paragraph([("    ", "")], said, "", width))
    yield from paragraph([], headline(reports), "bold", width)
    counts = [
        piece for v, told in tally(reports).items() for piece in ((", ", ""), (told, v.value))
    ]
    if steps:
        yield counts[1:]
    if offered := repairs_on_offer(reports):
        yield from paragraph([], offered, "fix", width)
    if show != "all" and steps:
        is_partial = any(result.verdict is Verdict.UNCHECKED for result in steps)
        yield [
            ("--show all lists every step" + ", and why any was not checked" * is_partial, "dim")
        ]
