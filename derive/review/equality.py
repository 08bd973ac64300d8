"""Compare two formulas on their own, as `derive equal` does."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from derive.diagnosis import explain, judge
from derive.engine import decide
from derive.latex import Names, ReadError, read_formula
from derive.model.expr import Expr, Op, Span
from derive.model.settings import Settings
from derive.model.shapes import ShapeError
from derive.model.source import Edit, Source
from derive.model.step import Claim, Obstacle, Result, Side, Step, Verdict
from derive.review.document import Reviewer
from derive.review.guard import Failure, guarded
from derive.review.page.directives import Directives
from derive.review.page.scope import Scope
from derive.review.reading.dependence import Tangled
from derive.review.reading.operands import names_for
from derive.review.reading.setting import Setting

_STATEMENTS = (Op.RELATION, Op.AND, Op.OR)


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


def _read(side: Side, names: Names, edits: Sequence[Edit] = ()) -> Expr:
    assert side.span is not None
    text = " " * side.span.start + side.text  # so that spans point into the source
    for edit in sorted(edits, key=lambda edit: edit.span, reverse=True):
        text = text[: edit.span.start] + edit.replacement + text[edit.span.end :]
    return read_formula(text, names)


def _judge(step: Step, scope: Scope) -> Result | tuple[Claim, Result]:
    names, exprs = names_for([], scope), []
    for which, side in (("first", step.left), ("second", step.right)):
        try:
            exprs.append(_read(side, names))
        except ReadError as error:
            column = error.offset - (side.span.start if side.span else 0) + 1
            return _unread(step, f"the {which} formula was not read: {error} (column {column})")
    statements = [expr.op in _STATEMENTS for expr in exprs]
    if statements[0] != statements[1]:
        return _unread(step, "one formula is an equation or inequality, and the other is not")
    step = _with_sides(replace(step, sign="⇔" if statements[0] else "="), exprs)
    assert step.statement is not None
    try:
        setting = Setting(exprs, scope, lenient=False)
        known = setting.known(step.statement)
    except Tangled as error:
        return Result(step, Verdict.UNCHECKED, str(error), obstacle=Obstacle.UNDECIDED)
    except ShapeError as error:
        return Result(step, Verdict.WRONG, f"the shapes do not fit: {error.message}")

    def reread(side: Side, edits: tuple[Edit, ...]) -> Expr | None:
        try:
            return setting.adapt(_read(side, names, edits))
        except ReadError:
            return None

    claim = Claim(_with_sides(step, known.statement.args), known.context, reread)
    return claim, judge(claim, decide(known.statement, known.context))


def _with_sides(step: Step, exprs: Sequence[Expr]) -> Step:
    left, right = exprs
    return replace(step, left=replace(step.left, expr=left), right=replace(step.right, expr=right))
