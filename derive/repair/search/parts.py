"""What an edit may draw on: the names, numbers and parts that the step itself uses."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from derive.engine.unfolding import unfold
from derive.expr.context import SCALAR, Context
from derive.expr.shapes import ShapeError, shape_of
from derive.expr.tree import ONE, Expr, Op, symbol
from derive.repair.tree import STATEMENTS, Site, size, unsigned

MAX_ITEMS = 12
MAX_PART_SIZE = 10

_WRAPPERS = (Op.FUNCTION, Op.ROOT, Op.TRACE, Op.DET, Op.EXPECTATION)


class Parts:
    """`sides` has the later line first, since that is where most edits are made."""

    def __init__(self, sides: Sequence[Expr], related: Sequence[Expr], context: Context) -> None:
        exprs = (*sides, *related)
        keys = dict.fromkeys(node.key for side in reversed(sides) for node in side.walk())
        self._order = {key: k for k, key in enumerate(keys)}
        self.context = context
        written = frozenset[str]().union(*(expr.unknowns for expr in exprs))
        stems = {key.rstrip("_") for key in written}
        arrays = [stem for stem in stems if context.shape(stem) != SCALAR]
        self.free = written.union(arrays, (f"{stem}_" for stem in arrays))
        self.nodes = list(dict.fromkeys(node for expr in exprs for node in expr.walk()))
        self._shaped: dict[Expr, bool] = {}

    @cached_property
    def _arrays(self) -> set[str]:
        """The keys of the vectors and matrices."""
        keys = {key for key in self.free if self.context.shape(key) != SCALAR}
        for definition in self.context.definitions if keys else ():
            if definition.head.key in self.free and definition.body.unknowns & keys:
                keys.add(definition.head.key)
        return keys

    def is_named_before(self, a: Expr, b: Expr) -> bool:
        return self._order.get(a.key, -1) < self._order.get(b.key, -1)

    def is_array(self, node: Expr) -> bool:
        if node.op in STATEMENTS or not node.unknowns & self._arrays:
            return False
        if node not in self._shaped:
            try:
                self._shaped[node] = shape_of(unfold(node, self.context), self.context) != SCALAR
            except ShapeError:
                self._shaped[node] = True
        return self._shaped[node]

    @cached_property
    def numbers(self) -> list[Expr]:
        return self._of(Op.NUMBER)

    @cached_property
    def names(self) -> list[Expr]:
        """With the vectors and matrices of which only entries are written."""
        wholes = (symbol(member.name) for member in self.members)
        arrays = (whole for whole in wholes if self.context.shape(whole.key) != SCALAR)
        return list(dict.fromkeys((*self._of(Op.SYMBOL, Op.CONSTANT), *arrays)))

    @cached_property
    def members(self) -> list[Expr]:
        return self._of(Op.MEMBER)

    @cached_property
    def calls(self) -> list[Expr]:
        return list({node.name: node for node in self._of(Op.CALL)}.values())

    @cached_property
    def wrappers(self) -> list[Expr]:
        """One use of each function."""
        unary = (n for n in self._of(*_WRAPPERS) if len(n.args) == 1 or n.op is Op.ROOT)
        return list({(node.op, node.name): node for node in unary}.values())

    @cached_property
    def indices(self) -> set[Expr]:
        scripted = (n.args for n in self.nodes if n.op in (Op.MEMBER, Op.RANGE))
        bound = {n.args[1] for n in self.nodes if n.op in (Op.SUM, Op.PRODUCT)}
        return bound | {node for args in scripted for arg in args for node in arg.walk()}

    @cached_property
    def factors(self) -> list[Expr]:
        return self._parts(Op.MUL, Op.DIV)

    @cached_property
    def terms(self) -> list[Expr]:
        return self._parts(Op.ADD)

    def usable(self, items: Iterable[Expr], site: Site) -> list[Expr]:
        """Those whose bound variables are bound at `site` too."""
        known = self.free.union(variable.key for variable in site.bound)
        return [item for item in items if item.unknowns <= known][:MAX_ITEMS]

    def _of(self, *ops: Op) -> list[Expr]:
        return [node for node in self.nodes if node.op in ops]

    def _parts(self, *ops: Op) -> list[Expr]:
        found = dict.fromkeys(unsigned(arg) for node in self._of(*ops) for arg in node.args)
        return sorted((p for p in found if p != ONE and size(p) <= MAX_PART_SIZE), key=size)
