"""Using an AppTest as a visitor would."""

from streamlit.testing.v1 import AppTest

from simlearn.assets import APP_FOLDER
from simlearn.ui.state import menus, workspace
from simlearn.ui.state.requests import File, LoadRequest


def control(controls, label):
    return next(found for found in controls if found.label.startswith(label))


def words(element):
    """The text that a Markdown element shows."""
    return element.value.replace("**", "").replace("\\", "").replace("\u2060", "")


def snippet(app, key="python"):
    """The page's Python, or None. Its expander is opened, and stays so."""
    if not space_of(app).choices.get(key):
        space_of(app).choices[key] = True
        app.run()
    return next((code.value for code in app.code if code.language == "python"), None)


def run_snippet(app):
    names = {}
    exec(snippet(app), names)
    return names


def answer(app):
    """The first box on the page."""
    return words(next(element for element in app.main if element.type in ("success", "warning", "error", "info")))


def open_page(app, name):
    return app.switch_page(f"pages/{name}.py").run()


def on_tab(app, page, tab):
    space_of(app).choices[f"{page}_tab"] = tab
    return open_page(app, page)


def upload(app, content, labels=None):
    second = None if labels is None else File.uploaded("labels.csv", labels.encode())
    space_of(app).wanted = LoadRequest(File.uploaded("mine.csv", content.encode()), second)
    return app.run()


def loaded(app):
    space = space_of(app)
    return space.runs[space.request.key].wait(lambda: None)


def space_of(app):
    return workspace.find(app.session_state[workspace.TOKEN])


def recipe(app):
    """As the sidebar shows it."""
    shown = {control.key: control.value for control in (*app.sidebar.selectbox, *app.sidebar.select_slider)}
    return {name: shown.get(name, default) for name, default in menus.DEFAULTS.items()}


def visit(token=None, page=None):
    """A new tab, not yet run."""
    app = AppTest.from_file(str(APP_FOLDER / "app.py"), default_timeout=120)
    if token is not None:
        app.query_params[workspace.TOKEN] = token
    return app if page is None else app.switch_page(f"pages/{page}.py")
