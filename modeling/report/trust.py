"""The third part: each forecaster's errors and coverage on sites that it never saw."""

from collections.abc import Iterator

import pandas as pd

from modeling.report import style
from modeling.report.blocks import Block, Chart, Heading, Part, Table
from modeling.report.source import Source
from modeling.report.style import BLUE, GREY, INK, amount, axis, layout, with_unit

# Below this coverage of its 90% intervals, a group is called weak.
WEAK_COVERAGE = 0.85
_GROUPS = {
    "surface": "{}",
    "horizon": "{} years ahead",
    "condition": "Starting {}",
    "readings": "Surveys so far: {}",
    "surface_age": "Surface {} years old",
}
_SCORES = r"""
    select run_id, validation, split_part(slice, '=', 1) as kind, split_part(slice, '=', 2) as band,
        if(model = 'last_value', 'last_' || metric, metric) as metric, value
    from results.metric
    where run_id in (select run_id from results.chosen_run)
    order by validation desc, list_position($kinds, kind), try_cast(regexp_extract(band, '\d+') as integer),
        list_position(['good', 'fair', 'poor'], band)"""


def part(source: Source) -> Part | None:
    metrics = source.frame(_SCORES, kinds=list(_GROUPS))
    blocks: list[Block] = []
    gains, coverages = [], []
    runs = source.records("from results.chosen_run order by surfaces")
    for run in (run for measure in source.measures for run in runs if run["target"] == measure):
        measure, rows = run["target"], metrics[metrics["run_id"] == run["run_id"]]
        alone = sum(other["target"] == measure for other in runs) == 1
        scores = rows.pivot_table("value", ["validation", "kind", "band"], "metric", sort=False).reset_index()
        unseen, unit = scores[scores["validation"] == "sites"], source.difference_unit(measure)
        overall = unseen[unseen["kind"] == "all"].iloc[0]
        gains.append(100 * (1 - overall["mae"] / overall["last_mae"]) if overall["last_mae"] else 0)
        coverages.append(100 * overall["coverage_90"])
        text = (
            f"The mean error is {amount(overall['mae'], unit)}, against {amount(overall['last_mae'], unit)} "
            f"for repeating the last reading. The 90% interval held {coverages[-1]:.0f}% of later readings, "
            f"at a mean width of {amount(overall['width_90'], unit)}."
        )
        blocks += [
            Heading(source.title(measure) + ("" if alone else f" on {run['surfaces']}"), text),
            _by_horizon(measure, unit, unseen[unseen["kind"] == "horizon"]),
            _coverage(measure, unit, scores[scores["kind"] == "all"]),
            *_groups(unit, unseen[unseen["kind"].isin(_GROUPS)], overall["mae"]),
        ]
    if not blocks:
        return None
    verdict = f"Forecasts err {style.span(gains)}% less than repeating the last reading."
    if min(gains) < 0.5:
        verdict = "Not every forecast beats repeating the last reading."
    summary = (
        f"These tests are on sites that the model never saw. {verdict} The 90% intervals held "
        f"{style.span(coverages)}% of later readings. Bad roads get repaired and leave the record, so "
        "forecasts far ahead lean optimistic."
    )
    return Part("trust", "How far to trust it", summary, blocks)


def _by_horizon(measure: str, unit: str, rows: pd.DataFrame) -> Chart:
    bands = rows["band"].str.replace("-", "–")
    traces = [
        style.line(bands, rows["mae"], "Forecast", BLUE, mode="lines+markers"),
        style.line(bands, rows["last_mae"], "Repeating the last reading", GREY, "dash", mode="lines+markers"),
    ]
    x, y = style.categories("Time ahead (years)"), axis("Mean absolute error", unit, rangemode="tozero")
    return Chart(f"trust/{measure}/error", "Error by horizon", "Lower is better.", traces, layout(x, y, 270))


def _coverage(measure: str, unit: str, overall: pd.DataFrame) -> Chart:
    levels = sorted(int(name.split("_")[1]) for name in overall.filter(regex=r"^coverage_\d+$"))
    ends = [levels[0] - 3, levels[-1] + 3]
    traces = [style.line(ends, ends, "As promised", INK, "dot", width=1, hoverinfo="skip", legendrank=9)]
    widths = []
    for place, (_, row) in enumerate(overall.iterrows()):
        widths.append([amount(row[f"width_{level}"], unit) for level in levels])
        achieved = [100 * row[f"coverage_{level}"] for level in levels]
        name = "Unseen sites" if row["validation"] == "sites" else "Later years too"
        marker = {"size": 9, "symbol": style.SYMBOLS[place]}
        hover = {"text": [style.plain(f"width {width}") for width in widths[-1]], "legendrank": place + 1}
        traces.append(style.dots(levels, achieved, name, style.series(place), marker, **hover))
    look = layout(axis("Coverage promised", "%", tickvals=levels), axis("Coverage achieved", "%"), 270)
    caption = f"Mean widths on unseen sites: {', '.join(widths[0])}."
    return Chart(f"trust/{measure}/coverage", "Promised against achieved coverage", caption, traces, look)


def _groups(unit: str, rows: pd.DataFrame, usual_error: float) -> Iterator[Table]:
    faults = pd.DataFrame(
        {
            "intervals too narrow": rows["coverage_90"] < WEAK_COVERAGE,
            "no better than the last reading": rows["mae"] >= rows["last_mae"],
            "over twice the usual error": rows["mae"] > 2 * usual_error,
        }
    )
    bands, decimals = rows["band"].str.replace("-", "–").str.capitalize(), style.decimals(usual_error)
    table = pd.DataFrame(
        {
            "Group": [_GROUPS[kind].format(band) for kind, band in zip(rows["kind"], bands, strict=True)],
            "Tests": rows["rows"].astype(int),
            with_unit("Error", unit): rows["mae"].round(decimals),
            with_unit("Last reading's", unit): rows["last_mae"].round(decimals),
            "Covered (%)": (100 * rows["coverage_90"]).round(),
            with_unit("Width", unit): rows["width_90"].round(decimals),
        }
    )
    table["Weakness"] = ["; ".join(faults.columns[found]).capitalize() for found in faults.to_numpy()]
    weak, caption = faults.any(axis=1), "Covered and width are those of the 90% interval."
    if not weak.any():
        table = table.drop(columns="Weakness")
        caption += (
            f" Every group beats the last reading and is covered {WEAK_COVERAGE:.0%} of the time or more."
        )
    worst = rows[weak | (rows["mae"].rank(ascending=False) <= 3)].sort_values("mae", ascending=False)
    yield Table("Where it is weakest", caption, table.loc[worst.index])
    yield Table(f"All {len(table)} groups", "", table, folded=True)
