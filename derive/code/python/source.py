"""Python text, where its nodes stand in the author's file, and the functions in it."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

from derive.code.errors import Unread
from derive.expr.tree import Span
from derive.model.source import Source

Definition = ast.FunctionDef | ast.Lambda
Names = Callable[[str], object]  # what a global name stands for; KeyError if nothing

_MAGIC = re.compile(r"(?m)^([ \t]*+)(?:%{1,2}[a-z]|![\w./]).*")
_INDENTED = re.compile(r"(?:[ \t]*+(?:#.*)?\n)*+[ \t]++\S")


@dataclass(frozen=True, eq=False)
class Code:
    """`text[k]` stands at `source.text[start + k]`."""

    source: Source
    start: int
    text: str

    @cached_property
    def _is_indented(self) -> bool:
        return bool(_INDENTED.match(self.text))

    @cached_property
    def statements(self) -> list[ast.stmt]:
        """Raises Unread. A notebook's `%magic` and `!command` lines are passed over."""
        text = _MAGIC.sub(r"\1pass", self.text).replace("\\ \n", " \\\n")
        try:
            with warnings.catch_warnings(action="ignore"):  # about escapes in docstrings
                body = ast.parse("if 1:\n" + text if self._is_indented else text).body
        except SyntaxError as error:
            line = self.source.place(self.start).line + (error.lineno or 1) - 1 - self._is_indented
            raise Unread(f"a syntax error (line {line})") from None
        except (ValueError, RecursionError, MemoryError):
            raise Unread("text that Python cannot parse") from None
        return body[0].body + body[1:] if self._is_indented else body  # type: ignore[attr-defined]

    @cached_property
    def _lines(self) -> list[tuple[int, str]]:
        lines = self.text.split("\n")
        return list(zip(accumulate((len(x) + 1 for x in lines), initial=0), lines, strict=False))

    def _offset(self, line: int, column: int) -> int:
        """Python counts columns in bytes."""
        start, text = self._lines[line - 1 - self._is_indented]
        return self.start + start + len(text.encode()[:column].decode(errors="ignore"))

    def span(self, node: ast.expr | ast.stmt) -> Span:
        end = self._offset(node.end_lineno or node.lineno, node.end_col_offset or 0)
        return Span(self._offset(node.lineno, node.col_offset), end)

    def between(self, start: int, end: int) -> str:
        return self.text[start - self.start : end - self.start]

    def written(self, node: ast.expr | ast.stmt) -> str:
        return self.between(*self.span(node))


@dataclass(frozen=True, eq=False)
class Function:
    name: str
    node: Definition
    code: Code
    names: Names
    libraries: frozenset[str] = frozenset()  # the top-level packages that are imported round it
    owner: Names | None = None  # the attributes of `self`, for a method

    @cached_property
    def parameters(self) -> list[str]:
        args = self.node.args
        names = [arg.arg for arg in (*args.posonlyargs, *args.args, *args.kwonlyargs)]
        return names[1:] if self.owner else names

    @cached_property
    def defaults(self) -> dict[str, ast.expr]:
        args = self.node.args
        positional = zip([*args.posonlyargs, *args.args][::-1], args.defaults[::-1], strict=False)
        pairs = (*positional, *zip(args.kwonlyargs, args.kw_defaults, strict=True))
        return {arg.arg: default for arg, default in pairs if default}

    @property
    def body(self) -> list[ast.stmt]:
        if isinstance(self.node, ast.Lambda):
            return [ast.copy_location(ast.Return(self.node.body), self.node.body)]
        return self.node.body

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return [node for statement in self.body for node in ast.walk(statement)]

    @cached_property
    def last_return(self) -> ast.Return | None:
        return max(_returns(self.body), key=lambda node: node.lineno, default=None)

    @cached_property
    def returned(self) -> list[ast.expr]:
        """The values that it returns together, or the one."""
        value = self.last_return and self.last_return.value
        if isinstance(value, ast.Tuple | ast.Dict):
            return value.elts if isinstance(value, ast.Tuple) else value.values
        return [value] if value else []

    @cached_property
    def mentioned(self) -> frozenset[str]:
        """The names that it reads; an attribute of its object is `self.name`."""
        names = {
            n.id for n in self.nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)
        }
        for node in self.nodes:
            match node:
                case ast.Attribute(ast.Name("self"), name) if self.owner:
                    names.add(f"self.{name}")
        return frozenset(names)

    @property
    def text(self) -> str:
        return self.code.written(self.node)

    def edited(self, span: Span, replacement: str) -> Function:
        """Raises Unread if the result is not Python."""
        code, (start, end) = self.code, self.code.span(self.node)
        text = code.between(start, span.start) + replacement + code.between(span.end, end)
        if isinstance(self.node, ast.Lambda):
            new = Code(code.source, start - 1, f"({text})")
        else:
            margin = code.between(code.start, start).rpartition("\n")[2]
            new = Code(code.source, start - len(margin), margin + text)
        node = next(n for n in ast.walk(new.statements[0]) if isinstance(n, Definition))
        return replace(self, node=node, code=new)


def _returns(nodes: list[ast.stmt] | Iterator[ast.AST]) -> Iterator[ast.Return]:
    for node in nodes:
        if isinstance(node, ast.Return):
            yield node
        elif not isinstance(node, Definition):
            yield from _returns(ast.iter_child_nodes(node))


def assigned(nodes: list[ast.stmt]) -> list[str]:
    """The names that these statements bind, or change in place, once for each time."""
    found = []
    for node in (node for statement in nodes for node in ast.walk(statement)):
        match node:
            case (
                ast.Name(name, ast.Store())
                | ast.FunctionDef(name)
                | ast.Call(ast.Attribute(ast.Name(name), "append"))
            ):
                found.append(name)
            case ast.Subscript(value, _, ast.Store()):
                while isinstance(value, ast.Subscript):
                    value = value.value
                found += [value.id] if isinstance(value, ast.Name) else []
    return found
