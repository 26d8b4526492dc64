"""Several similarities together: python benchmarks/compare.py DATA_FOLDER [PART ...]

The parts are views, halves, growth and noise. Only views reads the folder, which must hold mfeat/. growth redraws
docs/developers/useless_similarities.png, and needs Chromium.
"""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import plotly.express as px
from playwright.sync_api import sync_playwright

import simlearn as sl
from simlearn.data import side_by_side
from simlearn.studies.compare.mixing import fitted_mix

Row = dict[str, Any]

ITEMS, LANDMARKS = 600, 50
SCORE = "balanced_accuracy"
USELESS_COUNTS = (0, 3, 10, 30, 100, 300, 1000)
FIGURE = Path(__file__).parents[1] / "docs" / "developers" / "useless_similarities.png"
SIGNALS = {
    "a sum": lambda a, b: a[:, 0] + b[:, 0] > 0,
    "a ball": lambda a, b: (a**2 + b**2).sum(axis=1) > 3.36,
    "two XORs": lambda a, b: a.prod(axis=1) + b.prod(axis=1) > 0,
}


def planted(signal: str | None, useless: int, seed: int, noise: str = "items") -> dict[str, sl.Dataset]:
    """Gaussians on views of two normal columns. Useless `noise` is more such views, or matrices of uniform cells."""
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(2, ITEMS, 2))
    y = np.arange(ITEMS) % 2 if signal is None else SIGNALS[signal](a, b)
    datasets = {} if signal is None else {"first": sl.Dataset.from_items(a, y), "second": sl.Dataset.from_items(b, y)}
    for number in range(useless):
        if noise == "items":
            datasets[f"noise {number}"] = sl.Dataset.from_items(rng.normal(size=(ITEMS, 2)), y)
        else:
            upper = np.triu(rng.uniform(-1, 1, (ITEMS, ITEMS)), 1)
            datasets[f"noise {number}"] = sl.Dataset.from_matrix(upper + upper.T + np.eye(ITEMS), y)
    return datasets


def views(folder: Path) -> Iterator[Row]:
    datasets = {path.stem.removeprefix("mfeat-"): sl.load(path) for path in sorted(folder.rglob("mfeat-*.csv"))}
    result = sl.compare_similarities(datasets, drop_costs=True, n_jobs=-1)
    shown = ["name", "verdict", "check_accuracy", SCORE, "accuracy_gain_low", "accuracy_gain_high", "comparisons"]
    shares = result.contributions[["name", "share", "drop_cost", "weight"]]
    yield from result.ranking()[shown].merge(shares, how="left").to_dict("records")


def halves(folder: Path) -> Iterator[Row]:
    for signal in SIGNALS:
        for noise in ("items", "cells"):
            result = sl.compare_similarities(planted(signal, 30, 0, noise), n_landmarks=LANDMARKS, n_jobs=-1)
            accuracy = result.table.set_index("name")[SCORE][["first", "second", "all", "mix"]]
            on_noise = 1 - result.weights["first"] - result.weights["second"]
            yield {"signal": signal, "noise": noise, **accuracy, "weight on noise": on_noise}


def growth(folder: Path) -> Iterator[Row]:
    """With 20 landmarks, so that a thousand similarities give 20,000 features."""

    def accuracy(data: sl.Dataset, learner: str) -> float:
        sweep = sl.sweep_landmarks(data, [20], sampler="random", transfer=None, learner=learner, n_jobs=-1)
        return float(sweep.curves["accuracy"][0])

    rows = []
    for useless in USELESS_COUNTS:
        together = side_by_side(planted("a sum", useless, 0))
        rows.append(
            {
                "similarities": useless + 2,
                "all, L1 margin": accuracy(together, "l1-margin"),
                "all, L2 (svm)": accuracy(together, "svm"),
                "mix": accuracy(fitted_mix(together, 0), "l1-margin"),
                "one half alone": accuracy(together.members["first"], "l1-margin"),
            }
        )
    draw(pd.DataFrame(rows))
    yield from rows


def draw(rows: pd.DataFrame) -> None:
    colours = ["#0072B2", "#E69F00", "#009E73", "#888888"]
    figure = px.line(rows.set_index("similarities"), log_x=True, markers=True, color_discrete_sequence=colours)
    figure.add_vline(ITEMS, line_dash="dot")
    figure.add_annotation(
        x=np.log10(ITEMS), y=1, yref="paper", yanchor="bottom", showarrow=False, text="labelled items"
    )
    figure.update_xaxes(title="similarities, of which two are useful", tickvals=rows["similarities"])
    figure.update_yaxes(title="held-out accuracy", tickformat=".0%", range=[0.48, 1])
    figure.update_layout(template="plotly_white", legend_title=None, margin={"t": 30, "b": 10, "l": 10, "r": 10})
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 760, "height": 380})
        page.set_content(figure.to_html(config={"staticPlot": True}))
        page.screenshot(path=FIGURE)


def noise(folder: Path) -> Iterator[Row]:
    for seed in range(6):
        kind = ("items", "cells")[seed % 2]
        result = sl.compare_similarities(planted(None, 30, seed, kind), n_landmarks=LANDMARKS, n_jobs=-1)
        table = result.table.set_index("name")
        together = {f"{name} {what}": table[what][name] for name in ("all", "mix") for what in ("verdict", SCORE)}
        yield {"noise": kind, "best single's accuracy": table[SCORE][:-2].max(), **together}


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    parts = {part.__name__: part for part in (views, halves, growth, noise)}
    for chosen in sys.argv[2:] or parts:
        found = pd.DataFrame(parts[chosen](Path(sys.argv[1])))
        print(found.round(4).to_string(index=False, na_rep=""), "\n", flush=True)
