"""How long work reports on itself.

A public call hands its callback to `reporting_to`. Whatever runs inside finds it through a context variable, and says
only how far along its own part is.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import TypeVar

Item = TypeVar("Item")

Progress = Callable[[float, str], None]
"""Called with the share done, from 0 to 1, and what is being done. It may raise, to stop the work."""


@dataclass
class _Listener:
    callback: Progress
    outer: "_Span | None"
    """Where the callback was handed over. It runs there, so that it may pass the report on."""
    share: float = 0.0
    doing: str = "Working"


@dataclass(frozen=True, eq=False)
class _Span:
    """The part of the whole work that the running code stands for."""

    listener: _Listener
    start: float = 0.0
    stop: float = 1.0
    doing: str | None = None

    def at(self, share: float) -> float:
        return self.start + share * (self.stop - self.start)

    def part(self, start: float, stop: float, doing: str | None = None) -> "_Span":
        return replace(self, start=self.at(start), stop=self.at(stop), doing=self.doing or doing)


_SPAN: ContextVar[_Span | None] = ContextVar("span", default=None)


def report(share: float, doing: str = "Working") -> None:
    """Say how much of the present step is done. This is also where the work can be stopped."""
    if (span := _SPAN.get()) is not None:
        # Work that is put off until it is needed may report late, and a bar must not run backwards.
        span.listener.share = min(max(span.listener.share, span.at(share)), 1.0)
        span.listener.doing = span.doing or doing
        with _within(span.listener.outer):
            span.listener.callback(span.listener.share, span.listener.doing)


@contextmanager
def reporting_to(callback: Progress | None) -> Iterator[None]:
    """With None, the work reports to whoever listens already."""
    listener = None if callback is None else _Listener(callback, _SPAN.get())
    with _within(_SPAN.get() if listener is None else _Span(listener)):
        yield
        if listener is not None:  # a step that had nothing to do has not reported
            report(1.0, listener.doing)


@contextmanager
def progress_bar(transient: bool = True) -> Iterator[None]:
    """Shows on stderr the progress of whatever runs in the block, and the time that is left."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress as ProgressBar

    with ProgressBar(console=Console(stderr=True), transient=transient, speed_estimate_period=300) as bar:
        task = bar.add_task("Starting")

        def update(share: float, doing: str) -> None:
            # A user's name may be in it, which is neither Rich's markup nor a terminal's escape sequence.
            shown = "".join(letter if letter.isprintable() else "\ufffd" for letter in doing)
            bar.update(task, completed=100 * share, description=escape(shown))

        with reporting_to(update):
            yield


def duration(seconds: float) -> str:
    """Roughly, for an estimate."""
    if seconds >= 90 * 60:
        return f"{seconds / 3600:,.0f} hours"
    return f"{seconds / 60:.0f} minutes" if seconds >= 90 else f"{max(seconds, 2):.0f} seconds"


@contextmanager
def step(start: float = 0.0, stop: float = 1.0, doing: str | None = None) -> Iterator[None]:
    """The block takes the work from `start` to `stop`. With `doing`, all of it goes under that name."""
    span = _SPAN.get()
    with _within(span and span.part(start, stop, doing)):
        if doing is not None:
            report(0.0)
        yield


def each(items: Sequence[Item]) -> Iterator[Item]:
    """The items, each as an equal step of the work."""
    whole = own = _SPAN.get()
    try:
        for done, item in enumerate(items):
            _SPAN.set(own := whole and whole.part(done / len(items), (done + 1) / len(items)))
            yield item
    finally:
        if _SPAN.get() is own:  # a loop that an exception ended may be closed much later
            _SPAN.set(whole)


@contextmanager
def _within(span: _Span | None) -> Iterator[None]:
    token = _SPAN.set(span)
    try:
        yield
    finally:
        _SPAN.reset(token)
