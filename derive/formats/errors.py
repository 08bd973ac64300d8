"""Why a file could not be read or written."""

from typing import Self


class DocumentError(Exception):
    """The message is one line for the author, without the file's name."""

    @classmethod
    def from_os(cls, error: OSError) -> Self:
        return cls((error.strerror or str(error)).lower())
