"""Decide relations with integrals, antiderivatives, limits, evaluation bars and series.

Handles: see `indefinite`, `integrals`, `comparing`, `limits` and `series`.
Method: put in the values that can be found in this process, relate the integrals that remain,
and only then ask SymPy, whose answer counts once differentiation or an estimate agrees with it.
Owes: both sides are defined. Unknown functions are smooth.
Misses: integrals over regions and vectors; exchanging a limit with a sum or an integral.
"""

from derive.engine.prove.calculus.proving import concerns, prove
from derive.engine.prove.calculus.refuting import refute

__all__ = ["concerns", "prove", "refute"]
