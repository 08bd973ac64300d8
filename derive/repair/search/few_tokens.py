"""The slips of a few tokens: order, brackets, and parts lost or left in."""

from collections.abc import Iterator

from derive.expr.tree import BINDERS, ONE, Expr, Op, function, sqrt
from derive.repair.search.parts import Parts
from derive.repair.search.slips import (
    LOST_FACTOR,
    SHOULD_BE,
    Rule,
    Slip,
    extras,
    is_operand,
    is_term,
    lost_factors,
    role,
    with_term,
)
from derive.repair.tree import Site, joined, operands, scaled, size, with_arg, without

_ENCLOSING = (Op.FUNCTION, Op.ROOT, Op.POW, Op.NEG, Op.TRANSPOSE, Op.SUM, Op.DERIVATIVE)
_AROUND_POWERS = {Op.POW, Op.FUNCTION, Op.NEG, Op.SUM, Op.EXPECTATION}


def order(site: Site, parts: Parts) -> Iterator[Slip]:
    node, args = site.node, site.node.args
    upside_down = "{part} is upside down"
    if node.op is Op.DIV:
        new = args[1] if args[0] == ONE else node.with_args(args[::-1])
        yield Slip(new, 0.1, upside_down, node, tokens=2)
    elif is_operand(site) and not site.stands_in(Op.DIV) and not parts.is_array(node):
        yield Slip(ONE / node, 0.55, "a reciprocal is missing: " + SHOULD_BE, node, tokens=2)
    if node.op in (Op.RANGE, Op.POW, Op.CALL, Op.FUNCTION) and len(args) == 2:
        yield Slip(
            node.with_args(args[::-1]), 0.4, "the order is reversed in {part}", node, None, 2
        )
    if node.op is Op.MUL and sum(map(parts.is_array, args)) > 1:
        swaps = [(*args[:k], args[k + 1], args[k], *args[k + 2 :]) for k in range(len(args) - 1)]
        for new_order in dict.fromkeys((*swaps, args[::-1], (*args[1:], args[0]))):
            template = "the product is in the wrong order: " + SHOULD_BE
            yield Slip(node.with_args(new_order), 0.1, template, node, tokens=2)


def off_by_one(site: Site, parts: Parts) -> Iterator[Slip]:
    node = site.node
    counts = site.stands_in(Op.MEMBER, Op.RANGE, Op.FUNCTION, Op.CALL) or site.stands_in(
        Op.POW, at=1
    )
    if (counts or (site.stands_in(Op.MUL) and node.op is Op.ADD)) and node.unknowns:
        for shift in (ONE, -ONE):
            template = f"{role(site)}{{part}} is off by one: it should be {{new}}"
            yield with_term(node, shift, 0.2)._replace(template=template)


def enclosure(site: Site, parts: Parts) -> Iterator[Slip]:
    """A function that is applied and should not be, or the reverse."""
    node = site.node
    unary = node.op in (Op.FUNCTION, Op.CALL, Op.TRACE, Op.EXPECTATION) and len(node.args) == 1
    if unary or node.op in (Op.ROOT, Op.SUM):
        yield Slip(node.args[0], 0.3, "an extra function: " + SHOULD_BE, node, tokens=2)
    if is_operand(site) and (node.unknowns or not site.above):
        for wrapper in (*parts.wrappers[:3], function("abs", node), sqrt(node)):
            new = Expr(wrapper.op, (node, *wrapper.args[1:]), wrapper.name, style=wrapper.style)
            yield Slip(new, 0.6, "a function is missing: " + SHOULD_BE, node, tokens=2)


def extra_part(site: Site, parts: Parts) -> Iterator[Slip]:
    return (slip for slip in extras(site) if slip.tokens > 1)


def lost_part(site: Site, parts: Parts) -> Iterator[Slip]:
    node = site.node
    compound = [item for item in parts.factors if item.args]
    yield from lost_factors(site, parts, compound, 0.5)
    if node.op is Op.MUL and parts.is_array(node):
        for item in parts.usable(filter(parts.is_array, parts.factors), site):
            for k in range(1, len(node.args)):
                new = node.with_args((*node.args[:k], item, *node.args[k:]))
                yield Slip(new, 0.6, LOST_FACTOR, node, item, size(item))
    if is_term(site) and (node.op is Op.ADD or not site.above or site.stands_in(*BINDERS)):
        for item in parts.usable(parts.terms, site):
            for term in (item, -item):
                yield with_term(node, term, 0.7)
    for item in parts.usable(parts.names, site) if is_term(site) else ():
        if not parts.is_array(item):
            new = scaled(node, ONE / item)
            yield Slip(new, 0.8, "the division by {item} is missing", node, item, 2)


def bracket(site: Site, parts: Parts) -> Iterator[Slip]:
    for new in (*_narrowed(site.node), *_widened(site.node)):
        yield Slip(new, 0.35, "a bracket is misplaced: " + SHOULD_BE, site.node, tokens=2)


def _slots(node: Expr) -> range:
    """The arguments that a bracket, a bar or a script could hold too much or too little of."""
    if node.op in (Op.MUL, Op.DIV, Op.POW):
        return range(len(node.args))
    return range(node.op in _ENCLOSING)


def _narrowed(node: Expr) -> Iterator[Expr]:
    for k in _slots(node):
        inner = node.args[k]
        if inner.op in (Op.ADD, Op.MUL) and inner.op is not node.op:
            first, *_, last = inner.args
            yield Expr(inner.op, (with_arg(node, k, without(inner, len(inner.args) - 1)), last))
            if node.op is not Op.NEG:
                yield Expr(inner.op, (first, with_arg(node, k, without(inner, 0))))
        elif inner.op is Op.NEG and node.op is Op.POW and k == 0:
            yield -with_arg(node, k, inner.args[0])
        elif Op.POW in (node.op, inner.op) and {node.op, inner.op} <= _AROUND_POWERS and k == 0:
            yield with_arg(inner, 0, with_arg(node, k, inner.args[0]))


def _widened(node: Expr) -> Iterator[Expr]:
    args = node.args
    for k in range(len(args) - 1) if node.op in (Op.ADD, Op.MUL) else ():
        merged = [
            *(_taking(args[k], slot, node.op, args[k + 1], True) for slot in _slots(args[k])[-2:]),
            *(
                _taking(args[k + 1], slot, node.op, args[k], False)
                for slot in _slots(args[k + 1])[:1]
            ),
        ]
        for one in merged:
            if one.op is not node.op:
                yield joined(node.op, (*args[:k], one, *args[k + 2 :]))


def _taking(holder: Expr, slot: int, op: Op, item: Expr, after: bool) -> Expr:
    held = operands(op, holder.args[slot])
    return with_arg(holder, slot, Expr(op, (*held, item) if after else (item, *held)))


RULES: tuple[Rule, ...] = (order, off_by_one, enclosure, bracket, extra_part, lost_part)
