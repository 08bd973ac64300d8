"""Diagnose a step only once while its lines and its context stay, wherever an edit moves them."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any, NamedTuple

from derive.expr.tree import Expr, Span
from derive.model.budget import remembered
from derive.model.source import Source
from derive.model.step import Claim, Side
from derive.repair import diagnosis
from derive.repair.diagnosis import Found, Role


class _Answer(NamedTuple):
    found: Found
    sides: Sequence[Side]  # that it speaks of
    start: int  # of their first line


@dataclass(frozen=True)
class _Question:
    key: Hashable  # holds no place
    # Emptied after use, as a claim keeps its whole document alive.
    work: list[Callable[[], _Answer]] = field(compare=False)


@remembered(512)
def _answer(question: _Question) -> _Answer:
    return question.work.pop()()


def diagnose(claim: Claim, role: Role, nearby: Sequence[Side]) -> Found:
    step = claim.step
    sides, source = (step.left, step.right, *nearby), step.right.source
    spans = [side.span for side in sides if side.span and side.source is source]
    if source is None or len(spans) < len(sides):
        return diagnosis.diagnose(claim, role, nearby)
    first, last = source.place(min(spans).start), source.place(max(spans).end)
    start = source.offset(replace(first, column=1))
    end = source.offset(replace(last, column=1)) + len(source.line(last.line))
    key = (
        (source.path, source.text[start:end], step.sign, claim.context, claim.is_whole),
        *((side.expr, role.blamable.get(side)) for side in sides),
        *(at - start for span in spans for at in span),
        role._replace(blamable=None),  # type: ignore[arg-type]
    )
    work = [lambda: _Answer(diagnosis.diagnose(claim, role, nearby), sides, start)]
    answer = _answer(_Question(key, work))
    if answer.sides is sides:
        return answer.found
    found: Found = _mover(answer.sides, sides, source, start - answer.start)(answer.found)
    return found


def _mover(
    before: Sequence[Side], now: Sequence[Side], source: Source, by: int
) -> Callable[[Any], Any]:
    """Sides and their nodes are known by identity, so each gives way to its successor."""
    successors: dict[int, object] = {}
    for old, new in zip(before, now, strict=True):
        successors[id(old)] = new
        if old.expr and new.expr:
            successors.update(zip(map(id, old.expr.walk()), new.expr.walk(), strict=True))

    def move(value: Any) -> Any:
        match value:
            case _ if id(value) in successors:
                return successors[id(value)]
            case Source():
                return source
            case Span():
                return Span(value.start + by, value.end + by)
            case Expr(op, args, name):
                return Expr(op, move(args), name, move(value.span), value.style)
            case tuple():
                return getattr(value, "_make", tuple)(map(move, value))
            case _ if is_dataclass(value) and not isinstance(value, type):
                return replace(
                    value, **{f.name: move(getattr(value, f.name)) for f in fields(value)}
                )
        return value

    return move
