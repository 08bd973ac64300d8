"""A second opinion that shares no code with the engine: mpmath, quadrature, finite differences."""

import operator
import random
from functools import reduce

import mpmath

from derive.expr.context import SCALAR, Trait
from derive.expr.tree import IMAGINARY, Op

mp = mpmath.MPContext()

ORDERS = {"=": (0,), "≠": (-1, 1), "<": (-1,), "≤": (-1, 0), ">": (1,), "≥": (0, 1)}
FUNCTIONS = {"abs": abs, "conjugate": mp.conj, "ceil": mp.ceil, "max": max, "min": min}
FUNCTIONS |= {"kronecker": lambda i, j: mp.mpf(i == j), "mod": lambda x, m: x - m * mp.floor(x / m)}
CONSTANTS = {"π": mp.pi, "e": mp.e, "∞": mp.inf, "i": mp.j}
HUGE = 10**100
OUTCOMES = [{"X": i, "Y": j} for i in range(3) for j in range(2)]  # which value each takes


class NoValue(Exception):
    """Undefined, or beyond this evaluator."""


def is_matrix(x):
    return isinstance(x, mp.matrix)


def entries(x):
    return [x[i, j] for i in range(x.rows) for j in range(x.cols)] if is_matrix(x) else [x]


def grid(x):
    return x if is_matrix(x) else mp.matrix([[x]])


def tabulate(rows, columns, entry):
    return mp.matrix([[entry(i, j) for j in range(columns)] for i in range(rows)])


class Point:
    """Random values, or a counterexample's `values`."""

    def __init__(self, context, seed=0, values=None, digits=120):
        self.context = context
        self.rng = random.Random(seed)
        self.whole = seed % 2  # small integers, to land on roots and boundaries
        self.given = values or {}
        self.digits = digits
        self.known = {}

    def holds(self, statement, slack=1):
        """True, False, or None where it has no value."""
        with mp.workdps(self.digits):
            self.tolerance = mp.mpf(10) ** (-self.digits // (3 * slack))
            self.is_complex = any(
                node == IMAGINARY or self.context.has_trait(node.key, Trait.COMPLEX)
                for node in statement.walk()
            )
            try:
                return self.truth(statement, {})
            except (NoValue, ArithmeticError, ValueError, mp.NoConvergence):
                return None

    def sign(self, a, b):
        if a and b and a != b and max(abs(a), abs(b)) < self.tolerance:
            raise NoValue  # too small to tell from rounding
        if abs(a - b) <= self.tolerance * max(abs(a), abs(b), 1) and mp.isfinite(a - b):
            return 0
        return 1 if self.is_complex or a > b else -1

    def truth(self, node, env):
        if node.op is Op.FORALL:
            return all(self.truth(node.args[0], {**env, node.args[1].name: k}) for k in range(1, 4))
        if node.op is not Op.RELATION:
            parts = [self.truth(part, env) for part in node.args]
            match node.op:
                case Op.IMPLIES:
                    return parts[1] or not parts[0]
                case Op.IFF:
                    return parts[0] == parts[1]
            return {Op.AND: all, Op.OR: any, Op.NOT: lambda p: not p[0]}[node.op](parts)
        left = self.value(node.args[0], env)
        if node.name == "∈":
            return any(left == self.value(item, env) for item in node.args[1].args)
        lefts, rights = entries(left), entries(self.value(node.args[1], env))
        if len(lefts) != len(rights):
            raise NoValue
        return all(self.sign(a, b) in ORDERS[node.name] for a, b in zip(lefts, rights, strict=True))

    def value(self, node, env):
        rule = getattr(self, f"_{node.op}", None)
        if rule is None:
            found = PLAIN[node.op](*[self.value(arg, env) for arg in node.args])
        else:
            found = rule(node, env)
        if is_matrix(found) and found.rows == found.cols == 1:
            found = found[0, 0]
        if self.is_complex and isinstance(found, mp.mpc):
            # Rounding must not carry a number across a branch cut.
            is_power = node.op is Op.POW or node.name == "exp"  # small, but not by cancellation
            found = mp.chop(found, mp.eps * 10**6 * (min(abs(found), 1) if is_power else 1))
        unreal = not self.is_complex and any(isinstance(x, mp.mpc) for x in entries(found))
        improper = unreal or not all(abs(x) < HUGE for x in entries(found))
        if improper and node.op not in (Op.CONSTANT, Op.NEG):
            raise NoValue
        return found

    def draw(self, key):
        if self.context.has_trait(key, Trait.INTEGER):
            return mp.mpf(self.rng.randint(-2, 4))
        return mp.mpf(self.rng.randint(-3, 3) if self.whole else self.rng.uniform(-3, 3))

    def unknown(self, key, indices=()):
        if (key, indices) not in self.known:
            self.known[key, indices] = self.fresh(key, indices)
        return self.known[key, indices]

    def fresh(self, key, indices):
        for head, value in self.given.items():
            if head.key == key and tuple(index.rational for index in head.args) == indices:
                return self.value(value, {})
        for fact in self.context.facts:
            if fact.name == "∈" and fact.args[0].key == key:
                return self.value(self.rng.choice(fact.args[1].args), {})
        if key in ("m", "n", "j"):
            return mp.mpf(self.rng.randint(1, int(self.unknown("n")) if key == "j" else 4))
        if self.context.has_trait(key, Trait.COMPLEX):
            return self.draw(key) + mp.j * self.draw(key)
        if self.context.shape(key) == SCALAR:
            positive = any(
                fact.name == ">" and fact.args[0].key == key for fact in self.context.facts
            )
            return abs(self.draw(key)) or mp.mpf(1) if positive else self.draw(key)
        size = [int(self.value(size, {})) for size in self.context.shape(key)]
        found = tabulate(*size, lambda i, j: self.draw(key))
        return found + found.T if self.context.has_trait(key, Trait.SYMMETRIC) else found

    def table(self):
        """Each outcome's probability, with the values of the random variables there."""
        for head, rows in self.given.items():
            if head.op is Op.PROBABILITY:
                names = [name.key for name in head.args[0].args]
                found = [[self.value(item, {}) for item in row.args] for row in rows.args]
                return [(row[-1], dict(zip(names, row, strict=False))) for row in found]
        weights = [1 + abs(self.unknown("weight", (k,))) for k in range(len(OUTCOMES))]
        return [
            (weight / sum(weights), {name: self.unknown(name, (k,)) for name, k in outcome.items()})
            for outcome, weight in zip(OUTCOMES, weights, strict=True)
        ]

    def body(self, node, env):
        return lambda x: self.value(node.args[0], {**env, node.args[1].name: x})

    def ends(self, node, env):
        return [self.value(end, env) for end in node.args[2].args]

    def whole_number(self, node, env):
        if (x := self.value(node, env)) != int(x):
            raise NoValue
        return int(x)

    def _number(self, node, env):
        return mp.mpf(node.name)

    def _constant(self, node, env):
        return +CONSTANTS[node.name]

    def _symbol(self, node, env):
        return env[node.name] if node.name in env else self.unknown(node.name)

    def _member(self, node, env):
        name = node.key, tuple(self.whole_number(index, env) for index in node.args)
        return env[name] if name in env else self.unknown(*name)

    def _call(self, node, env):
        x = self.value(node.args[0], env)
        for head, body in self.given.items():
            if head.key == node.key:
                return self.value(body, {head.args[0].name: x})
        a, b, c = (self.unknown(node.key, (k,)) for k in range(3))
        return a * mp.sin(x + 1) + b * x**2 + c

    def _add(self, node, env):
        """What cancels to rounding error is zero."""
        terms = [self.value(arg, env) for arg in node.args]
        total = reduce(operator.add, terms)
        if not is_matrix(total) and abs(total) < max(map(abs, terms)) * mp.eps * 10**6:
            return mp.mpf(0)
        return total

    def _function(self, node, env):
        values = [self.value(arg, env) for arg in node.args]
        if node.name == "exp" and mp.re(values[0]) < -(10**6):
            return mp.mpf(0)
        if abs(values[0]) > 10**6 and node.name not in ("log", "abs", "sign", "atan"):
            raise NoValue
        if node.name == "log" and not self.is_complex and min(values) <= 0:
            raise NoValue
        if node.name == "arg" and values[0] == 0:
            raise NoValue
        found = (FUNCTIONS.get(node.name) or getattr(mp, node.name))(*values)
        if (
            node.name in ("floor", "ceil", "mod")
            and 0 < abs(mp.sin(mp.pi * values[0])) < self.tolerance
        ):
            return (FUNCTIONS.get(node.name) or mp.floor)(mp.nint(values[0]), *values[1:])
        return (
            mp.chop(found, mp.eps * 10**6) if node.name in ("sin", "cos", "tan", "log") else found
        )

    def _cases(self, node, env):
        for value, condition in zip(node.args[::2], node.args[1::2], strict=True):
            if self.truth(condition, env):
                return self.value(value, env)
        raise NoValue

    def _indicator(self, node, env):
        return mp.mpf(self.truth(node.args[0], env))

    def terms(self, node, env):
        low, high = (self.whole_number(end, env) for end in node.args[2].args)
        if high - low > 5000:
            raise NoValue
        return [self.body(node, env)(mp.mpf(k)) for k in range(low, high + 1)]

    def _sum(self, node, env):
        if node.args[2].args[1].name == "∞":
            term = self.body(node, env)
            if not abs(term(mp.mpf(200))) < self.tolerance:
                raise NoValue
            return mp.fsum(term(mp.mpf(k)) for k in range(int(self.ends(node, env)[0]), 200))
        return mp.fsum(self.terms(node, env))

    def _product(self, node, env):
        return mp.fprod(self.terms(node, env))

    def _integral(self, node, env):
        found, error = mp.quad(self.body(node, env), self.ends(node, env), error=True, maxdegree=6)
        if error > self.tolerance / 1000:
            raise NoValue
        return found

    def _limit(self, node, env):
        f, target = self.body(node, env), self.value(node.args[2], env)
        near = self.tolerance / 10**4
        steps = (near, near / 3) if node.name == "+" else (near, -near / 3)
        a, b = (f(1 / abs(h) if mp.isinf(target) else target + h) for h in steps)
        if self.sign(a, b):
            raise NoValue
        return a

    def _at(self, node, env):
        return self.body(node, env)(self.value(node.args[2], env))

    def _derivative(self, node, env):
        body, variable = node.args
        here, h = self.value(variable, env), mp.mpf(10) ** (-self.digits // 5 - 1)
        name = variable.name
        if variable.op is Op.MEMBER:
            name = variable.key, tuple(self.whole_number(i, env) for i in variable.args)

        def slope(direction):
            low, mid, high = (
                self.value(body, {**env, name: here + direction * (k * h)}) for k in (-1, 0, 1)
            )
            if max(map(abs, entries(high - 2 * mid + low))) > h * mp.sqrt(h):
                raise NoValue  # a corner
            if max(map(abs, entries(high - low))) > mp.sqrt(h):
                raise NoValue  # a jump
            return (high - low) / (2 * h)

        if not is_matrix(here):
            return slope(1)
        size = here.rows, here.cols
        return tabulate(*size, lambda i, j: slope(tabulate(*size, lambda r, c: (r, c) == (i, j))))

    def occurs(self, event, env, outcome):
        """A bare variable is the event that it has the value that it has now."""
        if event.op is Op.SYMBOL:
            return self.value(event, env) == self.value(event, {**env, **outcome})
        return self.truth(event, {**env, **outcome})

    def mean(self, f, given, env):
        rows = [row for row in self.table() if all(self.occurs(e, env, row[1]) for e in given)]
        total = mp.fsum(mass for mass, _ in rows)
        return mp.fsum(mass * f({**env, **values}) for mass, values in rows) / total

    def _probability(self, node, env):
        events, given = (side.args for side in node.args)
        return self.mean(lambda inner: all(self.truth(e, inner) for e in events), given, env)

    def _expectation(self, node, env):
        return self.mean(lambda inner: self.value(node.args[0], inner), node.args[1:], env)

    def _covariance(self, node, env):
        count = 2 if node.op is Op.COVARIANCE else 1
        parts, given = node.args[:count], node.args[count:]
        x, y = (lambda inner, part=parts[k]: self.value(part, inner) for k in (0, -1))
        centre = self.mean(x, given, env)
        return mp.chop(self.mean(lambda e: (x(e) - centre) * y(e), given, env), mp.eps * 10**20)

    _variance = _covariance


def determinant(x):
    """By minors: mpmath's own fails on some singular matrices."""

    def expand(rows):
        minors = ([row[:k] + row[k + 1 :] for row in rows[1:]] for k in range(len(rows)))
        terms = [(-1) ** k * rows[0][k] * expand(minor) for k, minor in enumerate(minors)]
        return mp.fsum(terms) if rows else mp.mpf(1)

    return mp.chop(expand(grid(x).tolist()), mp.sqrt(mp.eps))


def power(base, exponent):
    if is_matrix(base):
        if exponent < 0 and determinant(base) == 0:
            raise NoValue
        return base ** int(exponent)
    if abs(exponent) > 10**4 and abs(base - 1) > 0.5:
        raise NoValue
    return base ** (mp.nint(exponent) if mp.almosteq(exponent, mp.nint(exponent)) else exponent)


def root(x, degree):
    return (
        -mp.root(-x, int(degree)) if degree % 2 == 1 and x == -abs(x) else mp.root(x, int(degree))
    )


def entry(x, i, j=1):
    if not (1 <= i <= grid(x).rows and 1 <= j <= grid(x).cols):
        raise NoValue
    return grid(x)[int(i) - 1, int(j) - 1]


PLAIN = {
    Op.NEG: operator.neg,
    Op.MUL: lambda *factors: reduce(operator.mul, factors),
    Op.DIV: lambda top, bottom: top * (1 / bottom),
    Op.POW: power,
    Op.ROOT: root,
    Op.ENTRY: entry,
    Op.TUPLE: lambda *items: mp.matrix([items]),
    Op.MATRIX: lambda *rows: mp.matrix([entries(row) for row in rows]),
    Op.IDENTITY: lambda size: mp.eye(int(size)),
    Op.TRANSPOSE: lambda x: grid(x).T,
    Op.TRACE: lambda x: mp.fsum(grid(x)[i, i] for i in range(grid(x).rows)),
    Op.DET: determinant,
    Op.NORM: lambda x: mp.norm(entries(x)),
    Op.INNER: lambda x, y: mp.fdot(entries(x), entries(y)),
}
