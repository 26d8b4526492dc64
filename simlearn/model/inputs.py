"""From what a user gives to each view's new items, matched by id."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from typing import Any

import pandas as pd

from simlearn.data import Combination
from simlearn.data.reading import counted
from simlearn.errors import InputError, name_some
from simlearn.io.schema import line_range
from simlearn.model.landmarks import Landmarks, View
from simlearn.model.new_items import (
    Form,
    GraphForm,
    MatrixForm,
    NewItems,
    TableForm,
    file_name,
    is_file,
    naming,
    read_comparisons,
    read_items,
    read_nodes,
)
from simlearn.model.parts import Parts
from simlearn.similarities import Nodes, fit_measure


@dataclass(frozen=True, eq=False)
class Batch:
    """The same new items under every view: prepared for a computed one, and raw values for a precomputed one."""

    ids: list[str]
    landmarks: Landmarks
    values: list[Any]
    notes: tuple[str, ...]
    blank_ids: set[str]
    unread_ids: set[str]


def read_batch(parts: Parts, given: Sequence[Any], name: str | None, lines: str | None = None) -> Batch:
    each, notes = _one_per_view(parts, given)
    views, found = [], {}
    for view, form, own in zip(parts.landmarks.views, parts.forms, each, strict=True):
        try:
            with naming(own):
                placed, found[view.name] = _with_the_lines_in_use(view, form, own, name, lines)
        except InputError as error:
            error.args = (f"For {view.name!r}: {error}",) if len(each) > 1 else error.args
            raise
        views.append(placed)
        notes += tuple(f"{view.name}: {note}" if max(parts.inputs) else note for note in found[view.name].notes)
    ids = _shared_ids(found, parts.forms)
    values = [
        new.values if new.ids == ids else new.values[pd.Index(new.ids).get_indexer(ids)] for new in found.values()
    ]
    blank_ids = set.intersection(*(set(new.blank_ids) for new in found.values()))
    unread_ids = {item for new in found.values() for item in new.unread_ids}
    landmarks = replace(parts.landmarks, views=tuple(views))
    return Batch(ids, landmarks, values, tuple(dict.fromkeys(notes)), blank_ids, unread_ids)


def _with_the_lines_in_use(
    view: View, form: Form, given: Any, name: str | None, lines: str | None
) -> tuple[View, NewItems]:
    """Unasked, the lines above the training data are skipped only if they are in the way: they may be items."""
    try:
        return _read(view, replace(form, schema=replace(form.schema, lines=lines)), given, name)
    except InputError as error:
        if lines or not (is_file(given) and (above := line_range(form.schema.lines).start)):
            raise
        try:
            view, new = _read(view, replace(form, schema=replace(form.schema, lines=f"{above + 1}:")), given, name)
        except InputError:
            raise error from None
    return view, replace(new, notes=(*new.notes, f"It was read from line {above + 1:,} on, as the training file was."))


def _read(view: View, form: Form, given: Any, name: str | None) -> tuple[View, NewItems]:
    if isinstance(form, MatrixForm):
        new = read_comparisons(given, form, view.kind, view.to_unit.filling, name)
        return replace(view, absent=new.absent), new
    assert view.measure is not None
    if isinstance(form, TableForm):
        return view, read_items(given, form, view.measure, view.items, name)
    new = read_nodes(given, form, bool(view.measure.params.get("weighted")), name)
    measure = fit_measure(view.measure.name, new.values, view.measure.params)
    landmarks = measure.prepare(Nodes(new.values.adjacency, form.landmarks))
    return replace(view, measure=measure, items=landmarks), replace(new, values=measure.prepare(new.values))


def _one_per_view(parts: Parts, given: Sequence[Any]) -> tuple[list[Any], tuple[str, ...]]:
    names = [view.name for view in parts.landmarks.views]
    if len(given) == 1 and isinstance(given[0], Combination):
        given = [given[0].members]
    if len(given) == 1 and isinstance(given[0], Mapping):
        return _by_name(parts, {str(name): value for name, value in given[0].items()}), ()
    if len(given) == len(offered := parts.training.offered) > len(names):  # a mix has dropped some
        files = _in_order_of(list(offered), given) if all(map(is_file, given)) else given
        return [files[offered.index(name)] for name in names], ()
    if len(given) == 1 and (not max(parts.inputs) or _fit_in_one_table(parts.forms)):
        return [given[0]] * len(names), ()
    inputs = list(range(len(names))) if len(given) == len(names) else parts.inputs
    if len(given) != max(inputs) + 1:
        firsts = [names[parts.inputs.index(number)] for number in range(max(parts.inputs) + 1)]
        raise InputError(
            f"The model needs {counted(len(firsts), 'input')} of new items, for {name_some(firsts, 20)} in that "
            f"order, but got {len(given):,}."
        )
    if not all(map(is_file, given)):
        return [given[number] for number in inputs], ()
    titles = [names[inputs.index(number)] for number in range(len(given))]
    files = _in_order_of(titles, given)
    pairing = ", ".join(f"{file_name(file)} for {title!r}" for title, file in zip(titles, files, strict=True))
    return [files[number] for number in inputs], (f"Read {pairing}.",)


def _by_name(parts: Parts, given: dict[str, Any]) -> list[Any]:
    names = [view.name for view in parts.landmarks.views]
    shared = {number: given[name] for name, number in zip(names, parts.inputs, strict=True) if name in given}
    if missing := [name for name, number in zip(names, parts.inputs, strict=True) if number not in shared]:
        raise InputError(
            f"A dict gives the new items for each similarity by name, and lacks {name_some(missing, 20)}: it has "
            f"{name_some(given)}. For a table of columns, pass a DataFrame."
        )
    return [given.get(name, shared[number]) for name, number in zip(names, parts.inputs, strict=True)]


def _fit_in_one_table(forms: Sequence[Form]) -> bool:
    """Tables that were apart may come as one if no column could be taken for another's."""
    tables = [form for form in forms if isinstance(form, TableForm) and form.has_names]
    return len(tables) == len(forms) and all(set(a.columns).isdisjoint(b.columns) for a, b in combinations(tables, 2))


def _in_order_of(titles: list[str], files: Sequence[Any]) -> Sequence[Any]:
    """Files go by their order, unless each has a word that only one similarity's name has, as new_blast.tsv does."""
    words = [_words(title) for title in titles]
    distinctive = [own.difference(*(other for other in words if other is not own)) for own in words]
    stems = [_words(Path(file_name(file)).stem) for file in files]
    named = [[place for place, own in enumerate(distinctive) if own & stem] for stem in stems]
    if sorted(named) != [[place] for place in range(len(titles))]:
        return files
    return [files[named.index([place])] for place in range(len(titles))]


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", name.casefold()))


def _shared_ids(found: dict[str, NewItems], forms: Sequence[Form]) -> list[str]:
    """In the first view's order. A square matrix or a graph passes over its old items, which a table may list."""
    (first_name, first), *others = found.items()
    if all(new.ids == first.ids for _, new in others):
        return first.ids
    old = {name for form in forms if isinstance(form, MatrixForm | GraphForm) for name in form.ids}
    for name, new in others:
        if set(new.ids) != set(first.ids) and not (new.has_ids and first.has_ids):
            raise InputError(
                f"The new items of {first_name!r} ({name_some(first.ids, 3)}) and of {name!r} "
                f"({name_some(new.ids, 3)}) cannot be matched. Give both the same ids, or neither any and the same "
                "items in the same order."
            )
    every = dict.fromkeys(item for new in found.values() for item in new.ids)
    shared = set(every).intersection(*(new.ids for new in found.values()))
    for name, new in found.items():
        own = set(new.ids)
        if missing := [item for item in every if item not in own and (item not in old or not shared)]:
            raise InputError(
                f"{name!r} lacks {counted(len(missing), 'new item')} that another similarity has: "
                f"{name_some(missing)}. Give each item under every similarity."
            )
    return [item for item in first.ids if item in shared]
