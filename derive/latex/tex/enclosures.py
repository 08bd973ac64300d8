"""What is drawn round, over or under a part of a formula."""

from derive.latex import vocabulary as v
from derive.latex.tex.arguments import Input, bare, group_of, in_place
from derive.latex.tokens import Kind, Token, Tokens, has_mark, merged, spelled

_BRACKETS = {**dict.fromkeys(v.CLOSERS, 1), **dict.fromkeys(v.CLOSERS.values(), -1)}
_AS_ACCENTS = {
    mark: v.ACCENTS[name]
    for name, marks in {
        r"\dot": "· .",
        r"\ddot": "·· ..",
        r"\tilde": "∼",
        r"\vec": "→",
        r"\bar": "-",
        r"\hat": "∧",
        r"\mathring": "∘",
    }.items()
    for mark in marks.split()
}


def _has_terms(tokens: Tokens) -> bool:
    """Whether they make a sum by themselves, which what encloses them keeps together."""
    if not tokens or tokens[0].mark in v.INFIX - {"-"} or tokens[-1].mark in v.INFIX:
        return False
    depth, is_sum = 0, False
    for before, token in zip([tokens[0], *tokens], tokens, strict=False):
        depth += _BRACKETS.get(token.mark, 0)
        if depth < 0 or (not depth and token.mark in {*v.RELATIONS, *v.ARROWS, v.ROW, "&"}):
            return False
        is_sum |= not depth and token.mark in v.SIGNS and before.mark not in v.INFIX
    return is_sum and not depth and tokens[0].mark != "-"


def _enclosed(inside: Tokens, command: Token, stream: Input, is_script: bool) -> list[Token]:
    whole = merged(Kind.COMMAND, "product", command, stream.last, inside)
    is_raised = stream.next.text in ("^", "'") and len(inside) > 1
    is_struck_number = "cancel" in command.text and spelled(inside).isdigit()
    if _has_terms(inside) or is_struck_number:
        return [whole]
    if is_script or is_raised:
        return [whole._replace(kind=Kind.GROUP, text="")]
    return bare(inside, command, stream.last)


def boxed(command: Token, stream: Input) -> list[Token]:
    is_script = stream.before_last.text in ("^", "_")
    inside = stream.operand()
    if "cancel" in command.text and spelled(inside).isdigit() and stream.next.text in ("^", "_"):
        stream.pop()  # a number that is struck out has what is left of it written beside it
        return _replaced(inside, stream.operand(), command, stream)
    return _enclosed(inside, command, stream, is_script)


def cancel_to(command: Token, stream: Input) -> list[Token]:
    value = stream.operand()
    return _replaced(stream.operand(), value, command, stream)


def _replaced(inside: Tokens, value: Tokens, command: Token, stream: Input) -> list[Token]:
    """A sign that is struck out with its term still parts it from the term before."""
    sign = inside[:1] if has_mark(inside[:1], v.SIGNS) else ()
    struck = merged(Kind.COMMAND, "cancelto", command, stream.last, inside[len(sign) :], value)
    return [*bare(sign, command, stream.last), struck]


def brace(command: Token, stream: Input) -> list[Token]:
    """What is written under it is no part of the formula, but a formula beside it."""
    is_script = stream.before_last.text in ("^", "_")
    while stream.option() is not None:  # the thickness of a bracket
        pass
    inside = stream.operand()
    stream.take(r"\limits")
    if stream.take("_" if "under" in command.text else "^"):
        stream.braces.append((inside, stream.operand()))
    return _enclosed(inside, command, stream, is_script)


def stacked(command: Token, stream: Input) -> list[Token]:
    """Over a sign it is a remark, under an operator a subscript, and over a letter an accent."""
    note, base = stream.operand(), stream.operand()
    whole, is_under = merged(Kind.GROUP, "", command, stream.last), "under" in command.text
    if len(base) == 1 and base[0].mark in v.INFIX:
        return [in_place(base[0]._replace(sup=[*base[0].sup, *note]), command, stream.last)]
    if len(base) == 1 and base[0].is_group(""):
        base = list(base[0].inside)
    if not note or not base:
        return bare(base, command, stream.last)
    if base[0].kind in (Kind.WORD, Kind.TEXT) or base[0].mark in v.BIG_OPERATORS:
        script = command._replace(kind=Kind.MARK, text="_" if is_under else "^")
        return bare([*base, script, whole._replace(parts=(note,))], command, stream.last)
    if has_mark(base, v.RELATIONS) and has_mark(note, v.RELATIONS):  # two rows under a sum
        comma = command._replace(kind=Kind.MARK, text=v.ROW)
        return [whole._replace(parts=([*base, comma, *note],))]
    if len(base) == 1 and base[0].kind is Kind.LETTER and (mark := _AS_ACCENTS.get(spelled(note))):
        accent = v.UNDER_TILDE if is_under else mark
        return group_of(whole, [base[0]._replace(text=v.accented(base[0].text, accent))])
    # A size, or the standard error under an estimate, is no part of the formula.
    is_aside = has_mark(note, "×") or (base[0].kind is Kind.NUMBER and note[0].mark == "(")
    if is_aside or any(token.kind is Kind.TEXT or token.mark in v.RELATIONS for token in note):
        return _enclosed(base, command, stream, is_script=False)
    return [whole._replace(kind=Kind.UNKNOWN, text=command.text, parts=(note, base))]
