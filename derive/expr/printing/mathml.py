"""Spell a layout as MathML Core. Every name is escaped."""

from html import escape
from unicodedata import normalize

from derive.expr.printing.boxes import (
    Atom,
    Box,
    Fenced,
    Highlighted,
    Radical,
    Role,
    Row,
    Scripted,
    Stacked,
    Table,
)

_ATOMS = {
    Role.LETTER: "<mi>{}</mi>",
    Role.NUMBER: "<mn>{}</mn>",
    Role.NAME: "<mi>{}</mi>",
    Role.FUNCTION: "<mi>{}</mi>",
    Role.WORDS: "<mtext>{}</mtext>",
    Role.INFIX: '<mo form="infix">{}</mo>',
    Role.MARK: '<mo lspace="0" rspace="0">{}</mo>',
    Role.COMMA: "<mo>{}</mo>",
    Role.TIMES: "<mo>&#x2062;</mo>",
    Role.GAP: '<mspace width="0.2em"></mspace>',
}
# A browser sets a letter in italics only if it stands alone, so its accent goes over it.
_ACCENTS = dict(zip("\u0302\u0303\u0304\u0307\u0308", "ˆ˜¯˙¨", strict=True))
_GLYPHS = {"·": "⋅"}
# The classes let a style sheet draw what only a maths font would enlarge.
_BIG = ("∑", "∏", "∫")
_SHAPES = {"()": "round", "[]": "square", "||": "bars"}


def write(box: Box) -> str:
    match box:
        case Atom(Role.LETTER, text) if (parts := normalize("NFD", text))[1:] in _ACCENTS:
            letter, accent = write(Atom(Role.LETTER, parts[0])), _ACCENTS[parts[1:]]
            return f'<mover>{letter}<mo stretchy="false">{accent}</mo></mover>'
        case Atom(_, text) if text in _BIG:
            return f'<mo class="big" lspace="0" rspace="0" movablelimits="false">{text}</mo>'
        case Atom(role, text):
            return _ATOMS[role].format(escape(_GLYPHS.get(text, text)))
        case Row(items):
            return _element("mrow", *items)
        case Fenced(opening, body, closing):
            return _fenced(opening, write(body), closing)
        case Scripted(base, below, above, stacked):
            lower, upper = ("under", "over") if stacked else ("sub", "sup")
            tag = "m" + (lower if below else "") + (upper if above else "")
            return _element(tag, base, *filter(None, (below, above)))
        case Stacked(top, bottom, bar=True):
            return _element("mfrac", top, bottom)
        case Stacked(top, bottom):
            return _fenced(
                "(", f'<mfrac linethickness="0">{write(top)}{write(bottom)}</mfrac>', ")"
            )
        case Radical(body, degree):
            return _element("mroot", body, degree) if degree else _element("msqrt", body)
        case Table(rows, cases):
            cells = ("".join(_element("mtd", cell) for cell in line) for line in rows)
            table = "<mtable>" + "".join(f"<mtr>{line}</mtr>" for line in cells) + "</mtable>"
            return _fenced("{", table, "") if cases else _fenced("[", table, "]")
        case Highlighted(body):
            return f'<mrow class="fault">{write(body)}</mrow>'


def _element(tag: str, *children: Box) -> str:
    return f"<{tag}>{''.join(map(write, children))}</{tag}>"


def _fenced(opening: str, inside: str, closing: str) -> str:
    tall = any(tag in inside for tag in ("<mfrac", "<mtable", "<munder", "∫"))
    left, right = (
        f'<mo class="fence" form="{form}" stretchy="{str(tall).lower()}">{fence}</mo>' * bool(fence)
        for form, fence in (("prefix", opening), ("postfix", closing))
    )
    shape = tall and _SHAPES.get(opening + closing)
    kind = f' class="tall {shape}"' if shape else ""
    return f"<mrow{kind}>{left}{inside}{right}</mrow>"
