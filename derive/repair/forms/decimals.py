"""Numbers in the form of those that they replace."""

from fractions import Fraction

from derive.expr.tree import Expr, Op
from derive.repair.tree import unsigned

MAX_PLACES = 4


def is_decimal(node: Expr) -> bool:
    return node.op is Op.NUMBER and "." in node.name


def uses_decimals(*exprs: Expr) -> bool:
    return any(is_decimal(node) or node.style == "%" for expr in exprs for node in expr.walk())


def places_of(written: Expr) -> int:
    return len(unsigned(written).name.partition(".")[2])


def decimal(value: Fraction | float, places: int) -> Expr:
    whole, part = divmod(int(abs(Fraction(value)) * 10**places + Fraction(1, 2)), 10**places)
    is_whole = places == 0 or (places == 1 and abs(abs(value) - whole) < 1e-9)  # but 4.00 is money
    digits = Expr(Op.NUMBER, name=str(whole) if is_whole else f"{whole}.{part:0{places}}")
    return -digits if value < 0 else digits


def exact_decimal(value: Fraction, places: int = 0) -> Expr | None:
    """With at least so many places, if a few more will do."""
    enough = (n for n in range(places, places + MAX_PLACES) if (value * 10**n).denominator == 1)
    return next((decimal(value, n) for n in enough), None)


def is_rounding(written: Expr, value: Fraction | float) -> bool:
    """Whether the author has only rounded `value`, or cut it short."""
    given = written.rational
    return given is not None and 0 < abs(given - Fraction(value)) < Fraction(
        1, 10 ** places_of(written)
    )
