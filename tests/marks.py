"""For the cases that `pytest -m slow` runs. A quicker case of the same test runs by default."""

import pytest


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)
