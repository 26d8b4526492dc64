"""What columns and choices are called, and how numbers are written. Programs, links and files keep the short names."""

import pandas as pd

from simlearn.results.glossary import terms_in
from simlearn.results.numbers import decimals_for, number_text

# name -> (title, shape). A shape is "percent", "localized", a printf format, or None.
_COLUMNS: dict[object, tuple[str, str | None]] = {
    "balanced_error": ("balanced error", "percent"),
    "flattering_error": ("optimistic error", "percent"),
    "low": ("95% from", "percent"),
    "high": ("95% to", "percent"),
    "error_class": ("error, class", "percent"),
    "error_rest": ("error, rest", "percent"),
    "pair_error": ("error against it", "percent"),
    "epsilon": ("ε", "%.3f"),
    "gamma": ("γ", "%.2g"),
    "gamma_over_B": ("γ / B", "%.2g"),
    "tau": ("τ", "%.2g"),
    "hinge": ("hinge ε", "%.3f"),
    "epsilon_class": ("ε, class", "%.3f"),
    "epsilon_rest": ("ε, rest", "%.3f"),
    "hinge_class": ("hinge ε, class", "%.3f"),
    "hinge_rest": ("hinge ε, rest", "%.3f"),
    "accuracy_se": ("standard error of accuracy", "percent"),
    "accuracy": ("accuracy", "percent"),
    "accuracy_low": ("balanced accuracy, from", "percent"),
    "accuracy_high": ("balanced accuracy, to", "percent"),
    "balanced_accuracy": ("balanced accuracy", "percent"),
    "balanced_accuracy_se": ("standard error", "percent"),
    "n_landmarks": ("landmarks", None),
    "comparisons": ("comparisons per item", "%.0f"),
    "error_standing": ("error, against the best", None),
    "check_accuracy": ("check's score", "percent"),
    "check_low": ("check's score, from", "percent"),
    "check_high": ("check's score, to", "percent"),
    "check_standing": ("check, against the best", None),
    "recall": ("recall", "percent"),
    "precision": ("precision", "percent"),
    "accuracy_standing": ("model, against the best", None),
    **{
        f"{figure}{end}": (f"{title}{of}", "percent")
        for figure, title in (
            ("check_gain", "gain in the check's score"),
            ("error_gain", "gain in error"),
            ("accuracy_gain", "gain in the model's score"),
            ("drop_cost", "cost of dropping it"),
            ("weight", "weight in the mix"),
        )
        for end, of in (("", ""), ("_low", ", from"), ("_high", ", to"))
    },
    "min_confidence": ("least confidence", "percent"),
    "answered": ("answered", "percent"),
    **{
        f"{figure}{end}": (f"{title}{of}", "%.3f")
        for figure, title in (
            ("r2", "R²"),
            ("r2_gain", "gain in the model's score"),
            ("check_r2", "check's score"),
            ("check_r2_gain", "gain in the check's score"),
            ("r2_drop_cost", "cost of dropping it"),
            ("skill", "skill"),
        )
        for end, of in (("", ""), ("_low", ", from"), ("_high", ", to"))
    },
    "r2_se": ("standard error", "%.3f"),
    "r2_standing": ("model, against the best", None),
    "mae": ("mean absolute error", None),
    "p_value": ("p", "%.2g"),
    "q_value": ("q", "%.2g"),
    "association": ("association with the label", "%.2f"),
    "share": ("share", "percent"),
    "asks_for": ("asks for", "localized"),
    **{f"pc{number}": (f"principal component {number}", "%.3g") for number in (1, 2, 3)},
    "delta": ("δ", "%.1g"),
}

IN_THE_TARGETS_UNIT = ("label", "prediction", "lower", "upper", "residual", "neighbours_median")

IN_A_COMPARISON = {
    **dict.fromkeys(("balanced_accuracy", "r2"), "model's score"),
    **dict.fromkeys(("accuracy_low", "r2_low"), "model's score, from"),
    **dict.fromkeys(("accuracy_high", "r2_high"), "model's score, to"),
    "accuracy": "model's plain accuracy",
    "comparisons": "comparisons",
}
"""The titles of columns that stand beside the check's there, and so must say whose they are."""

_NAMES = {
    "auto": "automatic",
    "spread": "spread out",
    "dselect": "diverse",
    "kmedoids": "cluster centres",
    "none": "plain similarities",
    "curved": "curved map",
    "identity": "plain differences",
    "sign": "which is nearer",
    "ftune-s": "tuned ramp",
    "ftune-m": "tuned ramp per class",
    "svm": "SVM",
    "l1-margin": "sparse, L1 margin",
    "logistic": "logistic regression",
    "least-squares": "least squares",
    "dboost": "boosting",
}


def meaning_of(column: str) -> str | None:
    """The glossary's words for the terms in its title."""
    return " ".join(terms_in(title_of(column)).values()) or None


def title_of(column: object) -> str:
    return _COLUMNS[column][0] if column in _COLUMNS else str(column).replace("_", " ")


def shape_of(column: object) -> str | None:
    return _COLUMNS[column][1] if column in _COLUMNS else None


def as_text(column: pd.Series) -> list[str]:
    shape = shape_of(column.name)
    places = decimals_for(column) if column.dtype.kind == "f" and column.name in IN_THE_TARGETS_UNIT else None

    def written(value: object) -> str:
        if not isinstance(value, float | int) or column.dtype.kind not in "if":
            return "" if value is None else str(value)
        if value != value:
            return ""
        if places is not None:
            return number_text(value, places)
        if shape == "percent":
            return f"{value:.1%}"
        if shape is not None and shape != "localized":
            return shape % value
        return f"{value:,.0f}" if isinstance(value, int) or abs(value) >= 100 else f"{value:.3g}"

    return [written(value) for value in column.tolist()]


def plain_name(choice: str) -> str:
    """Of a sampler, a transfer function or a learner.

    >>> plain_name("kmedoids"), plain_name("ramp:5")
    ('cluster centres', 'ramp, slope 5')
    """
    name, _, setting = choice.partition(":")
    said = _NAMES.get(name, name)
    if not setting:
        return said
    return f"{said}, slope {setting}" if setting[0].isdigit() else f"{said}, {setting}"


def menu_name(choice: str) -> str:
    """With the short name too, where that is another word."""
    plain = plain_name(choice)
    return plain if choice.partition(":")[0].replace("-", " ") in plain.lower() else f"{plain} ({choice})"


def method_name(method: str, is_number: bool = False) -> str:
    """Of a sweep's method, which is "sampler / transfer / learner". Only what departs from the defaults is said.

    >>> method_name("auto / auto / svm"), method_name("random / none / svm")
    ('the default classifier', 'random landmarks, plain similarities')
    """
    sampler, *others = method.split(" / ")
    noun = "as landmarks" if sampler == "kmedoids" else "landmarks"
    parts = [] if sampler == "auto" else [f"{plain_name(sampler)} {noun}"]
    learner, model = ("least-squares", "regressor") if is_number else ("svm", "classifier")
    parts += [plain_name(choice) for choice in others if choice not in ("auto", learner)]
    return ", ".join(parts) or f"the default {model}"
