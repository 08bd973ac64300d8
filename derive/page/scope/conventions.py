"""Notation that needs no definition on the page, though the page may give it another."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from derive.expr.context import Definition
from derive.expr.tree import ONE, PI, TWO, UNSTATED, ZERO, Expr, Op, function, symbol
from derive.latex import read_formula
from derive.page.text.sentences import Maths

_X, _Y, _MEAN, _SPREAD, _I, _J = map(symbol, "xyμσij")
_RESERVED = re.compile(r"\s*(?:(?P<π>\\pi|π)|(?P<e>e)|(?P<δ_>(?:\\delta|δ)_\{\w,? ?\w\}))\s*")
_MEANING = (
    r"(?:polic(?:y|ies)|probabilit(?:y|ies)|proportion|prior|weight|coefficient|parameter|density"
    r"|distribution|prevalence|permutation|projection|profit|inflation|momentum|pressure|charge"
    r"|error|residual|eccentricity|energy|edge|element|vector|distance|gradient|displacement)s?\b"
)
_CALLED = re.compile(rf"\b{_MEANING},?$")
_SAID_TO_BE = re.compile(
    rf" ?(?:is|be|are|denotes?|represents?|for) (?:(?!of |in |to )[\w'-]+ ){{0,3}}{_MEANING}"
)


class Convention(NamedTuple):
    definition: Definition
    cue: str = ""  # it holds only in a document where this pattern occurs


def _call(name: str, *args: Expr) -> Expr:
    return Expr(Op.CALL, args, name)


def _named(head: Expr, body: Expr, cue: str = "") -> Convention:
    symbols = (node for node in head.walk() if node.op is Op.SYMBOL)
    return Convention(Definition(head, body, tuple(symbols)), cue)


def _normal(name: str) -> Iterator[Convention]:
    """Only where the last argument is plainly a variance, not a deviation or a precision."""
    for variance in (_SPREAD**2, ONE):
        bell = function("exp", -((_X - _MEAN) ** 2) / (TWO * variance))
        scale = Expr(Op.ROOT, (TWO * PI * variance, TWO))
        yield _named(_call(name, _X, _MEAN, variance), bell / scale)


_DENSITIES = {
    ("Bern", "Bernoulli", "Ber"): ("xp", r"p^x (1-p)^{1-x}"),
    ("Bin", "Binomial", "Binom"): ("xnp", r"\binom{n}{x} p^x (1-p)^{n-x}"),
    ("Poiss", "Poisson", "Pois"): ("xl", r"\frac{l^x \exp(-l)}{x!}"),
    ("Bet", "Beta"): ("xab", r"\frac{\Gamma(a+b)}{\Gamma(a)\Gamma(b)} x^{a-1} (1-x)^{b-1}"),
}


@cache
def _conventions() -> tuple[Convention, ...]:
    with_gamma = r"\\Gamma|Γ|"
    return (
        _named(Expr(Op.MEMBER, (_I, _J), "δ"), function("kronecker", _I, _J)),
        _named(_call("ψ", _X), function("digamma", _X), with_gamma + "(?i:digamma)"),
        _named(_call("B", _X, _Y), function("beta", _X, _Y), with_gamma + "(?i:beta function)"),
        _named(_call("sigmoid", _X), ONE / (ONE + function("exp", -_X))),
        _named(_call("logit", _X), function("log", _X / (ONE - _X))),
        *(_named(_call(name, _X), function("max", _X, ZERO)) for name in ("ReLU", "relu")),
        *_normal("𝒩"),
        *_normal("N"),
        *(
            _named(_call(name, *map(symbol, letters)), read_formula(density))
            for names, (letters, density) in _DENSITIES.items()
            for name in names
        ),
    )


def conventions_in(text: str) -> Iterator[Definition]:
    return (definition for definition, cue in _conventions() if re.search(cue, text))


def reassigned(maths: Maths) -> str | None:
    """The key of π, e or δᵢⱼ, where words make it something else: "the policy $π$"."""
    letter = _RESERVED.fullmatch(maths.passage.text)
    if letter and (_CALLED.search(maths.before) or _SAID_TO_BE.match(maths.after)):
        return letter.lastgroup
    return None


def divergence(node: Expr) -> Definition | None:
    """KL(p ‖ q), over whatever the page sums p over."""
    if "KL" not in node.name or [arg.op for arg in node.args] != [Op.PROBABILITY] * 2:
        return None
    first, second = node.args
    values = first.args[0].args
    if values != second.args[0].args or any(value.op is not Op.SYMBOL for value in values):
        return None
    body = first * function("log", first / second)
    for value in values:
        body = Expr(Op.SUM, (body, value, UNSTATED))
    return Definition(node, body)
