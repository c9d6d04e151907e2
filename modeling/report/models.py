"""The papers' figures of one target of one run: its models' scores, errors and inputs."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from modeling.report import style
from modeling.report.blocks import Chart, Plotly
from modeling.report.source import Source
from modeling.report.style import BLUE, GREY, INK, ORANGE, axis, layout, plain

VALIDATIONS = {"sites": "Unseen sites", "future": "Unseen sites, later years", "sections": "Unseen sections",
               "rows": "Random rows"}  # fmt: skip
_NAMES = {"lightgbm": "LightGBM", "xgboost": "XGBoost", "catboost": "CatBoost", "adaboost": "AdaBoost",
             "svr": "SVR", "mlp": "MLP", "knn": "k-NN", "best": "Each fold's best", "bayesian": "Bayesian"}  # fmt: skip
MAX_POINTS = 1500
MAX_FEATURES = 14


@dataclass
class Target:
    source: Source
    study: str
    run_id: str
    target: str

    def frame(self, select: str, rest: str = "", **parameters: object) -> pd.DataFrame:
        """`select` ends in a relation, of which only this run's and target's rows are read."""
        query = f"{select} where run_id = $run and target = $target {rest}"
        return self.source.frame(query, run=self.run_id, target=self.target, **parameters)

    def chart(
        self, name: str, title: str, caption: str, traces: list[Plotly], look: Plotly, wide: bool = False
    ) -> Chart:
        return Chart(f"{self.study}/{self.target}/{name}", title, caption, traces, look, wide)

    @property
    def unit(self) -> str:
        return self.source.unit(self.target)

    @cached_property
    def candidates(self) -> pd.DataFrame:
        return self.frame("from results.candidate").set_index("model")

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Of each model that has all of its inputs, the best first."""
        rows = self.frame("from results.score", "order by validation != 'sites', r2 desc")
        rows = rows.join(self.candidates[["baseline", "ablates"]], on="model")
        return rows[rows["ablates"].isna()].astype({"baseline": bool})

    @cached_property
    def best(self) -> str:
        return self.scores.loc[~self.scores["baseline"], "model"].iloc[0]

    def name_of(self, model: str) -> str:
        """What a model is, as in: SVR, scenario 5, 3 years."""
        facts = self.candidates.loc[model].dropna()
        if "scenario" in facts:
            notes = [f"scenario {facts['scenario']:.0f}", f"{facts['history_years']:.0f} years"]
            notes += ["scaled"] * bool(facts["scaled"]) + ["given D0"] * bool(facts["given_d0"])
            return ", ".join([in_words(facts["learner"]), *notes])
        searches = self.candidates.loc[self.candidates["learner"] == facts["learner"], "search"]
        if searches.nunique() > 1 and "search" in facts:
            return f"{in_words(facts['learner'])}, {_NAMES.get(facts['search'], facts['search']).replace('_', ' ')}"
        return in_words(model)


def in_words(name: str) -> str:
    return _NAMES.get(name, name.capitalize()).replace("_", " ")


def scores(found: Target, published: float | None) -> Iterator[Chart]:
    rows = found.scores.rename(columns={"r2_lower": "low", "r2": "middle", "r2_upper": "high"})
    rows = rows.assign(name=rows["model"].map(found.name_of), group=rows["validation"].map(VALIDATIONS))
    x = axis("R² on held-out rows", range=[max(min(rows["low"].min(), 0) - 0.05, -1), 1.02])
    traces, look = style.dot_plot(rows, x, 360)
    if published:
        rule = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "x0": published, "x1": published}
        look["shapes"] = [
            rule | {"line": {"dash": "dash", "width": 1.5}, "showlegend": True, "name": "Best published"}
        ]
    caption = "Lines are 95% ranges over sites. Higher is better."
    yield found.chart("scores", "Score of each model", caption, traces, look)


def errors(found: Target) -> Iterator[Chart]:
    """Predicted against actual, their densities, and the histogram of errors."""
    tested = found.frame(
        "select validation, value, actual from results.prediction",
        "and model = $model and isfinite(value + actual) order by validation != 'sites', hash(row_id)",
        model=found.best,
    )
    if tested.empty:
        return
    groups = [(VALIDATIONS[str(name)], rows) for name, rows in tested.groupby("validation", sort=False)]
    name, unit, label = found.name_of(found.best), found.unit, found.source.title(found.target)
    ends = [tested[["value", "actual"]].min().min(), tested[["value", "actual"]].max().max()]

    traces = [style.line(ends, ends, "Exact", INK, "dot", showlegend=False, hoverinfo="skip")]
    for place, (validation, rows) in reversed(list(enumerate(groups))):
        some = rows.head(MAX_POINTS).round(4)
        marker = {"size": 4, "opacity": 0.55}
        traces.append(
            style.dots(
                some["actual"], some["value"], validation, style.series(place), marker, legendrank=place
            )
        )
    caption = f"{name}, the best on unseen sites."
    caption += f" {MAX_POINTS:,} of {len(groups[0][1]):,} rows." * (len(groups[0][1]) > MAX_POINTS)
    look = layout(axis("Actual", unit), axis("Predicted", unit), 360, legend={"itemsizing": "constant"})
    yield found.chart("predicted", "Predicted against actual", caption, traces, look)

    edges = np.histogram_bin_edges(tested["actual"].clip(upper=tested["actual"].quantile(0.995)), 30)
    traces = [_histogram(groups[0][1]["actual"], edges, "Actual", GREY)]
    traces += [
        _histogram(rows["value"], edges, v, style.series(n), fill="none")
        for n, (v, rows) in enumerate(groups)
    ]
    caption = "Predictions that bunch more tightly than the readings miss the extremes."
    look = layout(axis(label, unit), axis("Share of rows", "%", rangemode="tozero"))
    yield found.chart("densities", "Distribution of actual and predicted", caption, traces, look)

    reach = (tested["value"] - tested["actual"]).abs().quantile(0.99) or 1
    edges = np.linspace(-reach, reach, 42)
    traces = [
        _histogram(rows["value"] - rows["actual"], edges, v, style.series(n))
        for n, (v, rows) in enumerate(groups)
    ]
    look = layout(axis("Predicted less actual", unit), axis("Share of rows", "%", rangemode="tozero"))
    yield found.chart("errors", "Errors", "The largest 1% of errors lie beyond the axis.", traces, look)


def _histogram(values: pd.Series, edges: np.ndarray, name: str, colour: str, fill: str = "tozeroy") -> Plotly:
    shares = 100 * np.histogram(values, edges)[0] / len(values)
    look = {"line": {"color": colour, "shape": "hv", "width": 1.5}, "fillcolor": style.faded(colour)}
    return style.line(edges, [*shares, shares[-1]], name, colour, fill=fill) | look


def tuning(found: Target) -> Iterator[Chart]:
    trials = found.frame(
        "select model, trial, if(state = 'complete', sqrt(score), null) as rmse from results.trial",
        "and fold is null order by model, trial",
    )
    # The searches of the best learner or, where each learner has one search, the five that ended best.
    own = trials[trials["model"].map(found.candidates["learner"]) == found.candidates["learner"][found.best]]
    trials = own if own["model"].nunique() > 1 else trials
    order = trials.groupby("model")["rmse"].min().nsmallest(5).index
    traces = []
    for place, model in enumerate(order):
        rows, colour = trials[trials["model"] == model], style.series(place)
        steps = np.arange(1, len(rows) + 1)
        best = style.line(
            steps, rows["rmse"].cummin().ffill(), found.name_of(model), colour, legendgroup=model
        )
        best["line"]["shape"] = "hv"
        faint = {"size": 5, "opacity": 0.5}
        traces += [
            best,
            style.dots(steps, rows["rmse"], "", colour, faint, showlegend=False, legendgroup=model),
        ]
    if traces:
        look = layout(axis("Trial", "number", tickformat="d"), axis("RMSE on inner folds", found.unit), 378)
        look["xaxis"]["dtick"] = max(1, trials.groupby("model").size().max() // 8)
        yield found.chart(
            "tuning", "Tuning history", "Dots are finished trials; lines are the best so far.", traces, look
        )


def importance(found: Target) -> Iterator[Chart]:
    overall = found.frame(
        "select model, method, feature, value from results.importance",
        "and row_id is null order by list_position($ranked, model), model, value desc",
        ranked=found.scores["model"].tolist(),
    )
    for method, title, x in (
        ("impurity", "Importance of each input", axis("Error removed", "%")),
        ("shap", "Mean effect of each input", axis("Mean |SHAP|", found.unit)),
    ):
        rows = overall[overall["method"] == method]
        if rows.empty:
            continue
        model = rows["model"].iloc[0]
        rows = rows[rows["model"] == model].head(MAX_FEATURES)
        values = rows["value"] * (100 if method == "impurity" else 1)
        figure = style.ranking(rows["feature"].map(found.source.input_name), values, x)
        yield found.chart(method, title, f"{found.name_of(model)}, fitted to all rows.", *figure)
        if method == "shap":
            yield from _shap_summary(found, model, rows["feature"].tolist())


def _shap_summary(found: Target, model: str, features: list[str]) -> Iterator[Chart]:
    rows = found.frame(
        "select feature, value, feature_value from results.importance",
        "and model = $model and method = 'shap' and row_id is not null and feature in $features "
        "qualify dense_rank() over (order by hash(row_id)) <= 200",
        model=model,
        features=features,
    )
    if rows.empty:
        return
    level = rows["feature"].map(features.index) + np.random.default_rng(0).uniform(-0.3, 0.3, len(rows))
    rank = rows.groupby("feature")["feature_value"].rank(pct=True)
    rows = rows.assign(level=level.round(2), rank=rank.round(2))
    ranked, unranked = rows[rank.notna()], rows[rank.isna()]
    bar = {"tickvals": [0, 1], "ticktext": ["Low", "High"], "thickness": 8, "len": 0.6, "outlinewidth": 0}
    scale = {"size": 4, "colorscale": [[0, BLUE], [1, ORANGE]], "cmin": 0, "cmax": 1, "colorbar": bar}
    traces = [
        style.dots(unranked["value"], unranked["level"], "", "#c5ccd3", {"size": 4}, hoverinfo="x"),
        style.dots(ranked["value"], ranked["level"], "", list(ranked["rank"]), scale, hoverinfo="x"),
    ]
    names = [plain(found.source.input_name(feature)) for feature in features]
    y = axis("", tickvals=list(range(len(features))), ticktext=names, range=[len(features) - 0.5, -0.5])
    look = layout(
        axis("SHAP value", found.unit, zeroline=True, zerolinecolor=GREY),
        y,
        70 + 22 * len(features),
        showlegend=False,
    )
    caption = "A dot is one row, coloured by the input's value: grey if missing or not a number."
    yield found.chart("shap-summary", "SHAP summary", caption, traces, look)


def screening(found: Target) -> Iterator[Chart]:
    # These have no unit, so they are read unconverted.
    rows = found.source.con.execute(
        "select topic, item, detail, value from results.finding where run_id = ? and target = ? "
        "and topic in ('mutual information', 'correlation') order by value desc, item",
        [found.run_id, found.target],
    ).df()
    information = rows[rows["topic"] == "mutual information"]
    if len(information):
        top = information.head(MAX_FEATURES)
        figure = style.ranking(
            top["item"].map(found.source.input_name), top["value"], axis("Information", "nats")
        )
        caption = "How much each input alone tells of the target."
        yield found.chart("information", "Mutual information", caption, *figure)
    matrix = rows[rows["topic"] == "correlation"].pivot(index="item", columns="detail", values="value")
    order = [name for name in [found.target, *information["item"]] if name in matrix.index][:20]
    if order:
        names = [plain(found.source.input_name(name)) for name in order]
        trace = style.grid(names, names, matrix.loc[order, order], style.DIVERGING, -1, 1, "%{z:.1f}")
        x, y = style.categories(dtick=1, tickangle=-45), style.categories(dtick=1, autorange="reversed")
        caption = "Pearson's r among the target and the most informative numeric inputs."
        look = layout(x, y, 170 + 22 * len(order), meta={"cells": len(order)})
        yield found.chart("correlation", "Correlation matrix", caption, [trace], look, wide=True)
