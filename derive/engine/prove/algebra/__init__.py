"""Prove identities and signs of scalar expressions by normal form.

Handles: rational functions of exponentials, logarithms, radicals, trigonometric and special
functions, pieces, sums, products and linear operators; anything else is an atom.
Method: both sides become one fraction of polynomials in canonical atoms (`rules`), and a
difference that does not vanish at once gets a bounded number of further goals (`zero`).
Owes: the expression is defined. Every answer holds only where it is.
Misses: relations between atoms that no rule knows; derivatives and matrices must be lowered first.
"""

from derive.engine.prove.algebra.queries import Algebra

__all__ = ["Algebra"]
