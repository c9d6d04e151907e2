"""The roughness study: the next IRI from ten tuned learners, and twelve kinds of interval around it."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from modeling.runs import Outcome, outcome
from modeling.store import record
from modeling.studies.sampling import sample_sections
from modeling.workbench.bench import Bench, Fold
from modeling.workbench.candidates import Candidate, describe
from modeling.workbench.dataset import fetch
from modeling.workbench.intervals import METHODS, check_intervals, choose_intervals, intervals
from modeling.workbench.learners import LEARNERS
from modeling.workbench.regression import regress
from modeling.workbench.tuning import Search
from warehouse.database import Db

TEN = ("linear", "knn", "mlp", "decision_tree", "random_forest", "adaboost", "gradient_boosting", "lightgbm",
       "xgboost", "catboost")  # fmt: skip
_BY_SEVERITY = ("fatigue_{}_m2", "wheel_path_longitudinal_{}_m", "other_longitudinal_{}_m",
                "transverse_{}_count", "transverse_{}_m", "sealed_transverse_{}_m")  # fmt: skip
FEATURES = (
    "initial_iri",
    "duration_days",
    "structural_number",
    "esal",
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
    features: Sequence[str] = FEATURES,
    models: Sequence[Candidate] | None = None,
    levels: Sequence[float] = (0.8, 0.9, 0.95),
    validations: Sequence[str] = ("sites", "rows"),
    folds: int = 5,
    max_rows: int | None = None,
    full: bool = False,
    seed: int = 0,
) -> Outcome:
    """`models` replaces `learners(full)`. Five folds give the paper's 80/20 split."""
    check_intervals(list(METHODS), levels)
    notes = [
        f"{name} is left out, as it is not installed."
        for name in TEN
        if not (models or LEARNERS[name].installed())
    ]
    max_rows = MAX_ROWS if max_rows is None and not (full or all_pairs) else max_rows
    rows, models = sample_sections(pairs(db, all_pairs, seed), max_rows, seed), models or learners(full)
    settings = {"all_pairs": all_pairs, "features": features, "levels": levels, "validation": validations}
    settings |= {"folds": folds, "max_rows": max_rows, "full": full, **describe(models)}
    with record(db, "study", "roughness", target="iri", seed=seed, settings=settings) as recorder:
        bench = Bench(recorder, rows, "iri", features, validations=validations, folds=folds, seed=seed)
        bench.report_gaps()
        bench.compare(models)
        kept = bench.keep(models)
        winner = bench.best()
        for name, model in kept.items():
            bench.explain(name, model, shap=name in (winner, "lightgbm"))
        notes.append(f"{winner} is the best learner on the inner folds of all rows.")
        bench.adopt_best(BEST)
        for validation in bench.validations:
            _intervals(bench, [fold for fold in bench.folds if fold.validation == validation], levels)
        bench.note(*notes)

    return outcome(db, recorder.run_id, HEADLINES)


def pairs(db: Db = None, all_pairs: bool = False, seed: int = 0) -> pd.DataFrame:
    """The study's rows of mart.roughness_pair. A section's draw is among its pairs with distress, if any."""
    draw = "distress_date is null, md5(concat_ws(' ', $2, section_id, origin_date, target_date))"
    return fetch(
        "select *, initial_iri as origin_value from mart.roughness_pair "
        f"qualify $1 or row_number() over (partition by section_id order by {draw}) = 1",
        [all_pairs, seed],
        db,
    )


def learners(full: bool = False) -> list[Candidate]:
    """The paper's ten, under Optuna's TPE. It gives five folds but no count of trials."""
    search = Search("tpe", 100, 5) if full else Search("tpe", 7, 3)
    return [Candidate(name, LEARNERS[name], [search]) for name in TEN if LEARNERS[name].installed()]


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
