"""The roughness study: the next IRI from ten tuned learners, and twelve kinds of interval around it."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from modeling.runs import Outcome, outcome
from modeling.store import record
from modeling.studies.roughness.learners import TEN, learners
from modeling.studies.sampling import sample_sections
from modeling.studies.selection import FLEXIBLE, Rule, select
from modeling.workbench.bench import Bench, Fold
from modeling.workbench.candidates import Candidate, describe
from modeling.workbench.dataset import fetch_from
from modeling.workbench.intervals import METHODS, check_intervals, choose_intervals, intervals
from modeling.workbench.learners import LEARNERS
from modeling.workbench.regression import regress
from warehouse.attach import Connection
from warehouse.database import Db, connect
from warehouse.units import System, check_units

IN_STATES = Rule("is_in_states", "in the 50 states", "--all-roads")
INTERCITY = Rule("is_intercity", "on intercity (rural) roads", "--all-roads")
PAIRS = "select *, initial_iri as origin_value from mart.roughness_pair"
_BY_SEVERITY = ("fatigue_{}_m2", "wheel_path_longitudinal_{}_m", "other_longitudinal_{}_m",
                "transverse_{}_count", "transverse_{}_m", "sealed_transverse_{}_m")  # fmt: skip
FEATURES = (
    "initial_iri",
    "duration_days",
    "structural_number",
    "cumulative_esal",
    *(name.format(severity) for name in _BY_SEVERITY for severity in ("low", "moderate", "high")),
    "sealed_other_longitudinal_low_m",
    "sealed_other_longitudinal_moderate_m",
    "bleeding_m2",
    "ravelling_m2",
    "pumping_count",
    "pumping_m",
    "survey_width_m",
    "wheel_path_cracked_m",
    "long_transverse_m",
    "precipitation_mm",
    "temperature_c",
    "freeze_index",
    "freeze_thaw_days",
)
# Without `full` or `all_pairs`. All of LTPP has fewer sections.
MAX_ROWS = 3_000
HEADLINES = {
    "results.roughness_performance": "metric in ('r2', 'mae')",
    "results.roughness_interval": "true",
    "results.roughness_shap": "rank <= 5",
    "results.roughness_width": "feature in (select feature from results.roughness_width "
    "where run_id = $1 and validation = 'sites' and p_value_by_site < 0.05)",
    "results.note": "true",
}
# The model that is, in each fold, whichever learner did best on that fold's training rows.
BEST = "best"


def run(
    db: Db = None,
    *,
    all_pairs: bool = False,
    all_pavements: bool = False,
    all_roads: bool = False,
    allow_gaps: bool = False,
    features: Sequence[str] = FEATURES,
    models: Sequence[Candidate] | None = None,
    levels: Sequence[float] = (0.8, 0.9, 0.95),
    validations: Sequence[str] = ("sites", "rows"),
    folds: int = 5,
    max_rows: int | None = None,
    full: bool = False,
    seed: int = 0,
    units: System = "metric",
) -> Outcome:
    """`models` replaces `learners(full)`. Five folds give the paper's 80/20 split.

    The paper's rows are flexible pavement on intercity roads in the states, with every input. `all_pavements`,
    `all_roads` and `allow_gaps` each lift a part of that.
    """
    check_units(units)
    check_intervals(list(METHODS), levels)
    notes = [
        f"{name} is left out, as it is not installed."
        for name in TEN
        if not (models or LEARNERS[name].installed())
    ]
    max_rows = MAX_ROWS if max_rows is None and not (full or all_pairs) else max_rows
    rows, left_out = _read(db, all_pairs, seed, all_pavements, all_roads, () if allow_gaps else features)
    rows = sample_sections(rows, max_rows, seed)
    models = models or learners(full)
    settings = {"all_pairs": all_pairs, "features": features, "levels": levels, "validation": validations}
    settings |= {"all_pavements": all_pavements, "all_roads": all_roads, "allow_gaps": allow_gaps}
    settings |= {"folds": folds, "max_rows": max_rows, "full": full, **describe(models)}
    with record(db, "study", "roughness", target="iri", seed=seed, settings=settings) as recorder:
        bench = Bench(recorder, rows, "iri", features, validations=validations, folds=folds, seed=seed)
        bench.report_gaps()
        bench.add("finding", _statistics(bench.rows[[*features, "iri"]]), topic="statistics")
        bench.compare(models)
        kept = bench.keep(models)
        winner = bench.best()
        for name, model in kept.items():
            bench.explain(name, model, shap=name in (winner, "lightgbm"))
        notes.append(f"{winner} is the best learner on the inner folds of all rows.")
        bench.adopt_best(BEST)
        for validation in bench.validations:
            _intervals(bench, [fold for fold in bench.folds if fold.validation == validation], levels)
        bench.note(*notes, *left_out)

    return outcome(db, recorder.run_id, HEADLINES, units)


def pairs(db: Db = None, all_pairs: bool = False, seed: int = 0, allow_gaps: bool = False) -> pd.DataFrame:
    """The study's rows of mart.roughness_pair."""
    return _read(db, all_pairs, seed, False, False, () if allow_gaps else FEATURES)[0]


def _read(
    db: Db, all_pairs: bool, seed: int, all_pavements: bool, all_roads: bool, complete: Sequence[str]
) -> tuple[pd.DataFrame, list[str]]:
    """The rows, and notes on those left out."""
    rules = [*([] if all_pavements else [FLEXIBLE]), *([] if all_roads else [IN_STATES, INTERCITY])]
    with connect(db) as con:
        selection = select(con, PAIRS, "pairs of surveys", rules, complete)
        return draw_pairs(con, selection.query, all_pairs, seed), selection.notes


def draw_pairs(con: Connection, query: str, all_pairs: bool, seed: int) -> pd.DataFrame:
    """One of the query's pairs for each section: one with a distress survey, if it has any."""
    draw = "distress_date is null, md5(concat_ws(' ', $2, section_id, origin_date, target_date))"
    return fetch_from(
        con,
        f"from ({query}) qualify $1 or row_number() over (partition by section_id order by {draw}) = 1",
        [all_pairs, seed],
    )


def _statistics(columns: pd.DataFrame) -> pd.DataFrame:
    """The paper's Table 1."""
    found = columns.select_dtypes("number").astype(float).agg(["count", "min", "max", "mean", "std"])
    return found.stack().rename_axis(["quantity", "item"]).reset_index(name="value")


def _intervals(bench: Bench, folds: list[Fold], levels: Sequence[float]) -> None:
    """Test every method and level, and the one that each fold picks without seeing its test rows."""
    validation = folds[0].validation
    jobs = [bench.tuned_job(BEST, fold)._replace(test=fold.test) for fold in folds]
    graded = bench.each(
        partial(choose_intervals, methods=list(METHODS), levels=levels),
        jobs,
        f"choosing intervals under {validation}",
    )
    bounds = bench.each(
        partial(intervals, methods=list(METHODS), levels=levels), jobs, f"intervals under {validation}"
    )
    bench.record_intervals(BEST, validation, pd.concat(bounds))

    picks = [grades.idxmax() for grades in graded]
    grades = pd.concat(graded, axis=1).mean(axis=1)
    chosen = pd.concat(_of(part, *pick) for part, pick in zip(bounds, picks, strict=True))
    inside = bench.rows["iri"][chosen.index].between(chosen["lower"], chosen["upper"])
    figures = [(f"{m}/{100 * level:g}", "grey_grade", grade) for (m, level), grade in grades.items()]
    figures += [
        (f"{m}/{100 * level:g}", "folds_chosen", picks.count((m, level))) for m, level in grades.index
    ]
    figures += [
        ("chosen", "coverage", inside.mean()),
        ("chosen", "width", (chosen["upper"] - chosen["lower"]).mean()),
    ]
    bench.add(
        "finding",
        pd.DataFrame(figures, columns=["item", "quantity", "value"]),
        topic="interval choice",
        detail=validation,
    )

    # Within a fold the naive and jackknife widths are constant, which leaves nothing to explain.
    method, level = grades[["jackknife+", "minmax"]].idxmax()
    tested = pd.concat(_of(part, method, level).assign(fold=number) for number, part in enumerate(bounds))
    rows = bench.rows.loc[tested.index]
    terms = regress(rows[bench.features], tested["upper"] - tested["lower"], tested["fold"], rows["site_id"])
    terms = terms.stack().rename_axis(["item", "quantity"]).reset_index(name="value")
    bench.add("finding", terms, topic="width regression", detail=validation, note=f"{method}/{100 * level:g}")


def _of(bounds: pd.DataFrame, method: str, level: float) -> pd.DataFrame:
    return bounds[(bounds["method"] == method) & (bounds["level"] == level)]
