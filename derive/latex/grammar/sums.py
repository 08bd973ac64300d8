"""Sums, products and limits: what they bind, what they range over, and how far they reach."""

from __future__ import annotations

from typing import TYPE_CHECKING

from typing import NamedTuple

from derive.latex import vocabulary as v
from derive.latex.grammar import lexicon
from derive.latex.grammar.statements import as_set
from derive.latex.grammar.tree import (
    Parsed,
    at,
    binder,
    is_big,
    mentions,
    node,
    operator,
    symbols_in,
    term_end,
)
from derive.latex.tokens import (
    Kind,
    ReadError,
    Token,
    Tokens,
    has_mark,
    spelled,
    split,
    split_at,
    walk,
)
from derive.model.expr import INFINITY, ONE, TRUE, UNSTATED, ZERO, Expr, Op

if TYPE_CHECKING:
    from derive.latex.grammar.parser import Parser

_OPS = {"∑": Op.SUM, "∏": Op.PRODUCT}


class _Bounds(NamedTuple):
    ranges: dict[Expr, Expr]  # outermost first
    conditions: list[Expr]


def annotations(p: Parser, token: Token) -> list[Expr]:
    """The scripts of an operator whose meaning is not known, as its further operands."""
    return [_annotation(p, script, token) for script in (token.sub, token.sup) if script]


def _annotation(p: Parser, script: Tokens, token: Token) -> Expr:
    if script[0].mark not in ("", "-") or script[-1].mark or has_mark(script, (v.ROW, "|")):
        return operator(spelled(script), symbols_in(script), script)
    return p.expression(script, token)


def big_operator(p: Parser, tokens: Tokens, start: int) -> Parsed:
    token = tokens[start]
    end = term_end(tokens, start + 1)
    bounds = _bounds(p, token, tokens[start + 1 : end]) if token.text in _OPS else None
    if bounds is None:
        body = p.expression(tokens[start + 1 : end], token)
        return operator(token.text, (body, *annotations(p, token)), tokens[start:end]), end
    letters = [index.name.rstrip("'") for index in bounds.ranges]
    op = _OPS[token.text]
    end = (_sum_reach if op is Op.SUM else _product_reach)(p, tokens, start, letters)
    p.enclosing += letters
    body = p.expression(tokens[start + 1 : end], token)
    del p.enclosing[-len(letters) :]
    written = tokens[start:end]
    if bounds.conditions:
        condition = (
            bounds.conditions[0]
            if len(bounds.conditions) == 1
            else Expr(Op.AND, tuple(bounds.conditions))
        )
        body = Expr(
            Op.CASES, (body, condition, ZERO if op is Op.SUM else ONE, TRUE), span=body.span
        )
    for index, over in reversed(bounds.ranges.items()):
        body = binder(op, body, index, over, written)
    return body, end


def _sum_reach(p: Parser, tokens: Tokens, start: int, letters: list[str]) -> int:
    """Over later terms as far as the last that uses the index, up to one that binds it again."""
    own = usual = end = term_end(tokens, start + 1)
    while at(tokens, end).mark in v.SIGNS:
        term = tokens[end : (following := term_end(tokens, end))]
        if any(
            is_big(each) and (not each.sub or mentions(each.sub, letters)) for each in walk(term)
        ):
            break
        end = following
        usual = end if mentions(term, letters) else usual
    is_bracketed = (
        own == start + 2 and tokens[start + 1].kind is Kind.GROUP and not tokens[start + 1].scripted
    )
    if usual == own:
        return own
    if is_bracketed and tokens[start + 1].text and has_mark(tokens[start + 1].inside[1:], v.SIGNS):
        return p.choices.extent("sum", own, (usual, "the sum reaches past its bracket"))
    others = (own, "the sum takes only its first term"), (end, "the sum takes every later term")
    return p.choices.extent("sum", usual, *others)


def _product_reach(p: Parser, tokens: Tokens, start: int, letters: list[str]) -> int:
    """Over its term, but not over a later product or dot after which the index is not used."""
    end = usual = term_end(tokens, start + 1)
    used = (
        next((at for at in range(end - 1, start, -1) if mentions([tokens[at]], letters)), end - 1)
        + 1
    )
    for index in range(start + 2, end):
        token = tokens[index]
        rebinds = (
            token.mark == "∏" and mentions(token.sub, letters) and spelled(token.sub)[0] in letters
        )
        if rebinds or (index >= used and (is_big(token) or token.mark in ("·", "×", "/"))):
            usual = index - (tokens[index - 1].mark in v.TIMES)
            break
    if at(tokens, used).kind is Kind.GROUP or at(tokens, used).mark == "!":
        used += 1
    others = (
        (min(used, usual), "the product stops where its index does"),
        (end, "the product takes the whole term"),
    )
    return p.choices.extent("product", usual, *others)


def _bounds(p: Parser, token: Token, body: Tokens) -> _Bounds | None:
    """None if what is bound cannot be told."""
    high = p.expression(token.sup, token) if token.sup else UNSTATED
    if not any(each.kind is Kind.LETTER and each.text != "∞" for each in token.sub):
        index = _guessed_index(p, body)
        if index is None or any(each.kind is Kind.WORD for each in token.sub):
            return None
        return _Bounds(
            {index: _range(p.expression(token.sub, token) if token.sub else UNSTATED, high)}, []
        )
    if any(each.kind is Kind.WORD for each in token.sub) or token.primes:
        return None
    bounds = _Bounds({}, [])
    waiting: list[Expr] = []
    for piece in split_at(token.sub, ",", ";", ":", "|", v.ROW):
        sides, signs = split(piece, lambda each: each.mark in v.RELATIONS)
        if not signs and all(each.kind is Kind.LETTER for each in piece):
            waiting += [_variable(p, [each]) for each in piece]
        elif not signs or not all(sides):
            return None
        else:
            values = [_variable(p, side) for side in sides]
            _constrain(p, bounds, waiting, values, [sign.text for sign in signs], high, piece)
            waiting = []
    bounds.ranges.update(dict.fromkeys(waiting, _range(UNSTATED, high)))
    return bounds if bounds.ranges else None


def _variable(p: Parser, tokens: Tokens) -> Expr:
    """A lone letter here is never a constant: an index may be called e or i."""
    if len(tokens) == 1 and tokens[0].text in ("e", p.names.imaginary) and not tokens[0].scripted:
        return node(Op.SYMBOL, (), tokens, tokens[0].text)
    return p.expression(tokens, tokens[0])


def _range(low: Expr, high: Expr) -> Expr:
    return UNSTATED if low is high is UNSTATED else Expr(Op.RANGE, (low, high))


def _constrain(
    p: Parser,
    bounds: _Bounds,
    waiting: list[Expr],
    values: list[Expr],
    signs: list[str],
    high: Expr,
    written: Tokens,
) -> None:
    """Take in one statement under a sum: it gives new indices their range, or is a condition."""
    ranges, first = bounds.ranges, values[0]
    is_new = first not in ranges and first not in waiting and first.op in (Op.SYMBOL, Op.MEMBER)
    if is_new and first.op is Op.MEMBER and signs != ["∈"] and (ranges or waiting):
        is_new = False
    if is_new and signs in (["="], ["∈"]):
        over = _range(values[1], high) if signs == ["="] else as_set(values[1])
        ranges.update(dict.fromkeys((*waiting, first), over))
        return
    if len(values) > 2 and set(signs) <= {"<", "≤"} and not ranges and not waiting:
        top = values[-1] - 1 if signs[-1] == "<" else values[-1]
        for below, sign, index in zip(values, signs, values[1:-1], strict=False):
            ranges[index] = _range(below + 1 if sign == "<" else below, top)
        return
    ranges.update(dict.fromkeys(waiting, _range(UNSTATED, high)))
    if not ranges and is_new and signs in ([">"], ["≥"]) and values[1].rational is not None:
        ranges[first] = _range(
            values[1] + 1 if signs == [">"] else values[1], INFINITY if high is UNSTATED else high
        )
        return
    if not ranges:
        ranges.update(dict.fromkeys(_new_indices(p, values), _range(UNSTATED, high)))
    for left, sign, right in zip(values, signs, values[1:], strict=False):
        bounds.conditions.append(node(Op.RELATION, (left, right), written, sign))


def _new_indices(p: Parser, values: list[Expr]) -> list[Expr]:
    """Under i < j or j ≠ i, one letter is bound, or both."""
    free = [each for each in values if each.op is Op.SYMBOL and each.name not in p.enclosing]
    if values[0].op is not Op.SYMBOL:
        return []
    if len(free) < 2 or free[1].name not in lexicon.INDEX_LETTERS:
        return free[:1]
    notes = "the sum is over both indices", "the sum is over its first index only"
    usual = free[0].name < free[1].name and free[1].name in "jkl"
    return free[:2] if p.choices.either("indices of a sum", usual, *notes) else free[:1]


def _guessed_index(p: Parser, body: Tokens) -> Expr | None:
    """The one index that the body of a bare Σ uses."""
    scripts = [
        script
        for token in walk(body)
        for script in (
            token.sub,
            token.sup if token.sup[:1] and token.sup[0].is_group("()") else (),
        )
    ]
    letters = {each.name for script in scripts for each in symbols_in(script)}
    free = [
        letter
        for letter in letters
        if letter in lexicon.INDEX_LETTERS and letter not in p.enclosing
    ]
    return Expr(Op.SYMBOL, name=free[0]) if len(free) == 1 else None


def limit(p: Parser, tokens: Tokens, start: int) -> Parsed:
    token = tokens[start]
    sides, arrows = split(token.sub, lambda each: each.mark in ("→", "↑", "↓"))
    if len(arrows) != 1 or not all(sides):
        end = term_end(tokens, start + 1)
        body = p.expression(tokens[start + 1 : end], token)
        return operator("lim", (body, *annotations(p, token)), tokens[start:end]), end
    end = _sum_reach(p, tokens, start, [each.name for each in symbols_in(sides[0])][-1:])
    point, side = _approach(sides[1], {"↑": "-", "↓": "+"}.get(arrows[0].text, ""))
    if not point:
        raise ReadError("the limit has no point", token.start)
    variable = p.expression(sides[0], token)
    if len(sides[0]) == 2 and sides[0][0].text in ("Δ", "δ"):
        variable = node(Op.SYMBOL, (), sides[0], spelled(sides[0]))
    body = p.expression(tokens[start + 1 : end], token)
    return binder(
        Op.LIMIT, body, variable, p.expression(point, token), tokens[start:end], side
    ), end


def _approach(point: Tokens, side: str) -> tuple[Tokens, str]:
    """0⁺, 0₊ and 0+ as a point and a side."""
    *rest, last = point
    if last.mark in ("+", "-"):
        return rest, last.mark
    if spelled(last.sup) in ("+", "-"):
        return [*rest, last._replace(sup=())], spelled(last.sup)
    if spelled(last.sub) in ("+", "-"):
        return [*rest, last._replace(sub=())], spelled(last.sub)
    return point, side
