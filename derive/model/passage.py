"""A document in reading order, with its file format left behind."""

from dataclasses import dataclass
from enum import StrEnum, auto

from derive.model.report import Notice
from derive.model.source import Source


class Kind(StrEnum):
    DISPLAY = auto()  # maths; environments such as align stay in the text, delimiters do not
    INLINE = auto()  # maths within a sentence
    PROSE = auto()  # a paragraph's end is a blank line in the text
    HEADING = auto()  # the title; `level` is 1 for the outermost
    BEGIN = auto()  # a theorem, proof, example or the like opens; the text is its lowercase name
    END = auto()
    DIRECTIVE = auto()  # what follows "derive:" in a comment
    MACROS = auto()  # LaTeX that only defines macros: a preamble, a .sty file, a \newcommand
    CODE = auto()  # what may be Python: a notebook's code cell, or a fenced block


@dataclass(frozen=True)
class Passage:
    """`text[k]` stands at `source.text[start + k]`: markup is blanked out, never cut out."""

    kind: Kind
    text: str
    source: Source
    start: int
    level: int = 0
    label: str = ""  # a display's label, where the format writes it outside the maths


@dataclass(frozen=True)
class Document:
    """A file, with the passages of the files that it includes in their places."""

    paths: tuple[str, ...]  # its own first
    passages: tuple[Passage, ...]
    notices: tuple[Notice, ...] = ()
    background: tuple[str, ...] = ()  # files of its book that give context, but get no report
