"""Tell what words within a formula are: a name, a unit, a connective or a remark."""

import re
from enum import Enum, auto

from derive.latex import vocabulary as v
from derive.latex.tokens import WIDE, Kind, Token, Tokens, spelled

LINKS = v.spellings("and and ∧ et und  or or ∨ ou oder")
_CONNECTIVES = LINKS.keys() | v.words("""
where with for if when whenever so then thus hence therefore since because as given subject such
s.t. s.t i.e. by using via from
let iff otherwise while but there pour avec où si donc für mit wobei falls para con
""")
_UNIT = r"""(?:
[kMGcmμn]?(?:m|g|s|Hz|J|W|N|Pa|V|A|L|eV|B|mol)|K|°?[CF]|ft|in|mi|lbs?|h|hr|min|sec|rad
|mph|atm|cal|dB|(?:bit|nat|byte|second|minute|hour|day|year|meter|metre|mile
|dollar|unit)s?|feet)"""
_UNITS = re.compile(rf"(?:{_UNIT}(?:\^?-?\d)?(?:[/ ·](?!$)|$))+", re.VERBOSE)
_SPOKEN = v.words(
    "thousand million billion trillion percent degrees times plus minus squared cubed"
)


class Role(Enum):
    NAME = auto()
    CONNECTIVE = auto()
    REMARK = auto()


def phrase(token: Token) -> str:
    return " ".join(token.text.split()).strip(",;: ")


def is_connective(token: Token) -> bool:
    if token.kind is Kind.WORD:
        return token.text in _CONNECTIVES
    first = phrase(token).lower().partition(" ")[0]
    return token.kind in (Kind.TEXT, Kind.MARK) and first in _CONNECTIVES


def is_unit(token: Token) -> bool:
    if token.is_group("") and token.inside:  # \mathrm{m/s}
        return is_unit(token.inside[0]) and bool(_UNITS.fullmatch(spelled(token.inside)))
    is_upright = token.kind is Kind.TEXT or (token.kind is Kind.WORD and token.text not in v.NAMED)
    return is_upright and bool(_UNITS.fullmatch(phrase(token)))


def role_of(tokens: Tokens, index: int) -> Role:
    """Words are a name where an operand is wanted or they are used as one; else they are prose."""
    token = tokens[index]
    if is_connective(token):
        return Role.CONNECTIVE
    if token.kind is Kind.WORD or is_unit(token) or phrase(token).partition(" ")[0] in _SPOKEN:
        return Role.NAME
    if token.text.lstrip().startswith(("(", "[", "\\eqref")) or token.text.rstrip().endswith(":"):
        return Role.REMARK
    before = tokens[index - 1] if index else None
    after = tokens[index + 1] if index + 1 < len(tokens) else None
    return Role.NAME if _is_operand(before, token, after) else Role.REMARK


def _is_operand(before: Token | None, token: Token, after: Token | None) -> bool:
    is_word = " " not in token.text
    is_applied = after is not None and (after.mark in ("(", "[", "_") or after.is_group("()", "[]"))
    if before is not None and before.mark not in v.INFIX:  # it follows an operand
        if token.gap == WIDE:
            return (is_applied and is_word) or (after is not None and after.mark in v.RELATIONS)
        return is_word or (after is not None and after.mark not in (",", ";", "."))
    if after is None:
        return before is not None and before.mark not in (",", ";", ".")
    if after.mark in v.INFIX or (before is not None and before.mark in v.OPERATORS):
        return True
    if before is None and after.gap == WIDE:
        return False
    return is_word or (is_applied and token.text[-1] != " ")
