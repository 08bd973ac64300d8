"""A letter and its scripts: which are part of its name, which are indices, and which act on it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import re
from typing import NamedTuple

from derive.latex import vocabulary as v
from derive.latex.grammar import lexicon, vectors
from derive.latex.grammar.tree import base_span, node, operator, symbols_in
from derive.latex.tokens import Kind, Token, Tokens, has_mark, spelled, split_at, walk
from derive.model.expr import INFINITY, ONE, PI, UNSTATED, ZERO, Expr, Op, Span, number

if TYPE_CHECKING:
    from derive.latex.grammar.parser import Parser

_STARS = ("*", "∗", "**")
_TWO_DIGITS = re.compile("[1-4][1-4]|0[0-4]")
_ALWAYS = {"∞": "∞", "ⅇ": "e", "ⅈ": "i"} | {name: name for name in lexicon.SETS}


class Head(NamedTuple):
    name: str  # with its labels, and a ^ if it is indexed from above
    indices: tuple[Expr, ...]
    power: Tokens  # what is left of the superscript
    opaque: bool = False  # its subscript depends on the indices in a way that is not known

    @property
    def key(self) -> str:
        return self.name + "_" * bool(self.indices)


def head_of(p: Parser, token: Token) -> Head:
    if not token.scripted:
        return Head(token.text, (), ())
    if id(token) not in p.heads:  # once only, as reading a subscript may ask questions
        p.heads[id(token)] = token, _head(p, token)
    return p.heads[id(token)][1]


def _head(p: Parser, token: Token) -> Head:
    name, above, power = _superscript(p, token)
    label = spelled(token.sub)
    if not label:
        return Head(name, above, power)
    whole = f"{name}_{label}"
    if whole in p.names.whole or whole.replace(",", "") in p.names.whole:
        return Head(whole.replace(",", ""), above, power)
    indices, labels = list(above), []
    for piece in split_at(token.sub, ",", ";"):
        if (read := subscript(p, piece, token)) is not None:
            indices += read
        elif any(p.scope.is_index(each.name) for each in symbols_in(piece)) and not _is_word(piece):
            return Head(whole, (*above, *symbols_in(token.sub)), power, opaque=True)
        else:
            labels.append(spelled(piece))
    return Head(f"{name}_{','.join(labels)}" if labels else name, tuple(indices), power)


def _is_word(piece: Tokens) -> bool:
    return all(
        token.kind is not Kind.MARK and not token.parts and not token.scripted for token in piece
    )


def subscript(p: Parser, piece: Tokens, owner: Token) -> list[Expr] | None:
    """The indices that one item of a subscript holds; None if it is a label."""
    if not piece or any(token.kind is Kind.WORD for token in piece):
        return None
    letters = [token.text for token in piece if token.kind is Kind.LETTER]
    if any(token.mark or token.parts for token in piece):
        marks = {token.mark for token in walk(piece)} - {""}
        is_arithmetic = marks <= {"+", "-", "/", "·", "×"} and not piece[-1].mark
        is_index = any(p.scope.is_index(each.name) for each in symbols_in(piece))
        return [p.sum(piece)] if is_arithmetic and (is_index or not symbols_in(piece)) else None
    if not _are_indices(p, letters):
        return None
    if len(piece) == 1 and _TWO_DIGITS.fullmatch(digits := piece[0].text):
        if not p.choices.pick("indices", "two digits are read as one index", about="digits"):
            start = piece[0].start
            is_written = piece[0].end == start + 2
            spans = [
                Span(start + at, start + at + 1) if is_written else base_span(piece[0])
                for at in (0, 1)
            ]
            return [
                Expr(Op.NUMBER, (), digit, span) for digit, span in zip(digits, spans, strict=True)
            ]
    if len(piece) == 2 and piece[0].kind is Kind.NUMBER and piece[0].text not in ("0", "1"):
        usual = piece[1].text in "nk" and owner.text.islower()
        notes = f"{spelled(piece)} is read as one index", f"{spelled(piece)} is read as two indices"
        if p.choices.either("indices", usual, *notes, about=spelled(piece)):
            return [p.sum(piece)]
    return [_index(p, token) for token in piece]


def _are_indices(p: Parser, letters: list[str]) -> bool:
    bound = [letter in p.scope.bound for letter in letters]
    if all(bound):
        return True
    if "".join(letters) in lexicon.LABEL_WORDS or (
        len(letters) > 2 and not set(letters) <= set("ijkl")
    ):
        return False
    return any(bound) or all(p.scope.is_index(letter) for letter in letters)


def _index(p: Parser, token: Token) -> Expr:
    if token.kind is Kind.LETTER and not token.scripted:
        return node(Op.SYMBOL, (), [token], token.text)
    return p.sum([token])


def _superscript(p: Parser, token: Token) -> tuple[str, tuple[Expr, ...], Tokens]:
    name, power = token.text, token.sup
    if not power or name in ("e", "ⅇ") or name in lexicon.SETS:
        return name, (), power
    first = power[0]
    if first.mark in _STARS and name not in p.names.complex:
        return name + first.text.replace("∗", "*"), (), power[1:]
    is_label = first.kind is Kind.WORD and first.text not in lexicon.PREFIXES
    if len(power) == 1 and (is_label or first.mark in ("+", "-") or first.text in ("min", "max")):
        return f"{name}^{spelled(power)}", (), ()
    is_alone = len(power) == 1 or (len(power) == 2 and power[1].text in ("2", "T", "⊤"))
    if first.is_group("()", "[]", "⟨⟩") and is_alone and first.inside:
        if first.inside[0].kind is Kind.WORD or spelled(first.inside) in ("old", "new"):
            return f"{name}^{spelled(first.inside)}", (), power[1:] or first.sup
        if _is_counter(p, first.inside, name):
            items = split_at(first.inside, ",")
            return (
                name + "^",
                tuple(p.expression(item, first) for item in items),
                power[1:] or first.sup,
            )
    is_dummy = (
        len(power) == 1
        and first.kind is Kind.LETTER
        and first.text in "ijlμν"
        and not first.scripted
    )
    if is_dummy and name not in p.names.values:
        notes = (
            f"{name}^{first.text} is read as a member of a family",
            f"{name}^{first.text} is read as a power",
        )
        if p.choices.either("upper index", name + "^_" in p.names.values, *notes, about="all"):
            return name + "^", (_index(p, first),), ()
    return name, (), power


def _is_counter(p: Parser, inside: Tokens, name: str) -> bool:
    """Whether a bracketed superscript counts examples, layers or steps, as in x⁽ⁱ⁾."""
    if len(inside) == 1 and inside[0].kind in (Kind.LETTER, Kind.NUMBER) or has_mark(inside, ","):
        return True
    is_shifted = [token.kind for token in inside] == [Kind.LETTER, Kind.MARK, Kind.NUMBER]
    if not is_shifted or inside[1].mark not in v.SIGNS:
        return False
    usual = name + "^_" in p.names.values or inside[0].text in "ijkltℓLτsr"
    notes = (
        f"the superscript of {name} is read as an index",
        f"the superscript of {name} is read as a power",
    )
    return p.choices.either("upper index", usual, *notes, about=name)


def value(p: Parser, token: Token, before_factor: bool) -> Expr:
    """A name that is not called."""
    if token.text in lexicon.SETS and token.scripted and (subset := _subset(p, token)):
        return subset
    head = head_of(p, token)
    span = base_span(token) if len(head.power) == len(token.sup) else Span(token.start, token.end)
    plain = _plain(p, head, token, span)
    if token.primes == 1 and _is_transposing(p, plain, before_factor):
        plain = Expr(Op.TRANSPOSE, (plain,), span=span)
    elif token.primes:
        op = Op.SYMBOL if plain.op is Op.CONSTANT else plain.op
        plain = Expr(op, plain.args, plain.name + "'" * token.primes, span)
    return raised(p, plain, head.power, [token])


def _plain(p: Parser, head: Head, token: Token, span: Span) -> Expr:
    name, indices = head.name, head.indices
    is_free = head.key not in p.names.values
    if head.opaque:
        return Expr(Op.OPERATOR, indices, name, span)
    if token.text in ("I", "𝐈", "𝕀", "𝟏", "𝟙") and is_free and (special := _unit(p, token, span)):
        return special
    if indices:
        if name == "δ" and len(indices) == 2 and is_free:
            return Expr(Op.FUNCTION, indices, "kronecker", span)
        return Expr(Op.MEMBER, indices, name.replace("ⅇ", "e"), span)
    if name in _ALWAYS or name == p.names.imaginary or (name in ("e", "π") and is_free):
        constant = "i" if name == p.names.imaginary else _ALWAYS.get(name, name)
        if name not in p.enclosing:
            return Expr(Op.CONSTANT, (), constant, span)
    unbarred = v.without_bar(name)
    if unbarred != name and unbarred in p.names.complex:
        return Expr(Op.FUNCTION, (Expr(Op.SYMBOL, (), unbarred, span),), "conjugate", span)
    return Expr(Op.SET, span=span) if name == "∅" else Expr(Op.SYMBOL, (), name, span)


def _unit(p: Parser, token: Token, span: Span) -> Expr | None:
    """The identity matrix, a column of ones, or an indicator with its condition below."""
    sub = token.sub
    condition = sub[0].inside if len(sub) == 1 and sub[0].kind is Kind.GROUP else sub
    if has_mark(condition, v.RELATIONS):
        return Expr(Op.INDICATOR, (p.expression(condition, token),), span=span)
    op = Op.ONES if token.text in ("𝟏", "𝟙") else Op.IDENTITY
    size = split_at(sub, "×")[0]
    if not sub:
        return None if token.text == "I" else Expr(op, (UNSTATED,), span=span)
    if f"{token.text}_{spelled(sub)}" in p.names.whole or size[0].kind is Kind.WORD:
        return None
    if token.text == "I":
        usual = size[0].text in "nmpdkqvNMPDK"
        notes = "I is read as the identity matrix", "I is read as an ordinary name"
        if size[0].text in "ij01" or not p.choices.either("identity", usual, *notes, about="I"):
            return None
    return Expr(op, (p.expression(size, token),), span=span)


def _subset(p: Parser, token: Token) -> Expr | None:
    """ℝ₊, ℕ₀ and the like, perhaps to a power."""
    marks = spelled(token.sub) or spelled(token.sup)
    is_strict = marks in (">0", "++", "*", "∗") or (
        marks == "+" and (not token.sub or token.text != "ℝ")
    )
    if not is_strict and marks not in ("+", "≥0", "0"):
        return None
    if token.text in ("ℕ", "ℤ") and marks + token.text not in ("*ℤ", "∗ℤ"):
        subset = node(Op.RANGE, (ONE if is_strict else ZERO, INFINITY), [token])
    elif token.text == "ℝ" and marks not in _STARS:
        subset = node(Op.INTERVAL, (ZERO, INFINITY), [token], "()" if is_strict else "[)")
    else:
        return operator(spelled([token]), (), [token])
    return raised(
        p,
        subset,
        token.sup if token.sub and token.sup[:1] and not token.sup[0].mark else (),
        [token],
    )


def _is_transposing(p: Parser, base: Expr, before_factor: bool) -> bool:
    if base.name + "'" in p.names.values:
        return False
    is_matrix = vectors.is_matrix(p, base)
    if not is_matrix and not (before_factor and base.name.isupper()):
        return False
    usual = is_matrix and before_factor or (base.key in p.names.matrices and base.name.isupper())
    notes = "a prime is read as a transpose", "a prime is read as part of a name"
    return p.choices.either("prime", usual, *notes, about="all")


def scripted(p: Parser, base: Expr, token: Token, written: Tokens) -> Expr:
    """Apply the scripts of `token` to something that is not a name."""
    if token.sub:
        pieces = [subscript(p, piece, token) for piece in split_at(token.sub, ",")]
        indices = [index for piece in pieces for index in piece or ()]
        if None in pieces or len(indices) > 2 or base.op in (Op.NUMBER, Op.TUPLE, Op.SET):
            base = operator("_" + spelled(token.sub), (base, *symbols_in(token.sub)), written)
        else:
            base = node(Op.ENTRY, (base, *indices), written)
    for _ in range(token.primes):
        base = _primed(p, base, written)
    return raised(p, base, token.sup, written)


def _primed(p: Parser, base: Expr, written: Tokens) -> Expr:
    if vectors.is_matrix(p, base) or base.op is Op.TUPLE:
        return node(Op.TRANSPOSE, [base], written)
    free = {key for key in base.unknowns if not key.endswith("()")}
    variables = [letter for letter in lexicon.DIFFERENTIATED if letter in free]
    if len(variables) != 1 or variables[0] not in "xtz" or any("'" in key for key in free):
        return operator("'", [base], written)
    return node(Op.DERIVATIVE, (base, Expr(Op.SYMBOL, name=variables[0])), written)


def raised(p: Parser, base: Expr, power: Tokens, written: Tokens) -> Expr:
    if not power:
        return base
    text = spelled(power)
    if _is_transpose(p, base, power[-1]) and text[:-1] in ("", "-", "-1"):
        inverse = node(Op.POW, (base, -ONE), written) if text[:-1] else base
        return node(Op.TRANSPOSE, [inverse], written)
    if text == "∘" and base.op is Op.NUMBER:
        return degrees(base, written)
    if text in _STARS and (p.names.imaginary or not p.names.complex.isdisjoint(base.unknowns)):
        if not vectors.is_matrix(p, base):
            return node(Op.FUNCTION, [base], written, "conjugate")
    if (
        power[-1].mark not in ("", "!", "%")
        or power[0].mark in v.TIMES
        or (text == "H" and vectors.is_matrix(p, base))
    ):
        return operator("^" + text, (base, *symbols_in(power)), written)
    return node(Op.POW, (base, p.expression(power, written[-1])), written)


def _is_transpose(p: Parser, base: Expr, mark: Token) -> bool:
    if mark.mark == "⊤":
        return True
    if mark.text not in ("T", "t", "𝐓") or mark.scripted or base.op in (Op.NUMBER, Op.CONSTANT):
        return False
    is_matrix = vectors.is_matrix(p, base)
    is_value = (
        mark.text in p.names.values
        or mark.text in p.scope.bound
        or mark.text in p.scope.lone_letters
    )
    if mark.text == "t":
        return (
            is_matrix
            and not is_value
            and bool(p.choices.pick("transpose", "ᵗ is read as a transpose", about="t"))
        )
    if is_matrix or not is_value:
        return True
    usual = base.name not in tuple("γβρλδ")
    return p.choices.either(
        "transpose", usual, "ᵀ is read as a transpose", "ᵀ is read as a power", about="T"
    )


def degrees(angle: Expr, written: Tokens) -> Expr:
    return node(Op.MUL, (angle, PI / number(180)), written)
