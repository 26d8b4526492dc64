"""A workspace's datasets, and which of them each tab shows. Nothing here draws, so that it can be tested as it is.

Only what has loaded is a dataset. Whatever a visitor asks for is first a draft: it becomes a dataset or changes one if
it loads, and otherwise leaves every dataset as it was.
"""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import simlearn as sl
from simlearn.data.separation import NONE
from simlearn.errors import NoSuchColumn, name_some
from simlearn.ui.state.requests import File, LoadRequest, samples

Load = Callable[[LoadRequest], sl.Dataset]

_MOST_DRAFTS = 4
_ABOUT_ONE_LABEL = ("task", "threshold", "missing")
_COLUMN_ROLES = ("label", "group", "strata", "split")


@dataclass
class Tab:
    """What one tab of the browser is at. It holds only ids, which mean nothing in another workspace."""

    data: str | None = None
    draft: str | None = None
    model: str | None = None
    """A saved model, which the Predict page uses in the place of the data's."""
    version: int = 0
    """Rises whenever the tab's controls are drawn anew. One that was drawn earlier has no say."""
    shown: int | None = None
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


@dataclass(eq=False)
class Datasets:
    loaded: dict[str, LoadRequest] = field(
        default_factory=lambda: {f"sample-{number}": one for number, one in enumerate(samples(), start=1)}
    )
    drafts: dict[str, Draft] = field(default_factory=dict)
    last: str = "sample-1"
    """The one that any tab chose last, on which a new tab opens."""
    labels: dict[str, str] = field(default_factory=dict)
    """Each dataset's label column."""
    answers: dict[tuple[str, str], dict[str, Any]] = field(default_factory=dict)
    """By dataset and label column: whether it is a number, where it is cut, and what means missing."""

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
        if self.in_use(tab).sample is None or self.in_use(tab).mixed:
            gone = str(tab.data)
            del self.loaded[gone]
            self.answers = {key: own for key, own in self.answers.items() if key[0] != gone}
            own = [key for key, request in self.loaded.items() if request.sample is None]
            self.switch(tab, (own or ["sample-1"])[-1])

    def dismiss(self, tab: Tab) -> None:
        self.drafts.pop(tab.draft or "", None)
        tab.draft, tab.notice = None, None
        tab.version += 1

    def want(self, tab: Tab, request: LoadRequest) -> None:
        earlier = self.draft(tab)
        is_the_same = earlier is not None and earlier.request is not None and earlier.request.file == request.file
        keeps = bool(earlier and earlier.keeps_what_it_can and is_the_same and request.labels)
        self._begin(tab, Draft(request, keeps_what_it_can=keeps))

    def change(self, tab: Tab, shown: LoadRequest, option: str, value: Any) -> None:
        """One option of the request that a control showed. It adds to a change that is still loading."""
        draft = self.draft(tab)
        if draft and draft.request and draft.error is None and draft.request.files == shown.files:
            shown = draft.request
        elif shown.files == self.in_use(tab).files and not (draft and draft.request is shown):
            shown = self.in_use(tab)  # another tab may have changed it since
        request = shown.with_option(option, value)
        if option == "label":
            answers = dict(self.answers.get((self._id_of(shown), value), {}))
            if NONE in answers.pop("missing", ()):  # the marks themselves hold in every column
                answers["missing"] = [*request.options.get("missing", ()), NONE]
            request = replace(request, options=request.options | answers)
        self.want(tab, request)

    def upload_data(self, tab: Tab, file: File) -> None:
        """Labels that came with other data are only offered: without ids, they would fit any file of that length."""
        draft, in_use = self.draft(tab), self.in_use(tab)
        if draft is not None and draft.request is None:
            request, spare = LoadRequest(file, draft.spare_labels), None
        else:
            request, latest = LoadRequest(file), draft.request if draft and draft.request else in_use
            spare = latest.labels if latest.sample is None else None
        self._begin(tab, Draft(self.loaded.get(self._id_of(request), request), spare))

    def upload_labels(self, tab: Tab, file: File) -> None:
        """For the upload that has not loaded yet, or else the visitor's data in use. Without either, they wait."""
        draft, in_use = self.draft(tab), self.in_use(tab)
        request = draft.request if draft and draft.request else in_use
        if request.sample is not None or request.mixed:
            self._begin(tab, Draft(None, file))
            return
        options = {name: own for name, own in request.options.items() if (name, own) != ("label", NONE)}
        if request.labels is not None and (label := self.labels.get(str(tab.data))) and request.file == in_use.file:
            options = {"label": label} | options  # one that was guessed is a choice too
        self._begin(tab, Draft(replace(request, labels=file, options=options), keeps_what_it_can=True))

    def settle(self, tab: Tab, load: Load) -> None:
        """Try the tab's draft, if it has not been tried. `load` may take long, and the visitor may act meanwhile."""
        key, draft = tab.draft, self.draft(tab)
        if key is not None and draft is not None and draft.request is not None and draft.error is None:
            try:
                request, data, cleared = self._loadable(draft.request, draft.keeps_what_it_can, load)
            except sl.InputError as error:
                if self.drafts.get(key) is draft:
                    self.drafts[key] = replace(draft, error=error.with_traceback(None))
                    tab.version += 1
            else:
                if tab.draft == key:
                    self.switch(tab, self.add(request, data))
                    tab.notice = (
                        f"Cleared, as the new labels file lacks them: {', '.join(cleared)}." if cleared else None
                    )
        if (shown := hash(self.in_use(tab).key)) != tab.shown:
            tab.shown, tab.version = shown, tab.version + 1

    def add(self, request: LoadRequest, data: sl.Dataset) -> str:
        key = self._id_of(request)
        self.loaded[key] = request
        if (label := data.origin.label_column) is not None:
            self.labels[key] = label
            self.answers[key, label] = {name: own for name, own in request.options.items() if name in _ABOUT_ONE_LABEL}
        return key

    def _loadable(
        self, request: LoadRequest, keeps_what_it_can: bool, load: Load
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
                before = self.loaded.get(self._id_of(request))
                if error.option not in ("task", "threshold") or "task" in request.options or before is None:
                    raise
                if before.options.get("task") != "regression" or before.options.get("label") == request.options.get(
                    "label"
                ):
                    raise
                request = request.with_option("task", "regression")

    def _begin(self, tab: Tab, draft: Draft) -> None:
        self.drafts.pop(tab.draft or "", None)
        tab.draft, tab.notice = new_id(), None
        self.drafts[tab.draft] = draft
        for oldest in list(self.drafts)[:-_MOST_DRAFTS]:  # left behind by tabs that were closed
            del self.drafts[oldest]

    def _id_of(self, request: LoadRequest) -> str:
        return next((key for key, own in list(self.loaded.items()) if own.files == request.files), None) or new_id()


def new_id() -> str:
    return secrets.token_hex(4)
