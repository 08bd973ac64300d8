"""Dirac's bras and kets: complex rows and columns, or else one opaque quantity for each run."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import TYPE_CHECKING

from derive.expr.tree import Expr, Op
from derive.latex.grammar.scripts import adjoint
from derive.latex.grammar.tree import at, node, symbols_in, without_power
from derive.latex.tokens import Kind, Token, Tokens, merged, normalised

if TYPE_CHECKING:
    from derive.latex.grammar.parser import Parser

_LABELLED = re.compile(r"⟨([^|⟨⟩]+)(?=\|)|\|([^|⟨⟩]+)⟩|\|(?=[⟨|]|$)")
_ANGLES = {"⟨", "⟩"}


def with_kets(tokens: Tokens) -> Tokens:
    if not any(token.text in ("⟨", "⟩", "⟨|", "|⟩", "⟨⟩") for token in tokens):
        return tokens
    flat = [each for token in tokens for each in _opened(token)]
    output: list[Token] = []
    done = 0
    for start, end in _places(flat):
        output += flat[done:start]
        inside = [
            token
            for index, token in enumerate(flat[start:end], start)
            if not (token.mark == "|" == flat[index - 1].mark and index > start)
        ]
        first = flat[start]
        if start == done and output and output[-1].kind is Kind.OPAQUE:
            first = output.pop()
            inside = [*first.inside, *inside]
        output.append(merged(Kind.OPAQUE, "", first, flat[end - 1], inside))
        done = end
    return [*output, *flat[done:]]


def as_vectors(p: Parser, token: Token) -> Expr | None:
    """None where an operator stands between the bars, or something may run over a label."""
    text = normalised(token.inside).replace(" ", "")
    is_plain = "=" not in text and not _LABELLED.sub("", text)
    if not is_plain or (p.scope.has_binder and symbols_in(token.inside)):
        return None
    written = [without_power(token)]
    factors = []
    for bra, ket in _LABELLED.findall(text):
        vector = node(Op.SYMBOL, (), written, f"|{bra or ket}⟩")
        factors += [adjoint(vector, written)] if bra else [vector] if ket else []
    if any(a.op is b.op for a, b in pairwise(factors)):  # a tensor product
        return None
    return factors[0] if len(factors) == 1 else node(Op.MUL, factors, written)


def _opened(token: Token) -> Tokens:
    """Brackets that \\left and \\right have paired, as marks again."""
    is_split = token.is_group("⟨⟩") and any(each.mark == "|" for each in token.inside[1:-1])
    if not (is_split or token.is_group("⟨|", "|⟩")):
        return [token]
    opener, closer = (token._replace(kind=Kind.MARK, text=mark, parts=()) for mark in token.text)
    return [opener, *token.inside, closer]


def _places(tokens: Tokens) -> list[tuple[int, int]]:
    """Where each ⟨a|, |b⟩ and ⟨a|A|b⟩ starts and ends, but not the mean ⟨|x|²⟩."""
    places: list[tuple[int, int]] = []
    opened: list[int] = []
    bars: list[int] = []  # since the last angle

    def close_bra() -> None:
        if opened and bars and tokens[opened[-1] + 1].mark != "|" and is_fresh:
            places.append((opened.pop(), bars[0] + 1))

    is_fresh = False  # the last angle opened
    for index, token in enumerate(tokens):
        if token.mark == "|":
            bars.append(index)
            if len(bars) == 1 and is_fresh and _ends_bra(tokens, opened[-1], index):
                close_bra()
                bars, is_fresh = [], False
        elif token.mark == "⟨":
            close_bra()
            opened.append(index)
        elif token.mark == "⟩" and opened:
            start = opened.pop()
            if is_fresh and bars and bars[0] > start + 1 and _is_label_end(tokens, bars[-1], index):
                places.append((start, index + 1))
        elif token.mark == "⟩" and bars:
            places.append((bars[-1], index + 1))
        if token.mark in _ANGLES:
            bars, is_fresh = [], token.mark == "⟨"
    close_bra()
    return places


def _ends_bra(tokens: Tokens, opener: int, bar: int) -> bool:
    """Whether no operator follows the bar, as one does in ⟨a| −i∂ |b⟩."""
    after = at(tokens, bar + 1).mark
    is_outer = opener > 0 and tokens[opener - 1].mark in ("⟩", "(")
    return bar > opener + 1 and (after in ("+", ")", ",", "=") or (after == "-" and is_outer))


def _is_label_end(tokens: Tokens, bar: int, closer: int) -> bool:
    return bar + 1 < closer and tokens[bar + 1].mark not in ("^", "_")
