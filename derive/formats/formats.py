"""The formats, and the file names that stand for them."""

from pathlib import Path

_SUFFIXES = {
    "markdown": (".md", ".markdown", ".mdx", ".myst", ".qmd", ".rmd"),
    "latex": (".tex", ".ltx", ".latex"),
    "notebook": (".ipynb",),
    "rst": (".rst", ".rest"),
    "html": (".html", ".htm", ".xhtml"),
    "text": (".txt", ".text"),
}
FORMAT_BY_SUFFIX = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes}
_CONVERT = "convert it with `pandoc FILE -o FILE.md`, and check that"
_FOREIGN = {
    "Typst": (".typ", _CONVERT),
    "Word": (".docx .doc .odt .rtf", _CONVERT),
    "PreTeXt": (".ptx", "check the LaTeX that `pretext build` makes of it"),
    "LyX": (".lyx", "check the LaTeX that `lyx --export latex` makes of it"),
    "PDF": (".pdf", "check the source that it was made from"),
    "archive": (".zip .tar .tgz .gz .bz2 .xz .7z .rar .epub", "unpack it, and check the folder"),
}
_FOREIGN_BY_SUFFIX = {end: kind for kind, (ends, _) in _FOREIGN.items() for end in ends.split()}


def format_of(path: Path, default: str = "markdown") -> str:
    return FORMAT_BY_SUFFIX.get(path.suffix.lower(), default)


def require_format(name: str) -> None:
    if name not in _SUFFIXES:
        raise ValueError(f"unknown format {name!r}: choose from {', '.join(_SUFFIXES)}")


def is_document(path: Path) -> bool:
    return path.suffix.lower() in FORMAT_BY_SUFFIX or foreign_kind(path) != ""


def foreign_kind(path: Path) -> str:
    """The name of its format, if that may hold maths but is not read."""
    return _FOREIGN_BY_SUFFIX.get(path.suffix.lower(), "")


def unsupported(path: Path) -> str:
    """Why a file of a foreign format is not checked, and what to do; else empty."""
    kind = foreign_kind(path)
    return kind and f"{kind} files are not checked: {_FOREIGN[kind][1]}"
