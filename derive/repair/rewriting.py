"""Turn a change to a side's tree into the least change to the author's text."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from derive.expr.tree import Expr, Op, Span
from derive.model.source import Edit
from derive.model.step import Side, Step
from derive.repair.spelling import Speller, has_own_text, needs_brackets, own_span, run_together
from derive.repair.tree import Site, operands, unsigned

Patch = tuple[Span, str]

_LOOK_BACK = 40  # characters: enough for any bracket or command
_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|\d+(?:\.\d+)?|.", re.DOTALL)
_SIZE = r"(?:\\(?:left|right|[bB]igg?[lr]?)\s*)?"
_OPENING = re.compile(_SIZE + r"(?:[(\[]|\\?\{)\s*$")
_CLOSING = re.compile(r"\s*" + _SIZE + r"(?:[)\]]|\\?\})")
_COMMAND = re.compile(r"\\(?!left|operatorname|mathrm|text)[a-zA-Z]+")
_PLUS = re.compile(r"\+(?:[\s&]|\\[\\,;!]|\\q?quad)*$")
_ORDER = re.compile(r"\\[lg](?:eq?|t|eqslant)(?![a-zA-Z])|[<>]=?|[≤≥]")
_ORDER_COMMANDS = {"<": "<", ">": ">", "≤": r"\le", "≥": r"\ge"}
_MINUS = re.compile(r"[-−–]\s*")
_LISTS = (Op.ADD, Op.MUL, Op.OR, Op.AND)


class _Unwritten(Exception):
    """The node has no text of its own, so what is round it must be written anew."""


class _InMacro(Exception):
    """The change would fall within a macro's output."""


def edits_for(side: Side, corrected: Expr, nearby: Sequence[Side]) -> tuple[Edit, ...]:
    """Edits meant to make `side` read as `corrected`; only reading it again can tell."""
    if side.source is None or side.expr is None or side.span is None:
        return ()
    writer = _Rewriter(side.source.text, Speller((side, *nearby)))
    try:
        patches = writer.patches(Site(side.expr, (), None, ()), corrected)
    except (_Unwritten, _InMacro):
        return ()
    return tuple(Edit(side.source, *patch) for patch in sorted(map(writer.trimmed, patches)))


def edits_for_sign(step: Step, sign: str) -> tuple[Edit, ...]:
    """For another inequality between the step's own two sides."""
    left, right = step.left, step.right
    if not (right.source and left.source is right.source and left.span and right.span):
        return ()
    patches = _order_patches(right.source.text, Span(left.span.end, right.span.start), sign)
    return tuple(Edit(right.source, *patch) for patch in patches)


def _order_patches(text: str, between: Span, sign: str) -> list[Patch]:
    found = _ORDER.search(text, *between)
    if found is None or sign not in _ORDER_COMMANDS:
        return []
    spelt = sign if found.group() in "≤≥" else _ORDER_COMMANDS[sign]
    if spelt.startswith("\\"):
        spelt += "q" * found.group().endswith("q")
        spelt += " " * run_together(spelt, text[found.end() : found.end() + 1])
    return [(Span(*found.span()), spelt)]


def edited_text(side: Side, edits: Iterable[Edit]) -> str:
    assert side.source and side.span
    pieces, at = [], side.span.start
    for edit in edits:
        pieces += [side.source.text[at : edit.span.start], edit.replacement]
        at = edit.span.end
    return "".join((*pieces, side.source.text[at : side.span.end])).strip()


def _child(site: Site, k: int) -> Site:
    return Site(site.node.args[k], (*site.path, k), site, ())


class _Rewriter:
    def __init__(self, text: str, speller: Speller) -> None:
        self.text = text
        self.speller = speller

    def patches(self, site: Site, new: Expr) -> list[Patch]:
        if site.node == new:
            return []
        for method in (self._sign, self._name, self._inside, self._list):
            with suppress(_Unwritten):
                if found := method(site, new):
                    return found
        span = self._span(site)
        leaves = (node for node in site.node.walk() if node is not site.node and not node.args)
        is_macro = any(leaf.span == site.node.span for leaf in leaves)
        if is_macro and not any(node is site.node for node in new.walk()):
            raise _InMacro
        return [(span, self._fitted(site, new, self.speller.spell(new)))]

    def _span(self, site: Site) -> Span:
        span = own_span(site.node, self.text)
        if span is None or not has_own_text(site):
            raise _Unwritten
        return span

    def _sign(self, site: Site, new: Expr) -> list[Patch]:
        old, later_term = site.node, site.stands_in(Op.ADD) and site.path[-1] > 0
        if old.op is Op.NEG and new.op not in (Op.NEG, Op.PLUS_MINUS):
            start = self._span(site).start
            if (minus := _MINUS.match(self.text, start)) and (later_term or old.args[0] == new):
                flip = (Span(start, start + 1), "+") if later_term else (Span(*minus.span()), "")
                return [flip, *self.patches(_child(site, 0), new)]
        if new.op is Op.NEG and old.op is not Op.NEG and new.args[0].op is not Op.ADD:
            start = self._extent(site).start if later_term else self._span(site).start
            plus = _PLUS.search(self.text, max(0, start - _LOOK_BACK), start)
            if plus and (
                later_term or not (site.stands_in(Op.MUL) or site.stands_in(Op.POW, at=0))
            ):
                return [
                    (Span(plus.start(), plus.start() + 1), "-"),
                    *self.patches(site, new.args[0]),
                ]
        return []

    def _name(self, site: Site, new: Expr) -> list[Patch]:
        """Another function or relation on the same arguments."""
        old = site.node
        if old.op is not new.op or old.args != new.args:
            return []
        if old.op is Op.RELATION:
            left, right = (self._span(_child(site, k)) for k in (0, 1))
            return _order_patches(self.text, Span(left.end, right.start), new.name)
        written = _COMMAND.match(self.text, *self._span(site))
        wanted = _COMMAND.match(self.speller.spell(new))
        return [(Span(*written.span()), wanted.group())] if written and wanted else []

    def _inside(self, site: Site, new: Expr) -> list[Patch]:
        old = site.node
        if (old.op, old.name, len(old.args)) != (new.op, new.name, len(new.args)):
            return []
        return [p for k, arg in enumerate(new.args) for p in self.patches(_child(site, k), arg)]

    def _list(self, site: Site, new: Expr) -> list[Patch]:
        """Operands dropped from a sum or a product, or added to one."""
        old = site.node
        if old.op not in _LISTS:
            return []
        items = operands(old.op, new)
        front = _shared(old.args, items)
        back = _shared(old.args[front:][::-1], items[front:][::-1])
        added, end = items[front : len(items) - back], len(old.args) - back
        extents = [self._extent(_child(site, k)) for k in range(len(old.args))]
        if not added and front:
            return [(Span(extents[front - 1].end, extents[end - 1].end), "")]
        if not added:
            return [(Span(extents[0].start, extents[end].start), "")]
        if front < end or old.op not in (Op.ADD, Op.MUL):
            return []
        at = extents[front - 1].end if front else extents[0].start
        return [(Span(at, at), self._inserted(old, added, front))]

    def _inserted(self, old: Expr, added: Sequence[Expr], k: int) -> str:
        if old.op is Op.ADD:
            signs = [" - " if term.op is Op.NEG else " + " for term in added]
            texts = [self.speller.operand(old, 1, unsigned(term)) for term in added]
            text = "".join(sign + term for sign, term in zip(signs, texts, strict=True))
            joint = " " if old.args[0].op is Op.NEG else " + "
            return text if k else text.removeprefix(" + ").lstrip() + joint
        text = " ".join(self.speller.operand(old, 1, factor) for factor in added)
        after = self.speller.spell(old.args[k]) if k < len(old.args) else ""
        if k == 0:
            return text + (r" \cdot " if after[:1].isdigit() else " ")
        return (r" \cdot " if text[0].isdigit() else " ") + text

    def _extent(self, site: Site) -> Span:
        """An operand's span with its own brackets."""
        (start, end), whole = self._span(site), site.parent and site.parent.span
        while whole and (
            (opening := _OPENING.search(self.text, max(whole.start, start - _LOOK_BACK), start))
            and (closing := _CLOSING.match(self.text, end, whole.end))
        ):
            start, end = opening.start(), closing.end()
        return Span(start, end)

    def _fitted(self, site: Site, new: Expr, text: str) -> str:
        """With the brackets or braces that its place calls for."""
        span, parent = self._span(site), site.parent
        before = self.text[max(0, span.start - _LOOK_BACK) : span.start].rstrip()
        if len(text) > 1 and before.endswith(("^", "_")):
            return f"{{{text}}}"
        if parent is None or parent.span is None or self._extent(site) != span:
            return text
        if (
            parent.op in (Op.DIV, Op.ROOT)
            and self.text.startswith("\\", parent.span.start)
            and not self._is_slashed(parent)
        ):
            return f"{{{text}}}" if len(text) > 1 else text  # as in \frac12
        bare_argument = parent.op is Op.FUNCTION and new.op in (Op.ADD, Op.NEG)
        by_a_slash = parent.op is Op.DIV and new.args
        if bare_argument or by_a_slash or needs_brackets(parent, site.path[-1], new):
            return f"({text})"
        return text

    def _is_slashed(self, node: Expr) -> bool:
        first, second = (arg.span for arg in node.args)
        return bool(first and second and "/" in self.text[first.end : second.start])

    def trimmed(self, patch: Patch) -> Patch:
        """Without the tokens that stay as they are, and apart from its neighbours."""
        (start, end), text = patch
        old, new = _TOKEN.findall(self.text[start:end]), _TOKEN.findall(text)
        front = _shared(old, new)
        back = _shared(old[front:][::-1], new[front:][::-1])
        start += sum(map(len, old[:front]))
        end -= sum(map(len, old[len(old) - back :]))
        text = "".join(new[front : len(new) - back])
        if run_together(
            self.text[max(0, start - _LOOK_BACK) : start], text or self.text[end : end + 1]
        ):
            text = " " + text
        return Span(start, end), text + " " * run_together(text, self.text[end : end + 1])


def _shared(these: Sequence[object], those: Sequence[object]) -> int:
    """The length of the common beginning."""
    unequal = (k for k, (a, b) in enumerate(zip(these, those, strict=False)) if a != b)
    return next(unequal, min(len(these), len(those)))
