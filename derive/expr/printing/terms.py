"""Lay out names, functions, matrices, probabilities and statements."""

from collections.abc import Sequence

from derive.expr.functions import about
from derive.expr.printing.boxes import (
    GAP,
    TIMES,
    Atom,
    Box,
    Fenced,
    Role,
    Stacked,
    Table,
    infix,
    joined,
    mark,
    row,
    scripted,
)
from derive.expr.printing.layout import Form, Layout, Level, Rule
from derive.expr.printing.names import name_box
from derive.expr.tree import TRUE, Expr, Op

_FENCES = {"abs": "||", "floor": "⌊⌋", "ceil": "⌈⌉"}


def _function_name(name: str) -> Box:
    return Atom(Role.LETTER if len(name) == 1 else Role.FUNCTION, name)


def _indices(layout: Layout, indices: Sequence[Expr]) -> Box | None:
    if not indices:
        return None
    if len(indices) == 1 and indices[0].op is Op.MUL and indices[0].args[0].op is Op.SYMBOL:
        return joined(  # side by side, i and j would be two indices
            [layout.box(factor, Level.PRODUCT) for factor in indices[0].args], mark("·")
        )
    letters = all(index.op is Op.SYMBOL and len(index.name) == 1 for index in indices)
    return joined(map(layout.box, indices), TIMES) if letters else layout.listed(indices)


def _member(layout: Layout, expr: Expr) -> Form:
    name = name_box(expr.name.removesuffix("^"))
    if not expr.name.endswith("^"):
        return Form(scripted(name, _indices(layout, expr.args)))
    return Form(scripted(name, _indices(layout, expr.args[1:]), layout.arguments(expr.args[:1])))


def _entry(layout: Layout, expr: Expr) -> Form:
    whole, *indices = expr.args
    plain = whole.op is Op.SYMBOL or (whole.name.endswith("^") and len(whole.args) == 1)
    base = layout.box(whole) if plain else layout.arguments([whole])
    return Form(scripted(base, _indices(layout, indices)))


def _call(layout: Layout, expr: Expr) -> Form:
    """`f_` is fᵢ(x), with as many indices as its style says; `H|1` is H(X | Y)."""
    stem = expr.name.rstrip("'")
    primes = expr.name.removeprefix(stem)
    stem, _, bar = stem.partition("|")
    indices = int(expr.style if expr.style.isdecimal() else 1) if stem.endswith("_") else 0
    name = scripted(
        name_box(stem.removesuffix("_") + primes), _indices(layout, expr.args[:indices])
    )
    operands = expr.args[indices:]
    before = int(bar) if bar.isdecimal() else len(operands)
    return Form(row(name, Fenced("(", _given(layout, operands[:before], operands[before:]), ")")))


def _operator(layout: Layout, expr: Expr) -> Form:
    if expr.style == "unread" and not expr.name.endswith(("()", "(|)")):
        return Form(name_box(expr.name))
    if len(expr.args) > 1 and not any(character.isalnum() for character in expr.name):
        operands = [layout.box(operand, Level.POWER) for operand in expr.args]
        return Form(joined(operands, infix(expr.name)), Level.RELATION)
    name = name_box(expr.name)
    return Form(row(name, layout.arguments(expr.args)) if expr.args else name)


def _function(layout: Layout, expr: Expr) -> Form:
    match expr.name, expr.args:
        case name, [x] if name in _FENCES:
            return Form(Fenced(_FENCES[name][0], layout.box(x), _FENCES[name][1]))
        case "exp", [x] if expr.style != "exp":
            return Form(scripted(Atom(Role.LETTER, "e"), above=layout.box(x)), Level.POWER)
        case "factorial", [x]:
            return Form(row(layout.box(x, Level.ATOM), mark("!")), Level.POWER)
        case "binomial", [n, k] if not layout.linear:
            return Form(Stacked(layout.box(n), layout.box(k), bar=False))
        case "kronecker", indices:
            return Form(scripted(Atom(Role.LETTER, "δ"), _indices(layout, indices)))
        case "mod", [x, modulus]:
            sides = [layout.box(side, Level.POWER) for side in (x, modulus)]
            return Form(joined(sides, infix("mod")), Level.RELATION)
        case "log", [x, base]:
            name_with_base = scripted(_function_name("log"), layout.box(base))
            return Form(row(name_with_base, layout.arguments([x])), Level.POWER)
        case "polygamma", [order, x]:
            psi = scripted(_function_name("ψ"), above=layout.arguments([order]))
            return Form(row(psi, layout.arguments([x])))
    name = "ln" if expr.style == "ln" else about(expr).printed or expr.name
    level = Level.ATOM if len(name) == 1 else Level.POWER  # log(x)² could be log(x²)
    return Form(row(_function_name(name), layout.arguments(expr.args)), level)


def _named(name: str) -> Rule:
    return lambda layout, expr: Form(row(_function_name(name), layout.arguments(expr.args)))


def _fenced(opening: str, closing: str) -> Rule:
    return lambda layout, expr: Form(Fenced(opening, layout.listed(expr.args), closing))


def _constant_array(letter: str) -> Rule:
    return lambda layout, expr: Form(Atom(Role.LETTER, letter))


def _norm(layout: Layout, expr: Expr) -> Form:
    kind = name_box(expr.name) if expr.name else None
    return Form(scripted(Fenced("‖", layout.listed(expr.args), "‖"), kind))


def _matrix(layout: Layout, expr: Expr) -> Form:
    return Form(Table(tuple(tuple(map(layout.box, line.args)) for line in expr.args)))


def _cases(layout: Layout, expr: Expr) -> Form:
    def condition(test: Expr) -> Box:
        if test == TRUE:
            return Atom(Role.WORDS, "otherwise")
        return row(Atom(Role.WORDS, "if"), GAP, layout.box(test))

    pieces = zip(expr.args[::2], expr.args[1::2], strict=True)
    rows = tuple((layout.box(value), condition(test)) for value, test in pieces)
    return Form(Table(rows, cases=True), Level.ATOM if layout.linear else Level.OPEN)


def _given(layout: Layout, items: Sequence[Expr], conditions: Sequence[Expr]) -> Box:
    return joined([layout.listed(part) for part in (items, conditions) if part], infix("∣"))


def _moment(name: str, operands: int, fences: str) -> Rule:
    def rule(layout: Layout, expr: Expr) -> Form:
        sign = scripted(_function_name(name), name_box(expr.name) if expr.name else None)
        body = _given(layout, expr.args[:operands], expr.args[operands:])
        return Form(row(sign, Fenced(fences[0], body, fences[1])))

    return rule


def _probability(layout: Layout, expr: Expr) -> Form:
    events, conditions = expr.args
    body = _given(layout, events.args, conditions.args)
    return Form(row(name_box(expr.name or "P"), Fenced("(", body, ")")))


def _independent(layout: Layout, expr: Expr) -> Form:
    if len(expr.args) == 2:
        return _connective("⫫", Level.RELATION)(layout, expr)
    return Form(row(layout.listed(expr.args), GAP, Atom(Role.WORDS, "independent")), Level.RELATION)


def _connective(sign: str, level: Level, empty: str = "") -> Rule:
    def rule(layout: Layout, expr: Expr) -> Form:
        if not expr.args:
            return Form(Atom(Role.WORDS, empty))
        sides = [layout.box(side, Level(level + 1)) for side in expr.args]
        return Form(joined(sides, infix(sign or expr.name)), level)

    return rule


RULES: dict[Op, Rule] = {
    Op.NUMBER: lambda layout, expr: Form(Atom(Role.NUMBER, expr.name)),
    Op.SYMBOL: lambda layout, expr: Form(name_box(expr.name)),
    Op.CONSTANT: lambda layout, expr: Form(name_box(expr.name)),
    Op.MEMBER: _member,
    Op.CALL: _call,
    Op.FUNCTION: _function,
    Op.OPERATOR: _operator,
    Op.DOTS: lambda layout, expr: Form(mark("⋯")),
    Op.UNSTATED: lambda layout, expr: Form(mark("?")),
    Op.CASES: _cases,
    Op.INDICATOR: lambda layout, expr: Form(
        row(Atom(Role.LETTER, "𝟙"), Fenced("[", layout.listed(expr.args), "]"))
    ),
    Op.ENTRY: _entry,
    Op.MATRIX: _matrix,
    Op.IDENTITY: _constant_array("I"),
    Op.ONES: _constant_array("𝟏"),
    Op.TRACE: _named("tr"),
    Op.DET: _named("det"),
    Op.DIAG: _named("diag"),
    Op.NORM: _norm,
    Op.INNER: _fenced("⟨", "⟩"),
    Op.EXPECTATION: _moment("𝔼", 1, "[]"),
    Op.VARIANCE: _moment("Var", 1, "()"),
    Op.COVARIANCE: _moment("Cov", 2, "()"),
    Op.PROBABILITY: _probability,
    Op.INDEPENDENT: _independent,
    Op.RELATION: _connective("", Level.RELATION),
    Op.AND: _connective("and", Level.AND, empty="true"),
    Op.OR: _connective("or", Level.OR, empty="false"),
    Op.NOT: lambda layout, expr: Form(
        row(mark("¬"), layout.box(expr.args[0], Level.ATOM)), Level.RELATION
    ),
    Op.IMPLIES: _connective("⇒", Level.ARROW),
    Op.IFF: _connective("⇔", Level.ARROW),
    Op.TUPLE: _fenced("(", ")"),
    Op.SET: _fenced("{", "}"),
    Op.INTERVAL: lambda layout, expr: _fenced(expr.name[0], expr.name[1])(layout, expr),
}
