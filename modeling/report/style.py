"""One look for every figure. The colours are Okabe and Ito's, which colour-blind readers can tell apart."""

import math
import textwrap
from html import escape
from typing import Any

from modeling.report.blocks import Plotly

INK, GREY, FAINT = "#1d2733", "#7b8794", "#e6eaee"
BLUE, ORANGE, GREEN, VERMILION, SKY, PINK = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#56b4e9", "#cc79a7"
SERIES = [BLUE, ORANGE, GREEN, VERMILION, SKY, PINK, INK, GREY]
SURFACES = {
    "asphalt": "Asphalt",
    "jointed": "Jointed concrete",
    "continuous": "Continuously reinforced concrete",
}
CLASSES = ["Good", "Fair", "Poor"]
# Ratings differ in lightness and in marker too, so they survive a grey printer.
RATING_COLOURS = {"Good": "#4a9fd4", "Fair": "#f3cd74", "Poor": "#a33a00", "Not rated": "#b8c0c8"}
RATING_SYMBOLS = {"Good": "circle", "Fair": "square", "Poor": "triangle-up", "Not rated": "circle-open"}
SYMBOLS = ["circle", "diamond", "square", "triangle-up"]
DASHES = ["solid", "dash", "dot", "dashdot", "longdash"]
DIVERGING = [[0, "#4a9fd4"], [0.5, "#f7f7f7"], [1, "#e58a45"]]
SEQUENTIAL = [[0, "#f1f7fb"], [0.7, "#cfe3f1"], [1, "#62b0e0"]]

_AXIS = {
    "gridcolor": FAINT,
    "linecolor": "#c5ccd3",
    "zeroline": False,
    "automargin": True,
    "ticks": "",
    "ticklabelstandoff": 4,
    "title": {"standoff": 8, "font": {"size": 12}},
    "tickfont": {"size": 11},
    "exponentformat": "SI",
    "minexponent": 5,
    "hoverformat": ".4~g",
}
TEMPLATE: Plotly = {
    "layout": {
        "font": {"family": "system-ui, 'Segoe UI', Helvetica, Arial, sans-serif", "size": 12, "color": INK},
        "colorway": SERIES,
        "paper_bgcolor": "#fff",
        "plot_bgcolor": "#fff",
        "margin": {"l": 8, "r": 12, "t": 12, "b": 8},
        "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom", "traceorder": "normal"},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "hovermode": "closest",
        "hoverlabel": {"namelength": -1},
        "bargap": 0.3,
    }
}


def series(place: int) -> str:
    return SERIES[place % len(SERIES)]


def faded(colour: str, opacity: float = 0.18) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def plain(text: object) -> str:
    """Plotly reads tags in any label, so text from the data is escaped."""
    return escape(str(text), quote=False)


def wrapped(text: str) -> str:
    """A long label, on two lines at most."""
    return "<br>".join(map(plain, textwrap.wrap(text, 28, max_lines=2, placeholder="…")))


def with_unit(label: str, unit: str) -> str:
    return f"{label} ({pretty_unit(unit)})" if unit else label


def amount(value: float, unit: str) -> str:
    """Three digits and the unit, which never parts from them."""
    digits = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}" if abs(value) >= 1 else f"{value:.2g}"
    return digits + ("%" if unit == "%" else f"\N{NO-BREAK SPACE}{pretty_unit(unit)}" if unit else "")


def decimals(typical: float) -> int:
    """How many decimals give a typical value three digits."""
    return max(0, 2 - math.floor(math.log10(abs(typical) or 1)))


def span(values: list[float]) -> str:
    return "–".join(dict.fromkeys(f"{end:.0f}" for end in (min(values), max(values))))


def pretty_unit(unit: str) -> str:
    for stored, shown in {
        "degC": "°C",
        "degF": "°F",
        "m2": "m²",
        "ft2": "ft²",
        "m3": "m³",
        "ft3": "ft³",
    }.items():
        unit = unit.replace(stored, shown)
    return unit


def axis(label: str, unit: str = "", **options: Any) -> Plotly:
    return {"title": {"text": plain(with_unit(label, unit))}, **options}


def categories(label: str = "", **options: Any) -> Plotly:
    return axis(label, type="category", showgrid=False, **options)


def layout(x: Plotly, y: Plotly, height: int = 300, **options: Any) -> Plotly:
    return {"xaxis": x, "yaxis": y, "height": height, **options}


def line(
    x: Any, y: Any, name: str, colour: str, dash: str = "solid", width: float = 2, **options: Any
) -> Plotly:
    look = {"mode": "lines", "line": {"color": colour, "dash": dash, "width": width}, "marker": {"size": 5}}
    return {"type": "scatter", "x": list(x), "y": list(y), "name": plain(name), **look, **options}


def dots(x: Any, y: Any, name: str, colour: Any, marker: Plotly | None = None, **options: Any) -> Plotly:
    look = {"mode": "markers", "marker": {"color": colour, "size": 6, **(marker or {})}}
    return {"type": "scatter", "x": list(x), "y": list(y), "name": plain(name), **look, **options}


def bars(x: Any, y: Any, name: str, colour: Any, **options: Any) -> Plotly:
    return {
        "type": "bar",
        "x": list(x),
        "y": list(y),
        "name": plain(name),
        "marker": {"color": colour},
        **options,
    }


def grid(x: Any, y: Any, values: Any, colours: Any, low: float, high: float, text: str) -> Plotly:
    """A matrix with its values written in its cells."""
    cells = {"x": list(x), "y": list(y), "z": values.round(3).to_numpy().tolist(), "xgap": 1, "ygap": 1}
    scale = {
        "colorscale": colours,
        "zmin": low,
        "zmax": high,
        "colorbar": {"thickness": 8, "outlinewidth": 0},
    }
    writing = {
        "texttemplate": text,
        "textfont": {"size": 11, "color": INK},
        "hovertemplate": "%{y}, %{x}: %{z}<extra></extra>",
    }
    return {"type": "heatmap", "hoverongaps": False, **cells, **scale, **writing}


def ranking(labels: Any, values: Any, x: Plotly, colour: Any = BLUE) -> tuple[list[Plotly], Plotly]:
    """Horizontal bars, the first on top."""
    trace = bars(values, map(plain, labels), "", colour, orientation="h")
    return [trace], layout(x, categories(autorange="reversed", dtick=1), 70 + 22 * len(trace["y"]))


def dot_plot(rows: Any, x: Plotly, height: int) -> tuple[list[Plotly], Plotly]:
    """A line for each `name`, with a dot at `middle` for each `group`, and a whisker from `low` to `high`."""
    traces = []
    for place, (group, own) in enumerate(rows.groupby("group", sort=False)):
        marker = {"size": 8, "symbol": SYMBOLS[place % len(SYMBOLS)]}
        trace = dots(own["middle"], map(wrapped, own["name"]), group, series(place), marker, orientation="h")
        if "low" in own:
            spread = {
                "array": list(own["high"] - own["middle"]),
                "arrayminus": list(own["middle"] - own["low"]),
            }
            trace["error_x"] = {**spread, "thickness": 1, "width": 0}
        traces.append(trace)
    y = categories(autorange="reversed", dtick=1) | {"showgrid": True}
    if not x.keys() & {"range", "rangemode", "zerolinecolor"}:
        # Grouped dots are scaled like bars, from zero, unless told otherwise.
        low, high = rows["middle"].min(), rows["middle"].max()
        x = x | {"range": [low - 0.08 * (high - low or 1), high + 0.08 * (high - low or 1)]}
    height = max(height, 90 + 22 * rows["name"].nunique())
    return traces, layout(x, y, height, scattermode="group", scattergap=0.5, showlegend=True)
