"""Lists as vectors, cross and Kronecker products, daggers, kets and Dirac's δ."""

import pytest

from derive.engine import decide
from derive.expr.context import Context
from derive.expr.shapes import infer_shapes
from derive.latex import read_formula
from derive.model.outcome import Proved, Refuted, Undecided

TRUE = [
    r"(1,2) + (3,4) = (4,6)",
    r"(1,2,3)\cdot(4,5,6) = 32",
    r"(1,0,0)\times(0,1,0) = (0,0,1)",
    r"\|\langle 3,4\rangle\| = 5",
    r"\vec a\times(\vec b\times\vec c) = \vec b(\vec a\cdot\vec c) - \vec c(\vec a\cdot\vec b)",
    r"\mathbf{E}\times\mathbf{B} = -\mathbf{B}\times\mathbf{E}",
    r"\mathbf{E}\cdot\mathbf{B} = \mathbf{B}\cdot\mathbf{E}",
    r"\vec A\times\vec B = -\vec B\times\vec A",
    r"\vec a\cdot(\vec a\times\vec b) = 0",
    r"(FG)^\dagger = G^\dagger F^\dagger",
    r"\operatorname{Tr}(\ket{c}\bra{d}) = \braket{d|c}",
    r"\int_{-\infty}^{\infty} t^3\,\delta(t - 2)\,dt = 8",
    r"\int_0^1 x \delta(x-2) dx = 0",
    r"\int_{-\infty}^{\infty} f(\tau)\,\delta(t - \tau)\,d\tau = f(t)",
    r"\pmqty{1 & 2} \otimes \pmqty{3 \\ 5} = \pmqty{3 & 6 \\ 5 & 10}",
    r"(\ket a + \ket b)\bra a = \ket a\bra a + \ket b\bra a",
]
FALSE = [
    r"2(1,2) + (3,4) = (5,6)",
    r"(1,2,3)\cdot(4,5,6) = 31",
    r"(1,0,0)\times(0,1,0) = (0,0,-1)",
    r"\vec a\times(\vec b\times\vec c) = \vec b(\vec a\cdot\vec c) + \vec c(\vec a\cdot\vec b)",
    r"(FG)^\dagger = F^\dagger G^\dagger",
    r"(FG)^\dagger = G^T F^T",
    r"\langle a|b\rangle = \langle b|a\rangle",
    r"\int_{-\infty}^{\infty} e^{-st}\,\delta(t - 4)\,dt = e^{4s}",
    r"\pmqty{1 & 2} \otimes \pmqty{3 & 5} = \pmqty{3 & 6 & 5 & 10}",
    r"\ket a\bra b = \ket b\bra a",
]
OPEN = [
    r"a a^\dagger = a^\dagger a",
    r"\int_0^1 \delta(x)\,dx = 1",
    r"\int_{-\infty}^\infty \delta(2x)\,dx = 1",
    r"(u + v, u + v) = (u, u) + 2(u, v) + (v, v)",
    r"(1, 2)(2, 3) = (2, 3)(1, 2)",
    r"\ket a\ket b = \ket b\ket a",
]


def outcome(text):
    (statement,), context = infer_shapes([read_formula(text)], Context())
    return decide(statement, context)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (text, kind)
        for texts, kind in ((TRUE, Proved), (FALSE, Refuted), (OPEN, Undecided))
        for text in texts
    ],
)
def test_outcome(text, kind):
    assert isinstance(outcome(text), kind)
