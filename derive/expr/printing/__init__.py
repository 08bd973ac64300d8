"""Print an expression as Unicode text, LaTeX or MathML, in the order that it was written.

One layout places the brackets, and three writers spell it. A node's `style` may ask for "·" or "×"
between factors, "exp" for exp(x), "ln", or a derivative's "d" or "∂".
"""

from derive.expr.printing import arithmetic, latex, mathml, operators, terms, text
from derive.expr.printing.layout import Layout
from derive.expr.tree import Expr

__all__ = ["split_text", "to_latex", "to_mathml", "to_text"]

_RULES = arithmetic.RULES | operators.RULES | terms.RULES


def to_text(expr: Expr) -> str:
    return text.write(Layout(_RULES, linear=True).box(expr))


def split_text(expr: Expr, part: Expr | None) -> tuple[str, str, str]:
    """The text before, of and after the node `part`; all of it comes first if there is none."""
    marked = text.write(Layout(_RULES, linear=True, highlight=part).box(expr))
    before, _, rest = marked.partition(text.HIGHLIGHT)
    inside, _, after = rest.partition(text.HIGHLIGHT)
    return before, inside, after.replace(text.HIGHLIGHT, "")


def to_latex(expr: Expr) -> str:
    return latex.write(Layout(_RULES, linear=False).box(expr))


def to_mathml(expr: Expr, highlight: Expr | None = None) -> str:
    """A `<math>` element, in which the node `highlight` has the class `fault`."""
    body = mathml.write(Layout(_RULES, linear=False, highlight=highlight).box(expr))
    return f'<math displaystyle="true">{body}</math>'
