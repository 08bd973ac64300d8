"""Write an equation of vector calculus out in Cartesian components.

Handles: gradient, divergence, curl, Laplacian and (a · ∇), with sums, multiples, dot and cross
products, lengths and derivatives by time. A letter is an unknown function of x, y, z and t, and
a vector three of them. 𝐫 is the position, and r its length.
Misses: curvilinear coordinates, integrals over regions, and tensors.
"""

import unicodedata
from collections.abc import Callable, Collection
from functools import reduce

from derive.expr.shapes.letters import is_bold
from derive.expr.shapes.notation import is_cross
from derive.expr.tree import ONE, TWO, ZERO, Expr, Op, add, relation, sqrt, symbol

NABLAS = ("∇", "∇·", "∇×", "∇2")
MAX_NODES = 20_000

Value = tuple[Expr, ...]  # one component, or three

_AXES = tuple(map(symbol, "xyz"))
_EVENT = (*_AXES, symbol("t"))
_LENGTH = sqrt(add(axis**TWO for axis in _AXES))
_HAT, _ARROW = "\N{COMBINING CIRCUMFLEX ACCENT}", "\N{COMBINING RIGHT ARROW ABOVE}"
_BASIS = {
    name: axis
    for axis, names in enumerate(("i^ x^ e1 e_x i", "j^ y^ e2 e_y j", "k^ z^ e3 e_z"))
    for name in names.replace("^", _HAT).split()
}
_CYCLE = ((1, 2), (2, 0), (0, 1))


class _Unsupported(Exception):
    pass


def has_nabla(expr: Expr) -> bool:
    return expr.has(Op.OPERATOR) and any(_is_nabla(node) for node in expr.walk())


def varying_in(expr: Expr) -> frozenset[str]:
    """The keys of the letters that a ∇ acts on."""
    return frozenset().union(*(node.unknowns for node in expr.walk() if _is_nabla(node)))


def in_components(equation: Expr, constants: Collection[str]) -> Expr | None:
    """The equations of its components, where only the `constants` do not vary in space."""
    written = _Components(constants)
    try:
        left, right = map(written.of, equation.args)
    except _Unsupported:
        return None
    left, right = (side * 3 if side == (ZERO,) else side for side in (left, right))
    if (len(left) == 3) != (len(right) == 3) and ZERO not in equation.args:
        return None
    rows = dict.fromkeys(relation(a, "=", b) for a, b in zip(left, right, strict=False))
    whole = Expr(Op.AND, tuple(rows)) if len(rows) > 1 else next(iter(rows))
    return whole if whole.size() <= MAX_NODES else None


def _is_nabla(node: Expr) -> bool:
    return node.op is Op.OPERATOR and node.name in NABLAS and len(node.args) == 1


def _by(value: Expr, axis: Expr) -> Expr:
    return Expr(Op.DERIVATIVE, (value, axis))


def _dot(a: Value, b: Value, times: Callable[[Expr, Expr], Expr] = Expr.__mul__) -> Expr:
    _require(len(a) == len(b) == 3)
    return add(map(times, a, b))


def _cross(a: Value, b: Value, times: Callable[[Expr, Expr], Expr] = Expr.__mul__) -> Value:
    _require(len(a) == len(b) == 3)
    return tuple(times(a[i], b[j]) - times(a[j], b[i]) for i, j in _CYCLE)


def _along(axis: Expr, value: Expr) -> Expr:
    return _by(value, axis)


def _scaled(a: Value, b: Value) -> Value:
    _require(1 in (len(a), len(b)))
    return tuple(x * y for x in a for y in b)


def _require(condition: bool) -> None:
    if not condition:
        raise _Unsupported


class _Components:
    def __init__(self, constants: Collection[str]) -> None:
        self._constants = constants

    def of(self, node: Expr) -> Value:
        if node.key:
            return self._letter(node)
        if _is_nabla(node):
            return self._nabla(node.name, self.of(node.args[0]))
        if node.op is Op.INNER and node.args[1].name == "∇" and _is_nabla(node.args[1]):
            direction, field = self.of(node.args[0]), self.of(node.args[1].args[0])
            return tuple(_dot(direction, self._nabla("∇", (each,))) for each in field)
        if node.op is Op.DERIVATIVE and node.args[1] in _EVENT:
            return tuple(_by(each, node.args[1]) for each in self.of(node.args[0]))
        if node.op is Op.MATRIX:
            node = Expr(Op.TUPLE, tuple(entry for row in node.args for entry in row.args))
        return self._combined(node, [self.of(arg) for arg in node.args])

    def _combined(self, node: Expr, parts: list[Value]) -> Value:
        are_numbers = all(len(part) == 1 for part in parts)
        if node.op is Op.MUL:
            return reduce(_scaled, parts)
        if node.op is Op.INNER:
            return (_dot(parts[0], parts[1]),)
        if is_cross(node):
            return _cross(parts[0], parts[1])
        if node.op is Op.TUPLE:
            _require(are_numbers and len(parts) == 3)
            return tuple(part[0] for part in parts)
        if not are_numbers and (node.op is Op.NORM or node.name == "abs"):
            _require(node.name in ("", "2", "abs"))
            return (sqrt(_dot(parts[0], parts[0])),)
        if node.op is Op.DIV and len(parts[1]) == 1:
            return tuple(each / parts[1][0] for each in parts[0])
        is_scalar = node.op in (Op.NUMBER, Op.CONSTANT, Op.POW, Op.ROOT, Op.FUNCTION)
        is_linear = node.op in (Op.ADD, Op.NEG) and len(set(map(len, parts))) == 1
        _require(is_linear or (is_scalar and are_numbers))
        return tuple(map(node.with_args, zip(*parts, strict=True))) if parts else (node,)

    def _nabla(self, name: str, field: Value) -> Value:
        if name == "∇·":
            return (_dot(_AXES, field, _along),)
        if name == "∇×":
            return _cross(_AXES, field, _along)
        if name == "∇2":
            return tuple(add(_by(_by(each, axis), axis) for axis in _AXES) for each in field)
        _require(len(field) == 1)
        return tuple(_by(field[0], axis) for axis in _AXES)

    def _letter(self, node: Expr) -> Value:
        numbers = "".join(arg.name for arg in node.args if node.op is Op.MEMBER)
        _require(node.op is not Op.MEMBER or numbers.isdigit())
        name = node.name + numbers
        plain = unicodedata.normalize("NFKD", name).replace(_ARROW, "")
        is_vector = is_bold(node) or plain.endswith(_HAT)
        if node.op is Op.CALL:
            return self._called(node, is_vector)
        if is_vector and plain in _BASIS:
            return tuple(ONE if axis == _BASIS[plain] else ZERO for axis in range(3))
        if plain in ("r", "r" + _HAT):
            unit = tuple(axis / _LENGTH for axis in _AXES)
            return (_LENGTH,) if not is_vector else _AXES if plain == "r" else unit
        if node in _EVENT or (not is_vector and node.key in self._constants):
            return (node,)
        names = [f"{plain} along {axis}" for axis in "xyz"] if is_vector else [name]
        if node.key in self._constants:
            return tuple(map(symbol, names))
        return tuple(Expr(Op.CALL, _EVENT, each) for each in names)

    def _called(self, call: Expr, is_vector: bool) -> Value:
        arguments = tuple(each for arg in call.args for each in self.of(arg))
        _require("'" not in call.name or (len(arguments) == 1 and not is_vector))
        names = [f"{call.name} along {axis}" for axis in "xyz"] if is_vector else [call.name]
        return tuple(Expr(Op.CALL, arguments, name) for name in names)
