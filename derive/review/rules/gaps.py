"""Facts that an author may have left unsaid, and that would close the gap in a step."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice, permutations
from typing import NamedTuple

from derive.engine import confirm, is_impossible
from derive.expr.context import SCALAR, Context, Declaration, Trait
from derive.expr.printing import to_text
from derive.expr.substitution import substitute
from derive.expr.tree import MOMENTS, ONE, ZERO, Expr, Op, multiply, number, relation, symbol
from derive.review.rules.question import Question
from derive.review.rules.strangers import undeclared

MAX_GUESSES = 24
_AGGREGATES = (Op.SUM, Op.INTEGRAL, Op.EXPECTATION, Op.COVARIANCE)
_SENSITIVE = (Op.ROOT, Op.LIMIT, Op.INTEGRAL, Op.CASES, Op.INDICATOR)


class Guess(NamedTuple):
    fact: str
    statement: Expr
    context: Context


def missing_fact(question: Question) -> str | None:
    """A fact that would make the step hold, in words."""
    guesses = (guess for source in _SOURCES for guess in source(question))
    for fact, statement, context in islice(guesses, MAX_GUESSES):
        if confirm(statement, context):
            return fact
    return None


def _vanishing(question: Question) -> Iterator[tuple[int, Expr]]:
    for position, side in enumerate(question.statement.args):
        elsewhere = set(question.statement.args[1 - position].walk())
        yield from ((position, n) for n in dict.fromkeys(side.walk()) if n not in elsewhere)


def replaced(expr: Expr, old: Expr, new: Expr) -> Expr:
    """Unlike a substitution, this reaches under the sums that bind `old`'s letters."""
    return expr.transform(lambda node: new if node == old else node)


def _with_part(question: Question, position: int, old: Expr, new: Expr) -> Expr:
    sides = list(question.statement.args)
    sides[position] = replaced(sides[position], old, new)
    return question.statement.with_args(sides)


def _aggregate(question: Question) -> Iterator[Guess]:
    """A sum or a moment of something unknown vanishes: weights sum to 1, residuals to 0."""
    for position, node in _vanishing(question):
        if position == 0 and node.op in _AGGREGATES and _holds_data(node):
            means = _means(question.statement) if node.op is Op.EXPECTATION else []
            for value in (ZERO, ONE, *means):
                statement = _with_part(question, position, node, value)
                yield Guess(f"{to_text(node)} = {value.name}", statement, question.context)


def _weights(question: Question) -> Iterator[Guess]:
    """The same, where the weights' sum is not written out: Σ pᵢ(xᵢ − c) = Σ pᵢxᵢ − c."""
    for position, node in _vanishing(question):
        if position == 0 and node.op is Op.SUM and node.args[0].op is Op.MUL:
            body, index, over = node.args
            for weight in (factor for factor in body.args if factor.args == (index,)):
                fact = relation(Expr(Op.SUM, (weight, index, over)), "=", ONE)
                yield Guess(to_text(fact), question.statement, question.context.assuming(fact))


def _centred(question: Question) -> Iterator[Guess]:
    """The same, where the mean is not written out: Var(X) = E[X²]."""
    statement, context = question.statement, question.context
    for node in dict.fromkeys(statement.walk()) if statement.has(*MOMENTS) else ():
        mean = Expr(Op.EXPECTATION, (node,))
        if context.has_trait(node.key, Trait.RANDOM) and mean not in statement.walk():
            fact = relation(mean, "=", ZERO)
            yield Guess(to_text(fact), statement, context.assuming(fact))


def _means(statement: Expr) -> list[Expr]:
    return [symbol(key) for key in sorted(statement.unknowns) if key.startswith("μ")]


def _holds_data(node: Expr) -> bool:
    return node.op not in (Op.SUM, Op.INTEGRAL) or node.has(Op.MEMBER, Op.CALL, Op.PROBABILITY)


def _matrix_product(question: Question) -> Iterator[Guess]:
    context = question.context
    for position, node in _vanishing(question):
        if position or node.op is not Op.MUL:
            continue
        for start in range(len(node.args) - 1):
            pair = node.args[start : start + 2]
            if all(any(context.shape(key) != SCALAR for key in f.unknowns) for f in pair):
                rest = (*node.args[:start], *node.args[start + 2 :])
                product = to_text(multiply(pair))
                for name, value in (("I", multiply(rest)), ("0", ZERO * node)):
                    statement = _with_part(question, position, node, value)
                    yield Guess(f"{product} = {name}", statement, context)


def _matrix_square(question: Question) -> Iterator[Guess]:
    """A projection or a reflection, perhaps said so only in words."""
    for position, node in _vanishing(question):
        base = node.args[0] if node.args else node
        is_square = node in (base**2, base * base) and question.context.shape(base.key) != SCALAR
        for value in (base, base**0) if is_square and not position else ():
            fact = f"{to_text(node)} = {base.name if value is base else 'I'}"
            yield Guess(fact, _with_part(question, position, node, value), question.context)


def _binary_exponent(question: Question) -> Iterator[Guess]:
    powers = (node for node in question.statement.walk() if node.op is Op.POW)
    simple = (p.args[1] for p in powers if p.args[0].unknowns and not p.args[1].has(Op.DIV))
    exponents = {part for exponent in simple for part in exponent.walk() if part.key}
    loose = {thing.name for thing in undeclared(question.known)}
    for thing in sorted(exponents, key=repr):
        if thing.name.rstrip("^") in loose and thing.key in question.statement.unknowns:
            cases = tuple(substitute(question.statement, {thing: v}) for v in (ZERO, ONE))
            if all(confirm(case, question.context) for case in cases):
                yield Guess(f"{to_text(thing)} is 0 or 1", cases[0], question.context)


def _dropped_condition(question: Question) -> Iterator[Guess]:
    chances = [(k, node) for k, node in _vanishing(question) if node.op is Op.PROBABILITY]
    statement, dropped = question.statement, []
    for position, full in chances:
        for other, short in chances:
            fewer = set(short.args[1].args) < set(full.args[1].args)
            if other != position and fewer and short.args[0] == full.args[0]:
                statement = replaced(statement, full, short)
                dropped.append(f"{to_text(full)} = {to_text(short)}")
    if dropped:
        yield Guess(" and ".join(dropped), statement, question.context)


def _independence(question: Question) -> Iterator[Guess]:
    context = question.context
    nodes = dict.fromkeys(node for side in question.known.unfolded for node in side.walk())
    random = tuple(node for node in nodes if context.has_trait(node.key, Trait.RANDOM))
    left, right = question.known.unfolded
    joint = (n for n in right.walk() if n.op in MOMENTS and n not in left.walk())
    if any(len(node.unknowns & {each.key for each in random}) > 1 for node in joint):
        return  # the author is keeping track of how they vary together
    if len(random) > 1 or any(node.op is Op.MEMBER for node in random):
        fact = f"the {', '.join(map(to_text, random))} are independent"
        yield Guess(fact, question.statement, context.assuming(Expr(Op.INDEPENDENT, random)))


def _traits(question: Question) -> Iterator[Guess]:
    context = question.context
    names = [thing.name for thing in undeclared(question.known) if thing.op is Op.SYMBOL]
    square = [n for n in names if context.shape(n) != SCALAR and len(set(context.shape(n))) == 1]
    counts = [name for name in names if name in "jklmn"]
    for chosen, trait in ((square, Trait.SYMMETRIC), (counts, Trait.INTEGER)):
        if chosen:
            old = {n: context.declarations.get(n, Declaration(inferred=True)) for n in chosen}
            new = {n: replace(d, traits=d.traits | {trait}) for n, d in old.items()}
            fact = f"{', '.join(chosen)} is {'an integer' if chosen is counts else trait}"
            yield Guess(fact, question.statement, context.declaring(new))


def _distinct_indices(question: Question) -> Iterator[Guess]:
    statement = question.statement
    indices = {a for node in statement.walk() if node.op is Op.MEMBER for a in node.args}
    free = sorted((a for a in indices if a.key in statement.unknowns), key=repr)
    if len(free) == 2:
        apart = relation(free[0], "≠", free[1])
        yield Guess(to_text(apart), statement, question.context.assuming(apart))


def _positive_root(question: Question) -> Iterator[Guess]:
    """r² = 4 ⇒ r = 2 is right if r is a length."""
    statement = question.statement
    if statement.op is Op.IMPLIES and len(statement.unknowns) == 1:
        for thing in undeclared(question.known):
            fact = relation(thing, ">", ZERO)
            if not is_impossible(statement.args[0], question.context.assuming(fact)):
                yield Guess(to_text(fact), statement, question.context.assuming(fact))


def _region(question: Question) -> Iterator[Guess]:
    """An inequality, a root, a limit or a series may be meant only for small or large values."""
    statement, context = question.statement, question.context
    sensitive = statement.has(*_SENSITIVE) or any(
        node.name in ("abs", "∞", "min", "max", "asin", "acos", "atan") for node in statement.walk()
    )
    if statement.name == "=" and not sensitive:
        return
    things = (thing for thing in undeclared(question.known) if thing.op is Op.SYMBOL)
    names = [
        t.name for t in things if t.key in statement.unknowns and context.shape(t.key) == SCALAR
    ]
    if not names or question.is_arrow or any(context.has_trait(n, Trait.COMPLEX) for n in names):
        return
    half = ONE / 2
    small = [relation(ZERO, "<", symbol(n)) for n in names]
    small += [relation(symbol(n), "<", half) for n in names]
    large = [relation(symbol(name), ">", number(10)) for name in names]
    for size, facts in (("small", small), ("large", large)):
        fact = f"{', '.join(names)} is {size} enough"
        yield Guess(fact, statement, context.assuming(*facts))
    for low, high in islice(permutations(names, 2), 6):
        order = relation(symbol(low), "<", symbol(high))
        yield Guess(to_text(order), statement, context.assuming(order))


_SOURCES: tuple[Callable[[Question], Iterator[Guess]], ...] = (
    _dropped_condition,
    _distinct_indices,
    _traits,
    _independence,
    _binary_exponent,
    _positive_root,
    _region,
    _aggregate,
    _weights,
    _centred,
    _matrix_square,
    _matrix_product,
)
