from pathlib import Path

import pytest

from derive.expr.tree import Span
from derive.latex import Names, ReadError, indices_of, lay_out, read_formula, readings, reread

LINES = Path(__file__).with_name("notation.txt").read_text(encoding="utf-8").splitlines()
TABLE = dict(line.split(" ⟹ ") for line in LINES if line and not line.startswith("#"))


def operand(text, start=0):
    return lay_out(text, start).formulas[0].operands[0]


@pytest.mark.parametrize("text", TABLE)
def test_notation(read, text):
    assert read(text) == TABLE[text].split(" ‖ ")


@pytest.mark.parametrize(
    ("text", "names", "expected"),
    [
        (r"\sigma(z+1)", {"functions": "σ"}, "σ((z+1))"),
        ("f(x+1)", {"values": "f"}, "(f·(x+1))"),
        ("p(x)", {"functions": "p"}, "p(x)"),
        ("e + dx", {"values": "e d"}, "(e+(d·x))"),
        ("x_p", {"indices": "p"}, "x[p]"),
        (r"\Sigma_{12} \Lambda_n", {"whole": "Σ_12 Λ_n"}, "(Σ_12·Λ_n)"),
        (r"w \cdot x", {"vectors": "w x"}, "INNER(w,x)"),
        (r"\bar{z} z^*", {"complex": "z"}, "(conjugate(z)·conjugate(z))"),
        ("i x_i", {"imaginary": "i"}, "(#i·x[i])"),
        ("f * g", {"functions": "f g"}, "OPERATOR:∗(f,g)"),
        ("err", {"values": "err"}, "err"),
    ],
)
def test_a_declaration_leaves_one_reading(read, text, names, expected):
    assert read(text, **names) == [expected]


def test_the_indices_of_one_operand_can_serve_its_neighbours():
    (formula,) = lay_out(r"\sum_{c=1}^C y_c = y_1 + \dots + y_p = y_{s-1} k_B").formulas
    assert indices_of(formula.operands) == {"c", "C", "p", "s"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(x+1)**2 - 1/2*x", "(((x+1)^2)-((1/2)·x))"),
        ("x^23 * exp(-pi*theta)", "((x^23)·exp(-(#π·θ)))"),
        ("w_ix_i + x_max", "((w[i]·x[i])+x_max)"),
        ("2**sqrt(x)", "(2^ROOT(x,2))"),
        ("0 < x <= 1", "AND(0<x,x≤1)"),
        ("x != 0 or y == 1", "OR(x≠0,y=1)"),
        (r"x, y \in \mathbb{R}, z \in (0, 1)", "AND(<x,y>∈#ℝ,z∈INTERVAL:()(0,1))"),
        (r"a = b \implies a^2 = b^2", "IMPLIES(a=b,(a^2)=(b^2))"),
    ],
)
def test_a_typed_formula_or_statement(show, text, expected):
    assert show(read_formula(text)) == expected


def test_an_unbalanced_bracket_is_noted_and_other_readings_say_how_they_differ():
    usual, other = readings(operand("2(a + b"))
    assert (usual.notes, usual.choices) == (("a ( has no matching )",), ())
    assert other.choices
    assert "within the line" in other.notes[1]


@pytest.mark.parametrize(
    ("text", "cause", "culprit"),
    [
        (r"x + \foo{y}", r"unknown command \foo", r"\foo{y}"),
        (r"1 + \frac{a}{b", "this { is never closed", "{b"),
        ("x + y +", "an operand is missing", ""),
        ("x^", "nothing follows ^", "^"),
        ("a @ b", "@ is not expected here", "@ b"),
        (r"(\frac{d}{dx} - a)^2", "the derivative has nothing to act on", r"\frac{d}{dx} - a)^2"),
    ],
)
def test_a_refusal_names_its_cause_and_place(text, cause, culprit):
    with pytest.raises(ReadError) as refusal:
        read_formula(text)
    assert (refusal.value.cause, text[refusal.value.offset :]) == (cause, culprit)


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("(" * 4000 + "x" + ")" * 4000, "nested more than 40 deep"),
        ("{" * 4000 + "x+1" + "}" * 4000, "nested more than 40 deep"),
        (r"\hat" * 4000 + " x", "nested more than 40 deep"),
        (r"\sin" * 100 + " x", "nested more than 40 deep"),
        ("x" + "/x" * 1000, "nested more than 40 deep"),
        ("x+" * 6000 + "1", "longer than 10000 tokens"),
        ("1" * 2000, "at most 1000 digits"),
        ("$" * 10**6, "longer than 500000 characters"),
    ],
    ids=lambda value: value[:12],
)
def test_past_a_limit_it_is_named(text, limit):
    with pytest.raises(ReadError, match=limit):
        read_formula(text)


def test_each_node_spans_its_own_text():
    text = r"2(a - \hat{y}_i^2) + \frac{f(x)^3}{\log n}"
    expr = next(readings(operand(text, start=100))).expr
    assert [text[node.span.start - 100 : node.span.end - 100] for node in expr.walk()] == [
        *(text, r"2(a - \hat{y}_i^2)", "2", r"a - \hat{y}_i^2", "a", r"- \hat{y}_i^2"),
        *(r"\hat{y}_i^2", r"\hat{y}_i", "i", "2"),
        *(r"\frac{f(x)^3}{\log n}", "f(x)^3", "f(x)", "x", "3", r"\log n", "n"),
    ]


def test_an_edited_operand_keeps_its_reading(show):
    side = operand(r"a(b+c) \\ & + 1", start=10)
    _, as_call = readings(side)
    edits = [(Span(13, 14), "-"), (Span(24, 25), "20")]
    assert show(reread(side, edits)) == "((a·(b-c))+20)"
    assert show(reread(side, edits, Names(), as_call.choices)) == "(a((b-c))+20)"
    with pytest.raises(ReadError, match="not one operand"):
        reread(side, [(Span(23, 24), "1 =")])


def test_the_name_of_an_environment_is_no_relation():
    with pytest.raises(ReadError, match=r"unknown command .begin{<}"):
        read_formula(r"a; \begin{<} b \end{<}")


def test_a_formula_that_has_moved_is_read_as_it_would_be_there():
    text = r"\abs{a(b + c)} \overset{!}{=} \foo + \underbrace{x}_{1} \implies y = 2"

    def places(start):
        layout = lay_out(text, start)
        formulas = (*layout.formulas, *layout.braces)
        found = [r for formula in formulas for side in formula.operands for r in readings(side)]
        signs = [sign for formula in formulas for sign in (formula.link, *formula.signs) if sign]
        return (
            [
                (node, text[node.span.start - start : node.span.end - start])
                for r in found
                for node in r.expr.walk()
            ],
            [(error.cause, error.offset - start) for r in found for error in r.unread],
            [sign.offset - start for sign in signs],
        )

    first = places(30)
    assert first == places(7) == places(30) == places(1000)
    assert first[1] == [(r"unknown command \foo", text.index(r"\foo"))]
