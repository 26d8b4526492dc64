"""What a sweep returns, and the reading of its curves."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from simlearn.data.reading import counted
from simlearn.evaluate.held_out import Holdout
from simlearn.evaluate.intervals import Estimate, Unexplained, effective_size
from simlearn.results.metrics import ACCURACY, R2
from simlearn.results.names import method_name
from simlearn.results.plain import Result

METRICS = ("accuracy", "balanced_accuracy")

_UNEVEN = 0.05
# Where a number has no noise, ever more landmarks would add ever more nines.
_FINEST_R2 = 0.01


@dataclass(frozen=True, eq=False)
class Sweep(Result):
    """Held-out accuracy, or R² for a number, for each method and landmark count.

    Attributes
    ----------
    summary, notes
        The answer in plain words, and what to bear in mind.
    sufficient_count, sufficient_method
        The smallest count within a standard error of the best, and its method. None if no count beats guessing.
    is_rising : bool
        Whether that count is the largest that was tried, while there are more items. More landmarks may do better.
    metric : str
        What the summary speaks of: "accuracy", "balanced_accuracy" where the classes have weights, or "r2".
    majority_rate, chance_rate : float
        The accuracy of always guessing the largest class, and the balanced accuracy of any guess; 0 for a number.
    curves, baselines : DataFrame
        A row per method and count, and per baseline: each metric's mean over the splits, and its standard error.
        For a number they hold `r2` and the mean absolute error, `mae`.
    splits, holdout
        A row per method, count and split, and the folds themselves.
    """

    summary: str
    sufficient_count: int | None
    sufficient_method: str | None
    majority_rate: float
    chance_rate: float
    curves: pd.DataFrame
    baselines: pd.DataFrame
    splits: pd.DataFrame
    notes: tuple[str, ...]
    holdout: Holdout = field(repr=False)
    is_rising: bool = False
    metric: str = METRICS[0]
    _available: int | None = field(default=None, repr=False)

    def to_frame(self) -> pd.DataFrame:
        """A row per method, count and split. For a baseline, n_landmarks is the comparisons that it needs."""
        return self.splits.copy()

    def with_baselines(self, rows: pd.DataFrame, notes: tuple[str, ...]) -> "Sweep":
        """The same sweep with baselines added.

        Parameters
        ----------
        rows, notes
            The baselines' rows of `splits`, and their notes.
        """
        splits = pd.concat([self.splits, rows], ignore_index=True)
        return summarise_sweep(splits, self.holdout, self.notes + notes, self.metric, self._available)

    def sufficient_count_of(self, method: str) -> int:
        """The smallest count at which one method does as well as it ever does.

        Parameters
        ----------
        method : str
            Its name in `curves`.
        """
        return int(_smallest_as_good(self.curves[self.curves["method"] == method])["n_landmarks"])

    @property
    def metrics(self) -> tuple[str, ...]:
        """The scores that `curves` has with a standard error."""
        return _metrics_of(self.curves)

    def _main_table(self) -> pd.DataFrame:
        return self.curves


def summarise_sweep(
    splits: pd.DataFrame,
    holdout: Holdout,
    notes: tuple[str, ...],
    metric: str = METRICS[0],
    available: int | None = None,
) -> Sweep:
    """`available` is the number of items that may be landmarks in every fold."""
    effective = _effective_sizes(holdout)
    curves = _means(splits[~splits["is_baseline"]], ["method", "n_landmarks"], effective)
    baselines = _means(splits[splits["is_baseline"]], ["method"], effective)
    majority, chance = _guessing(holdout)
    learns, enough = _least_error(curves, effective, chance).beats_chance(tries=len(curves)), _smallest_as_good(curves)
    count, method = (int(enough["n_landmarks"]), str(enough["method"])) if learns else (None, None)
    is_rising = bool(count == curves["n_landmarks"].max() != available)
    if learns:
        summary, quoted = _how_many(curves, enough, metric, is_rising), enough
        notes += _uneven_classes(enough, metric, majority)
    else:
        guess = _in_words(majority if metric == METRICS[0] else chance, metric)
        summary, quoted = (
            f"No count tried is shown to beat guessing, which has {guess}",
            curves.loc[curves[metric].idxmax()],
        )
    summary += f"{_against_baselines(quoted, baselines, metric)}."
    tables, notes = (curves, baselines, splits), tuple(dict.fromkeys(notes))
    return Sweep(summary, count, method, majority, chance, *tables, notes, holdout, is_rising, metric, available)


def score_text(value: float, metric: str) -> str:
    return (R2 if metric == R2.column else ACCURACY).text(value)


def _in_words(value: float, metric: str, kind: str = "") -> str:
    if metric == R2.column:
        return f"{'a ' + kind if kind else 'an '}R² of {R2.text(value)}"
    return f"{value:.1%} {kind}{metric.replace('_', ' ')}"


def _metrics_of(curves: pd.DataFrame) -> tuple[str, ...]:
    return (R2.column,) if R2.column in curves else METRICS


def _effective_sizes(holdout: Holdout) -> dict[str, float]:
    codes, groups = holdout.codes[holdout.scored], holdout.groups_of(holdout.scored)
    plain, sizes = effective_size(np.full(len(codes), 1 / len(codes)), groups), np.bincount(codes)
    if not holdout.classes:
        return {R2.column: plain}
    return {METRICS[0]: plain, METRICS[1]: effective_size(1 / (np.count_nonzero(sizes) * sizes[codes]), groups)}


def _guessing(holdout: Holdout) -> tuple[float, float]:
    """In accuracy, averaged over the splits as that is, and in balanced accuracy."""
    if not holdout.classes:
        return 0.0, 0.0
    largest = np.bincount(holdout.codes).argmax()
    majority = float(np.mean([np.mean(holdout.codes[test] == largest) for _, test in holdout.splits]))
    return majority, 1 / len(np.unique(holdout.codes[holdout.scored]))


def _least_error(curves: pd.DataFrame, effective: dict[str, float], chance: float) -> Estimate:
    if R2.column not in curves:
        return Estimate(1 - curves[METRICS[1]].max(), effective[METRICS[1]], 1 - chance)
    best = curves.loc[curves[R2.column].idxmax()]
    error = max(1 - best[R2.column], 1e-12)
    return Unexplained(error, effective[R2.column], variance=(best["r2_se"] / error) ** 2)


def _how_many(curves: pd.DataFrame, enough: pd.Series, metric: str, is_rising: bool) -> str:
    count, counts = int(enough["n_landmarks"]), curves["n_landmarks"]
    landmarks, score = counted(count, "landmark"), _in_words(enough[metric], metric, "held-out ")
    if curves["method"].nunique() > 1:
        landmarks += f" ({method_name(enough['method'], metric == R2.column)})"
    if counts.nunique() == 1:
        return f"With {landmarks}, the {'regressor' if metric == R2.column else 'classifier'} has {score}"
    if count < counts.max():
        return f"{landmarks} {'does' if count == 1 else 'do'} as well as any larger number tried, with {score}"
    if is_rising:
        return f"The curve is still rising at {landmarks}, the most that were tried, with {score}"
    return f"It takes every training item, which makes {landmarks}, to reach {score}"


def _uneven_classes(enough: pd.Series, metric: str, majority: float) -> tuple[str, ...]:
    if metric != METRICS[0] or enough["accuracy"] - enough["balanced_accuracy"] < _UNEVEN:
        return ()
    return (
        f"Rare classes do worse: with every class counting equally, the accuracy is {enough['balanced_accuracy']:.1%}. "
        f"Guessing the largest class is right for {majority:.1%} of the items.",
    )


def _means(splits: pd.DataFrame, keys: list[str], effective: dict[str, float]) -> pd.DataFrame:
    """Folds share training rows and may agree by chance, so the error is never taken to be below a binomial's.

    For a number, the floor is that of normal errors.
    """
    groups = splits.groupby(keys, sort=False)
    if R2.column in effective:
        means = groups[["comparisons", R2.column, "mae"]].mean()
        floor = np.maximum(1 - means[R2.column], _FINEST_R2) * np.sqrt(2 / effective[R2.column])
        return means.assign(r2_se=np.fmax(groups[R2.column].sem(), floor)).reset_index()
    means = groups[["comparisons", *METRICS]].mean()
    for metric, size in effective.items():
        # Half an item each way keeps a perfect score from claiming no noise at all.
        rate = (means[metric] * size + 0.5) / (size + 1)
        means[f"{metric}_se"] = np.fmax(groups[metric].sem(), np.sqrt(rate * (1 - rate) / size))
    return means.reset_index()


def _smallest_as_good(curves: pd.DataFrame) -> pd.Series:
    """Balanced accuracy must hold up too: on uneven classes, accuracy is high before anything is learned."""
    shortfall, metrics = np.zeros(len(curves)), _metrics_of(curves)
    for metric in metrics:
        values, errors = curves[metric].to_numpy(), curves[f"{metric}_se"].to_numpy()
        shortfall = np.maximum(shortfall, (values.max() - values) / errors[values.argmax()])
    falls_short = shortfall > max(1.0, shortfall.min())
    return curves.iloc[np.lexsort([-curves[metrics[0]].to_numpy(), curves["n_landmarks"].to_numpy(), falls_short])[0]]


def _against_baselines(quoted: pd.Series, baselines: pd.DataFrame, metric: str) -> str:
    """The end of the answer. A baseline wins only by more than the noise: in `metric`, or else in balanced accuracy."""
    if baselines.empty:
        return ""
    for name in (metric, _metrics_of(baselines)[-1]):
        best = baselines.loc[baselines[name].idxmax()]
        if best[name] - quoted[name] > np.hypot(best[f"{name}_se"], quoted[f"{name}_se"]):
            if name != metric:
                return f", but a baseline does better on the rare classes ({best['method']})"
            return f", but a baseline does better ({best['method']}, {score_text(best[name], name)})"
    return ", and no baseline does clearly better"
