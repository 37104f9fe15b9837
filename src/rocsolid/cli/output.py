"""Where results go: standard output, and files that are not the inputs."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from rocsolid.cli.progress import progress
from rocsolid.errors import InputError, shown
from rocsolid.present.terminal import Screen

JSON_FORMAT = 1


def emit(chunks: Iterable[str]) -> None:
    progress.stop()
    sys.stdout.writelines(chunks)
    sys.stdout.flush()


def emit_json(described: dict[str, Any], notes: list[str], **tables: Any) -> None:
    from rocsolid.present.export import json_chunks

    emit(json_chunks({"format": JSON_FORMAT, "input": described, **tables, "notes": notes}))
    emit("\n")


def tell(lines: Iterable[str]) -> None:
    """Say something on standard error, apart from the results."""
    progress.stop()
    sys.stderr.writelines(f"{line}\n" for line in lines)


def tell_written(*paths: Path | None) -> None:
    tell(f"Wrote {Screen.of(sys.stderr).safe(path)}." for path in paths if path is not None)


def check_output(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse, before any work, to write over an input under any of its names."""
    target = Path(os.path.expanduser(path))  # noqa: PTH111 (Path's raises on an unknown user)
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {shown(str(path), 200)}: its folder does not exist.")
    if not target.is_file():
        return
    read = [source.stat() for source in inputs]
    with suppress(OSError, ValueError, AttributeError):  # Standard input may be closed.
        read.append(os.fstat(sys.stdin.fileno()))
    if any(os.path.samestat(target.stat(), source) for source in read):
        raise InputError(f"{shown(str(path), 200)} is an input. Write to another file.")
