"""Lay a display out as formulas: chains of operands and signs, and the words around them."""

from dataclasses import dataclass, field, replace

from derive.latex import vocabulary as v
from derive.latex.formula import Formula, Layout, Operand, Sign
from derive.latex.macros import Macros
from derive.latex.nesting import nest
from derive.latex.prose import LINKS, is_connective, is_unit, phrase
from derive.latex.rows import Item, Part, Row, rows_of
from derive.latex.scanner import scan
from derive.latex.tokens import Kind, Token, Tokens, has_mark, merged, span_of, spelled, walk
from derive.latex.typeset import typeset
from derive.model.expr import Span

MAX_LENGTH = 500_000  # characters in one display
_OPERATORS = v.SIGNS | v.TIMES
_DEFINING = v.words("def def. Δ △ definition")


def lay_out(text: str, start: int = 0, macros: Macros = Macros()) -> Layout:  # noqa: B008
    """Never raises: what cannot be read is refused later, one operand at a time."""
    tokens, macros = tokenize(text, start, macros)
    page = _Page()
    rows = rows_of(tokens)
    for number, (row, following) in enumerate(zip(rows, [*rows[1:], Row()], strict=True)):
        if _is_commentary(row, following):
            page.comment(_source(row.items, text, start))
        else:
            page.add(row, number)
    drafts = [draft for draft in page.drafts if draft.signs or draft.operands[0]]
    return Layout(tuple(draft.finish(text, start, macros) for draft in drafts), macros)


def tokenize(text: str, start: int, macros: Macros) -> tuple[list[Token], Macros]:
    if len(text) > MAX_LENGTH:
        cause = f"longer than {MAX_LENGTH} characters"
        return [Token(Kind.ERROR, cause, start, start + len(text))], macros
    expanded, macros = macros.expand(scan(text, start))
    return typeset(nest(expanded)), macros


def _is_commentary(row: Row, following: Row) -> bool:
    """A row of words, perhaps with formulas quoted in it, between two lines of a chain."""
    if not row.items or row.items[0].part not in (Part.REMARK, Part.CONNECTIVE):
        return False
    if any(item.part is Part.SIGN and item.aligned for item in row.items):
        return False
    return bool(following.items) and following.items[0].part is Part.SIGN


def _source(items: list[Item], text: str, start: int) -> str:
    """Words as they read, and mathematics as it is written."""
    pieces = []
    for item in items:
        span = span_of(item.token, item.tokens[-1])
        is_prose = item.token.kind is Kind.TEXT
        pieces.append(item.token.text if is_prose else text[span.start - start : span.end - start])
    return " ".join(" ".join(pieces).split())


@dataclass
class _Draft:
    row: int
    link: Sign | None = None
    lead: str = ""
    remark: str = ""
    operands: list[list[Token]] = field(default_factory=lambda: [[]])
    signs: list[Sign] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    column: int = 0  # of its latest sign
    aligned: bool = False

    @property
    def last(self) -> list[Token]:
        return self.operands[-1]

    @property
    def is_empty(self) -> bool:
        return not self.signs and not self.last

    @property
    def is_unfinished(self) -> bool:
        return self.last[-1].mark in _OPERATORS if self.last else bool(self.signs)

    def finish(self, text: str, start: int, macros: Macros) -> Formula:
        unit = _take_unit(self.operands)
        if len(self.signs) == 1 and self.signs[0].name == "=" and _is_enumeration(*self.operands):
            self.signs[0] = replace(self.signs[0], name="∈")
            self.operands[1] = [merged(Kind.GROUP, "{}", self.last[0], self.last[-1], self.last)]
        operands = []
        for index, tokens in enumerate(self.operands):
            if tokens:
                span = span_of(tokens[0], tokens[-1])
            else:
                span = Span(*[self.signs[max(index - 1, 0)].offset] * 2)
            source = text[span.start - start : span.end - start]
            operands.append(Operand(tuple(tokens), span, source, macros))
        return Formula(
            tuple(operands),
            tuple(self.signs),
            self.link,
            self.row,
            tuple(self.labels),
            self.lead,
            _joined(self.remark, unit),
        )


def _take_unit(operands: list[list[Token]]) -> str:
    """Drop the unit that ends a chain's operands, unless the chain converts between units."""
    ends = [_unit_start(tokens) for tokens in operands]
    units = {spelled(tokens[end:]).strip() for tokens, end in zip(operands, ends, strict=True)} - {
        ""
    }
    kept = (
        token for tokens, end in zip(operands, ends, strict=True) for token in walk(tokens[:end])
    )
    if len(units) != 1 or any(is_unit(token) and token.text != "min" for token in kept):
        return ""
    for tokens, end in zip(operands, ends, strict=True):
        del tokens[end:]
    return units.pop()


def _unit_start(tokens: Tokens) -> int:
    end = len(tokens)
    start = end
    while end > 1:
        if is_unit(tokens[end - 1]):
            start = end = end - 1
        elif tokens[end - 2].mark == "^":
            end -= 2
        elif end < len(tokens) and tokens[end - 1].mark in ("/", "·"):
            end -= 1
        else:
            break
    if start == len(tokens) or tokens[start - 1].mark in {*v.INFIX, "^", "_"}:
        return len(tokens)
    is_set_apart = tokens[start].text[0] == " " or tokens[start].gap > 1
    return start if is_set_apart or tokens[start - 1].kind is Kind.NUMBER else len(tokens)


def _is_enumeration(left: Tokens, right: Tokens) -> bool:
    """i = 1, …, n and x = 2, 3 say what a letter ranges over."""
    numbers = all(t.kind is Kind.NUMBER or t.mark in (",", "-", "…") for t in right)
    is_list = any(t.mark == "," for t in right) and (numbers or has_mark(right, "…"))
    is_number = numbers and not any(t.gap for t in right[1:]) and spelled(right)[-3:].isdigit()
    return (
        is_list
        and not is_number
        and all(t.kind is Kind.LETTER or t.mark == "," for t in left)
        and bool(left)
    )


def _joined(*remarks: str) -> str:
    return " ".join(remark for remark in remarks if remark)


class _Page:
    """Takes rows in order. Each item goes on the current formula, or starts the next one."""

    def __init__(self) -> None:
        self.current = _Draft(0)
        self.drafts = [self.current]
        self._chain = self.current  # what a row that starts with a sign continues
        self._columns: dict[int, _Draft] = {}
        self._row = 0
        self._pending = ""  # a row of words, kept for the next sign

    def comment(self, words: str) -> None:
        self._pending = _joined(self._pending, words)

    def add(self, row: Row, number: int) -> None:
        self._row = number
        first = len(self.drafts)
        if row.items:
            self._enter(row)
        chain = self.current
        items = _with_asides(row.items)
        for index in range(len(items)):
            self._place(items, index)
            if self.current.link and self.current.link.name in v.ARROWS:
                chain = self.current
            elif not chain.signs or self.current.lead in v.FOREIGN_RELATIONS:
                chain = self.current
        for draft in {id(draft): draft for draft in (chain, *self.drafts[first:])}.values():
            draft.labels += row.labels
        if row.items and chain.signs or self._chain.is_empty or not self._chain.signs:
            self._chain = chain

    def _enter(self, row: Row) -> None:
        """Decide whether a row goes on with the chain above it."""
        first, chain = row.items[0], self._chain
        if self.current.is_empty or self.current.is_unfinished:
            return
        signs = [item for item in row.items if item.part is Part.SIGN]
        if first.part is Part.SIGN:
            self.current = self._columns.get(first.column, chain) if first.column > 2 else chain
        elif first.part is not Part.MATHS:
            self._begin()
        elif first.token.mark in _OPERATORS:
            indented = first.aligned and chain.aligned and not any(sign.aligned for sign in signs)
            if first.token.mark != "-" or not signs or not chain.signs or indented:
                self.current = chain
            else:
                self._begin()
        elif chain.signs and not signs and not row.has(Part.CUT, Part.ARROW, Part.CONNECTIVE):
            self.current = chain
        else:
            self._begin()

    def _begin(self, link: Sign | None = None, lead: str = "") -> None:
        if not self.current.is_empty:
            self.current = _Draft(self._row)
            self.drafts.append(self.current)
        draft = self.current
        draft.row, draft.lead = self._row, _joined(draft.lead, lead)
        if link and (draft.link is None or draft.link.name == ","):
            draft.link = link

    def _place(self, items: list[Item], index: int) -> None:
        item, draft = items[index], self.current
        token = item.token
        match item.part:
            case Part.MATHS:
                self._maths(items, index)
            case Part.SIGN:
                self._sign(item, items[index - 1] if index else None)
            case Part.ARROW:
                self._begin(Sign(token.text, token.start, self._reason(token)))
            case Part.COMMA if _is_within_list(items, index, draft):
                draft.last.append(token._replace(text=","))
            case Part.COMMA:
                self._begin(Sign(",", token.start))
            case Part.CUT if (
                not draft.signs and not _sign_follows(items, index) and token.mark != ":"
            ):
                draft.last.append(token)
            case Part.CUT:
                self._begin(lead=token.text)
            case _:
                self._words(items, index)

    def _maths(self, items: list[Item], index: int) -> None:
        item, draft = items[index], self.current
        is_apart = index and item.apart and draft.last and not draft.is_unfinished
        is_joined = item.token.mark in _OPERATORS - {"-"} or (
            draft.last and draft.last[-1].mark == ","
        )
        if is_apart and not is_joined and draft.signs and _sign_follows(items, index):
            self._begin(Sign(",", item.token.start))
        last = self.current.last
        is_repeated = not index and last and last[-1].mark == item.token.mark in _OPERATORS
        last += item.tokens[1:] if is_repeated else item.tokens

    def _sign(self, item: Item, before: Item | None) -> None:
        token = item.token
        if before and item.column > before.column + 1 and item.column in self._columns:
            self.current = self._columns[item.column]
        draft = self.current
        defines = token.text == "≔" or spelled(token.sup).strip().lower() in _DEFINING | {"δ"}
        if draft.signs and not draft.last and not before:  # repeated at a break
            del draft.signs[-1], draft.operands[-1]
        name = "=" if token.text == "≔" else token.text
        draft.signs.append(Sign(name, token.start, self._reason(token), defines))
        draft.operands.append([])
        draft.column, draft.aligned = item.column, draft.aligned or item.aligned
        if item.aligned:
            self._columns[item.column] = draft

    def _reason(self, sign: Token) -> str:
        reason, self._pending = _joined(self._pending, spelled(sign.sup).strip()), ""
        return reason

    def _words(self, items: list[Item], index: int) -> None:
        token, draft = items[index].token, self.current
        words = phrase(token) if len(items[index].tokens) == 1 else spelled(items[index].tokens)
        following = items[index + 1] if index + 1 < len(items) else None
        if words.lower() in LINKS:
            self._begin(Sign(LINKS[words.lower()], token.start))
        elif (
            following
            and following.part is Part.MATHS
            and (is_connective(token) or following.token.mark not in _OPERATORS or not draft.last)
        ):
            self._begin(lead=words)
        else:
            target = self.drafts[-2] if draft.is_empty and len(self.drafts) > 1 else draft
            target.remark = _joined(target.remark, words)
            if target.signs:
                sign = target.signs[-1]
                target.signs[-1] = replace(sign, remark=_joined(sign.remark, words))


def _sign_follows(items: list[Item], index: int) -> bool:
    """Whether the next thing after some mathematics, or a list of it, is a sign."""
    for item in items[index + 1 : index + 40]:
        if item.part not in (Part.MATHS, Part.COMMA):
            return item.part is Part.SIGN
    return False


def _is_within_list(items: list[Item], index: int, draft: _Draft) -> bool:
    """In `x, y > 0, i = 1, …, n, a, b < 1`, only two of the commas end a formula."""
    following = items[index + 1 : index + 3]
    if not draft.last or not following or following[0].part is not Part.MATHS:
        return False
    if not draft.signs:
        return True
    if following[0].apart or [item.part for item in following[1:]] == [Part.SIGN]:
        return False
    is_counting = draft.last[-1].mark == "…" or following[0].token.mark == "…"
    return is_counting or following[0].token.kind is Kind.NUMBER or not _sign_follows(items, index)


def _with_asides(items: list[Item]) -> list[Item]:
    """A bracket set apart at the end of a row holds a condition, a reason or a number."""
    if len(items) < 3 or items[-1].part is not Part.MATHS or not items[-1].apart:
        return items
    *rest, aside = items
    tokens = aside.tokens
    if len(tokens) == 1 and tokens[0].is_group("()", "[]"):
        inside = tokens[0].inside
    elif (
        tokens[0].mark + tokens[-1].mark in ("()", "[]")
        and not has_mark(tokens[1:-1], ")]")
        or (tokens[0].mark == "(" and len(tokens) > 2 and tokens[1].kind is Kind.TEXT)
    ):
        inside = tokens[1:-1]
    else:
        return items
    if rest[-1].part is Part.SIGN or rest[-1].tokens[-1].mark in _OPERATORS or not inside:
        return items
    if inside[0].kind is Kind.TEXT or all(
        t.kind is Kind.NUMBER or t.mark in (".", "*", "∗") for t in inside
    ):
        return [*rest, Item(Part.REMARK, tokens, aside.column)]
    if has_mark(inside, v.RELATIONS):
        lead = Item(Part.CONNECTIVE, [tokens[0]._replace(kind=Kind.TEXT, text="for", parts=())], 0)
        return [*rest, lead, *rows_of(inside)[0].items]
    return items
