"""How few comparisons are enough? python benchmarks/comparisons.py PART FOLDER [SET ...]

The part dense also draws the README's figure. The others are small, steady and calls.
"""

import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from field_data import DENSE, MICROBIOMES, SETS, folds, peers, ucr_series
from joblib import Parallel, delayed
from playwright.sync_api import sync_playwright
from sklearn.datasets import make_classification
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GridSearchCV

import simlearn as sl
from simlearn.learn.landmark_method import LandmarkMethod
from simlearn.learn.method import TrainingSet

Row = dict[str, Any]

FIGURE = Path(__file__).parents[1] / "docs/comparisons.png"
COUNTS = (5, 10, 30, 100, 300)
PEERS = ("nearest neighbour", "clipped SVM", "SVM on rows")
DEFAULT = partial(LandmarkMethod.of, class_weight="balanced")
PLAIN = partial(DEFAULT, sampler="random", transfer=None)


def held_out(data: sl.Dataset, methods: dict[Any, LandmarkMethod]) -> tuple[dict[Any, float], dict[Any, list[int]]]:
    """Each method's balanced accuracy on the peers' folds, and its count of landmarks in each fold."""
    predicted, counts = {name: np.empty_like(data.codes) for name in methods}, {name: [] for name in methods}
    for train, test in folds(data):
        training = TrainingSet.of(data, train)
        for name, method in methods.items():
            model = method.fit(training)
            predicted[name][test] = model.classes[model.scores(data, test).argmax(axis=1)]
            counts[name].append(model.comparisons)
    return {name: balanced_accuracy_score(data.codes, own) for name, own in predicted.items()}, counts


def on_every_core(work: Callable[[str], Row], names: tuple[str, ...]) -> pd.DataFrame:
    return pd.DataFrame(Parallel(-1)(delayed(work)(name) for name in names), index=list(names))


def dense(folder: Path, *names: str) -> pd.DataFrame:
    """In points ahead of the best peer."""

    def one(name: str) -> Row:
        data = SETS[name](folder)
        methods = {count: DEFAULT(n_landmarks=count) for count in (*COUNTS, "auto")}
        scores, counts = held_out(data, methods | {f"plain {count}": PLAIN(n_landmarks=count) for count in COUNTS})
        sizes = {"items": len(data), "auto's count": np.median(counts["auto"])}
        return scores | peers(data, folds(data)) | sizes

    found = on_every_core(one, names or DENSE)
    if not names:
        draw(found)
    best = found[list(PEERS)].max(axis=1)
    table = found[["items", *PEERS]].join(100 * found[[*COUNTS, "auto"]].sub(best, axis=0)).join(found["auto's count"])
    print("Past 400 items, the median count of auto is", found["auto's count"][found["items"] > 400].median())
    return pd.concat([table, table.mean().to_frame("mean").T])


def draw(found: pd.DataFrame) -> None:
    mean, figure = found.mean(), go.Figure()
    lines = {
        "simlearn's default": (list(COUNTS), "#0072B2"),
        "a linear SVM on random landmarks": ([f"plain {count}" for count in COUNTS], "#999999"),
    }
    for name, (columns, colour) in lines.items():
        figure.add_scatter(x=COUNTS, y=mean[columns], name=name, line_color=colour)
    for name, symbol in zip(PEERS, ("square-open", "circle-open", "x-thin-open"), strict=True):
        marker = {"symbol": symbol, "size": 12, "color": "#D55E00", "line_width": 2}
        figure.add_scatter(x=[0.8 * mean["items"]], y=[mean[name]], name=name, mode="markers", marker=marker)
    figure.update_xaxes(title="comparisons per new item", type="log", tickvals=[*COUNTS, 1000])
    figure.update_yaxes(title=f"balanced accuracy, mean of {len(found)} sets", tickformat=".0%")
    figure.update_layout(template="plotly_white", margin={"t": 10, "b": 10, "l": 10, "r": 10})
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 800, "height": 380})
        page.set_content(figure.to_html(config={"staticPlot": True}))
        page.screenshot(path=FIGURE)


def small(folder: Path, *names: str) -> pd.DataFrame:
    """Microbiomes under Bray-Curtis, and every set of the UCR archive in or under the folder under DTW."""
    series = sorted(folder.rglob("*_TRAIN.tsv"))
    sets = MICROBIOMES | {
        path.name.removesuffix("_TRAIN.tsv"): lambda _, path=path: ucr_series(path) for path in series
    }

    def one(name: str) -> Row:
        data = sets[name](folder)
        best = max(peers(data, folds(data)).values())
        check = sl.check_goodness(data, cv=folds(data)).balanced_accuracy
        model = held_out(data, {"model": DEFAULT()})[0]["model"]
        return {"items": len(data), "best peer": best, "check": 100 * (check - best), "model": 100 * (model - best)}

    table = on_every_core(one, names or tuple(sets))
    return pd.concat([table, table.mean().to_frame("mean").T])


def steady(folder: Path, *names: str) -> pd.DataFrame:
    """The count of "auto" on all items, under five seeds."""

    def one(name: str) -> Row:
        data = SETS[name](folder)
        trainings = (TrainingSet.of(data, np.arange(len(data)), seed) for seed in range(5))
        return {f"seed {training.seed}": DEFAULT().fit(training).comparisons for training in trainings}

    return on_every_core(one, names or DENSE)


def calls(_: Path) -> pd.DataFrame:
    """Of a function, on 600 items."""
    X, y = make_classification(600, 8, n_informative=5, n_classes=3, random_state=0)
    asked: Counter[tuple[int, int]] = Counter()
    items = np.arange(len(X))

    def distance(a: int, b: int) -> float:
        asked[a, b] += 1
        return float(np.abs(X[a] - X[b]).sum())

    def dataset() -> sl.Dataset:
        return sl.Dataset.from_items(items, y, similarity=distance, kind="distance")

    def grid_search(path: Path) -> None:
        model = sl.LandmarkClassifier(sl.cached(distance, path), kind="distance")
        GridSearchCV(model, {"n_landmarks": [10, 20, 30], "C": [0.1, 1, 10]}).fit(items, y)

    def counted(jobs: dict[str, Callable[[], Any]]) -> Iterator[Row]:
        for name, job in jobs.items():
            asked.clear()
            job()
            both_ways = sum((b, a) in asked for a, b in asked if a < b)
            repeats = {"repeated": asked.total() - len(asked), "in both directions": both_ways}
            yield {"job": name, "calls": asked.total(), "per item": asked.total() / len(X), **repeats}

    with tempfile.TemporaryDirectory() as folder:
        jobs = {
            "LandmarkClassifier, 30": lambda: sl.LandmarkClassifier(distance, kind="distance", n_landmarks=30).fit(
                items, y
            ),
            "fit, 10": lambda: sl.fit(dataset(), n_landmarks=10),
            "fit, 30": lambda: sl.fit(dataset(), n_landmarks=30),
            "fit, auto": lambda: sl.fit(dataset()),
            "sweep_landmarks, up to 30": lambda: sl.sweep_landmarks(dataset(), [10, 20, 30]),
            "check_goodness": lambda: sl.check_goodness(dataset()),
            "a 3 x 3 grid search, cached": partial(grid_search, Path(folder, "pairs.sqlite")),
            "the same again": partial(grid_search, Path(folder, "pairs.sqlite")),
        }
        return pd.DataFrame(counted(jobs)).set_index("job")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    part = {part.__name__: part for part in (dense, small, steady, calls)}[sys.argv[1]]
    print(part(Path(sys.argv[2]), *sys.argv[3:]).round(3).to_string())
