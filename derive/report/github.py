"""Workflow commands, which GitHub Actions shows as annotations."""

from collections.abc import Sequence

from derive.model.report import Report
from derive.report.findings import Finding, findings, in_file, in_repository, one_line

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}
_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def render(reports: Sequence[Report], strict: bool = False) -> str:
    return "".join(map(_annotation, findings(reports, strict)))


def _annotation(finding: Finding) -> str:
    line, column, message = in_file(finding)
    path = in_repository(finding.place.path).as_posix().translate(_PROPERTY_ESCAPES)
    properties = f"file={path},line={line},col={column},title=derive ({finding.rule})"
    text = one_line(message).translate(_MESSAGE_ESCAPES)
    return f"::{_COMMANDS[finding.level]} {properties}::{text}\n"
