"""Write an expression as its author would: whatever they have written keeps their spelling."""

import re
from collections.abc import Sequence

from derive.expr.printing import to_latex
from derive.expr.tree import Expr, Op, Span, symbol
from derive.model.step import Side
from derive.repair.text.markup import fixed_offsets
from derive.repair.text.typed import is_typed, to_typed
from derive.repair.tree import UNITS, Site, sites

_FIRST_STAND_IN = 0xE000  # private use, so that no formula has them
_STAND_IN = re.compile("[\ue000-\uf8ff]")
_TRANSPOSE = re.compile(r"\^(\{)?(?:\\(?:mathrm|mathsf|text)\{T\}|\\top|\\intercal|T)(?(1)\})")
_BRACED_TOKEN = re.compile(r"\{\s*([^{}\s]+)\s*\}")
_NUMBER = re.compile(r"(\d+)(?:\.(\d+))?")
_CALL = re.compile(r"\\(?:sin|cos|tan|cot|sec|csc|log|ln)h?(?:\^\d)?\s*(?:\\left)?(.)")
_SHORT = ("log", "sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh")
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
    """Whether a letter would join the command before it, or seem to join a script."""
    return after[:1].isalpha() and re.search(r"(?:\\[a-zA-Z]+|_[a-zA-Z])$", before) is not None


class Speller:
    """Learns from `sides`, the first of which is the one to be edited."""

    def __init__(self, sides: Sequence[Side]) -> None:
        self._written: dict[Expr, str] = {}
        self._styles: dict[tuple[Op, str], str] = {}
        self._point, self._thousands = ".", ""
        for side in (side for side in sides if side.expr and side.source and side.span):
            self._learn(side)
        own = sides[0]
        assert own.source and own.span
        self._text = " ".join(side.text for side in sides)
        self.is_typed = is_typed(own.source, own.span)
        if r"\log" not in self._text and (
            r"\ln" in own.source.text or "log" not in own.source.text
        ):
            self._styles.setdefault((Op.FUNCTION, "log"), "ln")
        # In a row of a Markdown table, a bar would end the cell.
        row = own.source.line(own.source.place(own.span.start).line)
        self._in_table = "|" in re.sub(r"\$+[^$]*\$+|\\\(.*?\\\)", "", row.replace(own.text, ""))
        self._in_table &= "$" in row or r"\(" in row

    def _learn(self, side: Side) -> None:
        assert side.expr and side.source
        text, fixed = side.source.text, fixed_offsets(side)
        for site in sites(side.expr):
            node = site.node
            span = own_span(node, text) if has_own_text(site) else None
            if span is None or not fixed.isdisjoint(range(*span)):
                continue
            if node.op is Op.FUNCTION or node.style in ("·", "×"):
                self._styles.setdefault((node.op, node.name), node.style)
            if node.op is Op.NUMBER:
                self._learn_number(node.name, text[slice(*span)])
            elif node.op not in (Op.NEG, Op.RANGE, Op.TUPLE):
                self._written.setdefault(node, text[slice(*span)])

    def _learn_number(self, digits: str, written: str) -> None:
        marks = re.findall(r"(?<=\d)(?:\{,\}|\\?[, ]|\.)(?=\d)", written)
        if "." in digits and marks:
            self._point = marks.pop()
        self._thousands = self._thousands or "".join(marks[:1])

    def _number(self, number: re.Match[str]) -> str:
        whole, decimals = number.groups()
        if self._thousands:
            whole = f"{int(whole):,}".replace(",", self._thousands)
        return whole + self._point + decimals if decimals else whole

    def operator(self, sign: str) -> str:
        """A plus or a minus, with the room that the author gives one."""
        is_tight = re.search(r"\S[-+]\S", self._text) and not re.search(r" [-+] ", self._text)
        return sign if is_tight else f" {sign} "

    def times(self, before: str, after: str) -> str:
        """What to put between two factors."""
        if self.is_typed and ("*" in self._text.replace("**", "") or after[:1].isdigit()):
            return "*"
        if after[:1].isdigit() or (before[-1:].isdigit() and re.match(r"\\.?frac\W*\d", after)):
            return r" \times " if self._styles.get((Op.MUL, "")) == "×" else r" \cdot "
        return "" if before.isdigit() or after[:1] == "(" else " "

    def operand(self, parent: Expr, k: int, child: Expr) -> str:
        text = self.spell(child)
        is_slashed = parent.op is Op.MUL and child.op is Op.DIV and "/" in text
        return bracketed(text) if is_slashed or needs_brackets(parent, k, child) else text

    def spell(self, expr: Expr) -> str:
        if expr in self._written:
            return self._written[expr]
        if self.is_typed:
            return to_typed(expr, self._written, self._text)
        quoted: list[str] = []

        def masked(node: Expr, parent: Expr | None = None, k: int = 0) -> Expr:
            text = self._written.get(node) or self._short_form(node, parent, k)
            in_product = parent is not None and parent.op is Op.MUL
            # A stand-in would hide that a factor starts with a digit, and so needs a dot.
            if text and not (in_product and ((k and text[0].isdigit()) or node.style == "/")):
                quoted.append(
                    bracketed(text) if parent and needs_brackets(parent, k, node) else text
                )
                return symbol(chr(_FIRST_STAND_IN + len(quoted) - 1))
            args = tuple(masked(arg, node, n) for n, arg in enumerate(node.args))
            style = self._styles.get((node.op, node.name), "") if node.op is Op.FUNCTION else ""
            return Expr(node.op, args, node.name, style=node.style or style)

        text = ""
        for piece in re.split(f"({_STAND_IN.pattern})", self._frame(masked(expr))):
            if _STAND_IN.fullmatch(piece):
                piece = quoted[ord(piece) - _FIRST_STAND_IN]
                piece = f"{{{piece}}}" if len(piece) > 1 and text.endswith(("^", "_")) else piece
            text += " " * run_together(text[-24:], piece) + piece
        return text

    def _frame(self, masked: Expr) -> str:
        frame = _NUMBER.sub(self._number, to_latex(masked))
        frame = re.sub(r" ([-+]) ", lambda sign: self.operator(sign[1]), frame)
        if transpose := _TRANSPOSE.search(self._text):
            frame = _TRANSPOSE.sub(lambda _: transpose[0], frame)
        if fraction := re.search(r"\\[dt]frac", self._text):
            frame = frame.replace(r"\frac", fraction[0])
        if self._in_table:
            frame = re.sub(r"\\?\|", lambda bar: r"\vert " if bar[0] == "|" else r"\Vert ", frame)
        return frame.strip()

    def _short_form(self, node: Expr, parent: Expr | None, k: int) -> str | None:
        """20%, 30°, cos² x: the printer would write each out in full."""
        if node.style in UNITS:
            return self.spell(node.args[0]) + (r"\%" if node.style == "%" else r"^\circ")
        call, power = node.args if node.op is Op.POW else (node, None)
        if call.op is not Op.FUNCTION or call.name not in _SHORT or len(call.args) > 1:
            return None
        if power and (call.name == "log" or not power.name.isdigit()):
            return None
        (inner,), after = call.args, parent.args[k + 1 :] if parent and parent.op is Op.MUL else ()
        habits = [opening != "(" for opening in _CALL.findall(self._text)]
        is_bare = not inner.args and 2 * sum(habits) >= len(habits)
        is_bare &= all(each.op is Op.FUNCTION and each.name != "exp" for each in after)
        text = self.spell(inner)
        if inner.name != "abs":
            text = f" {text}{' ' * bool(after)}" if is_bare else bracketed(text)
        name = (call.style or self._styles.get((Op.FUNCTION, "log"))) if call.name == "log" else ""
        return f"\\{name or call.name}{script(power.name) if power else ''}{text}"


def script(text: str) -> str:
    return f"^{text}" if len(text) == 1 else f"^{{{text}}}"


def bracketed(text: str) -> str:
    is_tall = re.search(r"\\(?:.?frac|sum|prod|int)(?![a-zA-Z])", text)
    return rf"\left({text}\right)" if is_tall else f"({text})"
