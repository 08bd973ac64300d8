"""Write an expression as its author would: whatever they have written keeps their spelling."""

import re
from collections.abc import Iterable

from derive.expr.printing import to_latex
from derive.expr.tree import Expr, Op, Span, symbol
from derive.model.step import Side
from derive.repair.tree import Site, sites

_FIRST_STAND_IN = 0xE000  # private use, so that no formula has them
_STAND_IN = re.compile("[\ue000-\uf8ff]")
_TRANSPOSE = re.compile(r"\^(\{)?(?:\\(?:mathrm|mathsf|text)\{T\}|\\top|\\intercal|T)(?(1)\})")
_BRACED_TOKEN = re.compile(r"\{\s*([^{}\s]+)\s*\}")
_OPEN_ENDED = (Op.SUM, Op.PRODUCT, Op.LIMIT, Op.DERIVATIVE)
_SIGNED = (Op.ADD, Op.NEG, Op.PLUS_MINUS)
_LOOSE = (*_SIGNED, *_OPEN_ENDED, Op.MUL, Op.DIV, Op.POW, Op.TRANSPOSE, Op.FUNCTION)


def needs_brackets(parent: Expr, k: int, child: Expr) -> bool:
    """Whether `child`, written as argument `k`, would otherwise be misread."""
    if parent.op in (Op.POW, Op.TRANSPOSE, Op.ENTRY) and k == 0:
        return child.op in _LOOSE or child.name.endswith("^")
    if parent.op is Op.MUL:
        return child.op is Op.ADD or (child.op in _SIGNED and k > 0)
    if parent.op is Op.ADD:
        return False
    return parent.op in (*_SIGNED, *_OPEN_ENDED, Op.INTEGRAL) and k == 0 and child.op in _SIGNED


def own_span(node: Expr, text: str) -> Span | None:
    """Without the braces round a single token."""
    braced = node.span and _BRACED_TOKEN.fullmatch(text, *node.span)
    return Span(*braced.span(1)) if braced else node.span


def has_own_text(site: Site) -> bool:
    """A macro's output has the span of its call throughout; a column's row, that of its entry."""
    parent = site.parent
    return parent is None or parent.span != site.node.span or parent.op is Op.TUPLE


def run_together(before: str, after: str) -> bool:
    return after[:1].isalpha() and re.search(r"\\[a-zA-Z]+$", before) is not None


class Speller:
    def __init__(self, sides: Iterable[Side]) -> None:
        self._written: dict[Expr, str] = {}
        self._transpose = ""
        for side in sides:
            if side.expr and side.source:
                self._learn(side.expr, side.source.text)
                found = _TRANSPOSE.search(side.text)
                self._transpose = self._transpose or (found.group() if found else "")

    def _learn(self, expr: Expr, text: str) -> None:
        for site in sites(expr):
            node = site.node
            span = own_span(node, text) if has_own_text(site) else None
            if span and node.op not in (Op.NUMBER, Op.NEG, Op.RANGE, Op.TUPLE):
                spelt = text[span.start : span.end]
                if "&" not in spelt or node.op in (Op.MATRIX, Op.CASES):
                    self._written.setdefault(node, spelt)

    def operand(self, parent: Expr, k: int, child: Expr) -> str:
        text = self.spell(child)
        return f"({text})" if needs_brackets(parent, k, child) else text

    def spell(self, expr: Expr) -> str:
        if expr in self._written:
            return self._written[expr]
        quoted: list[str] = []

        def masked(node: Expr) -> Expr:
            args = list(node.args)
            for k, arg in enumerate(args):
                # A stand-in would hide that a factor starts with a digit, and so needs a dot.
                text = self._written.get(arg)
                if text and not (k and node.op is Op.MUL and text[0].isdigit()):
                    args[k] = symbol(chr(_FIRST_STAND_IN + len(quoted)))
                    quoted.append(self.operand(node, k, arg))
                else:
                    args[k] = masked(arg)
            return node.with_args(args)

        frame = to_latex(masked(expr))
        if self._transpose:
            frame = _TRANSPOSE.sub(lambda _: self._transpose, frame)
        text = ""
        for piece in re.split(f"({_STAND_IN.pattern})", frame):
            if _STAND_IN.fullmatch(piece):
                piece = quoted[ord(piece) - _FIRST_STAND_IN]
                piece = f"{{{piece}}}" if len(piece) > 1 and text.endswith(("^", "_")) else piece
            text += " " * run_together(text[-24:], piece) + piece
        return text
