"""What the page supplies for a chain's steps, kept while it says the same of their letters.

An editor has a whole page reviewed after each edit, and most of that work would be to find, for one
step after another, that nothing has changed.
"""

from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager
from dataclasses import replace
from operator import is_

from derive.expr.tree import Expr
from derive.judge.guard import Failure
from derive.judge.plain import REMEMBERED
from derive.model.budget import page_cache
from derive.page.scope.ledger import Answers, Scope
from derive.page.steps.setting import Known


class Remembered:
    def __init__(self) -> None:
        self._answers: Answers = {}
        self._known: dict[int, Known] = {}

    def revise(self, scope: Scope) -> None:
        if not scope.still_gives(self._answers):
            self._answers, self._known = {}, {}

    def noting(self, scope: Scope) -> AbstractContextManager[None]:
        return scope.noting(self._answers)

    def known(
        self, k: int, statement: Expr, scope: Scope, work: Callable[[], Known | Failure]
    ) -> Known | Failure:
        """It may hold the offsets of an earlier text, so it is kept only with sides as written."""
        if k in self._known:
            return self._known[k]
        with self.noting(scope):
            known = work()
        if isinstance(known, Known) and all(map(is_, known.statement.args, statement.args)):
            self._known[k] = known = replace(known, as_written=True)
        return known


@page_cache(REMEMBERED)
def remembered_for(chain: Hashable) -> Remembered:
    return Remembered()
