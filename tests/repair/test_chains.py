"""Each mistake is counted once, and its repair is carried down its chain."""

import pytest

from derive.expr.printing import to_text
from derive.model.budget import BudgetSpent

REALS = r"Let $x, y \in \mathbb{R}$. Then"


def chain(*lines):
    rows = " \\\\\n&= ".join(lines[1:])
    return f"\n\n$$\n\\begin{{aligned}}\n{lines[0]} &= {rows}\n\\end{{aligned}}\n$$\n\n"


def test_a_typo_in_the_middle_is_one_mistake(page):
    found = page(REALS + chain("(x+3)^2", "(x+3)(x-3)", "x^2 + 6x + 9"))
    first, second = found.wrong
    assert second.inherited_from == first.step.place
    assert found.report.chains[-1].end_holds
    assert found.suggested == REALS + chain("(x+3)^2", "(x+3)(x+3)", "x^2 + 6x + 9")


def test_a_slip_that_is_carried_forward_is_mended_to_the_end(page):
    found = page(REALS + chain("(x+2)^2 - 4", "x^2 + 2x + 4 - 4", "x^2 + 2x", "x(x+2)"))
    assert found.report.chains[-1].end_holds is False
    assert to_text(found.report.chains[-1].corrected_end) == "x(x + 4)"
    assert found.suggested == REALS + chain("(x+2)^2 - 4", "x^2 + 4x + 4 - 4", "x^2 + 4x", "x(x+4)")


def test_a_repair_leaves_no_later_line_broken(page):
    lines = ("(x+1)(x+2)", "x^2 + 2x + 2", r"(x+1)^2 + \sin^2 x + \cos^2 x", "(x+1)^2 + 1")
    found = page(REALS + chain(*lines))
    assert found.mistake.diagnosis.fix == "x^2 + 3x + 2"
    assert found.suggested == found.text or not page(found.suggested).wrong


def test_two_mistakes_that_cancel_are_both_reported(page):
    found = page(REALS + chain("2(x - y)", "2x + 2y", "2y + 2x", "-2y + 2x"))
    assert len(found.report.mistakes) == 2
    assert all("cancel" in " ".join(result.notes) for result in found.wrong)
    assert found.suggested == REALS + chain("2(x - y)", "2x - 2y", "-2y + 2x", "-2y + 2x")


def test_a_wrong_result_that_is_used_later_is_inherited(page):
    found = page(REALS + chain("(x+3)^2", "x^2 + 9") + "Then" + chain("2(x+3)^2 - 18", "2x^2"))
    assert found.wrong[1].inherited_from == found.wrong[0].step.place


@pytest.mark.parametrize(
    ("later", "value", "inherited"),
    [
        (r"(\cos x)^3", r"3 \cos^2 x \sin x", True),  # by the chain rule
        (r"(x \cos x)", r"\cos x + x \sin x", True),  # by the product rule
        (r"(x \cos x)", r"-\cos x - x \sin x", False),
        (r"(\sin x)", r"-\cos x", False),
    ],
)
def test_a_wrong_derivative_is_inherited_only_where_it_is_used(page, later, value, inherited):
    root = chain(r"\frac{d}{dx} \cos x", r"\sin x")
    found = page(REALS + root + "Then" + chain(r"\frac{d}{dx} " + later, value))
    assert len(found.wrong) == 2
    assert (found.wrong[1].inherited_from is not None) == inherited


def test_the_false_equation_is_not_assumed(page):
    # The first mistake holds only at x = 0, where the second vanishes too.
    found = page(
        REALS + chain("(x+3)^2", "x^2 + 9") + "Then" + chain("(x+3)^2 + x", "x^2 + 9 + 5x")
    )
    assert len(found.report.mistakes) == 2


def test_the_earliest_root_is_named(page):
    uses = [("(x+3)^2", "x^2 + 9"), ("y(x+3)^2", "x^2 y + 9y"), ("y(x+3)^2 + 1", "x^2 y + 9y + 1")]
    found = page(REALS + "Then".join(chain(*use) for use in uses))
    assert {result.inherited_from for result in found.wrong[1:]} == {found.wrong[0].step.place}


def test_a_corrected_end_uses_the_authors_definition(page):
    text = r"Let $z \in \mathbb{R}$. Let $s(z) = \frac{1}{1+e^{-z}}$. Then"
    lines = (
        r"\frac{d}{dz} \log(1 - s(z))",
        r"\frac{3 + e^{z}\sin z}{z^2+1}",
        r"\frac{e^{z}\sin z + 3}{1+z^2}",
    )
    assert to_text(page(text + chain(*lines)).report.chains[-1].corrected_end) == "−s(z)"


@pytest.mark.parametrize("error", [BudgetSpent("too large"), ZeroDivisionError()])
def test_a_diagnosis_that_fails_leaves_the_verdict(page, monkeypatch, error):
    def fail(*_):
        raise error

    monkeypatch.setattr("derive.repair.chain.diagnose", fail)
    found = page(REALS + chain("(x+3)^2", "x^2 + 9"))
    assert found.mistake.counterexample and found.mistake.notes


def test_the_corrected_end_allows_for_every_mistake(page):
    found = page(REALS + chain("2(x+1)", "2x+1", "1+2x", "3+2x"))
    assert len(found.report.mistakes) == 2
    assert to_text(found.report.chains[-1].corrected_end) == "2 + 2x"


def test_a_name_means_what_its_chain_made_of_it(page):
    found = page(REALS + chain("f(x)", "(x+2)^2", "x^2+2x+4") + "Then" + chain("f(3)", "19"))
    assert found.wrong[1].inherited_from == found.wrong[0].step.place
    assert found.suggested.endswith(chain("f(3)", "25"))


def test_a_result_for_one_term_is_inherited_under_a_sum(page):
    term = chain(r"\frac{d}{dt} e^{-t z_i}", r"z_i e^{-t z_i}")
    total = chain(r"\frac{d}{dt} \sum_{i=1}^n e^{-t z_i}", r"\sum_{i=1}^n z_i e^{-t z_i}")
    found = page(r"Let $z \in \mathbb{R}^n$. Then" + term + "Then" + total)
    assert found.wrong[1].inherited_from == found.wrong[0].step.place


def test_a_carried_result_is_left_tidy(page):
    found = page(REALS + chain("x^2 + 6x + 5", "(x+3)^2 + 9 + 5", "(x+3)^2 + 14"))
    assert found.suggested == REALS + chain("x^2 + 6x + 5", "(x+3)^2 - 9 + 5", "(x+3)^2 - 4")


def test_a_slip_in_solving_is_mended_down_to_the_solution(page):
    found = page(r"Solve: $$3(x+2) = 12 \iff 3x + 2 = 12 \iff 3x = 10 \iff x = \frac{10}{3}$$")
    assert found.suggested == r"Solve: $$3(x+2) = 12 \iff 3x + 6 = 12 \iff 3x = 6 \iff x = 2$$"


def test_beside_an_inequality_a_step_is_inherited_only_if_one_repair_mends_both(page):
    assert len(page(REALS + " $$3 < 2 + 0 = 5$$").report.mistakes) == 2
    found = page(REALS + " $$x^2 + 2x + 2 > x^2 - 2x + 1 = (x+1)^2$$")
    assert (len(found.wrong), found.underlined) == (2, "- 2x")


def test_a_carried_equation_is_mended_though_its_solution_is_negative(page):
    found = page(r"Solve: $$2(x+1) = x - 4 \iff 2x + 1 = x - 4 \iff x = -5$$")
    assert found.suggested == r"Solve: $$2(x+1) = x - 4 \iff 2x + 2 = x - 4 \iff x = -6$$"
