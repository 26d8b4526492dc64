"""Using an AppTest as a visitor would."""

from streamlit.testing.v1 import AppTest

from simlearn.assets import APP_FOLDER
from simlearn.ui.state import menus, workspace
from simlearn.ui.state.datasets import Tab
from simlearn.ui.state.requests import File, LoadRequest

CLASS_VIEWS = ("Every class", "Margins", "ε against γ", "The set R", "Pairs (Kar and Jain)", "As a kernel")
THROUGH_THE_LANDMARKS = {"view": menus.VIEWS[1]}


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
    """The first box on the page, and the small print that belongs to it."""
    elements = list(app.main)
    first = next(element for element in elements if element.type in ("success", "warning", "error", "info"))
    [block] = [one for one in elements if any(child is first for child in getattr(one, "children", {}).values())]
    own = list(block.children.values())
    return " ".join(map(words, own if [child.type for child in own[1:]] == ["caption"] else [first]))


def open_page(app, name):
    return app.switch_page(f"pages/{name}.py").run()


def on_tab(app, page, tab):
    """`tab` may be one of the views inside Class by class."""
    if page == "goodness" and tab in CLASS_VIEWS:
        space_of(app).choices["class_view"], tab = tab, "Class by class"
    space_of(app).choices[f"{page}_tab"] = tab
    return open_page(app, page)


def upload(app, content, labels=None):
    second = None if labels is None else File.uploaded("labels.csv", labels.encode())
    return want(app, LoadRequest(File.uploaded("mine.csv", content.encode()), second))


def want(app, request):
    space_of(app).datasets.want(app.session_state[workspace.TAB], request)
    return app.run()


def request_of(app):
    return space_of(app).datasets.in_use(app.session_state[workspace.TAB])


def draft_of(app):
    return space_of(app).datasets.draft(app.session_state[workspace.TAB])


def opened_on(request, choices=None, page="data"):
    """A new visitor's tab, not yet run."""
    space = workspace.keep(workspace.Workspace(choices=choices or {}))
    space.datasets.want(tab := Tab(), request)
    app = visit(space.token, page)
    app.session_state[workspace.TAB] = tab
    return app


def loaded(app):
    return space_of(app).runs[request_of(app).key].wait(lambda: None)


def space_of(app):
    return workspace.find(app.session_state[workspace.TOKEN])


def recipe(app):
    """As the sidebar shows it."""
    shown = {control.key: control.value for control in (*app.sidebar.selectbox, *app.sidebar.select_slider)}
    return {name: shown.get(name, default) for name, default in menus.DEFAULTS.items()}


def visit(token=None, page="data"):
    """A new tab, not yet run. The token stands for the cookie of its browser."""
    app = AppTest.from_file(str(APP_FOLDER / "app.py"), default_timeout=120)
    if token is not None:
        app.session_state[workspace.TOKEN] = token
    return app if page is None else app.switch_page(f"pages/{page}.py")
