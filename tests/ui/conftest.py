import pytest
from streamlit.runtime.pages_manager import PagesManager
from streamlit.testing.v1 import AppTest

from simlearn.assets import APP_FOLDER


@pytest.fixture
def app(monkeypatch):
    """The dashboard on its smallest two-class sample, with the rbf similarity."""
    # Beside a folder named pages/, AppTest would skip app.py from its second run on.
    monkeypatch.setattr(PagesManager, "is_pages_directory_enabled", False)
    app = AppTest.from_file(str(APP_FOLDER / "app.py"), default_timeout=120).run()
    app.sidebar.selectbox[0].select("Rings, not good").run()
    next(menu for menu in app.sidebar.selectbox if menu.label == "Similarity").select("rbf").run()
    yield app
    assert not app.exception
