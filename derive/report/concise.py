"""One line a finding, `path:line:column: message`, for editors and grep."""

from collections.abc import Sequence

from derive.model.report import Report
from derive.report.findings import findings, location, one_line


def render(reports: Sequence[Report], strict: bool = False) -> str:
    return "".join(
        one_line(f"{location(found.place)}: {found.level}[{found.rule}] {found.message}") + "\n"
        for found in findings(reports, strict)
    )
