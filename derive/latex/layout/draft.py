"""A formula while it is being laid out."""

import re
from dataclasses import dataclass, field, replace

from derive.expr.tree import Span
from derive.latex import vocabulary as v
from derive.latex.layout.formula import Formula, Operand, Sign
from derive.latex.layout.prose import is_unit
from derive.latex.tex.macros import Macros
from derive.latex.tokens import THIN, Kind, Token, Tokens, has_mark, merged, span_of, spelled, walk


@dataclass
class Draft:
    row: int
    link: Sign | None = None
    lead: str = ""
    operands: list[list[Token]] = field(default_factory=lambda: [[]])
    signs: list[Sign] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    aligned: bool = False  # a sign of it follows an &

    @property
    def last(self) -> list[Token]:
        return self.operands[-1]

    @property
    def is_empty(self) -> bool:
        return not self.signs and not self.last

    @property
    def is_unfinished(self) -> bool:
        if not self.last:
            return bool(self.signs)
        return self.last[-1].mark in v.OPERATORS and not has_mark(self.last[-2:-1], "^_")

    def share_subject(self, before: "Draft") -> None:
        """The 3 of "s = 0 or 3" is a value of s too."""
        is_other = self.link is not None and self.link.name == "or" and not self.signs
        if self.link and is_other and [sign.name for sign in before.signs] == ["="]:
            is_value = not any(token.kind is Kind.TEXT for token in self.last)
            if is_value and len(before.operands[0]) == 1:
                self.operands.insert(0, list(before.operands[0]))
                self.signs.append(Sign("=", self.link.offset))

    def finish(self, text: str, start: int, macros: Macros) -> Formula:
        _drop_unit(self.operands)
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
        )


def _drop_unit(operands: list[list[Token]]) -> None:
    """Drop the unit that ends a chain's operands; of several, none is an unknown."""
    cuts = [(tokens, _unit_start(tokens)) for tokens in operands]
    units = {spelled(tokens[end:]).strip() for tokens, end in cuts} - {""}
    is_mixed = len(units) > 1 or (
        units and any(is_unit(each) for tokens, end in cuts for each in walk(tokens[:end]))
    )
    for tokens, end in cuts:
        if not is_mixed:
            del tokens[end:]
        elif tokens[end:]:
            tokens[end:] = [
                merged(Kind.COMMAND, spelled(tokens[end:]).strip(), tokens[end], tokens[-1])
            ]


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
    is_set_apart = tokens[start].text.startswith(" ") or tokens[start].gap >= THIN
    return start if is_set_apart or tokens[start - 1].kind is Kind.NUMBER else len(tokens)


def _is_enumeration(left: Tokens, right: Tokens) -> bool:
    """i = 1, …, n and x = 2, 3 say what a letter ranges over; x = 1,000 and x = 0,5 do not."""
    if not left or not all(token.kind is Kind.LETTER or token.mark == "," for token in left):
        return False
    if not has_mark(right, ",") or has_mark(right, v.CLOSERS):
        return False
    is_one_number = re.fullmatch(r"-?\d+(,\d\d+)+|0,[2-9]", spelled(right)) is not None
    if is_one_number and not any(token.gap for token in right[1:]):
        return False
    is_numeric = all(token.kind is Kind.NUMBER or token.mark in (",", "-") for token in right)
    return is_numeric or has_mark(right, "…")
