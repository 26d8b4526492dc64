"""The choices that make a landmark model, checked once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Literal, Self

import numpy as np

from simlearn.data.numeric import Task
from simlearn.data.target import Target
from simlearn.errors import InputError, name_some
from simlearn.learn.curved import Curved
from simlearn.learn.landmarks import LandmarkPlan
from simlearn.learn.learners import COUNTERPARTS, LEARNERS, NUMBER_LEARNERS, Learner
from simlearn.learn.samplers import SAMPLERS, Sampler
from simlearn.learn.transfers import TransferPlan, plan_transfer

USUAL_COUNT = 100
"""The count from which "auto" sets out, upwards and downwards."""
MOST_SEARCHED = 400
"""Past this many landmarks a sampler gains little on random ones, and its time grows as the cube."""

NEED_CLASSES = ("representative", "ftune-m")
AUTO_SAMPLERS = ("spread", "greedy")
SAMPLER_CHOICES = {
    "auto": f"{' or '.join(AUTO_SAMPLERS)}, whichever validates best; spread for a slow similarity",
    **{sampler.name: sampler.description for sampler in SAMPLERS},
}


ClassWeight = Literal["balanced"] | tuple[tuple[Any, float], ...] | None
"""As users give it, but with a dict as its items, so that options can be hashed."""


@dataclass(frozen=True)
class ModelOptions:
    """None stands for "auto" in `sampler` and `Cs`, for "all" in `n_pairs`, and for any number in `n_landmarks`."""

    n_landmarks: int | Literal["auto"] | None
    sampler: Sampler | None
    transfer: TransferPlan
    n_pairs: int | None
    learner: Learner
    Cs: tuple[float, ...] | None
    class_weight: ClassWeight
    unlabelled: bool
    refit: bool
    calibrate: bool = True
    """Whether to fit its confidences or intervals. That changes no answer, so the points of a curve skip it."""
    is_embedding: bool = False
    """Whether the model must have features, which a vote has not."""

    @classmethod
    def of(
        cls,
        task: Task = "classification",
        *,
        n_landmarks: Any = "auto",
        sampler: Any = "auto",
        transfer: Any = "auto",
        n_pairs: Any = "all",
        learner: Any = "svm",
        C: Any = "auto",
        class_weight: Any = "auto",
        unlabelled: bool = False,
        refit: bool = True,
    ) -> Self:
        """From the keywords of `fit`."""
        if not isinstance(sampler, str) or sampler not in SAMPLER_CHOICES:
            raise InputError(f"Unknown sampler {sampler!r}. Choose one of: {', '.join(SAMPLER_CHOICES)}.")
        plan = plan_transfer(transfer)
        if _is(class_weight, "auto"):  # the metric of the verdict
            class_weight = "balanced" if task == "classification" else None
        if task == "regression":
            entry = _learner_for_a_number(sampler, plan, learner, n_pairs, class_weight)
        else:
            entry = LEARNERS[learner]
        if not plan.candidates and entry.auto_transfer:
            plan = TransferPlan("auto", plan_transfer(entry.auto_transfer).candidates)
        pairs = None if _is(n_pairs, "all") else whole_number("n_pairs", n_pairs, ', or "all"')
        if n_landmarks is not None and not _is(n_landmarks, "auto"):
            n_landmarks = whole_number("n_landmarks", n_landmarks, ', "auto" or None')
        return cls(
            n_landmarks=n_landmarks,
            sampler=None if sampler == "auto" else SAMPLERS[sampler],
            transfer=plan,
            n_pairs=None if plan.candidates in ((None,), (Curved(),)) else pairs,
            learner=entry,
            Cs=None if _is(C, "auto") else _values_of_C(C),
            class_weight=_checked_class_weight(class_weight),
            unlabelled=bool(unlabelled),
            refit=bool(refit),
        )

    def at(self, n_landmarks: int | Literal["auto"]) -> Self:
        return replace(self, n_landmarks=n_landmarks)

    def uncalibrated(self) -> Self:
        return replace(self, calibrate=False)

    @property
    def is_default(self) -> bool:
        """Whether every choice is as the defaults have it, which leaves the kind of model open too."""
        return self.sampler is None and self._leaves_the_learner_open

    @property
    def may_curve(self) -> bool:
        """Whether the curved map competes with the linear ones. An embedding is for linear models, so it has none."""
        return self._leaves_the_learner_open and not self.is_embedding

    @property
    def _leaves_the_learner_open(self) -> bool:
        is_usual = self.learner in (LEARNERS["svm"], NUMBER_LEARNERS["least-squares"])
        return (self.Cs, self.n_pairs) == (None, None) and not self.transfer.candidates and is_usual

    @property
    def has_choices(self) -> bool:
        """Whether validation rows settle more than C."""
        return self.n_landmarks == "auto" or self.sampler is None or len(self.transfer.candidates) != 1

    @property
    def shares_calls(self) -> bool:
        """Whether, under a slow similarity, validation takes no other landmarks than the model itself."""
        return self.n_pairs is None and (self.sampler is None or self.sampler.is_shared)

    @property
    def budget(self) -> int | None:
        """The count that was given, if any."""
        return self.n_landmarks if isinstance(self.n_landmarks, int) else None

    def landmark_plan(self, sampler: Sampler, count: int | None) -> LandmarkPlan:
        """An "auto" sampler runs for one of two counts, so that a curve costs little more than a point on it."""
        searched = count
        if sampler.is_shared:
            searched = None
        elif count is not None and self.sampler is None:
            searched = USUAL_COUNT if count <= USUAL_COUNT else MOST_SEARCHED
        elif count is not None and self.n_landmarks == "auto":
            searched = min(count, MOST_SEARCHED)
        return LandmarkPlan(sampler, count, self.n_pairs, searched)

    @property
    def sampler_name(self) -> str:
        return "auto" if self.sampler is None else self.sampler.name

    @property
    def name(self) -> str:
        pairs = [] if self.n_pairs is None else [f"{self.n_pairs} pairs"]
        return " / ".join([self.sampler_name, self.transfer.name, *pairs, self.learner.name])


def _learner_for_a_number(sampler: str, plan: TransferPlan, learner: Any, n_pairs: Any, class_weight: Any) -> Learner:
    """The learner, after refusing the choices that need classes."""
    name = COUNTERPARTS.get(learner, learner) if isinstance(learner, str) else learner
    for choice, needs_classes, instead in (
        (f"The sampler {sampler!r}", sampler in NEED_CLASSES, "'greedy'"),
        (f"The transfer {plan.name!r}", plan.per_class, "'ftune-s'"),
        (f"The learner {learner!r}", name in LEARNERS and name not in NUMBER_LEARNERS, "'least-squares' or 'lasso'"),
        ("A number of pairs, n_pairs,", not _is(n_pairs, "all"), "'all'"),
        ("class_weight", class_weight is not None, "None"),
    ):
        if needs_classes:
            raise InputError(f"{choice} needs classes, but the target is a number. Use {instead}.")
    return NUMBER_LEARNERS[name]


def _checked_class_weight(class_weight: Any) -> ClassWeight:
    if class_weight is None or _is(class_weight, "balanced"):
        return class_weight
    is_valid = isinstance(class_weight, Mapping) and all(
        isinstance(weight, Real) and 0 <= float(weight) < np.inf for weight in class_weight.values()
    )
    if not is_valid:
        raise InputError(f'class_weight is {class_weight!r}. Give "balanced", None, or a dict of weights from 0 up.')
    return tuple(class_weight.items())


def row_weights(class_weight: ClassWeight, target: Target, rows: np.ndarray) -> np.ndarray:
    """A positive weight for each of `rows` in a fit. Under these, a stratum tells nothing of the class."""
    if class_weight is None:
        return target.even_weights(rows)
    if class_weight == "balanced":
        return len(rows) * target.weights(rows)
    return _by_label(class_weight, target.classes)[target.codes[rows]] * target.even_weights(rows)


def _by_label(class_weight: tuple[tuple[Any, float], ...], classes: Sequence[Any]) -> np.ndarray:
    # A file's labels are text, so 1 stands for "1" unless both are classes.
    code_of = {str(label): code for code, label in enumerate(classes)}
    code_of |= {label: code for code, label in enumerate(classes)}
    weights, unknown = np.full(len(classes), np.nan), []
    for label, weight in class_weight:
        if (code := code_of.get(label, code_of.get(str(label)))) is None:
            unknown.append(label)
        else:
            weights[code] = max(weight, 1e-9)
    # A fold may lack a class, so an unknown label is a slip only if some class is left without a weight.
    if unknown and np.isnan(weights).any():
        raise InputError(f"class_weight names {unknown[0]!r}, but the classes are {name_some(classes, 10)}.")
    return np.nan_to_num(weights, nan=1.0)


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
