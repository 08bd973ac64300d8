"""Spell a layout as LaTeX."""

import re
import unicodedata
from itertools import pairwise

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


def _commands(characters: str, names: str) -> dict[str, str]:
    return {c: "\\" + name for c, name in zip(characters, names.split(), strict=True)}


_SIGNS = {
    **_commands(
        "αβγδϵεζηθϑικλμνξπρϱστυϕφχψωΓΔΘΛΞΠΣΥΦΨΩℓℏ",
        "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu "
        "xi pi rho varrho sigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi "
        "Pi Sigma Upsilon Phi Psi Omega ell hbar",
    ),
    **_commands(
        "≠≤≥≈∝∈∉∼⇒⇔→·×⊙±∓∣⊤∑∏∫∂∞¬⋯…⫫∇∗∪∩⊗⊕∘≻⪰",
        "neq leq geq approx propto in notin sim Rightarrow Leftrightarrow to cdot times odot pm mp "
        "mid top sum prod int partial infty neg cdots dots perp nabla ast cup cap otimes oplus "
        "circ succ succeq",
    ),
    **_commands("⌊⌋⌈⌉⟨⟩‖{}", "lfloor rfloor lceil rceil langle rangle | { }"),
    "−": "-",
    "′": "'",
    "mod": r"\bmod",
    "and": r"\text{ and }",
    "or": r"\text{ or }",
}
_ACCENTS = _commands(
    "\u0302\u0303\u0304\u0305\u0307\u0308\u030c\u20d7", "hat tilde bar bar dot ddot check vec"
)
_FONTS = {"DOUBLE-STRUCK": "mathbb", "SCRIPT": "mathcal", "FRAKTUR": "mathfrak", "BOLD": "mathbf"}
_BUILT_IN = re.compile(r"(arc)?(sin|cos|tan)|(sin|cos|tan|cot)h|cot|sec|csc|exp|log|ln|lim|det|arg")
_OPEN_END = re.compile(r"(\\[a-zA-Z]+|[_^]\w)$")
_TALL = re.compile(r"\\(frac|sum|prod|int|binom|begin)(?![a-zA-Z])")


def write(box: Box) -> str:
    match box:
        case Atom(role, text):
            return _atom(role, text)
        case Row(items):
            return _join(*map(write, items))
        case Fenced(opening, body, closing):
            left, right, inside = (
                _SIGNS.get(opening, opening),
                _SIGNS.get(closing, closing),
                write(body),
            )
            if not opening or _TALL.search(inside) or (opening in "|‖" and "|" in inside):
                left, right = rf"\left{left or '.'}", rf"\right{right}"
            return _join(left, inside, right)
        case Scripted(base, below, above):
            stem = f"{{{write(base)}}}" if isinstance(base, Scripted) else write(base)
            return stem + _script("_", below) + _script("^", above)
        case Stacked(top, bottom, bar):
            return rf"\{'frac' if bar else 'binom'}{{{write(top)}}}{{{write(bottom)}}}"
        case Radical(body, degree):
            return rf"\sqrt{f'[{write(degree)}]' if degree else ''}{{{write(body)}}}"
        case Table(rows, cases):
            environment = "cases" if cases else "bmatrix"
            lines = r" \\ ".join(" & ".join(map(write, line)) for line in rows)
            return rf"\begin{{{environment}}} {lines} \end{{{environment}}}"
        case Highlighted(body):
            return write(body)


def _join(*parts: str) -> str:
    """Keep a letter from running into the command or script before it."""
    kept = [part for part in parts if part]
    return "".join(
        part + " " if after[:1].isalnum() and _OPEN_END.search(part) else part
        for part, after in pairwise([*kept, ""])
    )


def _script(sign: str, box: Box | None) -> str:
    if box is None:
        return ""
    text = write(box)
    return sign + (text if len(text) == 1 else f"{{{text}}}")


def _atom(role: Role, text: str) -> str:
    match role:
        case Role.LETTER:
            return _letter(text)
        case Role.NAME:
            return rf"\mathrm{{{_join(*map(_character, text))}}}"
        case Role.FUNCTION:
            built_in = _BUILT_IN.fullmatch(text) or text in ("min", "max")
            return "\\" + text if built_in else rf"\operatorname{{{text}}}"
        case Role.WORDS:
            return rf"\text{{ {text} }}"
        case Role.INFIX:
            return f" {_SIGNS.get(text, text)} "
        case Role.COMMA | Role.GAP:
            return text + " "
        case _:
            return _join(*map(_character, text))


def _character(character: str) -> str:
    return "\\" + character if character in "#$%&_ " else _SIGNS.get(character, character)


def _letter(text: str) -> str:
    base, *accents = list(unicodedata.normalize("NFD", text))
    if not all(accent in _ACCENTS for accent in accents):
        return text
    spelt = _SIGNS.get(base) or _in_its_font(base)
    for accent in accents:
        spelt = f"{_ACCENTS[accent]}{{{spelt}}}"
    return spelt


def _in_its_font(letter: str) -> str:
    plain = unicodedata.normalize("NFKC", letter)
    described = unicodedata.name(letter, "")
    font = next((font for word, font in _FONTS.items() if word in described), None)
    if font is None:
        return _character(plain)
    if font == "mathbf" and (not plain.isascii() or "ITALIC" in described):
        font = "boldsymbol"
    return rf"\{font}{{{_character(plain)}}}"
