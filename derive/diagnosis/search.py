"""Search for the small edits that make a step hold: propose, screen by numbers, then confirm."""

import heapq
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from derive.diagnosis.candidates import Candidates, Change
from derive.diagnosis.claims import is_confirmed, with_side
from derive.diagnosis.screen import Screen
from derive.diagnosis.stock import Stock
from derive.diagnosis.tree import OPERATIONS, sites
from derive.engine import holds
from derive.engine.prepare import unfold
from derive.model.budget import BudgetSpent, seconds_left, tick, time_limit
from derive.model.expr import Expr, Op
from derive.model.shapes import ShapeError
from derive.model.step import Claim, Side

MAX_TRIALS = 500  # in one round, on one side
MAX_BLIND_TRIALS = 16  # by algebra, where there are no values to screen by
MAX_CONFIRMATIONS = 8

# A repair's score is its round, raised by its side's handicap, plus its rarity.
START = 0.35  # the earlier line is more likely to be what the author meant
TASK = 1.2  # and far more so if it is something to evaluate
LAST_HANDICAPPED_ROUND = 3  # beyond this, an edit would only make up another question
MARGIN = 0.25  # a rival that scores within this makes a repair ambiguous


@dataclass(frozen=True)
class Repair:
    side: Side
    corrected: Expr
    change: Change
    score: float

    @property
    def tokens(self) -> int:
        return self.change.tokens

    @property
    def is_far_fetched(self) -> bool:
        """Almost any step can be made to hold by solving for one of its parts."""
        return self.score >= len(Candidates.ROUNDS)

    @property
    def summary(self) -> str:
        said = [slip.summary for _, slip in self.change.edits]
        if len(set(said)) == 1 < len(said):
            return f"{said[0]}, in {len(said)} places"
        return ", and ".join(said)

    @property
    def part(self) -> Expr:
        """The faulty node of the side as written; of several, the first."""
        return self.change.edits[0][1].part


def repairs(claim: Claim, tokens: int | None = None) -> Iterator[Repair]:
    """Confirmed edits of either side, best first, of at most so many `tokens`."""
    if claim.step.statement is None:
        return
    handicaps = usual_handicaps(claim)
    try:
        for repair in Search(claim).repairs(handicaps, rounds=1 if tokens == 1 else None):
            if tokens is None or repair.tokens <= tokens:
                yield repair
    except (BudgetSpent, ShapeError):
        return


def usual_handicaps(claim: Claim) -> dict[Side, float]:
    """Which side to blame where no neighbouring line tells."""
    left, right = claim.step.left, claim.step.right
    assert left.expr and right.expr
    tasks = (*OPERATIONS, Op.CALL) if claim.context.definitions else OPERATIONS
    is_task = left.expr.op in tasks or (
        left.expr.has(*OPERATIONS) and not right.expr.has(*OPERATIONS)
    )
    return {right: 0, left: TASK if is_task else START}


class Search:
    """`nearby` lines lend their parts to the edits. No change is tried twice."""

    def __init__(self, claim: Claim, nearby: Sequence[Side] = (), may_copy: bool = False) -> None:
        self.claim = claim
        self.nearby = nearby
        self.may_copy = may_copy
        # The first edit that merely made the two sides the same: a clue, but no repair.
        self.copying: Repair | None = None
        self._candidates: dict[Side, Candidates] = {}
        self._tried: set[tuple[Side, Expr]] = set()
        self._blind_trials = self._confirmations = 0

    def repairs(
        self, handicaps: Mapping[Side, float], rounds: int | None = None, below: float = math.inf
    ) -> Iterator[Repair]:
        streams = [self._scored(side, handicap, rounds) for side, handicap in handicaps.items()]
        for score, side, change in heapq.merge(*streams, key=lambda item: item[0]):
            if score >= below or self._confirmations >= MAX_CONFIRMATIONS:
                return
            if change and (repair := self._attempt(side, change, score)):
                yield repair
            elif self.copying and score > 2 * self.copying.score:
                return

    def rival(self, repair: Repair, handicaps: Mapping[Side, float]) -> Repair | None:
        """Repairs of one side of an equality all mean the same, and so are no rivals."""
        same_meaning = self.claim.step.sign in ("=", "⇔", "⇒")
        sides = {s: h for s, h in handicaps.items() if s is not repair.side or not same_meaning}
        # To change what was to be evaluated is a last resort.
        margin = math.inf if handicaps[repair.side] >= TASK else MARGIN
        rivals = self.repairs(sides, below=repair.score + margin)
        return next(
            (r for r in rivals if (r.side, r.summary) != (repair.side, repair.summary)), None
        )

    def screen(self, side: Side) -> Screen:
        return self._of(side).screen

    def _scored(
        self, side: Side, handicap: float, rounds: int | None
    ) -> Iterator[tuple[float, Side, Change | None]]:
        """Each round is announced before any work is done for it."""
        for n in range(rounds or len(Candidates.ROUNDS)):
            score = floor = (1 + n) * (1 + handicap)
            if handicap and floor > LAST_HANDICAPPED_ROUND:
                return
            yield score, side, None
            for change in islice(Candidates.ROUNDS[n](self._of(side)), MAX_TRIALS):
                score = max(score, floor + min(change.rarity, 0.99))
                yield score, side, change

    def _attempt(self, side: Side, change: Change, score: float) -> Repair | None:
        tick()
        candidates = self._of(side)
        corrected = change.applied_to(candidates.side)
        if (side, corrected) in self._tried:
            return None
        self._tried.add((side, corrected))
        passes = candidates.screen.passes(corrected)
        if passes is None and candidates.screen.is_dim and self._blind_trials < MAX_BLIND_TRIALS:
            self._blind_trials += 1
            statement = with_side(self.claim, side, corrected).step.statement
            passes = statement is not None and holds(statement, self.claim.context)
        if not passes or _is_trivial(corrected):
            return None
        if any(slip.item and _holds_whole(slip.item, candidates.other) for _, slip in change.edits):
            return None
        repair = Repair(side, corrected, change, score)
        if corrected == candidates.other and not self.may_copy:
            self.copying = self.copying or repair
            return None
        self._confirmations += 1
        with time_limit(seconds_left() / 2):  # one hard variant must not end the search
            return repair if is_confirmed(with_side(self.claim, side, corrected)) else None

    def _of(self, side: Side) -> Candidates:
        if side not in self._candidates:
            step = self.claim.step
            other = step.left if side is step.right else step.right
            assert side.expr and other.expr
            screen = Screen(self.claim, side)
            self._candidates[side] = Candidates(side.expr, other.expr, self._stock, screen)
        return self._candidates[side]

    @cached_property
    def _stock(self) -> Stock:
        step, context = self.claim.step, self.claim.context
        assert step.left.expr and step.right.expr
        written = [step.right.expr, step.left.expr]
        nearby = [side.expr for side in self.nearby if side.expr]
        known = frozenset[str]().union(*(unfold(expr, context).unknowns for expr in written))
        used = [
            d.body for d in context.definitions if any(d.head.key in e.unknowns for e in written)
        ]
        related = [e for e in (*nearby, *used) if unfold(e, context).unknowns <= known]
        return Stock(written, related, context)


def _holds_whole(added: Expr, other: Expr) -> bool:
    """To put in the whole of the other side is to copy it."""
    return bool(other.args) and other in added.walk()


def _is_trivial(side: Expr) -> bool:
    """An equation with the same two sides follows from anything."""
    return side.op is Op.RELATION and any(
        s.node.op is Op.RELATION and s.node.args[0] == s.node.args[1] for s in sites(side)
    )
