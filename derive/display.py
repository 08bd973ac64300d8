"""A report that shows itself, in a notebook or with `print`."""

from __future__ import annotations

from typing import Any

from derive.model.report import Report


class DisplayedReport(Report):
    """The renderers are imported on use: most callers only read the verdicts."""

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
