import re
from functools import cache

from derive import check_text
from derive.expr.tree import Span, symbol
from derive.model.report import Chain, Notice, Report
from derive.model.source import Source
from derive.model.step import Plot, Result, Side, Step, Verdict
from derive.report.chart import chart
from derive.report.html import render, render_fragment

CHAPTER = r"""
We have $$1 + 1 = 2$$

The product rule is not needed here.
Expanding the square gives
$$
\begin{aligned}
(x + 3)^2 &= (x + 3)(x + 3) \\
          &= x^2 - 6x + 9 \\
          &= 9 + 6x + x^2
\end{aligned}
$$

We have $$3 + 3 = \frac{6}$$
"""


@cache
def book():
    return [check_text(CHAPTER, path="a.md"), Report("cover.md"), Report("b.md", error="lost")]


def section(page, name):
    return re.search(f'<section id="{name}">(.*?)</section>', page, re.S)[1]


def test_the_page_is_self_contained_and_every_link_leads_somewhere():
    for page in (render(book()), render(book(), "findings"), render_fragment(book())):
        targets = re.findall(r'(?:href|src)="([^"]*)', page)
        assert targets and all(f'id="{target.removeprefix("#")}"' in page for target in targets)
        assert not re.search(r"<script|<link|url\(|@import", page)


def test_a_finding_has_its_paragraph_its_repair_and_links_to_its_heirs():
    findings = section(render(book()), "findings")
    assert "Expanding the square gives" in findings and "1 + 1" not in findings
    assert "<mark>- 6x</mark>" in findings
    changed = re.search(r'formula repair.*?class="fault">(.*?)</mrow>', findings)[1]
    assert re.sub(r"<.*?>|&#.*?;", "", changed) == "6x"
    assert re.search(r'Carried into <a href="#heir-\d+">line 10</a>', findings)


def test_what_was_not_checked_is_listed_even_with_findings_only():
    page = render(book(), "findings")
    assert 'id="steps"' not in page and 'id="steps"' in render(book())
    for told in (r"3 + 3 = \frac{6}", "cover.md", "b.md could not be checked"):
        assert told in section(page, "unchecked")
    assert all(verdict in section(page, "legend") for verdict in Verdict)


def test_document_text_is_escaped():
    hostile = '"><img src=x onerror=alert(1)>'
    source = Source(hostile, hostile)
    named, unread = Side(symbol(hostile), ""), Side(None, hostile, source, Span(0, 9))
    step = Step(source.place(0), named, "=", unread, hostile)
    results = [Result(step, kind, hostile, notes=(hostile,), advice=hostile) for kind in Verdict]
    report = Report(hostile, (Chain(tuple(results), hostile),), (Notice(step.place, hostile),))
    for rendering in (render, render_fragment):
        assert "<img" not in rendering([report, Report(hostile, error=hostile), Report(hostile)])


def test_a_curve_breaks_where_its_side_is_undefined():
    drawing = chart(Plot("x", ((0, 0, 1), (1, None, 1), (2, 2, 1))))
    assert (drawing.left.count("M"), drawing.right.count("M")) == (2, 1)
    assert chart(Plot("x", ((0, None, None), (1, None, None)))) is None
