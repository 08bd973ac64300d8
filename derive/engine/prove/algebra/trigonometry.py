"""Sines and cosines.

Handles: real angles, rational and integer multiples of π, and inverse functions as angles.
Method: an angle splits over its terms by the addition formulas, each term is a multiple of a
smallest part, and sin² = 1 − cos². A cosine of a fraction of π obeys its minimal polynomial.
Owes: nothing.
Misses: large multiples, and long angles that share only some of their terms.
"""

from flint import fmpq, fmpz_poly

from derive.engine.prove.algebra.atom import Atom, Kind
from derive.engine.prove.algebra.field import Field
from derive.engine.prove.algebra.form import Form
from derive.engine.prove.algebra.powers import exp, imaginary, power
from derive.expr.tree import PI, function, number

MAX_ANGLE_TERMS = 4
MAX_MULTIPLE = 24
MAX_TURN_DIVISION = 360

Turn = tuple[Form, Form]  # cosine and sine


def turn(field: Field, angle: Form) -> Turn:
    if not angle.is_real:
        forward = exp(field, angle * imaginary(field))
        return (forward + forward**-1) / 2, (forward - forward**-1) / (imaginary(field) * 2)
    terms = [(scale.lead, term) for scale, term in angle.split(lambda _: True)]
    if len(terms) > MAX_ANGLE_TERMS:
        terms = [(angle.content, angle / angle.content)]
    total = field.one, field.zero
    for scale, term in terms:
        total = _added(total, _of_term(field, scale, term))
    return total


def _added(a: Turn, b: Turn) -> Turn:
    return a[0] * b[0] - a[1] * b[1], a[1] * b[0] + a[0] * b[1]


def _multiple(field: Field, part: Turn, count: int) -> Turn:
    total = part if count else (field.one, field.zero)
    for digit in f"{abs(count):b}"[1:]:
        total = total[0] ** 2 * 2 - 1, total[0] * total[1] * 2
        total = _added(total, part) if digit == "1" else total
    return total if count >= 0 else (total[0], -total[1])


def _of_term(field: Field, scale: fmpq, term: Form) -> Turn:
    if any((atom.kind, atom.name) == (Kind.CONSTANT, "π") for atom in term.atoms):
        count = term / field.root.normal(PI)
        if count.is_number and (exact := _of_fraction_of_pi(field, scale * count.lead)):
            return exact
        if count.is_integer and scale.q == 1:
            return _parity(field, count) ** int(scale.p % 2), field.zero
    atom = term.atom
    if atom and atom.kind is Kind.FUNCTION and scale.q == 1 and abs(scale) <= MAX_MULTIPLE:
        x, half = atom.args[0], field.constant(fmpq(1, 2))
        if atom.name == "asin":
            return _multiple(field, (power(field, -(x**2) + 1, half), x), int(scale.p))
        if atom.name == "atan":
            cosine = power(field, x**2 + 1, -half)
            return _multiple(field, (cosine, x * cosine), int(scale.p))
    parts = field.division(Kind.COS, term, scale, MAX_MULTIPLE)
    if parts is None or abs(scale * parts) > MAX_MULTIPLE:
        return _multiple(field, _atoms(field, term * abs(scale)), 1 if scale > 0 else -1)
    return _multiple(field, _atoms(field, term / parts), int((scale * parts).p))


def _atoms(field: Field, angle: Form) -> Turn:
    cosine = field.intern(Kind.COS, "", (angle,), lambda tree: function("cos", tree))

    def created(atom: Atom) -> None:
        field.relate(field.polynomial(atom.generator**2) + cosine**2 - 1)

    return cosine, field.intern(
        Kind.SIN, "", (angle,), lambda tree: function("sin", tree), created=created
    )


def _parity(field: Field, count: Form) -> Form:
    """cos(πn), which is (−1)ⁿ."""

    def created(atom: Atom) -> None:
        atom.integer, atom.order = True, 2
        field.relate(field.polynomial(atom.generator**2 - 1))

    return field.intern(
        Kind.FUNCTION, "parity", (count,), lambda n: number(-1) ** n, created=created
    )


def _of_fraction_of_pi(field: Field, fraction: fmpq) -> Turn | None:
    cosine = _cosine_of_fraction(field, fraction)
    sine = _cosine_of_fraction(field, fmpq(1, 2) - fraction)
    return None if cosine is None or sine is None else (cosine, sine)


def _cosine_of_fraction(field: Field, fraction: fmpq) -> Form | None:
    fraction = abs(fraction - 2 * ((fraction + 1) / 2).floor())
    if fraction > fmpq(1, 2):
        mirrored = _cosine_of_fraction(field, 1 - fraction)
        return None if mirrored is None else -mirrored
    if fraction in _SQUARED_COSINES:
        return power(field, field.constant(_SQUARED_COSINES[fraction]), field.constant(fmpq(1, 2)))
    pi = field.root.normal(PI)
    parts = field.division(Kind.COS, pi, fraction, MAX_TURN_DIVISION)
    if parts is None:
        return None

    def created(atom: Atom) -> None:
        twice = field.polynomial(2 * atom.generator)
        field.relate(_evaluated(field, fmpz_poly.cos_minpoly(2 * parts), twice))

    unit = field.intern(
        Kind.COS, "algebraic", (pi / parts,), lambda tree: function("cos", tree), created=created
    )
    return _evaluated(field, fmpz_poly.chebyshev_t(int((fraction * parts).p)), unit)


def _evaluated(field: Field, polynomial: fmpz_poly, x: Form) -> Form:
    total = field.zero
    for coefficient in reversed(polynomial.coeffs()):
        total = total * x + fmpq(coefficient)
    return total


_SQUARED_COSINES = {
    fmpq(0): fmpq(1),
    fmpq(1, 6): fmpq(3, 4),
    fmpq(1, 4): fmpq(1, 2),
    fmpq(1, 3): fmpq(1, 4),
    fmpq(1, 2): fmpq(0),
}
