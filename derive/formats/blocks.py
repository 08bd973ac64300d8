"""The kinds of block whose hypotheses end with them, under the names that authors give them."""

_SPELLINGS = {
    "theorem": "thm theo théorème theoreme teorema satz",
    "lemma": "lem lemme lema",
    "proposition": "prp prop property propriété",
    "corollary": "cor coro corollaire corolario korollar",
    "conjecture": "cnj conj",
    "claim": "fact",
    "assumption": "axiom hypothesis",
    "definition": "def defn dfn defi définition definición",
    "proof": "pf preuve démonstration demostración beweis",
    "example": "exm ex exmp exemple ejemplo beispiel",
    "exercise": "exr exer exercice ejercicio aufgabe",
    "problem": "prob question problème",
    "solution": "sol soln answer exsol lösung",
    "remark": "rem rmk remarque observation bemerkung",
    "algorithm": "alg algorithme",
    "aside": "figure figcaption caption footnote footnotes sidebar margin sidenote marginnote",
}
_KINDS = {name: kind for kind, others in _SPELLINGS.items() for name in (kind, *others.split())}


def block_kind(*names: str) -> str:
    """The kind that the first known name stands for, or ""."""
    return next(filter(None, (_KINDS.get(name.lower().rstrip("*")) for name in names)), "")
