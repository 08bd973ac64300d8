"""Compare what a theorem concludes with where its proof ends."""

from collections import Counter
from dataclasses import replace

from derive.model.step import FINDINGS, HOLDING, Judged, Verdict
from derive.page.chain import ChainReview, Surroundings
from derive.page.scope.definitions import define, definition_of
from derive.page.scope.ledger import Defined, Lifetime
from derive.page.text.outline import Role
from derive.page.text.stance import Stance


class Theorems:
    def __init__(self) -> None:
        self._conclusions: list[tuple[ChainReview, list[Judged]]] = []

    def note(self, review: ChainReview, judged: list[Judged]) -> None:
        around = review.around
        in_theorem = around.scope.frames[-1].role is Role.THEOREM
        concluded = around.stance not in (Stance.HYPOTHESIS, Stance.CONDITION)
        if in_theorem and concluded and judged[0].result.verdict is Verdict.GIVEN:
            self._conclusions.append((review, judged))

    def close(self, around: Surroundings) -> None:
        """Call this as a scope ends, while what it holds is still in force."""
        role = around.scope.frames[-1].role
        if role is Role.PROOF:
            stated = Counter(review.exprs[0] for review, _ in self._conclusions)
            for review, judged in self._conclusions:
                _compare(review, judged, around, sole=stated[review.exprs[0]] == 1)
        if role in (Role.PROOF, Role.THEOREM):
            self._conclusions.clear()


def _compare(review: ChainReview, judged: list[Judged], around: Surroundings, sole: bool) -> None:
    head, scope = review.exprs[0], around.scope
    reached = definition_of(head, scope) if head else None
    if reached is None or reached.slip or review.marks[0].sign.name != "=":
        return
    if reached.ending is not None:
        define(Defined(replace(reached.definition, body=reached.ending), "…"), scope, Lifetime())
    again = ChainReview(
        review.sides[:2], review.marks[:1], replace(around, stance=Stance.REWRITTEN)
    )
    [(claim, result)] = again.judged()
    if result.verdict in FINDINGS and sole:
        judged[0] = Judged(claim, replace(result, notes=(*result.notes, _DIFFERS)))
    elif result.verdict in HOLDING and reached.ending is None:
        judged[0] = Judged(claim, replace(result, notes=(*result.notes, "as its proof concludes")))


_DIFFERS = "its proof ends in another formula"
