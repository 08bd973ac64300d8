"""Compare two formulas on their own, as `derive equal` does."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice, product

from derive.expr.substitution import substitute
from derive.expr.tree import IMAGINARY, Expr, Op, Span, symbol
from derive.judge import Case, Goal, judge
from derive.judge.guard import Failure, guarded
from derive.latex import Names, ReadError, Reading
from derive.latex.reading import formula_readings
from derive.model.settings import Settings
from derive.model.source import Edit, Source
from derive.model.step import HOLDING, Claim, Judged, Obstacle, Result, Side, Step, Verdict
from derive.page.document import Reviewer
from derive.page.scope.ledger import Scope
from derive.page.steps.dependence import Tangled
from derive.page.steps.operands import names_for
from derive.page.steps.setting import Setting
from derive.page.text.directives import Directives
from derive.repair import explain

_STATEMENTS = (Op.RELATION, Op.AND, Op.OR)
MAX_READINGS = 6  # of each formula


def review_equality(left: str, right: str, assume: Sequence[str], settings: Settings) -> Result:
    """Both formulas are claimed equal, or equivalent if they are equations. No sign is assumed."""
    source = Source("<equal>", f"{left} = {right}")
    sides = (
        Side(None, left, source, Span(0, len(left))),
        Side(None, right, source, Span(len(left) + 3, len(source.text))),
    )
    step = Step(source.place(len(left) + 1), sides[0], "=", sides[1])
    reviewer = Reviewer(Directives(), settings.timeout)
    for text in (*settings.assume, *assume):
        if not reviewer.assume(text):
            return _unread(step, f"the assumption `{text}` was not understood")
    found = guarded(step.place, settings.timeout, partial(_judge, step, reviewer.scope))
    if isinstance(found, Failure):
        return replace(found.result(step), advice="")
    if isinstance(found, Result):
        return found
    return explain([[found]], [""], settings)[0].steps[0]


def _unread(step: Step, cause: str) -> Result:
    return Result(step, Verdict.UNCHECKED, cause, obstacle=Obstacle.NOTATION)


def _readings(side: Side, names: Names, edits: Sequence[Edit] = ()) -> Iterator[Reading]:
    assert side.span is not None
    text, start = side.text, side.span.start
    for edit in sorted(edits, key=lambda edit: edit.span, reverse=True):
        text = text[: edit.span.start - start] + edit.replacement + text[edit.span.end - start :]
    if comment := re.search(r"(?<!\\)%", text):  # x % 2 must not pass for x
        raise ReadError(r"% starts a comment; write \bmod or \%", start + comment.start())
    return formula_readings(text, start, names)


def _judge(step: Step, scope: Scope) -> Result | Judged:
    names, usual = names_for([], scope), []
    for which, side in (("first", step.left), ("second", step.right)):
        try:
            usual.append(next(_readings(side, names)))
            if usual[-1].unread:
                raise usual[-1].unread[0]
        except ReadError as error:
            column = error.offset - (side.span.start if side.span else 0) + 1
            return _unread(step, f"the {which} formula was not read: {error} (column {column})")
    statements = [reading.expr.op in _STATEMENTS for reading in usual]
    if statements[0] != statements[1]:
        return _unread(step, "one formula is an equation or inequality, and the other is not")
    step = replace(step, sign="⇔" if statements[0] else "=")
    as_read = _with_sides(step, [reading.expr for reading in usual])
    try:
        claim = _claim(as_read, scope, names)
    except Tangled as error:
        return Result(as_read, Verdict.UNCHECKED, str(error), obstacle=Obstacle.UNDECIDED)
    result = _noting(_exactly(claim), usual)
    rescued = _rescued(step, scope, names) if result.verdict is Verdict.WRONG else None
    return rescued or Judged(claim, result)


def _exactly(claim: Claim) -> Result:
    assert claim.step.statement
    case = Case(Goal(claim.step.statement, claim.context), exact=True)
    return replace(judge(case).result, step=claim.step)


def _rescued(step: Step, scope: Scope, names: Names) -> Result | None:
    """Agreement under a less usual reading, which its notes name."""
    for pair in _other_readings(step, names):
        with suppress(Tangled):
            result = _exactly(_claim(_with_sides(step, [r.expr for r in pair]), scope, names))
            if result.verdict in HOLDING:
                return _noting(result, pair)
    return None


def _other_readings(step: Step, names: Names) -> Iterator[Sequence[Reading]]:
    each = (islice(_readings(side, names), MAX_READINGS) for side in (step.left, step.right))
    usual, *others = sorted(product(*each), key=lambda pair: sum(len(r.choices) for r in pair))
    yield from others
    nodes = [node for reading in usual for node in reading.expr.walk()]
    is_index = any(node.op is Op.MEMBER and "i" in node.unknowns for node in nodes)
    if "i" not in names.values and not is_index and any("i" in r.expr.unknowns for r in usual):
        notes = ("i is read as the imaginary unit",)
        yield [Reading(substitute(r.expr, {symbol("i"): IMAGINARY}), notes) for r in usual]


def _noting(result: Result, chosen: Sequence[Reading]) -> Result:
    notes = dict.fromkeys(note for reading in chosen for note in reading.notes)
    return replace(result, notes=(*notes, *result.notes))


def _claim(step: Step, scope: Scope, names: Names) -> Claim:
    assert step.statement is not None
    setting = Setting(list(step.statement.args), scope)
    known = setting.known(step.statement)

    def reread(side: Side, edits: tuple[Edit, ...]) -> Expr | None:
        try:
            return setting.adapt(next(_readings(side, names, edits)).expr)
        except ReadError:
            return None

    return Claim(_with_sides(step, known.statement.args), known.context, reread)


def _with_sides(step: Step, exprs: Sequence[Expr]) -> Step:
    left, right = exprs
    return replace(step, left=replace(step.left, expr=left), right=replace(step.right, expr=right))
