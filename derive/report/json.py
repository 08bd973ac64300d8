"""Reports as JSON, for scripts."""

import json
from collections.abc import Sequence
from typing import Any

from derive.expr.printing import to_text
from derive.expr.tree import Expr
from derive.model.report import Chain, Report
from derive.model.source import Edit, Place, Source
from derive.model.step import Diagnosis, Result, Verdict

Json = dict[str, Any]


def render(reports: Sequence[Report]) -> str:
    return json.dumps({"version": 1, "documents": [document(r) for r in reports]}) + "\n"


def document(report: Report) -> Json:
    counts = report.counts
    return {
        "path": report.path,
        "title": report.title or None,
        "error": report.error,
        "counts": {verdict.value: counts[verdict] for verdict in Verdict},
        "held_back": sum(result.held for result in report.steps),
        "steps": [
            _step(result, number)
            for number, chain in enumerate(report.chains)
            for result in chain.steps
        ],
        "chains": [_chain(chain) for chain in report.chains],
        "notices": [{**_position(n.place), "message": n.message} for n in report.notices],
    }


def _position(place: Place) -> Json:
    return {"line": place.line, "column": place.column, "cell": place.cell}


def _place(place: Place) -> Json:
    return {"path": place.path, **_position(place)}


def _region(source: Source, start: int, end: int) -> Json:
    last = source.place(end)
    return {**_place(source.place(start)), "end_line": last.line, "end_column": last.column}


def _text(expr: Expr | None) -> str | None:
    return None if expr is None else to_text(expr)


def _chain(chain: Chain) -> Json:
    return {
        "title": chain.title or None,
        "end_holds": chain.end_holds,
        "corrected_end": _text(chain.corrected_end),
    }


def _step(result: Result, chain: int) -> Json:
    step, example, diagnosis = result.step, result.counterexample, result.diagnosis
    return {
        **_position(step.place),
        "chain": chain,
        "relation": step.sign,
        "left": step.left.text or None,
        "right": step.right.text or None,
        "remark": step.remark or None,
        "citation": step.citation or None,
        "verdict": result.verdict.value,
        "reason": result.reason,
        "code": result.code,
        "points": result.points,
        "obstacle": result.obstacle,
        "notes": list(result.notes),
        "using": [to_text(premise) for premise in result.using],
        "sources": [{**_place(at), "formula": to_text(fact)} for fact, at in result.sources],
        "conditions": [to_text(condition) for condition in result.conditions],
        "held_back": result.held,
        "advice": result.advice or None,
        "inherited_from": _place(result.inherited_from) if result.inherited_from else None,
        "counterexample": dict(example.point) if example else None,
        "values": {"left": example.left, "right": example.right} if example else None,
        "fix": diagnosis.fix if diagnosis else None,
        "diagnosis": _diagnosis(diagnosis) if diagnosis else None,
    }


def _diagnosis(diagnosis: Diagnosis) -> Json:
    source = diagnosis.side.source if diagnosis.side else None
    return {
        "summary": diagnosis.summary,
        "region": _region(source, *diagnosis.span) if source and diagnosis.span else None,
        "corrected": _text(diagnosis.corrected),
        "difference": _text(diagnosis.difference),
        "edits": [_edit(edit) for edit in diagnosis.edits],
        "safe": diagnosis.safe,
    }


def _edit(edit: Edit) -> Json:
    return {**_region(edit.source, *edit.span), "replacement": edit.replacement}
