"""`≈` beside a decimal: it holds if the digits shown are right, rounded or cut off."""

from flint import arb, fmpq

from derive.engine.evaluate.frame import Frame, Truth
from derive.engine.evaluate.point import Env
from derive.engine.evaluate.scalars import NOUGHT, UNIT, Scalar, Unsupported
from derive.expr.tree import Expr, Op

_TEN = fmpq(10)
_MAX_DECADES = 1000


def judge(at: Frame, statement: Expr, env: Env) -> Truth:
    found = [
        _rounds_to(at.value(exact, env), at.value(shown, env), unit)
        for shown, exact in (statement.args, statement.args[::-1])
        if (unit := _last_place(shown)) is not None
    ]
    if not found:
        raise Unsupported("≈ does not say how close the two sides should be")
    if statement.unknowns - at.space.derived.keys():
        at.doubt = "≈ may be meant for some values only"
    return max(found)


def _last_place(literal: Expr) -> fmpq | None:
    """The worth of the last digit shown; an integer's trailing zeros may be padding."""
    match literal:
        case Expr(Op.NUMBER, _, digits):
            _, point, decimals = digits.partition(".")
            padding = len(digits) - len(digits.rstrip("0")) if digits.strip("0") else 0
            return _TEN ** (-len(decimals) if point else padding)
        case Expr(Op.NEG, (inner,)):
            return _last_place(inner)
        case Expr(Op.MUL | Op.DIV, (digits, factor)):
            unit, scale = _last_place(digits), _scale(factor)
            if unit is not None and scale is not None:
                return unit * scale if literal.op is Op.MUL else unit / scale
    return None


def _scale(factor: Expr) -> fmpq | None:
    """A power of ten, or the hundred of a percentage."""
    if factor.op is Op.POW and factor.args[0].rational == 10:
        decades = factor.args[1].rational
        if decades is not None and decades.denominator == 1 and abs(decades) <= _MAX_DECADES:
            return _TEN ** int(decades)
    size = factor.rational
    if size is not None and (size == 100 or size * 100 == 1):
        return fmpq(size.numerator, size.denominator)
    return None


def _rounds_to(x: Scalar, shown: fmpq, unit: fmpq) -> Truth:
    if type(x) not in (fmpq, arb):
        raise Unsupported("≈ is only decided for a real number")
    excess = (x - shown) * (UNIT if shown > 0 else -UNIT) / unit
    low = fmpq(-1, 2) if shown != NOUGHT else -UNIT
    if low <= excess < 1:
        return Truth.TRUE
    return Truth.FALSE if excess < low or excess >= 1 else Truth.UNKNOWN
