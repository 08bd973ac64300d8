"""One self-contained web page: MathML for the steps, SVG for the plots, and no script."""

from collections.abc import Sequence
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from derive.expr.printing import to_mathml
from derive.expr.tree import Expr
from derive.model.report import Report
from derive.model.step import Plot, Result
from derive.report import chart, wording
from derive.report.excerpt import faults_in
from derive.report.findings import location, source_of
from derive.review.guard import contained

QUOTED_CONTEXT = 40  # characters of the author's source on either side of a fault


def render(reports: Sequence[Report], show: str = "all", strict: bool = False) -> str:
    return _render("page.html.jinja", reports)


def render_fragment(reports: Sequence[Report]) -> str:
    """For a notebook's output cell; its styles reach nothing outside it."""
    return _render("report.html.jinja", reports)


def _render(template: str, reports: Sequence[Report]) -> str:
    steps = [result for report in reports for result in report.steps]
    anchors = {id(result): f"step-{number}" for number, result in enumerate(steps, start=1)}
    return (
        _environment()
        .get_template(template)
        .render(
            reports=reports,
            findings=[r for r in steps if wording.is_faulty(r) and not r.inherited_from],
            lineage=wording.Lineage(reports),
            anchor=lambda result: anchors[id(result)],
        )
    )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("derive.report", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "wording": wording,
        "chart": chart,
        "drawing_for": _drawing_for,
        "location": location,
        "maths": _maths,
        "faults_in": faults_in,
        "quotation": _quotation,
    }
    return environment


def _maths(expr: Expr, highlight: Expr | None = None) -> Markup:
    return Markup(to_mathml(expr, highlight))


def _drawing_for(result: Result) -> chart.Chart | None:
    """A plot that cannot be sampled is left out."""
    sample = result.diagnosis and not result.inherited_from and result.diagnosis.plot
    plot = contained(sample) if sample else None
    return chart.chart(plot) if isinstance(plot, Plot) else None


def _quotation(result: Result) -> tuple[str, str, str] | None:
    """The author's source before, at and after the fault, within its lines."""
    found = source_of(result)
    if found is None:
        return None
    text, (start, end) = found[0].text, found[1]
    before = text[max(start - QUOTED_CONTEXT, 0) : start].rpartition("\n")[2]
    after = text[end : end + QUOTED_CONTEXT].partition("\n")[0]
    cut_before, cut_after = ("… " * (len(part) == QUOTED_CONTEXT) for part in (before, after))
    return cut_before + before.lstrip(), text[start:end], after + cut_after
