"""Whether a chain's end follows from its start, and what it should be if not."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from derive.engine import decide
from derive.expr.context import Context
from derive.expr.tree import Expr
from derive.model.outcome import Proved, Refuted, Tested
from derive.model.step import HOLDING, Claim, Judged, Side, Verdict
from derive.repair.claims import is_confirmed, with_side
from derive.repair.tree import size

TWO_WAY = ("=", "⇔")

# Signs that can be chained, and the one that then joins the ends: the last that occurs.
_TRANSITIVE = (("=", "≤", "<"), ("=", "≥", ">"), ("⇔", "⇒"))


def bridge(claims: Sequence[Claim]) -> Claim | None:
    """The step from the first line straight to the last."""
    steps = [claim.step for claim in claims]
    sign = _joint_sign(step.sign for step in steps)
    linked = all(a.right is b.left for a, b in pairwise(steps))
    if sign is None or not linked:
        return None
    step = replace(steps[-1], left=steps[0].left, sign=sign)
    context = _united([claim.context for claim in claims])
    return replace(claims[-1], step=step, context=context) if step.statement else None


def _united(contexts: Sequence[Context]) -> Context:
    """Each step's context may hold only what that step needs."""
    return replace(
        contexts[-1],
        declarations={key: known for c in contexts for key, known in c.declarations.items()},
        definitions=tuple(dict.fromkeys(d for c in contexts for d in c.definitions)),
        facts=tuple(dict.fromkeys(fact for c in contexts for fact in c.facts)),
    )


def _joint_sign(signs: Iterable[str]) -> str | None:
    used = set(signs)
    family = next((family for family in _TRANSITIVE if used <= set(family)), None)
    return max(used, key=family.index) if family else None


def claimed(chain: Sequence[Judged]) -> Sequence[Judged]:
    """Without the definition that opens a chain, or the condition that closes it."""
    kept = [k for k, (_, result) in enumerate(chain) if result.verdict is not Verdict.GIVEN]
    return chain[kept[0] : kept[-1] + 1] if kept else ()


def end_holds(run: Sequence[Judged]) -> bool | None:
    verdicts = [result.verdict for _, result in run]
    others = [verdict for verdict in verdicts if verdict not in HOLDING]
    if not others:
        return True if run else None
    whole = bridge([claim for claim, _ in run])
    if (
        whole is None
        or Verdict.WRONG not in others
        or {Verdict.GIVEN, Verdict.CONDITIONAL} & {*others}
    ):
        return None
    if len(run) == 1 or (len(others) == 1 and whole.step.sign in TWO_WAY):
        return False
    assert whole.step.statement
    outcome = decide(whole.step.statement, whole.context)
    return isinstance(outcome, Proved | Tested) or (False if isinstance(outcome, Refuted) else None)


def corrected_end(
    run: Sequence[Judged], mended: Mapping[Side, Expr], simple: Expr | None
) -> Expr | None:
    """The author's own last line, mended, unless the first line's `simple` form is much shorter."""
    whole = bridge([claim for claim, _ in run])
    if whole is None:
        return None
    last = run[-1][0].step
    for line in filter(None, (mended.get(last.right), None if simple else mended.get(last.left))):
        is_short = simple is None or size(line) <= 1.5 * size(simple)
        if is_short and is_confirmed(with_side(whole, whole.step.right, line)):
            return line
    return simple
