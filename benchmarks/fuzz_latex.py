"""Fuzz the LaTeX reader with atheris: any text is laid out, then read or refused, and never hangs.

    python benchmarks/fuzz_latex.py -max_total_time=1200 -timeout=10

Each pair of input bytes picks one fragment of LaTeX, so that most inputs reach the grammar.
"""

import sys
from itertools import islice

import atheris

with atheris.instrument_imports(include=["derive.latex"]):
    from derive.latex import Names, ReadError, lay_out, read_formula, readings, vocabulary

STRUCTURE = r"""
{ { { } } } ( ( ) ) [ ] | | ^ ^ _ _ ^{ _{ ' & \\ , , . ; : = = + + - - * ** / ! % < > # #1 $ ² ₁ ᵀ
0 1 2 12 0.5 {,} d d dx e i j n x x y f p E I T A Γ δ Δ log sin cost max lim (i) -1 \, \quad
\left( \right) \left. \right. \left| \right| \left\{ \right\} \left \right \frac \frac{d}{dx}
\sqrt \sqrt[ \binom \sum \sum_{i=1}^n \prod_ \int \int_0^1 \lim_{x\to0} \dots +\dots+ \partial
\nabla \over \frac{df}{dx}
\text{ \text{if} \text{or} \text{km} \mathrm{ \mathbf \mathbb{R} \mathbb{E} \mathcal{ \bf \hat \bar
\begin{align} \end{align} \begin{cases} \end{cases} \begin{bmatrix} \end{bmatrix} \begin{array}
\label{ \eqref \overset \underset \underbrace \not \kern \dv \pdv \abs \qty \substack \pmod
\def\a \def\a#1{ \newcommand{\a}[2][ \let\a \DeclarePairedDelimiter\a \DeclareMathOperator\a \a \a
\langle \rangle \bra \ket ^\dagger {} \boxed \cancel \cancelto \wedge \times \cdot \vec \mathbf{r}
\ifx \ifnum \else \fi \IfValueTF \@ifstar \csname \endcsname \expandafter \edef\a \foo \mqty
\NewDocumentCommand\a{s \newenvironment{e} \begin{e} \end{e} \begin{numcases} \begingroup \endgroup
_+ \atop -\dots \genfrac
""".split()  # noqa: SIM905
FRAGMENTS = [*STRUCTURE * 4, *" " * 60, *vocabulary.MARKS, *vocabulary.WORDS, *vocabulary.PHRASES]
NAMES = (
    Names(),
    Names(
        functions=frozenset("fp"),
        values=frozenset("dxn"),
        matrices=frozenset("A"),
        vectors=frozenset("y"),
        complex=frozenset("x"),
        imaginary="i",
        typed=True,
    ),
)


def check(text: str, names: Names) -> None:
    for formula in lay_out(text).formulas:
        assert len(formula.operands) == len(formula.signs) + 1
        for operand in formula.operands:
            try:
                for reading in islice(readings(operand, names), 4):
                    spans = [node.span for node in reading.expr.walk() if node.span]
                    assert all(0 <= start <= end <= len(text) for start, end in spans)
            except ReadError as error:
                assert 0 <= error.offset <= len(text)
    try:
        read_formula(text, names)
    except ReadError as error:
        assert 0 <= error.offset <= len(text)


def fuzz(data: bytes) -> None:
    picks = (int.from_bytes(data[at : at + 2]) for at in range(0, len(data), 2))
    names = NAMES[len(data) % 2]
    check("".join(FRAGMENTS[pick % len(FRAGMENTS)] for pick in picks), names)
    check(data.decode(errors="replace"), names)


if __name__ == "__main__":
    atheris.Setup(sys.argv, fuzz)
    atheris.Fuzz()
