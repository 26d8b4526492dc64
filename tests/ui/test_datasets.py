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
    """The oracle is what the visitor remembers: each dataset's options, and what each tab should show."""

    def __init__(self):
        super().__init__()
        self.datasets, self.tabs = Datasets(), [Tab("sample-1"), Tab("sample-1")]
        self.first = self.datasets.in_use(self.tabs[0])
        self.known, self.shown = {}, [None, None]
        self.pending = [None, None]
        """For each tab: the files of an upload that has not loaded, of which the data may be None."""

    def attempt(self, tab, files, options):
        self.datasets.settle(self.tabs[tab], load)
        if isinstance(_loaded(*files, tuple(options.items())), Exception):
            self.pending[tab] = files
        else:
            self.known[files], self.shown[tab], self.pending[tab] = options, files, None

    @rule(tab=TABS, given=st.sampled_from([*LABELLED, BARE, PDF]))
    def upload_data(self, tab, given):
        data, labels = self.pending[tab] or (given, None)
        files = given, labels if data is None else None
        self.datasets.upload_data(self.tabs[tab], given)
        self.attempt(tab, files, self.known.get(files, {}))

    @rule(tab=TABS, given=st.sampled_from([LABELS, WRONG]))
    def upload_labels(self, tab, given):
        data = (self.pending[tab] or self.shown[tab] or [None])[0]
        self.datasets.upload_labels(self.tabs[tab], given)
        if data is None:
            self.pending[tab] = None, given
        else:
            self.attempt(tab, (data, given), self.datasets.draft(self.tabs[tab]).request.options)

    @rule(tab=TABS, option=st.sampled_from([("similarity", "linear"), ("similarity", "no such"), ("scale", "soft")]))
    def choose(self, tab, option):
        if (files := self.shown[tab]) is not None:
            self.datasets.change(self.tabs[tab], self.datasets.in_use(self.tabs[tab]), *option)
            self.attempt(tab, files, self.known[files] | dict([option]))

    @rule(tab=TABS)
    def dismiss(self, tab):
        self.datasets.dismiss(self.tabs[tab])
        self.pending[tab] = None

    @rule(tab=TABS, place=st.integers(0, 9))
    def switch(self, tab, place):
        offered = [key for key, one in self.datasets.loaded.items() if one.sample is None or one is self.first]
        request = self.datasets.loaded[key := offered[place % len(offered)]]
        self.datasets.switch(self.tabs[tab], key)
        self.shown[tab], self.pending[tab] = None if request is self.first else (request.file, request.labels), None

    @rule(tab=TABS)
    def reload(self, tab):
        self.tabs[tab] = Tab(self.tabs[tab].data, self.tabs[tab].draft)
        self.datasets.settle(self.tabs[tab], load)

    @invariant()
    def every_dataset_that_loaded_is_there_with_its_choices(self):
        own = [one for one in self.datasets.loaded.values() if one.sample is None]
        assert {(one.file, one.labels): one.options for one in own} == self.known and len(own) == len(self.known)
        assert len(set(self.datasets.titles().values())) == len(self.datasets.loaded)

    @invariant()
    def each_tab_shows_what_it_chose_last(self):
        for tab, files in zip(self.tabs, self.shown, strict=True):
            request = self.datasets.in_use(tab)
            assert request is self.first if files is None else (request.file, request.labels) == files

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
