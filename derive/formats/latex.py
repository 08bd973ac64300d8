"""LaTeX documents."""

import re

from derive.formats.blocks import block_kind
from derive.formats.comments import comment
from derive.formats.definitions import DEFINITION_RULES, arguments, inside
from derive.formats.maths import Delimiters, ending
from derive.formats.scanner import Grammar, Match, Scanner, begin_item, drop, end_paragraph, keep
from derive.model.passage import Kind

_MATHS = Delimiters(is_latex=True)
_SECTIONS = ("part", "chapter", "section", "subsection", "subsubsection", "paragraph")
_NOT_TEXT = (
    r"(?:[vV]erbatim|BVerbatim|lstlisting|minted|alltt|comment|filecontents|Highlighting"
    r"|tikzpicture|tikzcd|picture|pspicture|asy|thebibliography|sage(?:block|silent)|pycode)\*?"
)
_VERB = r"\\(?:verb\*?|lstinline)([^\w\s{\[]).{0,500}?\1"
_URL = r"\\(?:url|href)\{[^{}\n]*+\}"
_PERCENT = re.compile(rf"{_VERB}|{_URL}|\\.|%(?P<comment>.*)")
_CONDITIONAL = re.compile(r"\\(?:(if(?!f\b|thenelse)[a-zA-Z@]*+)(?!\{)|(fi|else)\b|.)")
_BEGIN_DOCUMENT = re.compile(r"\\begin ?\{document\}")


def _not_text(scanner: Scanner, match: Match) -> int:
    close = scanner.find(re.compile(ending(match[1])), match.end())
    if close is None:
        scanner.never_closed(match.start(), match[0])
    return close.end() if close else match.end()


def _switched_off(scanner: Scanner, match: Match) -> int:
    depth = 1
    for token in _CONDITIONAL.finditer(scanner.text, match.end()):
        depth += bool(token[1]) - (token[2] == "fi")
        if depth == 0 or (depth == 1 and token[2] == "else"):
            return token.end()
    scanner.never_closed(match.start(), match[0], lost="what follows")
    return len(scanner.text)


def _file_name(match: Match) -> str:
    return "/".join(part.strip() for part in match.groups() if part).replace('"', "")


def _input(scanner: Scanner, match: Match) -> int:
    scanner.project.include(scanner, _file_name(match), match.start(), suffix=".tex")
    return scanner.jump(match.end())


def _input_macros(scanner: Scanner, match: Match) -> int:
    scanner.project.include_macros(scanner, _file_name(match), match.start(), suffix=".tex")
    return scanner.jump(match.end())


def _packages(scanner: Scanner, match: Match) -> int:
    suffix = ".cls" if "lass" in match["command"] else ".sty"
    for name in match["names"].split(","):
        scanner.project.include_macros(scanner, name.strip() + suffix, match.start(), suffix)
    return scanner.jump(match.end())


def _section(scanner: Scanner, match: Match) -> int:
    for title in arguments(scanner, match.end(), 1):
        scanner.heading(_TEXT, *inside(scanner, title), level=_SECTIONS.index(match[1]) + 1)
        return scanner.substitute("\n\n", title[1])
    return match.end()


def _after_arguments(scanner: Scanner, match: Match, count: int) -> int:
    spans = arguments(scanner, match.end(), count)
    return spans[-1][1] if spans else match.end()


def _begin(scanner: Scanner, match: Match) -> int:
    name, vocabulary = match[1], scanner.project.vocabulary
    if name in vocabulary.hidden:
        return _not_text(scanner, match)
    if name in vocabulary.displays:
        start = _after_arguments(scanner, match, vocabulary.displays[name])
        return _MATHS.enclosed(scanner, match, start, ending(name), Kind.DISPLAY)
    if block := vocabulary.theorems.get(name) or block_kind(name):
        scanner.begin(block, match.start())
    return match.end()


def _end(scanner: Scanner, match: Match) -> int:
    if match[1] in scanner.project.vocabulary.theorems or block_kind(match[1]):
        scanner.end(match.start())
    return match.end()


def _command(scanner: Scanner, match: Match) -> int:
    """A command in running text: the author's own may open a display, or hide its arguments."""
    vocabulary = scanner.project.vocabulary
    role = vocabulary.macros.get(match[0])
    if role is None:
        return match.end()
    end = _after_arguments(scanner, match, role.arity)
    if role.opens:
        closer = vocabulary.or_own_closers(r"\\end\{(?:equation|eqnarray|align)\*?\}")
        return _MATHS.enclosed(scanner, match, end, closer, Kind.DISPLAY)
    if not role.wraps:
        return end
    spans = arguments(scanner, match.end(), role.arity)
    if role.whole is None or role.whole >= len(spans):
        return _MATHS.emit(scanner, Kind.DISPLAY, match.start(), end, end)
    return _MATHS.emit(scanner, Kind.DISPLAY, *inside(scanner, spans[role.whole]), end)


def _ensure_maths(scanner: Scanner, match: Match) -> int:
    for span in arguments(scanner, match.end(), 1):
        return _MATHS.emit(scanner, Kind.INLINE, *inside(scanner, span), span[1])
    return match.end()


def _aside(scanner: Scanner, match: Match) -> int:
    for span in arguments(scanner, match.end(), 1):
        scanner.aside(_BODY, *inside(scanner, span))
    return max(scanner.position, match.end())


def _unspoken(scanner: Scanner, match: Match) -> int:
    """A command whose argument is no part of the sentence."""
    return _after_arguments(scanner, match, 2 if "mint" in match[0] else 1)


def _stop(scanner: Scanner, match: Match) -> int:
    return scanner.jump(len(scanner.text))


# A comment takes its line end with it, unless a paragraph ends there.
_COMMENT = (r"%(?P<comment>.*+)(?:\n(?![ \t]*+\n))?", comment)
_ESCAPED = r"\\[\\$%&#{}]"
_INPUT = (
    r"\\(?:input|include|subfile)(?:\s*+\{([^{}#\\]++)\}| ++([\w./-]++|\"[^\"\n]++\"))"
    r"|\\(?:sub)?(?:import|inputfrom|includefrom)\*?\{([^{}]*+)\}\{([^{}]++)\}"
)
_SHARED = [
    _COMMENT,
    (rf"\\begin ?\{{({_NOT_TEXT})\}}", _not_text),
    (r"\\iffalse\b|\\if ?0(?=\s)", _switched_off),
    (r"\\end ?\{document\}|^\\endinput\b", _stop),
    *DEFINITION_RULES,
]
_PREAMBLE = Grammar(
    *_SHARED,
    (_ESCAPED, drop),
    (_INPUT, _input_macros),
    (
        r"\\(?P<command>usepackage|RequirePackage|documentclass|LoadClass)\s*+"
        r"(?:\[[^\[\]]*+\]\s*+)?\{(?P<names>[^{}]*+)\}",
        _packages,
    ),
)
_TEXT = Grammar(
    (_VERB, drop),
    (r"\\\\(?:\[[^\[\]\n]*+\])?", drop),
    (_ESCAPED, keep),
    *_MATHS.rules,
    (r"\\(?:eq|auto|c|C)?ref\{[^{}]*+\}", keep),
    (_URL, drop),
    (
        r"\\(?:label|index|cite[a-z]*+|includegraphics|[vh]space|texttt|lstinline|mintinline"
        r"|sout)\b\*?",
        _unspoken,
    ),
    (r"\\(?:(?:sub)?caption|footnote(?:text)?|margin(?:par|note)|sidenote)\b\*?", _aside),
    (r"\\ensuremath\b", _ensure_maths),
    (r"\\item\b", begin_item),
    (r"\\par\b", end_paragraph),
    (r"\\begin\{math\}", _MATHS.until(ending("math"), Kind.INLINE)),
    (r"\\begin ?\{([^{}]++)\}", _begin),
    (r"\\end ?\{([^{}]++)\}", _end),
    (r"\\[A-Za-z]++", _command),
    (r"[{}~]|\\[ ,;!@/-]", drop),
)
_BODY = Grammar(
    *_SHARED,
    (_INPUT, _input),
    (rf"\\({'|'.join(_SECTIONS)})(?![A-Za-z])\*?", _section),
    *_TEXT.rules,
)


def _empty_comments(scanner: Scanner) -> None:
    """So that no delimiter or brace in a comment opens or closes anything."""

    def emptied(match: Match) -> str:
        if match["comment"] is None or re.search(rf"\\end\{{{_NOT_TEXT}\}}", match[0]):
            return match[0]  # in verbatim text, a percent sign starts no comment
        return "%".ljust(len(match[0]))

    scanner.text = _PERCENT.sub(emptied, scanner.written)


def scan_preamble(scanner: Scanner) -> None:
    """Take the definitions and directives before `\\begin{document}`, or in all of a style file."""
    _empty_comments(scanner)
    begin = scanner.find(_BEGIN_DOCUMENT, 0)
    _scan_definitions(scanner, begin.end() if begin else len(scanner.text))


def _scan_definitions(scanner: Scanner, end: int) -> None:
    scanner.scan(_PREAMBLE, end)
    scanner.passages = [passage for passage in scanner.finish() if passage.kind is not Kind.PROSE]


def scan(scanner: Scanner) -> None:
    _empty_comments(scanner)
    if begin := scanner.find(_BEGIN_DOCUMENT, 0):
        _scan_definitions(scanner, begin.end())
    scanner.scan(_BODY)
