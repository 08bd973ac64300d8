"""What encloses: brackets of every shape, fractions, roots, matrices and cases."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.latex import vocabulary as v
from derive.latex.grammar import derivatives, dots, integrals, lexicon, sums, symbols
from derive.latex.grammar.atoms import Place, arrange
from derive.latex.grammar.tree import Parsed, at, base_span, node, operator, symbols_in
from derive.latex.tokens import Kind, ReadError, Token, Tokens, has_mark, spelled, split, split_at
from derive.model.expr import ONE, TRUE, TWO, ZERO, Expr, Op, function, relation

if TYPE_CHECKING:
    from derive.latex.grammar.parser import Parser

_ENCLOSED = {"||": "abs", "⌊⌋": "floor", "⌈⌉": "ceil"}
_NORMS = {"": "", "2": "2", "F": "F", "1": "1", "∞": "∞", "Fro": "F", "fro": "F"}
_INTERVALS = {"[]": "[]", "[)": "[)", "(]": "(]", "][": "()", "]]": "(]", "[[": "[)"}
_OTHERWISE = v.words("otherwise else elsewhere o.w. o.w o/w sinon sonst")
_IF = v.words("if for when whenever where si pour falls für wenn")
_PARITIES = {"even": ZERO, "is even": ZERO, "odd": ONE, "is odd": ONE}


def group(p: Parser, tokens: Tokens, start: int) -> Parsed:
    token = tokens[start]
    if token.is_group(".|") or (token.is_group("[]", "()") and _has_bounds(token)):
        if not token.sub:
            raise ReadError("the bar has nothing to evaluate at", token.start)
        return integrals.evaluation(p, p.expression(token.inside, token), [token]), start + 1
    span = base_span(token)
    bare = token._replace(start=span.start, end=span.end)
    if token.is_group("‖‖") or (token.is_group("||") and spelled(token.sub) in ("1", "2", "F")):
        value, token = _norm(p, bare), token._replace(sub=())
    elif token.kind is Kind.COMMAND:
        value = _command(p, bare)
    elif token.kind is Kind.TABLE:
        value = _cases(p, bare) if token.text.endswith("cases") else _matrix(p, bare)
    else:
        value = _bracketed(p, bare)
    if value.op is Op.DERIVATIVE and token.sub and token.kind is Kind.GROUP:
        value, token = (
            operator("∂ at constant", (value, *symbols_in(token.sub)), [token]),
            token._replace(sub=()),
        )
    value = symbols.scripted(p, value, token, [token])
    argument = at(tokens, start + 1)
    if argument.is_group("()") and token.kind is Kind.GROUP and _is_function(p, value):
        return operator(
            "apply",
            (value, p.expression(argument.inside, argument), *sums.annotations(p, argument)),
            [token, argument],
        ), start + 2
    return value, start + 1


def _has_bounds(token: Token) -> bool:
    """[F]ₐᵇ and (f)_{x=0}, but not the square of an entry, (Ax)ᵢ²."""
    if has_mark(token.sub, "="):
        return not has_mark(token.inside, ",") and not (
            token.sup and token.sub[0].text in "ijkn" and token.text == "()"
        )
    is_entry = all(each.text in lexicon.INDEX_LETTERS or each.mark == "," for each in token.sub)
    return (
        bool(token.sub and token.sup)
        and token.text == "[]"
        and not is_entry
        and spelled(token.sub) != "+"
    )


def _is_function(p: Parser, value: Expr) -> bool:
    """As f + g is in (f + g)(x)."""
    if value.op is Op.SYMBOL:
        return (
            value.name.rstrip("'") in p.names.functions | {"f", "g"}
            and value.name not in p.names.values
        )
    if value.op is Op.OPERATOR and value.name in ("∘", "∗"):
        return True
    is_built = value.op in (Op.ADD, Op.MUL, Op.DIV, Op.NEG) or (
        value.op is Op.OPERATOR and value.name == "'"
    )
    return (
        is_built
        and all(_is_function(p, arg) or arg.op is Op.NUMBER for arg in value.args)
        and bool(value.unknowns)
    )


def _command(p: Parser, token: Token) -> Expr:
    if token.text == "frac" and derivatives.is_quotient(p, *token.parts):
        return derivatives.quotient(p, token.parts[0], token.parts[1], [token])
    first = p.expression(token.inside, token)
    match token.text:
        case "frac":
            return node(Op.DIV, (first, p.expression(token.parts[1], token)), [token])
        case "binom":
            return node(
                Op.FUNCTION, (first, p.expression(token.parts[1], token)), [token], "binomial"
            )
        case "sqrt":
            return node(
                Op.ROOT,
                (first, p.expression(token.parts[1], token) if token.parts[1] else TWO),
                [token],
            )
        case "product":
            return first
        case v.BAR if p.names.imaginary or not p.names.complex.isdisjoint(first.unknowns):
            return node(Op.FUNCTION, [first], [token], "conjugate")
    return operator("◌" + token.text, [first], [token])


def _norm(p: Parser, token: Token) -> Expr:
    inside = p.expression(token.inside, token)
    if spelled(token.sub) in _NORMS:
        return node(Op.NORM, [inside], [token], _NORMS[spelled(token.sub)])
    return operator("norm", (inside, *sums.annotations(p, token._replace(sup=()))), [token])


def _bracketed(p: Parser, token: Token) -> Expr:
    brackets, inside = token.text, token.inside
    if brackets == "{}" and (
        not inside or has_mark(inside, ",|:") or not has_mark(inside[1:], v.SIGNS)
    ):
        if (members := _set(p, token)) is not None:
            return members
    if brackets == "⟨⟩":
        items = [p.expression(piece, token) for piece in split_at(inside, ",", "|")]
        is_inner = len(items) == 2 and not has_mark(inside, "|") and not token.sub
        return node(Op.INNER, items, [token]) if is_inner else operator("⟨⟩", items, [token])
    value = p.expression(inside, token)
    is_list = value.op is Op.TUPLE and has_mark(inside, ",;")
    if (
        brackets == "||"
        and len(inside) == 1
        and inside[0].is_group("||")
        and not inside[0].scripted
    ):
        return node(Op.NORM, value.args, [token])
    if brackets in _ENCLOSED:
        return node(Op.FUNCTION, [value], [token], _ENCLOSED[brackets])
    if (
        is_list
        and len(value.args) == 2
        and brackets in _INTERVALS
        and spelled(token.sup) not in ("T", "⊤")
    ):
        return node(Op.INTERVAL, value.args, [token], _INTERVALS[brackets])
    if brackets in ("[]", "⟦⟧") and value.op is Op.RELATION:
        return node(Op.INDICATOR, [value], [token])
    if brackets and v.CLOSERS.get(brackets[0]) != brackets[1:]:
        if not set(brackets) <= set("()[]{}"):
            return operator(brackets, [value], [token])
        p.choices.note(f"a {brackets[0]} is closed by a {brackets[1]}")
    return node(Op.TUPLE, value.args, [token]) if is_list else value


def _set(p: Parser, token: Token) -> Expr | None:
    """None where the braces only group."""
    pieces = split_at(token.inside, "|", ":")
    if len(pieces) > 1:
        return operator("{|}", [p.expression(piece, token) for piece in pieces], [token])
    if (
        len(token.inside) > 1
        and not has_mark(token.inside, ",")
        and token.inside[0].mark not in v.SIGNS
    ):
        return None
    members = [p.expression(piece, token) for piece in split_at(token.inside, ",") if token.inside]
    if (ends := dots.counted(members)) is not None:
        return node(Op.RANGE, ends, [token])
    signed = [
        each
        for member in members
        for each in ((member.args[0], -member.args[0]) if member.op is Op.PLUS_MINUS else (member,))
    ]
    return node(Op.SET, signed, [token])


def _rows(token: Token) -> list[Tokens]:
    kept = [each for each in token.inside if each.kind is not Kind.LABEL]
    return [row for row in split_at(kept, v.ROW) if row]


def _cell(p: Parser, tokens: Tokens, table: Token) -> Expr:
    while tokens and tokens[-1].mark in (",", ".", ";", ":"):
        tokens = tokens[:-1]
    return p.expression(arrange(tokens, p.scope, Place.LIST), table)


def _matrix(p: Parser, token: Token) -> Expr:
    if not token.text.endswith(("matrix", "array")):
        raise ReadError(f"the environment {token.text} is not read here", token.start)
    rows = [
        node(
            Op.TUPLE,
            [_cell(p, cell, token) if cell else Expr(Op.DOTS) for cell in split_at(row, "&")],
            row,
        )
        for row in _rows(token)
    ]
    if not rows:
        raise ReadError("the matrix is empty", token.start)
    matrix = node(Op.MATRIX, rows, [token])
    if len({len(row.args) for row in rows}) > 1 and not matrix.has(Op.DOTS):
        raise ReadError("the rows of this matrix differ in length", token.start)
    if token.text == "Vmatrix":
        return node(Op.NORM, [matrix], [token])
    return node(Op.DET, [matrix], [token]) if token.text == "vmatrix" else matrix


def _cases(p: Parser, token: Token) -> Expr:
    branches = []
    for row in _rows(token):
        cut = next(
            (index for index, each in enumerate(row) if index and _starts_condition(each)), None
        )
        if cut is None:
            raise ReadError("this case has no condition", row[0].start)
        value = [each for each in row[:cut] if each.mark != "&"]
        condition = [each for each in row[cut:] if each.mark != "&"]
        branches += [_cell(p, value, token), _condition(p, condition, token)]
    if not branches:
        raise ReadError("there are no cases", token.start)
    return node(Op.CASES, branches, [token])


def _starts_condition(token: Token) -> bool:
    first = token.text.strip(" ,;").lower().partition(" ")[0]
    return token.mark == "&" or (token.kind in (Kind.TEXT, Kind.WORD) and first in _IF | _OTHERWISE)


def _condition(p: Parser, tokens: Tokens, table: Token) -> Expr:
    kept = [each for each in tokens if each.text.strip(" ,:").lower() not in _IF]
    kept = kept[1:] if kept and kept[0].mark in (",", ":", ";") else kept
    if spelled(kept).strip(" ,.").lower() in _OTHERWISE:
        return TRUE
    pieces, words = split(
        kept, lambda each: each.kind is Kind.TEXT and each.text.strip() not in ("and", "or")
    )
    if not words:
        return _cell(p, kept, table)
    if (parity := _PARITIES.get(words[0].text.strip(" ,."))) and pieces[0] and len(words) == 1:
        return relation(function("mod", _cell(p, pieces[0], table), TWO), "=", parity)
    return operator(spelled(kept).strip(), symbols_in(kept), kept)
