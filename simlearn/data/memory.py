"""What has been worked out about a dataset, so that no study does it again."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from cachetools import LRUCache

Value = TypeVar("Value")

# Several curves' worth of points. Each holds a few numbers per held-out item.
_MOST_KEPT = 500


class Memory:
    """No value may refer to the dataset, or both would wait for the garbage collector.

    Two threads may make the same value at once, which is wasteful but right. Neither ever waits for the other.
    """

    def __init__(self) -> None:
        self._values: LRUCache[Hashable, Any] = LRUCache(_MOST_KEPT)
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Any:
        with self._lock:
            return self._values.get(key)

    def keep(self, key: Hashable, value: Value) -> Value:
        with self._lock:
            return self._values.setdefault(key, value)

    def once(self, key: Hashable, make: Callable[[], Value]) -> Value:
        known = self.get(key)
        return self.keep(key, make()) if known is None else known

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """A dataset goes to a worker without it."""
        return Memory, ()
