"""Pair the brackets and bars that TeX leaves to the eye."""

from collections import Counter

from derive.latex import vocabulary as v
from derive.latex.grammar.choices import Choices
from derive.latex.tokens import (
    MAX_NESTING,
    TOO_DEEP,
    Kind,
    LimitError,
    ReadError,
    Token,
    Tokens,
    merged,
)

MAX_UNBALANCED = 3
_MAX_PLACES = 5  # where a missing bracket is tried
_OPENERS = {closer: opener for opener, closer in v.CLOSERS.items()}
_BRACKETS = v.CLOSERS.keys() | _OPENERS.keys()
BARS = ("|", "‖")


def pair_brackets(tokens: Tokens, choices: Choices) -> Tokens:
    if not any(token.text in _BRACKETS for token in tokens):
        return tokens
    flat = list(tokens)
    for _ in range(MAX_UNBALANCED + 1):
        paired = _paired(flat)
        if not isinstance(paired, int):
            return paired
        culprit = flat[paired]
        _mend(flat, paired, choices)
    raise ReadError(f"more than {MAX_UNBALANCED} brackets are unbalanced", culprit.start)


def _paired(tokens: Tokens) -> list[Token] | int:
    """The tokens in groups, or the index of a bracket that has no partner."""
    count = Counter(token.mark for token in tokens)
    output: list[Token] = []
    opened: list[tuple[int, int]] = []
    for index, token in enumerate(tokens):
        mark = token.mark
        if mark in v.CLOSERS:
            opened.append((index, len(output)))
            if len(opened) > MAX_NESTING:
                raise LimitError(TOO_DEEP, token.start)
        elif mark in _OPENERS:
            if not opened:
                return index
            place, start = opened.pop()
            opener, *inside = output[start:]
            if v.CLOSERS[opener.text] != mark and not any(t.mark == "," for t in inside):
                if count[opener.text] <= count[v.CLOSERS[opener.text]]:
                    return index
                if count[mark] <= count[_OPENERS[mark]]:
                    return place
            token = merged(Kind.GROUP, opener.text + mark, opener, token, inside)
            del output[start:]
        output.append(token)
    return opened[-1][0] if opened else output


def _mend(tokens: list[Token], index: int, choices: Choices) -> None:
    """Supply the partner: as far away as can be, else at the end of a term; or drop the bracket."""
    bracket = tokens[index]
    is_open = bracket.text in v.CLOSERS
    breaks = [at for at, token in enumerate(tokens) if token.mark in v.SIGNS or token.mark == "·"]
    if is_open:
        partner, places = (
            v.CLOSERS[bracket.text],
            [len(tokens), *(at for at in breaks if at > index + 1)],
        )
    else:
        partner, places = (
            _OPENERS[bracket.text],
            [0, *(at + 1 for at in breaks[::-1] if at < index)],
        )
    del places[_MAX_PLACES:]
    if index in (places[0], places[0] - 1):
        raise ReadError(f"this {bracket.text} encloses nothing", bracket.start)
    choices.note(f"a {bracket.text} has no matching {partner}")
    elsewhere = [f"the missing {partner} is taken to stand within the line"] * (len(places) - 1)
    answer = choices.pick("bracket", *elsewhere, f"the unmatched {bracket.text} is ignored")
    if answer == len(places):
        del tokens[index]
        return
    beside = tokens[places[answer] - is_open]
    offset = beside.end if is_open else beside.start
    tokens.insert(places[answer], Token(Kind.MARK, partner, offset, offset, call=beside.call))


def pair_bars(tokens: list[Token], choices: Choices) -> list[Token]:
    """A bar that is left over means "given", or evaluates. Scripts are already attached."""
    left = sum(token.mark in BARS for token in tokens)
    if not left:
        return tokens
    output: list[Token] = []
    opened: list[int] = []
    for index, token in enumerate(tokens):
        if token.mark in BARS:
            left -= 1
            before = output[-1] if output else None
            can_close = (
                before is not None
                and bool(opened)
                and output[opened[-1]].text == token.text
                and opened[-1] != len(output) - 1
                and before.mark not in v.INFIX
            )
            if can_close and not _opens_inner(tokens, index, left - len(opened), choices):
                start = opened.pop()
                output[start:] = [_between_bars(output[start], output[start + 1 :], token)]
                continue
            if not token.scripted:
                opened.append(len(output))
            if len(opened) > MAX_NESTING:
                raise LimitError(TOO_DEEP, token.start)
        output.append(token)
    return output


def _opens_inner(tokens: Tokens, index: int, spare: int, choices: Choices) -> bool:
    """Whether the second bar of |2|x| − 1| opens, where it could close as in |a|b|c|."""
    if spare < 1 or tokens[index].scripted or tokens[index + 1].mark in (*v.INFIX, *BARS):
        return False
    later = next(at for at in range(index + 1, len(tokens)) if tokens[at].mark in BARS)
    usual = later + 1 < len(tokens) and tokens[later + 1].mark in (*v.SIGNS, *BARS)
    usual = usual and tokens[later - 1].mark not in v.INFIX
    return choices.either("bars", usual, "the bars are read as nested", "the bars are read in turn")


def is_barred(tokens: Tokens) -> bool:
    """Whether this is one |x| and no more, so that further bars make a norm of it."""
    return len(tokens) == 1 and tokens[0].is_group("||") and not tokens[0].scripted


def _between_bars(opener: Token, inside: Tokens, closer: Token) -> Token:
    brackets = opener.text * 2
    if brackets == "||" and is_barred(inside):
        brackets, inside = "‖‖", inside[0].inside
    group = merged(Kind.GROUP, brackets, opener, closer, inside)
    base = closer.base and closer.base._replace(start=group.start)
    return group._replace(sub=closer.sub, sup=closer.sup, primes=closer.primes, base=base)
