"""A suggestion is what the author would have typed, and leaves the rest of the text alone."""

import pytest

REALS = r"Let $a, b, x \in \mathbb{R}$ and $n \in \mathbb{N}$. Then "

# The left side and its sign, the right side as written, and as it should be.
ANSWERS = [
    # The answer changes, and never the problem.
    (r"\int x e^x \, dx =", "e^x + C", "xe^x - e^x + C"),
    (r"\int \cos x \, dx =", r"-\cos x + C", r"\sin x + C"),
    (r"\sum_{k=0}^{3} x^k =", "1 + x + x^2", "1 + x + x^2 + x^3"),
    (r"\sum_{k=1}^{n} k^2 =", r"\frac{n(n+1)}{2}", r"\frac{n(n+1)(2n+1)}{6}"),
    # In simplest form.
    (r"\frac{d}{dx} x^5 =", "5x", "5x^4"),
    (r"\frac{d}{dx} \frac{x^2}{2} =", r"\frac{x}{2}", "x"),
    (r"\frac{d}{dx} \frac{x^2}{3} =", r"\frac{x}{3}", r"\frac{2x}{3}"),
    ("a^2 x + 4ax + 4x =", "(a+2)x", "(a+2)^2x"),
    (r"\frac{d}{dx} \sqrt{x} =", r"\frac{1}{\sqrt{x}}", r"\frac{1}{2\sqrt{x}}"),
    (r"\frac{d}{dx} (3x^4 - 2x^2) =", "12x^4 - 4x^2", "12x^3 - 4x"),
    (r"\frac{d}{dx} e^{x^2} =", "x^2 e^{x^2-1}", "2xe^{x^2}"),
    (r"\sqrt{50} =", r"2\sqrt{5}", r"5\sqrt{2}"),
    # A line of working stays one.
    (r"\frac{1}{2} + \frac{1}{3} =", r"\frac{3}{6} + \frac{1}{6}", r"\frac{3}{6} + \frac{2}{6}"),
    (r"[x^2 + x]_1^2 =", "5 - 2", "6 - 2"),
    # In the author's notation.
    (r"\int \frac{1}{x} dx =", r"-\frac{1}{x^2} + C", r"\ln|x| + C"),
    ("x² + 2x² = x²(1 + 2) =", "3x⁴", "3x²"),
    (r"1{,}5 \cdot 3 =", "4{,}6", "4{,}5"),
    (r"1{,}200 \cdot 3 =", "3{,}700", "3{,}600"),
    (r"0.25 \times 80\% =", r"25\%", r"20\%"),
    (r"0.25 \times 50\% =", r"15\%", r"12.5\%"),
    (r"30^\circ + 40^\circ =", r"80^\circ", r"70^\circ"),
    (r"0.5 \cdot 5 =", "7", "2.5"),
    (r"\ln(100) =", "2.5", "4.6"),
    (r"\frac{1}{3} \approx", "0.38", "0.33"),
    (r"1.5 \times 10^{4} \cdot 3 =", r"5.5 \times 10^{4}", r"4.5 \times 10^{4}"),
    (r"\frac{d}{dx} x \ln x =", "1", r"\ln x + 1"),
]


@pytest.mark.parametrize(("left", "written", "meant"), ANSWERS)
def test_the_answer_is_rewritten_as_its_author_would(page, left, written, meant):
    assert page(f"{REALS}$${left} {written}$$").suggested == f"{REALS}$${left} {meant}$$"


@pytest.mark.parametrize(
    "step",
    [
        r"x^2 = 16 \iff x = 16",
        r"3x = 10 \iff x = 3.33",
        r"2000 \cdot 1.03^5 = 2319",
        r"\frac{d}{dx} \sum_{k=1}^{n} e^{x \sin k} = 0",
        r"n^2 \le 2^n",
        "x^3 + x = 2x",
        r"2x + 2 = 2\underbrace{(x+1)^2}_{y} + \underbrace{x}_{\text{noise}}",
    ],
)
def test_where_no_edit_is_natural_none_is_offered(page, step):
    assert page(f"{REALS}$${step}$$").suggested == f"{REALS}$${step}$$"


ALIGN = r"\begin{align}(x+1)^2 &= (x+1)(x+1) \\ &= x^2 + 2x + %s\end{align}"
# A format, a text, what to replace in it, and with what.
MARKUP = [
    (
        "latex",
        ALIGN % "1 + % why\n \\label{a} x",
        "1 + % why\n \\label{a} x",
        "1 % why\n \\label{a}",
    ),
    (
        "latex",
        ALIGN % "1 + \\nonumber \\\\ & x",
        "1 + \\nonumber \\\\ & x",
        "1\\nonumber \\\\ &",
    ),
    ("markdown", "> $$(x+1)^2 = (x+1)(x+1) = x^2 + 2x + 1 +\n> x$$", "1 +\n> x", "1\n> "),
    ("markdown", r"$$2(x+1) = 2x+2 = \boxed{2 + 3x}$$", "3x", "2x"),
    (
        "markdown",
        "| a |\n|---|\n| Let $x \\in \\mathbb{R}$. $\\sqrt{x^2+0} = \\sqrt{x^2} = x$ |",
        "= x$",
        r"= \vert x\vert$",
    ),
    (
        "html",
        r"<p>Let \(x \in \mathbb{R}\). Solve \(-2x &lt; 6 \iff x &lt; -3\)</p>",
        "&lt; -3",
        "&gt; -3",
    ),
    ("text", "(x+2)*(x+3) = x*(x+3) + 2*(x+3) = x**2 + 6", "x**2 + 6", "x**2 + 5*x + 6"),
    ("text", "(x+1)*(x-1)*x = (x**2 - 1)*x = x - x", "= x - x", "= x**3 - x"),
]


@pytest.mark.parametrize(("format", "text", "old", "new"), MARKUP)
def test_the_markup_round_an_edit_is_kept(page, format, text, old, new):
    assert old in text
    assert page(text, format).suggested == text.replace(old, new)


@pytest.mark.parametrize(
    "text",
    [
        r'<math><mn>54</mn><annotation encoding="application/x-tex">%s</annotation></math>',
        r'<math alttext="%s"><mn>54</mn></math>',
    ],
)
def test_the_hidden_source_of_a_rendered_formula_is_not_edited(page, text):
    found = page(text % r"7 \times 8 = 54", "html")
    assert (found.mistake.diagnosis.fix, found.suggested) == ("56", found.text)


def test_a_slip_in_the_problem_is_told_but_not_made(page):
    found = page(REALS + r"$$\int \cos x \, dx = -\cos x + C$$")
    assert (
        "or else, on the left side, wrong function: cos(x) should be sin(x)" in found.mistake.notes
    )
