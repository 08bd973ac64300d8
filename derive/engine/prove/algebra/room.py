"""Refuse an operation on polynomials that might fill the memory, before it starts.

flint cannot be interrupted, and ends the whole process when an allocation fails.
"""

from math import comb, prod
from typing import Any

from derive.model.budget import BudgetSpent

MAX_TERMS = 2_000_000
MAX_BITS = 200_000_000  # of all coefficients together
MAX_COEFFICIENT_BITS = 500_000
MAX_CANCELLED_DEGREE = 20_000

Polynomial = Any  # flint's fmpq_mpoly


def height(polynomial: Polynomial) -> int:
    return max((coefficient.height_bits() for coefficient in polynomial.coeffs()), default=0)


def require(terms: int, bits: int = 1) -> None:
    if terms > MAX_TERMS:
        raise BudgetSpent(f"a polynomial might have more than {MAX_TERMS:,} terms")
    if bits > MAX_COEFFICIENT_BITS or terms * bits > MAX_BITS:
        raise BudgetSpent("the numbers in a polynomial are too large")


def for_power(base: Polynomial, exponent: int) -> None:
    if (count := len(base)) > 1 or height(base) > 1:
        terms = comb(exponent + count - 1, exponent)
        require(terms, exponent * (height(base) + count.bit_length()))


def for_division(top: Polynomial, divisor: Polynomial) -> None:
    """Each time that the divisor's first term goes into a term, the others take its place."""
    count = len(divisor)
    if top.total_degree() * count <= 40:
        return
    degrees = [int(degree) for degree in top.degrees()]
    leading = zip(degrees, divisor.monomial(0), strict=True)
    if times := min((degree // int(power) for degree, power in leading if power), default=0):
        own = zip(degrees, divisor.degrees(), strict=True)
        dense = prod(degree + times * int(power) + 1 for degree, power in own if power)
        growth = min(comb(times + count - 1, times), dense)
        require(len(top) * growth, times * (height(divisor) - 1) + 1)


def for_cancelling(a: Polynomial, b: Polynomial) -> None:
    """Cancelling can fill the gaps between powers: x⁹⁹ − 1 over x − 1 has 99 terms."""
    if len(a) < 2 or len(b) < 2 or max(a.total_degree(), b.total_degree()) <= 8:
        return
    shared = [k for k, both in enumerate(zip(a.degrees(), b.degrees(), strict=True)) if all(both)]
    for polynomial in (a, b):
        monomials, terms = polynomial.monoms(), len(polynomial)
        for k in shared:
            powers = {int(monomial[k]) for monomial in monomials}
            if (span := max(powers) - min(powers) + 1) > MAX_CANCELLED_DEGREE:
                raise BudgetSpent(f"a fraction has a degree over {MAX_CANCELLED_DEGREE:,}")
            terms = terms * span // len(powers)
        require(terms)
