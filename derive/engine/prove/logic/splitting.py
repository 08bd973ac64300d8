"""Split a case into simpler ones that cover it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from derive.engine.prove.logic.case import Case
from derive.engine.prove.logic.inversion import compared, monotone, roots, some_preimages
from derive.engine.prove.logic.literals import SIGNS, Literal, literal
from derive.engine.prove.logic.polynomials import (
    atoms,
    coefficients,
    contains,
    linear,
    pointwise,
    replace_value,
)
from derive.engine.prove.logic.setting import Setting
from derive.engine.prove.lowering.parts import random_keys
from derive.expr.context import Trait
from derive.expr.substitution import substitute
from derive.expr.tree import ZERO, Expr, Op

# Undoing a function must lighten an expression, or exp and log would undo each other for ever.
_WEIGHTS = {"abs": 1, "log": 4, "atan": 4, "asin": 4, "asinh": 4, "atanh": 4, "erfinv": 4}
_HEAVIEST = 5


@dataclass(frozen=True)
class Splitter:
    setting: Setting
    real: bool
    guessing: bool

    def split(self, case: Case) -> list[Case] | None:
        equations = [goal for goal in case.goals if goal.is_equation]
        others = [goal for goal in case.goals if not goal.is_equation]
        for method, goals in (
            (self._by_factors, equations),
            (self._by_linear_symbol, equations),
            (self._by_inverse, equations),
            (self._by_abs, equations),
            (self._by_any_atom, equations),
            (self._by_inverse, others),
            (self._by_abs, others),
        ):
            for goal in goals:
                if (parts := method(case, goal)) is not None:
                    return parts
        return None

    def _by_factors(self, case: Case, equation: Literal) -> list[Case] | None:
        (constant, _), *factors = self.setting.algebra.factors(equation.expr)
        if constant == ZERO:
            return [case.instead_of(equation)]
        if [power for _, power in factors] == [1]:
            return None
        vanishing = [f for f, power in factors if power > 0 and 0 in self.setting.algebra.signs(f)]
        return [case.instead_of(equation, literal(factor, "=")) for factor in vanishing]

    def _by_linear_symbol(self, case: Case, equation: Literal) -> list[Case] | None:
        symbols = [atom for atom in atoms(equation.expr) if atom.op is Op.SYMBOL]
        return self._solve(case, equation, symbols, max_degree=1)

    def _by_any_atom(self, case: Case, equation: Literal) -> list[Case] | None:
        unknown = [atom for atom in atoms(equation.expr) if atom.unknowns]
        return self._solve(case, equation, unknown, max_degree=None)

    def _solve(
        self, case: Case, equation: Literal, candidates: list[Expr], max_degree: int | None
    ) -> list[Case] | None:
        options = [
            (atom, found)
            for atom in candidates
            if not (self.guessing and _is_bound(atom, case))
            and (found := coefficients(equation.expr, atom))
            and 1 < len(found) <= (max_degree or len(found)) + 1
            and not any(contains(coefficient, atom) for coefficient in found)
        ]
        options.sort(key=lambda option: self._difficulty(*option))
        for atom, found in options:
            if (values := roots(found, self.real)) is None:
                continue
            leading, rest = found[-1], case.instead_of(equation)
            parts = [
                solved
                for value, conditions in values
                for solved in self._giving(
                    rest.knowing(literal(leading, "≠"), *conditions), atom, value
                )
            ]
            if 0 in self.setting.algebra.signs(leading):
                lower = equation.expr - leading * atom ** (len(found) - 1)
                parts.append(case.instead_of(equation, literal(leading, "="), literal(lower, "=")))
            return parts
        return None

    def _difficulty(self, atom: Expr, found: list[Expr]) -> tuple[bool | int, ...]:
        return (
            self.setting.context.has_trait(atom.key, Trait.INTEGER),
            len(found),
            atom.op is not Op.SYMBOL,
            0 in self.setting.algebra.signs(found[-1]),
            len(found[-1].unknowns),
        )

    def _giving(self, case: Case, atom: Expr, value: Expr) -> Iterator[Case]:
        if self.guessing and (angles := list(some_preimages(atom, value))):
            yield from (replace(case, goals=(angle, *case.goals)) for angle in angles)
            return
        if (signs := self.setting.algebra.signs(atom)) in SIGNS.values():
            case = case.knowing(Literal(atom, signs))
        is_random = bool(random_keys(atom - value, self.setting.context))

        def put(expr: Expr) -> Expr:
            if atom.op is not Op.SYMBOL or is_random or expr.has(Op.PROBABILITY, Op.OPERATOR):
                return replace_value(self.setting.algebra.simplified(expr), atom, value)
            return substitute(expr, {atom: value})

        yield replace(case.rewritten(put), solved=(*case.solved, (atom, value)))

    def _by_inverse(self, case: Case, goal: Literal) -> list[Case] | None:
        if not self.real:
            return None
        for atom in atoms(goal.expr):
            f = monotone(atom, lambda base: self.setting.algebra.signs(base) == SIGNS[">"])
            if f is None or not atom.unknowns or (parts := linear(goal.expr, atom)) is None:
                continue
            slope, rest = parts
            directions = self.setting.algebra.signs(slope)
            if directions not in (SIGNS[">"], SIGNS["<"]):
                continue
            value = -rest / slope
            frees_symbol = goal.is_equation and not atom.unknowns <= value.unknowns
            undone = self.setting.algebra.simplified(f.inner - f.inverse(value))
            if frees_symbol or _weight(undone) < _weight(goal.expr):
                signs = frozenset(sign * min(directions) for sign in goal.signs)
                return [case.instead_of(goal, *way) for way in compared(f, value, signs)]
        return None

    def _by_abs(self, case: Case, goal: Literal) -> list[Case] | None:
        bars = [n for n in pointwise(goal.expr) if n.op is Op.FUNCTION and n.name == "abs"]
        if not bars or not self.real:
            return None
        atom, inner = bars[-1], bars[-1].args[0]

        return [
            case.replacing(atom, inner).knowing(literal(inner, "≥")),
            case.replacing(atom, -inner).knowing(literal(inner, "<")),
        ]


def _is_bound(atom: Expr, case: Case) -> bool:
    """Whether it is the end of a sum, which a counterexample must leave a natural number."""
    sums = (n for goal in case.goals for n in goal.expr.walk() if n.op in (Op.SUM, Op.PRODUCT))
    return any(atom.key in node.args[2].unknowns for node in sums)


def _weight(expr: Expr) -> int:
    inside = {node for atom in atoms(expr) for node in _nested_atoms(atom)}
    return sum(_WEIGHTS.get(node.name, _HEAVIEST) for node in inside)


def _nested_atoms(atom: Expr) -> Iterator[Expr]:
    if atom.op in (Op.FUNCTION, Op.ROOT, Op.POW) and atom.unknowns:
        yield atom
        for arg in atom.args:
            for inner in atoms(arg):
                yield from _nested_atoms(inner)
