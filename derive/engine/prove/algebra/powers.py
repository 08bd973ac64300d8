"""Exponentials, logarithms, powers, roots and absolute values.

Handles: real arguments; complex ones in `exp` and `abs` only.
Method: an exponential splits over its argument's terms, and a logarithm, as log|factor|, over its
argument's factors. A power is an exponential of a logarithm, and a root obeys rⁿ = |base|.
Owes: a logarithm's argument is positive, and a fractional power's base is not negative.
Misses: factors that only appear through a relation, such as 3 + 2√2 = (1 + √2)².
"""

from collections.abc import Iterator
from functools import reduce
from operator import mul

from flint import fmpq, fmpz

from derive.engine.prove.algebra.atom import Atom, Kind
from derive.engine.prove.algebra.field import Field, Restart
from derive.engine.prove.algebra.form import Form, Undefined
from derive.engine.prove.algebra.sign_sets import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE
from derive.engine.prove.algebra.signs import signs
from derive.expr.tree import IMAGINARY, ONE, PI, E, Expr, Op, function, number

MAX_EXPANDED_TERMS = 3000
MAX_EXPANDED_DEGREE = 200
MAX_BITS = 40_000
MAX_EXPONENT = 10**5
MAX_ROOT_DEGREE = 360


def product(field: Field, factors: Iterator[Form] | list[Form]) -> Form:
    return reduce(mul, factors, field.one)


def opaque(field: Field, name: str, *args: Form, real: bool = True) -> Form:
    def created(atom: Atom) -> None:
        atom.real &= real
        atom.integer = name == "floor"

    return field.intern(Kind.FUNCTION, name, args, lambda *a: function(name, *a), created=created)


def imaginary(field: Field) -> Form:
    if not field.plan.complex:
        field.plan.complex = True
        raise Restart

    def created(atom: Atom) -> None:
        atom.real = False
        _obeys(field, atom, 2, -field.one)

    return field.intern(Kind.CONSTANT, "i", (), lambda: IMAGINARY, created=created)


def parts(field: Field, form: Form) -> tuple[Form, Form] | None:
    """The real and imaginary parts, where i is all that is not real."""
    if form.is_real:
        return form, field.zero
    unit = imaginary(field).atoms[0]
    if any(not a.real and a is not unit for a in form.atoms) or not form.denominator.is_real:
        return None
    real, unreal = form.coefficients(unit)
    return real / form.denominator, unreal / form.denominator


def _obeys(field: Field, atom: Atom, order: int, value: Form) -> None:
    atom.order = order
    field.relate(field.polynomial(atom.generator**order - value.top))


def exp(field: Field, exponent: Form) -> Form:
    if not exponent.is_real:
        if (both := parts(field, exponent)) is None:
            return opaque(field, "exp", exponent)
        angle = field.expression(both[1])
        turn = function("cos", angle) + IMAGINARY * function("sin", angle)
        return exp(field, both[0]) * field.root.normal(turn)
    terms = exponent.split(lambda _: True)
    return product(field, [_exp_of_term(field, scale.lead, term) for scale, term in terms])


def _exp_of_term(field: Field, scale: fmpq, term: Form) -> Form:
    scale, term = scale * term.lead, term / term.lead
    if (atom := term.atom) and atom.kind is Kind.LOG:
        return _root_power(field, atom.args[0], scale)
    parts = field.division(Kind.EXP, term, scale, MAX_EXPONENT)
    if parts is None or abs(scale * parts) > MAX_EXPONENT:
        return _exp_atom(field, term * abs(scale)) ** (1 if scale > 0 else -1)
    return _exp_atom(field, term / parts) ** int((scale * parts).p)


def _exp_atom(field: Field, exponent: Form) -> Form:
    def build(tree: Expr) -> Expr:
        for atom in exponent.atoms:
            if atom.kind is Kind.LOG and exponent.degree(atom) == 1:
                rest = exponent / atom.form
                return field.expression(absolute(field, atom.args[0])) ** field.expression(rest)
        return E if tree == ONE else function("exp", tree)

    return field.intern(Kind.EXP, "", (exponent,), build)


def _root_power(field: Field, base: Form, exponent: fmpq) -> Form:
    """|base| to a rational power, for an irreducible base."""
    size = absolute(field, base)
    whole, rest = int(exponent.floor()), exponent - exponent.floor()
    if not rest:
        return integer_power(field, size, whole)
    degree = field.division(Kind.ROOT, base, rest, MAX_ROOT_DEGREE)
    if degree is None or not size.is_polynomial:
        return _exp_atom(field, log_abs(field, base) * exponent)
    root = field.intern(
        Kind.ROOT,
        str(degree),
        (size,),
        lambda tree: Expr(Op.ROOT, (tree, number(degree))),
        created=lambda atom: _obeys(field, atom, degree, size),
    )
    return integer_power(field, size, whole) * root ** int((rest * degree).p)


def log(field: Field, argument: Form) -> Form:
    allowed = signs(field, argument)
    if field.plan.complex and not (argument.is_real and allowed <= NONNEGATIVE):
        return opaque(field, "log", argument, real=False)
    if allowed <= NONPOSITIVE:
        raise Undefined
    return log_abs(field, argument)


def log_abs(field: Field, argument: Form) -> Form:
    if argument.is_zero:
        raise Undefined
    scale, factors = _factors(field, argument)
    primes = [(field.constant(fmpq(prime)), power) for prime, power in _primes(abs(scale))]
    return sum((_log_of_factor(field, f) * power for f, power in primes + factors), field.zero)


def _factors(field: Field, form: Form) -> tuple[fmpq, list[tuple[Form, int]]]:
    """Beside √x, x is its square, so that x + √x has the factor √x."""
    top, bottom = form.top, form.bottom
    for root in form.atoms:
        if root.kind is Kind.ROOT and (base := root.args[0].atom) in form.atoms and base:
            images = list(field.context.gens())
            images[base.position] = root.generator**root.order
            top, bottom = top.compose(*images), bottom.compose(*images)
    scale, factors = (form if top is form.top else Form(field, top, bottom)).factors
    if top is form.top:
        return scale, factors
    return scale, [(field.fraction(factor.top, field.unit), power) for factor, power in factors]


def _primes(value: fmpq) -> list[tuple[fmpz, int]]:
    """A large cofactor is left whole."""
    return [
        (prime, direction * int(power))
        for part, direction in ((value.p, 1), (value.q, -1))
        for prime, power in (part.factor() if part < 2**64 else part.factor(trial_limit=1000))
    ]


def _log_of_factor(field: Field, factor: Form) -> Form:
    if atom := factor.atom:
        match atom.kind:
            case Kind.EXP:
                return atom.args[0]
            case Kind.ABS | Kind.ALIAS:
                return log_abs(field, atom.args[0])
            case Kind.ROOT:
                return log_abs(field, atom.args[0]) / atom.order
            case Kind.POWER if atom.args[0].is_real and atom.args[1].is_real:
                return log_abs(field, atom.args[0]) * atom.args[1]
            case Kind.SIN if (square := factor**2).degree(atom) == 0:
                return log_abs(field, square) / 2
            case Kind.PRODUCT:
                body, *binding = field.expression(factor).args
                logs = function("log", function("abs", body))
                return field.root.normal(Expr(Op.SUM, (logs, *binding)))

    def build(_: Expr) -> Expr:
        allowed, tree = signs(field, factor), field.expression(factor)
        if allowed <= NONPOSITIVE:
            return function("log", field.expression(-factor))
        return function("log", tree if allowed <= NONNEGATIVE else function("abs", tree))

    return field.intern(Kind.LOG, "", (factor,), build)


def absolute(field: Field, form: Form) -> Form:
    if not form.is_real:
        if (both := parts(field, form)) is None:
            return field.intern(Kind.ABS, "modulus", (form,), _bars, created=_is_real)
        return exp(field, log_abs(field, both[0] ** 2 + both[1] ** 2) / 2)
    allowed = signs(field, form)
    if allowed <= NONNEGATIVE or allowed <= NONPOSITIVE:
        return form if allowed <= NONNEGATIVE else -form
    scale, factors = form.factors
    if len(factors) > 1 or factors[0][1] != 1:
        return product(field, [absolute(field, f) ** power for f, power in factors]) * abs(scale)
    base = factors[0][0]
    size = field.intern(
        Kind.ABS, "", (base,), _bars, created=lambda a: _obeys(field, a, 2, base**2)
    )
    return size * abs(scale)


def _bars(tree: Expr) -> Expr:
    return function("abs", tree)


def _is_real(atom: Atom) -> None:
    atom.real = True


def integer_power(field: Field, base: Form, exponent: int) -> Form:
    size = abs(exponent)
    if size <= 2:
        return base**exponent
    if base.is_number:
        if base.lead in (0, 1, -1):
            return base ** (exponent if size < 3 else (2 - size % 2) * (exponent // size))
        if base.lead.height_bits() * size <= MAX_BITS:
            return base**exponent
        sizes = [_prime_power(field, p, k * exponent) for p, k in _primes(abs(base.lead))]
        return product(field, sizes) * (-1 if base.lead < 0 and size % 2 else 1)
    if size > MAX_EXPONENT:
        return _power_atom(field, base, field.constant(size)) ** (exponent // size)
    if size <= MAX_EXPANDED_DEGREE and base.power_terms(size) <= MAX_EXPANDED_TERMS:
        return base**exponent
    scale, factors = base.factors
    aliases = [_alias(field, factor) ** (power * exponent) for factor, power in factors]
    return product(field, aliases) * integer_power(field, field.constant(scale), exponent)


def _prime_power(field: Field, prime: fmpz, exponent: int) -> Form:
    """Too large to write out: an atom for the nearest round exponent, so that neighbours meet."""
    base, rounded = field.constant(fmpq(prime)), round(abs(exponent), -2)
    if prime.bit_length() * 50 > MAX_BITS:
        rounded = abs(exponent)
    size = base ** (abs(exponent) - rounded)
    if rounded:
        size *= _power_atom(field, base, field.constant(rounded))
    return size if exponent > 0 else size**-1


def _alias(field: Field, form: Form) -> Form:
    if form.atom and form.atom.kind in (Kind.SYMBOL, Kind.APPLIED, Kind.EXP):
        return form
    return field.intern(Kind.ALIAS, "", (form,), lambda tree: tree)


def _power_atom(field: Field, base: Form, exponent: Form) -> Form:
    def created(atom: Atom) -> None:
        atom.integer = base.is_integer and exponent.is_number and exponent.is_integer
        if field.plan.complex:
            atom.real &= exponent.is_integer
        elif (base + 1).is_zero:
            _obeys(field, atom, 2, field.one)  # it is only defined at integers

    return field.intern(Kind.POWER, "", (base, exponent), Expr.__pow__, created=created)


def power(field: Field, base: Form, exponent: Form) -> Form:
    if exponent.is_number and exponent.is_integer:
        return integer_power(field, base, int(exponent.lead.p))
    found = _general_power(field, base, exponent)
    may_split = exponent.offset > 0 or not found.is_polynomial
    if may_split and not exponent.is_number and 0 in signs(field, base):
        field.removable.update(found.denominator.atoms)
        if exponent.offset > 0 and 0 in signs(field, exponent):  # xᵃ⁺¹ is x·xᵃ, even as 0⁰
            field.poles.update(a for a in found.atoms if a.kind in (Kind.EXP, Kind.POWER))
    return found


def _general_power(field: Field, base: Form, exponent: Form) -> Form:
    if base.is_zero:
        if signs(field, exponent) == NEGATIVE:
            raise Undefined
        zero = Expr(Op.RELATION, (field.expression(exponent), number(0)), "=")
        return field.root.normal(Expr(Op.INDICATOR, (zero,)))
    if base.is_real:
        allowed = signs(field, base)
        if exponent.is_number and allowed == NEGATIVE and not field.plan.complex:
            raise Undefined
        if allowed <= NONNEGATIVE or (exponent.is_number and not field.plan.complex):
            return exp(field, exponent * log_abs(field, base))
        if allowed <= NONPOSITIVE and not (base + 1).is_zero:
            return power(field, -base, exponent) * power(field, -field.one, exponent)
    if not exponent.is_integer:
        return _split_power(field, base, exponent)
    scale, factors = base.factors
    signed = [(field.constant(scale), 1), *factors]
    return product(field, [_factor_power(field, f, exponent * k) for f, k in signed])


def _factor_power(field: Field, factor: Form, exponent: Form) -> Form:
    """An irreducible factor to a symbolic integer power."""
    allowed = signs(field, factor)
    if allowed >= POSITIVE | NEGATIVE:
        return _split_power(field, factor, exponent)
    size = exp(field, exponent * log_abs(field, factor))
    if allowed <= NONNEGATIVE:
        return size
    return size * field.root.normal(function("cos", PI * field.expression(exponent)))


def _split_power(field: Field, base: Form, exponent: Form) -> Form:
    """Only integer terms leave the exponent: (−1)^(a + b) can be real where (−1)ᵃ is not."""
    found, rest = field.one, exponent
    for scale, term in exponent.split(lambda _: True):
        if (
            term.is_integer
            and (count := int(scale.lead.floor()))
            and (term.is_number or scale.is_integer)
        ):
            unit = base if term.is_number else _power_atom(field, base, term)
            found *= integer_power(field, unit, count)
            rest -= term * count
    if rest.is_zero:
        return found
    return found * _power_atom(field, base, rest)


def root(field: Field, base: Form, degree: Form) -> Form:
    if degree.is_number and degree.is_integer and degree.lead.p % 2 and base.is_real:
        sign = field.root.normal(function("sign", field.expression(base)))
        return sign * power(field, absolute(field, base), field.one / degree)
    if degree.is_number or signs(field, base) <= NONNEGATIVE:
        return power(field, base, field.one / degree)
    return field.intern(Kind.APPLIED, "root", (base, degree), lambda *a: Expr(Op.ROOT, a))
