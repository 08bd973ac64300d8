"""High-accuracy guesses where no enclosure is to be had. They may agree, but never refute."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise

from flint import acb, arb, fmpq

from derive.engine.evaluate.scalars import Imprecise, NoValue, OutOfReach, Scalar, ball

Function = Callable[[Scalar], Scalar]

# Odd and even alike, so that (−1)ⁿ does not seem to settle.
NODES = (13, 20, 29, 42, 61, 88, 127, 184, 265, 382, 551)
_ACCURACY = fmpq(1, 2**36)
_REACH = 4  # tanh-sinh nodes come within 10⁻³⁷ of the ends
_LEVELS = 6
_CUT_OFFS = (80, 110, 150, 210, 290)
_DISTANCES = (10, 10**4, 10**8)


def _within(value: Scalar, error: Scalar) -> Scalar:
    if not abs(error) < _ACCURACY * (1 + abs(value)):
        raise Imprecise("an estimate did not settle")
    margin = arb(0, 4 * abs(error).upper() + (1 + abs(value).upper()) / 2**48)
    return value + (acb(margin, margin) if type(value) is acb else margin)


def extrapolate(nodes: Sequence[Scalar], values: Sequence[Scalar]) -> Scalar:
    """The limit as n → ∞ of what is close to a polynomial in 1/n, by Neville's scheme."""
    column = [ball(value) for value in values]
    for depth in range(1, len(nodes)):
        before = column[-1]
        column = [
            (column[i + 1] * nodes[i + depth] - column[i] * nodes[i])
            / (nodes[i + depth] - nodes[i])
            for i in range(len(column) - 1)
        ]
    return _within(column[0], column[0] - before)


def limit(f: Function) -> Scalar:
    """As n → ∞."""
    try:  # off the integers if it can be, where sin πn would seem to settle
        nodes = [n + fmpq(618 * n % 997, 997) for n in NODES]
        values = [ball(f(x)) for x in nodes]
    except NoValue:
        nodes = list(map(fmpq, NODES))
        values = [ball(f(n)) for n in nodes]
    try:
        return extrapolate(nodes, values)
    except Imprecise:
        steps = [(b - a).real for a, b in pairwise(values)]
        steady = all(step > 0 for step in steps[3:]) or all(step < 0 for step in steps[3:])
        if steady or 8 * sum(map(abs, steps[-3:])) < sum(map(abs, steps[:3])):
            raise OutOfReach("a limit is approached too slowly to evaluate") from None
        raise


def cut_off(f: Function, up_to: Callable[[Function, int], Scalar]) -> Scalar:
    """A sum or integral to infinity, faded out smoothly so that its oscillations cancel."""
    near, far, farther = ([ball(f(fmpq(x + k))).real for k in range(24)] for x in _DISTANCES)
    sizes = [sum(map(abs, values)) for values in (near, far, farther)]
    alternates = any(y < 0 for y in far) and any(y > 0 for y in far)
    if not (8 * sizes[1] < sizes[0] if alternates else 10**5 * sizes[2] < sizes[1]):
        raise Imprecise("a sum or integral does not seem to converge")

    def faded(at: int) -> Scalar:
        return up_to(lambda x: f(x) * ball(6 * (x - at) / at).erfc() / 2, 2 * at)

    try:
        first, second = map(faded, _CUT_OFFS[:2])
        with suppress(Imprecise):
            return _within(second, second - first)
        return extrapolate(_CUT_OFFS, [first, second, *map(faded, _CUT_OFFS[2:])])
    except Imprecise:
        raise OutOfReach("a sum or integral converges too slowly to evaluate") from None


def tanh_sinh(f: Function) -> Scalar:
    """The integral over (0, 1), which may be singular at the ends."""
    total: Scalar = arb(0)
    before, edge = None, arb(0)
    for level in range(_LEVELS):
        step = fmpq(1, 2 ** (level + 1))
        for direction in (1, -1):
            first, stride = (1, 2) if level else (int(direction < 0), 1)
            ts = [direction * k * step for k in range(first, int((_REACH / step).p), stride)]
            terms = _terms(f, ts)
            total += sum(terms, arb(0))
            edge = abs(terms[-1]) if direction > 0 else edge + abs(terms[-1])
        value = total * step
        if level > 1 and abs(value - before) + edge < _ACCURACY * (1 + abs(value)):
            break
        before = value if level < _LEVELS - 1 else before
    return _within(value, abs(value - before) + edge)


def _terms(f: Function, ts: Sequence[fmpq]) -> list[Scalar]:
    """Outwards, until precision gives out. The offset keeps the nodes off round numbers."""
    terms: list[Scalar] = []
    for t in (arb(t + fmpq(1, 97)) for t in ts):
        u = (1 / (1 + (-arb.pi() * t.sinh()).exp())).mid()
        try:
            term = ball(f(u)) * (arb.pi() * t.cosh() * u * (1 - u))
        except (Imprecise, OutOfReach):
            if abs(t) < 2:
                raise
            break
        if terms and not term.rad() < _ACCURACY:
            break
        terms.append(term.mid())
    return terms
