"""Plain text: delimited maths, and formulas that are simply typed on a line or in a sentence."""

import re
from collections.abc import Iterator
from dataclasses import replace

from derive.formats.comments import HTML_COMMENT, comment
from derive.formats.definitions import DEFINITION_RULES
from derive.formats.maths import Delimiters
from derive.formats.scanner import Grammar, Match, Scanner, keep
from derive.model.passage import Kind, Passage

_GRAMMAR = Grammar(
    HTML_COMMENT,
    (r"(?:^[ \t]*+|(?:[#%]|//)[ \t]*+)(?P<comment>derive:.*)", comment),
    (r"\\[\\$]", keep),
    *Delimiters().rules,
    *DEFINITION_RULES,
)

_RELATION = re.compile(r"[=<>≤≥≠≈]|\\(?:[lg]eq?|neq?|approx)\b")
_CODE = re.compile(
    r"[=+*/-]=|->|<-|<<|>>|[\"`@#&$;]|://|\w\.[A-Za-z]|</|<[A-Za-z]+>|\w=(?!\d++\b)\w{8}"
)
_OPERATORS = "=<>≤≥≠≈⇒⇔+-−*/^·×÷"
_FUNCTIONS = r"(?:arc)?(?:sin|cos|tan|cot|sec|csc)h?|log|ln|exp|sqrt|abs|det|max|min|pi"
_WORD = re.compile(rf"(?<![\\\w{{])(?!(?:{_FUNCTIONS}|d[a-z])\b)[^\W\d_]{{2,}}+(?![(_^\d])")
# A formula goes on over a line end that has an operator on either side, unless that starts a list.
_LINE = re.compile(
    r"(?:.+?(?:(?<=[^\n=*-][+−*/·×=-])[ \t]*+\n"
    r"|\n(?![*+] .*=)(?=[ \t]*+[+−*/·×-](?![^\n]*?(?<![\\\w])[^\W\d_]{2,}+ [^\W\d_]))))*+.*"
)
# Beside these, the symbols are only part of what is said: "half of 10 = 5", "1/2 = 50 percent".
_SPOKEN_OPERATOR = re.compile(
    r"(?i)of|times|plus|minus|over|by|divided|multiplied|squared|cubed|mod|modulo|percent|per"
    r"|twice|half|root|hundred|thousand|million|billion|degrees|base"
)


def _is_word(token: str) -> bool:
    return token in ("a", "A", "I") or bool(_WORD.search(token))


def _joined(left: str, right: str) -> bool:
    """Whether two neighbouring tokens belong to one formula."""
    if right[0] in _OPERATORS or left[-1] in _OPERATORS:
        return left[-1] not in ".,:"
    if left.startswith("\\") and right in ("a", "A", "I"):
        return True
    return left[-1] not in ".,:?" and not (_is_word(left) or _is_word(right))


def _runs(tokens: list[Match]) -> Iterator[tuple[int, int]]:
    """The longest stretches of tokens that could each be one formula."""
    first = depth = 0
    for number, token in enumerate(tokens):
        depth += sum(map(token[0].count, "([{")) - sum(map(token[0].count, ")]}"))
        following = tokens[number + 1][0] if number + 1 < len(tokens) else ""
        in_arguments = depth > 0 and token[0].endswith(",") and not _WORD.search(following)
        if not following or not (in_arguments or _joined(token[0], following)):
            yield first, number + 1
            first, depth = number + 1, 0


def _trimmed(line: str, start: int, end: int) -> tuple[int, int]:
    """Without the sentence's own punctuation and brackets."""
    end = start + len(line[start:end].rstrip(".,:?"))
    excess = line.count("(", start, end) - line.count(")", start, end)
    if excess > 0 and line[start] == "(":
        start += 1
    elif excess < 0 and line[end - 1] == ")":
        end -= 1
    return start, end


def _stands_alone(formula: str, before: str, after: str) -> bool:
    """Whether a relation within a sentence says all that the sentence says of its sides."""
    left = _RELATION.split(formula, maxsplit=1)[0].strip()
    if not left or formula[-1] in _OPERATORS or _WORD.search(formula) or left[0] in "+*/^":
        return False
    is_name = len(left) == 1 and left.isalpha()
    is_numbered_thing = left.replace(".", "").isdigit() and len(_RELATION.findall(formula)) == 1
    spoken = any(_SPOKEN_OPERATOR.fullmatch(word.strip(".,")) for word in (before, after))
    return is_name or not (is_numbered_thing or spoken)


def _formulas(line: str, is_whole: bool) -> Iterator[tuple[Kind, int, int]]:
    tokens = list(re.finditer(r"\S+", line))
    if tokens and re.fullmatch(r"[*•]|\(?\d+[.)]", tokens[0][0]):
        del tokens[0]  # a list's marker
    if (
        len(tokens) > 2
        and re.fullmatch(r"\(\d+\)", tokens[-1][0])
        and line[tokens[-1].start() - 2].isspace()
    ):
        del tokens[-1]  # an equation's number
    for first, last in _runs(tokens):
        start, end = tokens[first].start(), tokens[last - 1].end()
        run = line[start:end]
        if not _RELATION.search(run) or _CODE.search(run) or not re.search(r"\w", run):
            continue
        if run.startswith((">", "- ")) or (run[0] == run[-1] == "="):
            continue  # a quotation, a title, or a dash that may be a list's or a minus sign
        if is_whole and last - first == len(tokens):
            yield Kind.DISPLAY, start, end
            continue
        start, end = _trimmed(line, start, end)
        before = tokens[first - 1][0] if first else ""
        after = tokens[last][0] if last < len(tokens) else ""
        if _stands_alone(line[start:end], before, after):
            yield Kind.INLINE, start, end


def _with_typed_formulas(prose: Passage, text: str) -> Iterator[Passage]:
    def part(kind: Kind, start: int, end: int) -> Passage:
        return replace(prose, kind=kind, text=prose.text[start:end], start=prose.start + start)

    done = 0
    for line in _LINE.finditer(prose.text):
        if not _RELATION.search(line[0]):
            continue
        first, last = prose.start + line.start(), prose.start + line.end()
        is_whole = text[first - 1 : first] in "\n" and text[last : last + 1] in "\n"
        for kind, start, end in _formulas(line[0], is_whole):
            if done < line.start() + start:
                yield part(Kind.PROSE, done, line.start() + start)
            done = line.start() + end
            yield part(kind, line.start() + start, done)
    if done < len(prose.text):
        yield part(Kind.PROSE, done, len(prose.text))


def scan(scanner: Scanner) -> None:
    scanner.scan(_GRAMMAR)
    scanner.passages = [
        part
        for passage in scanner.finish()
        for part in (
            _with_typed_formulas(passage, scanner.text) if passage.kind is Kind.PROSE else [passage]
        )
    ]
