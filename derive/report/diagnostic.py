"""One finding, as a compiler would report it."""

from collections.abc import Iterable, Iterator

from derive.expr.printing import to_text
from derive.model.report import Notice
from derive.model.step import Result, Verdict
from derive.report.excerpt import faults_in, formula, quoted
from derive.report.findings import RULES, location, source_of
from derive.report.lines import Line, in_maths, length, margin_under, paragraph
from derive.report.wording import Lineage, Note, is_faulty, notes


def diagnostic(result: Result, lineage: Lineage, width: int) -> Iterator[Line]:
    step, style = result.step, result.verdict.value
    rule = "inherited-step" if result.inherited_from else f"{result.verdict}-step"
    message = lineage.origin(result) if result.inherited_from else result.reason
    level = RULES[rule].level if rule in RULES else "note"
    yield from paragraph([(f"{level}[{rule}]", style), (": ", "")], message, "bold", width)

    found = source_of(result)
    gutter = len(str(found[0].place(found[1].end).line)) if found else 1
    bar = (f"{'':{gutter}} |", "gutter")
    cited = f" ({step.citation})" if step.citation else ""
    yield [(f"{'':{gutter}}--> ", "gutter"), (location(step.place) + cited, "")]
    yield [bar]
    if found:
        yield from quoted(*found, gutter, style, width)
    else:
        faults, margin = faults_in([result]), [bar, ("   ", "")]
        yield from formula(margin, step.left, faults, width, margin)
        yield from formula([bar, (f" {step.sign} ", "")], step.right, faults, width, margin)
    consequences = lineage.consequences(result) if is_faulty(result) else ()
    yield from noted([*notes(result), *consequences], f"{'':{gutter}} = ", width)


def noted(said: Iterable[Note], prefix: str, width: int) -> Iterator[Line]:
    for label, text, maths, code, *_ in said:
        lead = [(prefix, "gutter"), (label, label), (": ", "")]
        shown = to_text(maths) if maths else " ".join(code.split())
        if shown and length(lead) + len(f"{text} {shown}") <= width:
            yield [*lead, (text + " ", ""), (shown, "fix")]
            continue
        yield from paragraph(lead, text, "", width)
        if shown:
            yield from paragraph(margin_under(lead), shown, "fix", width, in_maths)


def notice(told: Notice, width: int) -> Iterator[Line]:
    lead = [("warning[notice]", Verdict.DOUBTFUL.value), (": ", "")]
    yield from paragraph(lead, told.message, "bold", width)
    yield [(" --> ", "gutter"), (location(told.place), "")]
