import pytest

from derive.latex import ReadError, lay_out, readings


@pytest.fixture
def laid_out(show):
    """Each formula on one line: its link, its lead in brackets, then its chain."""

    def side(operand):
        return show(next(readings(operand)).expr) if operand.tokens else "∅"

    def line(formula):
        words = [formula.link and formula.link.name, formula.lead and f"[{formula.lead}]"]
        words.append(side(formula.operands[0]))
        for sign, operand in zip(formula.signs, formula.operands[1:], strict=True):
            words += [sign.name, side(operand)]
        return " ".join(filter(None, words))

    return lambda text: [line(formula) for formula in lay_out(text).formulas]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"a = b \le c \; .", ["a = b ≤ c"]),
        ("= a = ", ["∅ = a = ∅"]),
        ("a\u00a0&lt; b", ["a < b"]),
        (r"P(X = 1) = p", ["PROBABILITY:P(<X=1>,<>) = p"]),
        (r"<x> = 0", ["EXPECTATION(x) = 0"]),
        (r"\boxed{a = b}", ["a = b"]),
        (r"\left(a = b\right)", ["a = b"]),
        ("(a) = (b)", ["a = b"]),
        # Rows
        (r"\begin{cases} {a = b} \\ {c = x} \end{cases}", ["a = b", "and c = x"]),
        (r"y = \\ & \begin{cases} 1 & x > 0 \end{cases}", ["y = CASES(1,x>0)"]),
        (r"&& \begin{cases} a = b \\ c = x \end{cases}", ["a = b", "and c = x"]),
        (r"\begin{array}{c} \begin{cases} a = b \end{cases} \end{array}", ["a = b"]),
        (r"\begin{eqnarray} a &=& b \\[2pt] &=& c \end{eqnarray}", ["a = b = c"]),
        (r"\begin{array}{rcl} a &=& b \\ x &=& y \end{array}", ["a = b", "x = y"]),
        (r"a &= b \\ &\quad + c \\ &\quad - x", ["a = (b+c-x)"]),
        (r"a &= b + \\ &+ c = \\ &= x", ["a = (b+c) = x"]),
        (r"a &= b \\ & \exp x", ["a = (b·exp(x))"]),
        (r"a &= b \\ -x &= y", ["a = b", "-x = y"]),
        (r"a &= 2\left( b \right. \\ &\left. + c \right)", ["a = (2·(b+c))"]),
        (r"a &= 2(b \\ &= c)x", ["a = (2·b) = (c·x)"]),
        (r"a &= b \\ &+ c & (12) \\ &= x \\ & & (13)", ["a = (b+c) = x"]),
        (r"& a & (1.2) \\ &= b \quad (3a)", ["a = b"]),
        (r"a &=& (12) \\ &=& 2 \cdot \\ & (6)", ["a = 12 = (2·6)"]),
        # Several formulas
        (r"a &= b & x &= y \\ &= c & &= z", ["a = b = c", ", x = y = z"]),
        (r"a = b \qquad x = y", ["a = b", ", x = y"]),
        (r"& a = b \\ \iff & x = 1 \text{ or } x = 2", ["a = b", "⇔ x = 1", "or x = 2"]),
        (r"\begin{cases} x = 1 \\ y = 2 \end{cases}", ["x = 1", "and y = 2"]),
        (r"a = b \quad \text{where } b > 0", ["a = b", "[where] b > 0"]),
        (r"a &= b \quad (x > 0) \\ &= c", ["a = b = c", "[for] x > 0"]),
        (r"H_0: \mu = 0", ["H[0]", "[:] μ = 0"]),
        (r"a = b \to 0", ["a = b", "[→] 0"]),
        (r"x > 0, a, b \in \mathbb{R}", ["x > 0", ", <a,b> ∈ #ℝ"]),
        (r"x_i > 0, \quad i = 1, \dots, n", ["x[i] > 0", ", i ∈ 1..n"]),
        (r"x = 1,000", ["x = 1000"]),
        (r"dx \wedge dy = -dy \wedge dx", ["OPERATOR:∧(dx,dy) = OPERATOR:∧(-dy,dx)"]),
        (r"a : b = c : d", ["OPERATOR::(a,b) = OPERATOR::(c,d)"]),
        (r"a &= b \ \ - c & \{ b = 2 \}", ["a = (b-c)"]),
        (r"a &= c^+ \\ b &= 1", ["a = c^+", "b = 1"]),
        (r"s = 0 \text{ or } 3", ["s = 0", "or s = 3"]),
        (r"a &= b & &= 1 \\ c &= d & &= 2", ["a = b = 1", "c = d = 2"]),
        (r"a &= b & \to c &= d \\ &= 1 & &= 2", ["a = b = 1", "[→] c = d = 2"]),
        # Words
        (r"\text{Total cost} = 2\text{MSE} \quad \text{by definition}", ["Total cost = (2·MSE)"]),
        (r"3 \cdot 4 = 12\,\mathrm{m/s}", ["(3·4) = 12"]),
        (r"5 \text{ km} = 5000 \text{ m}", ["5 = (5000/1000)"]),
        (r"5 \text{ dozen} = x \text{ minus } y", ["(5·12) = (x·minus·y)"]),
        (r"\text{So } x = a \\ = b", ["[So] x = a = b"]),
        (r"a &= b \\ &\vdots \\ &= c", ["a = b = c", "DOTS()"]),
        (r"10 : 2 = 5", ["OPERATOR::(10,2) = 5"]),
    ],
)
def test_layout(laid_out, text, expected):
    assert laid_out(text) == expected


def test_reasons_go_to_their_signs():
    (formula,) = lay_out(
        r"""a &\overset{\eqref{one}}{=} b \\
        & \text{Apply } \log 1 = 0 \text{ here} \\ &= c \\
        &= x && \text{by symmetry} \label{last} \tag{2}"""
    ).formulas
    reasons = [r"\eqref{one}", r"Apply \log 1 = 0 here", "by symmetry"]
    assert [sign.remark for sign in formula.signs] == reasons
    assert formula.labels == ("last", "2")


@pytest.mark.parametrize("sign", [":=", r"\triangleq", r"\equiv", r"\stackrel{\text{def}}{=}"])
def test_a_sign_that_defines(sign):
    (formula,) = lay_out(f"a {sign} b = c", 10).formulas
    assert [(each.name, each.defines) for each in formula.signs] == [("=", True), ("=", False)]
    assert formula.signs[0].offset == 12


@pytest.mark.parametrize("broken", [r"\frac{a}{b", "a}"])
def test_a_broken_operand_leaves_its_neighbours(broken):
    (formula,) = lay_out(f"x = {broken} = y").formulas
    first, middle, last = formula.operands
    assert [next(readings(side)).expr.name for side in (first, last)] == ["x", "y"]
    with pytest.raises(ReadError):
        next(readings(middle))
