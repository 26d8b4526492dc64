"""One temperature that turns scores into probabilities, so that the likeliest class is the predicted one."""

import numpy as np


def class_scores(task_scores: np.ndarray) -> np.ndarray:
    """A column per class. Two classes have one task, whose positive side is the second."""
    return np.column_stack([-task_scores, task_scores]) if task_scores.shape[1] == 1 else task_scores


def probabilities(task_scores: np.ndarray, temperature: float) -> np.ndarray:
    from scipy.special import softmax

    return softmax(class_scores(task_scores) / temperature, axis=1)


def fit_temperature(task_scores: np.ndarray, truth: np.ndarray, row_weights: np.ndarray) -> tuple[float, float]:
    """The temperature with the least log loss on held-out scores, and that loss. `truth` holds column positions.

    As in Platt's method the labels are doubted by 1 / (n + 2), or error-free rows would ask for certainty.
    """
    scores = np.array(class_scores(task_scores).T, order="C")  # NumPy sums down long rows far faster than along short
    scores -= scores.max(axis=0)
    unit = float(-scores.mean()) or 1.0
    scores /= unit
    shares, doubt = row_weights / row_weights.sum(), 1 / (len(truth) + 2)
    wanted = shares @ ((1 - doubt) * scores[truth, np.arange(len(truth))] + doubt * scores.mean(axis=0))
    powers = np.array([np.ones(scores.shape), scores, scores**2])

    # The loss is convex in 1 / temperature: Newton's method, kept inside a shrinking bracket.
    low, high, sharpness = 1e-3, 1e3, 1.0
    for _ in range(40):
        totals, first, second = np.einsum("pcr,cr->pr", powers, np.exp(sharpness * scores))
        loss, means = float(shares @ np.log(totals) - sharpness * wanted), first / totals
        slope, curvature = shares @ means - wanted, shares @ (second / totals - means**2)
        low, high = (sharpness, high) if slope < 0 else (low, sharpness)
        newton = sharpness - slope / max(curvature, 1e-12)
        if abs(newton - sharpness) < 1e-3 * sharpness or high < 1.01 * low:
            break
        sharpness = newton if low < newton < high else (low * high) ** 0.5
    return unit / float(sharpness), loss
