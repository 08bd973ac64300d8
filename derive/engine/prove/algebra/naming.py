"""Make one atom of a sum, a product or an integral, whatever its variables are called."""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby, islice, permutations, product

from flint import fmpq

from derive.engine.prove.algebra.atom import Kind
from derive.engine.prove.algebra.field import Dummy, Field
from derive.engine.prove.algebra.form import Form
from derive.expr.tree import Expr, Op
from derive.model.budget import tick

MAX_ORDERS = 720


def ordered(field: Field, term: Form, indices: Sequence[Dummy]) -> Form:
    """The atom for the least of the term's spellings under every naming of its indices."""
    names = {index.symbol.name for index in indices}
    outside = term.free - names
    if len(indices) == 1 and field.dummy(indices[0].domain, outside) is indices[0]:
        return bind(field, Op.SUM, Kind.SUM, term / term.lead, indices) * term.lead
    spellings: dict[int, tuple[Form, list[Dummy]]] = {}
    for order in islice(_orders(term, indices), MAX_ORDERS):
        tick()
        taken = outside.union(*(index.domain.expr.unknowns for index in indices))
        renamed = []
        for index in order:
            renamed.append(field.dummy(index.domain, taken))
            taken |= {renamed[-1].symbol.name}
        moved = {a.symbol.name: b.symbol for a, b in zip(order, renamed, strict=True) if a is not b}
        spelt = field.at(term, moved) if moved else term
        if spelt.is_zero:
            return spelt
        earlier = spellings.setdefault((spelt / spelt.lead).key, (spelt, renamed))
        if earlier[0].lead != spelt.lead:
            return field.zero  # antisymmetric
    body, bound = spellings[min(spellings)]
    return bind(field, Op.SUM, Kind.SUM, body / body.lead, bound) * fmpq(body.lead)


def _orders(term: Form, indices: Sequence[Dummy]) -> Iterator[list[Dummy]]:
    """Only indices that occur in the same way need trying in each other's places."""

    def role(index: Dummy) -> tuple[str, list[tuple[str, str, int]]]:
        name = index.symbol.name
        uses = [(a.kind.value, a.name, term.degree(a)) for a in term.atoms if name in a.free]
        return name.partition(".")[2], sorted((k, n.partition("#")[0], d) for k, n, d in uses)

    groups = [list(group) for _, group in groupby(sorted(indices, key=role), key=role)]
    for choice in product(*(islice(permutations(group), MAX_ORDERS) for group in groups)):
        yield list(chain.from_iterable(choice))


def bind(field: Field, op: Op, kind: Kind, body: Form, indices: Sequence[Dummy]) -> Form:
    def build(tree: Expr) -> Expr:
        for index in reversed(indices):
            tree = Expr(op, (tree, index.symbol, index.domain.expr))
        return tree

    free = frozenset().union(*(index.domain.expr.unknowns for index in indices))
    bound = tuple(index.symbol.name for index in indices)
    return field.intern(kind, op.value, (body,), build, free=free, bound=bound)
