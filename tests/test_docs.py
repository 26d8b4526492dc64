"""The examples of the docs that need nothing but the samples."""

import re
import runpy
import shlex
import sys

import pandas as pd
import pytest

import simlearn as sl
from simlearn.assets import APP_FOLDER, SAMPLE_FOLDER
from simlearn.cli import main
from simlearn.cli.commands import app
from simlearn.results.glossary import terms_in

DOCS = APP_FOLDER / "docs"
PAGES = {path.relative_to(DOCS).as_posix(): path.read_text(encoding="utf-8") for path in DOCS.rglob("*.md")}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a page's Python and its commands, as from a clone, and give the Python's names."""
    (tmp_path / "sample_data").symlink_to(SAMPLE_FOLDER)
    monkeypatch.chdir(tmp_path)

    def blocks(page, language):
        return "".join(re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL))

    def run(page):
        names = {}
        exec(blocks(page, "python"), names)
        for line in blocks(page, "sh").splitlines():
            monkeypatch.setattr(sys, "argv", shlex.split(line))
            with pytest.raises(SystemExit) as stop:
                main()
            assert not stop.value.code, capsys.readouterr().err
        return names

    return run


def test_the_page_on_slow_functions(run):
    names = run("slow-functions.md")
    assert 150 * 10 <= names["distance"].calls < 150**2 / 2


def test_the_reference(run):
    names = run("reference.md")
    assert names["goodness"].verdict == "good"
    assert (names["predicted"] == names["y"][1::2]).mean() > 0.9


def test_numbers_and_batches(run):
    names = run("numbers-and-batches.md")
    assert names["goodness"].warnings[0].cause == "confounder"
    assert names["adjusted"].r2 < names["adjusted"].unadjusted == names["goodness"].r2
    assert list(pd.read_csv("predictions.csv")) == [
        "id",
        "prediction",
        "lower",
        "upper",
        "familiar",
        "nearness",
        "nearest",
    ]


def test_several_similarities(run):
    accuracy = run("several.md")["comparison"].table["accuracy"]
    assert accuracy[2:].min() > accuracy[:2].max()


def test_the_guide(run, tmp_path):
    few_random, _, few_greedy, _ = run("guide.md")["sweep"].curves["balanced_accuracy"]
    assert few_greedy > few_random
    assert len(pd.read_csv("landmarks.csv")) == 20
    assert list(pd.read_csv("predictions.csv"))[:4] == ["id", "prediction", "confidence", "familiar"]
    report = (tmp_path / "digits.html").read_text(encoding="utf-8")
    assert "<h2>The map</h2>" in report


def test_the_reference_names_everything_that_is_public():
    commands = [f"simlearn {command.name or command.callback.__name__}" for command in app.registered_commands]
    missing = [name for name in (*sl.__all__, *sl.plots.__all__, *commands) if f"`{name}" not in PAGES["reference.md"]]
    assert not missing


def test_every_link_between_pages_leads_somewhere():
    def anchors(text):
        headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    for page in (*DOCS.rglob("*.md"), APP_FOLDER / "README.md", APP_FOLDER / "CHANGELOG.md"):
        for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text(encoding="utf-8")):
            path = page.parent / target if target else page
            assert path.exists(), (page.name, target)
            assert not anchor or anchor in anchors(path.read_text(encoding="utf-8")), (page.name, target, anchor)


def test_every_path_that_a_doc_names_exists():
    pages = PAGES | {"README.md": (APP_FOLDER / "README.md").read_text(encoding="utf-8")}
    named = {
        (page, path)
        for page, text in pages.items()
        for path in re.findall(r"(?<![\w/.-])((?:\w+/)*\w+\.pyi?\b|(?:\w+/)+(?=`))", text)
    }
    assert ("developers/architecture.md", "evaluate/held_out.py") in named
    roots = [APP_FOLDER, APP_FOLDER / "simlearn", APP_FOLDER / "benchmarks"]
    missing = {path for _, path in named if not any((root / path).exists() for root in roots)}
    assert missing <= {"simlearn/_app/", "mfeat/"}  # a wheel's folder, and one of a benchmark's downloaded data


def test_the_glossary_page_is_the_tooltips():
    page = runpy.run_path(str(DOCS / "build_glossary.py"))["page"]()
    assert PAGES["glossary.md"] == page, "Out of date: run python docs/build_glossary.py"


def test_a_term_is_found_when_inflected_and_not_in_a_users_name():
    text = "Landmarks of 'margin' are held out, at a balanced accuracy; Kar's 3 x 3 R-tree has ε = 0."
    assert list(terms_in(text)) == ["landmark", "held-out", "balanced accuracy", "ε"]
