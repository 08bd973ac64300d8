"""Every kind of node in Python's own syntax, so that these tests need no LaTeX reader.

`x[i]` is a family's member, `entry(x, i)` a vector's, `Sum(body, k, low, high)` a sum, and a
lower-case op such as `det(A)` is that node. `_` is what the author left unstated.
"""

import ast

from derive.expr.context import Context, Declaration, Shape, Trait
from derive.expr.functions import FUNCTIONS
from derive.expr.tree import ONE, TWO, UNSTATED, Expr, Op, function, relation, symbol

CONSTANTS = {"pi": "π", "e": "e", "I": "i", "oo": "∞", "Reals": "ℝ", "Ints": "ℤ", "Nats": "ℕ"}
ARITHMETIC = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.Pow: "pow"}
SIGNS = {ast.Eq: "=", ast.NotEq: "≠", ast.Lt: "<", ast.LtE: "≤", ast.Gt: ">", ast.GtE: "≥"}
SIGNS |= {ast.In: "∈", ast.Is: "≈"}


def _binder(op):
    def build(body, variable, *over):
        where = Expr(Op.RANGE, over) if len(over) == 2 else over[0] if over else UNSTATED
        return Expr(op, (body, variable, where))

    return build


def _probability(name):
    def build(*events, given=None):
        conditions = () if given is None else given.args if given.op is Op.TUPLE else (given,)
        return Expr(Op.PROBABILITY, (Expr(Op.TUPLE, events), Expr(Op.TUPLE, conditions)), name)

    return build


def _node(op, name=""):
    return lambda *args: Expr(op, args, name)


BUILDERS = {op.value: _node(op) for op in Op} | {
    "Sum": _binder(Op.SUM),
    "Product": _binder(Op.PRODUCT),
    "Integral": _binder(Op.INTEGRAL),
    "Between": _binder(Op.BETWEEN),
    "ForAll": _binder(Op.FORALL),
    "D": _node(Op.DERIVATIVE),
    "E": _node(Op.EXPECTATION),
    "T": _node(Op.TRANSPOSE),
    "Var": _node(Op.VARIANCE),
    "Cov": _node(Op.COVARIANCE),
    "P": _probability("P"),
    "above": _node(Op.LIMIT, "+"),
    "below": _node(Op.LIMIT, "-"),
    "frobenius": _node(Op.NORM, "F"),
    "argmin": _node(Op.OPERATOR, "argmin"),
    "pm": _node(Op.PLUS_MINUS, "±"),
    "mp": _node(Op.PLUS_MINUS, "∓"),
    "sqrt": lambda x: Expr(Op.ROOT, (x, TWO)),
}


def read(text):
    return _convert(ast.parse(text, mode="eval").body, text)


def _convert(node, text):
    def each(nodes):
        return tuple(_convert(part, text) for part in nodes)

    match node:
        case ast.Constant():
            return Expr(Op.NUMBER, name=ast.get_source_segment(text, node))
        case ast.Name(name) if name in CONSTANTS:
            return Expr(Op.CONSTANT, name=CONSTANTS[name])
        case ast.Name(name):
            return UNSTATED if name == "_" else symbol(name)
        case ast.BinOp(left, op, right):
            return getattr(Expr, f"__{ARITHMETIC[type(op)]}__")(*each((left, right)))
        case ast.UnaryOp(op, operand):
            return Expr(Op.NOT if isinstance(op, ast.Not) else Op.NEG, each([operand]))
        case ast.BoolOp(op, parts):
            return Expr(Op.AND if isinstance(op, ast.And) else Op.OR, each(parts))
        case ast.Compare(left, [op], [right]):
            return relation(_convert(left, text), SIGNS[type(op)], _convert(right, text))
        case ast.Subscript(ast.Name(name), index):
            return Expr(Op.MEMBER, each(getattr(index, "elts", [index])), name)
        case ast.Set(items) | ast.Tuple(items):
            return Expr(Op.SET if isinstance(node, ast.Set) else Op.TUPLE, each(items))
        case ast.List(rows):
            return Expr(Op.MATRIX, tuple(Expr(Op.TUPLE, each(row.elts)) for row in rows))
        case ast.Call(ast.Name(name), args, keywords):
            if name in FUNCTIONS:
                return function(name, *each(args))
            options = {keyword.arg: _convert(keyword.value, text) for keyword in keywords}
            return BUILDERS.get(name, _node(Op.CALL, name))(*each(args), **options)
    raise ValueError(ast.dump(node))


def context(text):
    """Facts and declarations between semicolons: `A B: n n symmetric; x: n; k: integer; t > 0`."""
    declarations, facts = {}, []
    for part in filter(None, map(str.strip, text.split(";"))):
        if ":" not in part:
            facts.append(read(part))
            continue
        keys, words = map(str.split, part.split(":"))
        traits = frozenset(Trait(word) for word in words if word.upper() in Trait.__members__)
        sizes = [read(word) for word in words if word not in traits]
        declarations |= dict.fromkeys(keys, Declaration(Shape(*[*sizes, ONE, ONE][:2]), traits))
    return Context(declarations, (), tuple(facts))
