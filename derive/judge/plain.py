"""Put a goal to the engine as it stands, with as little of the page as will decide it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from derive.engine import Effort, decide, holds
from derive.expr.context import Context, Declaration
from derive.expr.tree import IMPLICATIONS, Expr, Op, relation
from derive.judge.case import Goal
from derive.judge.definitions import with_fewer_definitions
from derive.judge.signs import positive_letters
from derive.judge.stand_ins import with_stand_ins
from derive.model.budget import page_cache, remembered, tick
from derive.model.outcome import Outcome, Proved, Refuted, Tested, Undecided

MAX_STATED = 4
REMEMBERED = 4096  # steps

_UNDECLARED = Declaration(inferred=True)


def agrees(outcome: object) -> bool:
    return isinstance(outcome, Proved | Tested)


def effort_for(goal: Goal) -> Effort:
    return Effort.FULL if goal.persistent else Effort.BRIEF


def _screen(urgent: bool) -> Effort:
    return Effort.URGENT_SCREEN if urgent else Effort.SCREEN


@remembered(REMEMBERED)
def plain_outcome(goal: Goal) -> Outcome:
    outcome = _outcome(goal, as_read(goal))
    tick(0)  # what the clock cut short is no outcome
    return outcome


def _outcome(goal: Goal, context: Context) -> Outcome:
    statement = goal.statement
    if statement.op in IMPLICATIONS:
        return decide(statement, context)
    for fewer in with_fewer_definitions(statement, context):
        if isinstance(proof := decide(statement, fewer, Effort.PROOF), Proved):
            return proof
    outcome = decide(statement, context, effort_for(goal))
    if agrees(outcome):
        return outcome
    urgent = goal.persistent and isinstance(outcome, Refuted)
    found = (
        decide(statement, wider, Effort.GUESS)
        for wider in _with_stated(goal, context, urgent)
        if holds(statement, wider, _screen(urgent))
    )
    return next(filter(agrees, found), outcome)


def _with_stated(goal: Goal, context: Context, urgent: bool) -> Iterator[Context]:
    """Each of the page's equations, and then several at once."""
    stated = [fact for fact in goal.stated if fact != goal.statement]
    stated = stated[: MAX_STATED if urgent else MAX_STATED // 2]
    yield from map(context.assuming, stated)
    if urgent and len(stated) > 1:
        yield context.assuming(*stated)


def generous(goal: Goal, is_screen: bool = False) -> Context:
    context = as_read(goal)
    return context.assuming(*positive_letters(goal.statement, context, is_screen))


@remembered(REMEMBERED)
def seems_to_hold(goal: Goal) -> bool:
    """On its plain reading, or with its letters positive. This is evidence, and no verdict."""
    if agrees(plain_outcome(goal)):
        return True
    if not goal.persistent:
        return False
    context = generous(goal)
    return context is not as_read(goal) and holds(goal.statement, context, Effort.HUNCH)


@page_cache(REMEMBERED)
def agrees_roughly(goal: Goal) -> bool:
    """Or else with stand-ins for what cannot be evaluated."""
    if seems_to_hold(goal):
        return True
    is_open = isinstance(plain_outcome(goal), Undecided)
    simple = with_stand_ins(goal.statement, as_read(goal)) if is_open else None
    return simple is not None and holds(*simple, Effort.HUNCH)


@page_cache(REMEMBERED)
def is_promising(goal: Goal, urgent: bool) -> bool:
    """A cheap screen: whether an unusual reading is worth a full attempt."""
    statement, context = goal.statement, generous(goal, is_screen=True)
    if statement.op in IMPLICATIONS:
        return holds(statement, context, _screen(urgent))
    if holds(statement, context, Effort.URGENT_HUNCH if urgent else Effort.HUNCH):
        return True
    fewer = [*with_fewer_definitions(statement, context)][:1]
    others = (*fewer, *_with_stated(goal, context, urgent))
    return any(holds(statement, other, _screen(urgent)) for other in others)


@lru_cache(maxsize=64)
def as_read(goal: Goal) -> Context:
    """With what every reader supplies: a sum runs forwards, and a free index lies in its range."""
    context = goal.context
    parts = (goal.statement, *(definition.body for definition in context.definitions))
    names = frozenset[str]().union(*(part.unknowns for part in parts))
    silent = {key: _UNDECLARED for key in sorted(names) if not key.endswith(("_", "()"))}
    context = replace(context, declarations=silent | dict(context.declarations))
    ranges = dict.fromkeys(_ranges(Expr(Op.TUPLE, parts), goal.statement))
    return context.assuming(*(fact for fact in ranges if fact not in context.facts))


def _ranges(whole: Expr, statement: Expr) -> Iterator[Expr]:
    if not whole.has(Op.SUM, Op.PRODUCT):
        return
    free, places = whole.unknowns, dict[tuple[str, int], Expr]()
    for total in (node for node in whole.walk() if node.op in (Op.SUM, Op.PRODUCT)):
        body, index, over = total.args
        if over.op is not Op.RANGE or not over.unknowns <= free:
            continue
        low, high = over.args
        if high.unknowns:
            yield relation(low, "≤", high)
        for member in (node for node in body.walk() if node.op is Op.MEMBER):
            if index in member.args:
                places.setdefault((member.name, member.args.index(index)), over)
        # The j of δᵢⱼ or of i ≠ j, in a sum over i.
        pairs = (node.args for node in body.walk() if _compares(node) and index in node.args)
        for other in (other for pair in pairs for other in pair if other != index):
            if other.op is Op.SYMBOL and other.key in statement.unknowns:
                yield relation(other, "∈", over)
    for node in statement.walk():
        if node.op is Op.DERIVATIVE and (variable := node.args[1]).op is Op.MEMBER:
            for place, index in enumerate(variable.args):
                if (variable.name, place) in places and index.unknowns <= free:
                    yield relation(index, "∈", places[variable.name, place])


def _compares(node: Expr) -> bool:
    return node.name in ("kronecker", "=", "≠") or (node.key == "δ_" and len(node.args) == 2)
