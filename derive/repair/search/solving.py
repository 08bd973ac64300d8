"""Work out what a part should be from the other side, rather than guess it."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import islice, zip_longest
from math import isfinite

from derive.expr.printing import to_text
from derive.expr.tree import ZERO, E, Expr, Op, function, number
from derive.repair.forms.decimals import decimal, places_of
from derive.repair.forms.simplest import Simplifier
from derive.repair.forms.tidy import is_untidy
from derive.repair.search.slips import (
    SHOULD_BE,
    Slip,
    is_idle,
    is_term,
    is_value,
    role,
    with_factor,
    with_term,
)
from derive.repair.tree import (
    UNITS,
    Site,
    negated,
    operands,
    scaled,
    size,
    unshared,
    unsigned,
    without,
)

MAX_SECANTS = 7
LARGEST = 1e15
MAX_COUNT = 12
MAX_DENOMINATOR = 64

Gap = Callable[[Expr], float | None]  # between the sides, once a node has been replaced


def solved_number(site: Site, gap: Gap) -> Iterator[Slip]:
    """The value that a written number, or a fraction or a negative one, should have."""
    node, value = site.node, site.node.rational
    if value is None or abs(value) > LARGEST or not is_value(site):
        return
    template = role(site) + SHOULD_BE
    root = _root(lambda t: gap(_literal(t)), float(value), float(value) + 1)
    if root is None and node.name.isdigit():  # a count, or a gap too steep to follow
        others = (number(n) for n in range(MAX_COUNT + 1))
        yield from (Slip(n, 0.3, template, node) for n in others if not is_idle(site, n))
    for new in () if root is None else _written_like(site, root):
        # A sign that stays is left to the number after it.
        if unsigned(new) == unsigned(node) or is_idle(site, new) or node.op is new.op is Op.NEG:
            continue
        rewritten = sum(a != b for a, b in zip_longest(to_text(node), to_text(new)))
        keeps_form = node.op is new.op is Op.NUMBER
        is_result = site.above is None or site.stands_in(Op.RELATION)
        rarity = 0.09 if is_result else 0.1 + 0.05 * min(rewritten, 6) + 0.4 * (not keeps_form)
        yield Slip(new, rarity, template, node)


def _written_like(site: Site, value: float) -> list[Expr]:
    """With about as many decimals as the number that it replaces, or else as a fraction."""
    if value < -1e-9:
        takes_a_sign = not site.stands_in(Op.NEG, Op.MUL, Op.DIV, Op.ROOT)
        return [-new for new in _written_like(site, -value)] if takes_a_sign else []
    value, places = abs(value), places_of(site.node)
    has_unit = site.parent is not None and site.parent.style in UNITS
    decimals = [decimal(value, n) for n in range(places, places + 4 if places or has_unit else 1)]
    exact = next((new for new in decimals if _close(float(new.name), value)), None)
    # The other side may be an estimate, or the sign ≈.
    near = decimals[0] if places or abs(float(decimals[0].name) - value) < 1e-3 else None
    in_a_fraction = any(each.node.op is Op.DIV for each in islice(site.ancestors(), 2))
    found = (near, exact or (None if in_a_fraction or has_unit else _fraction(value)))
    return list(dict.fromkeys(filter(None, found)))


def solved_factor(site: Site, gap: Gap) -> Iterator[Slip]:
    """The number that a term should be multiplied by."""
    if not is_term(site) or site.node.rational is not None:
        return
    node, body = site.node, unsigned(site.node)
    root = _root(lambda t: gap(Expr(Op.MUL, (_literal(t), node))), 1, 2)
    factor = None if root is None else _fraction(root)
    if factor is None or (ratio := factor.rational) is None or ratio in (-1, 0, 1):
        return
    first = operands(Op.MUL, body)[0]
    if first.rational is None:
        if ratio.denominator <= 3 or abs(ratio.numerator) == 1:
            yield with_factor(node, factor, 0.45)  # nobody loses a factor of 13/7
    else:
        coefficient = number(first.rational * ratio)
        rest = without(body, 0)
        new = scaled(rest if body is node else -rest, coefficient)
        yield Slip(new, 0.6, "the factor {part} should be {item}", first, coefficient, size(factor))


def _root(f: Callable[[float], float | None], a: float, b: float) -> float | None:
    """By secants, which take one step where the gap is linear, as it mostly is."""
    at_a = f(a)
    for _ in range(MAX_SECANTS):
        at_b = f(b)
        if at_a is None or at_b is None or at_a == at_b:
            return None
        a, at_a, b = b, at_b, b - at_b * (b - a) / (at_b - at_a)
        if not isfinite(b) or abs(b) > LARGEST:
            return None
        if _close(a, b):
            return b
        if abs(b - round(b)) < 1e-3:
            b = round(b) if round(b) != a else b
    return None


def _close(a: float, b: float) -> bool:
    return abs(a - b) <= 1e-9 * max(abs(a), abs(b), 1e-3)


def _literal(value: float) -> Expr:
    return number(Fraction(value).limit_denominator(10**12))


def _fraction(value: float) -> Expr | None:
    near = Fraction(value).limit_denominator(MAX_DENOMINATOR)
    return number(near) if _close(float(near), value) and abs(near.numerator) < 10**4 else None


def requirement(site: Site, other: Expr) -> Expr | None:
    """What the node must equal for its whole side to equal `other`, by undoing what is above."""
    if site.above is None:
        return other
    target = requirement(site.above, other)
    if target is None:
        return None
    node, k = site.above.node, site.path[-1]
    rest = (*node.args[:k], *node.args[k + 1 :])
    if (target.op, target.name) == (node.op, node.name):
        if node.op in (Op.ADD, Op.MUL):
            missing, left_over = unshared(rest, target.args)
            if not missing and len(left_over) == 1:
                return left_over[0]
        elif rest == (*target.args[:k], *target.args[k + 1 :]):
            return target.args[k]
    match node:
        case Expr(Op.NEG):
            return negated(target)
        case Expr(Op.ADD):
            return target - without(node, k)
        case Expr(Op.MUL):
            return target / without(node, k)
        case Expr(Op.DIV, (top, bottom)):
            return top / target if k else target * bottom
        case Expr(Op.POW, (base, _)) if k:
            log = function("log", target)
            return log if base == E else log / function("log", base)
        case Expr(Op.ROOT, (_, degree)) if not k:
            return target**degree
        case Expr(Op.FUNCTION, (_,), "exp" | "log"):
            return function("log" if node.name == "exp" else "exp", target)
    return None


def solved_part(site: Site, target: Expr, simplifier: Simplifier) -> Iterator[Slip]:
    """The node replaced, multiplied or added to, so that it equals `target`."""
    node = site.node
    if site.above is None and node.rational is not None:
        return  # a bare number is no start on the answer
    if site.above and node.op is not Op.NEG:
        new = simplifier.simplest(target)
        if new != ZERO and not is_idle(site, new):
            yield Slip(new, 0.5, role(site) + SHOULD_BE, node, tokens=_distance(node, new))
    if is_term(site):
        ratio = simplifier.simplest(target / node)
        if ratio.rational not in (-1, 0):
            yield with_factor(node, ratio, 0.4)
    if node.op is Op.ADD or (is_term(site) and not site.stands_in(Op.ADD)):
        lost = simplifier.simplest(target - node)
        # A term that takes back what is written is that part's replacement in disguise.
        written = set(map(unsigned, operands(Op.ADD, node)))
        slip, is_new = (
            with_term(node, lost, 0.6),
            written.isdisjoint(map(unsigned, operands(Op.ADD, lost))),
        )
        if is_new and is_untidy(slip.new) <= is_untidy(node):
            yield slip


def _distance(old: Expr, new: Expr) -> int:
    """About how many tokens are changed."""
    return max(map(len, unshared(list(old.walk()), list(new.walk()))))
