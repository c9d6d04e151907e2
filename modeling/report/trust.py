"""The third part: each forecaster's errors and coverage on sites that it never saw."""

from collections.abc import Iterator

import pandas as pd

from modeling.report import style
from modeling.report.blocks import Block, Chart, Heading, Part, Table
from modeling.report.source import Source
from modeling.report.style import INK, amount, axis, layout, with_unit

# Below this coverage of its 90% intervals, a group is called weak.
WEAK_COVERAGE = 0.85
_GROUPS = {
    "surface": "{}",
    "horizon": "{} years ahead",
    "condition": "Starting {}",
    "readings": "Surveys so far: {}",
    "surface_age": "Surface {} years old",
}
_TESTS = {"sites": "unseen sites", "future": "unseen sites in later years"}
_LEGEND = {"sites": "Unseen sites", "future": "Later years too"}
_BASELINES = {
    "last_value": "repeating the last reading",
    "median_of_three": "the median of the last three readings",
    "family_curve": "a family curve through the last reading",
}
_SCORES = r"""
    select run_id, validation, split_part(slice, '=', 1) as kind, split_part(slice, '=', 2) as band,
        model, coalesce(baseline, false) as baseline, metric, value
    from results.metric
    left join results.candidate using (run_id, target, model)
    where run_id in (select run_id from results.chosen_run) and validation in ('sites', 'future')
    order by validation desc, list_position($kinds, kind), try_cast(regexp_extract(band, '\d+') as integer),
        list_position(['good', 'fair', 'poor'], band), model != 'last_value', model"""
_GROUP = ["validation", "kind", "band"]


def part(source: Source) -> Part | None:
    metrics = source.frame(_SCORES, kinds=list(_GROUPS))
    blocks: list[Block] = []
    gains, coverages, untested = [], [], []
    runs = source.records("from results.chosen_run order by surfaces")
    for run in (run for measure in source.measures for run in runs if run["target"] == measure):
        measure, rows = run["target"], metrics[metrics["run_id"] == run["run_id"]]
        alone = sum(other["target"] == measure for other in runs) == 1
        title = source.title(measure) + ("" if alone else f" on {run['surfaces']}")
        if rows.empty:
            untested.append(title)
            blocks.append(
                Heading(title, "No surveys were held out, so nothing here has tested this forecast.")
            )
            continue
        scores, unit = _beside_baselines(rows), source.difference_unit(measure)
        overall = scores[scores["kind"] == "all"]
        gains.append(overall["gain"].min())
        coverages.append(100 * overall["coverage_90"].min())
        blocks += [
            Heading(
                title, " ".join(_in_words(test, unit) for _, test in overall.sort_values("gain").iterrows())
            ),
            _by_horizon(measure, unit, scores[scores["kind"] == "horizon"]),
            _coverage(measure, unit, overall),
            *_groups(unit, scores[scores["kind"].isin(_GROUPS)], overall["mae"].max()),
        ]
    return (
        Part("trust", "How far to trust it", _summary(gains, coverages, untested), blocks) if blocks else None
    )


def _beside_baselines(metrics: pd.DataFrame) -> pd.DataFrame:
    """The forecaster's scores in each group, with the last reading's error and the best baseline's."""
    scores = metrics[~metrics["baseline"]].pivot_table("value", _GROUP, "metric", sort=False)
    errors = metrics[metrics["baseline"] & (metrics["metric"] == "mae")].set_index(_GROUP)
    best = errors.sort_values("value", kind="stable").groupby(_GROUP).first()
    scores["last_mae"] = errors.loc[errors["model"] == "last_value", "value"]
    scores["best_baseline"], scores["best_mae"] = best["model"], best["value"]
    scores["gain"] = (100 * (1 - scores["mae"] / scores["best_mae"])).where(scores["best_mae"] > 0, 0)
    return scores.reset_index()


def _in_words(test: pd.Series, unit: str) -> str:
    rivals = {"last_value": test["last_mae"], test["best_baseline"]: test["best_mae"]}
    against = " and ".join(
        f"{amount(error, unit)} for {_BASELINES.get(name, name)}" for name, error in rivals.items()
    )
    return (
        f"On {_TESTS[test['validation']]}, the mean error is {amount(test['mae'], unit)}, against {against}. "
        f"The 90% interval held {test['coverage_90']:.0%} of readings, at a mean width of "
        f"{amount(test['width_90'], unit)}."
    )


def _summary(gains: list[float], coverages: list[float], untested: list[str]) -> str:
    sentences = []
    if gains:
        sentences += [
            "These tests are on sites that the model never saw and, where the surveys allow, on later years too. "
            "This summary takes the worse of the two.",
            "Not every forecast beats the best simple rule, such as repeating the last reading."
            if min(gains) < 0.5
            else f"Forecasts err {style.span(gains)}% less than the best simple rule, such as repeating the last "
            "reading.",
            f"The 90% intervals held {style.span(coverages)}% of later readings.",
            "Only roads that went unrepaired can be tested, and those are the ones that lasted.",
        ]
    if untested:
        sentences.append(f"Not tested on these roads: {', '.join(untested)}.")
    return " ".join(sentences)


def _by_horizon(measure: str, unit: str, scores: pd.DataFrame) -> Chart:
    traces = []
    for place, (validation, rows) in enumerate(scores.groupby("validation", sort=False)):
        bands, name, colour = (
            rows["band"].str.replace("-", "–"),
            _LEGEND[str(validation)],
            style.series(place),
        )
        look = {"mode": "lines+markers", "legendgroup": name}
        traces += [
            style.line(bands, rows["mae"], name, colour, "solid", 2, **look),
            style.line(bands, rows["last_mae"], "Last reading", colour, "dash", 1, showlegend=False, **look),
        ]
    x, y = style.categories("Time ahead (years)"), axis("Mean absolute error", unit, rangemode="tozero")
    caption = "Solid lines are the forecast; dashed ones repeat the last reading. Lower is better."
    return Chart(
        f"trust/{measure}/error", "Error by horizon", caption, traces, layout(x, y, 270, showlegend=True)
    )


def _coverage(measure: str, unit: str, overall: pd.DataFrame) -> Chart:
    levels = sorted(int(name.split("_")[1]) for name in overall.filter(regex=r"^coverage_\d+$"))
    ends = [levels[0] - 3, levels[-1] + 3]
    traces = [style.line(ends, ends, "As promised", INK, "dot", width=1, hoverinfo="skip", legendrank=9)]
    widths = []
    for place, (_, row) in enumerate(overall.iterrows()):
        widths.append([amount(row[f"width_{level}"], unit) for level in levels])
        achieved = [100 * row[f"coverage_{level}"] for level in levels]
        name = _LEGEND[row["validation"]]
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
            "no better than a simple rule": rows["mae"] >= rows["best_mae"],
            "over twice the usual error": rows["mae"] > 2 * usual_error,
        }
    )
    bands, decimals = rows["band"].str.replace("-", "–").str.capitalize(), style.decimals(usual_error)
    table = pd.DataFrame(
        {
            "Group": [_GROUPS[kind].format(band) for kind, band in zip(rows["kind"], bands, strict=True)],
            "Tested on": rows["validation"].map(_LEGEND),
            "Tests": rows["rows"].astype(int),
            with_unit("Error", unit): rows["mae"].round(decimals),
            with_unit("Last reading's", unit): rows["last_mae"].round(decimals),
            with_unit("Best simple rule's", unit): rows["best_mae"].round(decimals),
            "Covered (%)": (100 * rows["coverage_90"]).round(),
            with_unit("Width", unit): rows["width_90"].round(decimals),
        }
    )
    table["Weakness"] = ["; ".join(faults.columns[found]).capitalize() for found in faults.to_numpy()]
    weak, caption = faults.any(axis=1), "Covered and width are those of the 90% interval."
    if not weak.any():
        table = table.drop(columns="Weakness")
        caption += (
            f" Every group beats the simple rules and is covered {WEAK_COVERAGE:.0%} of the time or more."
        )
    worst = rows[weak | (rows["mae"].rank(ascending=False) <= 3)].sort_values("mae", ascending=False)
    yield Table("Where it is weakest", caption, table.loc[worst.index])
    yield Table(f"All {len(table)} groups", "", table, folded=True)
