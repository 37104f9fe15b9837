"""Bytes to text, and text to records with their line numbers."""

import csv
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from rocsolid.errors import InputError, shown
from rocsolid.inputs.files import limits
from rocsolid.inputs.files.sources import Source, spool

_HEAD_BYTES = 1 << 18
_HEAD_LINES = 20
_BLOCK = 1 << 20
# In order of preference: nearly any bytes are valid Windows-1252.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252"]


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
        return self.encoding == "utf-8-sig" and "\r" not in self.head.replace("\r\n", "")

    def lines(self) -> Iterator[str]:
        with self._open() as stream:
            while line := stream.readline(limits.LINE_BYTES):
                if len(line) == limits.LINE_BYTES:
                    raise _too_long(self.source.name)
                yield line

    def as_utf8(self) -> Source:
        """Copy the text as UTF-8 with Unix line ends."""

        def encoded() -> Iterator[bytes]:
            with self._open() as stream:
                while block := stream.read(_BLOCK):
                    yield block.encode()

        return spool(self.source.name, encoded())

    def _open(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(self.source.open(), self.encoding, errors="replace")


def open_text(source: Source) -> Text:
    from charset_normalizer import from_bytes

    with source.open() as stream:
        head = stream.read(_HEAD_BYTES)
        while _line_ends(head) < _HEAD_LINES and (more := stream.read(len(head))):
            head += more
            if len(head) > limits.LINE_BYTES * (_line_ends(head) + 1):
                raise _too_long(source.name)
    share = len(head) / source.size if head else 1.0
    if share < 1:
        # Cut at a line end, so as not to cut inside a character. UTF-16 needs an even length.
        end = max(head.rfind(b"\n"), head.rfind(b"\r")) + 1
        head = head[: end + (end % 2 if head[end : end + 1] == b"\0" else 0)]
    matches = from_bytes(head, cp_isolation=_ENCODINGS, threshold=2, preemptive_behaviour=False)
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None or str(match).count("\0") > len(head) / 4:
        raise InputError(
            f"{shown(source.name)} is not text in UTF-8, Windows-1252 or UTF-16 with a byte-order "
            "mark. Save it as CSV in UTF-8."
        )
    encoding = "utf-8-sig" if match.encoding in ("ascii", "utf_8") else match.encoding
    return Text(source, encoding, head.decode(encoding, errors="replace"), share)


def _line_ends(head: bytes) -> int:
    return max(head.count(b"\n"), head.count(b"\r"))


def _too_long(file: str) -> InputError:
    return InputError(
        f"{shown(file)} has a line past the limit of {limits.LINE_BYTES >> 20} MB. "
        "A table has one row on each line."
    )


def records(
    lines: Iterable[str], separator: str, file: str, *, cut: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """Yield each record's first line number and cells. `cut` says that more lines would follow."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
    taken: list[str] = []

    def watched() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line.strip(" \n") + "\n" if separator == " " else line

    number = 1
    try:
        for cells in csv.reader(watched(), delimiter=separator, skipinitialspace=True):
            if len(taken) > 1 or (cells and cells[-1].endswith("\n")):
                # Stray quotes are harmless within a line, but across lines they swallow rows.
                next(csv.reader(taken, delimiter=separator, skipinitialspace=True, strict=True))
            yield number, cells
            number += len(taken)
            taken.clear()
    except csv.Error as error:
        if cut and "end of data" in str(error):
            return
        raise InputError(
            f'Line {number:,} of {shown(file)} opens a quote (") that is not closed properly. '
            "Remove it, or quote the whole cell and double the quotes inside."
        ) from None
