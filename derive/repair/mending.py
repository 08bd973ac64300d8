"""Write a corrected side into the author's text, and carry the correction down its chain."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from derive.engine import decide
from derive.expr.printing import to_text
from derive.expr.tree import Expr, Op
from derive.model.outcome import Refuted
from derive.model.source import Edit
from derive.model.step import HOLDING, Claim, Result, Side, Verdict
from derive.repair.claims import is_confirmed, with_side
from derive.repair.rewriting import edited_text, edits_for
from derive.repair.search import Search
from derive.repair.simplest import Simplifier
from derive.repair.spelling import Speller
from derive.repair.tidiness import tidied
from derive.repair.tree import OPERATIONS, STATEMENTS, flattened, size

SMALL_EDIT = 3  # a score

Judged = tuple[Claim, Result]


class Mend(NamedTuple):
    corrected: Expr
    text: str  # the whole side, corrected
    edits: tuple[Edit, ...]  # none if the text cannot be changed, or did not read back as meant


class Carried(NamedTuple):
    lines: dict[Side, Mend]
    complete: bool  # no step that held is left broken, and no line is a guess


def mend(claim: Claim, side: Side, corrected: Expr, nearby: Sequence[Side]) -> Mend:
    """`corrected` is known to make the claim hold; the edited text must do so as well."""
    if side.source is None:
        return Mend(corrected, to_text(corrected), ())
    edits = edits_for(side, corrected, nearby)
    read = claim.reread(side, edits) if edits and claim.reread else None
    if edits and side.expr and _without_orders(side.expr) == _without_orders(corrected):
        read = corrected  # a sign between two operands is no part of either, and is not reread
    if read and (
        flattened(read) == flattened(corrected) or is_confirmed(with_side(claim, side, read))
    ):
        return Mend(corrected, edited_text(side, edits), edits)
    return Mend(corrected, Speller((side, *nearby)).spell(corrected), ())


def _without_orders(expr: Expr) -> Expr:
    return expr.transform(lambda n: Expr(n.op, n.args) if n.op is Op.RELATION else n)


def restated(claim: Claim) -> Expr | None:
    """The left side in simple form, confirmed, if that is not just the left side again."""
    left, right = claim.step.left.expr, claim.step.right.expr
    if claim.step.sign != "=" or left is None or right is None or left.op in STATEMENTS:
        return None
    value = Simplifier((right, left), claim.context).folded(left)
    room = 2 * max(size(left), size(right)) + 6 if left.has(*OPERATIONS) else size(right) + 8
    rearranged = Counter(map(_label, value.walk())) == Counter(map(_label, left.walk()))
    # Differentiating by a vector can leave unit vectors, which nobody writes.
    foreign = any(value.has(op) and not right.has(op) for op in (Op.IDENTITY, Op.SUM))
    is_arithmetic = right.rational is not None and not left.unknowns
    no_simpler = is_arithmetic and value.rational is None and 2 * size(value) > size(left)
    readable = size(value) <= room and not value.has(*OPERATIONS)
    readable &= not (rearranged or foreign or no_simpler)
    return value if readable and is_confirmed(with_side(claim, claim.step.right, value)) else None


def _label(node: Expr) -> tuple[Op, str]:
    return node.op, node.name


def followers(line: Side, chain: Sequence[Judged], first: int) -> list[Judged]:
    """The steps that follow on from `line`, up to one that is given or is wrong by itself."""
    found = []
    for claim, result in (chain[k] for k in range(first, len(chain))):
        if claim.step.left is not line or result.verdict in (Verdict.GIVEN, Verdict.WRONG):
            break
        found.append((claim, result))
        line = claim.step.right
    return found


def carry(corrected: Expr, later: Sequence[Judged]) -> Carried:
    """Mend the `later` steps in turn, once the first one's left side is `corrected`."""
    lines: dict[Side, Mend] = {}
    complete = True
    for claim, result in later:
        step = claim.step
        changed = with_side(claim, step.left, corrected)
        if not _is_broken(changed, result):
            break
        new, is_certain = _following(changed, is_last=claim is later[-1][0])
        if new is None:
            return Carried(lines, complete=False)
        lines[step.right] = mend(changed, step.right, new, (step.left,))
        corrected, complete = new, complete and is_certain and bool(lines[step.right].edits)
    return Carried(lines, complete)


def _following(changed: Claim, is_last: bool) -> tuple[Expr | None, bool]:
    """What the right side should be, now that the left has changed, and whether that is plain."""
    left, right = changed.step.left, changed.step.right
    assert right.expr
    # A line that the correction leaves with nothing to do may simply repeat the one before.
    search = Search(changed, {right: 0}, (left,), may_copy=True)
    repair = next(search.repairs(SMALL_EDIT), None)
    # A final result is better restated than patched at length.
    if repair is None and is_last and (value := restated(changed)):
        return value, True
    repair = repair or next(search.repairs(), None)
    if repair is None or (repair.is_far_fetched and size(repair.corrected) > 2 * size(right.expr)):
        return None, False
    new = tidied(repair.corrected, right.expr)
    rival = search.rival(repair) if repair.changes_a_number else None
    return new, rival is None or tidied(rival.corrected, right.expr) == new


def _is_broken(changed: Claim, before: Result) -> bool:
    if before.verdict in HOLDING:
        # One side of an equality has changed in value.
        return changed.step.sign == "=" or not is_confirmed(changed)
    statement = changed.step.statement
    return statement is not None and isinstance(decide(statement, changed.context), Refuted)
