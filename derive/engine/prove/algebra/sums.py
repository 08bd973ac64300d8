"""Finite sums.

Handles: linearity, renaming, swapping, shifting, splitting, deltas, triangles and sums of powers.
Method: each monomial of the body is summed alone. A range becomes a difference of ranges that
start at 1, nested sums become one sum over several indices, and those take a canonical order.
Owes: nothing. A range is only cut where it is known not to run backwards.
Misses: closed forms other than polynomial and geometric ones, which `zero` checks by induction.
"""

from collections.abc import Callable, Sequence

from flint import fmpq_poly

from derive.engine.prove.algebra.atom import Atom, Kind
from derive.engine.prove.algebra.conditions import has_sign
from derive.engine.prove.algebra.field import Domain, Dummy, Field
from derive.engine.prove.algebra.form import Form, Undefined
from derive.engine.prove.algebra.naming import ordered
from derive.engine.prove.algebra.powers import absolute
from derive.engine.prove.algebra.sign_sets import NONNEGATIVE
from derive.engine.prove.algebra.signs import is_nonnegative, signs
from derive.expr.tree import Expr, Op, function
from derive.model.budget import BudgetSpent

MAX_WRITTEN_OUT = 300
MAX_PEELED = 12
MAX_INDICES = 9


def integers(field: Field, low: Form, high: Form) -> Domain:
    ends = field.expression(low), field.expression(high)
    return Domain(Expr(Op.RANGE, ends), True, low, high)


def depends_on(*indices: Dummy) -> Callable[[Atom], bool]:
    names = {index.symbol.name for index in indices}
    return lambda atom: not names.isdisjoint(atom.free)


def total(field: Field, body: Form, index: Dummy, *, shift: bool = True) -> Form:
    name = index.symbol.name
    found = field.zero
    for outer, term in body.split(depends_on(index)):
        key = (term.key, name, shift)
        if key not in field.sums:
            field.sums[key] = _of_term(field, term, index, shift)
        found += outer * field.sums[key]
    return found


def _of_term(field: Field, term: Form, index: Dummy, shift: bool) -> Form:
    """Each rule fails with `Undefined` if it would evaluate the term at a pole."""
    shifted = _shifted if shift else None
    for rule in (_by_delta, _by_steps, _by_formula, _by_ratio, shifted, _from_one, _from_start):
        try:
            if rule and (found := rule(field, term, index)) is not None:
                return found
        except Undefined:
            continue
    return _flattened(field, term, [index])


def _resummed(field: Field, term: Form, index: Dummy, domain: Domain, value: Expr | None) -> Form:
    """Sum over another domain; `value` is the old index in terms of the new one, under its name."""
    name = index.symbol.name
    new = field.dummy(domain, term.free - {name} | (value.unknowns - {name} if value else set()))
    image = field.scope({name: new.symbol}).normal(value or index.symbol)
    return total(field, field.at(term, {name: field.expression(image)}), new, shift=False)


def _solutions(field: Field, form: Form, index: Dummy) -> tuple[int, Form] | None:
    """Read `form` as ±(index − root), where the root is an integer."""
    variable = field.root.normal(index.symbol)
    for direction in (1, -1):
        root = variable - form * direction
        if index.symbol.name not in root.free and root.is_integer:
            return direction, root
    return None


def _factors_of_kind(term: Form, kind: Kind) -> list[Atom]:
    return [a for a in term.atoms if a.kind is kind and a not in term.denominator.atoms]


def _by_delta(field: Field, term: Form, index: Dummy) -> Form | None:
    low, high = index.domain.low, index.domain.high
    for atom in _factors_of_kind(term, Kind.IS_ZERO):
        if low is None or high is None:
            other = _other_index(field, atom.args[0], index)
            if other:
                return field.at(term, {index.symbol.name: other.symbol})
        elif solution := _solutions(field, atom.args[0], index):
            root = solution[1]
            inside = has_sign(field, root - low, NONNEGATIVE)
            inside *= has_sign(field, high - root, NONNEGATIVE)
            return inside * field.at(term, {index.symbol.name: field.expression(root)})
    return None


def _other_index(field: Field, gap: Form, index: Dummy) -> Dummy | None:
    """In a set without order, only another index over it is known to be a member."""
    variable = field.root.normal(index.symbol)
    atom = (variable - gap).atom or (variable + gap).atom
    other = field.dummies.get(atom.name) if atom and atom.kind is Kind.SYMBOL else None
    return (
        other if other and other is not index and other.domain.expr == index.domain.expr else None
    )


def _by_steps(field: Field, term: Form, index: Dummy) -> Form | None:
    """A factor sign(index − c) cuts the range at c."""
    low, high = index.domain.low, index.domain.high
    if low is None or high is None:
        return None
    for atom in _factors_of_kind(term, Kind.SIGN):
        if solution := _solutions(field, atom.args[0], index):
            direction, cut = solution
            if is_nonnegative(field, cut - low + 1) and is_nonnegative(field, high - cut + 1):
                rest = term / atom.form
                above = _resummed(field, rest, index, integers(field, cut + 1, high), None)
                below = _resummed(field, rest, index, integers(field, low, cut - 1), None)
                return (above - below) * direction
    return None


def _by_formula(field: Field, term: Form, index: Dummy) -> Form | None:
    low, high, length = index.domain.low, index.domain.high, index.domain.length
    if low is None or high is None or length is None or not term.is_polynomial:
        return None
    if term.is_number:
        return (length + absolute(field, length)) / 2
    variable, (atom, *others) = field.root.normal(index.symbol), term.atoms
    if others or atom.kind not in (Kind.SYMBOL, Kind.LOG) or not is_nonnegative(field, length):
        return None
    if atom is variable.atom and (degree := term.degree(atom)) <= MAX_WRITTEN_OUT:
        antidifference = fmpq_poly.bernoulli_poly(degree + 1) / (degree + 1)
        coefficients = enumerate(antidifference.coeffs())
        return sum((((high + 1) ** k - low**k) * c for k, c in coefficients), field.zero)
    if term.atom and atom.kind is Kind.LOG and (solution := _solutions(field, atom.args[0], index)):
        first, last = low - solution[1], high - solution[1]
        if is_nonnegative(field, first - 1):
            top, bottom = (function("gamma", field.expression(end)) for end in (last + 1, first))
            return field.root.normal(function("log", top / bottom))
    return None


def _by_ratio(field: Field, term: Form, index: Dummy) -> Form | None:
    """A geometric sum, where the ratio is known to be neither 0 nor 1."""
    low, high, length = index.domain.low, index.domain.high, index.domain.length
    powers = all(atom.kind in (Kind.EXP, Kind.POWER) for atom in term.atoms)
    if low is None or high is None or length is None or not powers:
        return None
    name = index.symbol.name
    ratio = field.at(term, {name: index.symbol + 1}) / term
    if name in ratio.free or 0 in signs(field, ratio) | signs(field, ratio - 1):
        return None
    first, past = (field.at(term, {name: field.expression(end)}) for end in (low, high + 1))
    return (past - first) / (ratio - 1) if is_nonnegative(field, length) else None


def anchor(field: Field, term: Form, index: Dummy) -> tuple[int, Form] | None:
    """The subscript that a shift makes plain, as ±(index − root); the same whatever the shift."""
    variable = field.root.normal(index.symbol)
    subscripts = [
        (atom, place, argument)
        for atom in term.nested_atoms()
        if atom.kind is Kind.APPLIED
        for place, argument in enumerate(atom.args)
        if index.symbol.name in argument.free
    ]
    if all(argument.key == variable.key for _, _, argument in subscripts):
        return None
    found = [
        ((atom.name, place, -solution[0], -solution[1].offset, len(solution[1].top)), solution)
        for atom, place, argument in subscripts
        if (solution := _solutions(field, argument, index))
        and solution[1].free.isdisjoint(set(field.dummies) - term.free)
    ]
    direction, root = min(found, key=lambda pair: pair[0])[1] if found else (1, field.zero)
    return None if direction == 1 and root.is_zero else (direction, root)


def _shifted(field: Field, term: Form, index: Dummy) -> Form | None:
    low, high = index.domain.low, index.domain.high
    if low is None or high is None or (found := anchor(field, term, index)) is None:
        return None
    direction, root = found
    ends = (low - root, high - root) if direction == 1 else (root - high, root - low)
    value = field.expression(root) + index.symbol * direction
    return _resummed(field, term, index, integers(field, *ends), value)


def _from_one(field: Field, term: Form, index: Dummy) -> Form | None:
    return _from_origin(field, term, index, field.one)


def _from_start(field: Field, term: Form, index: Dummy) -> Form | None:
    """For a term with a pole below its range, such as 1/(k − 1)."""
    low = index.domain.low
    return _from_origin(field, term, index, low) if low is not None and low.is_number else None


def _from_origin(field: Field, term: Form, index: Dummy, origin: Form) -> Form | None:
    """A difference of sums from `origin` to ends with no constant term, and single terms."""
    low, high, length = index.domain.low, index.domain.high, index.domain.length
    if low is None or high is None or length is None:
        return None
    if high.atom and low.key == origin.key:
        return None
    if length.is_number and length.lead <= MAX_WRITTEN_OUT:
        return _written_out(field, term, index, low, int(length.lead.floor()))
    starts_there = (low - origin).is_zero
    if (starts_there and not high.offset) or not is_nonnegative(field, length):
        return None
    found = field.zero
    for end, direction in [(high, 1)] if starts_there else [(high, 1), (low - 1, -1)]:
        extra = int((end - origin + 1 if end.is_number else end).offset.floor())
        base = end - extra
        # An outer index as the lower end shows that the outer range is not empty.
        forward = is_nonnegative(field, base - origin + 1) or all(
            is_nonnegative(field, gap) for gap in (base - low + 1, low - origin)
        )
        if abs(extra) > MAX_PEELED or base.offset.q != 1 or not forward:
            return None
        start = base + (min(extra, 0) + 1)
        peeled = _written_out(field, term, index, start, abs(extra)) * (1 if extra > 0 else -1)
        rest = _resummed(field, term, index, integers(field, origin, base), None)
        found += (rest + peeled) * direction
    return found


def _written_out(field: Field, term: Form, index: Dummy, start: Form, count: int) -> Form:
    points = (field.expression(start + k) for k in range(count))
    terms = [field.at(term, {index.symbol.name: point}) for point in points]
    if not field.poles.isdisjoint(term.atoms) and any(each.is_zero for each in terms):
        raise Undefined  # the zero may have hidden a pole
    return sum(terms, field.zero)


def _flattened(field: Field, term: Form, indices: Sequence[Dummy]) -> Form:
    """Open the sums inside `term`, so that all its indices can be put in order together."""
    names = {index.symbol.name for index in indices}
    for atom in _factors_of_kind(term, Kind.SUM):
        if len(indices) + len(atom.bound) > MAX_INDICES:
            raise BudgetSpent(f"a sum has more than {MAX_INDICES} indices")
        if opened := _opened(field, atom, indices, term.free | names):
            body, inner = opened
            every = [*indices, *inner]
            body *= term / atom.form
            parts = body.split(depends_on(*every))
            return sum((outer * _joint(field, part, every) for outer, part in parts), field.zero)
    return ordered(field, term, indices)


def _opened(
    field: Field, atom: Atom, outer: Sequence[Dummy], taken: frozenset[str]
) -> tuple[Form, list[Dummy]] | None:
    """A sum's body under new indices; one that stops at an outer index gets that one's range."""
    stops = {index.symbol: index for index in outer}
    body, inner, values = field.one, [], {}
    for name in atom.bound:
        domain = field.dummies[name].domain
        stop = stops.get(domain.expr.args[1]) if domain.length is not None else None
        if stop and stop.domain.expr.args[:1] != domain.expr.args[:1]:
            return None
        if not stop and any(symbol.name in domain.expr.unknowns for symbol in stops):
            return None
        index = field.dummy(stop.domain if stop else domain, taken)
        if stop:
            body *= has_sign(field, field.root.normal(stop.symbol - index.symbol), NONNEGATIVE)
        taken |= {index.symbol.name}
        inner.append(index)
        values[name] = index.symbol
    return body * field.at(atom.args[0], values), inner


def _joint(field: Field, term: Form, indices: list[Dummy]) -> Form:
    """Sum unrelated indices apart, and first over an index that a delta or a formula removes."""
    linked = _linked(term, indices)
    if others := [index for index in indices if index not in linked]:
        parts = term.split(depends_on(*linked))
        products = (
            _joint(field, b, linked) * _joint(field, a / a.lead, others) * a.lead for a, b in parts
        )
        return sum(products, field.zero)
    if len(indices) == 1:
        return total(field, term, indices[0])
    for index in indices:
        name = index.symbol.name
        atoms = [atom for atom in term.atoms if name in atom.free]
        removable = term.is_polynomial and all(
            atom.kind is Kind.SYMBOL
            or (atom.kind is Kind.SIGN and _solutions(field, atom.args[0], index))
            for atom in atoms
        )
        deltas = (a for a in atoms if a.kind is Kind.IS_ZERO)
        if removable or any(_solutions(field, atom.args[0], index) for atom in deltas):
            reduced = total(field, term, index)
            if not any(atom.kind is Kind.SUM and atom not in term.atoms for atom in reduced.atoms):
                for other in indices:
                    reduced = reduced if other is index else total(field, reduced, other)
                return reduced
    return _flattened(field, term, indices)


def _linked(term: Form, indices: list[Dummy]) -> list[Dummy]:
    """The indices that the term's factors tie to the first."""
    ties = [term.denominator.free, *(atom.free for atom in term.atoms)]
    names = {index.symbol.name for index in indices}
    reached = {indices[0].symbol.name}
    for _ in indices:
        reached = reached.union(*(tie & names for tie in ties if tie & reached))
    return [index for index in indices if index.symbol.name in reached]
