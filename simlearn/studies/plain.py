"""Results as values that JSON can hold."""

import math
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import pandas as pd


def to_plain(value: Any) -> Any:
    """Dataclasses become dicts, frames lists of rows, arrays lists, and NaN None. Fields with repr=False are bulk."""
    if is_dataclass(value):
        return {field.name: to_plain(getattr(value, field.name)) for field in fields(value) if field.repr}
    if isinstance(value, pd.DataFrame):
        return to_plain(value.to_dict("records"))
    if isinstance(value, dict):
        return {str(key): to_plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return to_plain(value.tolist())
    if isinstance(value, list | tuple):
        return [to_plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, str | int | None) else str(value)


class Result:
    def to_dict(self) -> dict[str, Any]:
        """The result as plain values, ready for `json.dumps`."""
        return to_plain(self)
