"""A visitor's files, choices, runs and results. They stay in the server's memory, under the browser's cookie."""

import gc
import os
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from types import MethodType
from typing import Any
from weakref import WeakSet, WeakValueDictionary

import numpy as np
import objsize
import pandas as pd
import streamlit as st
from cachetools import TTLCache

from simlearn.solvers.linear_algebra import one_blas_thread
from simlearn.ui import visitors
from simlearn.ui.state.datasets import Datasets, Tab, new_id
from simlearn.ui.state.requests import File
from simlearn.ui.state.runs import Run, this_run

TOKEN, TAB = "workspace", "tab"
"""All that the session's state holds of a workspace."""
IDLE_VARIABLE = "SIMLEARN_IDLE_HOURS"
IDLE_HOURS = float(os.environ.get(IDLE_VARIABLE, 12))
IDLE_SECONDS = 3600 * IDLE_HOURS
IN_THE_ADDRESS = ("data", "draft", "model")
"""The fields of a tab that outlast its reload."""
MEMORY_VARIABLE = "SIMLEARN_MEMORY_MB"

_BYTES_FOR_FILES = _BYTES_FOR_RESULTS = int(os.environ.get(MEMORY_VARIABLE, 2_000)) * 10**6 // 2
_LEAST_BYTES = 20_000
_HAD_UPLOADS = "had uploads"
_MOST_RESULTS = 200
_MOST_RUNNING = 3
# A frame knows its own size. The others lead to the whole program, or to other visitors' workspaces.
_NOT_FOLLOWED = (pd.DataFrame, pd.Series, pd.Index, MethodType, WeakSet, BaseException)

Key = tuple[Hashable, ...]
"""A request's key; or the digest of some data, and what is computed of it."""


@dataclass(eq=False)
class Workspace:
    token: str = field(default_factory=visitors.new_token)
    replaces_lost_work: bool = False
    """The browser had files under this token, which are gone, and the visitor has not yet moved on."""
    has_uploads: bool = False
    has_the_launch_file: bool = False

    datasets: Datasets = field(default_factory=Datasets)
    added: dict[File, dict[File, dict[str, str]]] = field(default_factory=dict)
    """For each data file, the files that were added on the Compare page, with their options."""
    new_items: dict[tuple[File, str], File] = field(default_factory=dict)
    """By the file of data or the model that they are for, and the part of it: a sheet, or a model's similarity."""
    models: dict[str, File] = field(default_factory=dict)
    """The saved models that were opened, by id."""
    choices: dict[str, Any] = field(default_factory=dict)
    """The controls' values, by their keys."""

    runs: OrderedDict[Key, Run] = field(default_factory=OrderedDict)
    """Running or done, in order of last use. Whatever is dropped here can be computed again from the fields above."""
    on_view: set[Key] = field(default_factory=set)
    """What the latest script has asked for."""
    bytes_of_results: int = 0
    used_at: float = 0.0

    def join(self, key: Key, compute: Callable[[], Any]) -> Run:
        """The run for `key`, which is started only if no workspace has it."""
        owner = this_run() or self
        with _lock:
            run = _runs.get(key)
            if run is None or run.has_failed:
                run = _runs[key] = Run(owner)
                run.start(lambda: self._compute(compute), self._count_results)
            run.owners.add(owner)
            self.runs[key] = run
            self.runs.move_to_end(key)
            self.on_view.add(key)
            for oldest in self.running()[:-_MOST_RUNNING]:
                self.drop(oldest)
            if len(self.runs) > _MOST_RESULTS:
                self.drop(next(iter(self.runs)))
            return run

    def knows(self, key: Key) -> bool:
        """Whether any workspace has the result, or this one waits for it."""
        run = _runs.get(key)
        return run is not None and not run.has_failed and (not run.is_running or self in run.owners)

    def running(self) -> list[Key]:
        with _lock:
            return [key for key, run in self.runs.items() if run.is_running and self in run.owners]

    def drop(self, key: Key) -> None:
        """This stops a run, unless another workspace wants it too."""
        with _lock:
            if (run := self.runs.pop(key, None)) is not None:
                run.owners.discard(self)

    def _compute(self, compute: Callable[[], Any]) -> Any:
        from joblib import parallel_config

        _OF_THIS_RUN.set(self)
        # Large arrays would reach the workers through temporary files, and runs share the cores with each other.
        with parallel_config(max_nbytes=None), one_blas_thread():
            return compute()

    def _count_results(self) -> None:
        with _lock:
            for failed in [key for key, run in self.runs.items() if run.has_failed]:
                del self.runs[failed]
            runs = list(self.runs.values())
        self.bytes_of_results = bytes_held(runs)
        del runs  # or this would keep alive what is dropped next
        _make_room_for_results(self)


def bytes_held(root: object) -> int:
    """Each object counts once, and an array's view counts as the whole array that it keeps alive."""
    return objsize.get_deep_size(root, get_referents_func=_referents, exclude_modules_globals=False)


def _referents(*things: object) -> Iterator[object]:
    """An array hides its base and its objects from the garbage collector."""
    for thing in things:
        if isinstance(thing, np.ndarray):
            yield thing.base
            if thing.dtype == object:
                yield from thing.flat
        elif not isinstance(thing, _NOT_FOLLOWED):
            yield from gc.get_referents(thing)


def _bytes_of_files(space: Workspace) -> int:
    held = bytes_held([space.datasets, space.added, space.new_items, space.models])
    return min(max(held, _LEAST_BYTES), _BYTES_FOR_FILES)


def has_room_for(size: int) -> bool:
    """One visitor may take all the room, but no more."""
    return _bytes_of_files(current()) + size <= _BYTES_FOR_FILES


_lock = threading.RLock()
_workspaces: TTLCache[str, Workspace] = TTLCache(_BYTES_FOR_FILES, IDLE_SECONDS, getsizeof=_bytes_of_files)
_runs: WeakValueDictionary[Key, Run] = WeakValueDictionary()
"""Keyed by the content of their input, so that visitors with the same data share the work."""
_OF_THIS_RUN: ContextVar[Workspace | None] = ContextVar("workspace", default=None)


def current() -> Workspace:
    """The session holds only the token, so a workspace that expires is really freed."""
    if (space := _OF_THIS_RUN.get()) is not None:
        return space
    token = st.session_state.get(TOKEN) or visitors.cookie(visitors.WORKSPACE) or visitors.new_token()
    st.session_state[TOKEN] = token
    with _lock:
        had_uploads = bool(st.session_state.get(_HAD_UPLOADS, visitors.cookie(visitors.UPLOADED)))
        space = find(token) or keep(Workspace(token, replaces_lost_work=had_uploads))
    st.session_state[_HAD_UPLOADS] = space.has_uploads or space.replaces_lost_work
    return space


def tab() -> Tab:
    if TAB not in st.session_state:
        data, draft, model = map(st.query_params.get, IN_THE_ADDRESS)
        st.session_state[TAB] = Tab(data, draft, model)
    return st.session_state[TAB]


def saved_model() -> File | None:
    """The one that this tab has open."""
    return current().models.get(tab().model or "")


def open_model(file: File) -> None:
    models = current().models
    tab().model = key = next((key for key, own in models.items() if own == file), None) or new_id()
    models[key] = file


def free_the_idle() -> None:
    with _lock:
        expired = len(_workspaces.expire())
    if expired:
        gc.collect()  # the app turns off the collection after each run


def is_done(key: Key) -> bool:
    run = _runs.get(key)
    return run is not None and not run.is_running and not run.has_failed


def find(token: str | None) -> Workspace | None:
    with _lock:
        return _workspaces.get(token or "")


def keep(space: Workspace) -> Workspace:
    """Start its idle time afresh and weigh its files. Those that were used longest ago make room."""
    with _lock:
        space.used_at, space.on_view = time.monotonic(), set()
        _workspaces[space.token] = space
    return space


def for_uploads() -> Workspace:
    space = current()
    space.has_uploads, space.replaces_lost_work = True, False
    return space


def delete() -> None:
    space, version = current(), tab().version
    with _lock:
        for key in list(space.runs):
            space.drop(key)
        keep(Workspace(space.token))
    st.session_state.clear()
    st.session_state[TOKEN], st.session_state[TAB] = space.token, Tab(version=version + 1)


def _make_room_for_results(in_use: Workspace) -> None:
    """Other visitors lose their results, the longest idle first. Then this one loses those of data not on view."""
    with _lock:
        others = [space for space in _workspaces.values() if space is not in_use and space.runs]
        excess = sum(space.bytes_of_results for space in [*others, in_use]) - _BYTES_FOR_RESULTS
        digests = {key[0] for key in in_use.on_view if isinstance(key[0], str)}
        for space in [*sorted(others, key=lambda space: space.used_at), in_use]:
            if excess <= 0:
                break
            for key, run in list(space.runs.items()):
                if not run.is_running and (space is not in_use or not (key in space.on_view or key[0] in digests)):
                    space.drop(key)
            excess -= space.bytes_of_results
            space.bytes_of_results = bytes_held(list(space.runs.values()))


def kept(key: str) -> dict[str, Any]:
    """The keywords that keep a control's value in the workspace, so that it outlasts a change of page and a reload.

    As in `st.toggle("Baselines", **kept("baselines"))`.
    """
    choices = current().choices
    # Only where it differs, or a slider would jump back under the hand.
    if key in choices and st.session_state.get(key, ...) != choices[key]:
        st.session_state[key] = choices[key]
    return {"key": key, "on_change": lambda: choose(key, st.session_state[key])}


def choose(key: str, value: Any) -> None:
    current().choices[key] = value


def chosen(key: str, default: Any = None) -> Any:
    """Its value, also on a page that does not draw it. A control that was never touched has none."""
    return current().choices.get(key, default)
