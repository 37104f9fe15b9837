"""Bytes to text."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from rocsolid.errors import InputError, shown
from rocsolid.inputs.files import limits
from rocsolid.inputs.files.sources import Source, spool

_HEAD_BYTES = 1 << 18
_HEAD_LINES = 20
_BLOCK = 1 << 20
# In order of preference: nearly any bytes are valid Windows-1252.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_ANY_MESS = 100  # The library judges text as prose, which a table is not.


@dataclass(frozen=True, slots=True)
class Text:
    """A source with its encoding and its first whole lines."""

    source: Source
    encoding: str
    head: str
    share: float  # Of the source that the head covers.

    @property
    def is_plain(self) -> bool:
        """Say whether Polars can read the bytes as they are."""
        return self.encoding == "utf_8" and "\r" not in self.head.replace("\r\n", "")

    def lines(self) -> Iterator[str]:
        with self._open() as stream:
            yield from stream

    def as_utf8(self) -> Source:
        """Copy the text as UTF-8 with Unix line ends."""

        def encoded() -> Iterator[bytes]:
            with self._open() as stream:
                while block := stream.read(_BLOCK):
                    yield block.encode()

        return spool(self.source.name, encoded())

    def _open(self) -> io.TextIOWrapper:
        codec = self.encoding.replace("utf_8", "utf_8_sig")  # This passes over a byte-order mark.
        return io.TextIOWrapper(self.source.open(), codec, errors="replace")


def open_text(source: Source) -> Text:
    from charset_normalizer import from_bytes

    head = _first_lines(source)
    matches = from_bytes(head, cp_isolation=_ENCODINGS, threshold=_ANY_MESS)
    # Its own first choice takes about one short UTF-8 file in twenty for Windows-1252.
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None or str(match).count("\0") > len(head) / 4:
        raise InputError(
            f"{shown(source.name)} is not text in UTF-8, Windows-1252 or UTF-16 with a byte-order "
            "mark. Save it as CSV in UTF-8."
        )
    share = len(head) / source.size if head else 1.0
    text = str(match)
    if share < 1:
        text = text[: max(text.rfind("\n"), text.rfind("\r")) + 1]
    return Text(source, match.encoding, text, share)


def _first_lines(source: Source) -> bytes:
    """Return a file's head, cut between characters, and refuse any line past the limit."""
    with io.TextIOWrapper(source.open(), "latin-1", newline="") as stream:  # One byte, one letter.
        # A line that is too long cannot fit between two of these places.
        for place in range(0, source.size, limits.LINE_BYTES // 8):
            stream.seek(place)
            if len(stream.readline(limits.LINE_BYTES)) == limits.LINE_BYTES:
                raise InputError(
                    f"{shown(source.name)} has a line past the limit of "
                    f"{limits.LINE_BYTES >> 20} MB. A table has one row on each line."
                )
        stream.seek(0)
        head = "".join([stream.read(_HEAD_BYTES), *islice(stream, _HEAD_LINES)]).encode("latin-1")
    return head if len(head) == source.size else head[: len(head) // 2 * 2]  # UTF-16 is in pairs.
