"""The general term of x − x³/3! + x⁵/5!, whose numbers go up in equal steps or ratios."""

from collections.abc import Iterator
from fractions import Fraction

from derive.expr.tree import ONE, Expr, Op, add, multiply, number

_MAX_POWER = 60


def general_terms(before: Expr, model: Expr, place: int, index: Expr) -> Iterator[Expr]:
    """Guesses that give `model` where the index is `place`, and `before` just before that."""
    (was_negative, before), (is_negative, model) = _unsigned(before), _unsigned(model)
    for by_ratio in (False, True):
        if (body := _fitted(before, model, place, index, by_ratio)) is None:
            continue
        if was_negative == is_negative:
            yield -body if is_negative else body
        else:
            alternating = (-ONE) ** index * body
            yield alternating if is_negative == bool(place % 2) else -alternating


def _unsigned(term: Expr) -> tuple[bool, Expr]:
    return (True, term.args[0]) if term.op is Op.NEG else (False, term)


def _fitted(before: Expr, model: Expr, place: int, index: Expr, by_ratio: bool) -> Expr | None:
    if before == model:
        return model
    if before.op is model.op is Op.NUMBER:
        return _progression(Fraction(before.name), Fraction(model.name), place, index, by_ratio)
    if model.op is Op.POW and before == model.args[0]:
        before = before**ONE
    if (before.op, before.name, len(before.args)) != (model.op, model.name, len(model.args)):
        return None
    parts = []
    for at, pair in enumerate(zip(before.args, model.args, strict=True)):
        counts = model.op in (Op.MEMBER, Op.FUNCTION) or (model.op is Op.POW and at == 1)
        if (part := _fitted(*pair, place, index, by_ratio and not counts)) is None:
            return None
        parts.append(part)
    return model.with_args(parts)


def _progression(
    before: Fraction, value: Fraction, place: int, index: Expr, by_ratio: bool
) -> Expr | None:
    if not by_ratio:
        step = value - before
        return add([multiply([number(step), index]), number(value - step * place)])
    if not before or not value or place > _MAX_POWER:
        return None
    ratio = value / before
    return multiply([number(value / ratio**place), number(ratio) ** index])


def has_plain_coefficient(before: Expr, model: Expr) -> bool:
    """Whether a number changes that is no exponent, index or factorial."""
    before, model = _unsigned(before)[1], _unsigned(model)[1]
    if model.op in (Op.MUL, Op.DIV):
        return any(map(has_plain_coefficient, before.args, model.args))
    return model.op is Op.NUMBER and before != model
