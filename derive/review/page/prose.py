"""Put each piece of maths in its sentence."""

import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

from derive.latex import Formula, Macros, lay_out
from derive.model.passage import Kind, Passage
from derive.review.page.outline import Boundary, Outline

_REACH = 400  # characters of prose that are kept on each side of a formula
_SENTENCE_END = re.compile(
    r"(?<!\bi\.e)(?<!\be\.g)(?<!\bi\.i\.d)(?<!\bw\.r\.t)(?<!\b[Ee]q)(?<!\bcf)[.?!。](?:\s+|$)"
    r"|(?=\b(?:[Ee]lse|[Oo]therwise)\b)"
    r"|(?<=\S)[ \t\r]*\n[ \t\r]*\n(?=\s*[^\sa-z])"
)
_FULL_STOP = re.compile(r"(?<!right)\.(?:\s|\\\\|\\[,;]|\\(?:end|label|tag)\{[^{}]*\})*$")


@dataclass(eq=False)
class Maths:
    """In the words around it, other inline maths stands as `$…$`."""

    passage: Passage
    formulas: tuple[Formula, ...]
    sentence: int
    before: str  # its sentence so far, since the last display
    prior: str  # the sentence before that
    after: str = ""  # the rest of its sentence, up to the next display

    @property
    def inline(self) -> bool:
        return self.passage.kind is Kind.INLINE


Piece = Maths | Boundary | Passage  # a passage here is a directive


def read_pieces(passages: Iterable[Passage]) -> list[Piece]:
    reader = _Reader()
    for passage in passages:
        reader.take(passage)
    return [*reader.pieces, *reader.outline.finish()]


class _Reader:
    def __init__(self) -> None:
        self.pieces: list[Piece] = []
        self.outline = Outline()
        self._macros = Macros()
        self._sentence = 0
        self._words = self._prior = ""
        self._listening: deque[Maths] = deque(maxlen=12)  # those whose sentence goes on

    def take(self, passage: Passage) -> None:
        match passage.kind:
            case Kind.PROSE:
                self._prose(passage.text)
            case Kind.INLINE | Kind.DISPLAY:
                self._maths(passage)
            case Kind.MACROS:
                self._macros = self._macros.defining(passage.text)
            case Kind.DIRECTIVE:
                self.pieces.append(passage)
            case Kind.HEADING:
                self._break(self.outline.heading(" ".join(passage.text.split()), passage.level))
            case Kind.BEGIN:
                self._break(self.outline.begin(passage.text))
            case Kind.END:
                self._break(self.outline.end())

    def _break(self, boundaries: Iterable[Boundary]) -> None:
        self.pieces.extend(boundaries)
        self._end_sentence()
        self._prior = ""

    def _prose(self, text: str) -> None:
        *whole, rest = _SENTENCE_END.split(text)
        for words in whole:
            self._say(words, stop=".")
            self._end_sentence()
        self._say(rest)

    def _say(self, text: str, stop: str = "") -> None:
        words = " ".join(text.split())
        if not words:
            return
        if not self._words:
            if words[0].isupper() and self._listening:  # the display lacked its full stop
                self._end_sentence()
            self.pieces.extend(self.outline.sentence(words[:_REACH] + stop))
        self._hear(words)

    def _hear(self, words: str) -> None:
        self._words = f"{self._words} {words}"[-_REACH:]
        for maths in self._listening:
            maths.after = f"{maths.after} {words}"[:_REACH]

    def _end_sentence(self) -> None:
        if self._words or self._listening:
            self._sentence += 1
            self._prior, self._words = self._words, ""
            self._listening.clear()

    def _maths(self, passage: Passage) -> None:
        layout = lay_out(passage.text, passage.start, self._macros)
        self._macros = layout.macros
        maths = Maths(passage, layout.formulas, self._sentence, self._words, self._prior)
        self.pieces.extend((*self.outline.maths(), maths))
        if maths.inline:
            self._hear(f"${passage.text.strip()[:60].replace('$', '')}$")
        else:
            self._words = self._prior = ""
            self._listening.clear()
        self._listening.append(maths)
        if _FULL_STOP.search(passage.text.rstrip()[-80:]):
            self._end_sentence()
