"""Turn the context's facts into what the normal form can use.

An equation eliminates a symbol or becomes a relation of the ring. An inequality becomes a bound,
but only once a sign is asked for. A fact about every index is applied to each atom it speaks of.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial, reduce

from derive.engine.prove.algebra.atom import Atom, Kind
from derive.engine.prove.algebra.conditions import membership
from derive.engine.prove.algebra.field import Bound, Dummy, Field, NotScalar, Scope
from derive.engine.prove.algebra.form import Form, Undefined
from derive.engine.prove.algebra.operators import domain_of, resolved
from derive.engine.prove.algebra.powers import product
from derive.engine.prove.algebra.sign_sets import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    NULL,
    OF_RELATION,
    POSITIVE,
    Signs,
    of_number,
    raised,
    times,
)
from derive.engine.prove.algebra.signs import is_nonnegative, signs
from derive.expr.tree import INFINITY, ZERO, Expr, Op, relation

MAX_GENERATIONS = 3


def load(field: Field) -> None:
    """Raises `Undefined` if the facts are seen to contradict one another."""
    facts = [part for fact in field.given.facts for part in _conjuncts(fact)]
    field.universals = [fact for fact in facts if fact.op is Op.FORALL]
    # An equation may need a sign, to divide by; the short ones give values to the long ones.
    for fact in sorted(facts, key=lambda f: (f.name == "=", len(f.unknowns), f.name != "∈")):
        _learn(field.root, fact)


def _conjuncts(fact: Expr) -> Iterator[Expr]:
    if fact.name in OF_RELATION and Op.CONSTANT not in fact.ops:
        yield fact
        return
    match fact:
        case Expr(Op.AND, parts):
            for part in parts:
                yield from _conjuncts(part)
        case Expr(Op.RELATION, (Expr(Op.TUPLE, items), among), "∈"):
            for item in items:
                yield from _conjuncts(relation(item, "∈", among))
        case Expr(Op.RELATION, (item, Expr(Op.INTERVAL) as among), "∈"):
            yield from _conjuncts(membership(item, among) or fact)
        case Expr(Op.RELATION, (item, Expr(Op.RANGE, (low, high))), "∈"):
            yield relation(item, "∈", Expr(Op.CONSTANT, name="ℤ"))
            yield from _conjuncts(
                Expr(Op.AND, (relation(item, "≥", low), relation(item, "≤", high)))
            )
        case Expr(Op.RELATION, (item, Expr(Op.CONSTANT, _, "ℕ")), "∈"):
            yield from (relation(item, "∈", Expr(Op.CONSTANT, name="ℤ")), relation(item, "≥", ZERO))
        case Expr(Op.RELATION, sides) if INFINITY in sides or -INFINITY in sides:
            return
        case _:
            yield fact


def _learn(scope: Scope, fact: Expr, generation: int = 0) -> None:
    field = scope.field
    try:
        match fact:
            case Expr(Op.RELATION, (left, right), "="):
                _equate(scope, scope.normal(left) - scope.normal(right))
            case Expr(Op.RELATION, _, name) if name in OF_RELATION:
                field.pending.append(partial(_compare, scope, fact, generation))
            case Expr(Op.RELATION, (item, Expr(Op.CONSTANT, _, "ℤ")), "∈"):
                if atom := scope.normal(item).atom:
                    atom.integer = True
            case Expr(Op.RELATION, (item, Expr(Op.SET, elements)), "∈"):
                _choose(scope, item, elements)
    except NotScalar:
        return


def _is_about(scope: Scope, form: Form) -> bool:
    """A fact about every index says nothing without the index, whose range may be empty."""
    field = scope.field
    indices = {name for value in scope.values.values() for name in value.unknowns}
    return all(name in form.free for name in indices if name in field.dummies)


def _equate(scope: Scope, zero: Form) -> None:
    field = scope.field
    if zero.is_zero or field.has_removable_pole(zero) or not _is_about(scope, zero.numerator):
        return
    if zero.numerator.is_number:
        raise Undefined
    for atom in reversed(zero.numerator.atoms):
        if atom.kind not in (Kind.SYMBOL, Kind.APPLIED) or zero.degree(atom) != 1:
            continue
        rest, slope = zero.coefficients(atom)
        elsewhere = (a for part in (rest, slope) for a in part.nested_atoms())
        if (
            atom.name in field.dummies
            or atom in elsewhere
            or not _is_about(scope, field.value(atom))
        ):
            continue
        if slope.is_number or 0 not in signs(field, slope):
            _eliminate(field, atom, -rest / slope)
            return
    field.relate(zero)
    field.forget()


def _eliminate(field: Field, atom: Atom, value: Form) -> None:
    def replaced(polynomial: Form) -> Form:
        powers = reversed(polynomial.coefficients(atom))
        return reduce(lambda total, coefficient: total * value + coefficient, powers, field.zero)

    for other, form in field.solved.items():
        field.solved[other] = replaced(form.numerator) / replaced(form.denominator)
    field.solved[atom] = value
    for bound in field.bounds.get(atom, ()):
        allowed = POSITIVE if bound.strict else NONNEGATIVE
        field.pending.append(partial(restrict, field.root, replaced(bound.form), allowed))
    field.forget()


def _choose(scope: Scope, item: Expr, elements: tuple[Expr, ...]) -> None:
    field, form = scope.field, scope.normal(item)
    values = [scope.normal(element) for element in elements]
    atom = form.atom
    if atom is None or not all(value.is_number for value in values) or not _is_about(scope, form):
        return
    field.choices[atom] = tuple(resolved(scope, element) for element in elements)
    atom.integer |= all(value.is_integer for value in values)
    numbers = [value.lead for value in values]
    for gap in (form - min(numbers), -form + max(numbers)):
        field.bounds.setdefault(atom, []).append(Bound(gap, strict=False))
    field.relate(product(field, [form - value for value in values]))


def _compare(scope: Scope, fact: Expr, generation: int) -> None:
    try:
        with _in_generation(scope.field, generation + 1):
            gap = scope.normal(fact.args[0]) - scope.normal(fact.args[1])
    except NotScalar:
        return
    restrict(scope, gap, OF_RELATION[fact.name])


def restrict(scope: Scope, form: Form, allowed: Signs) -> None:
    field = scope.field
    if field.has_removable_pole(form) or not _is_about(scope, form):
        return
    scale, factors = form.factors
    if not factors and not of_number(scale) & allowed:
        raise Undefined
    field.nonzero.update(
        f.key for f, power in factors if (power < 0 or 0 not in allowed) and _is_about(scope, f)
    )
    if factors and form.is_real and not allowed >= NONZERO:
        known, rest = of_number(scale), field.one
        for factor, power in factors:
            own = raised(signs(field, factor), power) if len(factors) > 1 or power != 1 else ANY
            if own in (POSITIVE, NEGATIVE):
                known = times(known, own)
            else:
                rest *= factor ** (power % 2 or 2)
        if rest.is_number and not known & allowed:
            raise Undefined
        if _is_about(scope, rest):
            allowed = times(allowed, known)
            _bound(field, rest if allowed <= NONNEGATIVE else -rest, 0 not in allowed)
    field.signs.clear()


def _bound(field: Field, form: Form, strict: bool) -> None:
    bound = Bound(form - 1, strict=False) if strict and form.is_integer else Bound(form, strict)
    for atom in form.atoms:
        field.bounds.setdefault(atom, []).append(bound)


def place(field: Field, dummy: Dummy, atom: Atom) -> None:
    """What a bound variable's domain says of it. The ends of an integral do not count."""
    domain, form = dummy.domain, atom.form
    atom.integer = domain.is_whole

    def bound() -> None:
        low, high, direction = domain.low, domain.high, 1
        if not domain.discrete and low is not None and high is not None:
            width = signs(field, high - low) - NULL
            if len(width) != 1:
                return
            direction = min(width)
        elif domain.expr.args[:1] == (INFINITY,) or domain.expr.args[1:] == (-INFINITY,):
            direction = -1
        for end, side in ((low, direction), (high, -direction)):
            if end is not None and end.is_polynomial:
                gap = Bound((form - end) * side, strict=not domain.discrete)
                field.bounds.setdefault(atom, []).append(gap)
            elif end is not None:
                restrict(field.scope({atom.name: dummy.symbol}), (form - end) * side, NONNEGATIVE)
        field.signs.clear()

    field.pending.append(bound)
    for fact in field.universals:
        if fact.args[2].op is not Op.UNSTATED and not fact.args[0].has(
            Op.MEMBER, Op.ENTRY, Op.CALL
        ):
            _apply(field, fact, {fact.args[1].name: dummy.symbol})


def instantiate(field: Field, expr: Expr) -> None:
    """Apply each fact about every index to this member, entry or call."""
    for fact in field.universals:
        variables, body = set(), fact
        while body.op is Op.FORALL:
            variables.add(body.args[1].name)
            body = body.args[0]
        for pattern in body.walk():
            values: dict[str, Expr] = {}
            if pattern.op is expr.op and _match(pattern, expr, variables, values) and values:
                _apply(field, fact, values)


def _match(pattern: Expr, expr: Expr, variables: set[str], values: dict[str, Expr]) -> bool:
    if pattern.op is Op.SYMBOL and pattern.name in variables:
        return values.setdefault(pattern.name, expr) == expr
    if (pattern.op, pattern.name, len(pattern.args)) != (expr.op, expr.name, len(expr.args)):
        return False
    # Any instance of a fact is true, so a loose match does no harm.
    for part, other in zip(pattern.args, expr.args, strict=True):
        _match(part, other, variables, values)
    return pattern.op is not Op.ENTRY or pattern.args[0].key == expr.args[0].key


@contextmanager
def _in_generation(field: Field, generation: int) -> Iterator[None]:
    before, field.generation = field.generation, generation
    try:
        yield
    finally:
        field.generation = before


def _apply(field: Field, fact: Expr, values: dict[str, Expr]) -> None:
    """An instance brings new atoms, and they new instances: a recurrence would never end."""
    scope, generation = field.root, field.generation
    if generation >= MAX_GENERATIONS:
        return
    with _in_generation(field, MAX_GENERATIONS):
        while fact.op is Op.FORALL:
            fact, variable, over = fact.args
            if variable.name not in values or not _lies_in(scope, values[variable.name], over):
                return
            scope = scope.binding(variable, values[variable.name])
        for part in _conjuncts(fact):
            _learn(scope, part, generation)


def _lies_in(scope: Scope, value: Expr, over: Expr) -> bool:
    field = scope.field
    if over.op is Op.UNSTATED or over == Expr(Op.CONSTANT, name="ℝ"):
        return True
    if over.op is Op.INTERVAL:
        inside = Expr(Op.INDICATOR, (relation(value, "∈", resolved(scope, over)),))
        return (field.root.normal(inside) - 1).is_zero
    domain, form = domain_of(scope, over, discrete=True), field.root.normal(value)
    dummy = field.dummies.get(value.name)
    if dummy and dummy.domain.discrete and dummy.domain.expr == domain.expr:
        return True
    return (
        over.op is Op.RANGE
        and form.is_integer
        and (domain.low is None or is_nonnegative(field, form - domain.low))
        and (domain.high is None or is_nonnegative(field, domain.high - form))
    )
