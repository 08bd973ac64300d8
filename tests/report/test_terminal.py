import io
import re
from dataclasses import replace

from rich.console import Console

from derive import check_text
from derive.expr.tree import Span, relation, symbol
from derive.model.outcome import Counterexample
from derive.model.report import Chain, Notice, Report
from derive.model.source import Place, Source
from derive.model.step import Diagnosis, Obstacle, Result, Side, Step, Verdict
from derive.report.terminal import plain_diagnostic, print_reports

x = symbol("x")


def mistake(before="", after=""):
    """(x + 3)² = x² + 9, on the second line of a file."""
    source = Source("square.md", f"Title\n{before}(x+3)^2 = x^2 + 9{after}\n")
    at = source.text.index("x^2 + 9")
    left = Side((x + 3) ** 2, "(x+3)^2", source, Span(at - 10, at - 3))
    right = Side(x**2 + 9, "x^2 + 9", source, Span(at, at + 7))
    return Result(
        Step(source.place(at - 2), left, "=", right, "expand"),
        Verdict.WRONG,
        "a term is missing",
        counterexample=Counterexample({"x": "1"}, "16", "10", {}),
        diagnosis=Diagnosis("a term is missing", right, span=right.span, fix="x^2 + 6x + 9"),
    )


def printed(*reports, show="all", **options):
    console = Console(file=io.StringIO(), width=80, **options)
    print_reports(reports, console, show)
    return console.file.getvalue()


def report_of(*results, **fields):
    return Report("square.md", (Chain(results),), **fields)


def plain(verdict, reason, **fields):
    return Result(mistake().step, verdict, reason, **fields)


def test_a_diagnostic_reads_like_a_compilers():
    assert plain_diagnostic(mistake()).splitlines() == [
        "error[wrong-step]: a term is missing",
        " --> square.md:2:9",
        "  |",
        "2 | (x+3)^2 = x^2 + 9",
        "  |           ^^^^^^^",
        "  = note: at x = 1, the left side is 16 and the right side is 10",
        "  = help: the right side should be x^2 + 6x + 9",
    ]


def underlined(text):
    lines = text.splitlines()
    carets = next(k for k, line in enumerate(lines) if line.endswith("^^"))
    return lines[carets - 1][lines[carets].index("^") : len(lines[carets])]


def test_a_long_source_line_is_windowed():
    text = plain_diagnostic(mistake("a + " * 500, " + b" * 500))
    assert underlined(text) == "x^2 + 9"
    assert max(map(len, text.splitlines())) <= 80


def test_a_tab_does_not_move_the_underline():
    assert underlined(plain_diagnostic(mistake("\t\t"))) == "x^2 + 9"


def test_a_long_formula_breaks_between_terms():
    long = sum(((x + k) * (x - k) for k in range(1, 12)), x)
    result = plain(Verdict.PROVED, "algebra")
    result = replace(result, step=replace(result.step, right=Side(long, "")))
    lines = [line.strip() for line in printed(report_of(result)).splitlines() if "(x − " in line]
    assert len(lines) > 1
    assert all(line.startswith("+ (") for line in lines[1:])


def test_a_mistake_that_is_carried_along_is_told_once():
    root = mistake()
    step = replace(root.step, place=Place("square.md", 7, 1))
    heir = replace(root, step=step, inherited_from=root.step.place)
    chain = Chain((root, heir), end_holds=False, corrected_end=x + 6)
    findings = printed(Report("square.md", (chain,)), show="findings")
    assert findings.count("error[") == 1
    assert "carried into line 7" in findings
    assert "the chain that ends at line 7 should end at x + 6" in findings
    assert "1 mistake in 2 checked steps" in findings
    assert "inherited from line 2" in printed(Report("square.md", (chain,)))


def test_show_all_says_why_a_step_was_not_checked():
    report = report_of(plain(Verdict.GIVEN, "a definition", advice="`derive: claim` checks it"))
    assert "a definition" in printed(report)
    assert "`derive: claim` checks it" in printed(report)
    assert "derive: claim" not in printed(report, show="findings")


def test_silence_does_not_look_like_success():
    assert "nothing was checked: no steps were found" in printed(Report("empty.md"))
    assert "nothing was checked" in printed()
    assert "nothing was checked" in printed(report_of(plain(Verdict.UNCHECKED, "not read")))
    assert "1 proved, 0 unchecked" in printed(report_of(plain(Verdict.PROVED, "algebra")))


def test_no_mistake_is_not_the_first_word_on_doubts_or_unread_files():
    proved = report_of(plain(Verdict.PROVED, "algebra"))
    assert "\n1 doubtful step in 1 checked" in printed(report_of(plain(Verdict.DOUBTFUL, "typo")))
    assert "\n1 file could not be checked; no mis" in printed(proved, Report("b", error="lost"))


def test_a_verdict_names_the_lines_that_it_rests_on():
    sources = ((relation(symbol("y"), "=", x + 3), Place("square.md", 1, 1)),)
    assert "note: from line 1: y = x + 3" in plain_diagnostic(replace(mistake(), sources=sources))
    proved = plain(Verdict.PROVED, "algebra", sources=sources, code="plain", points=3)
    assert "using y (line 1)" in printed(report_of(proved))
    assert "cross-checked" not in printed(report_of(proved))
    assert "could not be cross-checked" in printed(report_of(replace(proved, points=0)))


def test_errors_and_notices_are_always_shown():
    broken = plain(Verdict.UNCHECKED, "it broke", obstacle=Obstacle.INTERNAL_ERROR)
    notices = (Notice(Place("square.md", 1, 1), "unknown directive"),)
    unread = Report("lost.md", error="no such file")
    text = printed(report_of(broken, notices=notices), unread, show="findings")
    for told in ("it broke", "unknown directive", "1 file could not be"):
        assert told in text


def test_document_text_stays_text():
    hostile = "[blink]\x1b]0;title\x07\x9b2J\u202e:smile:"
    report = Report(hostile, (Chain((mistake(hostile),), title=hostile),))
    text = printed(report, force_terminal=True, color_system=None)
    assert not set(text) & set("\x1b\x07\x9b\u202e")
    assert text.count("[blink]") == text.count(":smile:") == 3


def test_colour_only_on_a_terminal():
    assert "\x1b[" not in printed(report_of(mistake()), force_terminal=False)
    assert "\x1b[" in printed(report_of(mistake()), force_terminal=True, color_system="standard")


def test_a_note_that_every_step_of_a_chain_has_is_said_once():
    step = plain(Verdict.PROVED, "normal form", notes=("x is read as y",))
    text = printed(report_of(step, replace(step, notes=(*step.notes, "a ( is open"))))
    assert text.count("x is read as y") == 1
    assert "note: in every step, x is read as y" in text
    assert "note: a ( is open" in text


def test_a_sentence_does_not_break_within_a_formula_that_fits_a_line():
    formula = "2 sin(x) cos(x) + 3 (x + 1)² − x y"
    for words in range(1, 14):
        assert formula in printed(report_of(plain(Verdict.WRONG, "word " * words + formula)))


def test_the_end_of_a_chain_is_corrected_only_if_lines_follow_the_slip():
    holding = plain(Verdict.PROVED, "normal form")
    for steps, is_said in (((mistake(), holding), True), ((holding, mistake()), False)):
        report = Report("square.md", (Chain(steps, end_holds=False, corrected_end=x),))
        assert ("the last line is wrong too" in printed(report)) is is_said
        assert ("should end at" in printed(report, show="findings")) is is_said


def test_a_finding_names_only_the_facts_about_its_own_letters():
    page = r"""Let $X \sim \mathcal{N}(a, 1)$, where $0 < a < 5$.

Let $f(t) = t + a$. Then

$$f(1)^2 = 1 + 3a + a^2$$"""
    found = plain_diagnostic(check_text(page).mistakes[0])
    assert re.findall(r"from line.*", found) == [
        "from line 1: 0 < a and a < 5",
        "from line 3: f(t) = t + a",
    ]
