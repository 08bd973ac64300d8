"""The author's own names for the structure of a document.

What a macro means within a formula is `derive.latex`'s business. Here it matters only whether a
macro or an environment opens a display or a theorem, or hides its content.
"""

import re
from collections import deque
from dataclasses import dataclass, field

from derive.formats.blocks import block_kind
from derive.formats.maths import DISPLAY_ENVIRONMENTS

_OPEN = rf"\\begin ?\{{{DISPLAY_ENVIRONMENTS}\}}|(?<!\\)\\\[|\$\$|\\(?:equation|align|gather)\b"
_CLOSE = rf"\\end ?\{{{DISPLAY_ENVIRONMENTS}\}}|\\\]|\$\$|\\end(?:equation|align|gather)\b"
_LAYOUT = re.compile(rf"{_OPEN}|{_CLOSE}|\\label\{{[^{{}}]*\}}|\\no(?:number|tag)|%.*|\s")


@dataclass(frozen=True)
class Role:
    """What a macro does in running text."""

    arity: int
    opens: bool = False  # a display
    wraps: bool = False  # it makes a whole display
    whole: int | None = None  # the argument that is all of that display


@dataclass
class Vocabulary:
    macros: dict[str, Role] = field(default_factory=dict)  # one with no role here is left out
    displays: dict[str, int] = field(default_factory=dict)  # environments, with their arities
    theorems: dict[str, str] = field(default_factory=dict)  # environments, with their kinds
    hidden: set[str] = field(default_factory=set)  # environments for code or comments
    flags: dict[str, bool] = field(default_factory=dict)  # of \newif
    closers: deque[str] = field(default_factory=lambda: deque(maxlen=16))  # the last such as \ee

    def learn_macro(self, name: str, arity: int, body: str) -> None:
        opens, closes = bool(re.search(_OPEN, body)), bool(re.search(_CLOSE, body))
        content = _LAYOUT.sub("", body)
        if not content:  # such as \be, \ee, or an \ignore that drops its argument
            self.macros[name] = Role(arity, opens)
            self.closers.extend([name] * closes)
        elif opens and closes:
            whole = re.fullmatch(r"#([1-9])[.,]?", content)
            self.macros[name] = Role(arity, wraps=True, whole=int(whole[1]) - 1 if whole else None)
        else:
            self.macros.pop(name, None)

    def learn_environment(self, name: str, arity: int, begin: str) -> None:
        if re.search(_OPEN, begin) and not _LAYOUT.sub("", begin):
            self.displays[name] = arity
        elif kind := block_kind(*re.findall(r"\\begin\{(\w+)\}", begin)):
            self.theorems[name] = kind

    def or_own_closers(self, pattern: str) -> str:
        own = [name for name in self.closers if name in self.macros]
        return "|".join([pattern, *(rf"{re.escape(name)}\b" for name in own)])
