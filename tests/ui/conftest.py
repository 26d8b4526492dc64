import sys

import pytest
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.runtime.pages_manager import PagesManager

from simlearn.ui.shell import head_start
from simlearn.ui.state.requests import samples
from tests.ui.driving import opened_on


@pytest.fixture(autouse=True)
def plain_streamlit(monkeypatch):
    # Beside a folder named pages/, AppTest would skip app.py from its second run on.
    monkeypatch.setattr(PagesManager, "is_pages_directory_enabled", False)
    # AppTest leaves its script as __main__, which the worker processes of later tests would run.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    # Each AppTest would read every installed package's metadata, to find components that the app does not use.
    monkeypatch.setattr(BidiComponentManager, "discover_and_register_components", lambda *_, **__: None)
    monkeypatch.setattr(head_start, "begin", lambda: None)


@pytest.fixture
def app():
    """The dashboard on its smallest two-class sample, with the rbf similarity."""
    rings = next(request for request in samples() if request.title == "Rings, not good")
    app = opened_on(rings.with_option("similarity", "rbf"))
    yield app.run()
    assert not app.exception
