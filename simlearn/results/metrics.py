"""The figure that a verdict rests on, by name and as text."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Metric:
    column: str
    name: str
    is_share: bool

    def text(self, value: float, rough: bool = False) -> str:
        if self.is_share:
            return f"{value:.0%}" if rough else f"{value:.1%}"
        return f"{round(value, 2 if rough else 3) + 0.0:.{2 if rough else 3}f}"

    @property
    def one(self) -> str:
        return f"{'a' if self.is_share else 'an'} {self.name}"

    @property
    def ticks(self) -> str:
        """The format of an axis."""
        return ".1~%" if self.is_share else ".3~f"

    def sentence(self, score: float, chance: float, items: str = "held-out items") -> str:
        """How the check and every model state their score."""
        guessing = f"{100 * chance:.3g}%" if self.is_share else "0 and a perfect prediction 1"
        return f"Its {self.name} on {items} is {self.text(score)}, where guessing gets {guessing}."

    def if_near(self, score: float) -> str:
        """The score on random folds, beside that on folds which keep near items apart."""
        return f"If your new items will have near-duplicates among the old, expect {self.text(score)}."

    def span(self, low: float, high: float, rough: bool = False) -> str:
        return f"{self.text(low, rough)} to {self.text(high, rough)}"


ACCURACY = Metric("balanced_accuracy", "balanced accuracy", is_share=True)
R2 = Metric("r2", "R²", is_share=False)
METRIC_OF = {"classification": ACCURACY, "regression": R2}
