"""The one error type, and the words in which each interface names its options."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice


class InputError(ValueError):
    """Input that cannot give a right result. The message names the cause and the fix."""

    __module__ = "rocsolid"


_OPTION_NAMES: ContextVar[Mapping[str, str] | None] = ContextVar("option_names", default=None)


@contextmanager
def naming_options(names: Mapping[str, str]) -> Iterator[None]:
    """Make errors and notes use an interface's own names, such as ``--positive``."""
    token = _OPTION_NAMES.set(names)
    try:
        yield
    finally:
        _OPTION_NAMES.reset(token)


def option(python: str) -> str:
    """Return the current interface's name for an option that is spelt `python` in the library."""
    return (_OPTION_NAMES.get() or {}).get(python, python)


def shown(value: object, width: int = 60) -> str:
    """Quote a user's value for a message, with control characters escaped."""
    text = repr(value.item() if hasattr(value, "item") else value)
    return text if len(text) <= width else text[: width - 3] + "..."


def listed(values: Iterable[object], most: int = 8) -> str:
    """Quote the first few of a user's values for a message."""
    first = list(islice(values, most + 1))
    return ", ".join(map(shown, first[:most])) + (", ..." if len(first) > most else "")


def counted(count: float, noun: str) -> str:
    """Write a count with its noun: '1 row', '2,000 rows'."""
    plural = noun + ("es" if noun.endswith("s") else "s")
    return f"{int(count):,} {noun if count == 1 else plural}"
