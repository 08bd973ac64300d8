"""Differential operators that stand apart from what they act on, as in (d/dx − a) y."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.expr.tree import Expr, Span
from derive.latex import vocabulary as v
from derive.latex.grammar.tree import (
    Parsed,
    ends_term,
    is_derivative_operator,
    term_end,
)
from derive.latex.tokens import Kind, Token, Tokens, merged, walk

if TYPE_CHECKING:
    from derive.latex.grammar.parser import Parser

_MAX_TERMS = 6
_MAX_NESTED = 2  # the operand is read once for each term of each operator before it


def _terms(tokens: Tokens) -> list[Tokens]:
    """Unlike elsewhere, a sign after d/dx starts a term."""
    starts = [
        index
        for index, token in enumerate(tokens)
        if not index or (token.mark in v.SIGNS and tokens[index - 1].mark not in v.INFIX)
    ]
    return [tokens[start:end] for start, end in zip(starts, [*starts[1:], None], strict=False)]


def is_waiting(tokens: Tokens) -> bool:
    """Whether a term ends in an operator that has nothing to act on."""
    return any(
        is_derivative_operator(term[-1]) or _is_bracketed(term[-1]) for term in _terms(tokens)
    )


def _is_bracketed(token: Token) -> bool:
    return token.is_group("()", "[]", "{}") and not token.scripted and is_waiting(token.inside)


def _acting(term: Tokens, operand: Token) -> Tokens:
    """Its sign, then the rest enclosed, so that no derivative reaches into the next term."""
    signs = term[:1] if term[0].mark in v.SIGNS else ()
    inside = [*term[len(signs) :], operand]
    return [*signs, merged(Kind.COMMAND, "product", inside[0], operand, inside)]


def applied(p: Parser, tokens: Tokens, start: int) -> Parsed | None:
    """A bracket of operators, with each of its terms acting on the rest of the product."""
    group = tokens[start]
    if (
        ends_term(tokens, start + 1)
        or tokens[start + 1].mark in v.TIMES
        or not _is_bracketed(group)
    ):
        return None
    end = term_end(tokens, start + 1)
    terms, rest = _terms(group.inside), tokens[start + 1 : end]
    is_composed = any(is_waiting(term[:-1]) and term[-1].mark != "∇" for term in terms)
    if len(terms) > _MAX_TERMS or sum(map(_is_bracketed, walk(rest))) > _MAX_NESTED or is_composed:
        return None
    operand = merged(Kind.COMMAND, "product", rest[0], rest[-1], rest)
    value = p.sum([token for term in terms for token in _acting(term, operand)])
    whole = merged(Kind.GROUP, "", group, rest[-1])
    return Expr(value.op, value.args, value.name, Span(whole.start, whole.end), value.style), end
