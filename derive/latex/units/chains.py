"""Choose the unit that a chain's operands are compared in."""

import re
from collections.abc import Sequence

from derive.latex.tokens import Kind, Tokens, spelled, walk
from derive.latex.units.conversion import Units, clash_between
from derive.latex.units.names import Label, label_of
from derive.latex.units.sizes import size_of

_LONE = re.compile(r"-?(?:[\d.,]*(?:/\d+|frac\(\d+,\d+\)|[×·]10\^-?\d+)?|\w)")


def units_of(operands: Sequence[Tokens]) -> list[Units | None]:
    """A change of label after a lone number is a conversion, or else says what corresponds to it.

    `1.5 h = 90 min` is checked. `6 boxes = 72 eggs` cannot be, and what follows counts eggs.
    """
    counts = [sum(token.kind is Kind.UNIT for token in walk(tokens)) for tokens in operands]
    if not any(counts):
        return [None] * len(operands)
    owns = [
        _own(tokens) if count == 1 else None for tokens, count in zip(operands, counts, strict=True)
    ]
    is_loose = any(map(_may_convert, operands))
    is_sole = sum(map(bool, counts)) == 1
    common = next(filter(None, owns), None)
    units: list[Units | None] = []
    last: Label | None = None
    unrelated = ""
    for index, count in enumerate(counts):
        stated = next(filter(None, owns[index:]), None)
        clash = ""
        if index and (before := owns[index - 1]) and _is_lone(operands[index - 1]):
            after = stated or (before if count or before.is_formal else Label())
            if not _converts(before, after):
                unrelated, common = f"{unrelated} {after or 1} for {before}".strip(), stated
                if before.is_formal and after.is_formal:
                    clash = clash_between(size_of(before), size_of(after))
        implied = (stated or last) if last and not count else None
        implied = implied and implied._replace(scale="")
        units.append(Units(common, implied, unrelated, clash, is_sole, is_loose))
        last = owns[index] or last
    return units


def _own(tokens: Tokens) -> Label | None:
    return label_of(tokens[-1].text) if tokens[-1].kind is Kind.UNIT else None


def _is_lone(tokens: Tokens) -> bool:
    """Whether it is a number and no calculation."""
    is_spaced = any(token.mark == "/" and token.gap for token in tokens)
    return bool(_LONE.fullmatch(spelled(tokens[:-1]))) and not is_spaced


def _may_convert(tokens: Tokens) -> bool:
    """Whether it has a number with no label, which could be a factor between two units."""
    flat = list(walk(tokens))
    text = "".join("U" if token.kind is Kind.UNIT else token.text or " " for token in flat)
    is_formal = all(label_of(token.text).is_formal for token in flat if token.kind is Kind.UNIT)
    bare = re.findall(r"(?<![\d.,^])[\d.,]++(?!U)", re.sub(r"frac[1-4]{2}|\^ ?-?\d+", "", text))
    return any(not is_formal or digits not in "1234" or len(digits) > 1 for digits in bare)


def _converts(before: Label, after: Label) -> bool:
    if before.powers == after.powers or (before.scale and not before.powers):
        return True
    if after.scale and not after.powers:
        return not before.is_variable or before.powers == (("dollar", 1),)
    if not all(label.powers and label.units == label.powers for label in (before, after)):
        others = [set(label.powers) - set(label.units) for label in (before, after)]
        if others[0] != others[1]:
            return False
    return size_of(before).dimension == size_of(after).dimension
