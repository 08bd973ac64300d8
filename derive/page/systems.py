"""Find the equations that are being solved, among the lines of a piece of working."""

from derive.engine import is_impossible
from derive.expr.context import Context
from derive.expr.names import LETTERS
from derive.expr.tree import Expr, Op
from derive.judge.forms import is_solved
from derive.page.steps.equations import Equation

MAX_UNKNOWNS = 3
MAX_NODES = 60
_RATIONAL = frozenset(
    (Op.RELATION, Op.NUMBER, Op.SYMBOL, Op.MEMBER, Op.ADD, Op.NEG, Op.MUL, Op.DIV, Op.POW)
)


def letters_of(statement: Expr) -> set[Expr]:
    return {node for node in statement.walk() if node.op in (*LETTERS, Op.CALL)}


def system_for(conclusion: Expr, lines: list[Equation]) -> Equation | None:
    """The first lines that fix the conclusion's unknowns, if it keeps none of their solutions.

    There is none unless every line so far agrees with them: else the working has several cases.
    """
    unknowns = letters_of(conclusion)
    if conclusion.name not in "=" or not unknowns or conclusion.size() > MAX_NODES:
        return None
    related = _related(unknowns, lines)
    letters = set[Expr]().union(*map(letters_of, related))
    if not unknowns <= letters or len(letters) > MAX_UNKNOWNS or not all(map(_is_plain, related)):
        return None
    posed = [equation for equation in related if not is_solved(equation)][: len(letters)]
    if len(posed) < len(letters) or (len(letters) == 1 and not is_solved(conclusion)):
        return None
    if not _conflict(*posed, conclusion) or _conflict(*related):
        return None
    return Equation([each for one in posed for each in related[one].relations], is_system=True)


def _related(unknowns: set[Expr], lines: list[Equation]) -> dict[Expr, Equation]:
    """Those that share an unknown with the conclusion, or with one that does."""
    read = {line.usual: line for line in lines if line.usual and line.usual.name in "="}
    for _ in range(MAX_UNKNOWNS):
        read_now = [letters for each in read if (letters := letters_of(each)) & unknowns]
        unknowns = unknowns.union(*read_now)
    return {each: line for each, line in read.items() if letters_of(each) & unknowns}


def _is_plain(equation: Expr) -> bool:
    return equation.ops <= _RATIONAL and equation.size() <= MAX_NODES


def _conflict(*equations: Expr) -> bool:
    return is_impossible(Expr(Op.AND, equations), Context())
