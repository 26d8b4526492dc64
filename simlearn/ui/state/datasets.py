"""A workspace's datasets, and which of them each tab shows. Nothing here draws, so that it can be tested as it is.

Only what has loaded is a dataset. Whatever a visitor asks for is first a draft: it becomes a dataset or changes one if
it loads, and otherwise leaves every dataset as it was.
"""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import simlearn as sl
from simlearn.data.separation import NONE
from simlearn.errors import NoSuchColumn, name_some
from simlearn.ui.state.requests import File, LoadRequest, samples

Load = Callable[[LoadRequest], sl.Dataset]

FIRST_SAMPLE = "sample-1"

_MOST_DRAFTS = 4
_ABOUT_ONE_LABEL = ("task", "threshold", "missing")
_COLUMN_ROLES = ("label", "group", "strata", "split")
_OUT_OF_DATE = "This data was changed or removed in another tab, so nothing was done here. The page is now up to date."


def new_id() -> str:
    return secrets.token_hex(4)


class Shown(NamedTuple):
    """What a tab's controls were drawn for."""

    workspace: str
    data: str
    state: int


@dataclass
class Tab:
    """What one tab of the browser is at. It holds only ids, which mean nothing in another workspace."""

    data: str | None = None
    draft: str | None = None
    model: str | None = None
    """A saved model, which the Predict page uses in the place of the data's."""
    version: int = 0
    """Rises whenever the tab's controls are drawn anew. One that was drawn earlier has no say."""
    shown: Shown | None = None
    notice: str | None = None


@dataclass(frozen=True)
class Draft:
    request: LoadRequest | None
    """None while labels wait for their data."""
    spare_labels: File | None = None
    """Those that wait, or else those that the visitor may want to try with it."""
    error: sl.InputError | None = None
    keeps_what_it_can: bool = False
    """Whether its labels file is new, and may lack the columns that were chosen in the old."""
    is_another_dataset: bool = False
    """Whether it must leave the dataset in use as it is, even if that has the same files."""


@dataclass(eq=False)
class Datasets:
    loaded: dict[str, LoadRequest] = field(
        default_factory=lambda: {f"sample-{number}": one for number, one in enumerate(samples(), start=1)}
    )
    drafts: dict[str, Draft] = field(default_factory=dict)
    last: str = FIRST_SAMPLE
    """The one that any tab chose last, on which a new tab opens."""
    labels: dict[str, str] = field(default_factory=dict)
    """Each dataset's label column."""
    answers: dict[tuple[str, str], dict[str, Any]] = field(default_factory=dict)
    """By dataset and label column: whether it is a number, where it is cut, and what means missing."""
    _own_id: str = field(default_factory=new_id)

    def in_use(self, tab: Tab) -> LoadRequest:
        if tab.data not in self.loaded:
            tab.data = self.last
        return self.loaded[tab.data or self.last]

    def draft(self, tab: Tab) -> Draft | None:
        return self.drafts.get(tab.draft or "")

    def titles(self) -> dict[str, str]:
        """By id. Those of one name are told apart by their labels, or else by a number."""
        titles: dict[str, str] = {}
        for key, request in list(self.loaded.items()):
            with_labels = [f"{request.title} with {request.labels.name}"] if request.labels else []
            numbered = (f"{request.title} ({number})" for number in range(2, len(self.loaded) + 2))
            titles[key] = next(one for one in (request.title, *with_labels, *numbered) if one not in titles.values())
        return titles

    def switch(self, tab: Tab, key: str) -> None:
        if key in self.loaded:
            self.dismiss(tab)
            tab.data = self.last = key
            tab.model = None

    def remove(self, tab: Tab) -> None:
        """The dataset in use. The tab goes to the newest of the visitor's others, or to the first sample."""
        if self._is_heard(tab) and (self.in_use(tab).sample is None or self.in_use(tab).mixed):
            gone = str(tab.data)
            del self.loaded[gone]
            self.answers = {key: own for key, own in self.answers.items() if key[0] != gone}
            own = [key for key, request in self.loaded.items() if request.sample is None]
            self.switch(tab, (own or [FIRST_SAMPLE])[-1])

    def dismiss(self, tab: Tab) -> None:
        self.drafts.pop(tab.draft or "", None)
        tab.draft, tab.notice = None, None
        tab.version += 1

    def want(self, tab: Tab, request: LoadRequest) -> None:
        """For a button, whose request rests on all that its page showed."""
        if self._is_heard(tab, unless_changed=True):
            self._ask_for(tab, request)

    def use_labels(self, tab: Tab, request: LoadRequest, labels: File | None) -> None:
        if self._is_heard(tab, unless_changed=True):
            self._arrive(tab, Draft(request.with_labels(labels)))

    def change(self, tab: Tab, shown: LoadRequest, option: str, value: Any) -> None:
        """One option of the request that a control showed. It adds to a change that is still loading."""
        if not self._is_heard(tab):
            return
        draft = self.draft(tab)
        if draft and draft.request and draft.error is None and draft.request.files == shown.files:
            shown = draft.request
        elif shown.files == self.in_use(tab).files and not (draft and draft.request is shown):
            shown = self.in_use(tab)  # another tab may have changed it since
        request = shown.with_option(option, value)
        if option == "label":
            answers = dict(
                self.answers.get((str(tab.data), value), {}) if shown.files == self.in_use(tab).files else {}
            )
            if NONE in answers.pop("missing", ()):  # the marks themselves hold in every column
                answers["missing"] = [*request.options.get("missing", ()), NONE]
            request = replace(request, options=request.options | answers)
        self._ask_for(tab, request)

    def upload_data(self, tab: Tab, file: File) -> None:
        """Labels that came with other data are only offered: without ids, they would fit any file of that length."""
        draft, in_use = self.draft(tab), self.in_use(tab)
        if draft is not None and draft.request is None:
            request, spare = LoadRequest(file, draft.spare_labels), None
        else:
            request, latest = LoadRequest(file), draft.request if draft and draft.request else in_use
            spare = latest.labels if latest.sample is None else None
        self._arrive(tab, Draft(request, spare))

    def upload_labels(self, tab: Tab, file: File) -> None:
        """For the upload that has not loaded yet, or else the visitor's data in use. Without either, they wait."""
        if not self._is_heard(tab):
            return
        draft, in_use = self.draft(tab), self.in_use(tab)
        request = draft.request if draft and draft.request else in_use
        if request.sample is not None or request.mixed:
            self._begin(tab, Draft(None, file))
            return
        if request.labels == file:
            self._ask_for(tab, request)
            return
        options = {name: own for name, own in request.options.items() if (name, own) != ("label", NONE)}
        if request.labels is not None and (label := self.labels.get(str(tab.data))) and request.file == in_use.file:
            options = {"label": label} | options  # one that was guessed is a choice too
        self._arrive(tab, Draft(replace(request, labels=file, options=options), keeps_what_it_can=True))

    def settle(self, tab: Tab, load: Load) -> None:
        """Try the tab's draft, if it has not been tried. `load` may take long, and the visitor may act meanwhile."""
        key, draft = tab.draft, self.draft(tab)
        if key is not None and draft is not None and draft.request is not None and draft.error is None:
            try:
                request, data, cleared = self._loadable(draft.request, self.in_use(tab), draft.keeps_what_it_can, load)
            except sl.InputError as error:
                if self.drafts.get(key) is draft:
                    self.drafts[key] = replace(draft, error=error.with_traceback(None))
                    tab.version += 1
            else:
                if tab.draft == key:
                    self.switch(tab, self._add(self._place_for(tab, request, draft), request, data))
                    tab.notice = (
                        f"Cleared, as the new labels file lacks them: {', '.join(cleared)}." if cleared else None
                    )
        if (shown := self._as_shown(tab)) != tab.shown:
            tab.shown, tab.version = shown, tab.version + 1

    def _as_shown(self, tab: Tab) -> Shown:
        state = hash(self.in_use(tab).key)
        return Shown(self._own_id, str(tab.data), state)

    def _is_heard(self, tab: Tab, unless_changed: bool = False) -> bool:
        """A click in a tab that is out of date was meant for something that is no longer there."""
        shown = tab.shown
        is_there = shown is None or (shown.workspace == self._own_id and shown.data in self.loaded)
        if is_there and not (unless_changed and shown and shown.data == tab.data and shown != self._as_shown(tab)):
            return True
        tab.notice = _OUT_OF_DATE
        return False

    def _ask_for(self, tab: Tab, request: LoadRequest) -> None:
        earlier = self.draft(tab)
        if earlier is not None and earlier.request is not None and earlier.request.files == request.files:
            self._begin(tab, replace(earlier, request=request, spare_labels=None, error=None))
        else:
            self._begin(tab, Draft(request))

    def _arrive(self, tab: Tab, draft: Draft) -> None:
        """At other files. If they are a dataset already and bring no choices, that dataset is meant, with its own."""
        assert draft.request is not None
        if not (draft.request.options or draft.request.edits):
            known = (own for own in reversed(self.loaded.values()) if own.files == draft.request.files)
            draft = replace(draft, request=next(known, draft.request))
        self._begin(tab, replace(draft, is_another_dataset=True))

    def _place_for(self, tab: Tab, request: LoadRequest, draft: Draft) -> str:
        """Only the dataset in use is ever overwritten, and a sample, of which there is one."""
        if not draft.is_another_dataset and request.files == self.in_use(tab).files:
            return str(tab.data)
        is_a_sample = request.sample is not None and not request.mixed
        alike = {key: own for key, own in list(self.loaded.items()) if own.files == request.files}
        return next((key for key, own in alike.items() if is_a_sample or own.key == request.key), None) or new_id()

    def _add(self, key: str, request: LoadRequest, data: sl.Dataset) -> str:
        self.loaded[key] = request
        if (label := data.origin.label_column) is not None:
            self.labels[key] = label
            self.answers[key, label] = {name: own for name, own in request.options.items() if name in _ABOUT_ONE_LABEL}
        return key

    def _loadable(
        self, request: LoadRequest, before: LoadRequest, keeps_what_it_can: bool, load: Load
    ) -> tuple[LoadRequest, sl.Dataset, list[str]]:
        """The last are the choices that it had to give up."""
        cleared: list[str] = []
        while True:
            try:
                return request, load(request), cleared
            except NoSuchColumn as error:
                if not keeps_what_it_can or error.role not in _COLUMN_ROLES or error.role not in request.options:
                    raise
                cleared.append(f"the {error.role} {name_some([request.options[error.role]])}")
                request = request.with_option(error.role, None)
            except sl.ChoiceNeeded as error:
                # Someone who predicts one number and picks another need not be asked again.
                was_a_number = before.files == request.files and before.options.get("task") == "regression"
                is_another_label = before.options.get("label") != request.options.get("label")
                is_open = error.option in ("task", "threshold") and "task" not in request.options
                if not (was_a_number and is_another_label and is_open):
                    raise
                request = request.with_option("task", "regression")

    def _begin(self, tab: Tab, draft: Draft) -> None:
        self.drafts.pop(tab.draft or "", None)
        tab.draft, tab.notice = new_id(), None
        self.drafts[tab.draft] = draft
        for oldest in list(self.drafts)[:-_MOST_DRAFTS]:  # left behind by tabs that were closed
            del self.drafts[oldest]
