"""A report as HTML. Jinja escapes every value, and Plotly's JSON escapes what could end a script."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go
from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from simlearn import plots
from simlearn.data.loading.as_read import in_one_line
from simlearn.data.reading import for_display
from simlearn.plots.style import LOCAL_TOOLS
from simlearn.plots.sweep import with_the_ring
from simlearn.report.result import Report
from simlearn.results.glossary import tooltip_script
from simlearn.results.names import as_text, title_of
from simlearn.studies.goodness.result import hardest_first
from simlearn.studies.goodness.verdict_text import about_nearness, about_the_bound, about_the_figures

_MOST_ROWS = 30
_SCORES = ["balanced_accuracy", "balanced_accuracy_se", "accuracy"]
_SCORES_OF_A_NUMBER = ["r2", "r2_se", "mae"]
_CLASS_COLUMNS = ["class", "items", "recall", "precision", "nearest_class", "balanced_error", "epsilon", "gamma", "tau"]


def render(report: Report, title: str = "") -> bytes:
    environment = Environment(
        loader=PackageLoader("simlearn.report", "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    is_number = report.goodness.task == "regression"
    figures = {
        "heatmap": plots.heatmap(report.overview),
        "spectrum": plots.spectrum(report.overview),
        "nearness": plots.score_by_nearness(report.goodness),
        "landmarks": plots.landmark_curves(report.sweep),
        **(_figures_of_a_number if is_number else _figures_of_classes)(report),
    }
    if report.embedding is not None:
        figures["embedding"] = plots.embedding(report.embedding, report.classes)
    if report.item_map is not None and report._data is not None:
        figures["map"] = plots.item_map(report.item_map, report._data)
    scores = _SCORES_OF_A_NUMBER if is_number else _SCORES
    tables = {
        "reading": for_display(report.reading),
        "suspects": report.diagnosis.suspects,
        "curves": with_the_ring(report.sweep)[["n_landmarks", *scores, "ringed"]],
        "baselines": report.sweep.baselines[["method", "comparisons", *scores]],
    }
    if not is_number:
        tables["classes"] = hardest_first(report.goodness.per_class)[_CLASS_COLUMNS]
    html = environment.get_template("report.html").render(
        title=title,
        found=report,
        as_read="" if report._data is None else in_one_line(report._data),
        is_number=is_number,
        about_the_bound=about_the_bound,
        figures={name: _as_json(figure) for name, figure in figures.items()},
        tables={name: _table(frame) for name, frame in tables.items()},
        notes=report.notes[len(report.goodness.warnings) :],
        about_nearness=about_nearness(report.goodness),
        significance=about_the_figures(report.goodness),
        settings={name: _setting(value) for name, value in report.settings.items()},
        tools=LOCAL_TOOLS | {"responsive": True},
        plotly=get_plotlyjs(),
        tooltips=tooltip_script("body"),
    )
    return html.encode(errors="replace")


def _figures_of_classes(report: Report) -> dict[str, go.Figure]:
    figures = {
        "margins": plots.margins(report.goodness.overall, report.classes),
        "confusion": plots.confusion(report.diagnosis),
    }
    if report.embedding is not None:
        figures["model"] = plots.classifier_margins(report.embedding, report.classes)
    return figures


def _figures_of_a_number(report: Report) -> dict[str, go.Figure]:
    figures = {
        "predicted": plots.predicted_against_true(report.goodness),
        "residuals": plots.residuals(report.goodness),
    }
    return figures | ({} if report.embedding is None else {"model": plots.predicted_against_true(report.embedding)})


def _as_json(figure: go.Figure) -> str:
    return figure.update_layout(template="plotly_white").to_json()


def _table(frame: pd.DataFrame) -> dict[str, Any]:
    shown = frame.head(_MOST_ROWS)
    return {
        "titles": [title_of(column) for column in frame],
        "numeric": [dtype.kind in "if" for dtype in frame.dtypes],
        "rows": list(zip(*(as_text(column) for _, column in shown.items()), strict=True)),
        "more": len(frame) - len(shown),
    }


def _setting(value: object) -> str:
    """A function's repr holds an address, which would differ between two runs."""
    return getattr(value, "__name__", "a function") if callable(value) else repr(value)
