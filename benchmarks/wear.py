"""Whether forecasts with no work wear as roads do, whatever the agency's habits of repair.

python benchmarks/wear.py worlds
python benchmarks/wear.py habits WAREHOUSE
python benchmarks/wear.py scores WAREHOUSE

`worlds` forecasts simulated networks whose futures are known. `habits` ends each record of asphalt IRI once the road
has roughened, as a keener agency would, and fits again. `scores` reads the chosen runs' held-out pairs.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import worlds
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer

import pavecast
from modeling.evaluation.quantiles import PROBABILITIES, quantile
from modeling.forecasting import marts
from modeling.forecasting.fitting import fit
from modeling.forecasting.measures import find_measure
from modeling.parallel import each
from pavecast.terminal import show

POOR_IRI = 170.5 / 63.36
# The keener agencies repair a road once its IRI has risen by this much since its last work, in m/km.
KEENER_TRIGGERS = (0.4, 0.2)
SIGNS_OF_WEAR = ["origin_value", "change_since_first", "last_step", "trend", "iri", "rutting", "cracking"]


def iri_pairs(db):
    with pavecast.connect(db) as con:
        return find_measure(con, "iri"), marts.training_pairs(db, "iri", ["asphalt"], seed=0)


def ahead(forecaster, origins, years):
    return forecaster.curves(origins, PROBABILITIES).at(np.arange(len(origins)), np.full(len(origins), years))


def records_of(world):
    with tempfile.TemporaryDirectory() as folder:
        db, future = worlds.build(world, Path(folder))
        measure, pairs = iri_pairs(db)
        batches = marts.Batches(db, ["iri"])
        with batches.open(batches.parts[0], with_states=True) as batch:
            return measure, pairs, batch.starts(["iri"]), future


def tenth_year(records):
    measure, pairs, starts, future = records
    values = ahead(fit(pairs, measure, "asphalt", seed=0), starts, 10)
    truth = future.query("years == 10").set_index("section_id")["reading"][starts["section_id"]].to_numpy()
    return {
        "poor": np.mean([1 - np.interp(POOR_IRI, row, PROBABILITIES, left=0, right=1) for row in values]),
        "truly_poor": np.mean(truth > POOR_IRI),
        "above_median": np.mean(truth > quantile(values, 0.5)),
        "coverage_90": np.mean((quantile(values, 0.05) <= truth) & (truth <= quantile(values, 0.95))),
        "width_90": np.mean(quantile(values, 0.95) - quantile(values, 0.05)),
    }


def simulated_worlds():
    chosen = worlds.TUNED_ON | worlds.NOT_TUNED_ON
    table = pd.DataFrame(each(tenth_year, map(records_of, chosen.values()))).assign(world=list(chosen))
    show(table.assign(tuned_on=table["world"].isin(list(worlds.TUNED_ON))))


def habits(db):
    measure, pairs = iri_pairs(db)
    rises = pavecast.sql(
        """select section_id, survey_date as target_date, max(rise) over (
            partition by section_id, construction_no order by survey_date
            rows between unbounded preceding and 1 preceding
        ) as earlier_rise
        from (
            select *, value - first(value) over (partition by section_id, construction_no order by survey_date) as rise
            from core.survey where measure = 'iri'
        )""",
        db,
    )
    earlier_rise = pairs.merge(rises, "left")["earlier_rise"].to_numpy()
    origins = pairs.drop_duplicates(["section_id", "origin_date"])

    def forecast(trigger):
        kept = pairs[earlier_rise <= trigger]
        forecaster, reading = fit(kept, measure, "asphalt", seed=0), origins["origin_value"].mean()
        fifth, tenth = (quantile(ahead(forecaster, origins, years), 0.5).mean() for years in (5, 10))
        return trigger, len(kept), tenth - reading, (tenth - fifth) / (fifth - reading)

    columns = ["repaired_after_a_rise_of", "pairs", "ten_year_rise", "years_6_10_over_1_5"]
    table = pd.DataFrame(each(forecast, (np.inf, *KEENER_TRIGGERS)), columns=columns)
    show(table.assign(moved_by=table["ten_year_rise"] / table["ten_year_rise"][0] - 1))


def survival_weights(db, measure, pairs):
    """How much less likely each pair was to stay unrepaired than a usual road, given its surveys on the way."""
    surveys = pavecast.sql(
        f"""select section_id, origin_date, ln(lead(origin_date) over history - origin_date) as gap,
            lead(construction_no) over history = construction_no as lasted, {", ".join(SIGNS_OF_WEAR)}
        from mart.origin where measure = '{measure}'
        window history as (partition by section_id order by origin_date) order by section_id, origin_date""",
        db,
    )
    followed = surveys["gap"].notna()

    def log_chance(columns):
        inputs = surveys[columns].astype(float).dropna(axis=1, how="all")
        model = make_pipeline(QuantileTransformer(), SimpleImputer(add_indicator=True), LogisticRegression())
        return model.fit(inputs[followed], surveys["lasted"][followed].astype(bool)).predict_log_proba(
            inputs
        )[:, 1]

    surprise = log_chance(["gap"]) - log_chance(["gap", *SIGNS_OF_WEAR])
    before = pd.Series(surprise.cumsum() - surprise, pd.MultiIndex.from_frame(surveys.iloc[:, :2]))
    start, end = (
        before[pd.MultiIndex.from_frame(pairs[["section_id", date]])]
        for date in ("origin_date", "target_date")
    )
    weights = pd.Series(np.exp(end.to_numpy() - start.to_numpy()), pairs.index)
    # Each horizon keeps its share, and no pair counts for more than 20 usual ones.
    return (weights / weights.groupby(pairs["years"].round()).transform("mean")).clip(upper=20)


def scores(db):
    pairs = pavecast.sql(
        """select target, section_id, origin_date, target_date, (target_date - origin_date) / 365.25 as years,
            abs(value - actual) as mae, abs(origin_value - actual) as last_value_mae, actual > value as above_median,
            actual between lower and upper as coverage_90, upper - lower as width_90,
            upper - lower + 20 * greatest(lower - actual, actual - upper, 0) as interval_score
        from results.prediction semi join results.chosen_run using (run_id)
        join results.prediction_interval using (run_id, target, model, validation, row_id)
        where validation = 'sites' and level = 0.9 and coalesce(surface_type, 'asphalt') = 'asphalt'""",
        db,
    )
    table = {}
    for measure, own in pairs.groupby("target"):
        errors, long = own.loc[:, "mae":].astype(float), own["years"] > 5
        table[measure, "up to 3"] = errors[own["years"] <= 3].mean()
        if not long.any():
            continue
        weights = survival_weights(db, measure, own[long])
        table[measure, "over 5"] = errors[long].mean()
        table[measure, "over 5, weighted"] = errors[long].mul(weights, axis=0).sum() / weights.sum()
    if table:
        print("Asphalt, on unseen sites")
        show(pd.DataFrame(table).T.rename_axis(["measure", "years"]).reset_index())
    print("\nMean absolute error at the next survey")
    next_survey = """
        pivot (
            select target, validation, model, value from results.metric semi join results.chosen_run using (run_id)
            where slice = 'survey=next' and metric = 'mae'
        ) on model in ('lightgbm', 'last_value', 'median_of_three', 'family_curve') using first(value)
        order by target, validation desc"""
    show(pavecast.sql(next_survey, db))


if __name__ == "__main__":
    {"worlds": simulated_worlds, "habits": habits, "scores": scores}[sys.argv[1]](*sys.argv[2:])
