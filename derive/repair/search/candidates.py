"""The changes to one side that are worth trying, in rounds of growing size."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import combinations, islice
from typing import NamedTuple

from derive.engine.unfolding import unfold
from derive.expr.tree import Expr, Op
from derive.repair.forms.simplest import Simplifier
from derive.repair.search import few_tokens, one_token, solving
from derive.repair.search.parts import Parts
from derive.repair.search.slips import FLIPPED_SIGN, LOST_FACTOR, LOST_TERM, Rule, Slip
from derive.repair.tree import UNITS, Path, Site, operands, replaced, sites, size, unsigned

MAX_SITES = 160
MAX_SOLVED_SITES = 24
MAX_FIRST_EDITS = 20
MAX_SOLVED_TOKENS = 9
# Slips commoner than these are tried before numbers, and then factors, are solved for.
BEFORE_NUMBERS, BEFORE_FACTORS = 0.24, 0.46
COPIED_RARITY = 0.3  # a part that the other side has too is seldom the faulty one


class Change(NamedTuple):
    rarity: float
    edits: tuple[tuple[Path, Slip], ...]  # each path leads into the result of the edits before it

    @property
    def tokens(self) -> int:
        return sum(slip.tokens for _, slip in self.edits)

    def applied_to(self, expr: Expr) -> Expr:
        for path, slip in self.edits:
            expr = replaced(expr, path, slip.new)
        return expr


class Candidates:
    def __init__(
        self, side: Expr, other: Expr, parts: Parts, gap: solving.Gap, is_equality: bool = True
    ) -> None:
        """`gap` is zero for a variant of `side` that is right."""
        self.side = side
        self.other = other
        self.parts = parts
        self.gap = gap
        self.is_equality = is_equality
        elsewhere = Counter(other.walk()) | Counter(unfold(other, parts.context).walk())
        surplus = Counter(side.walk()) - elsewhere
        self._copied = {node for node in side.walk() if unsigned(node).args and node not in surplus}
        self._sites = sorted(_editable(side), key=self._is_copied)[:MAX_SITES]

    def of_one_token(self) -> Iterator[Change]:
        """An empty change comes before costly ones, so that a search can stop short of them."""
        yield from (change for change in self._first if change.rarity < BEFORE_NUMBERS)
        yield Change(BEFORE_NUMBERS, ())
        yield from self._by_secant(solving.solved_number)
        yield from (c for c in self._singles if BEFORE_NUMBERS <= c.rarity < BEFORE_FACTORS)
        yield Change(BEFORE_FACTORS, ())
        yield from self._by_secant(solving.solved_factor)
        yield from (change for change in self._singles if change.rarity >= BEFORE_FACTORS)

    def _few_tokens(self) -> list[Change]:
        return _ranked((*self._repeated(), *self._by_rules(few_tokens.RULES, self._sites)))

    def _solved_briefly(self) -> list[Change]:
        return [change for change in self._solved if self._is_brief(change)]

    def _solved_at_length(self) -> list[Change]:
        return [change for change in self._solved if not self._is_brief(change)]

    @cached_property
    def _solved(self) -> list[Change]:
        side, other = self.side, self.other
        if not self.is_equality or self.parts.is_array(other):
            return []
        simplifier = Simplifier((side, other), self.parts.context)
        suspects = (
            site
            for site in self._sites
            if not self._is_copied(site, itself=False)
            and not any(self.parts.is_array(each.node) for each in (site, *site.ancestors()))
        )
        targets = ((site, solving.requirement(site, other)) for site in suspects)
        return _ranked(
            Change(
                (slip.tokens + slip.rarity) / 10 + 2 * COPIED_RARITY * self._is_copied(site),
                ((site.path, slip),),
            )
            for site, target in islice(((s, t) for s, t in targets if t), MAX_SOLVED_SITES)
            for slip in solving.solved_part(site, target, simplifier)
            if slip.tokens <= min(MAX_SOLVED_TOKENS, size(side) + 5)
        )

    def _pairs(self) -> list[Change]:
        firsts = _ranked(self._by_rules(one_token.COMMONEST, self._sites))[:MAX_FIRST_EDITS]
        pairs = []
        for first in firsts:
            edited = first.applied_to(self.side)
            rest = [site for site in _editable(edited) if not self._is_copied(site, itself=False)]
            seconds = _ranked(self._by_rules(one_token.COMMONEST, rest[:MAX_SITES]))
            pairs += [
                Change(first.rarity + second.rarity, first.edits + second.edits)
                for second in seconds[:MAX_FIRST_EDITS]
            ]
        return _ranked(pairs)

    ROUNDS = (of_one_token, _few_tokens, _solved_briefly, _pairs, _solved_at_length)

    @cached_property
    def _first(self) -> list[Change]:
        return _ranked(self._by_rules(one_token.FIRST, self._sites))

    @cached_property
    def _singles(self) -> list[Change]:
        return _ranked((*self._first, *self._by_rules(one_token.LATER, self._sites)))

    def _repeated(self) -> Iterator[Change]:
        """The same slip at several of the places where it could have been made."""
        places: dict[object, list[Change]] = defaultdict(list)
        at = {site.path: site for site in self._sites}
        for change in self._singles:
            path, slip = change.edits[0]
            if slip.template == FLIPPED_SIGN and at[path].stands_in(Op.ADD):
                places[len(path)].append(change)  # at one depth, so that none holds another
            if slip.template == LOST_FACTOR and slip.rarity < 0.6 and at[path].stands_in(Op.ADD):
                places[
                    path[:-1], slip.item, operands(Op.MUL, unsigned(slip.new))[0] == slip.item
                ].append(change)
            if slip.rarity < 0.6:
                places[at[path].node, slip.new].append(change)
        for alike in places.values():
            for group in _groups(sorted(alike, key=lambda change: change.edits[0][0])):
                edits = tuple(change.edits[0] for change in group)
                yield Change(group[0].rarity + 0.1 * len(group), edits)

    def _by_rules(self, rules: Sequence[Rule], places: Iterable[Site]) -> Iterator[Change]:
        for site in places:
            # What encloses a part, or multiplies it, may be wrong though the part is right.
            handicap = COPIED_RARITY * self._is_copied(site, itself=False)
            for rule in rules:
                for slip in rule(site, self.parts):
                    yield Change(slip.rarity + handicap, ((site.path, slip),))

    def _by_secant(self, solve: Callable[[Site, solving.Gap], Iterator[Slip]]) -> list[Change]:
        def gap(path: Path, new: Expr) -> float | None:
            return self.gap(replaced(self.side, path, new))

        return _ranked(
            Change(slip.rarity + COPIED_RARITY * self._is_copied(site), ((site.path, slip),))
            for site in self._sites[: 2 * MAX_SOLVED_SITES]
            for slip in solve(site, partial(gap, site.path))
        )

    def _is_brief(self, change: Change) -> bool:
        """One thing left out is one slip, but not if it was plainly made up to fit."""
        ((_, slip),) = change.edits
        if slip.item is None or size(slip.item) > size(self.other):
            return False
        items = operands(Op.ADD, slip.item) if slip.template == LOST_TERM else (slip.item,)
        inside = (node for item in items for node in item.walk())
        made_up = any(node.op is Op.ADD and node not in self.parts.nodes for node in inside)
        return not made_up and (slip.template == LOST_TERM or slip.item.op not in (Op.NEG, Op.DIV))

    def _is_copied(self, site: Site, itself: bool = True) -> bool:
        around = (site, *site.ancestors()) if itself else site.ancestors()
        return any(each.node in self._copied for each in around)


def _editable(side: Expr) -> list[Site]:
    """Of 20% or 30°, only the number was typed."""

    def is_implied(site: Site) -> bool:
        return site.parent is not None and site.parent.style in UNITS and site.path[-1] > 0

    found = (site for site in sites(side) if site.node.style not in UNITS)
    return [site for site in found if not any(map(is_implied, (site, *site.ancestors())))]


def _ranked(changes: Iterable[Change]) -> list[Change]:
    return sorted(changes, key=lambda change: change.rarity)


def _groups(alike: list[Change]) -> Iterable[Sequence[Change]]:
    """Any of a few; of many, those that follow one another."""
    if len(alike) <= 4:
        return (group for n in range(2, len(alike) + 1) for group in combinations(alike, n))
    ends = combinations(range(len(alike) + 1), 2)
    return (alike[a:b] for a, b in ends if 2 <= b - a <= 6 or b - a == len(alike))
