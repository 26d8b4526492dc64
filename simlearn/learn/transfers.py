"""Transfer functions: the antisymmetric f in f(K(x, x') - K(x, x''))."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any

import numpy as np

from simlearn.errors import InputError
from simlearn.learn.curved import Curved
from simlearn.registry import Registry
from simlearn.theory.pairs import mean_difference, mean_ramp

FTUNE_SLOPES = (1, 5, 10, 50, 100, 1000)


@dataclass(frozen=True)
class Transfer:
    """One function. `pair_mean` gives its exact mean over all pairs, where a fast way exists."""

    name: str
    function: Callable[[np.ndarray], np.ndarray] = field(hash=False)
    pair_mean: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = field(default=None, compare=False)
    stamp: object = None
    """New at each use of a user's function. What that gives may have changed, so no earlier result may serve."""

    def __call__(self, differences: np.ndarray) -> np.ndarray:
        return self.function(differences)


IDENTITY = Transfer("identity", np.asarray, mean_difference)
SIGN = Transfer("sign", np.sign, partial(mean_ramp, slope=np.inf))


# Equal names must give equal functions, or two methods that are the same would not share their predictions.
@lru_cache
def ramp(slope: float) -> Transfer:
    return Transfer(f"ramp:{slope:g}", partial(_ramp, slope=slope), partial(mean_ramp, slope=slope))


@lru_cache
def sigmoid(slope: float) -> Transfer:
    return Transfer(f"sigmoid:{slope:g}", partial(_sigmoid, slope=slope))


def _ramp(differences: np.ndarray, slope: float) -> np.ndarray:
    scaled = slope * differences
    return np.clip(scaled, -1.0, 1.0, out=scaled)


def _sigmoid(differences: np.ndarray, slope: float) -> np.ndarray:
    return np.tanh(slope * differences)


FAMILIES: dict[str, Callable[[float], Transfer]] = {"ramp": ramp, "sigmoid": sigmoid}


@dataclass(frozen=True)
class TransferPlan:
    """The functions to choose among on validation rows. None is no transfer; no candidates means "auto"."""

    name: str
    candidates: tuple[Transfer | Curved | None, ...]
    per_class: bool = False


@dataclass(frozen=True)
class TransferOption:
    """A name that `transfer=` accepts. `plan` takes what follows the colon, or `default`."""

    name: str
    description: str
    plan: Callable[[str], TransferPlan]
    default: str | None = None


def _only(transfer: Transfer | Curved | None) -> TransferPlan:
    return TransferPlan("none" if transfer is None else transfer.name, (transfer,))


def _slope(text: str) -> float:
    try:
        if 0 < float(text) < np.inf:
            return float(text)
    except ValueError:
        pass
    raise InputError(f"A transfer function's slope must be a number above 0, as in 'ramp:5', but it is {text!r}.")


def _ftune(name: str, family: str, per_class: bool) -> TransferPlan:
    if family not in FAMILIES:
        raise InputError(f"Unknown family {family!r} for {name}. Choose one of: {', '.join(FAMILIES)}.")
    candidates = tuple(FAMILIES[family](slope) for slope in FTUNE_SLOPES)
    return TransferPlan(name if family == "ramp" else f"{name}:{family}", candidates, per_class)


TRANSFERS = Registry(
    "transfer",
    TransferOption(
        "auto",
        "curved, none or a sharpened similarity, whichever validates best",
        lambda _: TransferPlan("auto", ()),
    ),
    TransferOption("curved", "Gaussians in the landmark space, which need few landmarks", lambda _: _only(Curved())),
    TransferOption("none", "one feature per landmark, its plain similarity", lambda _: _only(None)),
    TransferOption("identity", "differences of similarities, as they are", lambda _: _only(IDENTITY)),
    TransferOption("sign", "only which of two landmarks is nearer", lambda _: _only(SIGN)),
    TransferOption("ramp", "clip(slope z, -1, 1)", lambda slope: _only(ramp(_slope(slope))), "5"),
    TransferOption("sigmoid", "tanh(slope z)", lambda slope: _only(sigmoid(_slope(slope))), "2"),
    TransferOption("ftune-s", "the slope that validates best", partial(_ftune, "ftune-s", per_class=False), "ramp"),
    TransferOption("ftune-m", "the best slope for each class", partial(_ftune, "ftune-m", per_class=True), "ramp"),
)


def plan_transfer(choice: Any, for_goodness: bool = False) -> TransferPlan:
    """Read None, a callable, or a name such as "ramp:5". A classifier's weights absorb any range; gamma does not."""
    if choice is None:
        return _only(None)
    if callable(choice):
        transfer = _from_callable(choice)
        return _only(_in_range(transfer) if for_goodness else transfer)
    name, colon, argument = str(choice).partition(":")
    option = TRANSFERS[name]
    if colon and option.default is None:
        raise InputError(f"The transfer {name!r} takes nothing after a colon, but got {choice!r}.")
    return option.plan(argument if colon else option.default or "")


def _in_range(transfer: Transfer) -> Transfer:
    """Margins are in the unit of f, so a larger f would inflate them. The identity alone reaches further, to 2."""
    z = np.geomspace(1e-6, 2.0, 200).reshape(2, 100)
    sizes = np.abs(np.asarray(transfer(z.copy()), dtype=float))
    if not (sizes <= np.maximum(z, 1) + 1e-6).all():
        raise InputError(
            f"The transfer {transfer.name!r} must map into [-1, 1], but it reaches {sizes.max():.3g}. "
            "Clip it, as in np.clip(f(z), -1, 1)."
        )
    return transfer


def _from_callable(function: Callable[[Any], Any]) -> Transfer:
    name = getattr(function, "__name__", "custom")
    probe = np.linspace(-2.0, 2.0, 40).reshape(2, 20)
    try:
        takes_arrays = np.shape(function(probe)) == probe.shape
    except (TypeError, ValueError):
        takes_arrays = False
    if not takes_arrays:
        function = np.vectorize(function, otypes=[float])
    if not np.allclose(function(probe), -np.asarray(function(-probe))):
        raise InputError(f"The transfer {name!r} must be finite and antisymmetric on [-2, 2]: f(-z) = -f(z).")
    return Transfer(name, function, stamp=object())
