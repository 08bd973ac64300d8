"""LaTeX documents."""

import re

from derive.formats.blocks import block_kind
from derive.formats.comments import comment
from derive.formats.definitions import DEFINITION_RULES, arguments, inside
from derive.formats.maths import Delimiters, ending
from derive.formats.scanner import (
    Grammar,
    Match,
    Scanner,
    begin_item,
    drop,
    end_paragraph,
    keep,
)
from derive.model.passage import Kind, Passage

_MATHS = Delimiters(is_latex=True)
SECTIONS = ("part", "chapter", "section", "subsection", "subsubsection", "paragraph")
_NOT_TEXT = (
    r"(?:[vV]erbatim|BVerbatim|lstlisting|minted|alltt|comment|filecontents|Highlighting"
    r"|tikzpicture|tikzcd|picture|pspicture|asy|thebibliography|sage(?:block|silent)|pycode)\*?"
)
# A project's own copy of one of these is not read: we know it better than we could follow it.
_BUILT_IN = (
    "amsmath",
    "amssymb",
    "amsthm",
    "mathtools",
    "siunitx",
    "bm",
    "braket",
    "cancel",
    "xcolor",
)
_CHANGES_MEANINGS = ("physics", "chemformula")
_MAX_BRANCH = 10_000  # characters, of a conditional among definitions
_VERB = r"\\(?:verb\*?|lstinline)([^\w\s{\[]).{0,500}?\1"
_URL = r"\\(?:url|href)\{[^{}\n]*+\}"
_PERCENT = re.compile(rf"{_VERB}|{_URL}|\\.|%(?P<comment>.*)")
_CONDITIONAL = re.compile(r"\\(?:(if(?!f\b|thenelse)[a-zA-Z@]*+)(?!\{)|(fi|else)\b|.)")
_BEFORE_ARGUMENT = re.compile(r"(?:\\[A-Za-z@]++\*?|[}\]>])[ %]*+\n?[ \t]*+\Z")
_BEGIN_DOCUMENT = re.compile(r"\\begin ?\{document\}")


def _not_text(scanner: Scanner, match: Match) -> int:
    close = scanner.find(re.compile(ending(match[1])), match.end())
    if close is None:
        scanner.never_closed(match.start(), match[0])
    return close.end() if close else match.end()


def _branch_end(scanner: Scanner, start: int, limit: int) -> int | None:
    """Just past the \\else or \\fi of the conditional that is open at `start`."""
    depth = 1
    for token in _CONDITIONAL.finditer(scanner.text, start, limit):
        depth += bool(token[1]) - (token[2] == "fi")
        if depth == 0 or (depth == 1 and token[2] == "else"):
            return token.end()
    return None


def _switched_off(scanner: Scanner, match: Match) -> int:
    if end := _branch_end(scanner, match.end(), len(scanner.text)):
        return end
    scanner.never_closed(match.start(), match[0], lost="what follows")
    return len(scanner.text)


def _new_flag(scanner: Scanner, match: Match) -> int:
    scanner.project.vocabulary.flags[match[1]] = False
    return match.end()


def _set_flag(scanner: Scanner, match: Match) -> int:
    if match[1] in (flags := scanner.project.vocabulary.flags):
        flags[match[1]] = match[2] == "true"
    return match.end()


def _flagged(scanner: Scanner, match: Match) -> int:
    """Of the definitions under a flag, only those in the branch that TeX takes count."""
    flag = scanner.project.vocabulary.flags.get(match[1], match[1] == "true" or None)
    end = None if flag is None else _branch_end(scanner, match.end(), match.end() + _MAX_BRANCH)
    if end and flag and scanner.text.endswith(r"\else", 0, end):
        scanner.groups.untaken.add(end)
    return end if end and not flag else match.end()


def _else(scanner: Scanner, match: Match) -> int:
    is_untaken = match.end() in scanner.groups.untaken
    return _switched_off(scanner, match) if is_untaken else match.end()


def _open_group(scanner: Scanner, match: Match) -> int:
    """Braces that follow a command or its argument are an argument, and no group."""
    start = max(match.start() - 40, scanner.groups.after_definition)
    is_argument = _BEFORE_ARGUMENT.search(scanner.text, start, match.start())
    if match[0] != "{":
        scanner.groups.open.append(match[0][-5:])
    elif not is_argument and (end := scanner.group_end(match.start())):
        scanner.groups.open.append(end)
    return match.end()


def _close_group(scanner: Scanner, match: Match, closer: str | int = "") -> int:
    closer = closer or (match.end() if match[0] == "}" else match[0][-5:])
    for _ in range(scanner.groups.close(closer)):
        scanner.emit(Kind.MACROS, r"\endgroup", match.start())
    return match.end()


def _file_name(match: Match) -> str:
    return "/".join(part.strip(' "') for part in match.groups() if part).replace('"', "")


def _input(scanner: Scanner, match: Match) -> int:
    scanner.project.include(scanner, _file_name(match), match.start(), suffix=".tex")
    return scanner.jump(match.end())


def _input_macros(scanner: Scanner, match: Match) -> int:
    scanner.project.include_macros(scanner, _file_name(match), match.start(), suffix=".tex")
    return scanner.jump(match.end())


def _packages(scanner: Scanner, match: Match) -> int:
    suffix = ".cls" if "lass" in match["command"] else ".sty"
    for name in map(str.strip, match["names"].split(",")):
        if name in _CHANGES_MEANINGS:
            scanner.emit(Kind.MACROS, rf"\usepackage{{{name}}}", match.start())
        elif name not in _BUILT_IN:
            scanner.project.include_macros(scanner, name + suffix, match.start(), suffix)
    return scanner.jump(match.end())


def _section(scanner: Scanner, match: Match) -> int:
    for title in arguments(scanner, match.end(), 1):
        scanner.heading(_TEXT, *inside(scanner, title), level=SECTIONS.index(match[1]) + 1)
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
    scanner.groups.open.append(name)
    if block := vocabulary.theorems.get(name) or block_kind(name):
        scanner.begin(block, match.start())
    return match.end()


def _end(scanner: Scanner, match: Match) -> int:
    if match[1] in scanner.project.vocabulary.theorems or block_kind(match[1]):
        scanner.end(match.start())
    return _close_group(scanner, match, match[1])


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
INPUT = (
    r"\\(?:input|include|subfile)(?:\s*+\{([^{}#\\]++)\}| ++([\w./-]++|\"[^\"\n]++\"))"
    r"|\\(?:sub)?(?:import|inputfrom|includefrom)\*?\{([^{}]*+)\}\{([^{}]++)\}"
)
_SHARED = [
    _COMMENT,
    (rf"\\begin ?\{{({_NOT_TEXT})\}}", _not_text),
    (r"\\iffalse\b|\\if ?0(?=\s)", _switched_off),
    (r"\\end ?\{document\}|^\\endinput\b", _stop),
    *DEFINITION_RULES,
    (
        r"\\(?P<command>usepackage|RequirePackage|documentclass|LoadClass)[\s%]*+"
        r"(?:\[[^\[\]]*+\][\s%]*+)?\{(?P<names>[^{}]*+)\}",
        _packages,
    ),
]
_PREAMBLE = Grammar(
    *_SHARED,
    (_ESCAPED, drop),
    (INPUT, _input_macros),
    (r"\\newif\s*+\\if([A-Za-z@]++)", _new_flag),
    (r"\\if([A-Za-z@]++)", _flagged),
    (r"\\else\b", _else),
    (r"\\([A-Za-z@]+)(true|false)\b", _set_flag),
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
    (r"\{|\\b(?:egin)?group\b", _open_group),
    (r"\}|\\e(?:nd)?group\b", _close_group),
    (r"\\[A-Za-z]++", _command),
    (r"~|\\[ ,;!@/-]", drop),
)
_BODY = Grammar(
    *_SHARED,
    (INPUT, _input),
    (rf"\\({'|'.join(SECTIONS)})(?![A-Za-z])\*?", _section),
    *_TEXT.rules,
)


def empty_comments(scanner: Scanner) -> None:
    """So that no delimiter or brace in a comment opens or closes anything."""

    def emptied(match: Match) -> str:
        if match["comment"] is None or re.search(rf"\\end\{{{_NOT_TEXT}\}}", match[0]):
            return match[0]  # in verbatim text, a percent sign starts no comment
        return "%".ljust(len(match[0]))

    scanner.text = _PERCENT.sub(emptied, scanner.written)


def scan_preamble(scanner: Scanner) -> None:
    """Take the definitions and directives before `\\begin{document}`, or in all of a style file."""
    empty_comments(scanner)
    begin = scanner.find(_BEGIN_DOCUMENT, 0)
    _scan_definitions(scanner, begin.end() if begin else len(scanner.text))


def _scan_definitions(scanner: Scanner, end: int) -> None:
    scanner.scan(_PREAMBLE, end)
    scanner.passages = [passage for passage in scanner.finish() if passage.kind is not Kind.PROSE]


def scan_stretch(scanner: Scanner, start: int, end: int, is_preamble: bool) -> list[Passage]:
    """Part of a file, by itself."""
    scanner.passages = []
    scanner.jump(start)
    if is_preamble:
        _scan_definitions(scanner, end)
    else:
        scanner.scan(_BODY, end)
    return scanner.finish()


def scan(scanner: Scanner) -> None:
    empty_comments(scanner)
    if begin := scanner.find(_BEGIN_DOCUMENT, 0):
        _scan_definitions(scanner, begin.end())
    scanner.scan(_BODY)
