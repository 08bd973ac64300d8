"""Whether a constant built from radicals, or from cosines of fractions of π, is exactly 0.

Method: resultants give a polynomial that the constant satisfies. Its other roots have a least
size, so an enclosure smaller than that can only hold 0.
"""

from flint import arb, fmpq

from derive.engine.algebra.field import Field
from derive.engine.algebra.form import Atom, Form, Kind
from derive.engine.numeric import enclose
from derive.model.budget import tick

MAX_DEGREE = 2048
MAX_BITS = 1 << 16


def is_algebraic(atom: Atom) -> bool:
    if atom.kind is Kind.ROOT:
        return all(is_algebraic(inner) for inner in atom.args[0].atoms)
    return (atom.kind, atom.name) == (Kind.COS, "algebraic")


def vanishes(field: Field, constant: Form) -> bool:
    tree = field.expression(constant)
    ball = enclose(tree, 128)
    if ball is None or not ball.contains(0) or len(field.atoms) == field.capacity:
        return False
    unknown = field.context.gen(0)  # no atom has taken it yet
    polynomial, degree = unknown - constant.top, 1
    for atom in reversed(field.atoms):
        if polynomial.degrees()[atom.position]:
            tick()
            relation = next((r for r in field.relations if _defines(field, r, atom)), None)
            if (
                relation is None
                or (degree := degree * relation.degrees()[atom.position]) > MAX_DEGREE
            ):
                return False
            polynomial = polynomial.resultant(relation, atom.position)
    if polynomial.is_zero() or not polynomial.monomial(len(polynomial) - 1)[0]:
        return False
    *higher, lowest = (abs(fmpq(coefficient)) for coefficient in polynomial.coeffs())
    least = lowest / (lowest + max(higher, default=fmpq(0)))  # Cauchy's bound
    bits = 2 * int(least.height_bits()) + 128
    ball = enclose(tree, bits) if bits <= MAX_BITS else None
    return ball is not None and bool(abs(ball) < arb(least))


def _defines(field: Field, relation: object, atom: Atom) -> bool:
    return field.polynomial(relation).atoms[-1] is atom
