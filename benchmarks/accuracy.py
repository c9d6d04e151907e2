"""The yardstick: pavecast's forecaster against the roughness paper's recipe and against the last value.

python benchmarks/accuracy.py WAREHOUSE [MEASURE...]

The rows are all pairs of surveys 0.25 to 10 years apart within one asphalt-surfaced construction number,
in five folds by site. The reference is LightGBM on the paper's 35 inputs, with MAPIE's minmax intervals.
"""

import sys
from functools import partial

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor
from mapie.regression import CrossConformalRegressor
from sklearn.model_selection import GroupKFold

import pavecast
from modeling.evaluation.folds import splits
from modeling.evaluation.quantiles import quantile
from modeling.evaluation.scores import score_interval
from modeling.forecasting.fitting import fit
from modeling.forecasting.marts import later_states
from modeling.forecasting.measures import find_measure
from modeling.parallel import each

CRACKS = [
    "gator_crack_a",
    "long_crack_wp_l",
    "long_crack_nwp_l",
    "trans_crack_no",
    "trans_crack_l",
    "trans_crack_seal_l",
]
DISTRESS = [f"{crack}_{severity}" for crack in CRACKS for severity in "lmh"] + [
    "long_crack_nwp_seal_l_l", "long_crack_nwp_seal_l_m", "bleeding", "raveling", "pumping_no", "pumping_l",
    "survey_width", "wp_length_cracked", "trans_crack_l_gt183",
]  # fmt: skip
PAPER = [
    "origin_value", "horizon_years", "structural_number", "esal", "precipitation_mm", "temperature_c",
    "freeze_index", "freeze_thaw_days", *DISTRESS,
]  # fmt: skip
PAIRS = f"""
with distress as (
    select section_id, construction_no, survey_date as origin_date, {", ".join(f"{d} as {d}" for d in DISTRESS)}
    from ltpp.mon_dis_ac_rev join core.ltpp_section using (state_code, shrp_id)
)
select origin.*, {", ".join(DISTRESS)}, later.survey_date as target_date, later.value as target_value,
    (later.survey_date - origin.origin_date) / 365.25 as horizon_years
from mart.origin as origin
asof left join distress using (section_id, construction_no, origin_date)
join core.survey as later using (section_id, measure, construction_no)
where measure = ? and surface = 'asphalt' and horizon_years between 0.25 and 10
order by section_id, origin.origin_date, target_date
"""


def reference(pairs, split):
    """The point and the ends of the 90% interval."""
    train, test = pairs.iloc[split.train], pairs.iloc[split.test]
    trees = LGBMRegressor(n_estimators=72, max_depth=3, learning_rate=0.07662, n_jobs=1, verbose=-1)
    mapie = CrossConformalRegressor(trees, 0.9, method="minmax", cv=GroupKFold(5))
    mapie.fit_conformalize(train[PAPER].astype(float), train["target_value"], groups=train["site_id"])
    parts = [test[PAPER].iloc[start : start + 500].astype(float) for start in range(0, len(test), 500)]
    found = [mapie.predict_interval(part, aggregate_point_predictions=None) for part in parts]
    return np.concatenate([np.column_stack([point, ends[:, :, 0]]) for point, ends in found])


def ours(pairs, measure, split):
    forecaster = fit(pairs.iloc[split.train], measure, "asphalt", seed=0)
    values = forecaster.predict(pairs.iloc[split.test])
    return np.column_stack([quantile(values, probability) for probability in (0.5, 0.05, 0.95)])


def compare(db, name):
    with pavecast.connect(db) as con:
        measure, pairs = find_measure(con, name), con.execute(PAIRS, [name]).df()
        pairs = pairs.merge(con.execute(later_states(name)).df(), on=["section_id", "target_date"])
    folds = splits(pairs)
    tested = pairs.iloc[np.concatenate([fold.test for fold in folds])]
    actual = tested["target_value"].to_numpy()
    rows = {"last value": {"mae": np.abs(tested["origin_value"] - actual).mean()}}
    for model, predict in {
        "reference": partial(reference, pairs),
        "pavecast": partial(ours, pairs, measure),
    }.items():
        point, lower, upper = np.concatenate(each(predict, folds)).T
        interval = score_interval(actual, lower, upper, 0.9).set_index("metric")["value"]
        rows[model] = {"mae": np.abs(point - actual).mean(), **interval}
    table = pd.DataFrame(rows).T
    for score in ("mae", "winkler_90"):
        table[f"{score} / reference"] = table[score] / table[score]["reference"]
    print(
        f"\n{name}: {len(pairs)} pairs, {pairs['site_id'].nunique()} sites\n{table.round(4).to_string(na_rep='')}",
        flush=True,
    )


if __name__ == "__main__":
    for name in sys.argv[2:] or ("iri", "rutting", "cracking"):
        compare(sys.argv[1], name)
