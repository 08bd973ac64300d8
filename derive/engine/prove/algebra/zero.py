"""Show that a form is 0 although it does not look it.

Handles: related constants, sums or exponentials with different denominators, cases, square roots,
and closed forms of sums.
Method: each strategy proposes goals that together imply the claim.
Owes: nothing.
Misses: whatever takes more goals than the caller allows.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import combinations

from derive.engine.domain import requirements
from derive.engine.prove.algebra import algebraic, powers
from derive.engine.prove.algebra.atom import Atom, Kind
from derive.engine.prove.algebra.field import Field
from derive.engine.prove.algebra.form import Form
from derive.engine.prove.algebra.sign_sets import NONPOSITIVE, times
from derive.engine.prove.algebra.signs import is_nonnegative, signs
from derive.expr.context import AN_INTEGER, Context, Trait
from derive.expr.substitution import fresh, substitute
from derive.expr.tree import BINDERS, MOMENTS, ONE, ZERO, Expr, Op, multiply, relation, symbol
from derive.model.budget import tick

MAX_LOG_WEIGHT = 12
MAX_TERMS = 120
MAX_OPERATORS = 8

_PIECEWISE = (Kind.ABS, Kind.SIGN, Kind.POWER, Kind.IS_ZERO)
_SIGN_NAMES = {1: ">", -1: "<", 0: "="}


@dataclass(frozen=True)
class Goal:
    """`expr` is 0 in `context`; if this is one case of several, it may be undefined instead."""

    expr: Expr
    context: Context
    is_case: bool = False
    in_induction: bool = False  # a second induction would multiply the terms of the first


# Further goals; to reach them all is to reach the one in hand.
Strategy = Callable[[Field, Goal, Form], list[Goal] | None]


def readable(expr: Expr) -> Expr:
    """Give bound variables plain names. Whoever takes the result pays for its size."""
    tick(expr.size() // 4)
    return _renamed(expr)


def _renamed(expr: Expr) -> Expr:
    if not expr.has(*BINDERS):
        return expr
    if expr.op in BINDERS and expr.args[1].name.startswith("#"):
        body, variable, over = expr.args
        letters = "ijkl" if expr.op in (Op.SUM, Op.PRODUCT) else "tuvw"
        stem = next((letter for letter in letters if letter not in expr.unknowns), letters[0])
        name = fresh(stem, expr.unknowns)
        expr = expr.with_args((substitute(body, {variable: name}), name, over))
    return expr.with_args([_renamed(part) for part in expr.args])


def settled(field: Field, rest: Form) -> Form:
    """The numerator, after the rewrites that need no further goal."""
    for rewrite in (_merged_powers, _merged_operators, _without_zero_constants):
        if not rest.is_zero:
            rest = rewrite(field, rest.numerator)
    return rest.numerator


def _merged_powers(field: Field, rest: Form) -> Form:
    """Add up the exponents of each base, where they do not split over their terms."""
    whole = [
        atom
        for atom in rest.atoms
        if atom.kind is Kind.POWER or (atom.kind is Kind.EXP and len(atom.args[0].bottom) > 1)
    ]
    for base in {_base(atom): atom.args[:-1] for atom in whole}.items():
        rest = _merged_power(field, rest.numerator, *base) if not rest.is_zero else rest
    return rest


def _base(atom: Atom) -> int | Kind:
    return atom.args[0].key if atom.kind is Kind.POWER else atom.kind


def _merged_power(field: Field, rest: Form, key: int | Kind, base: tuple[Form, ...]) -> Form:
    terms = rest.collect(lambda atom: _base(atom) == key)
    exponents = [sum((a.args[-1] * k for a, k in inside), field.zero) for inside in terms]
    raised = partial(powers.power, field, *base) if base else partial(powers.exp, field)
    shares = zip(terms.values(), exponents, strict=True)
    return sum((outer * raised(e - exponents[0]) for outer, e in shares), field.zero)


def _operator_groups(field: Field, rest: Form) -> Iterator[tuple[Atom, Form, Form]]:
    """For each operator that `rest` is linear in: one of its atoms, the joint body, the rest."""
    atoms = [atom for atom in rest.atoms if atom.kind in (Kind.SUM, Kind.LINEAR)]
    for key in dict.fromkeys((atom.name, atom.bound) for atom in atoms):
        group = [atom for atom in atoms if (atom.name, atom.bound) == key]
        terms = rest.collect(group.__contains__)
        others = terms.pop((), field.zero)
        if key[1] and all(len(inside) == 1 and inside[0][1] == 1 for inside in terms):
            bodies = (outer * inside[0][0].args[0] for inside, outer in terms.items())
            yield group[0], sum(bodies, field.zero), others


def _merged_operators(field: Field, rest: Form) -> Form:
    for atom, body, others in _operator_groups(field, rest):
        if any(not a.args[0].is_polynomial for a in rest.atoms if a.bound == atom.bound):
            merged = others + field.root.normal(atom.build(field.expression(body)))
            if merged.is_zero:
                return merged
    return rest


def _without_zero_constants(field: Field, rest: Form) -> Form:
    if not any(algebraic.is_algebraic(atom) for atom in rest.atoms):
        return rest
    constants = rest.collect(lambda atom: not algebraic.is_algebraic(atom)).values()
    if all(not part.is_number and algebraic.vanishes(field, part) for part in constants):
        return field.zero
    return rest


def _by_domain(field: Field, goal: Goal, rest: Form) -> list[Goal] | None:
    """Signs that the expression needs in order to be defined."""
    if not any(
        atom.kind in (Kind.ABS, Kind.SIGN, Kind.POWER, Kind.PRODUCT) for atom in rest.nested_atoms()
    ):
        return None
    new = [fact for fact in requirements(goal.expr) if fact not in field.given.facts]
    return (
        [replace(goal, context=field.given.assuming(*new))]
        if new and not field.plan.complex
        else None
    )


def _swept(goal: Goal) -> set[str]:
    """What runs through its values inside some operator, so that no one case holds there."""
    context, found = goal.context, {"±"}
    for node in (node for expr in (goal.expr, *context.facts) for node in expr.walk()):
        if node.op is Op.OPERATOR:
            found |= node.unknowns
        elif node.op is Op.ANTIDERIVATIVE:
            found |= node.args[1].unknowns
        elif node.op in (*MOMENTS, Op.PROBABILITY):
            found |= {key for key in node.unknowns if context.has_trait(key, Trait.RANDOM)}
    return found


def _is_swept(field: Field, rest: Form, names: frozenset[str]) -> bool:
    """A random count has one value outside an expectation, and all of them inside."""
    return not names.isdisjoint(_swept(Goal(field.expression(rest), field.given)))


def _by_cases(field: Field, goal: Goal, rest: Form) -> list[Goal] | None:
    swept = cache(lambda: _swept(goal).union(field.dummies))
    for atom in rest.nested_atoms():
        may_split = atom in field.choices or atom.kind in _PIECEWISE
        if not (may_split and atom.free and swept().isdisjoint(atom.free)):
            continue
        if atom in field.choices:
            tree = readable(field.expression(field.value(atom)))
            cases = [relation(tree, "=", value) for value in field.choices[atom]]
        elif atom.args[0].is_real:
            factors = [factor for factor, _ in atom.args[0].factors[1]]
            first = next((f for f in factors if len(signs(field, f)) > 1), atom.args[0])
            allowed, tree = signs(field, first), readable(field.expression(first))
            names = "=≠" if atom.kind is Kind.IS_ZERO else [_SIGN_NAMES[s] for s in sorted(allowed)]
            cases = [relation(tree, name, ZERO) for name in names]
        else:
            continue
        if len(cases) > 1 and not any(case in field.given.facts for case in cases):
            return [
                replace(goal, context=field.given.assuming(case), is_case=True) for case in cases
            ]
    for fact in field.given.facts:
        if fact.op is Op.OR and fact.args and swept().isdisjoint(fact.unknowns):
            others = tuple(other for other in field.given.facts if other is not fact)
            contexts = (replace(field.given, facts=(*others, case)) for case in fact.args)
            return [replace(goal, context=context, is_case=True) for context in contexts]
    return None


def _by_terms(field: Field, rest: Form) -> list[Goal] | None:
    """A sum is 0 if each of its terms is, which may take cases of its own."""
    for atom, body, others in _operator_groups(field, rest):
        if atom.kind is not Kind.SUM:
            continue
        dummies = [field.dummies[name] for name in atom.bound]
        taken = rest.free.union(*(fact.unknowns for fact in field.given.facts))
        names = {d.symbol: fresh(f"index{d.level}", taken) for d in dummies}
        inside = [relation(names[d.symbol], "∈", readable(d.domain.expr)) for d in dummies]
        context = field.given.declaring(
            {names[d.symbol].key: AN_INTEGER for d in dummies if d.domain.is_whole}
        )
        if len(dummies) == 1 and (length := dummies[0].domain.length) is not None:
            share = others / length if signs(field, length) == {1} else None
            if share is not None and share.is_polynomial:
                body, others = body + share, field.zero
        ends = frozenset[str]().union(*(dummy.domain.expr.unknowns for dummy in dummies))
        if others.is_zero and not _is_swept(field, body, ends):
            term = readable(substitute(field.expression(body), names))
            return [Goal(term, context.assuming(*inside))]
    return None


def _by_arguments(field: Field, rest: Form) -> list[Goal] | None:
    """An operator gives equal results for equal operands, which may take cases of their own."""
    results = [a for a in rest.atoms if a.kind is Kind.APPLIED and a.name.startswith(Op.OPERATOR)]
    for a, b in combinations(results[:MAX_OPERATORS], 2):
        if a.name == b.name and (rest / (a.form - b.form)).is_polynomial:
            gaps = (field.expression(x - y) for x, y in zip(a.args, b.args, strict=True))
            return [Goal(readable(gap), field.given) for gap in gaps]
    return None


def _by_squaring(field: Field, rest: Form) -> list[Goal] | None:
    """a + b√c is 0 if a² = b²c and the two terms cannot share a sign."""
    for atom in reversed(rest.atoms):
        if atom.kind in (Kind.ROOT, Kind.ABS) and atom.order == 2 and atom.free and rest.is_real:
            a, b = rest.coefficients(atom)
            if not a.is_zero and times(signs(field, a), signs(field, b)) <= NONPOSITIVE:
                squares = a**2 - (b * field.value(atom)) ** 2
                return [Goal(readable(field.expression(squares)), field.given)]
    return None


def _by_exponentiating(field: Field, rest: Form) -> list[Goal] | None:
    """Logarithms cancel if their arguments multiply to 1, which a relation may hide."""
    goals = []
    for logs in rest.collect(lambda atom: atom.kind is not Kind.LOG).values():
        terms = (logs / logs.content).terms
        if any(len(m) != 1 or m[0][1] != 1 or abs(k) > MAX_LOG_WEIGHT for k, m in terms):
            return None
        # Squares do away with the absolute values.
        whole = multiply(field.expression(m[0][0].args[0]) ** (2 * int(k.p)) for k, m in terms)
        goals.append(Goal(readable(whole - ONE), field.given))
    return goals if goals and field.relations else None


def _starts(field: Field, counter: Atom) -> Iterator[Form]:
    """Least values of an integer symbol: those that the facts state, then small numbers."""
    n = counter.form
    stated = (n - bound.form for bound in field.bounds.get(counter, ()))
    for start in (*stated, *map(field.constant, (3, 2, 1, 0))):
        plain = counter.name not in start.free and not field.dummies_in(start.free)
        if plain and start.is_integer and is_nonnegative(field, n - start):
            yield start


def _by_induction(field: Field, rest: Form) -> list[Goal] | None:
    if not field.poles.isdisjoint(rest.nested_atoms()):
        return None  # the first case may fall on one
    for atom in rest.atoms:
        if atom.kind is not Kind.SUM or rest.degree(atom) != 1 or len(atom.bound) > 2:
            continue
        high = field.dummies[atom.bound[0]].domain.high
        counter = high.atom if high is not None else None
        if high is None or counter is None or counter.kind is not Kind.SYMBOL:
            continue
        least = max(_starts(field, counter), key=lambda s: (len(s.free), s.lead), default=None)
        if least is None or counter.name in atom.args[0].free or _is_swept(field, rest, high.free):
            continue
        start = readable(field.expression(least))
        n = symbol(counter.name)
        varying = [f**k for f, k in rest.coefficients(atom)[1].factors[1] if n.key in f.free]
        divisor = powers.product(field, varying)
        unrelated = tuple(fact for fact in field.given.facts if n.key not in fact.unknowns)
        context = replace(field.given, facts=unrelated).declaring({n.key: AN_INTEGER})
        later = context.assuming(relation(n, "≥", start))
        claim = readable(field.expression(rest / divisor))
        pole = Expr(Op.INDICATOR, (relation(readable(field.expression(divisor)), "=", ZERO),))
        return [
            Goal(substitute(claim, {n: n + ONE}) - claim, later, in_induction=True),
            Goal(substitute(claim, {n: start}), context, in_induction=True),
            Goal(pole, later),
        ]
    return None


def _of_rest(way: Callable[[Field, Form], list[Goal] | None]) -> Strategy:
    """One that goes on from the normal form, which is blind where a jump meets a removable pole."""

    def strategy(field: Field, goal: Goal, rest: Form) -> list[Goal] | None:
        jumps = any(atom.kind in (Kind.SIGN, Kind.IS_ZERO) for atom in rest.nested_atoms())
        repeated = goal.in_induction and way is _by_induction
        usable = len(rest.top) <= MAX_TERMS and not (
            repeated or (jumps and (field.removable or field.poles))
        )
        return way(field, rest) if usable else None

    return strategy


STRATEGIES: tuple[Strategy, ...] = (
    _by_domain,
    _by_cases,
    *map(_of_rest, (_by_arguments, _by_exponentiating, _by_squaring, _by_terms, _by_induction)),
)
