"""Parameters that were picked on the labels. They remember how, so that no held-out score is flattered by the pick."""

from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

if TYPE_CHECKING:
    from simlearn.data.dataset import Dataset


class Tuning(Protocol):
    @property
    def parameter(self) -> str: ...

    @property
    def about(self) -> str:
        """The parameter and the values that were tried."""

    @property
    def predictions(self) -> Any:
        """The tuning's own held-out predictions."""

    @property
    def untuned(self) -> "Dataset":
        """The dataset that was tuned."""

    def fitted_on(self, data: "Dataset", rows: np.ndarray) -> "Dataset":
        """`data` under the value that the labels of `rows` pick."""


class TunedParams(dict[str, Any]):
    tuning: Tuning | None = None
