"""Find the true value of each side, and let evaluation certify that they differ."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product

from derive.engine.prove.borrowed import examine
from derive.engine.prove.calculus import indefinite
from derive.engine.prove.calculus.breaks import switches
from derive.engine.prove.calculus.evaluation import Evaluator
from derive.engine.prove.calculus.problems import domain_of, is_open, suits_sympy, with_ranges
from derive.engine.prove.calculus.values import NO_VALUE, is_finite
from derive.engine.prove.logic.literals import SIGNS
from derive.engine.prove.logic.setting import Setting
from derive.expr.context import Context
from derive.expr.printing import to_text
from derive.expr.substitution import substitute
from derive.expr.tree import ONE, ZERO, Expr, Op, number, relation, symbol
from derive.model.outcome import Counterexample

MAX_PARAMETERS = 3
MAX_INSTANCES = 8

_TRIALS = tuple(number(Fraction(value)) for value in ("1", "2", "-1", "1/2", "0", "-2"))


def refute(statement: Expr, context: Context) -> Counterexample | None:
    if statement.op is not Op.RELATION or statement.name not in SIGNS:
        return None
    statement = with_ranges(statement)
    setting = domain_of(statement, context)
    if statement.has(Op.ANTIDERIVATIVE):
        return _by_slopes(statement, setting)
    if not is_open(statement):
        return None
    for with_sympy in (False, True) if suits_sympy(statement) else (False,):
        sides = [Evaluator(setting, with_sympy).side(side) for side in statement.args]
        if not any(map(is_open, sides)):
            return _by_values(statement, sides, setting)
        if not with_sympy and (found := _by_instances(statement, setting)):
            return found
    return None


def _search(statement: Expr, setting: Setting) -> Counterexample | None:
    return examine(statement, setting.context).counterexample


def _by_slopes(statement: Expr, setting: Setting) -> Counterexample | None:
    equations = indefinite.differentiated(statement, setting) if statement.name == "=" else None
    # An integrand's value at a single point does not matter, and a corner has no slope.
    cuts = (switch for side in statement.args for switch in switches(side) if switch.unknowns)
    setting = setting.assuming(*(relation(cut, "≠", ZERO) for cut in cuts))
    found = [_search(equation, setting) for equation in equations or ()]
    if not found or found[0] is None or None in found:
        return None
    return replace(found[0], left=f"slope {found[0].left}", right=f"slope {found[0].right}")


def _by_values(statement: Expr, sides: list[Expr], setting: Setting) -> Counterexample | None:
    left, right = sides
    if is_finite(left) and is_finite(right):
        return _search(statement.with_args(sides), setting)
    if statement.name != "=" or left == right or _hangs_on_a_guess(statement, sides, setting):
        return None
    # Of a series whose terms do not die away, all that is known is that it has no finite sum.
    if NO_VALUE in sides and statement.has(Op.SUM) and not any(map(is_finite, sides)):
        return None
    finite = next(filter(is_finite, sides), ZERO)
    if (witness := _search(relation(finite, "=", finite + ONE), setting)) is None:
        return None
    shown = [witness.left if is_finite(side) else _described(side) for side in sides]
    return replace(witness, left=shown[0], right=shown[1])


def _described(value: Expr) -> str:
    return "without a value" if value == NO_VALUE else to_text(value)


def _hangs_on_a_guess(statement: Expr, sides: list[Expr], setting: Setting) -> bool:
    """Authors leave conditions for convergence unsaid, so an undeclared symbol may meet them."""
    context = setting.context
    stated = {key for key, declared in context.declarations.items() if not declared.inferred}
    facts = tuple(fact for fact in context.facts if fact.unknowns <= stated)
    if facts == context.facts:
        return False
    evaluator = Evaluator(Setting(replace(context, facts=facts)), with_sympy=False)
    pairs = zip(statement.args, sides, strict=True)
    return any(not is_finite(value) and evaluator.side(side) != value for side, value in pairs)


def _by_instances(statement: Expr, setting: Setting) -> Counterexample | None:
    """A value that depends on a sign or a coincidence can be found once the parameters are."""
    for values in islice(_instances(statement, setting), MAX_INSTANCES):
        pinned = setting.assuming(*(relation(x, "=", value) for x, value in values.items()))
        evaluator = Evaluator(setting, with_sympy=False)
        sides = [evaluator.side(substitute(side, values)) for side in statement.args]
        if any(map(is_open, sides)):
            return None
        if found := _by_values(statement, sides, pinned):
            return found
    return None


def _instances(statement: Expr, setting: Setting) -> Iterator[dict[Expr, Expr]]:
    symbols = [symbol(key) for key in sorted(statement.unknowns)]
    if not 0 < len(symbols) <= MAX_PARAMETERS or any(x not in statement.walk() for x in symbols):
        return
    written = (node for node in statement.walk() if node.op is Op.NUMBER)
    trials = dict.fromkeys((*_TRIALS, *written))
    choices = [[value for value in trials if _allows(x, value, setting)] for x in symbols]
    for values in product(*choices):
        yield dict(zip(symbols, values, strict=True))


def _allows(x: Expr, value: Expr, setting: Setting) -> bool:
    is_whole = setting.is_integer(value) or not setting.is_integer(x)
    return is_whole and 0 in setting.algebra.signs(x - value)
