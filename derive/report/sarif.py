"""SARIF 2.1.0, with the fields that GitHub's code scanning requires."""

import json
import os
from collections.abc import Sequence
from importlib.metadata import version
from urllib.parse import quote

from derive.model.report import Report
from derive.model.source import Edit, Place
from derive.report.findings import RULES, Finding, findings, in_file, in_repository
from derive.report.json import Json

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


def render(reports: Sequence[Report], strict: bool = False) -> str:
    rules = [
        {
            "id": name,
            "shortDescription": {"text": rule.meaning},
            "fullDescription": {"text": f"{rule.meaning} {rule.remedy}"},
            "help": {"text": rule.remedy},
            "defaultConfiguration": {"level": rule.level},
        }
        for name, rule in RULES.items()
    ]
    run = {
        "tool": {"driver": {"name": "derive", "version": version("derive-check"), "rules": rules}},
        "invocations": [{"executionSuccessful": not any(report.error for report in reports)}],
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding) for finding in findings(reports, strict)],
        "properties": {"heldBack": sum(r.held for report in reports for r in report.steps)},
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _artifact(path: str) -> Json:
    file = in_repository(path)
    return {"uri": file.as_uri() if file.is_absolute() else quote(os.fsencode(file.as_posix()))}


def _region(first: Place, last: Place) -> Json:
    """A cell's lines are not the file's, so what is in a notebook stands at its start."""
    at = (first.line, first.column, last.line, last.column) if first.cell is None else (1, 1, 1, 2)
    return dict(zip(("startLine", "startColumn", "endLine", "endColumn"), at, strict=True))


def _location(first: Place, last: Place) -> Json:
    physical = {"artifactLocation": _artifact(first.path), "region": _region(first, last)}
    return {"physicalLocation": physical}


def _message(text: str) -> Json:
    """A single brace would open a placeholder."""
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _result(finding: Finding) -> Json:
    *_, message = in_file(finding)
    result: Json = {
        "ruleId": finding.rule,
        "ruleIndex": list(RULES).index(finding.rule),
        "level": finding.level,
        "message": _message(message),
        "locations": [_location(*finding.region)],
    }
    if related := finding.related:
        result["relatedLocations"] = [
            {"id": number, **_location(place, place), "message": _message(text)}
            for number, (place, text) in enumerate(related, start=1)
        ]
    if finding.edits and all(edit.source.cell is None for edit in finding.edits):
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
    region = _region(*map(edit.source.place, edit.span))
    return {"deletedRegion": region, "insertedContent": {"text": edit.replacement}}
