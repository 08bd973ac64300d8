"""Write reports where, and as, the user asked."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import TYPE_CHECKING, TextIO

from derive.cli.overwriting import refuse_a_source
from derive.cli.status import Status, complain
from derive.model.report import Report
from derive.report.findings import fails
from derive.report.wording import headline, repairs_on_offer, tally

if TYPE_CHECKING:
    from rich.console import Console

_FINDINGS_ONLY = ("concise", "github", "sarif")


@contextmanager
def destination(options: Namespace) -> Iterator[TextIO]:
    if options.output in (None, "-"):
        yield sys.stdout
    else:
        refuse_a_source(options.output)
        with open(options.output, "w", encoding="utf-8", errors="backslashreplace") as file:
            yield file


def write(reports: Sequence[Report], options: Namespace, show: str, strict: bool = False) -> None:
    complain_of_errors(reports)
    format = options.format or "text"
    with destination(options) as stream:
        if format == "text":
            from derive.report.terminal import print_reports

            print_reports(reports, console_on(stream), options.show or show, strict)
        elif format == "html":
            from derive.report import html

            stream.write(html.render(reports, options.show or "all", strict))
        else:
            render = import_module(f"derive.report.{format}").render
            stream.write(render(reports, strict) if format in _FINDINGS_ONLY else render(reports))
        stream.flush()
    if format in _FINDINGS_ONLY or options.output:
        summarise(reports)


def console_on(stream: TextIO) -> "Console":
    from rich.console import Console  # slow to import, and only text needs it

    class PipeAwareConsole(Console):
        def on_broken_pipe(self) -> None:
            raise BrokenPipeError  # rich would exit with 1, which says that a step is wrong

    console = PipeAwareConsole(file=stream)
    # An old Windows console takes no escape codes, and what is printed may come from the cache.
    return PipeAwareConsole(file=stream, color_system=None) if console.legacy_windows else console


def complain_of_errors(reports: Sequence[Report]) -> None:
    for report in reports:
        if report.error:
            complain(f"{report.path}: {report.error}")
    if any(report.cut_short and not report.error for report in reports):
        complain("some steps were cut short, and each says why; a longer --timeout may decide more")


def summarise(reports: Sequence[Report]) -> None:
    complain(f"{headline(reports)} ({', '.join(tally(reports).values())})")
    if offered := repairs_on_offer(reports):
        complain(offered)


def status_of(reports: Sequence[Report], strict: bool) -> Status:
    if any(report.error for report in reports):
        return Status.COULD_NOT_RUN
    failed = any(fails(result, strict) for report in reports for result in report.steps)
    return Status.FINDINGS if failed else Status.CLEAN
