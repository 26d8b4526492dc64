"""The usual ways in which two files spell the same ids differently."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from simlearn.registry import Registry


@dataclass(frozen=True)
class IdMatching:
    name: str
    description: str
    key: Callable[[str], str]
    """Two ids match if their keys are equal."""

    def keys(self, ids: Sequence[str]) -> list[str] | None:
        """The key of each id, or None if two different ids would become one."""
        keys = [self.key(text) for text in ids]
        return keys if len(set(keys)) == len(set(ids)) else None


def _without_punctuation(text: str) -> str:
    return re.sub(r"[\W_]", ".", text)


def _without_r_prefix(text: str) -> str:
    return _without_punctuation(re.sub(r"^X(?=[\d\W_])", "", text))


def _without_path(text: str) -> str:
    return re.sub(r"(\.[A-Za-z][A-Za-z0-9]{0,5})?(\.(gz|bz2|xz|zip))?$", "", re.split(r"[/\\]", text)[-1], count=1)


def _without_zeros(text: str) -> str:
    return re.sub(r"(?<![\d.])0+(?=\d)|(?<=\d)\.0$", "", text)


ID_MATCHINGS = Registry(
    "id_matching",
    IdMatching("case", "ignoring upper and lower case", str.casefold),
    IdMatching("zeros", "ignoring leading zeros and a final .0", _without_zeros),
    IdMatching("punctuation", "taking all spaces and punctuation marks as the same", _without_punctuation),
    IdMatching("r-names", "ignoring the X prefix and the dots that R puts into names", _without_r_prefix),
    IdMatching("paths", "ignoring folders and file extensions", _without_path),
    IdMatching("first-word", "ignoring all after the first space", lambda text: text.partition(" ")[0]),
)


def best_matching(ids: Sequence[str], others: Sequence[str]) -> tuple[IdMatching, int] | None:
    """The rule under which most of `ids` are among `others`, and how many; None if no rule gains any."""
    best, most = None, len(set(ids) & set(others))
    for rule in ID_MATCHINGS:
        keys, other_keys = rule.keys(ids), rule.keys(others)
        if keys and other_keys and (matched := len(set(keys) & set(other_keys))) > most:
            best, most = rule, matched
    return None if best is None else (best, most)
