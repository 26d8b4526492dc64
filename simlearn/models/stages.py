"""Sharing one progress callback among the stages of a fit."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from simlearn.progress import Progress, part

Step = TypeVar("Step")


def stage(progress: Progress, start: float, stop: float, name: str) -> Progress:
    """Announce a stage, and give the callback that reports all of its work under that name."""
    progress(start, name)
    return lambda share, _: progress(start + share * (stop - start), name)


def each(steps: Sequence[Step], progress: Progress) -> Iterator[tuple[Step, Progress]]:
    """The steps, each with the callback for an equal part of the work."""
    for done, step in enumerate(steps):
        yield step, part(progress, done / len(steps), (done + 1) / len(steps))
