"""Lay out what binds or varies a variable: sums, integrals, limits and derivatives."""

from itertools import groupby

from derive.expr.printing.boxes import (
    COMMA,
    GAP,
    Atom,
    Box,
    Fenced,
    Role,
    Scripted,
    infix,
    joined,
    mark,
    row,
    scripted,
)
from derive.expr.printing.layout import Form, Layout, Level, Rule
from derive.expr.tree import Expr, Op

_D = Atom(Role.LETTER, "d")


def _series(layout: Layout, expr: Expr) -> Form:
    body, index, over = expr.args
    below, above = layout.box(index), None
    if over.op is Op.RANGE:
        low, above = _ends(layout, over)
        below = row(below, infix("="), low) if low else below
    elif over.op is not Op.UNSTATED and not over.name.startswith("range of "):
        below = row(below, infix("∈"), layout.box(over))
    sign = mark("∑" if expr.op is Op.SUM else "∏")
    return layout.operator(Scripted(sign, below, above, stacked=True), body)


def _ends(layout: Layout, over: Expr) -> list[Box | None]:
    ends = over.args if over.op is Op.RANGE else (over,)
    return [None if end.op is Op.UNSTATED else layout.box(end) for end in ends]


def _integral(layout: Layout, expr: Expr) -> Form:
    body, variable, *over = expr.args
    sign = scripted(mark("∫"), *(_ends(layout, over[0]) if over else ()))
    return Form(row(layout.operator(sign, body).box, GAP, _D, layout.box(variable)), Level.OPEN)


def _limit(layout: Layout, expr: Expr) -> Form:
    body, variable, point = expr.args
    target = layout.box(point)
    if expr.name:
        side = mark(expr.name.replace("-", "−"))
        target = scripted(layout.box(point, Level.SIGNED), above=side)
    below = row(layout.box(variable), infix("→"), target)
    return layout.operator(Scripted(Atom(Role.FUNCTION, "lim"), below, stacked=True), body)


def _at(layout: Layout, expr: Expr) -> Form:
    body, variable, value = expr.args
    bar = Fenced("", layout.box(body, Level.OPEN), "|")
    return Form(Scripted(bar, row(layout.box(variable), infix("="), layout.box(value))), Level.OPEN)


def _between(layout: Layout, expr: Expr) -> Form:
    body, variable, over = expr.args
    low, high = _ends(layout, over)
    if low and variable.op is not Op.UNSTATED and body.unknowns != {variable.key}:
        low = row(layout.box(variable), infix("="), low)
    return Form(Scripted(Fenced("[", layout.box(body), "]"), low, high), Level.POWER)


def _for_all(layout: Layout, expr: Expr) -> Form:
    statement, variable, over = expr.args
    scope = [layout.box(variable)]
    if over.op is not Op.UNSTATED:
        scope += [infix("∈"), layout.box(over)]
    words = Atom(Role.WORDS, "for all")
    return Form(row(layout.box(statement, Level.AND), GAP, words, GAP, *scope), Level.ARROW)


def _derivative(layout: Layout, expr: Expr) -> Form:
    body, variables = expr.args[0], [expr.args[1]]
    while body.op is Op.DERIVATIVE and body.name == expr.name and body is not layout.highlight:
        variables.append(body.args[1])
        body = body.args[0]
    varying = {key for key in body.unknowns if not key.endswith("()")}
    alone = (
        len(set(variables)) == 1 and variables[0].op is Op.SYMBOL and varying <= {variables[0].key}
    )
    d = _D if (expr.style or ("d" if alone else "∂")) == "d" else Atom(Role.LETTER, "∂")
    below = [
        _repeated(row(d, layout.box(variable, Level.POWER)), len(list(run)))
        for variable, run in groupby(variables)
    ]
    sign = layout.fraction(Form(_repeated(d, len(variables))), Form(joined(below, GAP)))
    return layout.operator(sign.box, body, needs=Level.POWER)


def _repeated(box: Box, times: int) -> Box:
    return box if times == 1 else Scripted(box, above=Atom(Role.NUMBER, str(times)))


def _range(layout: Layout, expr: Expr) -> Form:
    low, high = map(layout.box, expr.args)
    return Form(Fenced("{", joined([low, mark("…"), high], COMMA), "}"))


RULES: dict[Op, Rule] = {
    Op.SUM: _series,
    Op.PRODUCT: _series,
    Op.INTEGRAL: _integral,
    Op.ANTIDERIVATIVE: _integral,
    Op.LIMIT: _limit,
    Op.AT: _at,
    Op.BETWEEN: _between,
    Op.FORALL: _for_all,
    Op.DERIVATIVE: _derivative,
    Op.RANGE: _range,
}
