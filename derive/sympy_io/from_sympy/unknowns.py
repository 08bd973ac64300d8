"""Name the unknowns of SymPy expressions, and keep what SymPy knows about each."""

import re
import unicodedata
from collections.abc import Callable, Hashable, Mapping
from functools import lru_cache
from itertools import islice

import sympy

from derive.expr.context import SCALAR, Declaration, Definition, Shape, Trait
from derive.expr.tree import ONE, TWO, UNSTATED, ZERO, Expr, Op, function, relation, symbol

Assumptions = Mapping[str, bool | None]

_GREEK = re.compile(
    r"(?i)(?<![a-z])\\?(alpha|beta|gamma|delta|epsilon|zeta|eta|theta|iota|kappa|lamb?da|mu|nu|xi"
    r"|pi|rho|sigma|tau|upsilon|phi|chi|psi|omega)(?![a-z])"
)

# What each of SymPy's assumptions says of x. In a group, the first that applies implies the rest.
SIGNS: dict[str, Callable[[Expr], Expr]] = {
    "zero": lambda x: relation(x, "=", ZERO),
    "positive": lambda x: relation(x, ">", ZERO),
    "negative": lambda x: relation(x, "<", ZERO),
    "nonnegative": lambda x: relation(x, "≥", ZERO),
    "nonpositive": lambda x: relation(x, "≤", ZERO),
    "nonzero": lambda x: relation(x, "≠", ZERO),
}
KINDS: dict[str, Callable[[Expr], Expr]] = {
    "even": lambda x: relation(function("mod", x, TWO), "=", ZERO),
    "odd": lambda x: relation(function("mod", x, TWO), "=", ONE),
    "noninteger": lambda x: relation(function("floor", x), "≠", x),
    "imaginary": lambda x: relation(function("re", x), "=", ZERO),
    "nonreal": lambda x: relation(function("im", x), "≠", ZERO),
}
RATIONALS = Expr(Op.CONSTANT, name="ℚ")
# Ignoring one of these could give a counterexample that the user has ruled out.
_REFUSED = ("prime", "composite", "irrational", "transcendental", "infinite")

Claim = Callable[[Expr], Expr]


class NotSupported(TypeError):
    """The input is not SymPy, or is a part of SymPy that has no counterpart here."""


class Unknowns:
    """Two SymPy objects that are distinct get distinct names, even if they print alike."""

    def __init__(self, *, any_distribution: bool = False) -> None:
        self.any_distribution = any_distribution  # take a normal variable as merely random
        self.declarations: dict[str, Declaration] = {}
        self.definitions: list[Definition] = []
        self.facts: dict[Expr, None] = {}  # an ordered set
        self.distributed = False  # some random symbol was seen to have a distribution
        self.parameters: set[str] = set()  # the keys that those distributions depend on
        self.keys: set[str] = set()
        self.read: dict[Hashable, Expr] = {}  # every SymPy node so far
        self._names: dict[tuple[Op, Hashable], str] = {}

    def symbol(self, owner: Hashable, name: str, said: Assumptions, shape: Shape = SCALAR) -> Expr:
        # A trailing ′ would make this a renamed copy of another symbol, with that one's shape.
        return self._unknown(owner, Expr(Op.SYMBOL, (), name.replace("′", "'")), said, shape)

    def member(
        self,
        owner: Hashable,
        name: str,
        said: Assumptions,
        indices: tuple[Expr, ...],
        shape: Shape = SCALAR,
    ) -> Expr:
        return self._unknown(owner, Expr(Op.MEMBER, indices, name), said, shape)

    def call(self, owner: Hashable, name: str, said: Assumptions, args: tuple[Expr, ...]) -> Expr:
        # A trailing ' would make this the derivative of another function.
        return self._unknown(owner, Expr(Op.CALL, args, name.replace("'", "′")), said, SCALAR)

    def abbreviation(self, body: Expr, parameter: Expr) -> Expr:
        """A call of a new function, which is defined as `body`."""
        head = self.call((body, parameter), "φ", {}, (parameter,))
        self.definitions.append(Definition(head, body, (parameter,)))
        return head

    def _unknown(self, owner: Hashable, wanted: Expr, said: Assumptions, shape: Shape) -> Expr:
        name = self._names.get((wanted.op, owner))
        if name is not None:
            return Expr(wanted.op, wanted.args, name)
        unknown = self._unused(Expr(wanted.op, wanted.args, _spelt(wanted.name)), shape)
        self._names[wanted.op, owner] = unknown.name
        traits, claims = _meaning(unknown.name, tuple(said.items()))
        if traits or shape != SCALAR:
            self.declarations[unknown.key] = Declaration(shape, traits, len(unknown.args) or 1)
        self.facts |= dict.fromkeys(_facts(unknown, claims))
        return unknown

    def _unused(self, unknown: Expr, shape: Shape) -> Expr:
        # xᵢ is an entry of a vector x, so a vector and a family may not share a name.
        vector = unknown.op is Op.SYMBOL and shape != SCALAR
        prime = "'" if unknown.op is Op.SYMBOL else "′"
        while self.keys & (keys := {unknown.key, unknown.key + "_" * vector}):
            stem = unknown.name.removesuffix("^")
            unknown = Expr(unknown.op, unknown.args, stem + prime + unknown.name[len(stem) :])
        self.keys |= keys
        return unknown


@lru_cache(maxsize=1024)
def _spelt(name: str) -> str:
    def letter(word: re.Match[str]) -> str:
        case = "CAPITAL" if word[1][0].isupper() else "SMALL"
        return unicodedata.lookup(f"GREEK {case} LETTER {word[1].upper().replace('MB', 'M')}")

    return _GREEK.sub(letter, name)


def _completed(said: Assumptions) -> Assumptions:
    """What is not said to be complex is real, so `positive=False` means at most 0."""
    if said.get("real") is False:
        return {**said, "complex": True, "nonreal": True}
    if said.get("complex") or said.keys() <= {"commutative", "random"}:
        return said
    known: Assumptions = sympy.Symbol("x", **said, real=True).assumptions0
    return known


def _traits(name: str, said: Assumptions) -> frozenset[Trait]:
    if said.get("commutative") is False:
        raise NotSupported(f"{name} does not commute: make it a MatrixSymbol")
    for word in filter(said.get, _REFUSED):
        raise NotSupported(f"the assumption that {name} is {word} is not supported")
    traits = {
        Trait.INTEGER: said.get("integer"),
        Trait.COMPLEX: said.get("complex") and not said.get("real"),
        Trait.RANDOM: said.get("random"),
    }
    return frozenset(trait for trait, has in traits.items() if has)


@lru_cache(maxsize=1024)
def _meaning(
    name: str, stated: tuple[tuple[str, bool], ...]
) -> tuple[frozenset[Trait], list[Claim]]:
    said = _completed(dict(stated))
    said = {**said, "nonzero": said.get("zero") is False}
    words = [word for group in (SIGNS, KINDS) for word in islice(filter(said.get, group), 1)]
    claims = [(SIGNS | KINDS)[word] for word in words]
    if said.get("rational") and not said.get("integer"):
        claims.append(lambda x: relation(x, "∈", RATIONALS))
    return _traits(name, said), claims


def _facts(unknown: Expr, claims: list[Claim]) -> list[Expr]:
    if not claims:
        return []
    anywhere = [symbol("k" + "′" * position) for position in range(len(unknown.args))]
    facts = [claim(unknown.with_args(anywhere)) for claim in claims]
    for index in anywhere:
        facts = [Expr(Op.FORALL, (fact, index, UNSTATED)) for fact in facts]
    return facts
