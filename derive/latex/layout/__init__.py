"""Lay a display out as formulas: chains of operands and signs, and the words around them."""

from itertools import pairwise

from derive.latex import vocabulary as v
from derive.latex.integers import with_remainders
from derive.latex.layout.formula import Formula, Layout
from derive.latex.layout.labels import with_labels
from derive.latex.layout.moving import moved_layout
from derive.latex.layout.page import Page
from derive.latex.layout.rows import Item, Part, Row, rows_of
from derive.latex.tex import tokenize
from derive.latex.tex.macros import NO_MACROS, Macros
from derive.latex.tokens import Kind, Token, Tokens, has_mark, span_of, walk
from derive.model.budget import page_cache

MAX_REMEMBERED = 2000  # characters in a formula


def lay_out(text: str, start: int = 0, macros: Macros = NO_MACROS) -> Layout:
    """Never raises: what cannot be read is refused later, one operand at a time."""
    if len(text) > MAX_REMEMBERED:
        return _laid_out(text, start, macros)
    if not (last := _last_place(text, macros)):
        last.append((start, _laid_out(text, start, macros)))
    place, layout = last[0]
    if place != start:  # the next edit may well leave it here
        last[0] = start, (layout := moved_layout(layout, start - place))
    return layout


@page_cache(10_000)
def _last_place(text: str, macros: Macros) -> list[tuple[int, Layout]]:
    """Room for a text's layout, where it was last met."""
    return []


def _laid_out(text: str, start: int, macros: Macros) -> Layout:
    tokens, macros, braces = tokenize(text, start, macros)
    beside = [_under_brace(inside, label) for inside, label in braces]
    formulas = _formulas(tokens, text, start, macros)
    named = (formula for each in beside for formula in _formulas(each, text, start, macros)[:1])
    return Layout(formulas, macros, tuple(formula for formula in named if formula.signs))


def _under_brace(inside: Tokens, label: Tokens) -> Tokens:
    """The part and its label as one relation, unless the label is words or a count."""
    if not inside or not label or has_mark(inside, {*v.RELATIONS, "…"}):
        return []
    if any(token.kind is Kind.TEXT for token in walk(label)):
        return []
    sign = Token(Kind.MARK, "=", label[0].start, label[0].start)
    return [*inside, *label] if label[0].mark in v.RELATIONS else [*inside, sign, *label]


def _formulas(tokens: Tokens, text: str, start: int, macros: Macros) -> tuple[Formula, ...]:
    page = Page()
    rows = rows_of(with_labels(with_remainders(tokens)))
    for number, (row, following) in enumerate(zip(rows, [*rows[1:], Row()], strict=True)):
        if _is_commentary(row, following, bool(page.current.signs)):
            page.comment(_source(row.items, text, start))
        else:
            page.add(row, number)
    drafts = [draft for draft in page.drafts if draft.signs or draft.operands[0]]
    for before, draft in pairwise(drafts):
        draft.share_subject(before)
    return tuple(part.finish(text, start, macros) for draft in drafts for part in draft.parts())


def _is_commentary(row: Row, following: Row, is_within_chain: bool) -> bool:
    """A row of words between two lines of a chain. A formula quoted in it is out of alignment."""
    if not row.items or row.items[0].part not in (Part.REMARK, Part.CONNECTIVE):
        return False
    if not following.items or following.items[0].part is not Part.SIGN:
        return False
    signs = [item for item in row.items if item.part is Part.SIGN]
    is_quoted = following.items[0].aligned and not any(sign.aligned for sign in signs)
    return not signs or (is_within_chain and is_quoted)


def _source(items: list[Item], text: str, start: int) -> str:
    """Words as they read, and mathematics as it is written."""
    pieces = []
    for item in items:
        span = span_of(item.token, item.tokens[-1])
        is_prose = item.token.kind is Kind.TEXT
        pieces.append(item.token.text if is_prose else text[span.start - start : span.end - start])
    return " ".join(" ".join(pieces).split())
