"""Which equations define a name, and which definitions bear on an expression."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import partial

from derive.expr.context import Definition
from derive.expr.names import LETTERS, QUANTITIES, is_name
from derive.expr.tree import BINDERS, MOMENTS, Expr, Op
from derive.page.scope.ledger import LASTING, Defined, Entry, Lifetime, Scope

MAX_REACHED = 40  # definitions that one step draws on

_TYPESETTING = re.compile(r"\\(?:left|right|[bB]igg?[lr]?|limits|cdot|q?quad|[,;!: ])|[\s{}&.,]")


def filed_under(head: Expr) -> str:
    return head.key or f"{head.op} {head.name}"


def is_opaque(expr: Expr, scope: Scope) -> bool:
    """Whether it has no value until the page gives it one: E[X], y(0), ∂L/∂w."""
    if expr.op is Op.DERIVATIVE:
        return is_opaque(expr.args[0], scope)
    if expr.op in (*LETTERS, Op.CALL):
        return definition_of(expr, scope) is None
    return expr.op in QUANTITIES


def is_fresh_name(name: Expr, body: Expr, scope: Scope) -> bool:
    """Whether `name = body` can only be a definition: nothing that is known ties the two."""
    if not is_name(name) or name.name.endswith("'") or definition_of(name, scope):
        return False
    if name.op is Op.MEMBER and definition_of(Expr(Op.SYMBOL, name=name.name), scope):
        return False
    behind = (defined.definition.body for defined in reached([body], scope))
    return not any(mentions(expr, Definition(name, body)) for expr in (body, *behind))


def same_words(first: str, second: str) -> bool:
    return _TYPESETTING.sub("", first) == _TYPESETTING.sub("", second)


def definition_of(node: Expr, scope: Scope) -> Defined | None:
    if node.op is Op.CALL and node.name.endswith("'") and (own := _lookup(node, scope)) is None:
        # Only a function with a parameter has a derivative.
        own = _lookup(Expr(Op.CALL, node.args, node.name.rstrip("'")), scope)
        return own if own and own.definition.parameters else None
    return _lookup(node, scope)


def _lookup(node: Expr, scope: Scope) -> Defined | None:
    for entry in scope.definitions.entries(filed_under(node)):
        if entry.value.definition.match(node) is not None:
            return entry.value
    return None


def reached(exprs: Iterable[Expr], scope: Scope) -> list[Defined]:
    """The definitions that unfolding `exprs` would use."""
    found: dict[int, Defined] = {}
    pending = [(expr, tuple[Expr, ...]()) for expr in exprs]
    while pending and len(found) < MAX_REACHED:
        expr, parameters = pending.pop()
        for defined in _used_in(expr, parameters, scope):
            if id(defined) not in found:
                found[id(defined)] = defined
                pending.append((defined.definition.body, defined.definition.parameters))
    return list(found.values())


def _used_in(expr: Expr, parameters: tuple[Expr, ...], scope: Scope) -> Iterator[Defined]:
    for node in dict.fromkeys(expr.walk()):
        if node.key:
            if node.key not in expr.unknowns or node in parameters:
                continue
        elif node.op not in (*QUANTITIES, Op.DERIVATIVE):
            continue
        if defined := definition_of(node, scope):
            yield defined
        elif node.op in MOMENTS:
            yield from _moments_within(node, scope)
        elif node.op is Op.MEMBER and _is_vector(node.name, scope):
            yield from _used_in(Expr(Op.SYMBOL, name=node.name), parameters, scope)


def _moments_within(moment: Expr, scope: Scope) -> Iterator[Defined]:
    """E[Xᵢ] = μ bears on Var(ΣXᵢ), though it is no part of it."""
    for op in MOMENTS:
        for defined in scope.definitions.about(f"{op} {moment.name}"):
            head, body = defined.definition.head, defined.definition.body
            subjects = head.unknowns - {each.key for each in defined.definition.parameters}
            is_value = not body.has(*BINDERS, *QUANTITIES)
            if is_value and subjects <= moment.unknowns and _lookup(head, scope) is defined:
                yield defined


def _is_vector(name: str, scope: Scope) -> bool:
    letter = scope.letters.latest(name)
    return letter is not None and letter.declaration.shape.rows.name != "1"


def mentions(expr: Expr, definition: Definition) -> bool:
    key = definition.head.key
    if key and key not in expr.unknowns:
        return False
    return any(definition.match(node) is not None for node in expr.walk())


def as_definition(head: Expr, body: Expr, scope: Scope) -> Definition:
    """An argument is a parameter only if the body uses it, and uses it in plain sight."""
    if head.key in body.unknowns or head.op is Op.DERIVATIVE:
        return Definition(head, body)
    if head.op not in (Op.CALL, Op.MEMBER) or not _has_plain_arguments(head):
        return Definition(head, body, _running_index(head, scope))
    behind = frozenset[str]().union(
        *(
            d.definition.body.unknowns - {p.key for p in d.definition.parameters}
            for d in reached([body], scope)
            if d.definition.head not in head.args
        )
    )
    used = body.unknowns | {key.removesuffix("_") for key in body.unknowns if head.op is Op.CALL}
    parameters = (a for a in head.args if a.op is Op.SYMBOL and a.key in used - behind)
    return Definition(head, body, tuple(dict.fromkeys((*parameters, *_running_index(head, scope)))))


def _running_index(head: Expr, scope: Scope) -> tuple[Expr, ...]:
    """E[Xᵢ] = μ is about every i. With two indices, their being different may matter."""
    indices = {a for node in head.walk() if node.op is Op.MEMBER for a in node.args}
    running = all(a.op is Op.SYMBOL and a.name in "ijk" for a in indices)
    particular = any(scope.definitions.latest(a.name) for a in indices)
    return tuple(indices) if len(indices) == 1 and running and not particular else ()


def _has_plain_arguments(head: Expr) -> bool:
    """Not f(x, x + 1) or f′(x), where a letter that matched anything would match too much."""
    return "'" not in head.name and all(a.op in LETTERS or not a.unknowns for a in head.args)


def define(defined: Defined, scope: Scope, lifetime: Lifetime) -> None:
    """Put a definition in force, and retire any that would make it circular."""
    new = defined.definition
    if mentions(new.body, new):  # an update, such as w = w − ηg
        forget(new.head, scope, lifetime)
        return
    for older in reached([new.body], scope):
        own = any(new.head == parameter for parameter in older.definition.parameters)
        if not own and mentions(older.definition.body, new):
            forget(older.definition.head, scope, lifetime)
            scope.leave_open(older.definition.head.key, lifetime)
        elif lifetime.carried and older.definition.parameters and not older.is_distant:
            # A formula that outlives its section takes with it the functions that it calls.
            scope.definitions.add([filed_under(older.definition.head)], older, lifetime)
    if new.head.op is Op.CALL:
        # Its arguments are variables again, and R̂(θ) takes over from an earlier section's R(θ).
        plain = re.sub("[\u0302\u0303]", "", unicodedata.normalize("NFD", new.head.name))
        for key in (f"{plain}()", *(parameter.key for parameter in new.parameters)):
            if key != new.head.key:
                scope.definitions.retract(key, lambda entry: entry.value.is_distant, lifetime)
    scope.definitions.add([filed_under(new.head)], defined, lifetime)


def forget(head: Expr, scope: Scope, lifetime: Lifetime) -> None:
    scope.definitions.retract(
        filed_under(head), lambda entry: entry.value.definition.match(head) is not None, lifetime
    )


def forget_examples(scope: Scope) -> None:
    """A theorem about f or g is about any function, and not the last one that had a formula."""
    for key in ("f()", "g()"):
        scope.definitions.retract(key, lambda entry: is_example(entry.value.definition), LASTING)


def is_example(definition: Definition) -> bool:
    """f or g, with a formula that has no letter but its arguments."""
    letters = {key for key in definition.body.unknowns if not key.endswith("()")}
    return definition.head.key in ("f()", "g()") and letters <= definition.head.unknowns


def forget_solutions(name: str, scope: Scope, lifetime: Lifetime) -> None:
    """The formulas and stated equations for an unknown function and its derivatives."""
    for key in (name, f"{name}()", f"{name}'", f"{name}''", f"{Op.DERIVATIVE} "):
        scope.definitions.retract(key, partial(_is_about, name), lifetime)
    for key in (name, f"{name}()"):
        scope.facts.retract(key, lambda entry: not entry.value.assumed, lifetime)


def _is_about(name: str, entry: Entry[Defined]) -> bool:
    head = entry.value.definition.head
    while head.op is Op.DERIVATIVE:
        head = head.args[0]
    return head.name.rstrip("'") == name
