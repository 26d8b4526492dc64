"""Computing the opening sample's results while the first visitor reads, so that each page has its answer ready."""

import time
from functools import cache

from simlearn.assets import launch
from simlearn.ui.state import loading, menus, studies
from simlearn.ui.state.requests import LoadRequest, samples
from simlearn.ui.state.workspace import Workspace

_SECONDS_FOR_THE_FIRST_PAGE = 1.5
"""The browser is still fetching and drawing it, and would be slowed down."""


def begin() -> None:
    """An app that was opened on a file has no use for it."""
    if launch() is None:
        _own_workspace()


@cache
def _own_workspace() -> Workspace:
    """No visitor's, so it never expires and has every choice at its default."""
    space = Workspace()
    space.join(("head start",), _compute)
    return space


def _compute() -> None:
    time.sleep(_SECONDS_FOR_THE_FIRST_PAGE)
    study(samples()[0])


def study(request: LoadRequest) -> None:
    """Ask for what each page opens with. The model comes early, since the later studies share its fits."""
    from simlearn.ui.views import compare_tab  # the first page does not need its imports

    data = loading.dataset_of(request)
    recipe = menus.recipe(data)
    studies.diagnosis(data, data)
    studies.item_map(data)
    studies.landmarks(data, recipe)
    studies.model(data, recipe)
    studies.embedding(data, recipe)
    studies.sweep(data, recipe)
    studies.with_baselines(data, recipe)
    compare_tab.as_first_offered(request)
