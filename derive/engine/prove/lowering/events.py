"""Write every probability in terms of joint ones, each an unknown function of its values.

Handles: conditions (so Bayes' rule and the chain rule), complements, unions, linear
    functions of one variable, stated independence.
Method: P(A | B) is P(A, B) / P(B), and events multiply as their indicators do. A joint probability
    is named after its variables, so that p(x) and p(y) stay apart when a sum renames x to y.
Owes: p(x) and p(x | y) come from one joint distribution, and p(x) is P(X = x).
Misses: events that imply one another, beyond X < a and X < b; conditional independence.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import reduce
from itertools import permutations
from operator import mul
from typing import NamedTuple

from derive.engine.prove.algebra import Algebra
from derive.engine.prove.lowering.build import over
from derive.engine.prove.lowering.independence import Independence
from derive.engine.prove.lowering.parts import random_keys
from derive.engine.prove.lowering.polynomial import UNIT, Polynomial, spelling
from derive.expr.context import Context, Trait
from derive.expr.tree import BINDERS, ONE, Expr, Op, add, multiply, number, relation, symbol

_USUAL = re.compile(r"^(P|p|Pr)(?![a-z])")
_COMPLEMENTS = {"≠": "=", ">": "≤", "≥": "<", "∉": "∈"}
_CONVERSES = {"=": "=", "≠": "≠", "<": ">", ">": "<", "≤": "≥", "≥": "≤"}
_NAMES = (Op.SYMBOL, Op.MEMBER, Op.ENTRY)
_SEPARATOR = " ∧ "


class Joint(NamedTuple):
    measure: str
    slots: tuple[tuple[str, Expr], ...]  # what each value is of, and the value
    parameters: tuple[Expr, ...] = ()

    @property
    def expr(self) -> Expr:
        if not self.slots:
            return ONE
        slots = sorted(self.slots, key=lambda slot: (slot[0], spelling(slot[1])))
        name = _SEPARATOR.join((self.measure, *(label for label, _ in slots)))
        return Expr(Op.CALL, (*(value for _, value in slots), *self.parameters), name)


def as_joint(expr: Expr) -> Joint | None:
    if expr.op is not Op.CALL or _SEPARATOR not in expr.name:
        return None
    measure, *labels = expr.name.split(_SEPARATOR)
    return Joint(measure, tuple(zip(labels, expr.args, strict=False)), expr.args[len(labels) :])


def measure_of(name: str) -> str:
    """P, p and Pr are one measure."""
    return _USUAL.sub("", name)


class Events:
    def __init__(self, parts: Collection[Expr], context: Context) -> None:
        """`parts` are all the statements that will be rewritten."""
        self.context = context
        self.independence = Independence(parts, context)
        nodes = [node for part in parts for node in part.walk()]
        names = {node.name for node in nodes if node.op is Op.SYMBOL}
        self.symbols = sorted(name for name in names if not context.has_trait(name, Trait.RANDOM))
        chances = [node for node in nodes if node.op is Op.PROBABILITY]
        groups = [[item for side in node.args for item in side.args] for node in chances]
        tests = [item for group in groups for item in group if item.name == "="]
        self.variables = {t.args[0].name.lower(): t.args[0].name for t in tests if t.args[0].key}
        self.ties = {test.args for test in tests}
        bound = {node.args[1] for node in nodes if node.op in BINDERS}
        # The x′ in p(x) / Σ p(x′) is another value of x, unless it ever stands beside x or x″.
        pairs = (pair for group in groups for pair in permutations(group, 2))
        self.copies = bound - {a for a, b in pairs if b.op is Op.SYMBOL and _stem(a) == _stem(b)}

    def rewrite(self, expr: Expr) -> Expr:
        return expr.transform(self._conditional)

    def _conditional(self, node: Expr) -> Expr:
        if node.op is not Op.PROBABILITY:
            return node
        events, given = (side.args for side in node.args)
        return over(self._of(node.name, (*events, *given)), self._of(node.name, given))

    def _of(self, name: str, events: tuple[Expr, ...]) -> Expr:
        return add(
            multiply((number(weight), self._joint(name, [event for event, _ in term.scalars])))
            for term, weight in _indicator(Expr(Op.AND, events).transform(self._turned), self.ties)
        )

    def _turned(self, event: Expr) -> Expr:
        """With the random part alone on the left: a < 2X + b as X > (a − b)/2."""
        if event.op is not Op.RELATION or event.name not in _CONVERSES:
            return event
        (left, right), randoms = event.args, self.independence.randoms
        if randoms(right):
            return (
                event
                if randoms(left)
                else self._turned(relation(right, _CONVERSES[event.name], left))
            )
        varying = [part for part in left.args if randoms(part)]
        if len(varying) != 1 or (undone := _undone(left, varying[0], right)) is None:
            return event
        scale, value = undone
        if (signs := Algebra(self.context).signs(scale)) not in ({1}, {-1}):
            return event
        sign = event.name if 1 in signs else _CONVERSES[event.name]
        return self._turned(relation(varying[0], sign, value))

    def _implies(self, first: Expr, second: Expr) -> bool:
        """Whether both bound one variable from above, the first by what is stated to be less."""
        if not {first.name, second.name} <= {"<", "≤"} or first.args[0] != second.args[0]:
            return False
        low, high = first.args[1], second.args[1]
        if low.rational is not None and high.rational is not None and low.rational < high.rational:
            return True
        if low == high:
            return (first.name, second.name) == ("<", "≤")
        return bool({relation(low, "<", high), relation(high, ">", low)} & set(self.context.facts))

    def _joint(self, name: str, events: list[Expr]) -> Expr:
        measure = measure_of(name)
        events = [e for e in events if not any(self._implies(other, e) for other in events)]
        groups = [events] if measure else self.independence.groups(events, self._variables_in)
        return multiply(self._whole(measure, group) for group in groups)

    def _whole(self, measure: str, events: list[Expr]) -> Expr:
        parameters = tuple(symbol(name) for name in self.symbols if name in measure)
        slots = [slot for event in events if (slot := self._slot(event))]
        if len(slots) == len(events):
            return Joint(measure, tuple(slots), parameters).expr
        sides = (Expr(Op.TUPLE, tuple(events)), Expr(Op.TUPLE, parameters))
        return Expr(Op.PROBABILITY, sides, f"P{measure}")

    def _slot(self, event: Expr) -> tuple[str, Expr] | None:
        if event.op in _NAMES:
            return self._labelled(event, event, "")
        if event.op is Op.NUMBER and len(self.variables) == 1:
            return next(iter(self.variables.values())), event
        if event.op is Op.RELATION and event.name in ("=", "<", "≤") and event.args[0].op in _NAMES:
            variable, value = event.args
            if not random_keys(value, self.context):
                return self._labelled(variable, value, event.name.strip("="))
        return None

    def _labelled(self, variable: Expr, value: Expr, sign: str) -> tuple[str, Expr]:
        """A member's indices go with its value, since they may be bound."""
        if variable.op is Op.SYMBOL:
            return self._variable(variable).name + sign, value
        whole, *indices = variable.args if variable.op is Op.ENTRY else (variable, *variable.args)
        inner = whole.args if variable.op is Op.ENTRY else ()
        return f"{whole.name}_{sign}", Expr(Op.TUPLE, (value, *inner, *indices))

    def _variable(self, value: Expr) -> Expr:
        name = _stem(value) if value in self.copies else value.name
        return symbol(self.variables.get(name, name))

    def _variables_in(self, event: Expr) -> list[Expr]:
        if event.op in _NAMES:
            return [self._variable(event) if event.op is Op.SYMBOL else event]
        return self.independence.sources(event)


def _stem(value: Expr) -> str:
    return value.name.rstrip("'′")


def _undone(whole: Expr, part: Expr, value: Expr) -> tuple[Expr, Expr] | None:
    """What `part` was multiplied by, and what it is when `whole` has `value`."""
    others = [arg for arg in whole.args if arg is not part]
    match whole.op:
        case Op.ADD:
            return ONE, value - add(others)
        case Op.NEG:
            return -ONE, -value
        case Op.MUL:
            return multiply(others), value / multiply(others)
        case Op.DIV if part is whole.args[0]:
            return others[0], value * others[0]
    return None


def _indicator(event: Expr, ties: Collection[tuple[Expr, ...]]) -> Polynomial:
    """As a polynomial in those of simple events. X ≤ a is split if (X, a) is among the `ties`."""
    match event:
        case Expr(Op.AND, parts) | Expr(Op.OPERATOR, parts, "∩"):
            product = reduce(mul, (_indicator(part, ties) for part in parts), UNIT)
            return Polynomial.sum(
                Polynomial.of((), tuple((simple, 1) for simple, _ in term.scalars), weight)
                for term, weight in product
            )
        case Expr(Op.OR, parts) | Expr(Op.OPERATOR, parts, "∪"):
            neither = Expr(Op.AND, tuple(Expr(Op.NOT, (part,)) for part in parts))
            return UNIT - _indicator(neither, ties)
        case Expr(Op.OPERATOR, (kept, removed), "∖"):
            return _indicator(Expr(Op.AND, (kept, Expr(Op.NOT, (removed,)))), ties)
        case Expr(Op.NOT, (inner,)) | Expr(Op.POW, (inner, Expr(_, (), "c" | "C" | "∁"))):
            return UNIT - _indicator(inner, ties)
        case Expr(Op.RELATION, sides, sign) if sign in _COMPLEMENTS:
            return UNIT - _indicator(Expr(Op.RELATION, sides, _COMPLEMENTS[sign]), ties)
        case Expr(Op.RELATION, sides, "≤") if sides in ties:
            return Polynomial.sum(Polynomial.scalar(Expr(Op.RELATION, sides, s)) for s in "<=")
    return Polynomial.scalar(event)
