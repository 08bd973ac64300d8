"""Whether a constant built from radicals, or from cosines of fractions of π, is exactly 0.

Method: the conjugates of a nonzero algebraic integer multiply to at least 1 in size. So a bound on
them all gives the constant a least size, and an enclosure smaller than that can only hold 0.
"""

from math import lcm, prod

from flint import arb

from derive.engine.prove.algebra.atom import Atom, Kind
from derive.engine.prove.algebra.field import Field
from derive.engine.prove.algebra.form import Form
from derive.engine.prove.borrowed import enclose

MAX_BITS = 1 << 16


def is_algebraic(atom: Atom) -> bool:
    if atom.kind is Kind.ROOT:
        return all(is_algebraic(inner) for inner in atom.args[0].atoms)
    return (atom.kind, atom.name) == (Kind.COS, "algebraic")


def vanishes(field: Field, constant: Form) -> bool:
    tree = field.expression(constant)
    ball = enclose(tree, 128)
    if ball is None or not ball.contains(0):
        return False
    atoms = dict.fromkeys(atom for atom in constant.nested_atoms() if is_algebraic(atom))
    degree = prod(atom.order or int(atom.args[0].lead.q) for atom in atoms)
    multiplier, size = _measure(constant)
    bits = degree * (multiplier * size).bit_length()
    ball = enclose(tree, bits + 128) if bits <= MAX_BITS else None
    return ball is not None and bool(abs(ball) < arb(2) ** -bits)


def _measure(polynomial: Form) -> tuple[int, int]:
    """A multiplier that makes it an algebraic integer, and a bound on each of its conjugates."""
    multiplier, size = 1, 0
    for coefficient, monomial in polynomial.terms:
        parts = [(_measure_atom(atom), power) for atom, power in monomial]
        multiplier = lcm(multiplier, int(coefficient.q) * prod(m**k for (m, _), k in parts))
        size += int(abs(coefficient).ceil()) * prod(s**k for (_, s), k in parts)
    return multiplier, size


def _measure_atom(atom: Atom) -> tuple[int, int]:
    if atom.kind is Kind.COS:
        return 2, 1
    multiplier, size = _measure(atom.args[0])
    return multiplier, 1 << -(-size.bit_length() // atom.order)
