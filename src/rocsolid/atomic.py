"""Write a file so that readers see the old content or the new, never part of either."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rocsolid.errors import InputError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path that takes the place of `path` if the block succeeds."""
    target = Path(path).expanduser()
    try:
        if target.exists() and not target.is_file() and not target.is_dir():
            yield target  # a device or a pipe cannot be replaced
            return
        target = target.resolve()
        draft = target.with_name(f".{os.urandom(6).hex()}{target.suffix}")
        try:
            draft.touch(exist_ok=False)
            if target.is_file():
                draft.chmod(target.stat().st_mode)
            yield draft
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot write {os.fspath(path)!r}: {error.strerror or error}. Choose another path."
        ) from error
