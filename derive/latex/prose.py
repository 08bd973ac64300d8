"""Tell what words within a formula are: a name, a unit, a connective or a remark."""

import re
from enum import Enum, auto

from derive.latex import vocabulary as v
from derive.latex.tokens import WIDE, Kind, Token, Tokens

LINKS = v.spellings("and and ∧ et und  or or ∨ ou oder")
_CONNECTIVES = LINKS.keys() | v.words("""
where with for if when whenever so then thus hence therefore since because as given subject such
s.t. s.t i.e. let iff otherwise while but there pour avec où si donc für mit wobei falls para con
""")
_UNIT = r"""(?:[kMGcmμn]?(?:m|g|s|Hz|J|W|N|Pa|V|A|L|eV|B|mol)|K|°?[CF]|ft|in|mi|lbs?|h|hr|min|sec|rad
|mph|atm|cal|dB|(?:bit|nat|byte|second|minute|hour|day|year|meter|metre|mile|dollar|unit)s?|feet)"""
_UNITS = re.compile(rf"{_UNIT}(?:\^?-?\d)?(?:[/ ·]{_UNIT}(?:\^?-?\d)?)*", re.VERBOSE)
_MULTIPLIERS = v.words("thousand million billion trillion percent % degrees times")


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
    return token.kind in (Kind.TEXT, Kind.WORD) and bool(_UNITS.fullmatch(phrase(token)))


def role_of(tokens: Tokens, index: int) -> Role:
    """Words are a name where an operand is wanted or they are used as one; else they are prose."""
    token = tokens[index]
    before = tokens[index - 1] if index else None
    after = tokens[index + 1] if index + 1 < len(tokens) else None
    if is_connective(token):
        return Role.CONNECTIVE
    if token.kind is Kind.WORD or is_unit(token) or phrase(token) in _MULTIPLIERS:
        return Role.NAME
    if token.text.lstrip().startswith(("(", "[", "\\eqref")) or token.text.rstrip().endswith(":"):
        return Role.REMARK
    is_operand_before = before is not None and before.mark not in v.INFIX
    if is_operand_before and (token.gap == WIDE or token.text[0] == " "):
        is_called = after is not None and (
            after.mark in ("(", "[", "_") or after.is_group("()", "[]")
        )
        is_defined = after is not None and after.mark in v.RELATIONS and token.gap == WIDE
        return Role.NAME if (is_called and " " not in token.text) or is_defined else Role.REMARK
    if after is None:
        is_operand = before is not None and before.mark not in (",", ";", ".")
        return (
            Role.NAME
            if is_operand and not (is_operand_before and " " in token.text)
            else Role.REMARK
        )
    if after.mark in v.INFIX or (before is not None and before.mark in v.SIGNS | v.TIMES):
        return Role.NAME
    is_sentence = " " in token.text and not (after.mark in ("(", "[") and token.text[-1] != " ")
    return Role.REMARK if is_sentence or (before is None and after.gap == WIDE) else Role.NAME
