"""The check on one dataset, kept open so that another class, gamma or tau costs only what is new."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.data.regrouping import on_random_folds, settled, stratified
from simlearn.data.sources.cells import batches
from simlearn.evaluate.by_nearness import by_nearness
from simlearn.evaluate.class_pairs import unproven_pairs
from simlearn.evaluate.costly import precompute_pairs
from simlearn.evaluate.folds import reusable
from simlearn.evaluate.held_out import Fold, hold_out
from simlearn.evaluate.intervals import Verdict
from simlearn.evaluate.predictions import ClassPredictions, NumberPredictions, Predictions
from simlearn.learn.method import Guess
from simlearn.learn.sharpening import mapped
from simlearn.parallel import together
from simlearn.progress import report, step
from simlearn.results.notes import has_note
from simlearn.solvers.linear_algebra import one_blas_thread
from simlearn.studies.goodness.cautions import Caution, Recheck, find_cautions
from simlearn.studies.goodness.held_out_r import HeldOutR
from simlearn.studies.goodness.probes import PROBES, Probed, Probes
from simlearn.studies.goodness.result import ClassGoodness, Goodness, OverallGoodness, SharpenedGoodness, hardest_first
from simlearn.studies.goodness.verdict_text import backwards_note, summarise, unproven_note
from simlearn.theory.margins import epsilon, hinge, reported_gamma
from simlearn.theory.regression import fit_weighted_mean

_TAUS_IN_DEFAULTS = (0.25, 0.5, 1.0, 1.5)
_POINTS_ON_A_CURVE = 60
_LEAST_MEMBERSHIP = 0.01
_SHARPENED_CANDIDATES = 800
_LANDMARKS_FOR_B, _ROWS_FOR_B = 300, 3_000
# With more classes than this, one pair that merges would not change the verdict.
_FEW_CLASSES = 10


class GoodnessStudy:
    def __init__(
        self,
        data: Dataset,
        cv: Any = 5,
        seed: int = 0,
        max_items: int | None = None,
        n_jobs: int | None = None,
        probe: str = "auto",
    ) -> None:
        self.probe = PROBES[probe].name
        self.data, self._positions = precompute_pairs(data, cv, max_items, False, n_jobs)
        self.given, self._is_labelled = data, data.codes >= 0
        self._cv = reusable(cv, self.data, seed)
        self.held_out = hold_out(self.data, self._cv, seed).for_check()
        self.held_out.check_no_overlap("The goodness check")
        self.data = self.held_out.data
        self.scored, self.classes = self.held_out.scored, self.held_out.target.classes
        self._probes = Probes(self.held_out, self.r if self.classes else None)
        self._probed: Probed | None = None
        self._sharpened: dict[int, ClassGoodness] = {}

    @cached_property
    def r(self) -> HeldOutR:
        """Only classes have one."""
        return HeldOutR(self.held_out)

    @property
    def probed(self) -> Probed:
        if self._probed is None:  # a cached_property would make the checks of all visitors wait for each other
            probed, tuning = self._probes.run(self.probe), self.data._tuning
            if tuning is not None and self.probe == "auto" and tuning.predictions.scored.equals(self.scored):
                probed = replace(probed, predictions=tuning.predictions)
            self._probed = probed
        return self._probed

    @property
    def predictions(self) -> Predictions:
        """Those of each fold's best probe."""
        return self.probed.predictions

    @property
    def class_predictions(self) -> ClassPredictions:
        assert isinstance(self.predictions, ClassPredictions)
        return self.predictions

    @property
    def again(self) -> Recheck:
        """The same check on the same items, under other labels or strata."""
        return partial(_recheck, self._cv, self.held_out.seed, self.probe)

    @cached_property
    def warnings(self) -> tuple[Caution, ...]:
        return find_cautions(self.probed, self.again)

    @property
    def confounder(self) -> str | None:
        """The column that may explain the whole score, until the user says whether it is a batch."""
        return next((one.options["strata"] for one in self.warnings if "strata" in one.options), None)

    @property
    def verdict(self) -> Verdict:
        return self.predictions.verdict if self.confounder is None else "undecided"

    @cached_property
    def on_random_folds(self) -> "GoodnessStudy | None":
        """The same check, where these folds keep more apart than the user's groups."""
        if not self.data._info.separation.kept_apart:
            return None
        with step(0.0, 0.0):
            return GoodnessStudy(on_random_folds(self.data), self._cv, self.held_out.seed, probe=self.probe)

    @cached_property
    def unadjusted(self) -> Predictions | None:
        return None if self.data.strata is None else self.again(stratified(self.data, None))

    @one_blas_thread()
    def report(self, gamma: float | None = None, tau: float | None = None, focus: Any = None) -> Goodness:
        share = 0.8 if tau is None else 0.5
        with step(0.0, share):
            found = self.predictions
        with step(share, 0.9):
            if isinstance(found, NumberPredictions):
                plain, figures = self.probed.plain, self._figures_of_a_number(found)
            else:
                plain, figures = self.r.predictions(), self._figures_of_classes(gamma, tau, focus)
        with step(0.9, 1.0, "Looking for confounders"):
            both = [self] if self.on_random_folds is None else [self, self.on_random_folds]
            return Goodness(
                verdict=self.verdict,
                summary=summarise(self.probed, plain, list(self._caveats()), self.confounder),
                task=self.data.task,
                chance=found.chance,
                p_value=found.estimate.p_value,
                probe=self.probed.name,
                warnings=self.warnings,
                unadjusted=None if self.unadjusted is None else self.unadjusted.score,
                confounder=self.confounder,
                kept_apart=self.data._info.separation.kept_apart,
                on_random_folds=both[1].predictions.score if both[1:] else None,
                by_nearness=by_nearness([(one.held_out, one.predictions) for one in both]),
                notes=self.notes(),
                **figures,
            )

    def _figures_of_a_number(self, found: NumberPredictions) -> dict[str, Any]:
        by_fold, bounds = zip(*self.held_out.run(_by_the_paper), strict=True)
        return {
            "r2": found.score,
            "r2_interval": found.interval,
            "mae": found.mae,
            "guess_mae": self.held_out.cross_validate(Guess(np.median)).figures["mae"],
            "spearman": found.spearman,
            "epsilon": float(np.abs(found.values - self.scored.pool(by_fold)).mean()),
            "B": max(bounds),
            "predictions": found.to_frame(self.data.ids),
        }

    def _figures_of_classes(self, gamma: float | None, tau: float | None, focus: Any) -> dict[str, Any]:
        found, of_r, at_tau = self.class_predictions, self.r.predictions().one_vs_rest.estimate, self.r.predictions(tau)
        per_class = self._per_class(gamma, tau)
        worst = hardest_first(per_class).index[0] if len(per_class) > 2 else np.bincount(self.scored.codes).argmin()
        code = int(worst) if focus is None else self.held_out.code_of(focus)
        sharpened, chosen = together(
            lambda: None if self.probed.name == "r" else self.sharpened(code), lambda: self.of_class(code, gamma, tau)
        )
        return {
            "balanced_accuracy": found.score,
            "accuracy_interval": found.interval,
            "auc": found.auc,
            "sharpened": sharpened,
            "balanced_error": of_r.error,
            "interval": of_r.interval,
            **{name: getattr(chosen.triple, name) for name in ("epsilon", "gamma", "tau", "hinge")},
            "overall": self._overall(at_tau.lead, gamma, float(per_class["tau"].min())),
            "focus": chosen,
            "per_class": per_class,
            "merged": found.merged,
            "margins": self._in_row_order(at_tau.own_score),
        }

    def _overall(self, margins: np.ndarray, gamma: float | None, tau: float) -> OverallGoodness:
        gamma = reported_gamma(margins, self.r.finder.gamma) if gamma is None else float(gamma)
        items = self._named(self.scored.rows).assign(margin=margins)
        return OverallGoodness(epsilon(margins, gamma), gamma, tau, margins, items)

    def _caveats(self) -> Iterator[str]:
        found, scored, classes = self.predictions, len(self.classes), len(self.data.classes)
        yield from self.scored.conditions
        if (before := self.unadjusted) is not None:
            yield f"Unadjusted, it is {found.metric.text(before.score)} ({before.verdict})."
        if self.on_random_folds is not None:
            yield found.metric.if_near(self.on_random_folds.predictions.score)
        if self.held_out.leaks:
            yield "That may be too optimistic: see the warning."
        if scored < classes:
            yield f"This covers only {scored:,} of the {classes:,} classes."
        yield from (
            note
            for note in self.data.reading.notes
            if has_note([note], "slow_sample") or has_note([note], "fitted_mix")
        )
        if self.data._is_comparable is not None:
            count = np.count_nonzero(self.data._is_comparable)
            yield f"The similarity is slow, so each item was compared with only {count:,} landmarks."

    def notes(self) -> tuple[str, ...]:
        found, held_out = self.predictions, self.held_out
        notes = [*(warning.text for warning in self.warnings), *held_out.data_notes]
        total, pool = len(held_out.usable), len(held_out.graph.pool)
        if self.classes and self.r.is_even:
            notes.append("The similarity is sparse and large, so R weighs all items of a side alike.")
        elif self.data._is_comparable is not None:
            notes.append(f"To compare every pair, set max_items to {len(self.data):,}. The score may then rise.")
        elif (sample := len(self._probes.sample)) < total:
            what = "R was sought in" if self.classes else "The regression was fitted to"
            neighbours = f" Neighbours were sought among {pool:,}." if pool < total else ""
            notes.append(f"{what} a stratified sample of {sample:,} of the {total:,} labelled items.{neighbours}")
        if not isinstance(found, ClassPredictions):
            return tuple(notes)
        if len(self.scored.detailed) < len(self.scored):
            notes.append(f"The AUC and each class's errors rest on a sample of {len(self.scored.detailed):,} items.")
        if found.verdict == "good" and len(found.classes) <= _FEW_CLASSES:
            notes += unproven_note(unproven_pairs(found.pair_errors, found.codes, self.scored.groups, found.classes))
        of_r = self.r.predictions()
        return (*notes, *backwards_note(of_r.one_vs_rest.estimate, of_r.merged, self.given))

    def of_class(self, code: int, gamma: float | None = None, tau: float | None = None) -> ClassGoodness:
        return self._of_class(self.r, code, gamma, tau)

    def sharpened(self, code: int) -> SharpenedGoodness:
        sharpening = self._probes.sharpening
        if code not in self._sharpened:
            held_out = replace(self.held_out, data=mapped(self.data, sharpening))
            r = HeldOutR(held_out, _SHARPENED_CANDIDATES, focus=code)
            self._sharpened[code] = self._of_class(r, code, None, None)
        found = self._sharpened[code]
        triple = {name: getattr(found.triple, name) for name in ("epsilon", "gamma", "tau", "hinge")}
        margins = self._in_row_order(found.items["margin"].to_numpy())
        return SharpenedGoodness(**vars(found), formula=sharpening.formula, **triple, margins=margins)

    def taus(self, code: int) -> list[float]:
        """The taus of `curves`: around the default, and 1, where R is everything."""
        default = self.r.task(code).tau
        return [default if share == 1 else float(f"{share * default:.2g}") for share in _TAUS_IN_DEFAULTS] + [1.0]

    def curves(self, code: int) -> pd.DataFrame:
        tasks = [*(self.r.task(code, tau) for tau in self.taus(code)), self.r.task(code, shuffled=True)]
        lines = self.r.margins(tasks)
        reach = max(float(np.quantile(self.r.margins([self.r.task(code)])[0], 0.9)), 2 * self.r.finder.gamma)
        gammas = np.linspace(0, 1.2 * reach, _POINTS_ON_A_CURVE + 1)[1:]
        points = [
            ("shuffled" if task.shuffled else "true", task.tau, gamma, epsilon(margins, gamma), hinge(margins, gamma))
            for task, margins in zip(tasks, lines, strict=True)
            for gamma in gammas
        ]
        return pd.DataFrame(points, columns=["labels", "tau", "gamma", "epsilon", "hinge"])

    def _of_class(self, r: HeldOutR, code: int, gamma: float | None, tau: float | None) -> ClassGoodness:
        task = r.task(code, tau)
        members = r.membership(task).sort_values(ascending=False, kind="stable")
        members = members[members >= _LEAST_MEMBERSHIP]
        return ClassGoodness(
            self.classes[code],
            r.triple(code, gamma, tau),
            self._named(self.scored.rows).assign(margin=r.margins([task])[0]),
            self._named(members.index.to_numpy()).assign(membership=members.to_numpy()),
        )

    def _per_class(self, gamma: float | None, tau: float | None) -> pd.DataFrame:
        found, codes = self.class_predictions, np.arange(len(self.classes))
        table = pd.DataFrame([self.r.row(code, gamma, tau) for code in codes.tolist()])
        # The class that it is most often mixed up with; among equals, the one with the higher error.
        nearest = (found.mixed_up + 1e-6 * found.pair_errors).argmax(axis=1)
        table.insert(0, "class", list(found.classes))
        table.insert(1, "items", np.bincount(self.scored.codes))
        table.insert(7, "nearest_class", [found.classes[code] for code in nearest])
        table.insert(8, "pair_error", found.pair_errors[codes, nearest])
        return table.assign(recall=found.recall, precision=found.precision)

    def _in_row_order(self, scored: np.ndarray) -> np.ndarray:
        values = np.full(len(self._is_labelled), np.nan)
        values[self._positions[self.scored.rows]] = scored
        return values[self._is_labelled]

    def _named(self, rows: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame({"id": self.data.ids[rows], "label": self.data.labels[rows]})


def _recheck(cv: Any, seed: int, probe: str, data: Dataset) -> Predictions:
    return GoodnessStudy(settled(data), cv, seed, probe=probe).predictions


def _by_the_paper(fold: Fold) -> tuple[np.ndarray, float]:
    """Kar and Jain's weighted mean for the fold's items, and the bound B on its weights."""
    report(0.0, "Finding ε and B")
    values, rows = fold.training.target.labels, np.random.default_rng(fold.training.seed).permutation(fold.train)
    rows, landmarks = rows[:_ROWS_FOR_B], fold.data._comparable(rows)[:_LANDMARKS_FOR_B]
    f = fit_weighted_mean(fold.data.block(rows, landmarks), values[rows], values[landmarks])
    blocks = (fold.data.block(fold.test[batch], landmarks) for batch in batches(len(fold.test), len(landmarks)))
    return np.concatenate([f(block) for block in blocks]), f.B
