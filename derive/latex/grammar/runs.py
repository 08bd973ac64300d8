"""Join runs of digits into numbers, and runs of letters into names where they are not products."""

import re
from collections.abc import Callable

from derive.latex.grammar import lexicon
from derive.latex.grammar.scope import Scope
from derive.latex.tokens import (
    MAX_DIGITS,
    SPACED,
    THIN,
    TIGHT,
    Kind,
    ReadError,
    Token,
    Tokens,
    merged,
    spelled,
)

_GROUPED = r"[1-9]\d{0,2}(?:%s\d{3}(?!\d))+(?:\.\d+)?"
_PLAIN = r"\d+(?:[.;]\d+)?(?:\.(?!\D))?|\.\d+"
# A comma in brackets parts a list, unless three zeros follow it. `;` stands for {,} and _ for \,
_OUTSIDE = re.compile(f"{_GROUPED % '[,;_]'}|\\d+,\\d+(?![\\d,])|{_PLAIN}")
_INSIDE = re.compile(f"{_GROUPED % '(?:[;_]|,(?=000))'}|{_PLAIN}")
_THOUSANDS = re.compile(_GROUPED % "[,;_]")
_EXPONENT = re.compile(r"[eE]([-+]?)(\d+)")

_KNOWN = (
    lexicon.PREFIXES
    | lexicon.ACRONYMS
    | lexicon.SHORT_WORDS
    | {name for name in (*lexicon.MOMENTS, *lexicon.MEASURES, "mod") if len(name) > 1}
)
_SURELY_WORD, _LONGEST_WORD = 7, 40  # letters
_EMBEDDED = re.compile("(?:arc)?(?:sin|cos|tan)h?|sec|csc|cot|log|ln|exp|sqrt")
_WORD = re.compile(r"(?=.*[aeiou])(?!.{0,3}d[r-z]$)[A-Z]?[a-z]{2,}(?:[A-Z][a-z]{2,})*")
_UNSPEAKABLE = re.compile(r"[^aeiouy]{5}|^[^aeiouys]{3}|^i[jkw]|[^aeiou][xzq]|[xzq][^aeiouptc]")


def number(tokens: Tokens, start: int, scope: Scope, listed: bool) -> tuple[Token, int]:
    """The number that starts here, and where it ends. `listed`: a comma may part items here."""
    text, ends = "", [start]
    for index in range(start, min(len(tokens), start + 2 * MAX_DIGITS)):
        token = tokens[index]
        character = ";" if token.mark == "{,}" else token.text
        if token.kind is not Kind.NUMBER and token.mark not in (".", ",", "{,}"):
            break
        if index > start and token.gap > (SPACED if text[-1] != "," else TIGHT):
            if token.gap != THIN:
                break
            text, ends = text + "_", [*ends, index]
        text += character
        ends.append(index + 1)
        if text[-4:].count(",") > 1:  # a list, not thousands
            break
    match = (_INSIDE if listed else _OUTSIDE).match(text)
    if match is None or match.end() > MAX_DIGITS:
        raise ReadError(f"not a number of at most {MAX_DIGITS} digits", tokens[start].start)
    separator = "" if _THOUSANDS.fullmatch(match[0]) else "."
    digits = re.sub("[,;_]", separator, match[0]).rstrip(".")
    end = ends[match.end()]
    value = merged(Kind.NUMBER, "0" * (digits[0] == ".") + digits, tokens[start], tokens[end - 1])
    return _scientific(value, tokens, end, scope)


def _scientific(value: Token, tokens: Tokens, start: int, scope: Scope) -> tuple[Token, int]:
    if start == len(tokens) or tokens[start].text not in ("e", "E") or tokens[start].gap:
        return value, start
    tail = tokens[start : run_end(tokens, start, lambda token: len(token.text) == 1)][:6]
    match = _EXPONENT.match("".join(token.text for token in tail))
    if match is None:
        return value, start
    usual = not match[1] or scope.names.typed or value.text == "1" or "." in value.text
    if not scope.choices.either("exponent", usual, "e starts an exponent", "e is Euler's number"):
        return value, start
    last = tail[match.end() - 1]
    exponent = [
        *tail[1 : match.start(2)],
        merged(Kind.NUMBER, match[2], tail[match.start(2)], last),
    ]
    power = merged(Kind.NUMBER, "10", tail[0], last)._replace(sup=exponent)
    return merged(Kind.COMMAND, "product", value, last, [value, power]), start + match.end()


def run_end(tokens: Tokens, start: int, belongs: Callable[[Token], bool]) -> int:
    end = start + 1
    while end < len(tokens) and tokens[end].gap == TIGHT and belongs(tokens[end]):
        end += 1
    return end


def _is_latin(token: Token) -> bool:
    return token.kind is Kind.LETTER and token.text.isascii()


def letters(tokens: Tokens, start: int, scope: Scope) -> tuple[Tokens, int]:
    """The names in the run of letters that starts here, and where it ends."""
    if not _is_latin(tokens[start]):
        return [tokens[start]], start + 1
    end = run_end(tokens, start, _is_latin)
    digits = run_end(tokens, end - 1, lambda token: token.kind is Kind.NUMBER)
    if digits == start + 1:
        return [tokens[start]], digits
    text = "".join(token.text for token in tokens[start:end])
    numbered = "".join(token.text for token in tokens[start:digits])
    is_label = len(text) == 1 and not _is_factor(text, tokens[digits : digits + 2], scope)
    if digits > end and (numbered in _KNOWN or is_label):
        return [_word(tokens[start:digits])], digits
    following = tokens[end] if end < len(tokens) else None
    return _names(tokens[start:end], text, following, scope), end


def _is_factor(letter: str, after: Tokens, scope: Scope) -> bool:
    """Whether the digits after a letter are a number, as in k2ᵏ and x0.5, and not as in x1²."""
    marks = spelled(after)
    return (
        letter in scope.bound or marks.startswith(".") or (marks.startswith("^") and marks != "^2")
    )


def _word(run: Tokens) -> Token:
    return merged(Kind.WORD, "".join(token.text for token in run), run[0], run[-1])


def _names(run: Tokens, text: str, following: Token | None, scope: Scope) -> Tokens:
    names = scope.names
    if not 1 < len(run) <= _LONGEST_WORD:
        return run
    if text in names.values or text in names.functions or text + "_" in names.values:
        return run if len(run) == 2 and text[0] == "d" else [_word(run)]
    is_called = following is not None and following.is_group("()", "[]")
    if text in lexicon.SPELT_LETTERS and (names.typed or len(text) > 3):
        spelt = "Γ" if text == "gamma" and is_called else lexicon.SPELT_LETTERS[text]
        return [merged(Kind.LETTER, spelt, run[0], run[-1])]
    if text in ("and", "or") and run[0].gap and following and following.gap:
        return [_word(run)]
    is_product = all(letter in names.values for letter in text)
    if text in _KNOWN and not is_product and (len(text) > 2 or is_called or text == "ln"):
        return [_word(run)]
    embedded = _EMBEDDED.search(text)
    is_word = bool(_WORD.fullmatch(text)) and not _are_neighbours(text) and not is_product
    if embedded and not (is_word and _is_name(text, embedded, is_called, scope)):
        before, after = embedded.span()
        rest = _names(run[after:], text[after:], following, scope) if text[after:] else ()
        return [*run[:before], _word(run[before:after]), *rest]
    if is_word and not embedded and (len(text) > 3 or is_called) and len(text) < _SURELY_WORD:
        usual = (len(text) > 3 or text[0].isupper()) and not _UNSPEAKABLE.search(text.lower())
        usual = usual and not set(text) <= scope.lone_letters
        notes = f"{text} is read as one name", f"{text} is read as a product"
        is_word = scope.choices.either("word", usual, *notes, about=text)
    return [_word(run)] if is_word and (len(text) > 3 or is_called) else run


def _are_neighbours(text: str) -> bool:
    """As the unknowns of one problem are: abcd, uvxy."""
    return ord(max(text)) - ord(min(text)) <= len(text)


def _is_name(text: str, function: re.Match[str], is_called: bool, scope: Scope) -> bool:
    """Whether the likes of `cost` and `logit` are words, unlike `cosx` and `asinh`."""
    before, after = text[: function.start()], text[function.end() :]
    if len(before) + len(after) > 2 and not re.fullmatch("[r-z]d[r-z]", after):
        return not _EMBEDDED.search(after)
    if after and (is_called or text == "cost") and not _EMBEDDED.search(after):
        usual = is_called or "t" not in scope.lone_letters
        notes = f"{text} is read as one name", f"{text} is read as {function[0]} {after}"
        return scope.choices.either("word", usual, *notes, about=text)
    return False
