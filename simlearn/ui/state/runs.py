"""A computation in a thread of its own, so that it outlives the script that asked for it."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextvars import ContextVar
from typing import Any
from weakref import WeakSet

from simlearn.progress import reporting_to

_POLL_SECONDS = 0.1

_THIS_RUN: ContextVar["Run | None"] = ContextVar("run", default=None)


class Stopped(BaseException):
    """Nobody wants the run any more. It is no Exception, so that no handler of bad input takes it."""


class Run:
    """A future with progress. It goes on for as long as it has an owner: a workspace, or a run that waits for it."""

    def __init__(self, owner: object) -> None:
        self.owners: WeakSet[object] = WeakSet([owner])
        self.share, self.doing = 0.0, "Working"
        self.so_far: Any = None
        self._future: Future[Any] = Future()

    def start(self, compute: Callable[[], Any], then: Callable[[], None]) -> None:
        def work() -> None:
            _THIS_RUN.set(self)
            try:
                with reporting_to(self.report):
                    value = compute()
                self._future.set_result(value)  # only now, since the last report of progress may stop it too
            except BaseException as error:
                self._future.set_exception(error)
            then()

        # An executor would hold up the server's exit, and deadlock once all its workers wait for other runs.
        threading.Thread(target=work, name="simlearn run", daemon=True).start()

    @property
    def is_running(self) -> bool:
        return not self._future.done()

    @property
    def has_failed(self) -> bool:
        return self._future.done() and self._future.exception() is not None

    def report(self, share: float, doing: str) -> None:
        """The computation's progress callback, and so the place where it stops."""
        self.share, self.doing = share, doing
        if not self.owners:
            raise Stopped

    def wait(self, poll: Callable[[], None]) -> Any:
        """The value, or the computation's error. `poll` is called meanwhile, and may raise to end the wait alone."""
        while not wait([self._future], _POLL_SECONDS).done:
            poll()
        return self._future.result()


def this_run() -> Run | None:
    """None in a script."""
    return _THIS_RUN.get()
