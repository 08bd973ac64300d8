"""`derive equal`."""

from argparse import Namespace
from dataclasses import dataclass

from derive.cli import output
from derive.cli.options import settings_for
from derive.cli.running import run_all
from derive.cli.status import CannotRun, Status
from derive.model.report import Chain, Report
from derive.model.settings import Settings
from derive.model.step import Obstacle, Verdict
from derive.page import review_equality
from derive.report.terminal import print_result

_STATUSES = {
    Verdict.PROVED: Status.CLEAN,
    Verdict.TESTED: Status.CLEAN,
    Verdict.WRONG: Status.FINDINGS,
}


@dataclass(frozen=True)
class _Comparison:
    left: str
    right: str
    path: str = "<equal>"
    size: int = 0

    def check(self, settings: Settings) -> tuple[Report, ...]:
        result = review_equality(self.left, self.right, (), settings)
        return (Report(self.path, (Chain((result,)),)),)


def run(options: Namespace) -> Status:
    settings, _ = settings_for(options)
    [report] = run_all([_Comparison(options.left, options.right)], settings, 1, options.format)
    if report.error:
        raise CannotRun(report.error)
    [result] = report.steps
    if options.format in (None, "text"):
        with output.destination(options) as stream:
            print_result(result, output.console_on(stream))
    else:
        output.write([report], options, show="all")
    if result.obstacle in (Obstacle.NOTATION, Obstacle.UNFINISHED, Obstacle.INTERNAL_ERROR):
        return Status.COULD_NOT_RUN
    return _STATUSES.get(result.verdict, Status.UNDECIDED)
