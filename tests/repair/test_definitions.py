"""Where a definition is the likelier culprit, the finding points there."""

import pytest

LET = r"Let $a > 0$, $b > 0$ and $x, y \in \mathbb{R}$. Define"


def test_a_definition_that_looks_mistyped_is_blamed(page):
    definition = r"$$f(x) = \frac{a}{b} x^{b+b}$$ Then $$f(y^2) = \frac{a}{b} (y^2)^{a+b}$$"
    found = page(f"{LET} {definition}")
    assert found.mistake.reason.startswith("in the definition of f(x) at line 1, ")
    assert found.suggested == found.text.replace("b+b", "a+b")
    assert found.fixed == found.text


def test_a_definition_that_two_steps_agree_against_is_blamed_once(page):
    found = page(LET + " $$f(x) = x^2 + 3x$$ Then $$f(2) = 4 + 10$$ and $$f(y+1) = (y+1)(y+6)$$")
    assert found.underlined == "3"
    assert found.suggested == found.text.replace("3x", "5x")


@pytest.mark.parametrize(
    "uses",
    [
        "$$f'(x) = 2x + 4$$ and so $$f'(1) = 6$$",
        "$$f(2) = 12$$ and so $$2 f(2) = 24$$",
        "$$f(1) = 4$$ and $$f(2) = 12$$ and $$f(3) = 21$$",
    ],
)
def test_a_slip_that_is_carried_on_is_no_witness_against_a_definition(page, uses):
    found = page(f"{LET} $$f(x) = x^2 + 3x$$ Then {uses}")
    assert "x^2 + 3x" in found.suggested != found.text


def test_a_definition_that_would_do_as_well_is_named(page):
    found = page(LET + " $$f(x) = x^2 + 3x$$ Then $$f(y+1) = (y+1)^2 + 2(y+1)$$")
    assert found.mistake.notes == (
        "or else, in the definition of f(x) at line 1, the factor 3 should be 2",
    )
