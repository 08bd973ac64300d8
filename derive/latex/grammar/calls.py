"""A name before a bracket: a call, a probability, or a product."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.latex import vocabulary as v
from derive.latex.grammar import lexicon, symbols
from derive.latex.grammar.brackets import BARS
from derive.latex.grammar.symbols import Head, head_of
from derive.latex.grammar.tree import Parsed, at, ends_term, mentions, node, operator, symbols_in
from derive.latex.tokens import THIN, Kind, Token, Tokens, has_mark, spelled, split
from derive.model.expr import Expr, Op

if TYPE_CHECKING:
    from derive.latex.grammar.parser import Parser

_GIVEN = (*BARS, ";")
_SEPARATORS = (",", *_GIVEN)


def named(p: Parser, tokens: Tokens, start: int) -> Parsed:
    token = tokens[start]
    if not is_call(p, tokens, start):
        before_factor = not ends_term(tokens, start + 1) and tokens[start + 1].mark not in v.TIMES
        return symbols.value(p, token, before_factor), start + 1
    head, group, written = head_of(p, token), tokens[start + 1], tokens[start : start + 2]
    bare = [token, group._replace(end=group.base.end) if group.base else group]
    power = head.power
    if spelled(power) == "-1":
        head, power = head._replace(name=head.name + "⁻¹"), ()
    call = _special(p, head, bare) or _call(p, head, bare)
    return symbols.scripted(p, symbols.raised(p, call, power, written), group, written), start + 2


def is_call(p: Parser, tokens: Tokens, start: int) -> bool:
    token, group = tokens[start], at(tokens, start + 1)
    if (
        token.kind not in (Kind.LETTER, Kind.WORD)
        or group.kind is not Kind.GROUP
        or not group.inside
    ):
        return False
    inside = group.inside
    if token.text in lexicon.TRANSFORMS and group.text == "{}":
        return True
    is_listed = has_mark(inside, (*_SEPARATORS, *v.RELATIONS, *v.SET_OPERATIONS))
    is_probability = token.text in lexicon.MEASURES or token.text in lexicon.INDICATORS
    if group.text not in ("()", "[]") and not (
        group.text == "{}" and (is_listed or is_probability)
    ):
        return False
    head = head_of(p, token)
    is_function, is_value = head.key in p.names.functions, head.key in p.names.values
    if is_listed and not (is_value and group.sup):
        return True
    if is_function != is_value:
        return is_function
    if token.text in ("e", "ⅇ", "ⅈ", "π", p.names.imaginary) and not token.sub:
        return (
            token.text == "π"
            and _is_simple(inside)
            and _ask(p, head, token.text not in p.scope.lone_letters and inside[0].text in "θxs")
        )
    if token.kind is Kind.WORD and not token.text[-1].isdigit() and not is_value:
        return True
    is_plain_power = bool(head.power) and spelled(head.power) != "-1"
    if spelled(head.power) in ("T", "⊤") or (
        not token.sub and mentions(inside, [token.text]) and not _calls_itself(token, inside)
    ):
        return False
    if _is_simple(inside):
        usual = group.gap < THIN and not (inside[0].kind is Kind.NUMBER and is_plain_power)
        if usual and not is_value and not head.power and token.text not in p.scope.lone_letters:
            return _ask(p, head, True) if inside[0].kind is Kind.NUMBER or group.scripted else True
        return _ask(
            p,
            head,
            usual
            and token.text not in p.scope.lone_letters
            and not token.sub[1:]
            and (not head.power or _is_usual(token) or token.text == "σ"),
        )
    is_sum = has_mark(inside[1:], v.SIGNS)
    is_usual = (
        _is_usual(token)
        or bool(token.primes)
        or (
            not is_sum
            and not group.sup
            and not head.power
            and not head.indices
            and token.text in "pquvyσMUVSRQPHYX"
        )
    )
    is_lone = token.text in p.scope.lone_letters and not token.scripted
    return _ask(
        p,
        head,
        (is_usual or p.scope.is_called(token))
        and not is_lone
        and not is_plain_power
        and group.gap < THIN,
    )


def _is_usual(token: Token) -> bool:
    return (
        token.text in lexicon.FUNCTION_LETTERS
        or token.text in lexicon.ORDERS
        or token.text in "Γδ𝒩ℙ"
    )


def _calls_itself(token: Token, inside: Tokens) -> bool:
    return any(
        a.text == token.text and b.kind is Kind.GROUP
        for a, b in zip(inside, inside[1:], strict=False)
    )


def _is_simple(inside: Tokens) -> bool:
    """Whether nobody would bracket this only to multiply by it."""
    if len(inside) == 2 and inside[0].kind is Kind.LETTER and inside[1].is_group("()"):
        return _is_simple(inside[1].inside)
    return len(inside) == 1 and inside[0].kind in (Kind.LETTER, Kind.NUMBER, Kind.WORD, Kind.MARK)


def _ask(p: Parser, head: Head, usual: bool) -> bool:
    notes = f"{head.name}(…) is read as a call", f"{head.name}(…) is read as a product"
    return p.choices.either("call", usual, *notes, about=head.key)


def arguments(p: Parser, group: Token) -> tuple[list[Expr], list[Expr]]:
    """The items in a bracket: those before any bar, and those after it."""
    before, *after = split(group.inside, lambda token: token.mark in BARS)[0]
    return _items(p, before, group), [
        item for piece in after if piece for item in _items(p, piece, group)
    ]


def _items(p: Parser, tokens: Tokens, group: Token) -> list[Expr]:
    pieces = split(tokens, lambda token: token.mark in (",", ";"))[0]
    return [_item(p, piece, group) for piece in pieces]


def _item(p: Parser, tokens: Tokens, group: Token) -> Expr:
    if len(tokens) == 1 and tokens[0].mark in ("·", ".", "*"):
        return operator("·", (), tokens)
    if len(tokens) > 1 and any(token.kind is Kind.WORD and " " in token.text for token in tokens):
        return operator(spelled(tokens), symbols_in(tokens), tokens)
    return p.expression(tokens, group)


def _call(p: Parser, head: Head, written: Tokens) -> Expr:
    token, group = written
    items, given = arguments(p, group)
    primes = "'" * token.primes
    if head.opaque:
        return operator(head.name + primes, (*head.indices, *items, *given), written)
    name, indices = head.name, head.indices
    if (
        name.endswith("^")
        and name[:-1] in p.names.functions | {"f", "g"}
        and indices[0].name in tuple("123456")
    ):
        name, indices, primes = name[:-1], indices[1:], "'" * int(indices[0].name)
    if (
        all(index.op is Op.NUMBER for index in indices)
        and head.key not in p.names.functions
        and indices
    ):
        name, indices = f"{name}_{''.join(index.name for index in indices)}", ()
    if given:
        name += f"|{len(indices) + len(items)}"
    if indices:
        return node(
            Op.CALL, (*indices, *items, *given), written, f"{name}{primes}_", str(len(indices))
        )
    return node(Op.CALL, (*items, *given), written, name + primes)


def _special(p: Parser, head: Head, written: Tokens) -> Expr | None:
    """What a letter stands for by convention, unless the page has made it something else."""
    token, group = written
    letter, inside = token.text, group.inside
    is_own = head.key in p.names.functions
    is_event = has_mark(inside, (*v.RELATIONS, *v.SET_OPERATIONS))
    if head.name in ("D_KL", "𝔻_KL", "𝒟_KL") or (letter == "D" and has_mark(inside, "‖")):
        return operator("KL", [item for side in arguments(p, group) for item in side], written)
    if is_event and (letter in lexicon.INDICATORS or letter in ("I", "𝐈", "δ")):
        return node(Op.INDICATOR, [p.expression(inside, group)], written)
    if token.primes:
        return None
    if letter in lexicon.MEASURES and (not is_own or is_event or has_mark(inside, BARS)):
        return _probability(p, head, written)
    is_order = letter in lexicon.ORDERS or (letter == "δ" and not token.sub)
    is_transform = letter in lexicon.TRANSFORMS and group.text != "()"
    if is_transform or letter in lexicon.INDICATORS or (is_order and not is_own):
        return operator(head.name, (*head.indices, *_items(p, inside, group)), written)
    if head.name != letter or head.indices or has_mark(inside, _GIVEN):
        return None
    name = _SPECIAL_FUNCTIONS.get((letter, sum(each.mark == "," for each in inside) + 1))
    if name is None:
        return None
    usual = letter == "Γ" or (letter == "B" and not is_own)
    notes = (
        f"{letter} is read as the {name} function",
        f"{letter} is read as the author's own function",
    )
    if (usual and not is_own) or p.choices.either("special", usual, *notes, about=letter):
        return node(Op.FUNCTION, _items(p, inside, group), written, name)
    return None


_SPECIAL_FUNCTIONS = {("Γ", 1): "gamma", ("B", 2): "beta", ("ψ", 1): "digamma", ("ζ", 1): "zeta"}


def _probability(p: Parser, head: Head, written: Tokens) -> Expr | None:
    token, group = written
    name = lexicon.MEASURES[token.text] + head.name.removeprefix(token.text)
    if (
        head.opaque
        or head.name.endswith("⁻¹")
        or not all(index.op is Op.NUMBER for index in head.indices)
    ):
        return None
    if head.indices:
        name += "_" + "".join(index.name for index in head.indices)
    before, *after = split(group.inside, lambda each: each.mark in _GIVEN)[0]
    given = [item for piece in after for item in _items(p, piece, group)]
    events = node(Op.TUPLE, _items(p, before, group), before or [group])
    return node(Op.PROBABILITY, (events, Expr(Op.TUPLE, tuple(given))), written, name)
