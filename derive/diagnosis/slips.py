"""The slips that authors make, each as the edit of one node that would undo it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from derive.diagnosis.stock import Stock
from derive.diagnosis.tree import (
    STATEMENTS,
    Site,
    joined,
    negated,
    operands,
    scaled,
    size,
    unsigned,
    with_arg,
    without,
)
from derive.model.expr import BINDERS, ONE, TWO, ZERO, Expr, Op, function, number
from derive.notation import to_text


class Slip(NamedTuple):
    new: Expr  # what the node should be
    rarity: float  # among slips of one size, the commoner are tried first
    template: str  # may speak of the faulty {part}, the {new} node and an {item}
    part: Expr
    item: Expr | None = None
    tokens: int = 1

    @property
    def summary(self) -> str:
        named = {"part": self.part, "new": self.new, "item": self.item or self.new}
        used = {key: to_text(x) for key, x in named.items() if f"{{{key}}}" in self.template}
        return self.template.format(**used)


Rule = Callable[[Site, Stock], Iterator[Slip]]

FLIPPED_SIGN = "the sign is flipped"
LOST_FACTOR = "the factor {item} is missing"
LOST_TERM = "the term {item} is missing"
SHOULD_BE = "{part} should be {new}"

REVERSED = {"<": ">", "≤": "≥", ">": "<", "≥": "≤"}
OTHER_STRICTNESS = {"<": "≤", "≤": "<", ">": "≥", "≥": ">"}
_CONFUSED_FUNCTIONS = (
    ("sin", "cos", "tan", "cot", "sec", "csc"),
    ("sinh", "cosh", "tanh"),
    ("asin", "acos", "atan"),
    *((name, name + "h") for name in ("sin", "cos", "tan")),
    *(("exp", "log"), ("floor", "ceil"), ("min", "max"), ("re", "im"), ("erf", "erfc")),
    ("gamma", "factorial"),
)
_CONFUSED_OPERATORS = (
    (Op.SUM, Op.PRODUCT),
    (Op.TRACE, Op.DET),
    (Op.AND, Op.OR),
    (Op.EXPECTATION, Op.VARIANCE),
)
_NOT_VALUES = (*STATEMENTS, Op.RANGE, Op.INTERVAL, Op.SET, Op.TUPLE, Op.UNSTATED)
_ENCLOSING = (Op.FUNCTION, Op.ROOT, Op.POW, Op.NEG, Op.TRANSPOSE, Op.SUM, Op.DERIVATIVE)
_AROUND_POWERS = {Op.POW, Op.FUNCTION, Op.NEG, Op.SUM, Op.EXPECTATION}


def _is_variable(site: Site) -> bool:
    return site.stands_in(*BINDERS, Op.DERIVATIVE, Op.ANTIDERIVATIVE, at=1)


def _is_index(site: Site) -> bool:
    if site.above and site.stands_in(Op.ADD, Op.NEG):
        return _is_index(site.above)
    return site.stands_in(Op.MEMBER) or (site.stands_in(Op.ENTRY) and site.path[-1] > 0)


def is_value(site: Site) -> bool:
    """Whether the node is a quantity in its own right, rather than syntax or a label."""
    implied = site.stands_in(Op.ROOT, at=1) or site.stands_in(Op.IDENTITY, Op.ONES)
    return not (site.node.op in _NOT_VALUES or implied or _is_variable(site) or _is_index(site))


def _is_operand(site: Site) -> bool:
    """Whether the node could sensibly take a script or a function."""
    return is_value(site) and site.node.op is not Op.NEG and site.node not in (ZERO, ONE)


def is_term(site: Site) -> bool:
    """Whether a factor may be put to the node that could not as well be put further out."""
    inside_a_product = site.stands_in(Op.MUL, Op.DIV, Op.NEG, Op.TRANSPOSE)
    bare_base = site.stands_in(Op.POW, at=0) and site.node.op is not Op.MUL
    return is_value(site) and not (inside_a_product or bare_base) and site.node != ZERO


def role(site: Site) -> str:
    """What to call the node, with a space after it."""
    if _is_index(site) or site.stands_in(Op.SUM, Op.PRODUCT, at=1):
        return "the index "
    if site.stands_in(Op.POW, at=1):
        return "the exponent "
    if site.stands_in(Op.RANGE):
        return "the bound "
    if site.above and site.stands_in(Op.NEG, Op.ADD) and site.above.stands_in(Op.POW, at=1):
        return "in the exponent, "
    if site.node.op is Op.NUMBER:
        return "the factor " if site.stands_in(Op.MUL) else "the number "
    return "the symbol " if site.node.key and site.node.op is not Op.CALL else ""


def sign(site: Site, stock: Stock) -> Iterator[Slip]:
    node = site.node
    if node.op is Op.NEG:
        yield Slip(node.args[0], 0, FLIPPED_SIGN, node)
    elif site.stands_in(Op.ADD):
        yield Slip(-node, 0.05 if site.path[-1] else 0.3, FLIPPED_SIGN, node)
    elif node.op is Op.ADD and not site.stands_in(Op.NEG):
        terms = [negated(term) for term in node.args]
        reads_reversed = len(terms) == 2 and terms[0].op is Op.NEG
        new = node.with_args(terms[::-1] if reads_reversed else terms)
        yield Slip(new, 0.28 if reads_reversed else 0.35, FLIPPED_SIGN, node)
    elif is_term(site):
        yield Slip(-node, 0.3, FLIPPED_SIGN, node)
    if site.stands_in(Op.RELATION, at=1):
        both = Expr(Op.PLUS_MINUS, (unsigned(node),))
        yield Slip(both, 0.5, "the other sign is missing: " + SHOULD_BE, node)


def other_number(site: Site, stock: Stock) -> Iterator[Slip]:
    node = site.node
    if node.op is Op.NUMBER and node.name.isdigit():
        near = [number(n) for n in (int(node.name) + 1, int(node.name) - 1) if n >= 0]
        for new in dict.fromkeys((*near, *stock.numbers[:4])):
            if new != node and not is_idle(site, new):
                yield Slip(new, 0.1 if new in near else 0.25, role(site) + SHOULD_BE, node)


def is_idle(site: Site, new: Expr) -> bool:
    """Whether nobody would write the number `new` here."""
    if new == ONE:
        return site.stands_in(Op.MUL) or site.stands_in(Op.POW, Op.DIV, Op.ROOT, at=1)
    return new == ZERO and site.stands_in(Op.MUL, Op.DIV, Op.POW, Op.ADD, Op.NEG, Op.ROOT)


def other_name(site: Site, stock: Stock) -> Iterator[Slip]:
    node = site.node
    if node.op is Op.MEMBER:
        names = [Expr(Op.MEMBER, node.args, m.name) for m in stock.members]
    elif node.op is Op.CALL:
        names = [Expr(Op.CALL, node.args, call.name) for call in stock.calls]
    elif site.stands_in(*BINDERS, at=1) and site.parent:
        names = [name for name in stock.names if name.key in site.parent.args[0].unknowns]
    elif node.op in (Op.SYMBOL, Op.CONSTANT):
        names = stock.names
    else:
        return
    names = list(dict.fromkeys(name for name in names if name != node))
    for new in names if _is_variable(site) else stock.usable(names, site):
        alike = (new in stock.indices) == (node in stock.indices)
        rarity = 0.85 if stock.is_array(new) != stock.is_array(node) else 0.2 if alike else 0.6
        if alike or not _is_index(site):
            yield Slip(new, rarity, role(site) + SHOULD_BE, node)


def other_kind_of_atom(site: Site, stock: Stock) -> Iterator[Slip]:
    node = site.node
    if _is_variable(site) or node.op not in (Op.SYMBOL, Op.MEMBER, Op.NUMBER):
        return
    for new in stock.usable(stock.members, site) if node.op is Op.SYMBOL else ():
        if new.name.rstrip("^") == node.name:
            yield Slip(new, 0.3, "an index is missing: " + SHOULD_BE, node)
    if node.op is Op.MEMBER and len(node.args) == 2 and node.args[0] != node.args[1]:
        yield Slip(node.with_args(node.args[::-1]), 0.3, "the indices are swapped in {part}", node)
    if not stock.is_array(node):
        others = [*stock.names, *stock.members, *stock.numbers[:2]]
        for new in stock.usable((other for other in others if other.op is not node.op), site):
            fits = new in stock.indices or not _is_index(site)
            if fits and not stock.is_array(new) and not is_idle(site, new):
                yield Slip(new, 0.9, role(site) + SHOULD_BE, node)


def exponent(site: Site, stock: Stock) -> Iterator[Slip]:
    node = site.node
    if node.op is Op.POW:
        base, power = node.args
        what = "inverse" if power == -ONE else "exponent {part}"
        yield Slip(base, 0.2, f"the {what} should not be there", power)
    elif _is_operand(site) and not site.stands_in(Op.POW, at=0):
        yield Slip(node**2, 0.45, "the exponent 2 is missing from {part}", node)
        yield Slip(node**3, 0.95, "the exponent 3 is missing from {part}", node)


def matrix(site: Site, stock: Stock) -> Iterator[Slip]:
    node = site.node
    if node.op is Op.TRANSPOSE:
        yield Slip(node.args[0], 0.15, "{new} should not be transposed", node)
    elif stock.is_array(node) and _is_operand(site) and not site.stands_in(Op.TRANSPOSE):
        rarity = 0.25 if node.key else 0.5
        yield Slip(Expr(Op.TRANSPOSE, (node,)), rarity, "a transpose is missing on {part}", node)
        yield Slip(node**-1, rarity + 0.1, "an inverse is missing on {part}", node)


def other_operator(site: Site, stock: Stock) -> Iterator[Slip]:
    node = site.node
    for group in _CONFUSED_FUNCTIONS if node.op is Op.FUNCTION else ():
        for name in group if node.name in group else ():
            if name != node.name:
                yield Slip(function(name, *node.args), 0.3, "wrong function: " + SHOULD_BE, node)
    for pair in _CONFUSED_OPERATORS:
        if node.op in pair:
            yield Slip(Expr(pair[node.op is pair[0]], node.args), 0.6, SHOULD_BE, node)
    if node.op is Op.RELATION and node.name in REVERSED:
        flipped = Expr(node.op, node.args, REVERSED[node.name])
        yield Slip(flipped, 0.1, "the inequality is the wrong way round", node)
        yield Slip(Expr(node.op, node.args, OTHER_STRICTNESS[node.name]), 0.1, SHOULD_BE, node)


def _extras(site: Site) -> Iterator[Slip]:
    node = site.node
    if node.op in (Op.ADD, Op.MUL, Op.OR, Op.AND):
        what = {Op.ADD: "term", Op.MUL: "factor"}.get(node.op, "condition")
        for k, arg in enumerate(node.args):
            template = f"the {what} {{part}} should not be there"
            yield Slip(without(node, k), 0.4, template, arg, tokens=size(unsigned(arg)))
    elif node.op is Op.DIV and not (node.args[0] == ONE and site.stands_in(Op.MUL)):
        top, bottom = node.args
        yield Slip(
            top, 0.4, "the division by {part} should not be there", bottom, None, size(bottom)
        )


def extra_token(site: Site, stock: Stock) -> Iterator[Slip]:
    return (slip for slip in _extras(site) if slip.tokens == 1)


def extra_part(site: Site, stock: Stock) -> Iterator[Slip]:
    return (slip for slip in _extras(site) if slip.tokens > 1)


def _lost_factors(site: Site, stock: Stock, items: list[Expr], rarity: float) -> Iterator[Slip]:
    node = site.node
    for item in stock.usable(items, site) if is_term(site) else ():
        places = (False, True) if stock.is_array(item) else (node.op is Op.MUL,)
        for after in places:
            yield with_factor(node, item, rarity, after)


def lost_two(site: Site, stock: Stock) -> Iterator[Slip]:
    """The commonest lost factor. Others are solved for, which an inequality does not allow."""
    if is_term(site) and operands(Op.MUL, unsigned(site.node))[0].rational is None:
        yield with_factor(site.node, TWO, 0.42)


def lost_name(site: Site, stock: Stock) -> Iterator[Slip]:
    return _lost_factors(site, stock, stock.names, 0.6)


def lost_part(site: Site, stock: Stock) -> Iterator[Slip]:
    node = site.node
    compound = [item for item in stock.factors if item.args]
    yield from _lost_factors(site, stock, compound, 0.5)
    if node.op is Op.MUL and stock.is_array(node):
        for item in stock.usable(filter(stock.is_array, stock.factors), site):
            for k in range(1, len(node.args)):
                new = node.with_args((*node.args[:k], item, *node.args[k:]))
                yield Slip(new, 0.6, LOST_FACTOR, node, item, size(item))
    if is_term(site) and (node.op is Op.ADD or not site.above or site.stands_in(*BINDERS)):
        for item in stock.usable(stock.terms, site):
            for term in (item, -item):
                yield with_term(node, term, 0.7)
    for item in stock.usable(stock.names, site) if is_term(site) else ():
        if not stock.is_array(item):
            new = scaled(node, ONE / item)
            yield Slip(new, 0.8, "the division by {item} is missing", node, item, 2)


def with_factor(node: Expr, factor: Expr, rarity: float, after: bool = False) -> Slip:
    new, needs_brackets = scaled(node, factor, after), node.op is Op.ADD
    return Slip(
        new, rarity + 0.005 * needs_brackets, LOST_FACTOR, unsigned(node), factor, size(factor)
    )


def with_term(node: Expr, term: Expr, rarity: float) -> Slip:
    terms = (*operands(Op.ADD, node), *operands(Op.ADD, term))
    new = joined(Op.ADD, (each for each in terms if each != ZERO))
    return Slip(new, rarity, LOST_TERM, node, term, 1 + size(unsigned(term)))


def off_by_one(site: Site, stock: Stock) -> Iterator[Slip]:
    node = site.node
    counts = site.stands_in(Op.MEMBER, Op.RANGE, Op.FUNCTION) or site.stands_in(Op.POW, at=1)
    if (counts or (site.stands_in(Op.MUL) and node.op is Op.ADD)) and node.unknowns:
        for shift in (ONE, -ONE):
            template = f"{role(site)}{{part}} is off by one: it should be {{new}}"
            yield with_term(node, shift, 0.2)._replace(template=template)


def enclosure(site: Site, stock: Stock) -> Iterator[Slip]:
    """A function that is applied and should not be, or the reverse."""
    node = site.node
    unary = node.op in (Op.FUNCTION, Op.CALL, Op.TRACE, Op.EXPECTATION) and len(node.args) == 1
    if unary or node.op in (Op.ROOT, Op.SUM):
        yield Slip(node.args[0], 0.3, "an extra function: " + SHOULD_BE, node, tokens=2)
    if _is_operand(site) and (node.unknowns or not site.above):
        for wrapper in (*stock.wrappers[:3], function("abs", node), Expr(Op.ROOT, (node, TWO))):
            new = Expr(wrapper.op, (node, *wrapper.args[1:]), wrapper.name, style=wrapper.style)
            yield Slip(new, 0.6, "a function is missing: " + SHOULD_BE, node, tokens=2)


def order(site: Site, stock: Stock) -> Iterator[Slip]:
    node, args = site.node, site.node.args
    upside_down = "{part} is upside down"
    if node.op is Op.DIV:
        new = args[1] if args[0] == ONE else node.with_args(args[::-1])
        yield Slip(new, 0.1, upside_down, node, tokens=2)
    elif _is_operand(site) and not site.stands_in(Op.DIV) and not stock.is_array(node):
        yield Slip(ONE / node, 0.55, "a reciprocal is missing: " + SHOULD_BE, node, tokens=2)
    if node.op in (Op.RANGE, Op.POW, Op.CALL, Op.FUNCTION) and len(args) == 2:
        yield Slip(
            node.with_args(args[::-1]), 0.4, "the order is reversed in {part}", node, None, 2
        )
    if node.op is Op.MUL and sum(map(stock.is_array, args)) > 1:
        swaps = [(*args[:k], args[k + 1], args[k], *args[k + 2 :]) for k in range(len(args) - 1)]
        for new_order in dict.fromkeys((*swaps, args[::-1], (*args[1:], args[0]))):
            template = "the product is in the wrong order: " + SHOULD_BE
            yield Slip(node.with_args(new_order), 0.1, template, node, tokens=2)


def bracket(site: Site, stock: Stock) -> Iterator[Slip]:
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


# One token each. Making the changes takes time too, so the later ones wait their turn.
FIRST: tuple[Rule, ...] = (sign, other_number, other_name, exponent, matrix, other_operator)
LATER: tuple[Rule, ...] = (extra_token, other_kind_of_atom, lost_two, lost_name)
FEW_TOKENS: tuple[Rule, ...] = (order, off_by_one, enclosure, bracket, extra_part, lost_part)
# Pairs are many, so only these are tried two at a time.
COMMONEST: tuple[Rule, ...] = (sign, other_number, exponent, matrix, extra_token)
