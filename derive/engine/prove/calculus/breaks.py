"""Where an expression changes its character: its corners, jumps and poles."""

from collections.abc import Iterator
from itertools import combinations
from math import floor, pi

from derive.engine.prove.borrowed import approximate
from derive.engine.prove.calculus.terms import TermSplitter
from derive.engine.prove.logic.literals import SIGNS, literal
from derive.engine.prove.logic.polynomials import atoms, whole_exponent
from derive.engine.prove.logic.setting import INFINITIES, Setting
from derive.engine.prove.lowering.parts import steps
from derive.expr.substitution import substitute
from derive.expr.tree import PI, ZERO, Expr, Op, function, relation

MAX_QUARTERS = 8


def breaks(body: Expr, x: Expr, inside: Setting) -> Iterator[Expr]:
    """Points at which the integrand may have a corner, a jump or a pole."""
    for expr in dict.fromkeys(_critical(body)):
        if x.key not in expr.unknowns or 0 not in inside.algebra.signs(expr):
            continue
        if point := _root(expr, x, inside):
            yield point
        else:
            roots = inside.points([literal(expr, "=")]) or ()
            yield from (root.value for root in roots if root.is_root and root.value)
            yield from _quarter_turns(expr, x, inside)


def _quarter_turns(expr: Expr, x: Expr, inside: Setting) -> Iterator[Expr]:
    """The zeros of `expr` at which one of its angles is a multiple of π/2."""
    for wave in _waves(expr):
        if (line := TermSplitter(x, inside).line(wave.args[0])) and line[0].rational:
            for k in range(-MAX_QUARTERS, MAX_QUARTERS + 1):
                point = inside.algebra.simplified((PI * k / 2 - line[1]) / line[0])
                if inside.algebra.is_zero(substitute(expr, {x: point})):
                    yield point


def jumps(expr: Expr, x: Expr, setting: Setting) -> list[Expr] | None:
    """Every point at which it may step from one piece to the next; None if they are not known."""
    points = []
    for switch in (switch for step in steps(expr) for switch in switches(step)):
        if x.key in switch.unknowns and not setting.holds(switch, "≠"):
            if (root := _root(switch, x, setting)) is None:
                return None
            points.append(root)
    return points


def switches(expr: Expr) -> Iterator[Expr]:
    """Quantities that are 0 wherever one piece of `expr` meets the next."""
    for node in expr.walk():
        match node:
            case Expr(Op.FUNCTION, (inner,), "abs" | "sign"):
                yield inner
            case Expr(Op.FUNCTION, (inner,), "floor" | "ceil"):
                yield inner - node
            case Expr(Op.FUNCTION, parts, "min" | "max" | "kronecker"):
                yield from (a - b for a, b in combinations(parts, 2))
            case Expr(Op.RELATION, (a, b), name) if name in SIGNS:
                yield a - b
            case Expr(Op.RELATION, (a, Expr(Op.INTERVAL | Op.SET, ends))):
                yield from (a - end for end in ends if end not in INFINITIES)
            case Expr(Op.RELATION) | Expr(Op.FUNCTION, _, "mod" | "arg"):
                yield node


def _critical(body: Expr) -> Iterator[Expr]:
    yield from switches(body)
    for node in body.walk():
        match node:
            case Expr(Op.DIV, (_, bottom)):
                yield bottom
            case Expr(Op.FUNCTION, (angle,), "tan" | "sec" | "cot" | "csc" as name):
                yield function("cos" if name in ("tan", "sec") else "sin", angle)
            case Expr(Op.POW, (base, _)) if (whole_exponent(node) or 0) < 0:
                yield base


def _root(expr: Expr, x: Expr, setting: Setting) -> Expr | None:
    """That of an expression that is linear in x."""
    line = TermSplitter(x, setting).line(expr)
    if line is None or not setting.holds(line[0], "≠"):
        return None
    return setting.algebra.simplified(-line[1] / line[0])


def _waves(expr: Expr) -> list[Expr]:
    return [atom for atom in atoms(expr) if atom.op is Op.FUNCTION and atom.name in ("sin", "cos")]


def wave_signs(body: Expr, x: Expr, low: Expr, high: Expr, setting: Setting) -> Iterator[Expr]:
    """The sign, strictly between the ends, of each such wave that stays within half a turn."""
    if low in INFINITIES or high in INFINITIES:
        return
    for wave in dict.fromkeys(wave for expr in _critical(body) for wave in _waves(expr)):
        line = TermSplitter(x, setting).line(wave.args[0])
        if line is None or not line[0].rational:
            continue
        phase = line[1] + (PI / 2 if wave.name == "cos" else ZERO)
        ends = [line[0] * end + phase for end in (low, high)]
        if (middle := approximate((ends[0] + ends[1]) / 2)) is None:
            continue
        k = floor(middle / pi)
        margins = (margin for end in ends for margin in (end - PI * k, PI * (k + 1) - end))
        if all(setting.holds(margin, "≥") for margin in margins):
            yield relation(wave, "<" if k % 2 else ">", ZERO)
