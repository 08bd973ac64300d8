"""Sum and integrate probabilities over all the values of a variable.

Handles: marginals, totals of 1, total probability and total expectation, and a mean written against
    its density, if the statement also writes it as an expectation.
Method: term by term, drop the variable from the one joint probability that mentions it.
Owes: the range holds every value. It does if it is left out, is all of ℝ, is named after the
    variable (𝒳 for x), or is stated to; and sums and integrals of a density may be swapped.
Misses: a range that the author knows to be whole, such as 1 to K, but does not state to be.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator

from derive.engine.prove.lowering.build import times
from derive.engine.prove.lowering.events import Joint, as_joint, measure_of
from derive.engine.prove.lowering.monomials import monomials, product
from derive.engine.prove.lowering.parts import random_keys
from derive.engine.prove.lowering.polynomial import Scalars, scaled
from derive.expr.context import Trait
from derive.expr.shapes import Shapes
from derive.expr.substitution import substitute
from derive.expr.tree import (
    INFINITY,
    REALS,
    UNSTATED,
    ZERO,
    Expr,
    Op,
    add,
    number,
    relation,
    symbol,
)

_EVERYTHING = (UNSTATED, REALS, Expr(Op.RANGE, (-INFINITY, INFINITY)))

_Rule = Callable[[Scalars, Joint, Expr, Expr], Expr | None]


class Marginals:
    def __init__(self, parts: Iterable[Expr], shapes: Shapes) -> None:
        self.shapes = shapes
        nodes = (node for part in parts for node in part.walk())
        self.means = sorted({node.name for node in nodes if node.op is Op.EXPECTATION})

    def rewrite(self, expr: Expr) -> Expr:
        if expr.op not in (Op.SUM, Op.INTEGRAL) or not any(map(as_joint, expr.walk())):
            return expr.with_args(map(self.rewrite, expr.args))
        binders = [expr]
        while (body := binders[-1].args[0]).op in (Op.SUM, Op.INTEGRAL):
            binders.append(body)
        names = {binder.args[1].key for binder in binders}
        is_tangled = len(names) < len(binders) or any(b.args[2].unknowns & names for b in binders)
        if is_tangled or not self.shapes.is_scalar(body):
            return expr.with_args(map(self.rewrite, expr.args))
        return add(
            times(number(weight), self._total(term.scalars, binders))
            for term, weight in monomials(self.rewrite(body), self.shapes)
        )

    def axioms(self, expr: Expr) -> Iterator[Expr]:
        """For an inequality: each probability in `expr` is not negative, and each has its total."""
        if as_joint(expr):
            yield relation(expr, "≥", ZERO)
        elif expr.op not in (Op.SUM, Op.INTEGRAL):
            yield from (fact for arg in expr.args for fact in self.axioms(arg))
        else:
            body, variable, domain = expr.args
            for fact in dict.fromkeys(self.axioms(body)):
                if variable.key not in fact.unknowns:
                    yield fact
                    continue
                yield Expr(Op.FORALL, (fact, variable, domain if expr.op is Op.SUM else UNSTATED))
                total = expr.with_args((fact.args[0], variable, domain))
                if fact.name == "≥" and not (value := self.rewrite(total)).has(expr.op):
                    yield relation(total, "=", value)

    def _total(self, factors: Scalars, binders: list[Expr]) -> Expr:
        for rule in (self._marginal, self._mean):
            for binder in binders:
                if (found := self._eliminated(factors, binder, rule)) is not None:
                    return self._total(found, [other for other in binders if other is not binder])
        result = product(factors)
        for binder in sorted(binders, key=lambda b: self._order(b, binders)):
            result = binder.with_args((result, *binder.args[1:]))
        return result

    def _order(self, binder: Expr, binders: list[Expr]) -> tuple[str, int]:
        is_whole = all(b.args[2] in _EVERYTHING for b in binders)
        return binder.args[1].name if is_whole else "", -binders.index(binder)

    def _eliminated(self, factors: Scalars, binder: Expr, rule: _Rule) -> Scalars | None:
        _, variable, domain = binder.args
        varying = tuple(power for power in factors if variable.key in power[0].unknowns)
        for factor, exponent in varying:
            joint = as_joint(factor)
            if joint is None or exponent < 1:
                continue
            labels = [label for label, value in joint.slots if value == variable]
            rest = joint._replace(slots=tuple(s for s in joint.slots if s[1] != variable))
            if (
                len(labels) != 1
                or variable.key in rest.expr.unknowns
                or variable in rest.parameters
            ):
                continue
            if self._is_whole(domain, variable, labels[0]) and labels[0][-1] not in "<≤":
                weighted = scaled(varying, ((factor, 1),), -1)
                found = rule(weighted, rest, symbol(labels[0]), variable)
                if found is not None:
                    kept = monomials(found, self.shapes)
                    return scaled(scaled(factors, varying, -1), next(iter(kept.terms)).scalars)
        return None

    def _is_whole(self, domain: Expr, variable: Expr, label: str) -> bool:
        if domain == symbol(f"range of {label}") or domain.name == f"range of {variable.name}":
            return True
        if domain in _EVERYTHING or (domain.op is Op.POW and domain.args[0] == REALS):
            return True
        if (
            domain.op is Op.SYMBOL
            and unicodedata.normalize("NFKC", domain.name).lower() == variable.name
        ):
            return True
        return relation(symbol(label), "∈", domain) in self.shapes.context.facts

    def _marginal(self, weighted: Scalars, rest: Joint, random: Expr, value: Expr) -> Expr | None:
        if not weighted:
            return rest.expr
        (mean, exponent), given = weighted[0], relation(random, "=", value)
        is_total = (
            (len(weighted), exponent, mean.op, mean.name) == (1, 1, Op.EXPECTATION, "")
            and mean.args[1:] == (given,)
            and value.key not in mean.args[0].unknowns
        )
        return mean.with_args(mean.args[:1]) if is_total and rest == ("", (), ()) else None

    def _mean(self, weighted: Scalars, rest: Joint, random: Expr, value: Expr) -> Expr | None:
        has_trait, body = self.shapes.context.has_trait, product(weighted)
        if not has_trait(random.key, Trait.RANDOM):
            random = symbol(random.name.upper())
        if rest.slots or not has_trait(random.key, Trait.RANDOM):
            return None
        if random_keys(body, self.shapes.context) - {value.key} or body.has(Op.EXPECTATION):
            return None
        for name in self.means:
            density = re.sub(rf"^{re.escape(random.name)}∼|\({re.escape(random.name)}\)$", "", name)
            if measure_of(density) == rest.measure:
                return Expr(Op.EXPECTATION, (substitute(body, {value: random}),), name)
        return None
