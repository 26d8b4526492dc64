"""Write the sample files: python sample_data/build.py [FOLDER]. samples.toml says what each shows, with its credit."""

import sys
from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.datasets import load_breast_cancer, load_digits, make_circles

from simlearn import Dataset

DIGITS_PER_CLASS = 30
FIELDS = ("algebra", "biology", "chemistry", "robotics")


def chosen_digits() -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The images, their labels and their ids."""
    images, labels = load_digits(return_X_y=True)
    rng = np.random.default_rng(0)
    rows = np.sort(
        np.concatenate([rng.choice(np.flatnonzero(labels == d), DIGITS_PER_CLASS, replace=False) for d in range(10)])
    )
    return images[rows], labels[rows], [f"digit{row:04}" for row in rows]


def digit_distances(folder: Path, count: int | None = None) -> None:
    images, labels, ids = chosen_digits()
    rows = np.arange(len(ids))[:count]
    distances = Dataset.from_items(images, labels, similarity="emd").raw_block(rows, rows)
    pd.DataFrame(distances, ids[:count], ids[:count]).to_csv(folder / "digits_emd.csv", float_format="%.3g")


def digits(folder: Path) -> None:
    images, labels, ids = chosen_digits()
    pd.DataFrame({"id": ids, "digit": labels}).to_csv(folder / "digits_labels.csv", index=False)

    pictures = images.reshape(-1, 8, 8).astype(int)
    views = {
        "pictures": pd.DataFrame(pictures.reshape(len(ids), -1)).add_prefix("pixel"),
        "rows": pd.DataFrame(pictures.sum(axis=2)).add_prefix("row"),
        "columns": pd.DataFrame(pictures.sum(axis=1)).add_prefix("column"),
        "fourier": pd.DataFrame(np.abs(np.fft.fft2(pictures))[:, :3, :3].reshape(len(ids), -1)).add_prefix("wave"),
    }
    for name, view in views.items():
        view.set_index(pd.Index(ids, name="id")).to_csv(folder / f"digits_{name}.csv", float_format="%.1f")


def tumours(folder: Path) -> None:
    bunch = load_breast_cancer(as_frame=True)
    bunch.data.assign(diagnosis=bunch.target_names[bunch.target]).to_csv(folder / "breast_cancer.csv", index=False)


def coauthors(folder: Path) -> None:
    """Each paper belongs to a field, and draws a few authors from it, or now and then from outside."""
    rng = np.random.default_rng(0)
    fields = rng.choice(FIELDS, 240, p=[0.35, 0.3, 0.2, 0.15])
    output = rng.lognormal(0, 0.5, len(fields))
    papers: Counter[tuple[int, int]] = Counter()
    for field in rng.choice(fields, 700):
        chances = output * np.where(fields == field, 1.0, 0.04)
        authors = rng.choice(len(fields), rng.integers(2, 5), replace=False, p=chances / chances.sum())
        papers.update(combinations(sorted(authors), 2))
    names = [f"author{number:03}" for number in range(len(fields))]
    edges = pd.DataFrame([(names[a], names[b]) for a, b in sorted(papers)], columns=["source", "target"])
    edges.to_csv(folder / "coauthors.csv", index=False)
    authors = pd.DataFrame({"author": names, "field": fields})
    authors[authors["author"].isin(edges.to_numpy().ravel())].to_csv(folder / "coauthors_labels.csv", index=False)


def rings(folder: Path) -> None:
    points, is_inner = make_circles(300, noise=0.08, factor=0.5, random_state=0)
    table = pd.DataFrame(points.round(4), columns=["east", "north"]).assign(ring=np.where(is_inner, "inner", "outer"))
    table.to_csv(folder / "rings.csv", index=False)


def soil(folder: Path) -> None:
    """Each taxon thrives around its own pH and moisture. Each run favours some taxa, and got soils of a like pH."""
    rng, count, taxa = np.random.default_rng(0), 240, 40
    ph, moisture = rng.uniform(4, 8.5, count), rng.uniform(10, 50, count)
    run = pd.qcut(ph + rng.normal(0, 1.2, count), 4, labels=False)
    niches = ((ph[:, None] - rng.uniform(3.5, 9, taxa)) / 2.5) ** 2
    niches += ((moisture[:, None] - rng.uniform(10, 50, taxa)) / 35) ** 2
    growth = np.exp(rng.normal(0, 0.45, (4, taxa))[run] + rng.normal(0, 0.8, (count, taxa)) - niches)
    counts = rng.multinomial(2_000, growth / growth.sum(axis=1, keepdims=True))
    ids = pd.Index([f"soil{number:03}" for number in range(1, count + 1)], name="sample")
    pd.DataFrame(counts, ids, [f"taxon{number:02}" for number in range(1, taxa + 1)]).to_csv(folder / "soil.csv")
    about = {"pH": rng.normal(ph, 0.15).round(2), "run": np.array([*"ABCD"])[run], "moisture": moisture.round(1)}
    about |= {"depth": rng.choice(["top", "deep"], count), "season": rng.choice(["spring", "autumn"], count)}
    pd.DataFrame(about, ids).to_csv(folder / "soil_labels.csv")


def swabs(folder: Path) -> None:
    """Each body site has its own taxa, and each run favours a few. A swab with few reads is mostly contaminants."""
    rng, count, taxa, sites = np.random.default_rng(0), 200, 50, np.array(["gut", "mouth", "nose", "skin"])
    site, run, age = rng.integers(4, size=count), rng.integers(3, size=count), rng.integers(18, 80, count)
    reads = np.where(rng.random(count) < 0.06, rng.integers(150, 900, count), rng.lognormal(9, 0.5, count).astype(int))
    levels = rng.normal(0, 0.8, (4, taxa))
    levels[2] = (levels[2] + levels[3]) / np.sqrt(2)  # the nose is much like the skin
    levels = levels[site] + rng.normal(0, 0.35, (3, taxa))[run] + np.outer(age - 50, rng.normal(0, 0.01, taxa))
    shares = softmax(levels + rng.normal(0, 0.9, (count, taxa)), axis=1)
    contaminated = (1 / (1 + (reads / 1_200) ** 4))[:, None]
    shares = (1 - contaminated) * shares + contaminated * softmax(rng.normal(0, 1.5, (count, taxa)), axis=1)
    ids = pd.Index([f"swab{number:03}" for number in range(1, count + 1)], name="sample")
    percent = 100 * rng.multinomial(reads, shares) / reads[:, None]
    table = pd.DataFrame(percent, ids, [f"taxon{number:02}" for number in range(1, taxa + 1)])
    table.to_csv(folder / "swabs.csv", float_format="%.2f")
    about = {"site": np.where(rng.random(count) < 0.1, "", sites[site]), "run": np.array([*"ABC"])[run]}
    about |= {"reads": reads, "age": age, "sex": rng.choice(["female", "male"], count)}
    pd.DataFrame(about, ids).to_csv(folder / "swabs_labels.csv")


QUICK = (digits, tumours, coauthors, soil, swabs, rings)

if __name__ == "__main__":
    for build in (digit_distances, *QUICK):
        build(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
