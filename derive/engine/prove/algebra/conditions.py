"""Conditions as numbers: 1 where they hold and 0 elsewhere, in terms of signs of polynomials."""

from derive.engine.prove.algebra.atom import Atom, Kind
from derive.engine.prove.algebra.field import Field, NotScalar, Scope
from derive.engine.prove.algebra.form import Form
from derive.engine.prove.algebra.powers import absolute, product
from derive.engine.prove.algebra.sign_sets import NONNEGATIVE, NONZERO, NULL, OF_RELATION, Signs
from derive.engine.prove.algebra.signs import is_nonnegative, signs
from derive.expr.tree import INFINITY, ZERO, Expr, Op, function, relation


def sign(field: Field, form: Form) -> Form:
    if field.has_removable_pole(form):
        raise NotScalar
    allowed = signs(field, form)
    if not allowed >= NONZERO:
        return (-is_zero(field, form) + 1) * (max(allowed, key=abs))
    scale, factors = form.factors
    if len(factors) > 1 or factors[0][1] != 1:
        found = product(
            field, [sign(field, factor) ** (power % 2 or 2) for factor, power in factors]
        )
        return found if scale > 0 else -found
    base = factors[0][0]
    square, size = -is_zero(field, base) + 1, absolute(field, base)

    def created(atom: Atom) -> None:
        atom.integer = True
        field.relate(field.polynomial(atom.generator**2) - square)
        field.relate(field.polynomial(atom.generator * size.top - base.top))

    found = field.intern(Kind.SIGN, "", (base,), lambda x: function("sign", x), created=created)
    return found if scale > 0 else -found


def is_zero(field: Field, form: Form) -> Form:
    if field.has_removable_pole(form):
        raise NotScalar
    indices = (field.dummies.get(atom.name) for atom in form.atoms)
    summed = any(index and index.domain.discrete for index in indices)
    # The sum will solve for its index, which is cheaper than asking for a sign.
    if form.is_zero or (not summed and 0 not in signs(field, form)):
        return field.constant(int(form.is_zero))

    def created(atom: Atom) -> None:
        atom.integer = atom.real = True
        field.relate(field.polynomial(atom.generator**2 - atom.generator))

    def build(tree: Expr) -> Expr:
        return Expr(Op.INDICATOR, (relation(tree, "=", ZERO),))

    base = form.numerator / form.content
    return field.intern(Kind.IS_ZERO, "", (base,), build, created=created)


def has_sign(field: Field, form: Form, wanted: Signs) -> Form:
    if wanted in (NULL, NONZERO):
        return is_zero(field, form) if wanted == NULL else -is_zero(field, form) + 1
    if wanted == NONNEGATIVE and is_nonnegative(field, form):
        return field.one
    allowed = signs(field, form)
    if allowed <= wanted or not allowed & wanted:
        return field.constant(int(allowed <= wanted))
    if not form.is_real:
        raise NotScalar
    below, at, above = (int(value in wanted) for value in (-1, 0, 1))
    zero = is_zero(field, form)
    return zero * at + (-zero + 1 + sign(field, form) * (above - below)) / 2


def truth(scope: Scope, condition: Expr) -> Form:
    field = scope.field
    match condition:
        case Expr(Op.RELATION, (left, right), name) if name in OF_RELATION:
            if INFINITY in (left, right) or -INFINITY in (left, right):
                scope.normal(right if left in (INFINITY, -INFINITY) else left)
                greater = left == INFINITY or right == -INFINITY
                return field.constant(int((1 if greater else -1) in OF_RELATION[name]))
            return has_sign(field, scope.normal(left) - scope.normal(right), OF_RELATION[name])
        case Expr(Op.RELATION, (element, among), "∈") if plain := membership(element, among):
            return truth(scope, plain)
        case Expr(Op.RELATION, (element, among), "∉"):
            return -truth(scope, relation(element, "∈", among)) + 1
        case Expr(Op.NOT, (inner,)):
            return -truth(scope, inner) + 1
        case Expr(Op.AND, parts):
            return product(field, [truth(scope, part) for part in parts])
        case Expr(Op.OR, parts):
            return -product(field, [-truth(scope, part) + 1 for part in parts]) + 1
    raise NotScalar


def membership(element: Expr, among: Expr) -> Expr | None:
    """Membership of an interval or a listed set, as comparisons."""
    match among:
        case Expr(Op.SET, elements):
            return Expr(Op.OR, tuple(relation(element, "=", other) for other in elements))
        case Expr(Op.INTERVAL, (low, high), brackets):
            above = relation(element, "≥" if brackets[0] == "[" else ">", low)
            below = relation(element, "≤" if brackets[1] == "]" else "<", high)
            return Expr(Op.AND, (above, below))
    return None
