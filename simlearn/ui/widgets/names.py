"""Saying which data and which similarity a page is about."""

from simlearn.data import Combination, Dataset
from simlearn.data.loading.annotations import real_name
from simlearn.ui.state.loading import Loaded
from simlearn.ui.state.requests import Request
from simlearn.ui.widgets import show


def subject(loaded: Loaded) -> str:
    """Markdown. A sample is marked as one, so that it never passes for the visitor's data."""
    request = loaded.request
    badge = ":green-badge[Your data]" if request.sample is None else ":orange-badge[Sample data]"
    title = request.file.name if request.sample is None else request.sample.name
    parts = [title, f"compared by {similarity(request, loaded.data)}"]
    if label := real_name(loaded.data.origin.label_column):
        parts.append(f"label {label!r}")
    if strata := request.options.get("strata"):
        parts.append(f"only the verdict is adjusted for {strata!r}")
    return f"{badge} {show.literal(' · '.join(parts))}"


def similarity(request: Request, data: Dataset) -> str:
    if isinstance(data, Combination):
        shares = [f"{weight:.0%} {name!r}" for name, weight in zip(data.members, data.weights, strict=True) if weight]
        return f"a mix of {', '.join(shares)}" if len(shares) > 1 else data.compared_by
    return f"the {data.kind} in {request.file.name}" if data.measure is None else data.compared_by
