"""Reduce a statement and its context to a problem that stands on its own."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from derive.model.budget import BudgetSpent
from derive.model.context import SCALAR, Context, Declaration, Definition, Trait
from derive.model.expr import BINDERS, ONE, UNSTATED, Expr, Op, relation, symbol
from derive.model.substitution import fresh, substitute

MAX_UNFOLDINGS = 400
MAX_NODES = 20_000

_MOMENTS = (Op.EXPECTATION, Op.VARIANCE, Op.COVARIANCE)


@dataclass(frozen=True)
class Problem:
    statement: Expr
    context: Context  # with no definitions
    using: tuple[Expr, ...]  # the definitions and facts that bear on it, as written


def unfold(expr: Expr, context: Context) -> Expr:
    return _Unfolder(context).whole(expr)


def prepare(statement: Expr, context: Context) -> Problem:
    unfolder = _Unfolder(context)
    unfolded = unfolder.whole(statement)
    of_facts = _Unfolder(context)
    waiting = {fact: of_facts.whole(fact) for fact in context.facts}
    names, facts = unfolded.unknowns, dict[Expr, Expr]()
    for definition in {d.head: d for d in context.definitions}.values():
        if _still_binds(definition, [unfolded, *waiting.values()]):
            others = tuple(d for d in context.definitions if d.head != definition.head)
            fact = _as_fact(definition)
            waiting[fact] = _Unfolder(replace(context, definitions=others)).whole(fact)
    while linked := [
        written
        for written, fact in waiting.items()
        if not context.lenient or fact.unknowns & (names | _dimensions(names, context))
    ]:
        for written in linked:
            facts[written] = waiting.pop(written)
            names |= facts[written].unknowns
    kept = {key: context.declarations[key] for key in sorted(names) if key in context.declarations}
    sizes = sorted(_dimensions(names, context))
    kept |= {key: context.declarations[key] for key in sizes if key in context.declarations}
    plain = _with_integers(unfolded, Context(kept, (), tuple(facts.values())))
    definitions = (relation(d.head, "=", d.body) for d in unfolder.used)
    return Problem(unfolded, plain, (*definitions, *facts))


def _still_binds(definition: Definition, unfolded: list[Expr]) -> bool:
    """A recurrence, or a value for x₀, constrains the xᵢ that are left; so E[X] does Var(2X)."""
    head = definition.head
    if head.key:
        return bool(head.args) and any(head.key in e.unknowns for e in unfolded)
    kin = _MOMENTS if head.op in _MOMENTS else (head.op,)
    own = head.unknowns.difference(*(parameter.unknowns for parameter in definition.parameters))
    return any(n.op in kin and n.unknowns & own for expr in unfolded for n in expr.walk())


def _as_fact(definition: Definition) -> Expr:
    fact = relation(definition.head, "=", definition.body)
    for parameter in definition.parameters:
        fact = Expr(Op.FORALL, (fact, parameter, UNSTATED))
    return fact


def _dimensions(names: frozenset[str], context: Context) -> frozenset[str]:
    shapes = (context.declarations[key].shape for key in names if key in context.declarations)
    return frozenset().union(*(size.unknowns for shape in shapes for size in shape))


def _with_integers(statement: Expr, context: Context) -> Context:
    """Say outright what indices, bounds and dimensions imply."""
    sizes = [s for d in context.declarations.values() for s in d.shape if s.unknowns]
    facts = [relation(size, "≥", ONE) for size in sizes]
    counts = list(sizes)
    for node, bound, certain in _scoped(statement, frozenset(), certain=True):
        match node.op:
            case Op.MEMBER:
                counts += [index for index in node.args if not index.unknowns & bound]
            case Op.SUM | Op.PRODUCT if node.args[2].op is Op.RANGE:
                counts += [end for end in node.args[2].args if not end.unknowns & bound]
            case Op.ENTRY:
                base, *indices = node.args
                counts += [index for index in indices if not index.unknowns & bound]
                ends = [size for size in context.shape(base.key) if size != ONE]
                if certain and len(ends) == len(indices):
                    for index, end in zip(indices, ends, strict=True):
                        if index.unknowns and not index.unknowns & bound:
                            facts += [relation(index, "≥", ONE), relation(index, "≤", end)]
    integers = {}
    for name in sorted({name for count in counts if (name := _counter(count))}):
        known = context.declarations.get(name, Declaration(inferred=True))
        if known.shape == SCALAR:
            integers[name] = replace(known, traits=known.traits | {Trait.INTEGER})
    new = [fact for fact in dict.fromkeys(facts) if fact not in context.facts]
    return context.declaring(integers).assuming(*new)


def _counter(count: Expr) -> str:
    """The symbol that must be an integer for `count` to be one: n in n − 1, but not in n/2."""
    if count.op is Op.ADD:
        varying = [term for term in count.args if term.unknowns or term.rational is None]
        whole = all(t in varying or (t.rational or 0) % 1 == 0 for t in count.args)
        return _counter(varying[0]) if len(varying) == 1 and whole else ""
    if count.op is Op.NEG:
        return _counter(count.args[0])
    return count.name if count.op is Op.SYMBOL else ""


def _scoped(
    expr: Expr, bound: frozenset[str], certain: bool
) -> Iterator[tuple[Expr, frozenset[str], bool]]:
    """Each node with arguments, the names bound there, and whether it is always evaluated."""
    pending = [(expr, bound, certain)]
    while pending:
        node, bound, certain = item = pending.pop()
        yield item
        if node.op in BINDERS:
            pending.append((node.args[0], bound | {node.args[1].key}, certain))
            pending.append((node.args[2], bound, certain))
        else:
            certain = certain and node.op not in (Op.CASES, Op.OR)
            pending += [(part, bound, certain) for part in node.args if part.args]


class _Unfolder:
    """A definition's own free names mean what they do where it is used: u = x² holds under ∫dx."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.definitions: dict[str, list[Definition]] = {}
        for definition in reversed(context.definitions):
            self.definitions.setdefault(_label(definition.head), []).append(definition)
        # What can change: a defined name, a member that is an entry, a call with primes.
        shaped = [key for key, known in context.declarations.items() if known.shape != SCALAR]
        self.keys = {*self.definitions, *shaped, *(f"{key}_" for key in shaped)}
        self.heads = {Op.CALL, *(d.head.op for d in context.definitions if not d.head.key)}
        self.used: list[Definition] = []
        self.count = 0
        self.memo: dict[tuple[Expr, frozenset[str]], Expr] = {}

    def whole(self, expr: Expr) -> Expr:
        self.count = 0
        found = self.unfold(expr, frozenset())
        if self.count and _size(found, {}) > MAX_NODES:
            raise BudgetSpent(f"definitions unfold to more than {MAX_NODES:,} nodes")
        return found

    def unfold(self, expr: Expr, held: frozenset[str]) -> Expr:
        """`held` names what stays as it is: bound variables, and definitions being unfolded."""
        if expr.ops.isdisjoint(self.heads) and expr.unknowns.isdisjoint(self.keys):
            return expr
        if (expr, held) not in self.memo:
            self.memo[expr, held] = self._node(expr, held)
        return self.memo[expr, held]

    def _node(self, expr: Expr, held: frozenset[str]) -> Expr:
        for definition in self.definitions.get(_label(expr), ()):
            available = expr.key not in held and repr(definition.head) not in held
            if available and (values := definition.match(expr)) is not None:
                return self._instance(definition, values, held)
        if expr.op in BINDERS:
            body, variable, over = expr.args
            inner = held | {variable.key} if variable.key in self.definitions else held
            return expr.with_args((self.unfold(body, inner), variable, self.unfold(over, held)))
        if expr.op in (Op.DERIVATIVE, Op.ANTIDERIVATIVE):
            return self._derivative(expr, held)
        if expr.op is Op.CALL and expr.name.endswith("'") and len(expr.args) == 1:
            return self.unfold(_primed(expr, self.context), held)
        node = expr.with_args([self.unfold(part, held) for part in expr.args])
        return self._entry(node, held) if expr.op is Op.MEMBER else node

    def _instance(
        self, definition: Definition, values: Mapping[Expr, Expr], held: frozenset[str]
    ) -> Expr:
        self.count += 1
        if self.count > MAX_UNFOLDINGS:
            raise BudgetSpent(f"definitions unfold more than {MAX_UNFOLDINGS} times")
        if definition not in self.used:
            self.used.append(definition)
        body = definition.body
        for parameter in values:
            if parameter.op is Op.SYMBOL and parameter.key not in body.unknowns:
                body = _as_entries(body, parameter)
        own = {p.key for p in values if p.key in self.definitions} | {repr(definition.head)}
        arguments = {old: self.unfold(new, held) for old, new in values.items()}
        changed = {old: new for old, new in arguments.items() if old != new}
        return substitute(self.unfold(body, held | own), changed)

    def _derivative(self, expr: Expr, held: frozenset[str]) -> Expr:
        """A defined variable is held while differentiating, and given its value afterwards."""
        body, variable = expr.args
        base = variable.args[0] if variable.op in (Op.POW, Op.ENTRY) else variable
        names = {base.key, base.name} & self.definitions.keys() - held
        inner = held | names
        found = expr.with_args((self.unfold(body, inner), self.unfold(variable, inner)))
        if not names or (value := self.unfold(base, held)) == self.unfold(base, inner):
            return found
        if base.op is Op.SYMBOL:
            return Expr(Op.AT, (found, base, value))
        stand_in = fresh(base.name, found.unknowns | value.unknowns)
        return Expr(Op.AT, (substitute(found, {base: stand_in}), stand_in, value))

    def _entry(self, member: Expr, held: frozenset[str]) -> Expr:
        family = self.context.declarations.get(member.key)
        if family and family.shape != SCALAR:
            if len(member.args) <= family.indices:
                return member
            whole = self.unfold(member.with_args(member.args[: family.indices]), held)
            return Expr(Op.ENTRY, (whole, *member.args[family.indices :]))
        rank = sum(size != ONE for size in self.context.shape(member.name))
        if rank and rank == len(member.args):
            return Expr(Op.ENTRY, (self.unfold(symbol(member.name), held), *member.args))
        return member


def _label(expr: Expr) -> str:
    return expr.key or f"<{expr.op}>"


def _as_entries(body: Expr, vector: Expr) -> Expr:
    """In f(x) = Σxᵢ², the xᵢ are the entries of whatever is passed."""

    def entry(node: Expr) -> Expr:
        named = node.op is Op.MEMBER and node.name == vector.name
        return Expr(Op.ENTRY, (vector, *node.args)) if named else node

    return body.transform(entry)


def _primed(call: Expr, context: Context) -> Expr:
    argument = call.args[0]
    taken = argument.unknowns.union(*(d.body.unknowns for d in context.definitions))
    variable = fresh("t′", taken)
    found = Expr(Op.CALL, (variable,), call.name.rstrip("'"))
    for _ in range(len(call.name) - len(found.name)):
        found = Expr(Op.DERIVATIVE, (found, variable))
    return Expr(Op.AT, (found, variable, argument))


def _size(expr: Expr, sizes: dict[int, int]) -> int:
    if id(expr) not in sizes:
        sizes[id(expr)] = 1 + sum(_size(part, sizes) for part in expr.args)
    return sizes[id(expr)]
