"""Turn a change to a side's tree into the least change to the author's text."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from operator import eq
from typing import TypeVar

from derive.expr.tree import Expr, Op, Span, symbol
from derive.model.source import Edit
from derive.model.step import Side, Step
from derive.repair.text.markup import Patch, is_shown
from derive.repair.text.spelling import (
    Speller,
    bracketed,
    has_own_text,
    needs_brackets,
    own_span,
    run_together,
)
from derive.repair.tree import Site, operands, unsigned

T = TypeVar("T")

_LOOK_BACK = 40  # characters: enough for any bracket or command
_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|&\w+;|\d+(?:\.\d+)?|.", re.DOTALL)
_SIZE = r"(?:\\(?:left|right|[bB]igg?[lr]?)\s*)?"
_OPENING = re.compile(_SIZE + r"(?:[(\[]|\\?\{)\s*$")
_CLOSING = re.compile(r"\s*" + _SIZE + r"(?:[)\]]|\\?\})")
_COMMAND = re.compile(r"\\(?!left|operatorname|mathrm|text)[a-zA-Z]+")
_PLUS = re.compile(r"\+(?:[\s&]|\\[\\,;!]|\\q?quad)*$")
_ORDER = re.compile(r"\\[lg](?:eq?|t|eqslant)(?![a-zA-Z])|[<>]=?|&[lg][te];=?|[≤≥]")
_ORDER_NAMES = {"<": "lt", ">": "gt", "≤": "le", "≥": "ge"}
_RAISED = "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"
_MINUS = re.compile(r"[-−–]\s*")
_LISTS = (Op.ADD, Op.MUL, Op.OR, Op.AND)


class _Unwritten(Exception):
    """The node has no text of its own, so what is round it must be written anew."""


class _Uneditable(Exception):
    """The change would fall within a macro's output, or a number in another base."""


def patches_for(side: Side, corrected: Expr, speller: Speller) -> list[Patch]:
    """Meant to make `side` read as `corrected`; only reading it again can tell."""
    assert side.source and side.expr
    writer = _Rewriter(side.source.text, speller)
    try:
        return sorted(map(writer.trimmed, writer.patches(Site(side.expr, (), None, ()), corrected)))
    except (_Unwritten, _Uneditable):
        return []


def edits_for_sign(step: Step, sign: str) -> tuple[Edit, ...]:
    """For another inequality between the step's own two sides."""
    left, right = step.left, step.right
    if not (right.source and left.source is right.source and left.span and right.span):
        return ()
    patches = _order_patches(right.source.text, Span(left.span.end, right.span.start), sign)
    return tuple(Edit(right.source, *patch) for patch in patches if is_shown(right))


def _order_patches(text: str, between: Span, sign: str) -> list[Patch]:
    """A command stays a command, an entity an entity, and `<=` is typed as it was."""
    found = _ORDER.search(text, *between)
    if found is None or sign not in _ORDER_NAMES:
        return []
    old, name, is_strict = found[0], _ORDER_NAMES[sign], sign in "<>"
    if old[0] == "&":
        spelt = f"&{name};" if is_strict else "\\" + name
    elif old in "≤≥" or (is_strict and old not in (r"\lt", r"\gt")):
        spelt = sign
    elif old[-1] == "=" or not re.search(r"[\\$]", text):
        spelt = {"≤": "<=", "≥": ">="}[sign]
    else:
        spelt = "\\" + name + "".join(re.findall("q.*", old))
    return [(Span(*found.span()), spelt + " " * run_together(spelt, text[found.end() :][:1]))]


def _child(site: Site, k: int) -> Site:
    return Site(site.node.args[k], (*site.path, k), site, ())


class _Rewriter:
    def __init__(self, text: str, speller: Speller) -> None:
        self.text = text
        self.speller = speller

    def patches(self, site: Site, new: Expr) -> list[Patch]:
        if site.node == new:
            return []
        for method in (self._sign, self._name, self._script, self._inside, self._list):
            with suppress(_Unwritten):
                if found := method(site, new):
                    return found
        span = self._span(site)
        leaves = (node for node in site.node.walk() if node is not site.node and not node.args)
        is_macro = any(leaf.span == site.node.span for leaf in leaves)
        if site.node.op is Op.NUMBER and "_" in self.text[slice(*span)]:
            raise _Uneditable
        if is_macro and not any(node is site.node for node in new.walk()):
            raise _Uneditable
        if self._outlives_brackets(site, new):
            span = self._extent(site)
        return [(span, self._fitted(site, new, self.speller.spell(new)))]

    def _outlives_brackets(self, site: Site, new: Expr) -> bool:
        """Whether the node had brackets for its own sake, and the new one needs none."""
        parent, k = site.parent, site.path[-1] if site.path else 0
        if (
            parent is None
            or parent.op not in (Op.MUL, Op.NEG, Op.POW)
            or (parent.op is Op.POW and k)
        ):
            return False
        had_need = needs_brackets(parent, k, site.node) or site.node.op is Op.DIV
        is_apart = parent.op is Op.MUL and new.rational is not None  # 2(3) is not 23
        return had_need and not (is_apart or new.op is Op.NEG or needs_brackets(parent, k, new))

    def _span(self, site: Site) -> Span:
        span = own_span(site.node, self.text)
        if span is None or not has_own_text(site):
            raise _Unwritten
        return span

    def _sign(self, site: Site, new: Expr) -> list[Patch]:
        old, later_term = site.node, site.stands_in(Op.ADD) and site.path[-1] > 0
        if old.op is Op.NEG and new.op not in (Op.NEG, Op.PLUS_MINUS):
            start = self._span(site).start
            is_whole = old.args[0] == new and not self._outlives_brackets(site, new)
            if (minus := _MINUS.match(self.text, start)) and (later_term or is_whole):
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
        """Another function, operator or relation on the same arguments."""
        old = site.node
        if not old.args or old.args != new.args:
            return []
        if old.op is new.op is Op.RELATION:
            left, right = (self._span(_child(site, k)) for k in (0, 1))
            return _order_patches(self.text, Span(left.end, right.start), new.name)
        written = _COMMAND.match(self.text, *self._span(site))
        wanted = _COMMAND.match(self.speller.spell(new))
        return [(Span(*written.span()), wanted.group())] if written and wanted else []

    def _script(self, site: Site, new: Expr) -> list[Patch]:
        """A power or a transpose goes after the brackets that its base already has."""
        if new.op not in (Op.POW, Op.TRANSPOSE) or new.args[0] is not site.node:
            return []
        start, end = self._extent(site)
        if not site.stands_in(Op.ADD, Op.NEG, Op.MUL) or (start, end) == self._span(site):
            return []
        script = self.speller.spell(new.with_args((symbol("x"), *new.args[1:])))[1:]
        return [] if self.text[end - 1] == "}" else [(Span(end, end), script)]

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
        front = _shared(old.args, items, _is_kin)
        back = _shared(old.args[front:][::-1], items[front:][::-1], _is_kin)
        added, end = items[front : len(items) - back], len(old.args) - back
        children = [_child(site, k) for k in range(len(old.args))]
        extents = list(map(self._extent, children))
        if added and (front < end or old.op not in (Op.ADD, Op.MUL)):
            return []
        if len(items) == 1 and any(
            self._extent(s) != self._span(s) for s in children if _is_kin(s.node, new)
        ):
            return []  # the one that is left may not need its brackets
        if added:
            at = extents[front - 1].end if front else extents[0].start
            patch = Span(at, at), self._inserted(old, added, front)
        elif front:
            patch = Span(extents[front - 1].end, extents[end - 1].end), ""
        else:
            patch = Span(extents[0].start, extents[end].start), ""
        kept = (*range(front), *range(end, len(old.args)))
        pairs = zip(kept, (*items[:front], *items[len(items) - back :]), strict=True)
        return [patch, *(p for k, item in pairs for p in self.patches(children[k], item))]

    def _inserted(self, old: Expr, added: Sequence[Expr], k: int) -> str:
        speller = self.speller
        if old.op is Op.ADD:
            signs = [speller.operator("-" if term.op is Op.NEG else "+") for term in added]
            texts = [speller.operand(old, 1, unsigned(term)) for term in added]
            text = "".join(sign + term for sign, term in zip(signs, texts, strict=True))
            joint = " " if old.args[0].op is Op.NEG else speller.operator("+")
            return text if k else text.lstrip(" +") + joint
        text = " ".join(speller.operand(old, 1, factor) for factor in added)
        neighbour = speller.operand(old, 1, old.args[max(0, k - 1)])
        return speller.times(neighbour, text) + text if k else text + speller.times(text, neighbour)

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
        if not self.text[slice(*span)].strip(_RAISED):
            return text.translate(str.maketrans("-0123456789", _RAISED))
        if self.speller.is_typed and before.endswith(("^", "**")):
            return text if text.isalnum() and not new.args else f"({text})"
        if before.endswith(("^", "_")):
            return text if len(text) == 1 or _COMMAND.fullmatch(text) else f"{{{text}}}"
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
            return bracketed(text)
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


def _is_kin(old: Expr, new: Expr) -> bool:
    """Whether `new` is `old`, perhaps with a change inside it."""
    return old == new or (old.span is not None and (old.op, old.span) == (new.op, new.span))


def _shared(these: Sequence[T], those: Sequence[T], alike: Callable[[T, T], bool] = eq) -> int:
    """The length of the common beginning."""
    unlike = (k for k, (a, b) in enumerate(zip(these, those, strict=False)) if not alike(a, b))
    return next(unlike, min(len(these), len(those)))
