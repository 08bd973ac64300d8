"""Inverses and determinants of polynomials in matrices.

Handles: products of square factors, numbers as factors, transposes and inverses; for the
    determinant of a sum also a common factor, an invertible term, and det(I + UV) = det(I + VU).
Method: split off what is multiplicative. What remains becomes a letter, or a number, in the least
    of its equivalent spellings; an inverse's letter is tied to its operand by two relations.
Owes: each inverse that is written exists, so its square factors have one too.
Misses: a sum that is a product only when factored, unless the factor starts or ends each term.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from operator import mul

from derive.engine.prove.lowering.build import Unsupported, determinant, inverse
from derive.engine.prove.lowering.polynomial import UNIT, Polynomial, Term, Word, spelling
from derive.engine.prove.lowering.rewriting import Rewriter, rank
from derive.expr.context import Shape
from derive.expr.tree import ONE, Expr, Op, multiply

MAX_SPELLINGS = 40  # of one determinant

Spelling = tuple[
    Polynomial, Polynomial, Expr
]  # a number, times the determinant of this, of this size


class Inverses:
    def __init__(self, rewriter: Rewriter) -> None:
        self.rewriter = rewriter
        self.shapes = rewriter.shapes
        self.of_letter: dict[Expr, Polynomial] = {}
        self._open: set[Expr] = set()  # inverses whose determinants are being worked out

    def branch(self) -> Inverses:
        other = Inverses(self.rewriter.branch())
        other.of_letter = dict(self.of_letter)
        return other

    def invert(self, matrix: Polynomial, size: Expr) -> Polynomial:
        if not matrix:
            raise Unsupported("zero has no inverse")
        if len(matrix.words) > 1:
            scale = _content(matrix)
            return scale.power(-1) * self._letter(matrix * scale.power(-1), size)
        (word,) = matrix.words
        factors = [self._factor(factor, size) for factor in self._square_factors(word, size)]
        return reduce(mul, reversed(factors), matrix.coefficient(word).power(-1))

    def _square_factors(self, word: Word, size: Expr) -> list[Word]:
        ends = [k + 1 for k, letter in enumerate(word) if self.shapes.of(letter).columns == size]
        return [word[start:end] for start, end in zip([0, *ends], ends, strict=False)]

    def _factor(self, word: Word, size: Expr) -> Polynomial:
        if len(word) == 1 and word[0] in self.of_letter:
            return self.of_letter[word[0]]
        return self._letter(Polynomial.of(word), size)

    def _letter(self, matrix: Polynomial, size: Expr) -> Polynomial:
        rewriter, shape = self.rewriter, Shape(size, size)
        flipped = rewriter.transpose(matrix)
        tree, other = matrix.tree(shape), flipped.tree(shape)
        if _brevity(other) < _brevity(tree):
            return rewriter.transpose(self._letter(flipped, size))
        letter = inverse(tree)
        result = Polynomial.of((letter,))
        if letter not in self.of_letter:
            if tree == other:
                rewriter.symmetric.add(letter)
            self.pair(matrix, result)
        return result

    def pair(self, first: Polynomial, second: Polynomial) -> None:
        """Record that two square matrices are each other's inverse."""
        transpose = self.rewriter.transpose
        for one, other in ((first, second), (second, first)):
            self.rewriter.relate(one * other - UNIT)
            for side, value in ((one, other), (transpose(one), transpose(other))):
                word = side.words[0]
                if len(word) == 1 and side.terms == {Term(word): 1}:
                    self.of_letter[word[0]] = value

    def determinant(self, matrix: Polynomial, size: Expr) -> Polynomial:
        if size == ONE or not matrix:
            return matrix
        if len(matrix.words) == 1:
            (word,) = matrix.words
            parts = (self._of_factor(factor, size) for factor in self._square_factors(word, size))
            return reduce(mul, parts, _to_the(matrix.coefficient(word), size))
        found: dict[Expr, Spelling] = {}
        pending = [(UNIT, matrix, size)]
        while pending and len(found) < MAX_SPELLINGS:
            scale, matrix, size = pending.pop(0)
            matrix = self.rewriter.reduce(matrix)
            if size == ONE or len(matrix.words) < 2:
                return scale * self.determinant(matrix, size)
            tree = matrix.tree(Shape(size, size))
            if tree not in found:
                found[tree] = scale, matrix, size
                pending += [(scale * s, m, n) for s, m, n in self._respellings(matrix, size)]
        least = min(found, key=lambda tree: (sum(map(len, found[tree][1].words)), _brevity(tree)))
        return found[least][0] * Polynomial.scalar(determinant(least))

    def _of_factor(self, word: Word, size: Expr) -> Polynomial:
        tree = min((multiply(word), multiply(self.rewriter.flip(word))), key=_brevity)
        if tree.op is Op.POW and tree.args[1] == -ONE and tree not in self._open:
            self._open.add(tree)
            found = self.determinant(self.of_letter[tree], size).power(-1)
            self._open.remove(tree)
            return found
        return Polynomial.scalar(determinant(tree))

    def _respellings(self, matrix: Polynomial, size: Expr) -> Iterator[Spelling]:
        yield UNIT, self.rewriter.transpose(matrix), size
        for word in matrix.words:
            scale = matrix.coefficient(word)
            if scale.terms != UNIT.terms and 0 not in self.rewriter.signs(scale.tree()):
                rest = matrix - scale * Polynomial.of(word)
                yield _to_the(scale, size), Polynomial.of(word) + rest * scale.power(-1), size
            if word and word[0] in self.of_letter:
                yield self._of_factor(word[:1], size), self.of_letter[word[0]] * matrix, size
        firsts = {word[0] for word in matrix.words if word}
        if len(firsts) != 1:
            return
        (first,) = firsts
        tails = Polynomial((Term(t.word[1:], t.scalars), weight) for t, weight in matrix if t.word)
        inner, constant = self.shapes.of(first).columns, matrix.coefficient(())
        if not constant and inner == size:
            yield self._of_factor((first,), size), tails, size
        elif constant and (inner == size or constant.terms == UNIT.terms):
            yield UNIT, constant + tails * Polynomial.of((first,)), inner


def _brevity(tree: Expr) -> tuple[int, str]:
    return len(spelling(tree)), spelling(tree)


def _content(matrix: Polynomial) -> Polynomial:
    """A factor of every term, which cannot be zero if their sum is invertible."""
    first = min(matrix.terms, key=lambda term: (rank(term.word), repr(term.scalars)))
    shared = tuple(p for p in first.scalars if all(p in term.scalars for term in matrix.terms))
    return Polynomial.of((), shared, matrix.terms[first])


def _to_the(scale: Polynomial, size: Expr) -> Polynomial:
    return UNIT if scale.terms == UNIT.terms else Polynomial.scalar(scale.tree() ** size)
