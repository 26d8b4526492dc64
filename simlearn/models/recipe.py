"""The choices that make a landmark classifier, checked once."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from simlearn.embedding.samplers import SAMPLERS, Sampler
from simlearn.embedding.transfers import TransferPlan, plan_transfer
from simlearn.errors import InputError
from simlearn.models.learners import LEARNERS, Learner

AUTO_SAMPLERS = ("greedy", "kmedoids")
SAMPLER_CHOICES = {
    "auto": f"{' or '.join(AUTO_SAMPLERS)}, whichever validates best",
    **{sampler.name: sampler.description for sampler in SAMPLERS},
}


@dataclass(frozen=True)
class Recipe:
    """None stands for "auto" in `sampler` and `Cs`, and for "all" in `n_pairs`."""

    sampler: Sampler | None
    transfer: TransferPlan
    learner: Learner
    Cs: tuple[float, ...] | None
    n_pairs: int | None

    @classmethod
    def of(cls, sampler: Any, transfer: Any, learner: Any, C: Any = "auto", n_pairs: Any = "all") -> "Recipe":
        if not isinstance(sampler, str) or sampler not in SAMPLER_CHOICES:
            raise InputError(f"Unknown sampler {sampler!r}. Choose one of: {', '.join(SAMPLER_CHOICES)}.")
        plan, entry = plan_transfer(transfer), LEARNERS[learner]
        if not plan.candidates and entry.auto_transfer:
            plan = TransferPlan("auto", plan_transfer(entry.auto_transfer).candidates)
        pairs = None if _is(n_pairs, "all") else whole_number("n_pairs", n_pairs, ', or "all"')
        return cls(
            None if sampler == "auto" else SAMPLERS[sampler],
            plan,
            entry,
            None if _is(C, "auto") else _values_of_C(C),
            None if plan.candidates == (None,) else pairs,
        )

    @property
    def sampler_name(self) -> str:
        return "auto" if self.sampler is None else self.sampler.name

    @property
    def name(self) -> str:
        pairs = [] if self.n_pairs is None else [f"{self.n_pairs} pairs"]
        return " / ".join([self.sampler_name, self.transfer.name, *pairs, self.learner.name])


def whole_number(name: str, value: Any, otherwise: str = "") -> int:
    if isinstance(value, bool) or not (isinstance(value, Real) and float(value).is_integer() and float(value) >= 1):
        raise InputError(f"{name} must be a whole number from 1 up{otherwise}, but it is {value!r}.")
    return int(float(value))


def _values_of_C(C: Any) -> tuple[float, ...]:
    values = list(C) if isinstance(C, list | tuple | np.ndarray) else [C]
    if not values or not all(isinstance(value, Real) and 0 < float(value) < np.inf for value in values):
        raise InputError(f'C must be a number above 0, a list of them to choose from, or "auto", but it is {C!r}.')
    return tuple(sorted(map(float, values)))


def _is(value: Any, word: str) -> bool:
    return isinstance(value, str) and value == word
