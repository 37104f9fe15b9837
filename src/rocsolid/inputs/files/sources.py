"""Paths, globs, standard input and uploads, as bytes that can be read more than once."""

import errno
import glob
import io
import os
import re
import select
import sys
import weakref
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import IO, BinaryIO, cast

from rocsolid.errors import InputError, shown
from rocsolid.inputs.files import limits

_BLOCK = 1 << 20
_IN_MEMORY = 4 << 20
_AWKWARD = re.compile("[*?[{\ud800-\udfff]")
_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
_COMPRESSIONS = {
    b"\x1f\x8b": "gzip",
    b"\x28\xb5\x2f\xfd": _ZSTD,
    b"\xfd7zXZ\x00": "lzma",
    b"BZh91AY": "bz2",
}


@dataclass(frozen=True, slots=True)
class Upload:
    """A file's bytes from somewhere other than the disk, such as a paste."""

    name: str
    content: bytes


Location = str | os.PathLike[str] | Upload


@dataclass(frozen=True, eq=False)
class Source:
    """Bytes in memory or on disk, under the name that the user knows them by."""

    name: str
    data: bytes | Path

    def open(self) -> BinaryIO:
        return io.BytesIO(self.data) if isinstance(self.data, bytes) else self.data.open("rb")

    def for_polars(self) -> bytes | Path | BinaryIO:
        """Return the data, opened if Polars would take its path for a glob or fail to encode it."""
        is_awkward = isinstance(self.data, Path) and _AWKWARD.search(str(self.data))
        return self.open() if is_awkward else self.data

    @property
    def size(self) -> int:
        return len(self.data) if isinstance(self.data, bytes) else self.data.stat().st_size

    def start(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)


def blocks(stream: IO[bytes]) -> Iterator[bytes]:
    while block := stream.read(_BLOCK):
        yield block


def _arriving(pipe: IO[bytes]) -> Iterator[bytes]:
    """Read a pipe in short waits: one long wait misses a Ctrl-C that another thread receives."""
    can_wait = os.name == "posix" and not pipe.seekable()
    while True:
        if can_wait and not select.select([pipe], [], [], 0.2)[0]:
            continue
        if not (block := cast("io.BufferedIOBase", pipe).read1(_BLOCK)):
            return
        yield block


def spool(name: str, chunks: Iterable[bytes]) -> Source:
    """Keep a stream: in memory if small, else in a private file that goes with the result."""
    chunks = iter(chunks)
    held = bytearray()
    for chunk in chunks:
        held += chunk
        if len(held) > _IN_MEMORY:
            break
    else:
        return Source(name, bytes(held))

    import tempfile

    descriptor, path = tempfile.mkstemp(prefix="rocsolid-")
    source = Source(name, Path(path))
    remove = weakref.finalize(source, Path(path).unlink, missing_ok=True)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.writelines(chain([held], chunks))
    except BaseException as error:
        remove()
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            raise InputError(
                f"{shown(name)} needs a temporary copy, and {Path(path).parent} is full. "
                "Set TMPDIR to a folder with more room."
            ) from None
        raise
    return source


def unpacked(source: Source) -> Source:
    """Undo gzip, zstd, xz or bzip2, whatever the file is called."""
    start = source.start(8)
    for magic, module in _COMPRESSIONS.items():
        if start.startswith(magic):
            return spool(source.name, _decompressed(source, module))
    return source


def _decompressed(source: Source, module: str) -> Iterator[bytes]:
    opener = import_module(module).open
    size = 0
    try:
        with source.open() as packed, opener(packed) as stream:
            for block in blocks(stream):
                size += len(block)
                if isinstance(source.data, bytes) and size > limits.UNPACKED_UPLOAD_BYTES:
                    break
                yield block
            else:
                return
    except Exception as error:  # Each codec has an error type of its own.
        raise InputError(
            f"{shown(source.name)} is damaged or cut short ({error}). Copy or compress it again."
        ) from None
    raise InputError(
        f"{shown(source.name)} unpacks to more than the limit of "
        f"{limits.UNPACKED_UPLOAD_BYTES >> 30} GB. Unpack it first, and give its path."
    )


def find_sources(locations: Location | Sequence[Location]) -> list[Source]:
    """Expand globs and folders. A file that is named twice is refused, as its rows would double."""
    if isinstance(locations, str | os.PathLike | Upload):
        locations = [locations]
    sources: list[Source] = []
    seen: set[Path] = set()
    for location in locations:
        if isinstance(location, Upload):
            sources.append(Source(location.name, location.content))
        elif location == "-":
            sources.append(spool("standard input", _arriving(sys.stdin.buffer)))
        else:
            for path in _paths(os.fspath(location)):
                if path.resolve() in seen:
                    raise InputError(f"{shown(str(path), 200)} is given twice. Give it once.")
                seen.add(path.resolve())
                sources.append(_from_path(path))
    if not sources:
        raise InputError("No file was given.")
    return sources


def _paths(location: str) -> list[Path]:
    path = Path(os.path.expanduser(location))  # noqa: PTH111 (Path's raises on an unknown user)
    if os.path.isdir(path):  # noqa: PTH112 (Path's raises on a name that is too long)
        # Spark and Dask write a table as a folder of parts, beside markers such as _SUCCESS.
        found = [part for part in path.iterdir() if part.name.startswith("part")]
        if not found:
            raise InputError(
                f"{shown(location, 200)} is a folder. Name the files in it, "
                f"as in {shown(str(path / '*.csv'), 200)}."
            )
    elif os.path.lexists(path):
        return [path]
    else:
        found = list(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    if files := sorted(file for file in found if file.is_file()):
        return files
    verb = "matches" if any(wildcard in location for wildcard in "*?") else "is called"
    raise InputError(f"No file {verb} {shown(location, 200)}.")


def _from_path(path: Path) -> Source:
    try:
        with path.open("rb") as stream:
            if not path.is_file():  # A named pipe can be read only once.
                return spool(str(path), _arriving(stream))
    except OSError as error:
        raise InputError(f"Cannot read {shown(str(path), 200)}: {error.strerror}.") from None
    return Source(str(path), path.absolute())
