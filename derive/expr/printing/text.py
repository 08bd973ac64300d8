"""Spell a layout as one line of Unicode: θᵀx⁽ⁱ⁾, Σᵢ₌₁ᵐ, e^(−z)."""

import re
from itertools import accumulate, pairwise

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

HIGHLIGHT = "\uffff"  # a non-character, written on either side of the highlighted part

_RAISED = dict(
    zip(
        "0123456789+−=()⊤abcdefghijklmnoprstuvwxyzKMN*",
        "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵀᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴷᴹᴺ*",
        strict=True,
    )
)
_LOWERED = dict(
    zip("0123456789+−=(),aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎,ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True)
)
_GLYPHS = {"∑": "Σ", "∏": "Π", "∣": "|"}
_RADICALS = {"": "√", "3": "∛", "4": "∜"}
_LEGIBLE = re.compile(r"[^()]{,4}|\d+|\([^()]*\)")  # when raised; e^(−(s + a)t) is not
_SQUEEZABLE = re.compile(r" ([+−=→∈]) |(,) ")


def write(box: Box) -> str:
    match box:
        case Atom(role, text):
            return _atom(role, _GLYPHS.get(text, text))
        case Row(items):
            return _row(items)
        case Fenced(opening, body, closing, grouping):
            inside = write(body)
            if grouping and "[" not in inside and _depth(inside) >= 2:
                opening, closing = "[]"
            return opening + inside + closing
        case Scripted():
            return _scripted(box)
        case Stacked(top, bottom):
            return f"{write(top)}/{write(bottom)}"
        case Radical(body, degree):
            index = write(degree) if degree else ""
            return (_RADICALS.get(index) or _script(index, _RAISED, "^") + "√") + write(body)
        case Table(rows, cases):
            lines = [(" " if cases else ", ").join(map(write, line)) for line in rows]
            return ("{%s}" if cases else "[%s]") % "; ".join(lines)
        case Highlighted(body):
            return HIGHLIGHT + write(body) + HIGHLIGHT


def _atom(role: Role, text: str) -> str:
    if role is Role.INFIX:
        return f" {text} "
    return text + " " if role in (Role.COMMA, Role.GAP) else text


def _row(items: tuple[Box, ...]) -> str:
    parts = [write(item) for item in items]
    for k, (before, item) in enumerate(pairwise(items)):
        side_by_side = isinstance(item, Atom) and item.role is Role.TIMES
        # Without the space, x_b y would read as x with the subscript by.
        if side_by_side and not isinstance(before, Fenced) and re.search("[_^]", parts[k]):
            parts[k + 1] = " "
    return "".join(parts)


def _depth(text: str) -> int:
    return max(accumulate(1 if c == "(" else -1 for c in text if c in "()"), default=0)


def _scripted(box: Scripted) -> str:
    below = _script(write(box.below), _LOWERED, "_") if box.below else ""
    above = _script(write(box.above), _RAISED, "^") if box.above else ""
    # x⁽ⁱ⁾ⱼ is an entry of x⁽ⁱ⁾, while xⱼ² is a power of xⱼ.
    return write(box.base) + (above + below if above.startswith("⁽") else below + above)


def _script(text: str, glyphs: dict[str, str], sign: str) -> str:
    squeezed = _SQUEEZABLE.sub(r"\1\2", text)
    bare = squeezed.replace(HIGHLIGHT, "")
    if all(character in glyphs for character in bare) and (sign == "_" or _LEGIBLE.fullmatch(bare)):
        return "".join(glyphs.get(character, character) for character in squeezed)
    whole = len(text) == 1 or text.isdecimal() or (sign == "_" and text.isalnum())
    return sign + (text if whole else f"({squeezed if sign == '_' else text})")
