"""How well a similarity tells each column of the metadata."""

import plotly.graph_objects as go

from simlearn.plots.style import NEUTRAL, colour, frame, mark, short_names, text
from simlearn.studies.metadata import THE_LABEL, MetadataRanking, is_told

_MOST_ROWS = 20
_LEFT_EDGE = -0.25


def metadata_ranking(ranking: MetadataRanking) -> go.Figure:
    """Each column's skill with its 95% interval, best first. Grey ones are not shown to beat guessing.

    Parameters
    ----------
    ranking : MetadataRanking
        From `rank_metadata`.
    """
    table = ranking.table
    rows = table[(table.index < _MOST_ROWS) | (table["column"] == THE_LABEL)].reset_index(drop=True)
    is_label = rows["column"] == THE_LABEL
    hidden = f" ({len(table) - len(rows):,} more columns are in the table)" * (len(rows) < len(table))
    figure = frame(f"held-out skill{hidden}", "", 110 + 32 * len(rows))
    low, skill = (rows[name].clip(lower=_LEFT_EDGE) for name in ("skill_low", "skill"))
    shades = [colour(int(own)) if told else NEUTRAL for own, told in zip(is_label, is_told(rows), strict=True)]
    figure.add_scatter(
        x=skill,
        y=rows.index,
        mode="markers",
        marker={"size": 11, "color": shades, "symbol": ["diamond" if own else "circle" for own in is_label]},
        error_x={"array": rows["skill_high"] - skill, "arrayminus": skill - low, "color": NEUTRAL, "width": 0},
        text=rows["column"].map(text),
        customdata=rows[["skill", "verdict"]].to_numpy(object),
        hovertemplate="%{text}: %{customdata[0]:.2f}, %{customdata[1]}<extra></extra>",
    )
    mark(figure, 0, "guessing", dash="dot")
    mark(figure, 1, "perfect", side="left", dash="dot")
    names = short_names(rows["column"].tolist())
    figure.update_yaxes(tickvals=list(rows.index), ticktext=names, range=[len(rows) - 0.5, -0.5], zeroline=False)
    return figure.update_xaxes(range=[min(low.min(), 0) - 0.03, 1.03], zeroline=False)
