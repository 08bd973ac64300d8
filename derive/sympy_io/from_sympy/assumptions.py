"""Turn what a user assumes in SymPy into the context of a step."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import sympy

from derive.expr.context import Context, Declaration, Definition, Trait
from derive.expr.tree import (
    BINDERS,
    INFINITY,
    ONE,
    TRUE,
    UNSTATED,
    ZERO,
    Expr,
    Op,
    function,
    relation,
)
from derive.sympy_io.from_sympy import as_sympy, from_sympy
from derive.sympy_io.from_sympy.unknowns import KINDS, SIGNS, NotSupported, Unknowns

_STATEMENTS = (Op.RELATION, Op.AND, Op.OR, Op.NOT, Op.IMPLIES, Op.IFF, Op.FORALL, Op.INDEPENDENT)
_TRAITS = {trait.value: trait for trait in Trait}
_SETS = {"ℤ": "integer", "ℝ": "real", "ℂ": "complex"}
_COMPARISONS = {"eq": "=", "ne": "≠", "lt": "<", "le": "≤", "gt": ">", "ge": "≥"}


class HasTrait(NamedTuple):
    subject: Expr
    trait: Trait


Assumption = Expr | HasTrait


def is_statement(expr: Expr) -> bool:
    return expr.op in _STATEMENTS


def read_assumptions(assumed: Sequence[object], unknowns: Unknowns) -> list[Assumption]:
    if any(fact is False for fact in assumed):
        raise ValueError("cannot assume False: for an equation write Eq(a, b), not a == b")
    return [found for fact in assumed for found in _read(as_sympy(fact), unknowns)]


def _read(node: Any, unknowns: Unknowns) -> Iterator[Assumption]:
    if isinstance(node, sympy.And):
        yield from read_assumptions(node.args, unknowns)
    elif isinstance(node, sympy.AppliedPredicate):
        yield from _predicate(str(node.function.name), node.arguments, unknowns)
    elif not is_statement(fact := from_sympy(node, unknowns)):
        raise NotSupported(f"cannot assume {node}: it is not a statement")
    elif fact.name == "∈" and fact.args[1].op is Op.CONSTANT and fact.args[1].name in _SETS:
        yield from _kind(_SETS[fact.args[1].name], fact.args[0], unknowns)
    elif fact != TRUE:
        yield fact


def _predicate(name: str, nodes: Sequence[Any], unknowns: Unknowns) -> Iterator[Assumption]:
    if name == "is_true":
        yield from _read(nodes[0], unknowns)
        return
    subject, *others = (from_sympy(node, unknowns) for node in nodes)
    if name in _COMPARISONS:
        yield relation(subject, _COMPARISONS[name], *others)
    elif name in SIGNS | KINDS and name != "imaginary":
        if name in ("even", "odd") and subject.op is Op.SYMBOL:
            yield HasTrait(subject, Trait.INTEGER)
        yield (SIGNS | KINDS)[name](subject)
    else:
        yield from _kind(name, subject, unknowns)


def _kind(name: str, subject: Expr, unknowns: Unknowns) -> Iterator[Assumption]:
    is_general = subject.key and all(arg.op is Op.SYMBOL for arg in subject.args)
    if name == "integer" or (name in _TRAITS and is_general):
        yield HasTrait(subject, _TRAITS[name])
    elif name in ("real", "real_elements"):
        declared = unknowns.declarations.get(subject.key, Declaration())
        if not subject.key or Trait.COMPLEX in declared.traits:
            yield relation(function("im", subject), "=", ZERO)
    elif name != "finite":
        raise NotSupported(f"cannot assume Q.{name} of {subject!r}")


def context_of(
    sides: Sequence[Expr],
    assumed: Sequence[Assumption],
    unknowns: Unknowns,
    definitions: Sequence[Definition] = (),
) -> Context:
    declarations = dict(unknowns.declarations)
    definitions = (*unknowns.definitions, *definitions)
    facts = [item for item in assumed if isinstance(item, Expr)]
    for subject, trait in (item for item in assumed if isinstance(item, HasTrait)):
        general = set(_bound_only(sides, definitions) if subject.args else ())
        general -= {part for fact in (*facts, *unknowns.facts) for part in fact.args}
        if trait is Trait.INTEGER and not (subject.key and general.issuperset(subject.args)):
            facts.append(relation(function("floor", subject), "=", subject))
        else:
            before = declarations.get(subject.key, Declaration())
            declarations[subject.key] = replace(before, traits=before.traits | {trait})
    # In SymPy a symbol is no function of another, whatever it is differentiated by.
    for expr in (*sides, *(definition.body for definition in definitions)):
        for node in expr.find(Op.DERIVATIVE):
            if node.args[0].op in (Op.SYMBOL, Op.MEMBER):
                declarations.setdefault(node.args[0].key, Declaration())
    if any(fact.has(Op.MEMBER, Op.ENTRY) for fact in facts):
        for index in _bound_only(sides, definitions):
            own = [fact for fact in unknowns.facts if index in fact.args and fact.op is Op.RELATION]
            facts = _for_every(index, facts, own)
    return Context(declarations, definitions, (*unknowns.facts, *facts))


def _bound_only(sides: Sequence[Expr], definitions: Sequence[Definition]) -> list[Expr]:
    exprs = [*sides, *(definition.body for definition in definitions)]
    free = frozenset().union(
        *(side.unknowns for side in sides),
        *(d.body.unknowns - {p.key for p in d.parameters} for d in definitions),
    )
    bound = (node.args[1] for expr in exprs for node in expr.walk() if node.op in BINDERS)
    return [index for index in dict.fromkeys(bound) if index.key not in free]


def _for_every(index: Expr, facts: list[Expr], own: list[Expr]) -> list[Expr]:
    """Make each fact about yᵢ one about every i that the facts about i, or its `own`, allow."""
    about = [fact for fact in facts if index.key in fact.unknowns]
    indexed = [fact for fact in about if _subscripts(index, fact)]
    limits = [fact for fact in about if fact not in indexed] or own
    over = _range(index, limits)

    def general(fact: Expr) -> Expr:
        if limits and over == UNSTATED:
            fact = Expr(Op.IMPLIES, (Expr(Op.AND, tuple(limits)), fact))
        return Expr(Op.FORALL, (fact, index, over))

    return [general(fact) if fact in indexed else fact for fact in facts]


def _subscripts(index: Expr, fact: Expr) -> bool:
    return any(
        index.key in position.unknowns
        for node in fact.walk()
        if node.op in (Op.MEMBER, Op.ENTRY)
        for position in node.args[node.op is Op.ENTRY :]
    )


def _range(index: Expr, limits: list[Expr]) -> Expr:
    """The RANGE that `low ≤ index` and perhaps `index ≤ high` describe, if that is all of them."""
    limits = [relation(index, "≥", ONE) if f == relation(index, ">", ZERO) else f for f in limits]
    pairs = [f.args if f.name == "≤" else f.args[::-1] for f in limits if f.name in ("≤", "≥")]
    lows = [low for low, high in pairs if high == index]
    highs = [high for low, high in pairs if low == index]
    if len(lows) == 1 and len(limits) == 1 + len(highs) <= 2:
        return Expr(Op.RANGE, (*lows, *(highs or [INFINITY])))
    return UNSTATED
