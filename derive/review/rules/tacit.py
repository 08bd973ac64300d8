"""Conventions of a field that its authors seldom state. Each excuses a step only if it mends it."""

import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from derive.engine import confirm
from derive.expr.context import Declaration, Definition, Shape
from derive.expr.printing import to_text
from derive.expr.shapes import ShapeError, infer_shapes
from derive.expr.substitution import substitute
from derive.expr.tree import INFINITY, ONE, PI, ZERO, E, Expr, Op, number, summation, symbol
from derive.model.step import Result
from derive.review.rules.gaps import MAX_GUESSES, Guess, replaced
from derive.review.rules.question import Question

_I, _J, _K = map(symbol, "ijk")
_USUAL = {"I": (ONE, "the identity"), "π": (PI, "3.14…"), "e": (E, "2.71…")}
_LEVI_CIVITA = Definition(
    Expr(Op.MEMBER, (_I, _J, _K), "ε"), (_I - _J) * (_J - _K) * (_K - _I) / 2, (_I, _J, _K)
)


def tacit_convention(question: Question) -> Result | None:
    guesses = (guess for source in _SOURCES for guess in source(question))
    for convention, statement, context in islice(guesses, MAX_GUESSES):
        if confirm(statement, context):
            advice = "write that out on the page to have the step proved"
            return question.given(f"it holds if {convention}", advice)
    return None


def _sample_means(question: Question) -> Iterator[Guess]:
    """x̄ beside Σxᵢ is their mean."""
    context, means = question.context, {}
    for total in (node for node in question.statement.walk() if node.op is Op.SUM):
        body, index, over = total.args
        for member in (n for n in body.walk() if n.op is Op.MEMBER and n.args == (index,)):
            bar = symbol(unicodedata.normalize("NFC", member.name + "\N{COMBINING MACRON}"))
            if over.args[:1] == (ONE,) and any(bar in s.walk() for s in question.known.unfolded):
                means[bar] = Definition(bar, total.with_args((member, index, over)) / over.args[1])
    if means:
        defined = replace(context, definitions=(*means.values(), *context.definitions))
        yield Guess(f"{next(iter(means)).name} is the mean", question.statement, defined)


def _summed_indices(question: Question) -> Iterator[Guess]:
    """Einstein's: an index that stands twice in a term runs over space, or over spacetime."""
    context = replace(question.context, definitions=(_LEVI_CIVITA, *question.context.definitions))
    for size in map(number, (3, 4)):
        summed = question.statement.with_args(_summed(s, size) for s in question.statement.args)
        if summed != question.statement:
            yield Guess("a repeated index is summed over", summed, context)


def _summed(term: Expr, size: Expr) -> Expr:
    if term.op in (Op.ADD, Op.NEG):
        return term.with_args(_summed(part, size) for part in term.args)
    factors = term.args if term.op is Op.MUL else (term,)
    tensors = [f for f in factors if f.op is Op.MEMBER or f.name == "kronecker"]
    indices = [index for tensor in tensors for index in tensor.args if index.op is Op.SYMBOL]
    for index in dict.fromkeys(indices):
        if indices.count(index) == 2:
            term = summation(term, index, ONE, size)
    return term


def _determinants(question: Question) -> Iterator[Guess]:
    """In |cA| = cⁿ|A|, the exponent shows that A is a matrix, and its size."""
    nodes = list(dict.fromkeys(question.statement.walk()))
    barred = (node.args[0] for node in nodes if node.op is Op.DET or node.name == "abs")
    names = sorted({b.key for b in barred if b.key.isupper()} - question.known.declared)
    sizes = (n for n in nodes if n.name in tuple("23dkmnpvDN")) if names else ()
    for size in sizes:
        square = dict.fromkeys(names, Declaration(Shape(size, size)))
        with suppress(ShapeError):
            [shaped], context = infer_shapes(
                [question.statement], question.context.declaring(square)
            )
            yield Guess(f"{names[0]} is a square matrix of size {size.name}", shaped, context)


def _one_sided_limits(question: Question) -> Iterator[Guess]:
    """A temperature comes down to 0 from above, and xᵃ is meant where it is defined for every a."""
    for node in question.statement.walk():
        if node.op is not Op.LIMIT or node.name:
            continue
        body, variable, point = node.args
        powers = (power.args for power in body.walk() if power.op is Op.POW)
        has_edge = any(variable.key in x.unknowns - a.unknowns and a.unknowns for x, a in powers)
        is_size = point == ZERO and variable.name not in "xyzhtθ"
        for side in "+-" if has_edge else "+" * is_size:
            sided = substitute(question.statement, {node: Expr(Op.LIMIT, node.args, side)})
            yield Guess(f"{to_text(variable)} comes from one side", sided, question.context)


def _whole_range(question: Question) -> Iterator[Guess]:
    """An integral with no bounds, whose variable then vanishes, is over all its values."""
    statement = question.statement
    for side, other in (statement.args, statement.args[::-1]):
        for node in side.walk() if side.has(Op.ANTIDERIVATIVE) else ():
            if node.op is Op.ANTIDERIVATIVE and node.args[1].key not in other.unknowns:
                for low in (-INFINITY, ZERO):
                    whole = Expr(Op.INTEGRAL, (*node.args, Expr(Op.RANGE, (low, INFINITY))))
                    fact = f"the integral runs from {to_text(low)} to ∞"
                    yield Guess(fact, replaced(statement, node, whole), question.context)


def _usual_meanings(question: Question) -> Iterator[Guess]:
    """Nothing else need show that I − K is a matrix, and a page with its own π may use both."""
    for name, (value, meaning) in _USUAL.items():
        if name in question.statement.unknowns - question.known.declared:
            plain = substitute(question.statement, {symbol(name): value})
            yield Guess(f"{name} is {meaning}", plain, question.context)


def _exclamation(question: Question) -> Iterator[Guess]:
    left, right = question.statement.args
    if question.last and question.step.right.text.endswith("!"):
        last = [node for node in right.walk() if node.name == "factorial"][-1:]
        for node in last:
            plain = question.statement.with_args((left, replaced(right, node, node.args[0])))
            yield Guess("the ! only ends the sentence", plain, question.context)


_SOURCES = (
    _sample_means,
    _summed_indices,
    _determinants,
    _one_sided_limits,
    _whole_range,
    _usual_meanings,
    _exclamation,
)
