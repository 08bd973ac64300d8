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


def format_of(path: Path, default: str = "markdown") -> str:
    return FORMAT_BY_SUFFIX.get(path.suffix.lower(), default)


def require_format(name: str) -> None:
    if name not in _SUFFIXES:
        raise ValueError(f"unknown format {name!r}: choose from {', '.join(_SUFFIXES)}")
