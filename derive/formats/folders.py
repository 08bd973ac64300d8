"""Find the documents in a folder, and the project that a file belongs to."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from derive.formats.formats import is_document
from derive.formats.inputs import observed

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# Patterns, with the folder that they are relative to; the innermost come last.
Ignores = Sequence[tuple[Path, "GitIgnoreSpec"]]

INSTALLED = ("node_modules", "site-packages", "__pycache__")
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


@observed
def repository_of(path: Path) -> Path | None:
    resolved = path.resolve()
    return next((up for up in (resolved, *resolved.parents) if os.path.exists(up / ".git")), None)


@observed
def project_root(path: Path) -> Path:
    """The enclosing git repository, else the folder itself or the file's own."""
    folder = path if os.path.isdir(path) else path.parent
    return repository_of(folder) or folder.resolve()


@observed
def lies_within(root: Path, path: Path) -> bool:
    """Whether it is a file of that project. Links are followed first, so that none leads out."""
    return os.path.isfile(path) and path.resolve().is_relative_to(root)


def _gitignore(folder: Path) -> Ignores:
    file = folder / ".gitignore"
    if not (os.path.isfile(file) and os.access(file, os.R_OK)) or file.is_symlink():  # as git does
        return []
    return excluding(file.read_text("utf-8-sig", errors="replace").splitlines(), folder)


def _is_ignored(path: Path, ignores: Ignores) -> bool:
    for base, patterns in reversed(ignores):
        if path.is_relative_to(base):
            name = path.relative_to(base).as_posix() + "/" * os.path.isdir(path)
            if (verdict := patterns.check_file(name).include) is not None:
                return verdict
    return False


def is_excluded(path: Path, excluded: Ignores) -> bool:
    return _is_ignored(path.parent.resolve() / path.name, excluded)


def excluding(patterns: Sequence[str], base: Path) -> Ignores:
    if not patterns:
        return []
    from pathspec import GitIgnoreSpec  # slow to import, and a single file has no use for it

    compiled: list[Any] = []
    for pattern in patterns:
        with suppress(ValueError, re.error):  # to git, a malformed pattern matches nothing
            compiled += GitIgnoreSpec.from_lines([pattern]).patterns
    return [(base.resolve(), GitIgnoreSpec(compiled))]


def documents_in(folder: Path, excluded: Ignores = ()) -> Iterator[Path]:
    """In order of name; hidden and ignored files, and installed packages, are left out."""
    root, resolved = project_root(folder), folder.resolve()
    skipped = _skipped_by_git(resolved) if repository_of(resolved) else None
    above = [up for up in reversed(resolved.parents) if up.is_relative_to(root)]
    inherited = [ignore for up in above if skipped is None for ignore in _gitignore(up)]
    # To name a folder that git ignores is to ask for what is in it.
    if _is_ignored(resolved, inherited):
        inherited = []
    for path in _walk(resolved, root, inherited if skipped is None else skipped, excluded):
        yield folder / path.relative_to(resolved)


def _skipped_by_git(folder: Path) -> set[Path] | None:
    """Git alone knows its other lists of patterns, and which files are tracked despite them."""
    import subprocess

    command = ["git", "-c", "core.fsmonitor=", "ls-files", "-z", "--others", "--ignored"]
    command += ["--exclude-standard", "--directory"]
    # A hook's variables name the repository as seen from its root.
    variables = {k: v for k, v in os.environ.items() if k not in ("GIT_DIR", "GIT_INDEX_FILE")}
    try:
        done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    skipped = {folder / os.fsdecode(name) for name in done.stdout.split(b"\0") if name}
    return None if folder in skipped else skipped


def _walk(
    folder: Path, root: Path, ignores: Ignores | set[Path], excluded: Ignores
) -> Iterator[Path]:
    """`ignores` is what git skips, or the patterns so far where git cannot be asked."""
    if not isinstance(ignores, set):
        ignores = [*ignores, *_gitignore(folder)]
    try:
        entries = sorted(folder.iterdir())
    except OSError:
        yield folder  # reading it fails too, which reports it by name
        return
    for path in entries:
        is_ignored = path in ignores if isinstance(ignores, set) else _is_ignored(path, ignores)
        if path.name.startswith(".") or is_ignored or _is_ignored(path, excluded):
            continue
        if os.path.isdir(path):
            is_environment = any(os.path.exists(path / mark) for mark in _ENVIRONMENT_MARKS)
            if path.is_symlink() or is_environment or path.name in INSTALLED:
                continue
            is_repository = os.path.exists(path / ".git")
            within = (_skipped_by_git(path) or []) if is_repository else ignores
            yield from _walk(path, root, within, excluded)
        elif is_document(path) and lies_within(root, path):
            yield path
