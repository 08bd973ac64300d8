"""A d, ∂, δ or Δ on the line: dy/dx, or dx as a quantity of its own."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.latex import vocabulary as v
from derive.latex.grammar import calls, functions, lexicon, symbols
from derive.latex.grammar.derivatives import applied, quotient
from derive.latex.grammar.tree import Parsed, at, ends_term, is_marker, operator
from derive.latex.tokens import THIN, TIGHT, Kind, Token, Tokens, has_mark, merged, spelled

if TYPE_CHECKING:
    from derive.latex.grammar.parser import Parser


def differential(p: Parser, tokens: Tokens, start: int) -> Parsed | None:
    token = tokens[start]
    if (
        not (is_marker(token) or token.text == "Δ")
        or token.sub
        or token.primes
        or token.text == "D"
    ):
        return None
    if slashed := _slashed(p, tokens, start):
        return slashed
    following = at(tokens, start + 1)
    is_certain = token.kind is not Kind.LETTER
    if ends_term(tokens, start + 1) or following.mark in v.INFIX:
        return None
    is_name = following.kind is Kind.LETTER and following.text not in ("e", "π") and not token.sup
    if not (
        is_certain
        or (is_name and _is_increment(p, token, following))
        or _acts_on_bracket(p, token, following)
    ):
        return None
    if not is_name or token.text == "∂" or calls.is_call(p, tokens, start + 1):
        end = functions.factor_end(p, tokens, start + 1)
        operand = p.expression(tokens[start + 1 : end], token)
        return operator(token.text + spelled(token.sup), [operand], tokens[start:end]), end
    whole = merged(Kind.LETTER, token.text + following.text, token, following)
    base = following.base and following.base._replace(start=whole.start)
    joined = following._replace(text=whole.text, start=whole.start, end=whole.end, base=base)
    return symbols.value(p, joined, before_factor=False), start + 2


def _is_increment(p: Parser, marker: Token, letter: Token) -> bool:
    name = marker.text + letter.text
    if name in p.names.values or name in p.enclosing:
        return True
    if marker.text in p.names.values or letter.gap >= THIN:
        return False
    is_latin = letter.text.isascii()
    is_touching = marker.text != "d" or letter.gap == TIGHT or not is_latin
    is_variable = letter.text in lexicon.DIFFERENTIATED or letter.text.isupper() or not is_latin
    usual = marker.text == "Δ" or (is_touching and is_variable)
    notes = f"{name} is read as one quantity", f"{name} is read as a product"
    return (is_touching or is_variable) and p.choices.either(
        "differential", usual, *notes, about=name
    )


def _acts_on_bracket(p: Parser, marker: Token, group: Token) -> bool:
    """As in d(uv) and Δ(f + g), though not d(x, y), d(t), or c(a + b) + d(a + b)."""
    is_known = any(
        marker.text in names for names in (p.names.values, p.names.functions, p.scope.lone_letters)
    )
    if is_known or marker.text == "δ" or marker.sup or not group.is_group("()", "[]"):
        return False
    inside = group.inside
    is_name = len(inside) == 1 and not inside[0].sup and not inside[0].parts
    is_distributed = marker.text == "d" and has_mark(inside, v.SIGNS)
    return not (is_name or is_distributed or has_mark(inside, ","))


def _slashed(p: Parser, tokens: Tokens, start: int) -> Parsed | None:
    marker = tokens[start]
    ahead = range(start + 1, min(start + 4, len(tokens) - 2))
    slash = next((index for index in ahead if tokens[index].mark == "/"), None)
    if (
        slash is None
        or marker.text not in ("d", "∂")
        or any(token.mark for token in tokens[start + 1 : slash])
    ):
        return None
    top, bottom = tokens[start:slash], tokens[slash + 1 : slash + 3]
    if bottom[0].text != marker.text or bottom[1].kind is not Kind.LETTER:
        return None
    if len(top) > 1:
        return quotient(p, top, bottom, tokens[start : slash + 3]), slash + 3
    fraction = merged(Kind.COMMAND, "frac", marker, bottom[-1], top, bottom)
    value, end = applied(p, [fraction, *tokens[slash + 3 :]], 0)
    return value, end + slash + 2
