"""Write a formula as it is typed outside LaTeX: `5x^4`, `2*x**3/(x + 1)`."""

import re
from collections.abc import Mapping

from derive.expr.printing import to_text
from derive.expr.tree import TWO, Expr, Op, Span
from derive.model.source import Source

_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_BINDING = {Op.ADD: _SUM, Op.NEG: _SUM, Op.MUL: _PRODUCT, Op.DIV: _PRODUCT, Op.POW: _POWER}


def is_typed(source: Source, span: Span) -> bool:
    """Whether the paragraph has no trace of LaTeX, not even a delimiter."""
    start, end = source.text.rfind("\n\n", 0, span.start), source.text.find("\n\n", span.end)
    paragraph = source.text[max(start, 0) : end if end > 0 else None]
    is_markup = source.path.lower().endswith((".rst", ".tex", ".html", ".htm"))
    return not is_markup and not re.search(r"[\\{`]|\$(?!\d)|\$.*\$", paragraph)


def to_typed(expr: Expr, written: Mapping[Expr, str], sample: str) -> str:
    """`sample` shows how the author types products and powers."""
    times, power = "*" * ("*" in sample.replace("**", "")), "**" if "**" in sample else "^"

    def at_least(binding: int, node: Expr) -> str:
        return spell(node) if _BINDING.get(node.op, _ATOM) >= binding else f"({spell(node)})"

    def spell(node: Expr) -> str:
        match node:
            case _ if node in written:
                return written[node]
            case Expr(Op.ADD, terms):
                return " + ".join(map(spell, terms)).replace("+ -", "- ")
            case Expr(Op.NEG, (inner,)):
                return "-" + at_least(_PRODUCT, inner)
            case Expr(Op.MUL, factors):
                text, *rest = (at_least(_POWER, factor) for factor in factors)
                for factor in rest:
                    is_apart = not (text.isdigit() or factor[0] == "(")
                    text += (times or ("*" if factor[0].isdigit() else " " * is_apart)) + factor
                return text
            case Expr(Op.DIV, (top, _)) if node.style == "%":
                return spell(top) + "%"
            case Expr(Op.DIV, (top, bottom)):
                return f"{at_least(_PRODUCT, top)}/{at_least(_POWER, bottom)}"
            case Expr(Op.POW, (base, exponent)):
                return at_least(_ATOM, base) + power + at_least(_ATOM, exponent)
            case Expr(Op.ROOT, (inner, degree)) if degree == TWO:
                return f"sqrt({spell(inner)})"
            case Expr(Op.FUNCTION, (inner,), name) if name != "factorial":
                return f"{'ln' if name == 'log' and 'ln' in sample else name}({spell(inner)})"
        return to_text(node)

    return spell(expr)
