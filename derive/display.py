"""A report and a result that show themselves, in a notebook or with `print`.

The renderers are imported on use: most callers only read the verdicts.
"""

from __future__ import annotations

from typing import Any, NoReturn

from derive.model.report import Report
from derive.model.step import Result


class DisplayedReport(Report):
    @classmethod
    def of(cls, report: Report) -> DisplayedReport:
        return cls(**vars(report))

    def __str__(self) -> str:
        from derive.report.terminal import plain_report

        return plain_report(self)

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        from derive.report.html import render_fragment

        return render_fragment([self])


class DisplayedResult(Result):
    @classmethod
    def of(cls, result: Result) -> DisplayedResult:
        return cls(**vars(result))

    def __bool__(self) -> NoReturn:
        """Or `assert compare(a, b)` would pass whatever the verdict."""
        raise TypeError("a result is not a boolean: compare its `verdict`, or use `assert_equal`")

    def __str__(self) -> str:
        from derive.report.terminal import plain_result

        return plain_result(self)

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(str(self))
