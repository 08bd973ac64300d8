"""The indices that a statement is made for: "xᵢ = 0 for i = 1, 2" is silent about x₃."""

import re
from contextlib import suppress

from derive.latex import ReadError, read_formula
from derive.model.expr import INFINITY, ONE, UNSTATED, ZERO, Expr, Op, number, symbol
from derive.review.page.chains import Run

_FOR = re.compile(r"\W*(?:for|if|when|whenever) (?:all |every |each )?\$+ *([ijk])(?!\w)([^$]+)\$")
_LIST = re.compile(r" *= *(\d+(?: *, *\d+)*) *")
_BOUND = re.compile(r" *(\\leq?|\\geq?|≤|≥|<|>)(.+)")
_SOME = symbol("some indices")


def restriction(run: Run) -> Expr:
    """UNSTATED where the words after the formula leave no index out."""
    found = _FOR.match(run.maths.after) if run.maths.inline else None
    if found is None or re.search(r"dots|…|\.\.", found[2]):
        return UNSTATED
    if listed := _LIST.fullmatch(found[2]):
        values = [int(value) for value in listed[1].split(",")]
        is_run = values == list(range(values[0], values[0] + len(values)))
        return Expr(Op.RANGE, (number(values[0]), number(values[-1]))) if is_run else _SOME
    if bound := _BOUND.fullmatch(found[2]):
        with suppress(ReadError):
            return _bounded(bound[1], read_formula(bound[2]))
    return _SOME if re.match(r" *(?:\\neq?|≠|\\notin|\\in *[A-Z])", found[2]) else UNSTATED


def _bounded(sign: str, end: Expr) -> Expr:
    is_upper = sign in ("<", "≤") or sign.startswith("\\le")
    if not is_upper and end in (ZERO, ONE) and (sign, end) != (">", ONE):
        return UNSTATED
    if sign in ("<", ">"):
        end += 1 if sign == ">" else -1
    return Expr(Op.RANGE, (ONE, end) if is_upper else (end, INFINITY))
