"""Which signs a form can take.

Handles: signs of terms and of factors, combinations of known bounds, square roots, quadratics.
Method: each argument gives a set of possible signs, and the answer is what they share.
Owes: nothing; an undecided form has all three.
Misses: inequalities that need calculus, and combinations of more than three facts.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import reduce

from flint import fmpq

from derive.engine.prove.algebra.atom import Atom, Kind, Monomial
from derive.engine.prove.algebra.field import Bound, Domain, Field
from derive.engine.prove.algebra.form import Form
from derive.engine.prove.algebra.sign_sets import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    NULL,
    POSITIVE,
    Signs,
    of_number,
    plus,
    raised,
    times,
)
from derive.engine.prove.borrowed import enclose
from derive.expr.functions import FUNCTIONS
from derive.expr.tree import INFINITY, PI, Op
from derive.model.budget import tick

MAX_BOUNDS_COMBINED = 3
MAX_COMBINATIONS = 30
MAX_TERMS = 40
MAX_QUADRATIC_TERMS = 10
MAX_QUESTIONS = 400


def signs(field: Field, form: Form) -> Signs:
    if form.is_number:
        return of_number(form.lead)
    if not form.is_polynomial:
        below = signs(field, form.denominator) - NULL
        found = times(signs(field, form.numerator), below) or ANY
        return found | NULL if field.has_removable_pole(form) else found
    if not form.is_real:
        return NONZERO if form.key in field.nonzero else ANY
    if form.key not in field.signs:
        tick(len(form.top))
        field.signs[form.key] = found = ANY  # what a circular argument gets
        for argument in (_by_terms, _by_value, _by_factors, _by_bounds, _by_root, _by_discriminant):
            found &= argument(field, form)
            if len(found) <= 1 or len(form.top) > MAX_TERMS or len(field.signs) > MAX_QUESTIONS:
                break
        field.signs[form.key] = found or ANY
    return field.signs.get(form.key, ANY)


def is_nonnegative(field: Field, form: Form) -> bool:
    read_pending(field)
    stated = (b for atom in form.atoms[:1] for b in field.bounds.get(atom, ()))
    return any(form.key == bound.form.key for bound in stated) or signs(field, form) <= NONNEGATIVE


def read_pending(field: Field) -> None:
    while field.pending:
        field.pending.pop(0)()


def _by_terms(field: Field, form: Form) -> Signs:
    found = NULL
    for coefficient, monomial in form.terms:
        found = plus(found, times(of_number(coefficient), _of_monomial(field, monomial)))
        if found == ANY:
            break
    return found


def _of_monomial(field: Field, monomial: Monomial) -> Signs:
    found = POSITIVE
    for atom, power in monomial:
        found = times(found, raised(field.signs.get(atom) or _of_atom(field, atom), power))
    return found


def _of_atom(field: Field, atom: Atom) -> Signs:
    if not atom.real:
        return ANY
    if atom.kind is Kind.EXP and not _bases(atom):
        return POSITIVE
    read_pending(field)
    if atom not in field.signs:
        field.signs[atom] = ANY
        form = atom.form
        field.signs[atom] = found = _by_meaning(field, atom) & _by_value(field, form)
        if len(found) > 1:
            found &= _by_bounds(field, form)
        field.signs[atom] = found or ANY
    return field.signs.get(atom, ANY)


def _bases(exponential: Atom) -> list[Form]:
    """A power of |f| is written as an exponential of log|f|, even where f is 0."""
    return [atom.args[0] for atom in exponential.args[0].nested_atoms() if atom.kind is Kind.LOG]


def _by_meaning(field: Field, atom: Atom) -> Signs:
    match atom.kind, atom.name:
        case Kind.EXP, _:
            return NONNEGATIVE if any(0 in signs(field, f) for f in _bases(atom)) else POSITIVE
        case ((Kind.ROOT | Kind.ABS), _):
            return raised(signs(field, atom.args[0]), 2)
        case Kind.IS_ZERO, _:
            return NONNEGATIVE
        case ((Kind.SIGN | Kind.ALIAS), _):
            return signs(field, atom.args[0])
        case Kind.FUNCTION, name if name in FUNCTIONS and FUNCTIONS[name].odd:
            return signs(field, atom.args[0])
        case Kind.LOG, _:
            return times(signs(field, atom.args[0] - 1), signs(field, atom.args[0] + 1))
        case Kind.FUNCTION, "gamma":
            return POSITIVE if is_nonnegative(field, atom.args[0]) else NONZERO
        case Kind.POWER, _:
            return signs(field, atom.args[0]) | NONZERO
        case Kind.PRODUCT, _:
            is_finite = field.dummies[atom.bound[0]].domain.is_finite
            return signs(field, atom.args[0]) | (POSITIVE if is_finite else NONNEGATIVE)
        case ((Kind.SUM | Kind.LINEAR), _):
            return _of_total(field, atom)
        case ((Kind.SIN | Kind.COS), _):
            return _of_wave(field, atom)
    return ANY


def _of_total(field: Field, atom: Atom) -> Signs:
    if atom.name.startswith("∫") or (body := signs(field, atom.args[0])) >= NONZERO:
        return ANY
    for name in atom.bound:
        body = (
            over(field, body, field.dummies[name].domain) if name in field.dummies else body | NULL
        )
    return body


def over(field: Field, body: Signs, domain: Domain) -> Signs:
    """The signs of a sum or integral, given those of its body."""
    low, high = domain.low, domain.high
    if body >= NONZERO:
        return ANY
    if low is None or high is None:
        ends = domain.expr.args if domain.expr.op is Op.RANGE else (None, None)
        return ANY if ends[0] == INFINITY or ends[1] == -INFINITY else body | NULL
    if domain.discrete:
        return body if is_nonnegative(field, high - low) else body | NULL
    return times(body, signs(field, high - low))


def _of_wave(field: Field, atom: Atom) -> Signs:
    half_turn = field.root.normal(PI)
    angle = atom.args[0] + (half_turn / 2 if atom.kind is Kind.COS else 0)
    ends = signs(field, angle)
    if ends <= NONNEGATIVE:
        ends |= signs(field, half_turn - angle)
    return ends if ends <= NONNEGATIVE else ANY


def _by_value(field: Field, form: Form) -> Signs:
    if not form.free:
        for bits in (64, 512):
            ball = enclose(field.expression(form), bits)
            if ball is not None and (ball > 0 or ball < 0):
                return POSITIVE if ball > 0 else NEGATIVE
    return ANY


def _by_factors(field: Field, form: Form) -> Signs:
    scale, factors = form.factors
    if len(factors) == 1 and factors[0][1] == 1:
        return ANY
    return reduce(times, (raised(signs(field, f), k) for f, k in factors), of_number(scale))


def _by_root(field: Field, form: Form) -> Signs:
    """a + b√c has the sign of whichever term is the larger."""
    atom = form.atoms[-1]
    if atom.kind not in (Kind.ROOT, Kind.ABS) or atom.order != 2 or form.degree(atom) != 1:
        return ANY
    a, b = form.coefficients(atom)
    first, second = signs(field, a), times(signs(field, b), _of_atom(field, atom))
    if second >= NONZERO or a.is_zero:
        return ANY
    excess = signs(field, (b * field.value(atom)) ** 2 - a**2)
    if excess <= NONNEGATIVE:
        return second - NULL if excess == POSITIVE else second | NULL
    if excess <= NONPOSITIVE and not first >= NONZERO:
        return first - NULL if excess == NEGATIVE else first | NULL
    return ANY


def _by_discriminant(field: Field, form: Form) -> Signs:
    for atom in form.atoms:
        if form.degree(atom) == 2 and 2 < len(form.top) <= MAX_QUADRATIC_TERMS:
            c, b, a = (part.top for part in form.coefficients(atom))
            if (lead := signs(field, field.polynomial(a))) in (POSITIVE, NEGATIVE):
                return times(
                    lead, plus(NONNEGATIVE, signs(field, field.polynomial(4 * a * c - b * b)))
                )
    return ANY


def _by_bounds(field: Field, form: Form) -> Signs:
    read_pending(field)
    found = NONZERO if field.nonzero and (form / form.content).key in field.nonzero else ANY
    if not any(_bounds(field, atom) for atom in form.atoms):
        return found
    for direction in (1, -1):
        budget = iter(range(MAX_COMBINATIONS))
        reached = _lower(field, form if direction > 0 else -form, MAX_BOUNDS_COMBINED, budget)
        if reached <= NONNEGATIVE:
            return found & times(reached, frozenset((direction,)))
    return found


def _lower(field: Field, form: Form, depth: int, budget: Iterator[int]) -> Signs:
    """Subtract nonnegative multiples of bounds until every term that is left is nonnegative."""
    terms = [times(of_number(k), _of_monomial(field, monomial)) for k, monomial in form.terms]
    best = reduce(plus, terms, NULL)
    if best == POSITIVE or not depth or sum(-1 in term for term in terms) > depth + 1:
        return best
    tick(len(terms))
    for scale, monomial, bound in _multiples(field, form):
        factor = times(of_number(scale), _of_monomial(field, monomial))
        if not factor <= NONNEGATIVE:
            continue
        if next(budget, None) is None:
            break
        rest = field.polynomial(form.top - field.monomial(monomial).top * scale * bound.form.top)
        part = times(factor, POSITIVE if bound.strict else NONNEGATIVE)
        best &= plus(part, _lower(field, rest, depth - 1, budget))
        if best == POSITIVE:
            break
    return best


def _multiples(field: Field, form: Form) -> Iterator[tuple[fmpq, Monomial, Bound]]:
    """Each bound, with each term that it can be multiplied by to cancel a term of the form."""
    terms = [(coefficient, dict(monomial)) for coefficient, monomial in form.terms]
    in_scope = {dummy.symbol.name for dummy in field.dummies_in(form.free)}
    for bound in dict.fromkeys(b for atom in form.atoms for b in _bounds(field, atom)):
        # The sign of an atom is in those of the terms already.
        if len(form.top) > 1 and len(bound.form.top) == 1 == len(bound.form.atoms):
            continue
        # A bound on a bound variable says nothing outside its sum, which may be empty.
        if any(name in field.dummies and name not in in_scope for name in bound.form.free):
            continue
        tick(len(bound.form.top) * len(form.top) // 8)
        for scale, pivot in bound.form.terms:
            for coefficient, powers in terms if pivot and pivot[0][0] in form.atoms else ():
                if all(powers.get(atom, 0) >= power for atom, power in pivot):
                    left = powers | {atom: powers[atom] - power for atom, power in pivot}
                    yield coefficient / scale, tuple(p for p in left.items() if p[1]), bound


def _bounds(field: Field, atom: Atom) -> Iterable[Bound]:
    if (key := ("bounds", atom)) not in field.signs and atom.real:
        field.signs[key] = ANY
        known = field.bounds.setdefault(atom, [])
        rule = _OWN_BOUNDS.get(atom.name if atom.kind is Kind.FUNCTION else atom.kind)
        own = list(rule(field, atom.form, *atom.args)) if rule else []
        for form, allowed in [*own, *_range(field, atom), *_enclosure(field, atom)]:
            if form.is_polynomial and not allowed >= NONZERO:
                bound = Bound(form if allowed <= NONNEGATIVE else -form, 0 not in allowed)
                if all(bound.form.key != other.form.key for other in known):
                    known.append(bound)
    return tuple(field.bounds.get(atom, ()))


def _range(field: Field, atom: Atom) -> Iterator[tuple[Form, Signs]]:
    if atom.kind is Kind.FUNCTION and atom.name in FUNCTIONS:
        low, high, closed = FUNCTIONS[atom.name].range
        for end, side in ((low, POSITIVE), (high, NEGATIVE)):
            if end is not None:
                yield atom.form - field.root.normal(end), side | NULL if closed else side


def _enclosure(field: Field, atom: Atom) -> list[tuple[Form, Signs]]:
    form = atom.form
    ball = None if atom.free else enclose(field.expression(form), 64)
    if ball is None or not abs(ball) < 10**6:
        return []
    near = fmpq(round(float(ball) * 10**6), 10**6)
    ends = (near - fmpq(1, 10**6), near + fmpq(1, 10**6))
    if not ends[0] < ball < ends[1]:
        return []
    return [(form - ends[0], POSITIVE), (form - ends[1], NEGATIVE)]


def _within_one(_: Field, value: Form, __: Form) -> list[tuple[Form, Signs]]:
    return [(value + 1, NONNEGATIVE), (value - 1, NONPOSITIVE)]


_OWN_BOUNDS: dict[str, Callable[..., list[tuple[Form, Signs]]]] = {
    Kind.COS: _within_one,
    Kind.SIN: _within_one,
    Kind.SIGN: _within_one,
    Kind.IS_ZERO: _within_one,
    Kind.ABS: lambda _, value, x: [(value - x, NONNEGATIVE), (value + x, NONNEGATIVE)],
    Kind.EXP: lambda field, value, x: [(value - 1, signs(field, x))],
    Kind.ROOT: lambda field, value, x: [(value - 1, signs(field, x - 1))],
    "floor": lambda _, value, x: [(value - x, NONPOSITIVE), (value + 1 - x, POSITIVE)],
}
