"""The check on one dataset, kept open so that another class, gamma or tau costs only what is new."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.data.regrouping import stratified
from simlearn.data.splits import reusable
from simlearn.evaluate.class_pairs import unproven_pairs
from simlearn.evaluate.costly import precompute_pairs
from simlearn.evaluate.held_out import hold_out, strata_name
from simlearn.evaluate.predictions import Evidence, Judged, Residuals
from simlearn.learn.sharpening import sharpened
from simlearn.progress import Progress, part, silent
from simlearn.studies.goodness.cautions import Caution, Recheck, casts_doubt, find_cautions
from simlearn.studies.goodness.held_out_r import HeldOutR
from simlearn.studies.goodness.probes import PROBES, Probed, Probes
from simlearn.studies.goodness.regression import regression_figures
from simlearn.studies.goodness.result import ClassGoodness, Goodness, SharpenedGoodness
from simlearn.studies.goodness.verdict_text import backwards_note, summarise, unproven_note
from simlearn.theory.margins import epsilon, hinge

_TAUS_IN_DEFAULTS = (0.25, 0.5, 1.0, 1.5)
_POINTS_ON_A_CURVE = 60
_LEAST_MEMBERSHIP = 0.01
_SHARPENED_CANDIDATES = 800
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
        progress: Progress = silent,
        probe: str = "auto",
    ) -> None:
        self.probe = PROBES[probe].name
        self.data, self._positions = precompute_pairs(data, cv, max_items, False, n_jobs, progress)
        self.given, self._is_labelled = data, data.codes >= 0
        self._cv = reusable(cv, self.data.codes, self.data.groups, seed)
        self.holdout = hold_out(self.data, self._cv, seed, scorable_only=True)
        self.holdout.check_no_overlap("The goodness check")
        self.codes = self.holdout.truth.codes
        self._probes = Probes(self.holdout, self.r if data.values is None else None)
        self._probed: Probed | None = None
        self._sharpened: dict[int, ClassGoodness] = {}

    @cached_property
    def r(self) -> HeldOutR:
        """Only classes have one."""
        return HeldOutR(self.holdout)

    def probed(self, progress: Progress = silent) -> Probed:
        if self._probed is None:
            self._probed = self._probes.run(self.probe, progress)
        return self._probed

    def evidence(self, progress: Progress = silent) -> Evidence | Residuals:
        """The held-out answers of the best probe."""
        return self.probed(progress).evidence

    def naming(self) -> Evidence:
        """The same, where they are classes."""
        found = self.evidence()
        assert isinstance(found, Evidence)
        return found

    @property
    def again(self) -> Recheck:
        """The same check on the same items, under other labels or strata."""
        return partial(_evidence, self._cv, self.holdout.seed, self.probe)

    @cached_property
    def warnings(self) -> tuple[Caution, ...]:
        folds = self._cv if isinstance(self._cv, Integral) else 5
        return find_cautions(self.probed(), partial(_evidence, folds, self.holdout.seed, self.probe), self.again)

    @cached_property
    def unadjusted(self) -> Judged | None:
        return None if self.data.strata is None else self.again(stratified(self.data, None))

    def report(
        self, gamma: float | None = None, tau: float | None = None, focus: Any = None, progress: Progress = silent
    ) -> Goodness:
        share = 0.8 if tau is None else 0.5
        probed = self.probed(part(progress, 0.0, share))
        if isinstance(found := probed.evidence, Residuals):
            plain, figures = probed.plain, regression_figures(self.holdout, found, part(progress, share, 0.9))
        else:
            plain, figures = (
                self.r.evidence().score,
                self._figures(found, gamma, tau, focus, part(progress, share, 0.9)),
            )
        progress(0.9, "Looking for leaks and confounders")
        return Goodness(
            verdict=found.verdict,
            summary=summarise(probed, plain, list(self._caveats())),
            task=self.data.task,
            chance=found.chance,
            p_value=found.mistakes.estimate.p_value,
            probe=probed.name,
            warnings=self.warnings,
            unadjusted=None if self.unadjusted is None else self.unadjusted.score,
            notes=self.notes(),
            **figures,
        )

    def _figures(
        self, found: Evidence, gamma: float | None, tau: float | None, focus: Any, progress: Progress
    ) -> dict[str, Any]:
        """The fields of `Goodness` that only classes have."""
        of_r, at_tau = self.r.evidence().one_vs_rest.estimate, self.r.evidence(tau, progress)
        per_class = self._per_class(gamma, tau)
        worst = per_class["balanced_error"].argmax() if len(per_class) > 2 else np.bincount(self.codes).argmin()
        code = int(worst) if focus is None else self.holdout.code_of(focus)
        chosen = self.of_class(code, gamma, tau)
        return {
            "balanced_accuracy": found.score,
            "accuracy_interval": found.interval,
            "auc": found.auc,
            "sharpened": None if self.probed().name == "r" else self.sharpened(code),
            "balanced_error": of_r.error,
            "interval": of_r.interval,
            **{name: getattr(chosen.triple, name) for name in ("epsilon", "gamma", "tau", "hinge")},
            "focus": chosen,
            "per_class": per_class,
            "merged": found.merged,
            "margins": self._in_row_order(at_tau.own),
        }

    def _caveats(self) -> Iterator[str]:
        found, scored, classes = self.evidence(), len(self.holdout.classes), len(self.data.classes)
        if (before := self.unadjusted) is not None:
            yield f"That is among items of the same {strata_name(self.data)}."
            yield f"Unadjusted, it is {found.metric.text(before.score)} ({before.verdict})."
        if any(casts_doubt(warning, found) for warning in self.warnings):
            yield "That may be too optimistic: see the warning."
        if scored < classes:
            yield f"This covers only {scored:,} of the {classes:,} classes."

    def notes(self) -> tuple[str, ...]:
        found, holdout = self.evidence(), self.holdout
        notes = [*(warning.text for warning in self.warnings), *holdout.data_notes]
        total, pool = len(holdout.usable), len(holdout.graph.pool)
        if isinstance(found, Evidence) and self.r.is_even:
            notes.append("The similarity is sparse and large, so R weighs all items of a side alike.")
        elif (sample := len(self._probes.items)) < total:
            what = "R was sought in" if isinstance(found, Evidence) else "The regression was fitted to"
            notes.append(
                f"{what} a stratified sample of {sample:,} of the {total:,} labelled items."
                + f" Neighbours were sought among {pool:,}." * (pool < total)
            )
        if isinstance(found, Residuals):
            return tuple(notes)
        if len(holdout.truth.detailed) < len(holdout.scored):
            notes.append(f"The AUC and each class's errors rest on a sample of {len(holdout.truth.detailed):,} items.")
        if found.verdict == "good" and len(found.classes) <= _FEW_CLASSES:
            notes += unproven_note(unproven_pairs(found.pair_errors, found.codes, holdout.truth.groups, found.classes))
        of_r = self.r.evidence()
        return (*notes, *backwards_note(of_r.one_vs_rest.estimate, of_r.merged, self.given))

    def of_class(self, code: int, gamma: float | None = None, tau: float | None = None) -> ClassGoodness:
        return self._of_class(self.r, code, gamma, tau)

    def sharpened(self, code: int) -> SharpenedGoodness:
        sharpening = self._probes.sharpening
        if code not in self._sharpened:
            holdout = replace(self.holdout, data=sharpened(self.data, sharpening))
            r = HeldOutR(holdout, _SHARPENED_CANDIDATES, focus=code)
            self._sharpened[code] = self._of_class(r, code, None, None)
        found = self._sharpened[code]
        triple = {name: getattr(found.triple, name) for name in ("epsilon", "gamma", "tau", "hinge")}
        margins = self._in_row_order(found.items["margin"].to_numpy())
        return SharpenedGoodness(**vars(found), formula=sharpening.formula, **triple, margins=margins)

    def taus(self, code: int) -> list[float]:
        """The taus of `curves`: around the default, and 1, where R is everything."""
        default = self.r.task(code).tau
        return [default if share == 1 else float(f"{share * default:.2g}") for share in _TAUS_IN_DEFAULTS] + [1.0]

    def curves(self, code: int, progress: Progress = silent) -> pd.DataFrame:
        tasks = [*(self.r.task(code, tau) for tau in self.taus(code)), self.r.task(code, shuffled=True)]
        lines = self.r.margins(tasks, progress)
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
            self.holdout.classes[code],
            r.triple(code, gamma, tau),
            self._named(self.holdout.rows[self.holdout.scored]).assign(margin=r.margins([task])[0]),
            self._named(members.index.to_numpy()).assign(membership=members.to_numpy()),
        )

    def _per_class(self, gamma: float | None, tau: float | None) -> pd.DataFrame:
        found, each = self.naming(), np.arange(len(self.holdout.classes))
        table = pd.DataFrame([self.r.row(code, gamma, tau) for code in each.tolist()])
        # The class that it is most often mixed up with; among equals, the one with the higher error.
        nearest = (found.mixed_up + 1e-6 * found.pair_errors).argmax(axis=1)
        table.insert(0, "class", list(found.classes))
        table.insert(1, "items", np.bincount(self.codes))
        table.insert(7, "nearest_class", [found.classes[code] for code in nearest])
        table.insert(8, "pair_error", found.pair_errors[each, nearest])
        return table.assign(recall=found.recall, precision=found.precision)

    def _in_row_order(self, scored: np.ndarray) -> np.ndarray:
        values = np.full(len(self._is_labelled), np.nan)
        values[self._positions[self.holdout.rows[self.holdout.scored]]] = scored
        return values[self._is_labelled]

    def _named(self, rows: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame({"id": self.data.ids[rows], "label": self.data.labels[rows]})


def _evidence(cv: Any, seed: int, probe: str, data: Dataset) -> Judged:
    return GoodnessStudy(data, cv, seed, probe=probe).evidence()
