"""A step may be right, and the slip lie in a definition that it uses."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

from derive.engine.unfolding import unfold
from derive.expr.context import Definition
from derive.expr.printing import to_text
from derive.expr.tree import Expr, Op
from derive.model.source import Place
from derive.model.step import FINDINGS, HOLDING, Claim, Diagnosis, Judged, Verdict
from derive.repair.claims import is_confirmed
from derive.repair.diagnosis import pointing
from derive.repair.forms.tidy import looks_mistyped
from derive.repair.search.candidates import Candidates
from derive.repair.search.parts import Parts
from derive.repair.search.screen import Screen
from derive.repair.search.slips import Slip
from derive.repair.tree import OPERATIONS

MAX_TRIALS = 200
MAX_EDITS = 3  # that mend the step, of one definition
MAX_USES = 6  # of one definition, to be judged again


class Suspect(NamedTuple):
    """A definition of which one token would mend a step, and spoil none."""

    diagnosis: Diagnosis
    is_likelier: bool  # than a slip in the step itself
    mends: tuple[Place, ...]  # the steps that fail by it; the first reports it


class Definitions:
    """A document's definitions, and the steps that rest on each."""

    def __init__(self, chains: Iterable[Sequence[Judged]]) -> None:
        self.blamed: dict[Place, Suspect] = {}  # by the steps that fail by one
        self._stated: dict[Place, Claim] = {}
        self._uses: dict[Place, list[Judged]] = defaultdict(list)
        for chain in chains:
            # One that its own chain goes on from cannot change alone.
            if chain and chain[-1][1].verdict is Verdict.GIVEN:
                self._stated[chain[-1][0].step.place] = chain[-1][0]
            for judged in chain:
                for place in {place for _, place in judged[1].sources}:
                    self._uses[place].append(judged)

    def suspect(self, judged: Judged) -> Suspect | None:
        claim, result = judged
        places = (place for _, place in result.sources if place in self._stated)
        found = (
            s for place in places if claim.step.sign == "=" for s in self._suspects(claim, place)
        )
        best = max(found, key=lambda suspect: suspect.is_likelier, default=None)
        if best and best.is_likelier:
            self.blamed.update(dict.fromkeys(best.mends, best))
        return best

    def _suspects(self, claim: Claim, place: Place) -> Iterator[Suspect]:
        stated, uses = self._stated[place], self._uses[place]
        side = stated.step.right
        old = next((d for d in claim.context.definitions if d.head == stated.step.left.expr), None)
        holding = [use for use, result in uses if result.verdict in HOLDING]
        failing = [use for use, result in uses if result.verdict in FINDINGS and use is not claim]
        if old is None or side.expr is None or old.body != side.expr or len(holding) > MAX_USES:
            return
        where = f"in the definition of {to_text(old.head)} at line {place.line}"
        for body, slip in islice(_edits(claim, replace(old, body=side.expr)), MAX_EDITS):
            holds = partial(_holds_with, old, body)
            if all(map(holds, (claim, *holding))):
                mended = [claim, *filter(holds, failing[:MAX_USES])]
                summary = f"{where}, {slip.summary}"
                yield Suspect(
                    pointing(stated, summary, side, slip.part, body, (claim.step.right,)),
                    looks_mistyped(old.body) or len({_occasion(use, old) for use in mended}) > 1,
                    tuple(use.step.place for use in mended),
                )


def _holds_with(definition: Definition, body: Expr, claim: Claim) -> bool:
    return is_confirmed(_with_body(claim, definition, body))


def _with_body(claim: Claim, definition: Definition, body: Expr) -> Claim:
    known = claim.context.definitions
    changed = tuple(replace(d, body=body) if d.head == definition.head else d for d in known)
    return replace(claim, context=replace(claim.context, definitions=changed))


def _edits(claim: Claim, definition: Definition) -> Iterator[tuple[Expr, Slip]]:
    """The bodies, one token away, with which the two sides have the same values."""
    step = claim.step
    left, right = step.left.expr, step.right.expr
    assert left and right
    screen = Screen(claim, step.left)

    def sides(body: Expr) -> tuple[Expr, Expr]:
        context = _with_body(claim, definition, body).context
        return unfold(left, context), unfold(right, context)

    def gap(body: Expr) -> float | None:
        new_left, new_right = sides(body)
        return screen.value(new_left - new_right)

    parts = Parts([definition.body], [], claim.context)
    for change in islice(Candidates(definition.body, right, parts, gap).of_one_token(), MAX_TRIALS):
        body = change.applied_to(definition.body)
        if change.tokens == 1 and not looks_mistyped(body) and screen.agree(*sides(body)):
            yield body, change.edits[0][1]


def _occasion(claim: Claim, definition: Definition) -> object:
    """Steps with the same occasion may share one slip: of f′, or of f(3), that is carried on."""
    statement = claim.step.statement
    assert statement
    is_primed = any(node.op is Op.CALL and node.name.endswith("'") for node in statement.walk())
    if is_primed or statement.has(*OPERATIONS):
        return "calculus"
    if not definition.parameters:
        return statement
    return frozenset(node for node in statement.walk() if definition.match(node) is not None)
