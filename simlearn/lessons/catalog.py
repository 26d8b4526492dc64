"""The registry of lessons, in teaching order."""

from typing import Any

from simlearn.lessons import diverse, fooling, good, landmarks, local, many, playground, psd, transfer
from simlearn.lessons.entry import Outcome
from simlearn.registry import Registry
from simlearn.solvers.linear_algebra import one_blas_thread

LESSONS = Registry(
    "lesson",
    playground.LESSON,
    good.LESSON,
    psd.LESSON,
    landmarks.LESSON,
    transfer.LESSON,
    diverse.LESSON,
    many.LESSON,
    fooling.LESSON,
    local.LESSON,
)


def run_lesson(name: str, **settings: Any) -> Outcome:
    """Run a lesson of the Lessons page.

    Parameters
    ----------
    name : str
        "playground", "good", "psd", "landmarks", "transfer", "diverse", "many", "fooling" or "local".
    **settings
        The lesson's controls, named as in its link. docs/lessons.md lists them.

    Returns
    -------
    Outcome
        The lesson's summary and table. `plots.lesson` draws it.

    Examples
    --------
    >>> run_lesson("good", tau=0.5).holds
    True
    """
    lesson = LESSONS[name]
    with one_blas_thread():
        return lesson.compute(**lesson.checked(settings))
