"""Which random quantities the facts state to be independent."""

from collections.abc import Callable, Iterator, Sequence

from derive.model.context import Context, Trait
from derive.model.expr import BINDERS, Expr, Op


def _statements(fact: Expr) -> Iterator[tuple[Expr, ...]]:
    if fact.op is Op.INDEPENDENT:
        yield fact.args
    elif fact.op is Op.AND:
        for part in fact.args:
            yield from _statements(part)
    elif fact.op is Op.FORALL and fact.args[0].op is Op.INDEPENDENT and len(fact.args[0].args) == 1:
        yield fact.args[0].args


def family_of(quantity: Expr) -> str:
    """The key of what a member or an entry is picked from; else empty."""
    if quantity.op is Op.ENTRY:
        return quantity.args[0].key if quantity.args[0].op is Op.SYMBOL else ""
    return quantity.key if quantity.op is Op.MEMBER else ""


class Independence:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.statements = [items for fact in context.facts for items in _statements(fact)]
        self.families = {family_of(items[0]) for items in self.statements if len(items) == 1} - {""}

    def randoms(self, expr: Expr) -> list[Expr]:
        """The random quantities that `expr` is a function of."""
        if expr.op is Op.EXPECTATION and not expr.name:
            parts = [part.args[1] if part.name == "=" else part for part in expr.args[1:]]
        elif expr.op in BINDERS:
            # What a bound index picks is no one quantity, so the whole stands for itself.
            return [expr] if self.randoms(expr.args[0]) or self.randoms(expr.args[2]) else []
        else:
            parts = list(expr.args)
        whole = expr.args[0] if expr.op is Op.ENTRY else expr
        if self.context.has_trait(whole.key, Trait.RANDOM):
            found = [expr, *(q for p in parts if p is not whole for q in self.randoms(p))]
        else:
            found = [quantity for part in parts for quantity in self.randoms(part)]
        return list(dict.fromkeys(found))

    def separates(self, first: Sequence[Expr], second: Sequence[Expr]) -> bool:
        """Whether one statement covers both, and with different items."""
        for items in self.statements:
            places = [{_place(quantity, items) for quantity in side} for side in (first, second)]
            if None not in places[0] | places[1] and not places[0] & places[1]:
                return True
        return False

    def groups(self, parts: list[Expr], randoms: Callable[[Expr], list[Expr]]) -> list[list[Expr]]:
        """`parts`, split into as many independent groups as can be shown."""
        group, rest = parts[:1], parts[1:]
        while rest:
            inside = [quantity for part in group for quantity in randoms(part)]
            if self.separates(inside, [quantity for part in rest for quantity in randoms(part)]):
                return [group, *self.groups(rest, randoms)]
            linked = [part for part in rest if not self.separates(inside, randoms(part))] or rest
            group, rest = group + linked, [part for part in rest if part not in linked]
        return [group]


def _place(quantity: Expr, items: tuple[Expr, ...]) -> int | None:
    whole = quantity.args[0] if quantity.op is Op.ENTRY else quantity
    for place, item in enumerate(items):
        if {quantity, whole} & set(item.args if item.op is Op.TUPLE else (item,)):
            return place
    return None
