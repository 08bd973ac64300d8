"""One self-contained web page: MathML for the steps, SVG for the plots, and no script."""

from collections.abc import Iterator, Sequence
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from derive.expr.printing import to_mathml
from derive.expr.tree import Expr
from derive.judge.guard import contained
from derive.model.report import Report
from derive.model.step import Diagnosis, Plot, Result, Verdict
from derive.report import chart, quotation, wording
from derive.report.excerpt import faults_in
from derive.report.findings import is_finding, location

LEGEND = {
    Verdict.PROVED: "It follows from what the text states.",
    Verdict.TESTED: "There is no proof, but both sides agreed at every point tried.",
    Verdict.CONDITIONAL: "It holds if something that the text does not state is true.",
    Verdict.WRONG: "It has a counterexample. An inherited step only carries a mistake along.",
    Verdict.DOUBTFUL: "It is false as written: a typo, or else it rests on something unstated.",
    Verdict.GIVEN: "It defines, assumes or recalls something, and was not checked.",
    Verdict.UNCHECKED: "It was neither proved nor refuted.",
}


def render(reports: Sequence[Report], show: str = "all", strict: bool = False) -> str:
    """With `show="findings"`, the page leaves out the steps that hold or are given."""
    return _render("page.html.jinja", reports, show == "all", strict)


def render_fragment(reports: Sequence[Report]) -> str:
    """Every step, for a notebook's output cell; its styles reach nothing outside it."""
    return _render("fragment.html.jinja", reports, True, False)


def _render(template: str, reports: Sequence[Report], every_step: bool, strict: bool) -> str:
    lineage = wording.Lineage(reports)
    steps = [result for report in reports for result in report.steps]
    numbers = {id(result): number for number, result in enumerate(steps, start=1)}

    def has_card(result: Result) -> bool:
        return is_finding(result, False) and lineage.leads(result)

    page = _environment().get_template(template)
    return page.render(
        reports=reports,
        steps=steps,
        every_step=every_step,
        strict=strict,
        lineage=lineage,
        has_card=has_card,
        cards=lambda report: list(filter(has_card, report.steps)),
        number=lambda result: numbers[id(result)],
    )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("derive.report", "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "LEGEND": LEGEND,
        "wording": wording,
        "chart": chart,
        "drawing_for": _drawing_for,
        "location": location,
        "maths": _maths,
        "repair": _repair,
        "faults_in": faults_in,
        "paragraph": quotation.paragraph,
    }
    return environment


def _maths(expr: Expr, highlight: Expr | None = None) -> Markup:
    return Markup(to_mathml(expr, highlight))


def _repair(diagnosis: Diagnosis, new: Expr) -> Markup:
    """With the change marked. A part that is printed as one with its parent cannot be."""
    old = diagnosis.side.expr if diagnosis.side else None
    marked = (_maths(new, part) for part in reversed([*_changes(old, new)]))
    return next((maths for maths in marked if 'class="fault"' in maths), _maths(new))


def _changes(old: Expr | None, new: Expr) -> Iterator[Expr]:
    """Ever smaller parts of `new` that hold all of its differences from `old`."""
    yield new
    if old is not None and (old.op, old.name) == (new.op, new.name):
        gone = [arg for arg in old.args if arg not in new.args]
        come = [arg for arg in new.args if arg not in old.args]
        if len(come) == 1:
            yield from _changes(gone[0] if len(gone) == 1 else None, come[0])


def _drawing_for(result: Result) -> chart.Chart | None:
    """A plot that cannot be sampled is left out."""
    sample = result.diagnosis and not result.inherited_from and result.diagnosis.plot
    plot = contained(sample) if sample else None
    return chart.chart(plot) if isinstance(plot, Plot) else None
