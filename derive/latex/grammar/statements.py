"""All that binds more loosely than + and −: logic, lists, relations and operations on sets."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.expr.tree import Expr, Op
from derive.latex import vocabulary as v
from derive.latex.grammar.tree import node, operator, unexpected
from derive.latex.tokens import Kind, Token, Tokens, has_mark, split

if TYPE_CHECKING:
    from derive.latex.grammar.parser import Parser

_COMPARISONS = v.RELATIONS | v.FOREIGN_RELATIONS
_LOGIC = {
    "⇔": Op.IFF,
    "⇒": Op.IMPLIES,
    "⇐": Op.IMPLIES,
    "∨": Op.OR,
    "or": Op.OR,
    "∧": Op.AND,
    "and": Op.AND,
}
_LEVELS = (
    {"⇔"},
    {"⇒", "⇐"},
    {"∨", "or"},
    {"∧", "and"},
    {",", ";"},
    _COMPARISONS,
    {":"},
    v.SET_OPERATIONS,
    {"mod"},
)
_LOOSE = frozenset().union(*_LEVELS, {"¬"})


def _joint(token: Token) -> str:
    """A mark or a word; the name of an environment may spell a mark, and is none."""
    return token.text if token.text.isalpha() else token.mark


def statement(p: Parser, tokens: Tokens) -> Expr:
    present = _LOOSE.intersection(map(_joint, tokens))
    if not present:
        return _conditional(p, tokens) if has_mark(tokens, "|") else p.sum(tokens)
    level = next((level for level in _LEVELS if not present.isdisjoint(level)), set())
    if tokens[0].mark == "¬" and level.isdisjoint((*_LOGIC, ",")):
        if tokens[1:2] and tokens[1].mark == "¬":
            raise unexpected(tokens[1])
        return node(Op.NOT, [p.expression(tokens[1:], tokens[0])], tokens)
    if tokens[0].text == "mod" and len(tokens) > 1:  # (mod 10), as \pmod writes it
        return operator("modulo", [p.expression(tokens[1:], tokens[0])], tokens)
    if not level:
        return p.sum(tokens)
    pieces, signs = split(tokens, lambda token: _joint(token) in level)
    if "," in level and not present.isdisjoint(_COMPARISONS):
        return _conjunction(p, pieces, signs, tokens)
    if level is _COMPARISONS:
        return _chain(p, pieces, signs, tokens)
    items = [
        p.expression(piece, sign) for piece, sign in zip(pieces, [*signs, signs[-1]], strict=True)
    ]
    name = signs[0].text
    if "," in level:
        return node(Op.TUPLE, items, tokens)
    if (
        name in ("∧", "∨")
        and not any(item.has(Op.RELATION, Op.NOT) for item in items)
        and _is_exterior(items)
    ):
        return operator(name, items, tokens)
    if name in _LOGIC:
        if len(items) > 2 and name in v.ARROWS:
            raise unexpected(signs[1])
        return node(_LOGIC[name], items[::-1] if name == "⇐" else items, tokens)
    note = "the colon is read as a division"
    if name == ":" and len(items) == 2 and p.choices.pick("ratio", note, about="all"):
        return node(Op.DIV, items, tokens, style="/")
    if name == "mod" and len(items) == 2:
        return node(Op.FUNCTION, items, tokens, "mod")
    return operator("".join(dict.fromkeys(sign.text for sign in signs)), items, tokens)


def _is_exterior(items: list[Expr]) -> bool:
    """Whether a wedge stands between vectors or forms, whose order matters."""
    return any(
        v.is_bold(key) or (key[0] == "d" and key[1:]) for item in items for key in item.unknowns
    )


def _conditional(p: Parser, tokens: Tokens) -> Expr:
    """X | Z, as on the left of ∼; a bar with a subscript evaluates instead."""
    pieces, bars = split(tokens, lambda token: token.mark == "|" and not token.sub)
    if len(bars) != 1 or not all(pieces):
        return p.sum(tokens)
    return operator("|", map(p.sum, pieces), tokens)


def _regrouped(pieces: list[Tokens], commas: list[Token]) -> list[Tokens]:
    """Regroup `x, y > 0, i = 1, 2` so that each piece holds one statement."""
    statements: list[list[Token]] = []
    waiting: list[Token] = []
    last = max(index for index, piece in enumerate(pieces) if has_mark(piece, _COMPARISONS))
    for index, piece in enumerate(pieces):
        comma = [commas[index - 1]] if index else []
        if index > last:
            statements[-1] += [*comma, *piece]
        elif has_mark(piece, _COMPARISONS):
            statements.append([*waiting, *comma, *piece] if waiting else list(piece))
            waiting = []
        else:
            waiting += [*comma, *piece] if waiting else piece
    return list(statements)


def _conjunction(p: Parser, pieces: list[Tokens], commas: list[Token], tokens: Tokens) -> Expr:
    claims = [
        _chain(p, *split(claim, lambda token: token.mark in _COMPARISONS), claim)
        for claim in _regrouped(pieces, commas)
    ]
    return claims[0] if len(claims) == 1 else node(Op.AND, claims, tokens)


def _chain(p: Parser, pieces: list[Tokens], signs: list[Token], tokens: Tokens) -> Expr:
    if signs[0].text == "⊥":
        return _independence(p, [piece for piece in pieces if piece], signs[0], tokens)
    sides = [
        p.expression(piece, sign) for piece, sign in zip(pieces, [*signs, signs[-1]], strict=True)
    ]
    links = [
        _relation(sides[index], sign, sides[index + 1], [*pieces[index], *pieces[index + 1]])
        for index, sign in enumerate(signs)
    ]
    return links[0] if len(links) == 1 else node(Op.AND, links, tokens)


def _relation(left: Expr, sign: Token, right: Expr, tokens: Tokens) -> Expr:
    if sign.kind is Kind.MARK and sign.text in v.FOREIGN_RELATIONS:
        return operator(sign.text, (left, right), tokens)
    if sign.text in ("∈", "∉"):
        right = as_set(right)
    return node(Op.RELATION, (left, right), tokens, "=" if sign.text == "≔" else sign.text)


def as_set(value: Expr) -> Expr:
    """Where a set is wanted, (a, b) is an interval."""
    if value.op is Op.TUPLE and len(value.args) == 2:
        return Expr(Op.INTERVAL, value.args, "()", value.span)
    return value


def _independence(p: Parser, pieces: list[Tokens], sign: Token, tokens: Tokens) -> Expr:
    if len(pieces) < 2:
        raise unexpected(sign)
    *others, last = pieces
    (final, *given), _ = split(last, lambda token: token.mark == "|")
    quantities = [p.expression(piece, sign) for piece in (*others, final, *given)]
    return operator("⊥|", quantities, tokens) if given else node(Op.INDEPENDENT, quantities, tokens)
