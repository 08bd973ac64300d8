"""The source of a function that the caller hands us, with its globals as they are now."""

import ast
import inspect
import math
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from numbers import Integral, Real
from types import FunctionType, ModuleType
from typing import Any

from derive.code.errors import Unread
from derive.code.python import library
from derive.code.python.literals import literal
from derive.code.python.source import Code, Definition, Function
from derive.code.python.values import Library, Value
from derive.model.source import Source


def globals_of(function: Any) -> Mapping[str, Any]:
    """With the variables of the functions that enclose it."""
    function = inspect.unwrap(getattr(function, "__func__", function))
    if not isinstance(function, FunctionType):
        return {}
    enclosing = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):
            enclosing[name] = cell.cell_contents
    return function.__globals__ | enclosing


def function_of(function: Callable[..., object]) -> Function:
    """One with no source is given a body that cannot be read, so that it can only be run."""
    try:
        return _from_source(function)
    except Unread:
        pass
    name = getattr(function, "__name__", type(function).__name__)
    name = name if name.isidentifier() else "function"
    try:
        every = inspect.signature(function).parameters.values()
    except ValueError:
        raise TypeError(f"the arguments of {name} are not known; wrap it in a lambda") from None
    listed = ", ".join(p.name for p in every if p.default is p.empty and "VAR" not in p.kind.name)
    text = f"def {name}({listed}): return source({listed})"
    code = Code(Source(f"<{name}>", text), 0, text)
    return Function(name, code.statements[0], code, _no_source)  # type: ignore[arg-type]


def _no_source(name: str) -> Value:
    raise Unread("a function whose source is not at hand")


@lru_cache(maxsize=32)
def _definitions(path: str, text: str) -> tuple[Code, list[Definition]]:
    code = Code(Source(path, text), 0, text)
    nodes = (node for statement in code.statements for node in ast.walk(statement))
    return code, [node for node in nodes if isinstance(node, Definition)]


def _from_source(given: Any) -> Function:
    function = inspect.unwrap(getattr(given, "__func__", given))
    try:
        lines, _ = inspect.findsource(function)
        compiled = function.__code__
    except (OSError, TypeError, AttributeError):
        raise Unread("a function whose source is not at hand") from None
    code, definitions = _definitions(compiled.co_filename, "".join(lines))
    places = [(line, column) for line, _, column, end in compiled.co_positions() if line and end]
    found = [
        node
        for node in definitions
        if min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
        == compiled.co_firstlineno
        and getattr(node, "name", "<lambda>") == compiled.co_name
        and (isinstance(node, ast.FunctionDef) or _holds(node, places))
    ]
    if len(found) != 1:
        raise Unread("a function whose source is not at hand")
    names = globals_of(function)
    modules = {
        each.__name__.partition(".")[0] for each in names.values() if isinstance(each, ModuleType)
    }
    owner = partial(_attribute, given.__self__) if inspect.ismethod(given) else None
    name = compiled.co_name.strip("<>")
    return Function(
        name, found[0], code, lambda name: _value(name, names[name]), frozenset(modules), owner
    )


def _holds(node: ast.Lambda, places: list[tuple[int, int | None]]) -> bool:
    """Whether the compiled instructions stand in this lambda, of several on one line."""
    first, last = (node.lineno, node.col_offset), (node.end_lineno or 0, node.end_col_offset or 0)
    return bool(places) and all(first <= (line, column or 0) < last for line, column in places)


def _attribute(owner: object, name: str) -> Value:
    if not hasattr(owner, name):
        raise KeyError(name)
    return _value(name, getattr(owner, name))


def _value(name: str, value: object) -> Value:
    if isinstance(value, ModuleType):
        return Library(value.__name__)
    if isinstance(value, Real) and not isinstance(value, bool):
        exact = {math.pi: Library("math.pi"), math.e: Library("math.e")}.get(float(value))
        return exact or literal(int(value) if isinstance(value, Integral) else float(value))
    if value is None or isinstance(value, bool | str):
        return literal(value)
    for own in (name, getattr(value, "__name__", name)):
        for module in library.MODULES:
            if vars(sys.modules.get(module, math)).get(own) is value and module in sys.modules:
                return Library(f"{module}.{own}")
    if callable(value):
        return _from_source(value)
    raise Unread(f"`{name}`, which is not an argument")
