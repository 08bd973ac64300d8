"""Turn what a user assumes in SymPy into the context of a step."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import sympy

from derive.model.context import Context, Declaration, Definition, Trait
from derive.model.expr import BINDERS, REALS, TRUE, UNSTATED, Expr, Op, relation
from derive.model.from_sympy import as_sympy, from_sympy
from derive.model.from_sympy.unknowns import KINDS, SIGNS, NotSupported, Unknowns

_STATEMENTS = (Op.RELATION, Op.AND, Op.OR, Op.NOT, Op.IMPLIES, Op.IFF, Op.FORALL, Op.INDEPENDENT)
_TRAITS = {trait.value: trait for trait in Trait}
_SETS = {"ℤ": Trait.INTEGER, "ℂ": Trait.COMPLEX}
_COMPARISONS = {"eq": "=", "ne": "≠", "lt": "<", "le": "≤", "gt": ">", "ge": "≥"}


class HasTrait(NamedTuple):
    key: str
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
    elif fact.name == "∈" and fact.args[0].key and fact.args[1].op is Op.CONSTANT:
        unknown, numbers = fact.args
        if numbers != REALS:
            yield HasTrait(unknown.key, _SETS[numbers.name]) if numbers.name in _SETS else fact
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
            yield HasTrait(subject.key, Trait.INTEGER)
        yield (SIGNS | KINDS)[name](subject)
    elif name in _TRAITS and subject.key:
        yield HasTrait(subject.key, _TRAITS[name])
    elif name not in ("real", "finite", "real_elements"):
        raise NotSupported(f"cannot assume Q.{name} of {nodes[0]}")


def context_of(
    sides: Sequence[Expr],
    assumed: Sequence[Assumption],
    unknowns: Unknowns,
    definitions: Sequence[Definition] = (),
) -> Context:
    declarations = dict(unknowns.declarations)
    for key, trait in (item for item in assumed if isinstance(item, HasTrait)):
        before = declarations.get(key, Declaration())
        declarations[key] = replace(before, traits=before.traits | {trait})
    definitions = (*unknowns.definitions, *definitions)
    facts = [item for item in assumed if isinstance(item, Expr)]
    if any(fact.has(Op.MEMBER, Op.ENTRY) for fact in facts):
        for index in _bound_only(sides, definitions):
            facts = _for_every(index, facts)
    return Context(declarations, definitions, (*unknowns.facts, *facts))


def _bound_only(sides: Sequence[Expr], definitions: Sequence[Definition]) -> list[Expr]:
    exprs = [*sides, *(definition.body for definition in definitions)]
    free = frozenset().union(
        *(side.unknowns for side in sides),
        *(d.body.unknowns - {p.key for p in d.parameters} for d in definitions),
    )
    bound = (node.args[1] for expr in exprs for node in expr.walk() if node.op in BINDERS)
    return [index for index in dict.fromkeys(bound) if index.key not in free]


def _for_every(index: Expr, facts: list[Expr]) -> list[Expr]:
    """Make each fact about yᵢ one about every i that the facts about i itself allow."""
    about = [fact for fact in facts if index.key in fact.unknowns]
    indexed = [fact for fact in about if _subscripts(index, fact)]
    limits = [fact for fact in about if fact not in indexed]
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
    """The RANGE that `low ≤ index` and `index ≤ high` describe, if they are all the limits."""
    pairs = [f.args if f.name == "≤" else f.args[::-1] for f in limits if f.name in ("≤", "≥")]
    lows = [low for low, high in pairs if high == index]
    highs = [high for low, high in pairs if low == index]
    return Expr(Op.RANGE, (*lows, *highs)) if len(limits) == 2 and lows and highs else UNSTATED
