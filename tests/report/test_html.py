import html
import json
import os
import re
import shutil
import subprocess
from functools import cache

import pytest

from derive.expr.tree import Span, symbol
from derive.model.report import Chain, Notice, Report
from derive.model.settings import Settings
from derive.model.source import Source
from derive.model.step import Plot, Result, Side, Step, Verdict
from derive.report.chart import chart
from derive.report.html import render
from derive.review.derivation import review_bundled

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]

# The report allows no script, so another page measures it, in frames of two sizes and schemes.
PROBE = """<!DOCTYPE html>
<iframe src="report.html" style="width: 1000px; color-scheme: light"></iframe>
<iframe src="report.html" style="width: 360px; color-scheme: dark"></iframe>
<script>
onload = () => document.body.textContent = JSON.stringify([frames[0], frames[1]].map(view => {
  const all = selector => [...view.document.querySelectorAll(selector)];
  const box = node => node.getBoundingClientRect();
  const style = view.getComputedStyle(all(".derive")[0]);
  return {
    overflow: view.document.documentElement.scrollWidth > view.innerWidth,
    stacked: all("mfrac").map(f => box(f.children[0]).bottom <= box(f.children[1]).top),
    plots: all("svg.plot").map(plot => box(plot.querySelector(".left")).width),
    roots: all(".step a").map(link => all(link.hash)[0].querySelector(".number").textContent),
    ink: style.color,
    paper: style.backgroundColor,
  };
}));
</script>"""


@cache
def page():
    return render([review_bundled("first-attempt", Settings())])


def test_the_page_is_self_contained():
    assert all(target.startswith("#") for target in re.findall(r'(?:href|src)="([^"]*)', page()))
    assert not re.search(r"<script|<link|url\(|@import", page())


def test_verdicts_are_in_words_under_a_summary():
    assert page().index("1 mistake in") < page().index("<math")
    assert page().count("</span> wrong</span>") == 5  # four steps, and the summary
    assert 'class="fault"' in page()


def test_document_text_is_escaped():
    hostile = '"><img src=x onerror=alert(1)>'
    source = Source(hostile, hostile)
    named, unread = Side(symbol(hostile), ""), Side(None, hostile, source, Span(0, 9))
    step = Step(source.place(0), named, "=", unread, hostile)
    result = Result(step, Verdict.WRONG, hostile, notes=(hostile,), advice=hostile)
    report = Report(hostile, (Chain((result,), hostile),), (Notice(step.place, hostile),))
    assert "<img" not in render([report, Report(hostile, error=hostile)])


def test_a_curve_breaks_where_its_side_is_undefined():
    drawing = chart(Plot("x", ((0, 0, 1), (1, None, 1), (2, 2, 1))))
    assert (drawing.left.count("M"), drawing.right.count("M")) == (2, 1)
    assert chart(Plot("x", ((0, None, None), (1, None, None)))) is None


@pytest.mark.skipif(CHROMIUM is None, reason="chromium is not on PATH")
def test_in_a_browser(tmp_path):
    (tmp_path / "report.html").write_text(page(), encoding="utf-8")
    (tmp_path / "probe.html").write_text(PROBE, encoding="utf-8")
    command = [CHROMIUM, *FLAGS, f"--user-data-dir={tmp_path / 'profile'}"]
    command += ["--allow-file-access-from-files", "--dump-dom", (tmp_path / "probe.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=90, check=True).stdout
    desktop, phone = json.loads(html.unescape(re.search("<body>(.*)</body>", dom, re.S)[1]))
    for view in (desktop, phone):
        assert not view["overflow"]
        assert view["stacked"] and all(view["stacked"])
        assert len(view["plots"]) == 1 and view["plots"][0] > 100
        assert view["roots"] == ["27", "27", "27"]
    assert brightness(desktop["paper"]) > 200 > 80 > brightness(desktop["ink"])
    assert brightness(phone["ink"]) > 200 > 80 > brightness(phone["paper"])


def brightness(colour):
    return sum(map(int, re.findall(r"\d+", colour)[:3])) / 3
