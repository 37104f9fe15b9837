"""What the server keeps between requests, under keys that cannot be guessed or listed."""

import secrets
import threading
from typing import Protocol, TypeVar

KEPT_BYTES = 3 << 30
MOST_KEPT = 200


class Kept(Protocol):
    @property
    def size(self) -> int: ...


Item = TypeVar("Item", bound=Kept)


class GoneError(LookupError):
    """Nothing is kept under this key."""


class Store:
    """Drops what was used longest ago to stay within a budget of bytes."""

    def __init__(self, budget: int = KEPT_BYTES) -> None:
        self.budget = budget
        self._recent: dict[str, Kept] = {}
        self._pinned: dict[str, Kept] = {}
        self._lock = threading.Lock()

    def pin(self, item: Kept) -> str:
        """Keep an item for as long as the server runs."""
        key = secrets.token_urlsafe(18)
        self._pinned[key] = item
        return key

    def make_room(self, size: int) -> None:
        with self._lock:
            while self._recent and (
                len(self._recent) >= MOST_KEPT
                or size + sum(item.size for item in self._recent.values()) > self.budget
            ):
                del self._recent[next(iter(self._recent))]

    def add(self, item: Kept) -> str:
        self.make_room(item.size)
        key = secrets.token_urlsafe(18)
        with self._lock:
            self._recent[key] = item
        return key

    def get(self, key: str, kind: type[Item]) -> Item:
        with self._lock:
            if key in self._recent:
                self._recent[key] = self._recent.pop(key)
            item = self._recent.get(key) or self._pinned.get(key)
        if not isinstance(item, kind):
            raise GoneError(
                "The server no longer holds these data. Press Calculate to send them again."
            )
        return item

    def remove(self, key: str) -> None:
        with self._lock:
            self._recent.pop(key, None)
