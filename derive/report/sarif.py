"""SARIF 2.1.0, for code-scanning services."""

import json
import os
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

from derive.model.report import Report
from derive.model.source import Edit, Place
from derive.report.findings import RULES, Finding, findings, in_file
from derive.report.json import Json

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


def render(reports: Sequence[Report], strict: bool = False) -> str:
    rules = [
        {"id": rule, "shortDescription": {"text": text}, "defaultConfiguration": {"level": level}}
        for rule, (level, text) in RULES.items()
    ]
    run = {
        "tool": {"driver": {"name": "derive", "version": version("derive-check"), "rules": rules}},
        "invocations": [{"executionSuccessful": not any(report.error for report in reports)}],
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding) for finding in findings(reports, strict)],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _artifact(path: str) -> Json:
    file = Path(path)
    return {"uri": file.as_uri() if file.is_absolute() else quote(os.fsencode(file.as_posix()))}


def _location(place: Place) -> Json:
    line, column = (place.line, place.column) if place.cell is None else (1, 1)
    region = {"startLine": line, "startColumn": column}
    return {"physicalLocation": {"artifactLocation": _artifact(place.path), "region": region}}


def _result(finding: Finding) -> Json:
    *_, message = in_file(finding)
    result: Json = {
        "ruleId": finding.rule,
        "ruleIndex": list(RULES).index(finding.rule),
        "level": finding.level,
        # In SARIF, a single brace opens a placeholder.
        "message": {"text": message.replace("{", "{{").replace("}", "}}")},
        "locations": [_location(finding.place)],
    }
    if finding.root:
        result["relatedLocations"] = [
            {**_location(finding.root), "message": {"text": "the mistake"}}
        ]
    # A cell's lines are not the file's, so a reader could not apply a notebook's edits.
    if finding.edits and finding.place.cell is None:
        result["fixes"] = [_fix(finding.edits)]
    return result


def _fix(edits: Sequence[Edit]) -> Json:
    changes = [
        {
            "artifactLocation": _artifact(path),
            "replacements": [_replacement(edit) for edit in edits if edit.source.path == path],
        }
        for path in sorted({edit.source.path for edit in edits})
    ]
    return {"description": {"text": "Repair the step"}, "artifactChanges": changes}


def _replacement(edit: Edit) -> Json:
    first, last = map(edit.source.place, edit.span)
    region = {
        "startLine": first.line,
        "startColumn": first.column,
        "endLine": last.line,
        "endColumn": last.column,
    }
    return {"deletedRegion": region, "insertedContent": {"text": edit.replacement}}
