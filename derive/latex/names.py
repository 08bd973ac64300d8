"""What the page has said about its letters, which settles how they are read."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Names:
    """Each set holds names as an `Expr` spells them; a family's ends in `_`, as its key does."""

    functions: frozenset[str] = frozenset()  # f, h_θ: a bracket after one is a call
    values: frozenset[str] = frozenset()  # x, x_, slope: never called, and never e, d, I, Γ or P
    indices: frozenset[str] = frozenset()  # letters that index, besides i j k l m n t
    whole: frozenset[str] = frozenset()  # Σ_12, Λ_n: one SYMBOL, though it looks like a MEMBER
    matrices: frozenset[str] = frozenset()  # and vectors: a prime on one transposes it
    vectors: frozenset[str] = frozenset()  # a dot between two is their inner product
    complex: frozenset[str] = frozenset()  # a bar or a star on one conjugates it
    imaginary: str = ""  # the letter that is the imaginary unit, if one is
    typed: bool = False  # plain text, not TeX: x^10 is one power, and pi is π
