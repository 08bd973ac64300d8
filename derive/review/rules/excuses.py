"""Habits of authors that explain a mismatch. They add to the page, and so leave a step `given`."""

import re
from collections import Counter
from dataclasses import replace

from derive.engine import confirm, decide, holds
from derive.engine.evaluate import approximate
from derive.expr.context import SCALAR, Context
from derive.expr.printing import to_text
from derive.expr.substitution import fresh, substitute
from derive.expr.tree import ZERO, Expr, Op, add, function, relation, symbol
from derive.model.outcome import Refuted
from derive.model.source import Place
from derive.model.step import Result
from derive.review.reading.dependence import letter
from derive.review.reading.differentials import CONSTANT
from derive.review.rules.question import Question, Rescue
from derive.review.rules.readings import (
    chain_variables,
    has_free_constant,
    without_constants,
)
from derive.review.rules.tacit import tacit_convention

_DIFFERENTIAL = re.compile(r"[dδΔ]\w\W*")
_INTEGRALS = (Op.ANTIDERIVATIVE, Op.INTEGRAL)
_CALCULUS = (Op.DERIVATIVE, *_INTEGRALS, Op.LIMIT, Op.EXPECTATION, Op.SUM)
_STAR = re.compile(r"(?<![\^{])(?:\*|\\ast|\\star)")


def rounded_parts(question: Question) -> Result | None:
    """π · 25 = 3.14 · 25: a decimal that is new on the right may be a rounded value."""
    upper = question.statement.transform(lambda n: n.args[0] if n.op is Op.PLUS_MINUS else n)
    left, right = upper.args
    new = [n for n in right.walk() if n.op is Op.NUMBER and "." in n.name and n not in left.walk()]
    if not new or right in new or question.statement.unknowns or question.step.sign not in "=≈":
        return None
    target, value = approximate(left), approximate(right)
    if target is None or value is None:
        return None
    slack = 0.0
    for decimal in new:
        nudged = Expr(Op.NUMBER, name=decimal.name + "5")
        slack += abs((approximate(substitute(right, {decimal: nudged})) or value) - value)
    if abs(target - value) <= slack and slack:
        return question.given("it holds to within the rounding of its decimals", "")
    return None


def changed_constant(question: Question) -> Result | None:
    if not has_free_constant(question) or question.statement.has(Op.ANTIDERIVATIVE):
        return None
    if not question.first and without_constants(question):
        families = {key for side in question.known.unfolded for key in side.unknowns}
        if not any(f"{variable.name}_" in families for variable in chain_variables(question)):
            return None  # the variables are known, and `up_to_a_constant` has failed
    return question.given("it holds up to a constant, and the page does not say in what", "")


def absorbed_constant(question: Question) -> Result | None:
    """An arbitrary constant keeps its name through a change: e^(kt + C) = C e^(kt)."""
    left, right = question.statement.args
    shared = sorted(left.unknowns & right.unknowns - question.known.declared)
    for old in (symbol(key) for key in shared if CONSTANT.fullmatch(key)):
        scales = [n for n in dict.fromkeys(left.walk()) if not n.args and n not in (old, ZERO)][:4]
        changes = [function("exp", old), function("log", old), -old]
        for new in (*changes, *(old * s for s in scales), *(old / s for s in scales)):
            changed = question.statement.with_args((left, substitute(right, {old: new})))
            if holds(changed, question.context):
                return question.given(f"{old.name} now stands for {to_text(new)}", "")
    return None


def dropped_terms(question: Question) -> Result | None:
    variables = {variable.key for variable in chain_variables(question)}
    left, right = question.statement.args
    if not variables or left.op is not Op.ADD or question.step.sign != "=":
        return None
    free = [t for t in left.args if t.unknowns and not variables & set(map(letter, t.unknowns))]
    for dropped in ([free] if len(free) > 1 else []) + [[term] for term in free]:
        kept = add(term for term in left.args if term not in dropped)
        gone = add(dropped)
        if right.size() < left.size() and holds(relation(kept, "=", right), question.context):
            return question.given(f"it drops {to_text(gone)}, which is constant here")
    return None


def first_order(question: Question) -> Result | None:
    """(x + dx)² = x² + 2x dx: the sides agree in all but products of differentials."""
    small = [key for key in sorted(question.statement.unknowns) if _DIFFERENTIAL.fullmatch(key)]
    if not small or question.step.sign not in "=≈":
        return None
    scale = fresh("t", question.statement.unknowns)
    left, right = question.statement.args
    gap = substitute(left - right, {symbol(key): scale * symbol(key) for key in small})
    orders = (gap, Expr(Op.DERIVATIVE, (gap, scale)))
    at_zero = (relation(Expr(Op.AT, (order, scale, ZERO)), "=", ZERO) for order in orders)
    if all(holds(statement, question.context) for statement in at_zero):
        return question.given("it holds to first order in " + ", ".join(small))
    return None


def nearby_equality(question: Question) -> Result | None:
    names = frozenset[str]().union(*(side.unknowns for side in question.known.unfolded))
    names |= question.statement.unknowns
    # What is said of a name that has a formula is a claim, and may share the step's mistake.
    defined = {definition.head.key for definition in question.context.definitions}
    facts = [
        fact
        for fact in question.nearby()
        if fact.unknowns & names
        and set(fact.args) != set(question.statement.args)
        and fact.args[0].unknowns.isdisjoint(defined)
    ]
    for group in [[fact] for fact in facts] + ([facts] if len(facts) > 1 else []):
        if confirm(question.statement, question.context.assuming(*group)):
            said = " and ".join(map(to_text, group))
            advice = "state it with `derive: assume` to have the step proved"
            return question.given(f"it rests on {said}, which is said nearby", advice)
    return None


def carried_slip(question: Question) -> Place | None:
    """The wrong step in a name's own chain, if this step is right given how that chain ended."""
    slip = next((d.slip for d in question.known.defined if d.slip and d.ending), None)
    return slip if slip and holds(question.statement, _with_endings(question)) else None


def _with_endings(question: Question) -> Context:
    endings = {d.definition.head: d.ending for d in question.known.defined}
    definitions = question.context.definitions
    changed = (replace(d, body=endings.get(d.head) or d.body) for d in definitions)
    return replace(question.context, definitions=tuple(changed))


def later_form(question: Question) -> Result | None:
    """A name's chain may have ended, by steps that were not proved, in another formula."""
    changed = [d.definition.head for d in question.known.defined if d.ending is not None]
    if not changed or isinstance(decide(question.statement, _with_endings(question)), Refuted):
        return None
    names = ", ".join(map(to_text, changed))
    return question.given(f"it carries on from a form of {names} that was not proved")


def varying_letter(question: Question) -> Result | None:
    under = (n for n in question.statement.walk() if n.op in (Op.DERIVATIVE, Op.ANTIDERIVATIVE))
    names = {key for node in under for key in node.args[0].unknowns - node.args[1].unknowns}
    unfolded = frozenset[str]().union(*(side.unknowns for side in question.known.unfolded))
    if found := sorted(names & unfolded & question.varying - question.known.declared):
        return question.given(f"{found[0]} is a function elsewhere on the page")
    return None


def unstated_link(question: Question) -> Result | None:
    """y · dσ(z)/dz = y · a(1 − a) turns on how a is tied to z, even if a is on both sides."""
    left, right = question.known.unfolded
    for node in left.walk() if left.has(Op.DERIVATIVE) and not question.is_arrow else ():
        if node.op is Op.DERIVATIVE and node.args[1].unknowns.isdisjoint(right.unknowns):
            before, after = (Counter(n.key for n in side.walk()) for side in (left, right))
            outside = left.unknowns - node.unknowns - question.known.declared
            if name := min((key for key in outside if after[key] > before[key]), default=""):
                link = f"how {letter(name)} depends on {to_text(node.args[1])}"
                return question.given(f"it rests on {link}, which the page does not say")
    return None


def laws_of_probability(question: Question) -> Result | None:
    """To be differentiated, p_θ(x) was read as any function, which need not sum to 1 or factor."""
    stated = {defined.definition.head for defined in question.known.defined}
    heads = {d.head for d in question.context.definitions if d.head.op is Op.PROBABILITY} - stated
    if len(heads) > 1 or (heads and question.statement.has(Op.SUM, *_INTEGRALS)):
        return question.given("it may rest on laws of probability under a derivative")
    return None


def held_constant(question: Question) -> Result | None:
    """A partial derivative may hold fixed a letter that the page has given a formula."""
    left, right = question.statement.args
    if not re.search(r"\\partial|∂", question.step.left.text + question.step.right.text):
        return None
    definitions = question.context.definitions
    held = [
        d
        for d in definitions
        if d.head.op is Op.SYMBOL
        and d.head.key in (left.unknowns & right.unknowns) - question.known.supposed
    ]
    rest = replace(question.context, definitions=tuple(d for d in definitions if d not in held))
    if held and confirm(question.statement, rest):
        return question.given(f"it holds with {', '.join(d.head.name for d in held)} held constant")
    return None


def unstated_size(question: Question) -> Result | None:
    """tr(A⁻¹A) = tr(Iₙ) needs A to be n × n, which only its author may know."""
    arrays = [d for d in question.context.declarations.values() if d.shape != SCALAR]
    sizes = {size for declaration in arrays for size in declaration.shape}
    named = (n.args[0] for n in question.statement.walk() if n.op in (Op.IDENTITY, Op.ONES))
    loose = [size for size in named if size.unknowns and size not in sizes]
    if loose and any(declaration.inferred for declaration in arrays):
        advice = "state the shapes with `derive: assume`"
        return question.given(f"the page does not say what has size {to_text(loose[0])}", advice)
    return None


def convolution(question: Question) -> Result | None:
    for side in (question.step.left, question.step.right):
        products = (node for node in (side.expr.walk() if side.expr else ()) if node.op is Op.MUL)
        if _STAR.search(side.text) and any(
            sum("t" in factor.unknowns for factor in product.args) > 1 for product in products
        ):
            return question.given("the star between two functions of t may be a convolution")
    return None


def both_sides_transformed(question: Question) -> Result | None:
    """An arrow that differentiates, integrates or sums both sides is not about one point."""
    if not question.is_arrow:
        return None
    before, after = (
        {n.op for n in side.walk()} & set(_CALCULUS) for side in question.statement.args
    )
    primes = [{key for key in side.unknowns if "'" in key} for side in question.statement.args]
    if after - before or primes[0] != primes[1] or (before - after and question.known.supposed):
        return question.given("it applies an operation to both sides, as functions")
    return None


EXCUSES: tuple[Rescue, ...] = (
    rounded_parts,
    changed_constant,
    absorbed_constant,
    both_sides_transformed,
    varying_letter,
    unstated_link,
    laws_of_probability,
    held_constant,
    unstated_size,
    tacit_convention,
    convolution,
    dropped_terms,
    first_order,
    later_form,
    nearby_equality,
)
