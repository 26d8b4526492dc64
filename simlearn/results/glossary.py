"""Every term and symbol in plain words. The tooltips come from here, and docs/glossary.md is made from it."""

import json
import re
from importlib.resources import files

DATA = {
    "item": "One thing that you measured, such as a sample, a sequence or a picture.",
    "class": "One of the kinds that your labels name, such as healthy or ill.",
    "similarity": "A number for any two items that is larger the more alike they are.",
    "distance": "A number for any two items that is smaller the more alike they are.",
    "gap": "A missing value.",
    "diagonal": "The cells of a matrix where a row meets its own column, from top left to bottom right.",
    "Asymmetry": "How much the value from A to B differs from the value from B to A.",
    "replicate": "A repeat of the same thing, such as a second sample from one patient.",
    "group": "Items that belong together, such as one patient's samples. They are always held out together.",
    "target": "The number to predict, such as an age or a pH.",
    "metadata": "The other columns that came with the labels, such as batch, site or age.",
    "confounder": "Something that goes with the label and shapes the similarity too, such as the sequencing run.",
    "stratum": "The items that share a batch, site or sex. Unlike a group, a stratum is spread over all folds.",
    "strata": "Sets of items that share a batch, site or sex. Every fit and score then compares items within each.",
    "kernel": "A similarity whose matrix has no negative eigenvalue. An SVM needs one, and simlearn does not.",
    "eigenvalue": "One of the numbers that sum up a matrix. A negative one shows that the matrix is not a kernel.",
    "spectrum": "All the eigenvalues of a matrix.",
    "PSD": "Positive semidefinite: the matrix has no negative eigenvalue, so the similarity is a kernel.",
    "indefinite": "Not a kernel: the matrix has negative eigenvalues.",
    "rbf": "A similarity for rows of numbers. It is 1 for equal rows, and fades as they differ.",
    "earth mover's distance": "The least work that moves the ink of one picture, or one histogram, onto the other.",
    "mix": "A weighted mean of several similarities. It is one similarity again.",
    "side by side": "One classifier that sees every similarity's values, and weighs them itself.",
}
SCORES = {
    "verdict": "Good, weak, not good or undecided: how well the similarity tells the labels of held-out items.",
    "check's score": "How well the similarity tells the labels, using all the training items. The verdict rests on it.",
    "model's score": "How well the model tells the labels. It compares a new item only with its landmarks.",
    "training item": "A labelled item that a method learns from.",
    "held-out": "Kept out while the method learned, and then used to test it. New items should score about the same.",
    "fold": "One of the parts, usually five, into which the items are split. Each is held out in turn.",
    "validation": "Testing on part of the training items, to choose a setting.",
    "accuracy": "The share of items whose class is named right.",
    "balanced accuracy": "The share of each class that is named right, averaged so that a rare class counts equally.",
    "balanced error": "The mean of the error on one class and the error on all the rest. Guessing gets 50%.",
    "recall": "The share of a class's items that are named right.",
    "precision": "Of the items that are named as a class, the share that belong to it.",
    "R²": "The share of a number's variance that the predictions explain. Guessing its mean gets 0, and perfect is 1.",
    "residual": "An item's true value less its prediction.",
    "mean absolute error": "How far a prediction is from the true value, on average, in the target's unit.",
    "Spearman's correlation": "How well the predictions put the items in order. It is 1 for the right order.",
    "prediction interval": "The range in which a new item's true value probably lies.",
    "skill": "A score on one scale for classes and numbers: 0 is guessing, and 1 is perfect.",
    "association": "How strongly two columns go together, from 0 to 1 (Cramér's V).",
    "95% interval": "The range in which the true figure probably lies. More labels make it narrower.",
    "standard error": "How much a figure would typically change on another sample of items.",
    "AUC": "The chance that an item of a class scores higher for it than an item of another. Guessing gets 0.5.",
    "p": "The chance of so good a score if the labels had nothing to do with the similarity.",
    "PERMANOVA": "A test of whether the classes explain the distances. Its R² is the share that they explain.",
    "q": "The p-value, corrected for the number of columns that were tried.",
    "significant": "Larger than chance alone would explain.",
    "optimistic": "Probably higher than new items would score.",
    "baseline": "A standard method to compare with. It uses all the training items, not a few landmarks.",
    "nearest neighbour": "The other item that is most similar to an item.",
    "sharpen": "To let distant pairs fade, so that only close pairs count.",
    "confidence": "The chance that a prediction is right. It falls towards guessing far from the training items.",
    "nearness": "The share of held-out items that lay farther from their nearest training item than this one does.",
    "familiar": "Like the training items: its nearness is at least 0.01.",
}
CLASSIFIER = {
    "classifier": "A rule, learned from labelled items, that names the class of a new item.",
    "regressor": "A rule, learned from labelled items, that predicts a number for a new item.",
    "regression": "Predicting a number, where a classifier names a class.",
    "ridge": "Least squares with a penalty on large weights.",
    "landmark": "A reference item. A new item is compared with the landmarks only, so fewer of them cost less.",
    "comparisons": "How many similarities must be computed to classify one new item.",
    "embedding": "The description of each item by its similarities to the landmarks.",
    "feature": "One number in an item's embedding.",
    "principal component": "A direction in which the items differ most. Two of them give a flat map of the items.",
    "PCoA": "Principal coordinates analysis: a flat map that keeps the large distances as well as it can.",
    "t-SNE": "A flat map that keeps each item's neighbours. The gaps between its clusters mean little.",
    "sampler": "The way in which landmarks are picked.",
    "transfer function": "Turns the difference between an item's similarities to two landmarks into a feature.",
    "landmark space": "Where an item's similarities to the landmarks are its coordinates.",
    "curved map": "A Gaussian kernel in the landmark space. Its boundaries can bend, so few landmarks are enough.",
    "ramp": "A transfer function that follows small differences, and caps large ones.",
    "learner": "The method that learns a class from the features.",
    "SVM": "Support vector machine: a standard learner that seeks a wide gap between classes.",
    "FTUNE": "Kar and Jain's choice of a transfer function: try several, and keep the best in validation.",
    "DSELECT": "Kar and Jain's choice of landmarks, each as unlike the earlier ones as can be.",
    "L1": "Measuring weights by the sum of their sizes, which favours a few large ones.",
    "L2": "Measuring weights by the sum of their squares, which favours many small ones.",
}
GOODNESS = {
    "margin": "How clearly an item sides with its own class. Below 0, it sides with another: a mistake.",
    "R": "The representatives: the items that an item's average similarity is taken over.",
    "K": "The similarity, scaled to lie from −1 to 1.",
    "ε": "Epsilon: the share of held-out items that miss the margin γ, or a number's mean error. Less is better.",
    "γ": "Gamma: the margin that an item must reach. At the same ε, more is better.",
    "τ": "Tau: the share of the items that are in R. A small τ needs many landmarks.",
    "δ": "Delta: the probability of failure that a theorem allows.",
    "hinge": "A score like ε that also counts how far each item misses the margin, so it can pass 1.",
    "B": "The largest weight that any item gets. At the same ε, less is better.",
    "γ / B": "The margin, for weights that are at most 1 in size.",
}
FORMULAS = {
    "x": "An item.",
    "x′": "Another item, such as a landmark or a member of R.",
    "x⁺": "The positive landmark of a pair.",
    "x⁻": "The negative landmark of a pair.",
    "ℓ": "An item's label, +1 or −1.",
    "ℓ′": "The other item's label, +1 or −1.",
    "E": "The average.",
    "Σ": "The sum.",
    "φ": "Phi: the embedding, which turns an item into its list of similarities to the landmarks.",
    "α": "Alpha: the separator, a weight for each feature.",
    "d": "The number of landmarks.",
    "n": "The number of similarities.",
    "f": "The transfer function.",
    "z": "How much more similar an item is to a pair's positive landmark than to its negative one.",
}
SECTIONS = {
    "Your data": DATA,
    "Scores": SCORES,
    "The classifier": CLASSIFIER,
    "Goodness, as the papers define it": GOODNESS,
    "Letters in formulas": FORMULAS,
}
MEANINGS = {term: meaning for section in SECTIONS.values() for term, meaning in section.items()}

# These stand in nearly every sentence, which would be underlined from end to end.
_EVERYWHERE = ("item", "class", "similarity", "distance")
_ENDINGS = "(?:s|ed|ing|ly)?"


def _pattern(term: str) -> str:
    """For Python and JavaScript alike. A name in quotes is the user's own, and a word may be inflected.

    A letter after a number is no symbol, as in 300 x 300.
    """
    if not term.islower() or len(term) < 3:
        return rf"(?<![\w'-])(?<!\d ){term}(?![\w'′⁺⁻-])"
    return rf"(?<![\w'])[{term[0]}{term[0].upper()}]{re.sub('[- ]', '[- ]', term[1:])}{_ENDINGS}(?!\w)"


_TERMS = sorted(set(MEANINGS).difference(_EVERYWHERE), key=lambda term: (-len(term), term))
_ANY_TERM = "|".join(f"({_pattern(term)})" for term in _TERMS)


def terms_in(text: str) -> dict[str, str]:
    """The terms that a text uses, in its order, with their meanings."""
    found = (_TERMS[(match.lastindex or 0) - 1] for match in re.finditer(_ANY_TERM, text, re.ASCII))
    return {term: MEANINGS[term] for term in found}


def tooltip_script(within: str) -> str:
    """JavaScript that underlines and explains the terms inside the elements that the CSS selector `within` finds."""
    settings = {"within": within, "pattern": _ANY_TERM, "meanings": [MEANINGS[term] for term in _TERMS]}
    function = files(__package__).joinpath("tooltips.js").read_text(encoding="utf-8")
    return f"({function})({json.dumps(settings)});"
