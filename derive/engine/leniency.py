"""What a reader of a document takes for granted, though the author has not said it."""

from derive.engine.prepare import Problem
from derive.expr.context import SCALAR, Context, Trait
from derive.expr.tree import ZERO, Expr, Op, relation, symbol

_BY_SIGN = ("max", "min", "sign")
_NATURALS = Expr(Op.CONSTANT, name="ℕ")


def granted_to(problem: Problem, written: Context) -> list[Expr]:
    """Undeclared symbols are positive, and a free index lies in the range of its sums."""
    if not written.lenient:
        return []
    statement, context = problem.statement, problem.context
    found = [*_positive(statement, context), *_in_range(statement)]
    return [fact for fact in dict.fromkeys(found) if fact not in context.facts]


def _positive(statement: Expr, context: Context) -> list[Expr]:
    alone = [fact for fact in context.facts if len(fact.unknowns) == 1 and fact.name != "≠"]
    counted = {key for fact in alone if _NATURALS in fact.args for key in fact.unknowns}
    stated = {key for fact in alone for key in fact.unknowns}
    nodes = list(statement.walk())
    sets = {n.args[2].key for n in nodes if n.op in (Op.SUM, Op.PRODUCT, Op.INTEGRAL)}

    def is_open(name: str) -> bool:
        declared = context.declarations.get(name)
        if declared and (declared.shape != SCALAR or declared.traits - {Trait.INTEGER}):
            return False
        return name in counted or (name not in stated and (not declared or declared.inferred))

    names = dict.fromkeys(node.name for node in nodes if node.op is Op.SYMBOL)
    # The whole point of max(x, 0) or of a case is that x may have either sign.
    pieces = (n for n in nodes if n.name in _BY_SIGN or n.op is Op.CASES)
    free = statement.unknowns.difference(sets, *(_compared(node) for node in pieces))
    return [relation(symbol(n), ">", ZERO) for n in names if n in free and is_open(n)]


def _compared(piecewise: Expr) -> frozenset[str]:
    parts = piecewise.args[1::2] if piecewise.op is Op.CASES else piecewise.args
    signed = [part for part in parts if piecewise.name == "sign" or ZERO in (*parts, *part.args)]
    return frozenset().union(*(part.unknowns for part in signed))


def _in_range(statement: Expr) -> list[Expr]:
    if not statement.has(Op.SUM, Op.PRODUCT):
        return []
    free, ranges, found = statement.unknowns, dict[tuple[str, int], Expr](), []
    for node in statement.walk():
        if node.op in (Op.SUM, Op.PRODUCT):
            body, index, over = node.args
            if over.op is Op.RANGE and over.unknowns <= free:
                low, high = over.args
                if low.unknowns and high.unknowns:
                    found.append(relation(low, "≤", high))
                for member in (part for part in body.walk() if part.op is Op.MEMBER):
                    places = (k for k, argument in enumerate(member.args) if argument == index)
                    for place in places:
                        ranges.setdefault((member.name, place), over)
    for node in statement.walk():
        variable = node.args[1] if node.op is Op.DERIVATIVE else None
        if variable is not None and variable.op is Op.MEMBER:
            for place, index in enumerate(variable.args):
                over = ranges.get((variable.name, place), ZERO)
                if over.op is Op.RANGE and index.unknowns <= free:
                    found.append(relation(index, "∈", over))
        elif node.op is Op.SUM and node.args[2].op is Op.RANGE and node.args[2].unknowns <= free:
            found += [relation(j, "∈", node.args[2]) for j in _singled_out(node) if j.key in free]
    return found


def _singled_out(total: Expr) -> list[Expr]:
    """The j of δᵢⱼ or of i ≠ j, in a sum over i."""
    body, index, _ = total.args
    pairs = (n.args for n in body.walk() if n.name in ("kronecker", "=", "≠") and index in n.args)
    return [other for pair in pairs for other in pair if other != index and other.op is Op.SYMBOL]
