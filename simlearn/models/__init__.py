"""Classifiers over landmark features, and the scikit-learn estimators that wrap them."""
