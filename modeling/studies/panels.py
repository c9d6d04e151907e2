"""Laying out a figure as a grid of small panels that share their axes."""

from collections.abc import Sequence
from typing import Any

from modeling.report.blocks import Plotly

# Shares of the figure's width and height between two panels.
_ACROSS, _DOWN = 0.02, 0.06


class Panels:
    """Panels in one column share its x axis, titled below, and those in one row its y axis, titled left."""

    def __init__(self, columns: Sequence[Plotly], rows: Sequence[Plotly], height: int) -> None:
        self.traces: list[Plotly] = []
        self.layout: dict[str, Any] = {"height": height, "annotations": [], "margin": {"t": 28}}
        for place, x in enumerate(columns):
            where = {"domain": _span(place, len(columns), _ACROSS), "anchor": _name("y", len(rows) - 1)}
            self.layout[_name("xaxis", place)] = x | where | {"nticks": 4, "tickangle": 0}
        for place, y in enumerate(rows):
            where = {"domain": _span(len(rows) - 1 - place, len(rows), _DOWN), "anchor": "x"}
            self.layout[_name("yaxis", place)] = y | where | {"nticks": 4}

    def add(self, row: int, column: int, title: str, traces: Sequence[Plotly]) -> None:
        x, y = _name("x", column), _name("y", row)
        self.traces += [trace | {"xaxis": x, "yaxis": y} for trace in traces]
        where = {"xref": f"{x} domain", "yref": f"{y} domain", "x": 0, "y": 1}
        look = {
            "xanchor": "left",
            "yanchor": "bottom",
            "align": "left",
            "showarrow": False,
            "font": {"size": 11},
        }
        self.layout["annotations"].append({"text": title, **where, **look})


def _name(axis: str, place: int) -> str:
    """Plotly numbers its axes x, x2, x3."""
    return f"{axis}{place + 1}" if place else axis


def _span(place: int, count: int, gap: float) -> list[float]:
    step = (1 + gap) / count
    return [place * step, min((place + 1) * step - gap, 1)]
