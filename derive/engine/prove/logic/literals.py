"""Statements as cases, each a list of conditions on the sign of an expression."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import product
from math import prod
from typing import NamedTuple

from derive.engine.prove.algebra.conditions import membership
from derive.engine.prove.algebra.sign_sets import ANY, OF_RELATION
from derive.expr.substitution import signed
from derive.expr.tree import INFINITY, ZERO, Expr, Op, relation
from derive.model.budget import BudgetSpent

MAX_CASES = 64

SIGNS = OF_RELATION
_NAMES = {signs: name for name, signs in SIGNS.items()}


class NotComparison(Exception):
    """The statement is not built from comparisons of numbers alone."""


class Literal(NamedTuple):
    """`expr` has one of `signs`."""

    expr: Expr
    signs: frozenset[int]

    @property
    def is_equation(self) -> bool:
        return self.signs == SIGNS["="]

    @property
    def is_inequality(self) -> bool:
        return (1 in self.signs) != (-1 in self.signs)

    @property
    def statement(self) -> Expr:
        return relation(self.expr, _NAMES[self.signs], ZERO)

    def negated(self) -> Literal:
        return Literal(self.expr, ANY - self.signs)

    def halves(self) -> tuple[Literal, ...]:
        """An equation as ≤ and ≥; anything else as it is."""
        return (literal(self.expr, "≤"), literal(self.expr, "≥")) if self.is_equation else (self,)

    def upright(self) -> Literal:
        """The same inequality, as > or ≥."""
        if 1 in self.signs:
            return self
        return Literal(-self.expr, frozenset(-sign for sign in self.signs))


def literal(expr: Expr, sign: str) -> Literal:
    return Literal(expr, SIGNS[sign])


def comparison(statement: Expr) -> Literal | None:
    """The literal that a plain equation or inequality is."""
    if statement.op is not Op.RELATION or statement.name not in SIGNS:
        return None
    left, right = statement.args
    return literal(left if right == ZERO else left - right, statement.name)


def cases(statement: Expr, truth: bool = True) -> list[list[Literal]]:
    """The ways in which a statement can have this truth value."""
    match statement:
        case Expr(Op.AND | Op.OR as op, parts):
            each = [cases(part, truth) for part in parts]
            return _all_of(each) if (op is Op.AND) == truth else [c for e in each for c in e]
        case Expr(Op.NOT, (inner,)):
            return cases(inner, not truth)
        case Expr(Op.IMPLIES, (premise, conclusion)):
            return cases(Expr(Op.OR, (Expr(Op.NOT, (premise,)), conclusion)), truth)
        case Expr(Op.IFF, (left, right)):
            both = (Expr(Op.IMPLIES, (left, right)), Expr(Op.IMPLIES, (right, left)))
            return cases(Expr(Op.AND, both), truth)
    if (spelt := _spelt_out(statement)) != statement:
        return cases(spelt, truth)
    if (found := comparison(statement)) is None:
        raise NotComparison
    return [[found if truth else found.negated()]]


def _all_of(parts: list[list[list[Literal]]]) -> list[list[Literal]]:
    if prod(map(len, parts)) > MAX_CASES:
        raise BudgetSpent(f"the statement has more than {MAX_CASES} cases")
    return [[one for case in choice for one in case] for choice in product(*parts)]


def _spelt_out(statement: Expr) -> Expr:
    """A relation with ±, ∈ or an infinite bound, as comparisons of numbers."""
    if statement.op is not Op.RELATION:
        return statement
    left, right = statement.args
    if statement.has(Op.PLUS_MINUS):
        either = tuple(signed(statement, plus) for plus in ("±", "∓"))
        return Expr(Op.AND if statement.name == "≠" else Op.OR, either)
    match statement.name, right:
        case "∉", _:
            return Expr(Op.NOT, (relation(left, "∈", right),))
        case "∈", _ if not right.has(Op.DOTS):
            return membership(left, right) or statement
        case "<" | "≤", _ if _is_unbounded(left, right):
            return Expr(Op.AND)
        case ">" | "≥", _ if _is_unbounded(right, left):
            return Expr(Op.AND)
    return statement


def _is_unbounded(low: Expr, high: Expr) -> bool:
    """Whether low < high only says that a symbol is finite."""
    return (low == -INFINITY and high.op is Op.SYMBOL) or (high == INFINITY and low.op is Op.SYMBOL)


def certain(facts: Iterable[Expr]) -> list[Literal]:
    """The literals that the facts state outright."""
    found: list[Literal] = []
    for fact in map(_spelt_out, facts):
        if fact.op is Op.AND:
            found += certain(fact.args)
        elif fact.op is Op.RELATION and fact.name == "∈" and fact.args[1].op is Op.RANGE:
            member, (low, high) = fact.args[0], fact.args[1].args
            found += certain((relation(low, "≤", member), relation(member, "≤", high)))
        elif fact.op is Op.RELATION and fact.name == "∈" and fact.args[1].name == "ℕ":
            found.append(literal(fact.args[0], "≥"))
        elif one := comparison(fact):
            found.append(one)
    return found
