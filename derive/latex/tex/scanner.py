"""Cut text into TeX's tokens, in one pass. Every token is a MARK until it is typeset."""

import re
import unicodedata

from derive.latex.tokens import SPACED, TIGHT, Kind, Token

_TOKEN = re.compile(
    r"""
      (?P<blank> [\s\u200b-\u200d\u2060-\u2064\ufeff]+ | &nbsp;
        | (?: (?<!\d)% | %(?=[\r\n]) ) [^\r\n]* )  # after a digit, % is a percentage
    | (?P<raised> [⁰¹²³⁴-⁾ⁿⁱᵀᵃᵇᶜᵈᵉᶠᵍʰʲᵏˡᵐᵒᵖʳˢᵗᵘᵛʷˣʸᶻ]+ )
    | (?P<lowered> [₀-₎ₐ-ₜᵢ-ᵥⱼ]+ )
    | \\[A-Za-z@]+ | \\. | &(?:lt|gt|amp); | \#\#?\d
    | <?==?> | [<>:=]= | =: | (?<=\s)!= | -> | \*\* | \.\.\.+ | (?<=[\w,\ ])\.\.(?=[\w,\\]) | ···
    | . [\u0300-\u036f\u20d0-\u20ff]*
    """,
    re.VERBOSE | re.DOTALL,
)
# Typed working has no \text, so its words are tied to their number, or to each other, by these.
TIE, PER = "\u202f", "／"  # in the place of a space, and of a slash
_TIED = re.compile(
    rf"""
      (?<=[\d)%$€£½⅓⅔¼¾]) (?= [{TIE}{PER}]++ [(\w] )
        (?: [^\W\d_] | ['’⁻{TIE}{PER}] | -(?=[^\W\d_]{{3}}) | \^\d | (?<={TIE}) \([^()]*+\) )++
    | (?<![\w\\]) [^\W\d_]++ (?:['’]\w++)? (?:{TIE}++[\w'’]++)++
    """,
    re.VERBOSE,
)
# What Markdown and HTML make their authors write.
_ESCAPES = {"\\_": "_", "\\*": "*", "&lt;": "<", "&gt;": ">", "&amp;": "&"}


def scan(text: str, start: int = 0) -> list[Token]:
    """The tokens of `text`, which stands at `start` in its source."""
    if TIE not in text and PER not in text:
        return _scan(text, start)
    tokens, done = [], 0
    for words in _TIED.finditer(text):
        tokens += _scan(text[done : words.start()], start + done)
        said = re.sub(r"(?<=\w)\W*\(.*", "", words[0])  # a note adds nothing to a label
        said = said.replace(TIE, " ").replace(PER, "/")
        tokens.append(Token(Kind.TEXT, said, start + words.start(), start + words.end(), SPACED))
        done = words.end()
    return tokens + _scan(text[done:], start + done)


def _scan(text: str, start: int) -> list[Token]:
    tokens = []
    gap = TIGHT
    for match in _TOKEN.finditer(text):
        if match.lastgroup == "blank":
            gap = SPACED
            continue
        word, first = match[0], start + match.start()
        if match.lastgroup:
            tokens += _script("^" if match.lastgroup == "raised" else "_", word, first)
        else:
            tokens.append(Token(Kind.MARK, _ESCAPES.get(word, word), first, first + len(word), gap))
        gap = TIGHT
    return tokens


def _script(mark: str, characters: str, start: int) -> list[Token]:
    """x⁻¹ as x^{−1}."""
    end = start + len(characters)
    return [
        Token(Kind.MARK, mark, start, start),
        Token(Kind.MARK, "{", start, start),
        *(
            Token(Kind.MARK, unicodedata.normalize("NFKC", character), offset, offset + 1)
            for offset, character in enumerate(characters, start)
        ),
        Token(Kind.MARK, "}", end, end),
    ]
