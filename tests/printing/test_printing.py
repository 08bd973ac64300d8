from xml.etree import ElementTree

import pytest

from derive.expr.printing import split_text, to_latex, to_mathml, to_text
from derive.expr.tree import (
    INFINITY,
    ONE,
    TRUE,
    TWO,
    UNSTATED,
    ZERO,
    Expr,
    Op,
    function,
    number,
    relation,
    summation,
    symbol,
)
from derive.sympy_io.to_sympy import to_sympy

a, b, c, f, i, j, n, x, y, theta = map(symbol, "abcfijnxyθ")


def node(op, *args, name="", style=""):
    return Expr(op, args, name, style=style)


example = node(Op.MEMBER, i, name="x^")
x_i = node(Op.MEMBER, i, name="x")
inner = node(Op.TRANSPOSE, theta) * example
total = summation(x_i, i, ONE, n)
positive = relation(x, ">", ZERO)


@pytest.mark.parametrize(
    ("expr", "text", "latex"),
    [
        (inner, "θᵀx⁽ⁱ⁾", r"\theta^{\top}x^{(i)}"),
        (node(Op.ENTRY, example, j), "x⁽ⁱ⁾ⱼ", "x_j^{(i)}"),
        (function("exp", -inner), "e^(−θᵀx⁽ⁱ⁾)", r"e^{-\theta^{\top}x^{(i)}}"),
        (x * node(Op.AT, x, x, ONE), "x · (x|ₓ₌₁)", r"x \cdot (\left.x\right|_{x = 1})"),
        (node(Op.MEMBER, i * j, name="x"), "x_(i·j)", r"x_{i\cdot j}"),
        (b + a - c, "b + a − c", "b + a - c"),
        (a - (b + c), "a − (b + c)", "a - (b + c)"),
        (a - (-b), "a − (−b)", "a - (-b)"),
        (a * -b, "a · (−b)", r"a \cdot (-b)"),
        (TWO * number(3), "2 · 3", r"2 \cdot 3"),
        (TWO * x**2, "2x²", "2x^2"),
        (f * (x + 1), "f · (x + 1)", r"f \cdot (x + 1)"),
        (a / (b * c), "a/(bc)", r"\frac{a}{bc}"),
        (a / b * c, "(a/b)c", r"\frac{a}{b} c"),
        (a / (b / c), "a/(b/c)", r"\frac{a}{\frac{b}{c}}"),
        (TWO * (ONE / 2), "2 · (1/2)", r"2 \cdot \frac{1}{2}"),
        ((-x) ** 2, "(−x)²", "(-x)^2"),
        (-(x**2), "−x²", "-x^2"),
        ((x**a) ** b, "(xᵃ)ᵇ", "(x^a)^b"),
        (x ** (a**b), "x^(aᵇ)", "x^{a^b}"),
        (x_i**2, "xᵢ²", "x_i^2"),
        (function("log", x) ** 2, "(log(x))²", r"(\log(x))^2"),
        (node(Op.ROOT, x + 1, number(3)), "∛(x + 1)", r"\sqrt[3]{x + 1}"),
        (function("factorial", n - 1), "(n − 1)!", "(n - 1)!"),
        (a * total, "a Σᵢ₌₁ⁿ xᵢ", r"a \sum_{i = 1}^n x_i"),
        (total * a, "(Σᵢ₌₁ⁿ xᵢ)a", r"\left(\sum_{i = 1}^n x_i\right)a"),
        (total + x_i, "(Σᵢ₌₁ⁿ xᵢ) + xᵢ", r"\left(\sum_{i = 1}^n x_i\right) + x_i"),
        (node(Op.DERIVATIVE, x + 1, x), "d/dx (x + 1)", r"\frac{d}{dx} (x + 1)"),
        (
            node(Op.DERIVATIVE, node(Op.DERIVATIVE, x * y, x), y),
            "∂²/∂y ∂x (xy)",
            r"\frac{\partial^2}{\partial y \partial x} (xy)",
        ),
        (
            node(Op.INTEGRAL, x, x, node(Op.RANGE, ZERO, INFINITY)),
            "∫₀^∞ x dx",
            r"\int_0^{\infty} x dx",
        ),
        (symbol("𝐰") + symbol("x̄"), "𝐰 + x̄", r"\mathbf{w} + \bar{x}"),
        (symbol("k_B") * x, "k_B x", "k_B x"),
        (node(Op.CALL, i, x, name="f_"), "fᵢ(x)", "f_i(x)"),
        (node(Op.CALL, x, y, name="H|1"), "H(x | y)", r"H(x \mid y)"),
        (node(Op.EXPECTATION, x, y), "𝔼[x | y]", r"\mathbb{E}[x \mid y]"),
    ],
)
def test_spelling(expr, text, latex):
    assert (to_text(expr), to_latex(expr)) == (text, latex)


def one_of_each():
    span = node(Op.RANGE, ONE, n)
    binders = (Op.SUM, Op.PRODUCT, Op.INTEGRAL, Op.BETWEEN)
    special = [
        *(node(op, x, x, span) for op in binders),
        *(node(op, x, x, ONE) for op in (Op.LIMIT, Op.AT)),
        *(node(op, x, name="f") for op in (Op.MEMBER, Op.CALL, Op.OPERATOR)),
        *(node(op, positive, positive) for op in (Op.AND, Op.OR, Op.IMPLIES, Op.IFF)),
        *(node(op, positive) for op in (Op.NOT, Op.INDICATOR)),
        *(node(op, x) for op in (Op.NEG, Op.PLUS_MINUS, Op.TRANSPOSE, Op.TRACE, Op.DET, Op.NORM)),
        *(node(op, n) for op in (Op.IDENTITY, Op.ONES, Op.DIAG)),
        *(ONE, x, INFINITY, UNSTATED, node(Op.DOTS), function("sin", x), positive),
        node(Op.FORALL, positive, x, UNSTATED),
        node(Op.CASES, x, positive, y, TRUE),
        node(Op.MATRIX, node(Op.TUPLE, x, y)),
        node(Op.PROBABILITY, node(Op.TUPLE, x), node(Op.TUPLE), name="p"),
        node(Op.INTERVAL, x, y, name="[)"),
    ]
    return list(({op: node(op, x, y) for op in Op} | {e.op: e for e in special}).values())


@pytest.mark.parametrize("expr", one_of_each(), ids=lambda expr: expr.op)
def test_every_kind_of_node_prints_and_converts(expr):
    assert to_text(expr).strip()
    assert to_latex(expr).replace(r"\{", "").count("{") == to_latex(expr).replace(r"\}", "").count(
        "}"
    )
    assert ElementTree.fromstring(to_mathml(expr)).tag == "math"
    assert hasattr(to_sympy(expr), "free_symbols")


def test_a_part_is_found_by_identity():
    second = symbol("x")
    assert split_text(x + second * y, second) == ("x + ", "x", "y")
    assert to_mathml(x + second, second).count('class="fault"') == 1


def test_a_minus_sign_can_be_the_part():
    minus = -b
    assert split_text(a + minus, minus) == ("a", " − b", "")


def test_a_name_is_not_markup():
    assert "<script" not in to_mathml(symbol("<script>alert(1)</script>"))


def test_what_sympy_would_reject_converts_as_an_unknown_function():
    in_words = node(Op.CASES, x, node(Op.OPERATOR, y, name="is even"), ZERO, TRUE)
    assert to_sympy(in_words).func.__name__ == "cases"
