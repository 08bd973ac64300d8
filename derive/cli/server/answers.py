"""Diagnostics, hovers and inlay hints, as the protocol's JSON."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from derive.cli.server.buffers import Buffer, Json, Point, Region
from derive.cli.server.checking import Checked
from derive.model.source import Place
from derive.model.step import Result, Verdict
from derive.report.findings import Finding, findings
from derive.report.wording import MARKS, grounds, headline, tally

_SEVERITIES = {"error": 1, "warning": 2, "note": 3}


class Overview(NamedTuple):
    diagnostics: dict[str, list[Json]]  # for the file, or for each cell
    summary: str
    counts: dict[str, int]  # by verdict, but for those that are `held`


def overview(checked: Checked) -> Overview:
    buffer, report = checked.buffer, checked.report
    diagnostics: dict[str, list[Json]] = {part.uri: [] for part in buffer.parts}
    for finding in findings([report], checked.settings.strict) if buffer.parts else ():
        region = underline(buffer, finding)
        diagnostics[region.uri].append(_diagnostic(checked, finding, region))
    summary = f"{headline([report])} ({', '.join(tally([report]).values())})"
    counts = Counter("held" if result.held else result.verdict.value for result in report.steps)
    return Overview(diagnostics, summary, dict(counts))


def underline(buffer: Buffer, finding: Finding) -> Region:
    first, last = finding.region
    return buffer.region(first, last) if first.path == buffer.name else _at(buffer, finding.place)


def _at(buffer: Buffer, place: Place) -> Region:
    if place.path != buffer.name:
        line = Point(place.line - 1 if place.cell is None else 0, 0)
        return Region(Path(place.path).absolute().as_uri(), line, line)
    return buffer.region(place, replace(place, column=place.column + 1))


def _diagnostic(checked: Checked, finding: Finding, region: Region) -> Json:
    said = grounds(finding.result, checked.lineage) if finding.result else [finding.message]
    related = [(_at(checked.buffer, place), text) for place, text in finding.related]
    return {
        "range": region.range,
        "severity": _SEVERITIES[finding.level],
        "code": finding.rule,
        "source": "derive",
        "message": "\n".join(said),
        "relatedInformation": [
            {"location": {"uri": at.uri, "range": at.range}, "message": text}
            for at, text in related
        ],
    }


def sign_of(buffer: Buffer, result: Result) -> Region:
    """With its whole command, if it is written as one."""
    place, source = result.step.place, result.step.right.source
    written = source and re.match(
        r"\\[A-Za-z]+|[:<>=!]+", source.line(place.line)[place.column - 1 :]
    )
    length = written.end() if written and source and source.cell == place.cell else 1
    return buffer.region(place, replace(place, column=place.column + length))


def hover(at: Region, checked: Checked) -> Json | None:
    for result in checked.report.steps:
        if (sign := sign_of(checked.buffer, result)).meets(at):
            why, *more = map(_as_markdown, grounds(result, checked.lineage))
            lines = [f"{MARKS[result.verdict]} **{result.verdict}**: {why}", *more]
            return {
                "contents": {"kind": "markdown", "value": "\n\n".join(lines)},
                "range": sign.range,
            }
    return None


def _as_markdown(text: str) -> str:
    """The author's text must not become a link, a picture or emphasis."""

    def escaped(found: re.Match[str]) -> str:
        return found[0] if found["code"] else "\\" + found[0]

    return re.sub(r"(?P<code>`[^`]+`)|[\\`*_\[\]<>&~$]", escaped, " ".join(text.split()))


def hints(within: Region, checked: Checked) -> list[Json]:
    """A mark after each sign that was decided, and has no underline to say so."""
    shown = (Verdict.PROVED, Verdict.TESTED, Verdict.CONDITIONAL)
    steps = (result for result in checked.report.steps if result.verdict in shown or result.held)
    return [
        {
            "position": sign.end._asdict(),
            "label": MARKS[result.verdict],
            "tooltip": f"{result.verdict}: {checked.lineage.why(result)}",
        }
        for result in steps
        if (sign := sign_of(checked.buffer, result)).meets(within)
    ]
