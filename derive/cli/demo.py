"""`derive demo`, which bare `derive` runs too."""

from argparse import Namespace
from dataclasses import dataclass
from difflib import get_close_matches

from derive.cli import output
from derive.cli.running import run_all
from derive.cli.status import CannotRun, Status
from derive.derivations import bundled, review_bundled
from derive.model.budget import DEFAULT_SECONDS
from derive.model.report import Report
from derive.model.settings import Settings


@dataclass(frozen=True)
class _Bundled:
    path: str  # its name
    size: int = 0

    def check(self, settings: Settings) -> tuple[Report, ...]:
        return (review_bundled(self.path, settings),)


def run(options: Namespace) -> Status:
    known = bundled()
    if options.list:
        print(*known, sep="\n")
        return Status.CLEAN
    for name in options.names:
        if name not in known:
            close = get_close_matches(name, known, n=1)
            hint = f"did you mean `{close[0]}`?" if close else "`derive demo --list` names them"
            raise CannotRun(f"no derivation is named `{name}`; {hint}")
    names = options.names or [name for name, shown in known.items() if shown or options.all]
    settings = Settings(timeout=options.timeout or DEFAULT_SECONDS)
    tasks = [_Bundled(name) for name in dict.fromkeys(names)]
    reports = run_all(tasks, settings, options.jobs, options.format)
    output.write(reports, options, show="all")
    # The mistakes are what the demonstration is about, so they do not fail it.
    return Status.COULD_NOT_RUN if any(report.error for report in reports) else Status.CLEAN
