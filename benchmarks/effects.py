"""Whether the effects of work are forecast well, and the defaults that a network without records starts from.

python benchmarks/effects.py overlays LTPP_WAREHOUSE
python benchmarks/effects.py controls LTPP_WAREHOUSE
python benchmarks/effects.py worlds
python benchmarks/effects.py refit LTPP_WAREHOUSE

`overlays` forecasts readings after an overlay on asphalt. `controls` forecasts how the treated sections of SPS-3 and
SPS-5 differ from their controls. In both, neither the forecaster nor the effect has seen the site, and no shipped
default is used. `worlds` recovers known effects from simulated records. `refit` rewrites
modeling/effects/defaults.json.
"""

import json
import sys
import tempfile
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pandas as pd
import treated_worlds
from sklearn.isotonic import IsotonicRegression

import pavecast
from modeling.effects import defaults
from modeling.effects.catalogue import CLASSES, Effects, Entry
from modeling.effects.effect import MEDIAN, Kind
from modeling.effects.evidence import QUANTILES, evidence
from modeling.effects.learning import learned
from modeling.effects.response import Response
from modeling.effects.stored import effects_of
from modeling.effects.training import roads_of
from modeling.evaluation.folds import group_folds
from modeling.evaluation.quantiles import PROBABILITIES, place_of
from modeling.forecasting import fitting, marts
from modeling.forecasting.features import FEATURES
from modeling.forecasting.measures import find_measure
from modeling.forecasting.starts import forecasters_of
from modeling.forecasting.subjects import chosen_models
from pavecast.terminal import show

FOLDS = 5
MEASURES = {
    "asphalt": ("iri", "rutting", "cracking"),
    "concrete": ("iri", "faulting", "cracking"),
}
TESTED = ("iri", "rutting", "cracking")
SPANS = {"0-2": (0, 2), "3-8": (3, 8)}
# A treated section is compared with its control's survey of the same visit, within so many days.
SAME_VISIT_DAYS = 30
SPS_SECTIONS = """
select section_id, state_code || substr(shrp_id, 1, 2) as project, is_control, experiment
from core.section where experiment in ('SPS-3', 'SPS-5')"""
SPS_WORK = pd.DataFrame(
    [("SPS-3", "overlay"), ("SPS-3", "skin"), ("SPS-3", "sealing"), ("SPS-5", "overlay")],
    columns=["experiment", "work_class"],
)
WORLD_YEARS = 10


def records(db, name, surface):
    """The measure, its pairs of surveys without work, and its pairs and origins around work."""
    with pavecast.connect(db) as con:
        measure = find_measure(con, name)
    return measure, marts.training_pairs(db, name, [surface], seed=0), *marts.work_records(db, name, seed=0)


def from_scratch(measure, surface, rows, network):
    """The entries of each class but a rebuild, from priors that owe nothing to LTPP."""
    half_new = Response(
        fresh=network.best,
        removed=0.7,
        carried=0.3,
        ageing=(0.7 * network.rate,) * 3,
        thick_smooths=0.3,
        thick_lasts=0.3,
        usual_rate=network.rate,
        may_worsen=surface == "concrete" and not measure.same_on_every_surface,
    )
    for work_class in (name for name in CLASSES if name != "rebuild"):
        prior = half_new if work_class == "overlay" else defaults.no_effect(network)
        yield from learned(
            Entry(surface, work_class, prior, "none"), rows[rows["work_class"] == work_class], network
        )


def refit(db):
    lines = []
    for surface, names in MEASURES.items():
        for name in names:
            measure, untouched, pairs, origins = records(db, name, surface)
            forecaster = fitting.fit(untouched, measure, surface, seed=0)
            network = roads_of(origins, forecaster).network
            fields = {"network": asdict(network)}
            for entry in from_scratch(
                measure, surface, evidence(pairs, origins, {surface: forecaster}, 0), network
            ):
                if entry.count and not entry.name:
                    # LTPP's years are not those of the network that starts from this.
                    response = replace(entry.response, drift=0.0)
                    fields[entry.work_class] = asdict(
                        response if response.trust else defaults.no_effect(network)
                    )
            lines += [f' "{name} on {surface}": {{\n' + ",\n".join(map(as_line, fields.items())) + "\n }"]
    Path(str(defaults.FITTED)).write_text("{\n" + ",\n".join(lines) + "\n}\n")


def as_line(item):
    """Rounded, and without the fields that are as a response has them anyway."""
    key, fields = item
    plain = asdict(Response())
    own = json.dumps({name: value for name, value in fields.items() if value != plain.get(name)})
    return f'  "{key}": {json.dumps(json.loads(own, parse_float=lambda text: round(float(text), 4)))}'


def folds(db, name):
    """For each fold: a forecaster and a network that never saw its sites, and the sites that they did see."""
    measure, untouched, _, origins = records(db, name, "asphalt")
    sites = pavecast.sql("select site_id from core.section", db)["site_id"]
    fold_of = pd.Series(group_folds(sites, FOLDS, seed=0), sites).groupby(level=0).first()
    for fold in range(FOLDS):
        seen = fold_of.index[fold_of != fold]
        forecaster = fitting.fit(untouched[untouched["site_id"].isin(seen)], measure, "asphalt", seed=0)
        yield forecaster, roads_of(origins[origins["site_id"].isin(seen)], forecaster).network, seen


def forecasts(entries, measure, rows):
    """[row, (lower, median, upper)] of readings with the work, by the same `apply` that plans use."""
    found = []
    for _, row in rows.iterrows():
        thickness = None if pd.isna(row["thickness_mm"]) else row["thickness_mm"]
        effect = Effects(measure, entries).of(Kind(row["work"], row["work_class"], thickness), "asphalt")
        # As of the year in which the work was done.
        response = replace(
            effect.response, fresh=effect.response.fresh - effect.response.drift * row["years_ago"]
        )
        # Any curve serves that passes through the forecasts at the start and at this survey.
        years = np.arange(int(row["years"]) + 2)
        lag = (row["without"] - row["start"]) * (years / max(row["years"], 1e-6) - 1)
        without = (row[QUANTILES].to_numpy(float)[:, None] + lag)[:, :, None].astype(np.float32)
        wear = replace(effect, response=response).apply(without)[:, :, 0]
        found.append([np.interp(row["years"], years, wear[place_of(p)]) for p in (0.05, 0.5, 0.95)])
    return measure.value(np.array(found))


def split(rows, seen):
    """The evidence to learn from, and the real surveys of the other sites."""
    return rows[rows["site_id"].isin(seen)], rows[~rows["site_id"].isin(seen) & rows["real"]].copy()


def tested_overlays(db, name):
    measure, _, pairs, origins = records(db, name, "asphalt")
    for forecaster, network, seen in folds(db, name):
        rows = evidence(pairs, origins, {"asphalt": forecaster}, seed=0)
        train, test = split(rows[rows["work_class"] == "overlay"], seen)
        entries = list(from_scratch(measure, "asphalt", train, network))
        test[["lower", "value", "upper"]] = forecasts(entries, measure, test)
        undated = list(from_scratch(measure, "asphalt", train.assign(years_ago=0), network))
        test["undated"] = forecasts(undated, measure, test.assign(years_ago=0))[:, 1]
        yield test.assign(family=family_curve(train, test))


def family_curve(train, test):
    """A fixed reset and the curve from it: the median reading at each age of an overlay, made to rise."""
    overlays = train[train["real"]]
    by_age = overlays.groupby(overlays["years_after"] // 1).agg(
        age=("years_after", "median"), reading=("target_value", "median"), rows=("piece", "size")
    )
    curve = IsotonicRegression(out_of_bounds="clip").fit(by_age["age"], by_age["reading"], by_age["rows"])
    return curve.predict(test["years_after"])


def overlays(db):
    scores = []
    for name in TESTED:
        tested = pd.concat(tested_overlays(db, name))
        for span, (first, last) in SPANS.items():
            rows = tested[tested["years_after"].between(first, last)]
            actual = rows["target_value"]
            errors = rows[["value", "family", "undated"]].sub(actual, axis=0).abs().mean()
            scores.append(
                {
                    "measure": name,
                    "years": span,
                    "surveys": len(rows),
                    "sites": rows["site_id"].nunique(),
                    "mae": errors["value"],
                    "reset_and_family_mae": errors["family"],
                    "lower_by": 1 - errors["value"] / errors["family"],
                    "lower_by_without_year": 1 - errors["undated"] / errors["family"],
                    "coverage_90": actual.between(rows["lower"] - 1e-4, rows["upper"] + 1e-4).mean(),
                    "width_90": (rows["upper"] - rows["lower"]).mean(),
                }
            )
    show(pd.DataFrame(scores).round(3))


def controls(db):
    """The treated section's reading less its control's, at the same visit. A control counts until it is resurfaced."""
    sections = pavecast.sql(SPS_SECTIONS, db)
    treated, untreated = sections[~sections["is_control"]], sections[sections["is_control"]]
    compared = []
    for name in TESTED:
        measure, _, pairs, origins = records(db, name, "asphalt")
        # A project's own work is the first on record of the classes that it tests.
        tested = pairs.merge(treated).merge(SPS_WORK)
        first = tested.groupby("section_id")["work_date"].min().reset_index()
        visits = control_visits(db, name, untreated)
        for forecaster, network, seen in folds(db, name):
            train, test = split(evidence(pairs, origins, {"asphalt": forecaster}, seed=0), seen)
            both = test.merge(first).merge(treated).merge(visits, on="project", suffixes=("", "_control"))
            both = both[
                ((both["target_date"] - both["target_date_control"]).abs().dt.days <= SAME_VISIT_DAYS)
                & (both["origin_date_control"] < both["work_date"])
            ]
            both = both.sort_values("origin_date_control").drop_duplicates(
                ["piece", "target_date"], keep="last"
            )
            if both.empty:
                continue
            control = both.filter(regex="_control$").rename(
                columns=lambda column: column.removesuffix("_control")
            )
            entries = list(from_scratch(measure, "asphalt", train, network))
            forecast = forecasts(entries, measure, both)[:, 1] - forecaster.predict(control)[:, MEDIAN]
            observed = both["target_value"] - control["target_value"]
            compared.append(both.assign(measure=name, forecast=forecast, observed=observed))
    rows = pd.concat(compared, ignore_index=True).query("years_after <= 8")
    rows["work"] = rows["work"].where(rows["work_class"] != "overlay", "Overlay")
    by_project = rows.groupby(["measure", "experiment", "work", "project"])[["forecast", "observed"]].mean()
    table = by_project.groupby(["measure", "experiment", "work"]).agg(
        projects=("observed", "size"),
        forecast=("forecast", "mean"),
        observed=("observed", "mean"),
        standard_error=("observed", "sem"),
    )
    show(table[table["projects"] > 1].reset_index().round(2))


def control_visits(db, name, untreated):
    """Each survey of a control with its later ones, as long as it got nothing heavier than patches."""
    inputs = ", ".join(f"origin.{feature}::double as {feature}" for feature in FEATURES)
    query = f"""
        select origin.section_id, origin_date, surface, surface_type, {inputs}, later.survey_date as target_date,
            later.value as target_value, (target_date - origin_date) / 365.25 as horizon_years
        from mart.origin as origin
        inner join core.survey as later using (section_id, measure)
        anti join mart.repair as repair
            on origin.section_id = repair.section_id and repair.work_class != 'patching'
                and repair.treatment_date > origin_date and repair.treatment_date <= later.survey_date
        where origin.measure = '{name}' and surface = 'asphalt' and later.survey_date > origin_date"""
    with marts.Batches(db, [name], untreated["section_id"]).open(untreated["section_id"]) as batch:
        rows = batch.frame(query).merge(untreated[["section_id", "project"]])
    return rows.add_suffix("_control").rename(columns={"project_control": "project"})


def worlds():
    rows = []
    for name, world in treated_worlds.WORLDS.items():
        measure = "cracking" if world.surveys_cracking else "iri"
        with tempfile.TemporaryDirectory() as folder:
            network = treated_worlds.build(world, Path(folder))
            pavecast.train(measure, network.db)
            rows += [{"world": name} | row for row in recovered(network, measure)]
    show(pd.DataFrame(rows).round(2))


def recovered(network, name):
    """Each treatment is done next year on every road that the agency would consider for it."""
    with pavecast.connect(network.db) as con:
        effects, forecaster = effects_of(con, name), forecasters_of(chosen_models(con, name))["asphalt"]
    batches = marts.Batches(network.db, [name])
    with batches.open(batches.parts[0], with_states=True) as batch:
        starts = batch.starts([name])

    def truth(work, sections):
        future = network.carry_out(work, WORLD_YEARS)
        return future.pivot(index="year", columns="section_id", values=name)[sections].to_numpy()

    for treatment, (least, most, _) in treated_worlds.HABITS.items():
        chosen = starts[starts["iri"].between(least, most)]
        curves, sections = forecaster.curves(chosen, PROBABILITIES), chosen["section_id"]
        years = (np.full(len(chosen), year + 1) for year in range(WORLD_YEARS))
        without = np.stack([curves.at(np.arange(len(chosen)), ahead).T for ahead in years], axis=1)
        effect = effects.of(Kind(treatment, treated_worlds.TREATMENTS[treatment].work_class), "asphalt")
        treated = effects.measure.value(effect.apply(effects.measure.wear(without).astype(np.float32)))
        work = pd.DataFrame({"section_id": sections, "year": network.last_year + 1, "treatment": treatment})
        real = truth(work, sections)
        true_gain = (truth(None, sections) - real).mean(axis=1)
        gain = np.trapezoid(without - treated, PROBABILITIES, axis=0).mean(axis=1)
        lower, upper = treated[place_of(0.05)] - 1e-4, treated[place_of(0.95)] + 1e-4
        yield {
            "treatment": treatment,
            "records": effect.count,
            "first_gain": gain[0],
            "true_first_gain": true_gain[0],
            "mean_gain": gain.mean(),
            "true_mean_gain": true_gain.mean(),
            "coverage_90": np.mean((lower <= real) & (real <= upper)),
        }


if __name__ == "__main__":
    {"overlays": overlays, "controls": controls, "worlds": worlds, "refit": refit}[sys.argv[1]](*sys.argv[2:])
