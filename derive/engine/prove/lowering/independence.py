"""Which random quantities the facts state to be independent."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, combinations

from derive.expr.context import Context, Trait
from derive.expr.tree import BINDERS, UNSTATED, Expr, Op


def _statements(fact: Expr) -> Iterator[tuple[Expr, ...]]:
    if fact.op is Op.INDEPENDENT:
        yield fact.args
    elif fact.op is Op.AND:
        for part in fact.args:
            yield from _statements(part)
    elif fact.op is Op.FORALL:
        body, _, over = fact.args  # what holds for every i holds for any index that is called i
        yield from (items for items in _statements(body) if len(items) == 1 or over == UNSTATED)


def family_of(quantity: Expr) -> str:
    """The key of what a member or an entry is picked from; else empty."""
    if quantity.op is Op.ENTRY:
        return quantity.args[0].key if quantity.args[0].op is Op.SYMBOL else ""
    return quantity.key if quantity.op is Op.MEMBER else ""


def _may_coincide(items: tuple[Expr, ...], bound: set[str]) -> bool:
    """Xᵢ ⊥ Xⱼ is said of two different indices, but those of a sum also meet."""
    return any(
        family_of(a) and family_of(a) == family_of(b) and (a.unknowns | b.unknowns) & bound
        for a, b in combinations(items, 2)
    )


class Independence:
    def __init__(self, parts: Iterable[Expr], context: Context) -> None:
        """`parts` are the statements that it will be asked about."""
        self.context = context
        stated = (items for fact in context.facts for items in _statements(fact))
        bound = {node.args[1].key for part in parts for node in part.walk() if node.op in BINDERS}
        self.statements = [items for items in stated if not _may_coincide(items, bound)]
        self.families = {family_of(items[0]) for items in self.statements if len(items) == 1} - {""}

    def randoms(self, expr: Expr) -> list[Expr]:
        """The random quantities that `expr` is a function of."""
        if expr.op is Op.EXPECTATION and not expr.name:
            found = (
                self.randoms(part.args[1]) if part.name == "=" else self.sources(part)
                for part in expr.args[1:]
            )
            return list(dict.fromkeys(chain.from_iterable(found)))
        if expr.op in BINDERS:
            # What a bound index picks is no one quantity, so the whole stands for itself.
            return [expr] if self.randoms(expr.args[0]) or self.randoms(expr.args[2]) else []
        whole = expr.args[0] if expr.op is Op.ENTRY else expr
        own = [expr] if self.context.has_trait(whole.key, Trait.RANDOM) else []
        inner = (self.randoms(part) for part in expr.args if not (own and part is whole))
        return list(dict.fromkeys(chain(own, *inner)))

    def sources(self, condition: Expr) -> list[Expr]:
        """Those of a condition. One that shows none, such as ℱₜ or A ∩ B, stands for itself."""
        return self.randoms(condition) or [condition]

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
