"""The verdict as a plain sentence."""

import math

import pandas as pd

from simlearn.errors import name_some
from simlearn.goodness.verdict import Estimate, Verdict

_OPENINGS: dict[Verdict, str] = {
    "good": "Good: this similarity separates the classes",
    "weak": "Weak: this similarity does better than chance, but is not shown to separate the classes well",
    "not good": "Not good: this similarity is not shown to separate the classes better than chance",
    "undecided": "Undecided: there are too few independent labels to tell a good similarity from a useless one",
}
_PAIRS_NAMED = 3
_CLEARLY_BACKWARDS = 0.6


def summarise(verdict: Verdict, overall: Estimate, merged: pd.DataFrame, classes: list[object], left_out: int) -> str:
    names_pairs = verdict == "weak" and 0 < len(merged) < math.comb(len(classes), 2)
    opening = "Weak: this similarity separates some classes, but not all" if names_pairs else _OPENINGS[verdict]
    sentence = (
        f"{opening}. Its balanced error on held-out items is {overall.error:.1%} "
        f"(95% interval {overall.low:.1%} to {overall.high:.1%}; chance is 50%)."
    )
    if left_out:
        sentence += f" This covers only {len(classes):,} of the {len(classes) + left_out:,} classes."
    if not names_pairs:
        return sentence
    pairs = [f"{str(a)!r} from {str(b)!r} ({error:.0%} error)" for a, b, error in merged.iloc[:, :3].to_numpy(object)]
    listed = ", or ".join(pairs[:_PAIRS_NAMED])
    if (more := len(pairs) - _PAIRS_NAMED) > 0:
        listed += f", and {more:,} more {'pair merges' if more == 1 else 'pairs merge'}"
    involved = {*merged["class"], *merged["other_class"]}
    apart = [label for label in classes if label not in involved]
    return f"{sentence} It does not tell {listed}." + (f" It does set apart {name_some(apart)}." if apart else "")


def backwards_note(overall: Estimate, merged: pd.DataFrame) -> tuple[str, ...]:
    """Noise is wrong half the time. To be wrong much more often takes a signal, pointing the other way."""
    if overall.low > _CLEARLY_BACKWARDS or (merged["low"] > _CLEARLY_BACKWARDS).any():
        return ("Some classes are told apart the wrong way round. If this is a distance, set kind to 'distance'.",)
    return ()
