"""Results of earlier runs, each kept with a record of what it drew on.

An entry is a file, put in place whole. Whatever goes wrong with one is a miss, and costs only time.
"""

import os
import pickle
import re
import sys
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar

import derive
from derive.formats.inputs import Input, Look, forget_surveys, look_again, recording

MAX_BYTES = 256 * 2**20
_LEAST_BYTES = 2**13  # that an entry counts for, which bounds their number too
_OURS = re.compile(r"[0-9a-f]{64}(\.\d+)?")  # an entry, or a draft of one

T = TypeVar("T")


class Cache:
    def __init__(self, wanted: bool = True) -> None:
        self._folder = _folder() if wanted else None
        self._shown: dict[Look, bytes] = {}
        self._has_grown = False

    def __enter__(self) -> "Cache":
        return self

    def __exit__(self, *_: object) -> None:
        if self._folder and self._has_grown:
            with suppress(OSError):
                _trim(self._folder)

    def load(self, key: object) -> Any:
        """What is stored under the key, if all its inputs are as they were; or else None."""
        if self._folder:
            with suppress(Exception):
                file = self._folder / _name(key)
                inputs, value = pickle.loads(zlib.decompress(file.read_bytes()))  # has a checksum
                if all(self._shows(look) == digest for look, digest in inputs):
                    with suppress(OSError):
                        file.touch()
                    return pickle.loads(value)
        return None

    def store(self, key: object, inputs: Iterable[Input], value: object) -> None:
        if self._folder:
            self._has_grown = True
            with suppress(Exception):
                file = self._folder / _name(key)
                draft = file.with_suffix(f".{os.getpid()}")
                draft.write_bytes(zlib.compress(pickle.dumps(([*inputs], pickle.dumps(value))), 1))
                draft.replace(file)

    def remember(self, key: object, work: Callable[[], T]) -> T:
        value: T | None = self.load(key)
        if value is None:
            with recording() as inputs:
                value = work()
            self.store(key, inputs, value)
        return value

    def look_afresh(self) -> None:
        """Each input is looked at only once, unless this is called after changing a file."""
        self._shown.clear()
        forget_surveys()

    def _shows(self, look: Look) -> bytes:
        if look not in self._shown:
            self._shown[look] = look_again(look)
        return self._shown[look]


def _folder() -> Path | None:
    """Entries are pickles, which can run code, so a folder of someone else's is not used."""
    if not (name := os.environ.get("DERIVE_CACHE_DIR")):
        from platformdirs import user_cache_dir

        name = user_cache_dir("derive", appauthor=False)
    with suppress(OSError):
        os.makedirs(name, mode=0o700, exist_ok=True)
        status = os.stat(name)
        if sys.platform == "win32" or (status.st_uid == os.getuid() and not status.st_mode & 0o002):
            return Path(name).absolute()
    return None


def _name(key: object) -> str:
    """Paths in keys and in reports are relative to the current folder."""
    return sha256(_program() + ascii((os.getcwd(), key)).encode()).hexdigest()


@cache
def _program() -> bytes:
    """A digest of our own code and data, and of the versions of Python and of every library."""
    digest = sha256(sys.version.encode())
    for folder, folders, names in os.walk(derive.__path__[0]):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        for name in sorted(names):
            with open(os.path.join(folder, name), "rb", buffering=0) as file:
                digest.update(os.fsencode(name) + file.read())
    for folder in sys.path:
        with suppress(OSError):
            installed = [name for name in os.listdir(folder) if name.endswith("-info")]
            digest.update(os.fsencode("".join(sorted(installed))))
    return digest.digest()


def _trim(folder: Path) -> None:
    """Those that were used longest ago go first."""
    entries = []
    for entry in os.scandir(folder):
        if _OURS.fullmatch(entry.name):
            with suppress(OSError):  # another run may be trimming too
                entries.append((entry.stat().st_mtime, entry.stat().st_size, entry.path))
    room = MAX_BYTES
    for _, size, path in sorted(entries, reverse=True):
        room -= max(size, _LEAST_BYTES)
        if room < 0:
            with suppress(OSError):
                os.remove(path)
