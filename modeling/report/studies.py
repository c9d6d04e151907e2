"""A part for each study that has been run: its paper's figures on the user's data, beside the published."""

import re
from collections.abc import Iterator

import pandas as pd

from modeling.report import families, models, style
from modeling.report.blocks import Block, Chart, Heading, Notes, Part, Table, Tile, Tiles
from modeling.report.models import Target, model_name
from modeling.report.source import Source
from modeling.report.style import axis
from modeling.runs import BASELINES
from warehouse.units import US_UNITS

_SIDES = {"sites": "unseen sites", "rows": "random rows", "paper": "published"}
_WHY_TWO = "Scores on unseen sites tell what to expect on a new road. The paper held out random rows."


def part(source: Source, study: str) -> Part | None:
    """From the newest run of each target."""
    runs = source.records(
        """
        select target, arg_max(run_id, started_at) as run_id
        from (select distinct run_id, target from results.metric)
        inner join (select run_id, started_at, kind, name from results.run) using (run_id)
        where kind = 'study' and name = $study
        group by target order by target desc""",
        study=study,
    )
    if not runs:
        return None
    summary, draw = STUDIES[study]
    blocks: list[Block] = []
    for run in runs:
        blocks.append(Heading(source.title(run["target"])))
        blocks += draw(Target(source, study, run["run_id"], run["target"]))
    query = "select distinct note from results.note where run_id in $runs order by all"
    if notes := source.records(query, runs=[run["run_id"] for run in runs]):
        blocks.insert(0, Notes([re.sub("`(.*?)`", r"“\1”", row["note"]) for row in notes]))
    return Part(study, f"{study.capitalize()} study", summary, blocks)


def _cracking(found: Target) -> Iterator[Block]:
    rows = found.frame("from results.cracking_performance", "and slice = 'test'")
    # The view keeps the paper's units.
    unit = rows["unit"].iloc[0] if len(rows) else ""
    mae = rows.filter(like="mae_")
    if unit == "ft/100ft2" and found.source.units == "metric":
        mae = mae / US_UNITS["m/100m2"].factor
    names = (rows["learner"] + ("/" + rows["search"]).fillna("")).rename("model")
    yield from _against_paper(found, pd.concat([names, rows.filter(like="r2_"), mae], axis=1))
    yield from _workbench(found, rows["r2_paper"].max())
    yield from (_initiation if found.target == "crack_initiation_age" else _material_gain)(found)
    yield from models.screening(found)


def _roughness(found: Target) -> Iterator[Block]:
    rows = found.source.frame(
        "select model, metric, sites, random_rows as rows, paper from results.roughness_performance "
        "where run_id = $run and metric in ('r2', 'mae')",
        run=found.run_id,
    ).pivot(index="model", columns="metric")
    table = pd.DataFrame(
        {f"{metric}_{side}": rows[side][metric] for metric in ("r2", "mae") for side in _SIDES}
    )
    table[table.filter(like="mae_").columns] *= found.source.scale_of("iri").factor
    yield from _against_paper(found, table.sort_values("r2_sites", ascending=False).reset_index())
    yield from _workbench(found, table["r2_paper"].max())
    yield from _intervals(found)
    yield from models.screening(found)


def _deflection(found: Target) -> Iterator[Block]:
    yield from families.scenario_grids(found)
    yield from (chart for chart in models.errors(found) if not chart.name.endswith("densities"))


def _imbalance(found: Target) -> Iterator[Block]:
    yield from families.family_sizes(found)
    yield from families.family_curves(found)
    yield from families.remedies(found)
    if found.target == "longitudinal_cracking":
        ours = found.frame("from results.family_error", "and grouped_by = 'age'").set_index("age_years")[
            "rmse"
        ]
        rows = {"Age (years)": [1, 16], "Ours, unseen sites": ours.reindex([1, 16]).to_numpy(),
                "Published, Texas": ["under 5", "nearly 40"]}  # fmt: skip
        yield Table("Beside the paper", style.with_unit("RMSE", found.unit), pd.DataFrame(rows), wide=False)


def _workbench(found: Target, published: float) -> Iterator[Block]:
    yield from models.scores(found, None if pd.isna(published) else published)
    yield from models.errors(found)
    yield from models.importance(found)
    yield from models.tuning(found)


def _against_paper(found: Target, rows: pd.DataFrame) -> Iterator[Block]:
    """`rows` has a model, and its r2 and mae under each of _SIDES."""
    ours = rows[rows["model"] == found.best]
    if len(ours):
        scores = {"sites": ours["r2_sites"].iloc[0], "rows": ours["r2_rows"].iloc[0]}
        tiles = [
            Tile(f"{r2:.2f}", f"R² on {_SIDES[side]}: {model_name(found.best)}")
            for side, r2 in scores.items()
            if pd.notna(r2)
        ]
        if pd.notna(published := rows["r2_paper"].max()):
            tiles.append(Tile(f"{published:.2f}", "Best R² published"))
        baseline = found.scores[found.scores["model"].isin(BASELINES)].iloc[0]
        tiles.append(Tile(f"{baseline['r2']:.2f}", f"R² of the baseline: {model_name(baseline['model'])}"))
        yield Tiles(tiles)
    scored = {"r2": "R²", "mae": style.with_unit("MAE", found.unit)}
    headers = {
        f"{key}_{side}": f"{name}, {words}" for key, name in scored.items() for side, words in _SIDES.items()
    }
    decimals = dict.fromkeys(headers, 3) | dict.fromkeys(
        rows.filter(like="mae_"), 2 + int(rows["mae_sites"].min() < 1)
    )
    table = (
        rows.assign(Model=rows["model"].map(model_name))
        .round(decimals)[["Model", *headers]]
        .rename(columns=headers)
    )
    yield Table("Ours beside the published scores", "MAE is the mean absolute error.", table)


def _initiation(found: Target) -> Iterator[Chart]:
    rows = found.source.frame(
        """select base_material as name, subgrade_material || ' subgrade' as "group",
            lower_quartile_years as low, median_years as middle, upper_quartile_years as high
        from results.cracking_initiation where run_id = $run and cracked >= 5
        qualify row_number() over (order by cracked desc, name) <= 14
        order by subgrade_material, middle desc""",
        run=found.run_id,
    )
    if len(rows):
        figure = style.dot_plot(rows, axis("Age", "years", rangemode="tozero"), 378)
        caption = "Medians and quartiles of the periods that cracked, for the commonest materials."
        yield found.chart("materials", "Age at first cracking, by base material", caption, *figure)


def _material_gain(found: Target) -> Iterator[Chart]:
    rows = found.frame("from results.cracking_material_gain", "order by validation desc, model")
    if len(rows):
        labels = {"group": rows["validation"].map(models.VALIDATIONS), "name": rows["model"].map(model_name)}
        x = axis("Fall in RMSE", "%", rangemode="tozero", zeroline=True, zerolinecolor=style.GREY)
        figure = style.dot_plot(rows.assign(middle=rows["rmse_gain_pct"], **labels), x, 378)
        caption = "From knowing the base and subgrade materials. The paper reports 15 to 20%."
        yield found.chart("materials", "Gain from the materials", caption, *figure)


def _intervals(found: Target) -> Iterator[Chart]:
    rows = found.source.frame("from results.roughness_interval where run_id = $run", run=found.run_id)
    figures = (
        ("coverage", "Coverage of each interval", axis("Coverage", "%"),
         "The number after a method is the coverage that it promises."),
        ("width", "Width of each interval", axis("Mean width", found.unit, rangemode="tozero"),
         "Narrower is better, as long as the coverage holds."),
        ("grade", "Grey relational grades", axis("Grade", "0 to 1"),
         "The grade weighs coverage against width. The highest is chosen."),
    )  # fmt: skip
    for key, title, x, caption in figures:
        sides = {f"{key}_{side}": words.capitalize() for side, words in _SIDES.items()}
        wide = rows.rename(columns={"interval_model": "name", **sides})
        long = wide.melt("name", list(sides.values()), "group", "middle").dropna()
        long["middle"] *= 100 if key == "coverage" else 1
        if len(long):
            yield found.chart(key, title, caption, *style.dot_plot(long, x, 0))


STUDIES = {
    "cracking": (
        f"Tree ensembles predict wheel-path cracking and the age at which it starts. {_WHY_TWO}",
        _cracking,
    ),
    "roughness": (
        f"Several learners predict IRI, and conformal methods put intervals on it. {_WHY_TWO}",
        _roughness,
    ),
    "deflection": (
        "How the preparation of inputs changes next year's prediction. Scenario 1 takes raw basins, 2 their "
        "indexes, 3 their classes, 4 traffic classes too, and 5 tunes the learners as well.",
        _deflection,
    ),
    "imbalance": (
        "One curve of wear for each family of roads, and how its error depends on the readings behind it.",
        _imbalance,
    ),
}
