"""What cannot be read becomes an opaque node, so that the rest of its side still is.

The node is an OPERATOR with the style `unread`. Its name is its normalised text, and its operands
are the letters in that text, on any of which it may depend.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.expr.tree import Expr, Op
from derive.latex import vocabulary as v
from derive.latex.grammar import calls, dirac
from derive.latex.grammar.scripts import raised, scripted
from derive.latex.grammar.tree import Parsed, at, node, symbols_in, without_power
from derive.latex.tokens import UNREAD, Kind, Token, Tokens, has_mark, normalised

if TYPE_CHECKING:
    from derive.latex.grammar.parser import Parser


def opaque(tokens: Tokens, style: str = UNREAD) -> Expr:
    return node(Op.OPERATOR, symbols_in(tokens), tokens, normalised(tokens), style)


def unknown(p: Parser, tokens: Tokens, start: int) -> Parsed:
    """An unknown command is taken for one symbol, or for the name of a function."""
    token, group = tokens[start], at(tokens, start + 1)
    if token.kind is Kind.OPAQUE and not token.sub and (vector := dirac.as_vectors(p, token)):
        return scripted(p, vector, token, [token]), start + 1
    style = UNREAD if token.kind is Kind.UNKNOWN else ""
    if has_mark(token.sub, v.RELATIONS):  # as under a sum, so what is over it is no power
        return opaque([token], style), start + 1
    value = opaque([without_power(token)._replace(sup=(), primes=0)], style)
    if not _is_called(p, token, group):
        return scripted(p, value, token._replace(sub=()), [token]), start + 1
    written = [token, group]
    items = [item for side in calls.arguments(p, group) for item in side]
    name = normalised([token._replace(sup=())]) + ("(|)" if has_mark(group.inside, "|") else "()")
    call = node(Op.OPERATOR, (*value.args, *items), [token, without_power(group)], name, style)
    return scripted(p, raised(p, call, token.sup, written), group, written), start + 2


def _is_called(p: Parser, token: Token, group: Token) -> bool:
    if not group.is_group("()", "[]") or not group.inside:
        return False
    if has_mark(group.inside, {*v.RELATIONS, ",", ";", "|"}):
        return True
    if not token.text:
        return token.kind is Kind.OPAQUE and token.inside[0].mark in ("^", "_")
    usual = not (token.sup or token.primes or group.scripted)
    notes = f"{token.text}(…) is read as a call", f"{token.text}(…) is read as a product"
    return p.choices.either("call", usual, *notes, about=token.text)
