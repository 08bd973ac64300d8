"""Lay out sums, products, quotients and powers."""

from itertools import pairwise

from derive.expr.printing.boxes import GAP, TIMES, Box, Radical, infix, joined, mark, row, scripted
from derive.expr.printing.layout import Form, Layout, Level, Rule, bracketed
from derive.expr.printing.names import is_letter
from derive.expr.tree import ONE, TWO, ZERO, Expr, Op

_NAMES = (Op.SYMBOL, Op.MEMBER, Op.CONSTANT)
_OPEN = (Op.SUM, Op.PRODUCT, Op.LIMIT, Op.DERIVATIVE)
_SCRIPTED = (Op.POW, Op.TRANSPOSE, Op.ENTRY)


def _operands(expr: Expr) -> list[Expr]:
    """(a + b) + c needs no brackets, and is how Python's operators nest a + b + c."""
    reversed_operands: list[Expr] = []
    op = expr.op
    while expr.op is op and expr.args:
        reversed_operands += expr.args[:0:-1]
        expr = expr.args[0]
    return [expr, *reversed(reversed_operands)]


def _sign_of(term: Expr) -> Expr | None:
    """The node whose sign a term starts with."""
    first = _operands(term)[0] if term.op is Op.MUL else term
    return first if first.op in (Op.NEG, Op.PLUS_MINUS) else None


def _signed(layout: Layout, term: Expr, sign: Expr, spaced: bool = False) -> Box:
    glyph = "−" if sign.op is Op.NEG else sign.name or "±"
    box = infix(glyph) if spaced else mark(glyph)
    if sign is term:
        return row(box, layout.box(sign.args[0], Level.OPEN))
    rest = _factors(layout, [sign.args[0], *_operands(term)[1:]])
    return row(layout.marked(sign, box), rest.box)


def _negation(layout: Layout, expr: Expr) -> Form:
    return Form(_signed(layout, expr, expr), Level.SIGNED)


def _sum(layout: Layout, expr: Expr) -> Form:
    terms = _operands(expr)
    last_use = {key: k for k, term in enumerate(terms) for key in term.unknowns}
    boxes: list[Box] = []
    for k, term in enumerate(terms):
        plus = [infix("+")] if k else []
        if any(last_use.get(index, 0) > k for index in _open_indices(term)):
            boxes += [*plus, layout.box(term, Level.ATOM)]
        elif k and (sign := _sign_of(term)):
            boxes.append(layout.marked(term, _signed(layout, term, sign, spaced=True)))
        else:
            boxes += [*plus, layout.box(term, Level.SIGNED)]
    return Form(row(*boxes), Level.SUM)


def _open_indices(term: Expr) -> list[str]:
    """The indices of the sums that end a term: a later term that used one would seem inside."""
    if term.op in (Op.SUM, Op.PRODUCT, Op.LIMIT):
        return [term.args[1].key, *_open_indices(term.args[0])]
    return _open_indices(term.args[-1]) if term.op in (Op.MUL, Op.NEG) else []


def _product(layout: Layout, expr: Expr) -> Form:
    if sign := _sign_of(expr):
        return Form(_signed(layout, expr, sign), Level.SIGNED)
    return _factors(layout, _operands(expr), expr.style if expr.style in ("·", "×") else "")


def _factors(layout: Layout, factors: list[Expr], times: str = "") -> Form:
    forms = [layout.form(factor) for factor in factors]
    # An evaluation bar would seem to reach back over the factors before it.
    ends_open = forms[-1].level is Level.OPEN and factors[-1].op is not Op.AT
    needs = [Level.PRODUCT] * len(forms)
    if ends_open:
        needs[-1] = Level.OPEN
    boxes = [bracketed(form, need) for form, need in zip(forms, needs, strict=True)]
    fenced = [form.level < need for form, need in zip(forms, needs, strict=True)]
    items = [boxes[0]]
    for k, (left, right) in enumerate(pairwise(factors)):
        joint = infix(times) if times else _joint(left, fenced[k], right, fenced[k + 1])
        items += [joint, boxes[k + 1]]
    return Form(row(*items), Level.OPEN if ends_open else Level.PRODUCT)


def _joint(left: Expr, left_fenced: bool, right: Expr, right_fenced: bool) -> Box:
    """A dot wherever factors side by side would be misread: as one number, a difference, a call."""
    first, last = _core(right), _core(left)
    opens_bracket = right_fenced or (first is not right and first.op in (Op.ADD, Op.MUL))
    like_a_call = (
        opens_bracket
        and left.op in _NAMES
        and (first.op is not Op.ADD or left.name[:1] in "fgh" or not is_letter(left.name))
    )
    if like_a_call or right.op in (Op.MUL, Op.DERIVATIVE, Op.DIV) or _sign_of(right):
        return infix("·")
    if first.op is Op.NUMBER or left in (ZERO, ONE) or (left.op is Op.DIV and opens_bracket):
        return infix("·")
    closes = left_fenced or last.op in (Op.NUMBER, Op.ADD) or _is_short(last)
    return TIMES if closes and (opens_bracket or _is_short(first)) else GAP


def _core(factor: Expr) -> Expr:
    """What a factor starts with, under its powers, subscripts and factorial signs."""
    while factor.op in _SCRIPTED or (factor.op is Op.FUNCTION and factor.name == "factorial"):
        factor = factor.args[0]
    return factor


def _is_short(core: Expr) -> bool:
    if core.op is Op.FUNCTION:
        return core.name == "exp" and core.style != "exp"
    return core.op in _NAMES and is_letter(core.name)


def _quotient(layout: Layout, expr: Expr) -> Form:
    top, bottom = map(layout.form, expr.args)
    numerator = expr.args[0]
    if layout.linear and top.level is Level.SIGNED and not numerator.has(*_OPEN):
        # −a/b means the same however it is grouped.
        return Form(layout.fraction(Form(top.box), bottom).box, Level.SIGNED)
    return layout.fraction(top, bottom)


def _power(layout: Layout, expr: Expr) -> Form:
    base, exponent = expr.args
    return raised(layout, base, layout.box(exponent))


def raised(layout: Layout, base: Expr, script: Box) -> Form:
    form = layout.form(base)
    if base.op is Op.MEMBER and base.name.endswith("^"):
        form = Form(form.box, Level.POWER)
    return Form(scripted(bracketed(form, Level.ATOM), above=script), Level.POWER)


def _root(layout: Layout, expr: Expr) -> Form:
    body, degree = expr.args
    needs = Level.ATOM if layout.linear else Level.ARROW
    box = Radical(layout.box(body, needs), None if degree == TWO else layout.box(degree))
    return Form(box, Level.POWER)


def _hadamard(layout: Layout, expr: Expr) -> Form:
    factors = [layout.box(factor, Level.POWER) for factor in expr.args]
    return Form(joined(factors, infix("⊙")), Level.QUOTIENT)


RULES: dict[Op, Rule] = {
    Op.ADD: _sum,
    Op.NEG: _negation,
    Op.PLUS_MINUS: _negation,
    Op.MUL: _product,
    Op.DIV: _quotient,
    Op.POW: _power,
    Op.ROOT: _root,
    Op.HADAMARD: _hadamard,
    Op.TRANSPOSE: lambda layout, expr: raised(layout, expr.args[0], mark("⊤")),
}
