"""All that the provers take from evaluation; `lint-imports` lets nothing else through.

A proof may rest on the first three, and the cross-check cannot catch a fault in those:
- `literal` reads a number's digits;
- `enclose` gives the sign, the floor or the vanishing of a constant;
- `estimate_agrees` confirms a value that SymPy suggests.

A fault in the others can only lose a proof. `approximate` and `Samples` guide a search, whose
result is then proved; `examine` certifies counterexamples; `precision` is flint's setting.
"""

from derive.engine.evaluate import Samples, approximate, enclose, estimate_agrees, examine
from derive.engine.evaluate.scalars import literal, precision

__all__ = [
    "Samples",
    "approximate",
    "enclose",
    "estimate_agrees",
    "examine",
    "literal",
    "precision",
]
