"""Bytes to text, and back."""

import codecs
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from charset_normalizer import from_bytes

from derive.formats.errors import DocumentError
from derive.formats.inputs import observed

MAX_MEGABYTES = 16
MAX_NOTEBOOK_MEGABYTES = 128  # most of a notebook is its outputs
_BINARY = re.compile(r"\0|[\x01-\x06\x0e-\x19].{0,20}[\x01-\x06\x0e-\x19]", re.DOTALL)


@dataclass(frozen=True)
class Decoded:
    text: str
    encoding: str
    data: bytes

    @property
    def doubt(self) -> str | None:
        """Any bytes pass for a Western encoding, so to read them as one is a guess."""
        if self.encoding.startswith("utf"):
            return None
        return (
            "this file is not valid UTF-8, so it was read as Windows-1252 (Latin-1); "
            "if it is in another encoding, save it as UTF-8, or some of its maths may be missed"
        )

    def encode(self, text: str) -> bytes:
        """Other text in the same encoding and byte order, after the same byte-order mark."""
        big_endian = self.data.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE))
        codec = f"{self.encoding}_be" if big_endian else self.encoding
        original = self.text.encode(codec)
        if not self.data.endswith(original):
            raise UnicodeError("the text does not encode to the bytes that it came from")
        return self.data.removesuffix(original) + text.encode(codec)


def decode(data: bytes) -> Decoded:
    # Its measure of "mess" takes formulas for mojibake ("θ² − 1" comes out as Cyrillic), so it is
    # given next to nothing to measure, and the first of these encodings that fits is chosen.
    match = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"],
        preemptive_behaviour=False,
    ).best()
    assert match is not None  # any bytes are Latin-1
    text = str(match)
    if control := _BINARY.search(text):
        line = text.count("\n", 0, control.start()) + 1
        byte = f"{ord(control[0][0]):#04x}"
        raise DocumentError(
            f"this is not a text file in UTF-8, or in UTF-16 with a byte-order mark: "
            f"line {line} has the control byte {byte}"
        )
    return Decoded(text, match.encoding, data)


def read_stream(stream: BinaryIO, megabytes: int = MAX_MEGABYTES) -> bytes:
    data = stream.read(megabytes * 2**20 + 1)
    if len(data) > megabytes * 2**20:
        raise DocumentError(f"the file is larger than the limit of {megabytes} MB")
    return data


@observed
def read_bytes(path: Path) -> bytes:
    megabytes = MAX_NOTEBOOK_MEGABYTES if path.suffix.lower() == ".ipynb" else MAX_MEGABYTES
    try:
        with path.open("rb") as file:
            return read_stream(file, megabytes)
    except OSError as error:
        raise DocumentError.from_os(error) from error
