"""An equation or inequality that the words call another form of the one before it.

"Dividing both sides by 4" is a claim about two lines alone. So they are judged apart from the page,
whose values and suppositions may be stale; the page is asked only for what would excuse the step.
"""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from derive.engine import Effort, decide, is_impossible
from derive.expr.context import SCALAR, Context
from derive.expr.names import LETTERS
from derive.expr.tree import ZERO, Expr, Op, relation
from derive.judge.guard import guarded
from derive.judge.plain import agrees
from derive.model.step import FINDINGS, Verdict
from derive.page.chain import ChainReview, Judged, Surroundings
from derive.page.scope.definitions import reached
from derive.page.scope.ledger import Scope
from derive.page.steps.equations import Equation, relations_of
from derive.page.steps.operands import Candidates, read_terms
from derive.page.text.chains import Mark, Run
from derive.page.text.cues import hears
from derive.page.text.links import RESTATED
from derive.page.text.stance import UNASSERTED, Stance

MAX_LINES = 12  # that are searched for an excuse
MAX_NODES = 150
REACH = 3  # sentences
_ALGEBRA = frozenset(
    (
        *(Op.RELATION, Op.NUMBER, Op.SYMBOL, Op.MEMBER, Op.CONSTANT, Op.CALL, Op.FUNCTION),
        *(Op.ADD, Op.NEG, Op.MUL, Op.DIV, Op.POW, Op.ROOT, Op.PLUS_MINUS),
    )
)
OPEN = (Verdict.GIVEN, Verdict.UNCHECKED, Verdict.DOUBTFUL)
_CLAUSE = re.compile(r"(?:^| )(?:[A-Z\d]|so |which |and )")
_SIGNS = frozenset("=<≤>≥")


class Rewrites:
    def __init__(self) -> None:
        self._runs: deque[Run] = deque(maxlen=MAX_LINES)

    def remember(self, runs: list[Run]) -> None:
        asides = (Stance.CONDITION, Stance.RECALLED)
        self._runs += (r for r in runs if r.marks and not (r.maths.inline and r.stance in asides))

    def judged(self, run: Run, around: Surroundings) -> Judged | None:
        """Its first sign, if that is proved from the line before, or follows from nothing above."""
        if not self._concerns(run) or around.directives.order_for(run.marks[0]):
            return None
        found = guarded(run.marks[0].place, around.seconds, partial(self._weighed, run, around))
        return found if isinstance(found, Judged) else None

    def _concerns(self, run: Run) -> bool:
        if not (self._runs and run.marks and run.marks[0].sign.name in _SIGNS) or self._is_row():
            return False
        last, maths = self._runs[-1], run.maths
        if (
            run.continued
            or run.link
            or run.provisos
            or run.stance in (*UNASSERTED, Stance.CONDITION)
        ):
            return False
        if maths.sentence - last.marks[-1].maths.sentence > REACH:
            return False
        if last.maths is maths or not (
            maths.before or maths.prior
        ):  # which may be the next row of a system
            return _solves_inequality(last, run)
        words = _words_between(last, run)
        is_said = hears("same_equation", words) and not hears("brings_in", words)
        return is_said and not hears(
            "brings_in", f"{_CLAUSE.split(maths.after)[0]} {run.marks[0].sign.remark}"
        )

    def _is_row(self) -> bool:
        """Whether the last line is one of several that are joined by "and" or "or"."""
        return self._runs[-1].link is not None and not self._runs[-1].after_arrow

    def _weighed(self, run: Run, around: Surroundings) -> Judged | None:
        old = _equations(self._runs[-1], around.scope)[-1]
        new = Equation(relations_of(run, _read_like(old, run, around.scope))[:1])
        premise, conclusion = old.usual, new.usual
        if not (premise and conclusion and _may_restate(premise, conclusion, around.scope)):
            return None
        arrow = Mark(replace(run.marks[0].sign, name="⇒", remark=RESTATED), run.maths)
        apart = Surroundings(Scope(), around.directives, around.seconds, earlier=(premise,))
        [judged] = ChainReview([old, new], [arrow], apart).judged()
        if judged.result.verdict in FINDINGS:
            return None if self._is_excused(premise, conclusion, around.scope) else judged
        is_proved = judged.result.verdict is Verdict.PROVED
        return judged if is_proved and not is_impossible(premise, Context()) else None

    def _is_excused(self, premise: Expr, conclusion: Expr, scope: Scope) -> bool:
        """It follows from another line, or with one; or it is one case of a line."""
        lines = (each.usual for run in reversed(self._runs) for each in _equations(run, scope))
        others = [
            line
            for line in dict.fromkeys(lines)
            if line and _is_algebra(line) and line.unknowns & premise.unknowns
        ][:MAX_LINES]
        cases = [line for line in others if line.name == conclusion.name == "="]
        wider = (line for line in cases if line.unknowns <= conclusion.unknowns)
        trials = (
            *((conclusion, line, Context()) for line in wider),
            *((line, conclusion, Context()) for line in others if line != premise),
            *((premise, conclusion, context) for context in _grounds(premise, others, scope)),
        )
        return any(
            agrees(decide(Expr(Op.IMPLIES, (given, claimed)), context, Effort.GUESS))
            and not is_impossible(given, context)
            for given, claimed, context in trials
        )


def _read_like(old: Equation, run: Run, scope: Scope) -> list[Candidates]:
    """What is a number in the line before is one here, as g is in g(sin θ + 1)."""
    numbers = {node.name for node in old.usual.walk() if node.op is Op.SYMBOL} if old.usual else ()
    names = read_terms(run.terms[:1], scope)[0].names
    names = replace(names, values=names.values.union(numbers))
    return [Candidates(term, names) for term in run.terms]


def _grounds(premise: Expr, others: list[Expr], scope: Scope) -> Iterator[Context]:
    """What else the author may have had in mind."""
    letters = dict.fromkeys(node for node in premise.walk() if node.op in (*LETTERS, Op.CALL))
    if premise.name != "=" or premise.has(Op.ROOT, Op.FUNCTION):
        yield Context(facts=tuple(relation(letter, ">", ZERO) for letter in letters))
    if defined := tuple(each.definition for each in reversed(reached([premise], scope))):
        yield Context(definitions=defined)
    stated = (fact.statement for key in sorted(premise.unknowns) for fact in scope.facts.about(key))
    for line in islice(dict.fromkeys((*others, *stated)), MAX_LINES):
        if line != premise:
            yield Context(facts=(line,))


def _equations(run: Run, scope: Scope) -> list[Equation]:
    """Each link of a chain, and last its two ends."""
    links = relations_of(run, read_terms(run.terms, scope))
    is_plain = len(links) > 1 and all(link.sign == "=" for link in links[1:])
    ends = [links[0]._replace(right=links[-1].right)] if is_plain else []
    return [Equation([link]) for link in (*links[-3:], *ends)]


def _is_algebra(statement: Expr) -> bool:
    return statement.ops <= _ALGEBRA and statement.size() <= MAX_NODES


def _may_restate(premise: Expr, conclusion: Expr, scope: Scope) -> bool:
    """Both are about numbers, and about the same ones, but for one that may have cancelled."""
    if premise == conclusion or not (_is_algebra(premise) and _is_algebra(conclusion)):
        return False
    before, after = (
        {node for node in each.walk() if node.op in (*LETTERS, Op.CALL)}
        for each in (premise, conclusion)
    )
    letters = (scope.letters.latest(key) for key in premise.unknowns)
    if any(known and known.declaration.shape != SCALAR for known in letters):
        return False
    repeated = [node for node in premise.walk() if node in before - after]
    has_cancelled = len(before - after) == 1 and len(repeated) > 1
    is_alike = premise.name in _SIGNS and (premise.name == "=") == (conclusion.name == "=")
    return bool(after) and is_alike and after <= before and (after == before or has_cancelled)


def _solves_inequality(last: Run, run: Run) -> bool:
    """Of two inequalities with no words between them, the second has its letter alone."""
    are_orders = all(len(each.marks) == 1 and each.is_condition for each in (last, run))
    is_alone = [len(each.terms[0].operand.tokens) == 1 for each in (last, run)]
    return are_orders and is_alone == [False, True] and len(last.terms[1].operand.tokens) > 0


def _words_between(last: Run, run: Run) -> str:
    """Its sentence since the last line; or, if that says little, the one before too."""
    maths, end = run.maths, last.marks[-1].maths
    if end.sentence == maths.sentence:
        return (
            maths.before.rpartition(end.passage.text.strip()[:60])[2]
            if end.inline
            else maths.before
        )
    return f"{maths.prior} . {maths.before}" if end.sentence < maths.sentence - 1 else maths.before
