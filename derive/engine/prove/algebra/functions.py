"""The built-in functions: most are defined by others, and a few have rules of their own.

Handles: every name in `FUNCTIONS`.
Method: Γ and ψ shift to a constant term in (0, 1], and an odd function's argument loses its sign.
Owes: no argument of Γ is a pole. A binomial is a ratio of Γs only if its top is not negative.
Misses: the reflection and duplication formulas, and sums of inverse tangents.
"""

from collections.abc import Callable
from fractions import Fraction
from math import factorial, gcd, lcm

from flint import fmpq

from derive.engine.prove.algebra import conditions, powers
from derive.engine.prove.algebra.atom import Kind
from derive.engine.prove.algebra.field import Field, Scope
from derive.engine.prove.algebra.form import Form, Undefined
from derive.engine.prove.algebra.powers import opaque, product
from derive.engine.prove.algebra.sign_sets import NULL, POSITIVE
from derive.engine.prove.algebra.signs import is_nonnegative, signs
from derive.engine.prove.algebra.trigonometry import turn
from derive.engine.prove.borrowed import enclose
from derive.expr.functions import FUNCTIONS, about
from derive.expr.tree import PI, Expr, Op, add, function, number, sqrt

MAX_SHIFT = 60
MAX_FACTORIAL = 2000
EULER = Expr(Op.CONSTANT, name="γ")


def apply(scope: Scope, expr: Expr) -> Form:
    if same_as := about(expr).same_as:
        return scope.normal(same_as(*expr.args))
    if expr.name == "exp":
        return exponential(scope, expr.args[0])
    args = [scope.normal(argument) for argument in expr.args]
    rule = _RULES.get(expr.name)
    if rule is None or (expr.name in _REAL_ONLY and not all(a.is_real for a in args)):
        return opaque(scope.field, expr.name, *args)
    return rule(scope.field, *args)


def exponential(scope: Scope, exponent: Expr) -> Form:
    """e^(log f) is f: seen as written, that needs no sign for each factor of f."""
    match exponent:
        case Expr(Op.FUNCTION, (argument,), "log"):
            return scope.normal(argument)
        case Expr(Op.NEG, (inner,)) if _has_log_term(inner):
            return exponential(scope, inner) ** -1
        case Expr(Op.ADD, terms) if _has_log_term(exponent):
            rest = add(term for term in terms if not _has_log_term(term))
            parts = (rest, *filter(_has_log_term, terms))
            return product(scope.field, [exponential(scope, part) for part in parts])
    return powers.exp(scope.field, scope.normal(exponent))


def _has_log_term(expr: Expr) -> bool:
    if expr.op in (Op.ADD, Op.NEG):
        return any(map(_has_log_term, expr.args))
    return expr.op is Op.FUNCTION and expr.name == "log"


def _log(field: Field, x: Form, base: Form | None = None) -> Form:
    return powers.log(field, x) / (field.one if base is None else powers.log(field, base))


def _shift(x: Form) -> int:
    """How far the constant term lies above (0, 1]."""
    return int(x.offset.ceil()) - 1


def _shifted(field: Field, name: str, base: Form, shift: int) -> Form:
    """A lower argument may be a pole, where the author's is none."""
    value = opaque(field, name, base)
    if shift > 0 and signs(field, base) != POSITIVE:
        field.poles.update(value.atoms)
    return value


def _gamma(field: Field, x: Form) -> Form:
    shift = _shift(x)
    if x.is_number and x.is_integer:
        if shift < 0:
            raise Undefined
        if shift <= MAX_FACTORIAL:
            return field.constant(factorial(shift))
    if abs(shift) > MAX_SHIFT:
        return opaque(field, "gamma", x)
    base = x - shift
    if base.is_number and base.lead == fmpq(1, 2):
        value = field.root.normal(sqrt(PI))
    else:
        value = _shifted(field, "gamma", base, shift)
    rising = product(field, [base + k for k in range(min(shift, 0), max(shift, 0))])
    return value * rising if shift >= 0 else value / rising


def _digamma(field: Field, x: Form) -> Form:
    if abs(shift := _shift(x)) > MAX_SHIFT:
        return opaque(field, "digamma", x)
    base = x - shift
    value = (
        -field.root.normal(EULER) if (base - 1).is_zero else _shifted(field, "digamma", base, shift)
    )
    steps = sum(((base + k) ** -1 for k in range(min(shift, 0), max(shift, 0))), field.zero)
    return value + steps if shift >= 0 else value - steps


def _binomial(field: Field, n: Form, k: Form) -> Form:
    natural = is_nonnegative(field, n)
    for count in (k, n - k) if natural else (k,):
        if count.is_number and count.is_integer and count.lead <= MAX_SHIFT:
            if count.lead < 0:
                return field.zero
            return product(field, [(n - j) / (j + 1) for j in range(int(count.lead.p))])
    if not natural:
        return opaque(field, "binomial", n, k)
    found = _gamma(field, n + 1)
    for count in (k + 1, n - k + 1):
        found /= (divisor := _gamma(field, count))
        if signs(field, count) != POSITIVE:
            field.removable.update(divisor.atoms)
    return found


def _floor(field: Field, x: Form) -> Form:
    terms = [term * scale for scale, term in x.split(lambda _: True)] if x.is_polynomial else []
    whole = sum((term for term in terms if term.is_integer and not term.is_number), field.zero)
    whole += fmpq(x.offset.floor())
    rest = x - whole
    if rest.is_number:
        return whole
    if not rest.free and (ball := enclose(field.expression(rest), 512)) is not None:
        value = ball.floor().unique_fmpz()
        if value is not None:
            return whole + fmpq(value)
    if is_nonnegative(field, rest) and signs(field, -rest + 1) == POSITIVE:
        return whole
    return whole + opaque(field, "floor", rest)


def _of_integers(name: str, exactly: Callable[..., int]) -> Callable[..., Form]:
    def rule(field: Field, *args: Form) -> Form:
        if not all(x.is_number for x in args):
            return opaque(field, name, *sorted(args, key=lambda x: x.key))
        if not all(x.is_integer for x in args):
            raise Undefined
        return field.constant(exactly(*(int(x.lead.p) for x in args)))

    return rule


def _odd(name: str) -> Callable[[Field, Form], Form]:
    inverse = FUNCTIONS[name].inverse

    def rule(field: Field, x: Form) -> Form:
        if x.is_zero:
            return x
        if x.lead < 0:
            return -rule(field, -x)
        if (atom := x.atom) and (atom.kind, atom.name) == (Kind.FUNCTION, inverse):
            return atom.args[0]
        return opaque(field, name, x)

    return rule


def _arc(name: str) -> Callable[[Field, Form], Form]:
    """Guess a special angle from the value, and confirm it exactly."""
    forward = FUNCTIONS[name].inverse

    def rule(field: Field, x: Form) -> Form:
        ball = None if x.free else enclose(function(name, field.expression(x)) / PI, 64)
        if ball is not None and ball.is_finite():
            guess = Fraction(float(ball)).limit_denominator(12)
            angle = PI * number(guess)
            near = abs(float(ball) - guess) < 1e-9 and (forward == "sin" or abs(guess) < 0.5)
            if near and (field.root.normal(function(forward, angle)) - x).is_zero:
                return field.root.normal(angle)
        if name == "atan" and len(allowed := signs(field, x)) == 1 and allowed != NULL:
            inverse = x**-1
            if _complexity(inverse) < _complexity(x):
                return field.root.normal(PI) * fmpq(min(allowed), 2) - _odd(name)(field, inverse)
        if field.plan.complex and name == "asin":
            return opaque(field, name, x, real=False)
        return _odd(name)(field, x)

    return rule


def _complexity(form: Form) -> tuple[int, int, int]:
    return len(form.denominator.atoms), int(form.lead.q), form.key


def _from_parts(name: str, pick: Callable[[Form, Form, Form], Form]) -> Callable[..., Form]:
    def rule(field: Field, z: Form) -> Form:
        both = powers.parts(field, z)
        return opaque(field, name, z) if both is None else pick(z, *both)

    return rule


_RULES: dict[str, Callable[..., Form]] = {
    **{name: _odd(name) for name, row in FUNCTIONS.items() if row.odd},
    "log": _log,
    "abs": powers.absolute,
    "sign": conditions.sign,
    "kronecker": lambda field, i, j: conditions.is_zero(field, i - j),
    "cos": lambda field, x: turn(field, x)[0],
    "sin": lambda field, x: turn(field, x)[1],
    "asin": _arc("asin"),
    "atan": _arc("atan"),
    "gcd": _of_integers("gcd", gcd),
    "lcm": _of_integers("lcm", lcm),
    "gamma": _gamma,
    "digamma": _digamma,
    "binomial": _binomial,
    "floor": _floor,
    "re": _from_parts("re", lambda z, real, unreal: real),
    "im": _from_parts("im", lambda z, real, unreal: unreal),
    "conjugate": _from_parts("conjugate", lambda z, real, unreal: real * 2 - z),
}
_REAL_ONLY = frozenset(("sign", "floor", "asin", "atan", "erfinv", "binomial"))
