"""Scripts that stand before their letter: ⁿCᵣ, ᵗA, ₂F₁, or a frame of reference."""

from derive.latex import vocabulary as v
from derive.latex.grammar.tree import at
from derive.latex.tokens import Kind, Tokens, merged, spelled


def prescripted(tokens: Tokens, start: int) -> tuple[Tokens, int] | None:
    """What stands for the scripts that start here and their letter, and where they end."""
    token, scripts = tokens[start], {}
    is_first = not start or tokens[start - 1].mark in v.INFIX - {"*", "∗"}
    index = start + token.is_group("")
    if token.inside if token.is_group("") else not is_first:
        return None
    while at(tokens, index).mark in ("^", "_") and index + 2 < len(tokens):
        if spelled([tokens[index + 1]]):
            scripts[tokens[index].mark] = tokens[index + 1]
        index += 2
    letter = at(tokens, index)
    if not scripts or letter.kind not in (Kind.LETTER, Kind.WORD, Kind.TEXT):
        return None
    is_staggered = start > 1 and tokens[start - 2].mark in ("^", "_")  # a tensor's next index
    if not is_first and not token.gap and (is_staggered or "_" not in scripts):
        return None
    first, *others = scripts.values()
    if not others and letter.text == "C" and at(tokens, index + 1).mark == "_":
        chosen = at(tokens, index + 2)
        return [merged(Kind.COMMAND, "binom", token, chosen, [first], [chosen])], index + 3
    if spelled([*scripts.values()]) == "t" and "^" in scripts and letter.text.isupper():
        whole = merged(Kind.LETTER, letter.text, token, letter)
        return [whole, *(whole._replace(kind=Kind.MARK, text=mark) for mark in "^⊤")], index + 1
    written = tokens[start + token.is_group("") : index + 1]
    return [merged(Kind.OPAQUE, "", token, letter, written)], index + 1
