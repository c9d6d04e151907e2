"""How far to trust each forecaster: its errors and coverage on sites that it never saw."""

from collections.abc import Iterator

import pandas as pd

from modeling.report import style
from modeling.report.blocks import Block, Chart, Heading, Part, Table
from modeling.report.models import BASELINES, VALIDATIONS, model_name
from modeling.report.source import Source
from modeling.report.style import BLUE, GREY, INK, axis, layout

# A group is weak where its 90% intervals cover less than this, or where the last reading predicts better.
WEAK_COVERAGE = 0.85
_GROUPS = {
    "horizon": "{} years ahead",
    "condition": "Starting {}",
    "readings": "Surveys so far: {}",
    "surface_age": "Surface {} years old",
}


def part(source: Source) -> Part | None:
    """Of the forecasters behind the report's forecasts or, for a measure with none, of the chosen one."""
    metrics = source.frame("""
        select target, model, validation, slice, metric, value
        from results.metric
        where slice != 'train' and run_id in (
            select coalesce(forecast.parent_run_id, chosen.run_id)
            from results.chosen_run as chosen left join results.forecast_run as forecast using (target)
        )""")
    blocks: list[Block] = []
    gains, coverages = [], []
    for measure in source.measures:
        rows = metrics[metrics["target"] == measure]
        if rows.empty:
            continue
        scores = rows.pivot(index=["model", "validation", "slice"], columns="metric", values="value")
        own = scores.loc[next(model for model in scores.index.levels[0] if model not in BASELINES)]
        overall, last = own.loc["sites", "all"], scores.loc["last_value", "sites", "all"]
        unit, name = source.unit(measure), source.title(measure)
        gains.append(100 * (1 - overall["mae"] / last["mae"]) if last["mae"] else 0)
        coverages.append(100 * overall["coverage_90"])
        text = (
            f"The typical error is {style.amount(overall['mae'], unit)}, against {style.amount(last['mae'], unit)} "
            f"for repeating the last reading. The 90% interval held {coverages[-1]:.0f}% of later readings, at a "
            f"mean width of {style.amount(overall['width_90'], unit)}."
        )
        blocks += [Heading(name, text), *_by_horizon(measure, unit, scores), _coverage(measure, unit, own)]
        blocks.append(_groups(unit, own.loc["sites"], scores.loc["last_value", "sites"]))
    if not blocks:
        return None
    summary = "Every figure here comes from sites that the model never saw. "
    if min(gains) > 0:
        summary += f"Forecasts err {_span(gains)} less than repeating the last reading, and"
    else:
        summary += "Not every forecast beats repeating the last reading, though"
    summary += (
        f" their 90% intervals held {_span(coverages)} of later readings. Bad roads get repaired and leave the "
        "record, so forecasts far ahead lean optimistic."
    )
    return Part("trust", "How far to trust it", summary, blocks)


def _span(percents: list[float]) -> str:
    return f"{style.span(min(percents), max(percents))}%"


def _in_order(scores: pd.DataFrame) -> pd.DataFrame:
    """Slices by kind, and within a kind by the number that they start with, or from Good to Poor."""
    kind, _, band = (column for _, column in scores.index.to_series().str.partition("=").items())
    start = band.str.extract(r"(\d+)")[0].astype(float).fillna(band.map({"good": 0, "fair": 1, "poor": 2}))
    place = kind.map({name: place for place, name in enumerate(_GROUPS)})
    ordered = scores.assign(kind=kind, band=band.str.replace("-", "–"), start=start, place=place)
    return ordered[band != ""].sort_values(["place", "kind", "start"])


def _by_horizon(measure: str, unit: str, scores: pd.DataFrame) -> Iterator[Chart]:
    traces = []
    for model, rows in scores.xs("sites", level="validation").groupby("model"):
        rows = _in_order(rows.droplevel("model")).query("kind == 'horizon'")
        look = (model_name(str(model)), GREY, "dash") if model in BASELINES else ("Forecast", BLUE, "solid")
        if len(rows):
            traces.append(style.line(rows["band"], rows["mae"], *look, legendrank=int(model in BASELINES)))
    if traces:
        look_ = layout(
            style.categories("Time ahead (years)"), axis("Mean absolute error", unit, rangemode="tozero"), 270
        )
        yield Chart(f"trust/{measure}/error", "Error by horizon", "Lower is better.", traces, look_)


def _coverage(measure: str, unit: str, own: pd.DataFrame) -> Chart:
    levels = sorted(int(name.split("_")[1]) for name in own.filter(regex=r"^coverage_\d+$"))
    ends = [levels[0] - 3, levels[-1] + 3]
    traces = [style.line(ends, ends, "As promised", INK, "dot", mode="lines", hoverinfo="skip", legendrank=9)]
    overall = own.xs("all", level="slice").sort_index(ascending=False)
    for place, (validation, row) in enumerate(overall.iterrows()):
        achieved = [100 * row[f"coverage_{level}"] for level in levels]
        widths = [style.plain(f"width {style.amount(row[f'width_{level}'], unit)}") for level in levels]
        marker = {"size": 9, "symbol": ["circle", "diamond"][place % 2]}
        name = VALIDATIONS[str(validation)].replace("Unseen sites, l", "And in l")
        traces.append(
            style.dots(levels, achieved, name, style.series(place), marker, text=widths, legendrank=place)
        )
    mean = ", ".join(style.amount(overall.loc["sites", f"width_{level}"], unit) for level in levels)
    look = layout(axis("Coverage promised", "%", tickvals=levels), axis("Coverage achieved", "%"), 270)
    return Chart(
        f"trust/{measure}/coverage", "Promised against achieved", f"Mean widths: {mean}.", traces, look
    )


def _groups(unit: str, own: pd.DataFrame, last: pd.DataFrame) -> Table:
    rows = _in_order(own.assign(last=last["mae"]))

    def weakness(row: pd.Series) -> str:
        faults = {
            "intervals too narrow": row["coverage_90"] < WEAK_COVERAGE,
            "no better than the last reading": row["mae"] >= row["last"],
            "over twice the usual error": row["mae"] > 2 * own.loc["all", "mae"],
        }
        return "; ".join(fault for fault, found in faults.items() if found).capitalize()

    table = pd.DataFrame(
        [
            (_GROUPS.get(row["kind"], f"{row['kind']} {{}}").format(row["band"].capitalize()), int(row["rows"]), row["mae"],
             row["last"], round(100 * row["coverage_90"]), row["width_90"], weakness(row))
            for _, row in rows.iterrows()
        ],
        columns=["Group", "Forecasts", style.with_unit("Error", unit), style.with_unit("Last reading's error", unit),
                 "Covered (%)", style.with_unit("Width", unit), "Weakness"],
    )  # fmt: skip
    if (weak := table["Weakness"] != "").any():
        caption = f"{weak.sum()} of {len(table)} groups. Covered and width are those of the 90% interval."
        return Table("Where it is weak", caption, table[weak])
    caption = (
        f"None of {len(table)} groups is weak: in each the forecast beats the last reading, and its 90% interval "
        f"covers at least {WEAK_COVERAGE:.0%}. These have the largest errors."
    )
    return Table("Where it is weakest", caption, table.nlargest(3, table.columns[2]).drop(columns="Weakness"))
