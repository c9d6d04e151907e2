"""The imbalance study: S-curves by family, where they fail, and whether any remedy helps rare families."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from modeling.audit import errors_by, in_shown_units, summaries
from modeling.curves import SCurve, remedies
from modeling.curves.design import FAMILY, ORDERED
from modeling.curves.families import family_of, set_limits
from modeling.curves.remedies import BOOSTED, PLAIN, POOLED
from modeling.curves.scurve import COLUMNS, UNKNOWN
from modeling.runs import Outcome, outcome
from modeling.store import record
from modeling.studies.sampling import sample
from modeling.studies.selection import FLEXIBLE, select
from modeling.workbench.bench import Bench
from modeling.workbench.learners import LEARNERS
from warehouse.attach import Connection, first_row
from warehouse.conversion import unit_of
from warehouse.database import Db, connect
from warehouse.errors import PavecastError
from warehouse.quoting import literal
from warehouse.units import System, check_units

CRACKING = "longitudinal_cracking"
MAX_ROWS, FULL_ROWS = 120_000, 2_000_000
# A remedy meets the target if it lowers the small families' error this much, at no more cost than this.
GAIN_PCT, COST_PCT = 15, 3
HEADLINES = {"results.imbalance_remedy": "true", "results.note": "true"}
AGE_ZERO = (
    "As in the paper, the errors by family and age leave out {:,} readings of age zero (under half a year), "
    "where every curve is at its start. The curves are fitted to them too."
)


def run(
    db: Db = None,
    *,
    measure: str = CRACKING,
    start: float | None = None,
    end: float | None = None,
    limits: Mapping[str, float] | None = None,
    all_pavements: bool = False,
    min_rows: int = 30,
    max_rows: int | None = None,
    seed: int = 0,
    full: bool = False,
    units: System = "metric",
) -> Outcome:
    """Curves run from `start` towards `end`, which are metric whatever the `units` of the tables returned.

    By default they start at 0 for longitudinal cracking, else at a fitted value, and end at the worst of their
    training readings. `limits` changes columns of mart.family_limit. `all_pavements` adds asphalt over concrete.
    """
    check_units(units)
    max_rows = (FULL_ROWS if full else MAX_ROWS) if max_rows is None else max_rows
    with connect(db) as con:
        limits = set_limits(con, limits or {})
        rows, left_out = _read(con, measure, all_pavements, max_rows, seed)
        shown = unit_of(con, measure, units)
        curve = LEARNERS[PLAIN].with_params(**_span(con, measure, start, end, rows), min_rows=min_rows)
    entries = remedies.candidates(curve, full=full)
    settings = {**curve.params, "family_limits": limits, "all_pavements": all_pavements}
    settings |= {"max_rows": max_rows, "full": full}

    with record(db, "study", "imbalance", target=measure, seed=seed, settings=settings) as recorder:
        bench = Bench(recorder, rows, "reading", COLUMNS, seed=seed, label=measure)
        tested = bench.compare(entries).join(bench.rows[["family", "age_years"]], on="row_id")
        tested["age_years"] = np.floor(tested["age_years"] + 0.5)
        scores = remedies.compare(tested, seed, audited=tested["age_years"] > 0)
        scores["meets_target"] = (scores["small_change_pct"] <= -GAIN_PCT) & (
            scores["change_pct"] <= COST_PCT
        )
        best = _best(scores)
        _add(bench, "remedy", scores.assign(exported=scores.index == best).reset_index(names="item"))

        plain = tested[(tested["model"] == PLAIN) & (tested["age_years"] > 0)]
        error = plain["value"] - plain["actual"]
        audited = errors_by(plain.assign(rows=1, error=error, squared=error**2))
        for grouping, table in audited.items():
            labels = {"item": table.get("family"), "detail": table.get("age_years")}
            _add(bench, f"error by {grouping}", table[["rows", "rmse", "bias"]].assign(**labels))

        models = bench.keep([entry for entry in entries if entry.name in (PLAIN, best)])
        _add(bench, "coefficient", _coefficients(models[PLAIN].estimator))
        _add(bench, "family curve", _family_curves(models[best].estimator, bench.rows).assign(detail=best))
        verdicts = _verdicts(scores, best, models[PLAIN].estimator, bench.rows)
        young = len(bench.rows) - len(plain)
        bench.note(*verdicts, *left_out, *([AGE_ZERO.format(young)] if young else []))
    found = outcome(db, recorder.run_id, HEADLINES, units)
    families = in_shown_units(audited["family"], shown)
    audit = {f"families: {title}": table for title, table in summaries(families).items()}
    return replace(found, tables=found.tables | audit)


def _read(
    con: Connection, measure: str, all_pavements: bool, most: int, seed: int
) -> tuple[pd.DataFrame, list[str]]:
    """The rows, and notes on those left out."""
    query = (
        "select section_id, site_id, survey_date as target_date, value as reading, is_flexible, "
        f"{', '.join(COLUMNS)} from mart.family_survey where measure = {literal(measure)}"
    )
    selection = select(con, query, "readings", [] if all_pavements else [FLEXIBLE])
    rows = sample(con, selection.query, most, seed)
    if rows.empty and selection.notes:
        raise PavecastError(" ".join([f"No reading of {measure} is left.", *selection.notes]))
    if rows.empty:
        usable = [name for (name,) in con.sql("select distinct measure from mart.family_survey").fetchall()]
        raise PavecastError(
            f"No reading of {measure} is on an asphalt surface of known age. Load such readings with their "
            f"construction or treatment dates{', or choose --measure from ' if usable else ''}"
            f"{', '.join(sorted(usable))}."
        )
    if not (rows["age_years"] >= 0.5).any():
        raise PavecastError(f"Every reading of {measure} is under half a year old. Load later surveys.")
    # scikit-learn's AdaBoost refuses missing labels.
    rows[FAMILY] = rows[FAMILY].astype("str").fillna(UNKNOWN)
    return rows.assign(family=family_of(rows)), selection.notes


def _span(
    con: Connection, measure: str, start: float | None, end: float | None, rows: pd.DataFrame
) -> dict[str, float | None]:
    """The curve's settings for where it starts and ends."""
    query = (
        "select falls_with_wear, if(falls_with_wear, maximum, minimum) from core.measure where measure = ?"
    )
    falls, best = first_row(con, query, [measure]) or (False, 0.0)
    if measure == CRACKING:
        start = start or 0.0
    first, last = (rows["reading"].mean() if given is None else given for given in (start, end))
    if (start, end) != (None, None) and not 0 < (first - last if falls else last - first) < np.inf:
        raise PavecastError(
            f"{measure} {'falls' if falls else 'rises'} with wear, so its curves cannot run from "
            f"{first:g} to {last:g}. Check start and end."
        )
    return {"start": start, "end": end, "best": best}


def _best(scores: pd.DataFrame) -> str:
    """The remedy that surely helps small families most at a fair cost, else the better unweighted fit."""
    # A boosted model is many curves, which no management system takes.
    curves = scores.drop(BOOSTED)
    helpful = curves[(curves["small_change_upper_pct"] < 0) & (curves["change_pct"] <= COST_PCT)]
    return (helpful["small_rmse"] if len(helpful) else curves["rmse"][[PLAIN, POOLED]]).idxmin()


def _coefficients(curve: SCurve) -> pd.DataFrame:
    """Equations 2 and 3. The references are preventive work, the first group and the commonest zone."""
    *groups, zones, treatments = curve.levels_
    eta0, a0 = curve.beta1_[treatments.index("preventive")], curve.group_effect_.flat[0]
    terms = [
        ("start", None, curve.start_),
        ("end", None, curve.end_),
        ("eta0", None, eta0),
        *(("eta", name, value - eta0) for name, value in zip(treatments, curve.beta1_, strict=True)),
        ("a0", None, a0),
        *(
            ("a", ", ".join(name), a - a0)
            for name, a in zip(product(*groups), curve.group_effect_.flat, strict=True)
        ),
        *(("gamma", name, value) for name, value in zip(zones, curve.zone_effect_, strict=True)),
    ]
    return pd.DataFrame(terms, columns=["item", "detail", "estimate"])


def _family_curves(curve: SCurve, rows: pd.DataFrame) -> pd.DataFrame:
    """Every combination of classes, even those without rows: a management system needs them all."""
    levels = [
        known if name not in ORDERED or rows[name].isin(known).any() else [UNKNOWN]
        for name, known in zip(FAMILY, curve.levels_, strict=True)
    ]
    families = curve.curves(pd.DataFrame(product(*levels), columns=FAMILY))
    names = family_of(families)
    return families.assign(item=names, rows=names.map(rows["family"].value_counts()).fillna(0))


def _verdicts(scores: pd.DataFrame, best: str, curve: SCurve, rows: pd.DataFrame) -> list[str]:
    met = ", ".join(scores.index[scores["meets_target"]]) or "no remedy"
    found = [
        f"The target, {GAIN_PCT}% less error in the smallest quarter of families for at most "
        f"{COST_PCT}% more overall, is met by {met}. The exported curves are those of {best}."
    ]
    beta1 = pd.Series(curve.beta1_, curve.levels_[-1]).filter(rows["treatment_class"].unique())
    for _, tied in beta1.sort_index().groupby(beta1):
        if len(tied) > 1:
            found.append(
                f"The paper's curve gives one beta1 to {', '.join(tied.index)}: their rows are too few, or "
                "contradict the order of the treatments."
            )
    return found


def _add(bench: Bench, topic: str, table: pd.DataFrame) -> None:
    """Each column but `item` and `detail` is a quantity. Words go into `note`, and figures into `value`."""
    labels = table.filter(["item", "detail"]).astype("str")
    for quantity, column in table.drop(columns=labels.columns).items():
        content = (
            {"value": column.astype(float)} if pd.api.types.is_numeric_dtype(column) else {"note": column}
        )
        bench.add("finding", labels.assign(**content), topic=topic, quantity=quantity)
