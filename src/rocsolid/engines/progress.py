"""Tell an interface how far the passes over a large file have come."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

#: Takes the name of a pass, how much of it is done and how much there is.
Listener = Callable[[str, int, int], None]

_LISTENER: ContextVar[Listener | None] = ContextVar("progress", default=None)


@contextmanager
def reporting(listener: Listener) -> Iterator[None]:
    """Call `listener`, on this thread, as work past the memory budget goes on."""
    token = _LISTENER.set(listener)
    try:
        yield
    finally:
        _LISTENER.reset(token)


def report(stage: str, done: int, total: int) -> None:
    if (listener := _LISTENER.get()) is not None:
        listener(stage, done, total)
