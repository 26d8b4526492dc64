"""Whatever a visitor does, in whichever tab, no dataset is lost and none takes another's place."""

from functools import cache

import pandas as pd
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

import simlearn as sl
from simlearn.ui.state.datasets import Datasets, Tab
from simlearn.ui.state.requests import File, LoadRequest

IDS = [f"s{number}" for number in range(12)]


def file(name, **columns):
    return File.uploaded(name, pd.DataFrame(columns).to_csv(index=False).encode())


def table(name, shift, **more):
    return file(name, id=IDS, u=[shift + number / 7 for number in range(12)], v=[n * n / 9 for n in range(12)], **more)


LABELLED = [table("mine.csv", shift, label=["a", "b"] * 6) for shift in (0, 1)]
BARE, PDF = table("bare.csv", 2), File.uploaded("paper.pdf", b"%PDF-1.4\n\x00\x01")
SHEET = file("sheet.csv", id=IDS, site=["x", "y"] * 6, subject=[*"ppqqrrssttuu"], sex=[*"fff", *"mmm"] * 2)
SHORTER = file("shorter.csv", id=IDS, site=["y", "x"] * 6, sex=[*"fm"] * 6)
LABELS, WRONG = file("labels.csv", id=IDS, label=["c", "d"] * 6), file("wrong.csv", id=[*"abc"], label=[*"xyx"])
TABS = st.sampled_from([0, 1])


@cache
def _loaded(file, labels, options):
    try:
        return LoadRequest(file, labels, dict(options)).load()
    except sl.InputError as error:
        return error


def load(request):
    found = _loaded(request.file, request.labels, tuple(request.options.items()))
    if isinstance(found, Exception):
        raise found
    return found


class Visitor(RuleBasedStateMachine):
    """The oracle is what the visitor remembers: each dataset's files and options, and what each tab should show."""

    def __init__(self):
        super().__init__()
        self.datasets, self.tabs = Datasets(), [Tab("sample-1"), Tab("sample-1")]
        self.known, self.shown = [], [None, None]
        """Each tab shows a position in `known`, or the sample."""
        self.pending = [None, None]
        """For each tab: the files of an upload that has not loaded, of which the data may be None."""
        self.drawn = [None, None]
        """The request that each tab's buttons were drawn for."""

    def draw(self, tab):
        self.datasets.settle(self.tabs[tab], load)
        self.drawn[tab] = self.datasets.in_use(self.tabs[tab])

    def attempt(self, tab, files, options, is_a_change=False):
        self.draw(tab)
        if not (is_a_change or options):
            options = next((own for same, own in reversed(self.known) if same == files), {})
        if isinstance(_loaded(*files, tuple(options.items())), Exception):
            self.pending[tab] = files
            return
        if is_a_change:
            self.known[self.shown[tab]] = files, options
        else:
            self.known += [] if (files, options) in self.known else [(files, options)]
            self.shown[tab] = self.known.index((files, options))
        self.pending[tab] = None

    def files_in(self, tab):
        return None if self.shown[tab] is None else self.known[self.shown[tab]][0]

    @rule(tab=TABS, given=st.sampled_from([*LABELLED, BARE, PDF]))
    def upload_data(self, tab, given):
        data, labels = self.pending[tab] or (given, None)
        self.datasets.upload_data(self.tabs[tab], given)
        self.attempt(tab, (given, labels if data is None else None), {})

    @rule(tab=TABS, given=st.sampled_from([LABELS, WRONG]))
    def upload_labels(self, tab, given):
        data, labels = self.pending[tab] or self.files_in(tab) or (None, None)
        self.datasets.upload_labels(self.tabs[tab], given)
        if data is None:
            self.pending[tab] = None, given
        else:
            options = self.datasets.draft(self.tabs[tab]).request.options
            self.attempt(tab, (data, given), options, is_a_change=labels == given)

    @rule(tab=TABS, option=st.sampled_from([("similarity", "linear"), ("similarity", "no such"), ("scale", "soft")]))
    def choose(self, tab, option):
        if (files := self.files_in(tab)) is not None:
            self.dismiss(tab)
            self.datasets.change(self.tabs[tab], self.datasets.in_use(self.tabs[tab]), *option)
            self.attempt(tab, files, self.known[self.shown[tab]][1] | dict([option]), is_a_change=True)

    @rule(tab=TABS)
    def press_a_button(self, tab):
        """It does nothing if the other tab has changed the dataset since."""
        if (files := self.files_in(tab)) is not None:
            self.dismiss(tab)
            request, now = self.drawn[tab].with_option("scale", "linear"), self.known[self.shown[tab]][1]
            options = request.options if self.drawn[tab].options == now else now
            self.datasets.want(self.tabs[tab], request)
            self.attempt(tab, files, options, is_a_change=True)

    @rule(tab=TABS)
    def dismiss(self, tab):
        self.datasets.dismiss(self.tabs[tab])
        self.pending[tab] = None

    @rule(tab=TABS, place=st.integers(0, 9))
    def switch(self, tab, place):
        offered = [*(key for key, one in self.datasets.loaded.items() if one.sample is None), "sample-1"]
        self.datasets.switch(self.tabs[tab], offered[place := place % len(offered)])
        self.shown[tab], self.pending[tab] = place if place < len(self.known) else None, None
        self.draw(tab)

    @rule(tab=TABS)
    def reload(self, tab):
        self.tabs[tab] = Tab(self.tabs[tab].data, self.tabs[tab].draft)
        self.draw(tab)

    @invariant()
    def every_dataset_that_loaded_is_there_with_its_choices(self):
        own = [one for one in self.datasets.loaded.values() if one.sample is None]
        assert [((one.file, one.labels), one.options) for one in own] == self.known
        assert len(set(self.datasets.titles().values())) == len(self.datasets.loaded)

    @invariant()
    def each_tab_shows_what_it_chose_last(self):
        own = [key for key, one in self.datasets.loaded.items() if one.sample is None]
        assert [tab.data for tab in self.tabs] == ["sample-1" if place is None else own[place] for place in self.shown]

    @invariant()
    def a_dismissed_upload_leaves_no_trace(self):
        assert len(self.datasets.drafts) == sum(files is not None for files in self.pending)


TestVisitor = Visitor.TestCase
TestVisitor.settings = settings(max_examples=100, stateful_step_count=25, derandomize=True, deadline=None)


@pytest.fixture
def with_a_sheet():
    datasets, tab = Datasets(), Tab()
    datasets.want(tab, LoadRequest(BARE, SHEET, {"label": "site", "group": "subject", "strata": "sex"}))
    datasets.settle(tab, load)
    return datasets, tab


def test_a_new_labels_file_keeps_the_choices_that_it_can_and_names_the_others(with_a_sheet):
    datasets, tab = with_a_sheet
    datasets.upload_labels(tab, SHORTER)
    datasets.settle(tab, load)
    assert datasets.in_use(tab).options == {"label": "site", "strata": "sex"}
    assert "the group 'subject'" in tab.notice
    assert list(datasets.titles().values())[-2:] == ["bare.csv", "bare.csv with shorter.csv"]


def test_a_second_change_adds_to_one_that_is_still_loading(with_a_sheet):
    datasets, tab = with_a_sheet
    shown = datasets.in_use(tab)
    datasets.change(tab, shown, "similarity", "linear")
    datasets.change(tab, shown, "scale", "soft")
    datasets.settle(tab, load)
    assert datasets.in_use(tab).options == shown.options | {"similarity": "linear", "scale": "soft"}


def test_a_load_that_ends_after_the_visitor_has_moved_on_changes_nothing(with_a_sheet):
    datasets, tab = with_a_sheet
    datasets.upload_data(tab, LABELLED[0])
    datasets.settle(tab, lambda request: (datasets.switch(tab, "sample-2"), load(request))[1])
    assert tab.data == "sample-2"
