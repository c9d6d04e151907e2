"""What models produced. The tables are long, so a new learner or metric needs no migration."""

import sqlalchemy as sa

from warehouse.tables.declare import Column, column, count, day, flag, integer, moment, number, table, text
from warehouse.units import BY_MEASURE


def run_id() -> Column:
    return text("run_id", "The run")


def target() -> Column:
    return text("target", "Measure or column predicted")


def model() -> Column:
    return text("model", "Model or baseline")


def validation() -> Column:
    return text("validation", "sites, future, sections or rows; forecast for rows that have no outcome yet")


def scope() -> list[Column]:
    return [run_id(), target(), model(), validation()]


def row_id() -> Column:
    return count("row_id", "Row within the run, target and validation")


def fold() -> Column:
    return integer("fold", "Fold, counted from 0")


def section_id() -> Column:
    return text("section_id", "The section")


def surface_type() -> Column:
    return text("surface_type", "asphalt, jointed, continuous, or concrete where its kind is not known")


def horizon() -> Column:
    return number("horizon_years", "Horizon up to which the model's intervals were calibrated", "years")


table(
    "results.run",
    "Each training, forecast, experiment or study",
    [run_id()],
    [
        text("name", "Name of the run: the measure, the study, or the user's own"),
        text(
            "kind", "train, forecast, what-if, plan, explain, experiment, study, or outlook for a part of it"
        ),
        target(),
        text("parent_run_id", "For a forecast, the newest of the runs that trained its models"),
        text("settings", "Settings, as JSON"),
        count("seed", "Seed of every random draw"),
        text("versions", "Library versions, as JSON"),
        text("input_hash", "Hash of the input rows"),
        count("input_rows", "Number of input rows"),
        moment("started_at", "When, in UTC"),
        number("seconds", "Time taken", "s"),
        flag("simulated", "Whether the warehouse held simulated data"),
        moment("chosen_at", "When the user chose this run for forecasts; the latest choice holds"),
        text("surface", "For a training, the one surface that it was limited to, if any"),
        flag("at_dates", "For a forecast, whether it was of chosen sections and dates"),
        text("record_hash", "For a run that used stored models, core.record_hash when it started"),
        text("model_hash", "If those were the chosen models, their hash in results.outlook_run"),
    ],
)

table(
    "results.model",
    "Fitted models, in formats that run no code when loaded",
    [run_id(), target(), model(), text("surface", "For a forecaster, the surface that it serves")],
    [
        text("format", "Format of the content"),
        column("content", sa.LargeBinary, "The model"),
        horizon(),
        flag("borrowed", "Whether it learned from another surface, its own having too little data"),
    ],
    indexed=False,
)

table(
    "results.candidate",
    "What each model that a run compared is. A model's name is only a label",
    [run_id(), target(), model()],
    [
        flag("baseline", "Whether it is a baseline, for the other models to beat"),
        text("learner", "The learner"),
        text("search", "The search that tuned it"),
        text("ablates", "For a model tested again without some inputs, the model that had them"),
        integer("scenario", "In the deflection study, the paper's scenario"),
        integer("history_years", "In the deflection study, years of history, the predicted one included"),
        flag("scaled", "In the deflection study, whether it was standardised beyond the paper's scenario"),
        flag("given_d0", "In the deflection study, whether next year's predicted D0 was an input"),
    ],
    indexed=False,
)

table(
    "results.input",
    "The rows that a run learned from, so that its models can be fitted again",
    [run_id(), target()],
    [column("content", sa.LargeBinary, "The rows, as Parquet")],
)

table(
    "results.split",
    "The part that each row played in each fold. Compared models share it",
    [run_id(), target(), validation(), fold(), row_id()],
    [text("role", "train or test")],
    indexed=False,
)

table(
    "results.trial",
    "Each tuning trial",
    [*scope(), fold(), text("search", "Search method"), integer("trial", "Trial, counted from 0")],
    [
        text("params", "Settings tried, as JSON"),
        number("score", "Error on the inner folds; lower is better"),
        text("state", "complete, pruned or fail"),
        number("seconds", "Time taken", "s"),
    ],
    indexed=False,
)

table(
    "results.metric",
    "Scores",
    [
        *scope(),
        text("slice", "all for every test row, train for training rows, else a group such as horizon=1-3"),
        text("metric", "Name of the score, in lower case"),
    ],
    [
        number("value", "The score; errors and widths are in the target's metric unit"),
        number("lower", "Lower end of its bootstrap range over sites"),
        number("upper", "Upper end of its bootstrap range over sites"),
    ],
)

table(
    "results.prediction",
    "Out-of-sample predictions and forecasts",
    [*scope(), row_id()],
    [
        fold(),
        section_id(),
        text("site_id", "The section's site"),
        day("origin_date", "Date of the survey that the prediction starts from"),
        day("target_date", "Date predicted"),
        number("origin_value", "Reading on the origin date", BY_MEASURE),
        number("value", "The prediction", BY_MEASURE),
        number("actual", "Reading on the target date, where there is one", BY_MEASURE),
        flag("monitored", "For a forecast, whether the section is still surveyed"),
        flag("extrapolated", "True beyond the horizon up to which intervals were calibrated"),
        column(
            "quantiles", sa.ARRAY(sa.Float), "Values at the probabilities in results.probability", BY_MEASURE
        ),
        surface_type(),
        flag("after_work", "Whether it starts from the usual reading after work done since the survey"),
    ],
    indexed=False,
)

table(
    "results.prediction_interval",
    "Intervals around predictions",
    [*scope(), row_id(), text("method", "How it was built"), number("level", "Coverage promised, 0 to 1")],
    [number("lower", "Lower end", BY_MEASURE), number("upper", "Upper end", BY_MEASURE)],
    indexed=False,
)

table(
    "results.curve",
    "The stored outlook: each row of mart.known_state and, where it is forecast, its curve. It can be out of date, "
    "so read it through results.rating and its kin",
    [run_id(), section_id(), integer("from_year", "First year in which this is the latest that is known")],
    [
        target(),
        day("origin_date", "Date of the survey, or of the work since, that the curve starts from"),
        number("origin_value", "The reading, or the usual one after such work", BY_MEASURE),
        flag("monitored", "Whether the section is still surveyed"),
        column("knots", sa.ARRAY(sa.Float), "Years ahead at which it bends; it is straight between", "years"),
        column(
            "quantiles",
            sa.ARRAY(sa.Float),
            "For each knot in turn, the values at results.probability",
            BY_MEASURE,
        ),
        integer("until_year", "First year in which something later is known; null if nothing is"),
        day("survey_date", "Date of the survey"),
        integer("known_year", "Year of the survey, or of a new surface since"),
        flag("after_work", "Whether it starts from the usual reading after work done since the survey"),
        flag("is_latest", "Whether no survey of the measure came later"),
        surface_type(),
        text("reason", "Why it has no value or no curve"),
        horizon(),
    ],
    indexed=False,
)

table(
    "results.section",
    "The network as the stored outlook has it. It can be out of date, so read it through results.network",
    [run_id(), section_id()],
    [
        text("site_id", "The section's site"),
        number("length_m", "Length", "m"),
        number("lanes", "Lanes that the section stands for"),
        number("area_m2", "Paved area", "m2"),
        text("left_out_reason", "Why the records keep it out of every answer, if they do"),
    ],
    indexed=False,
)

table(
    "results.importance",
    "SHAP values and other importances",
    [*scope(), text("method", "shap, impurity or another"), text("feature", "The input"), row_id()],
    [
        section_id(),
        number("feature_value", "The input's value in that row"),
        number("value", "Its contribution to that row or, where row_id is null, its overall importance"),
    ],
    indexed=False,
)

table(
    "results.skipped",
    "Sections that a forecast left out",
    [run_id(), section_id()],
    [text("reason", "Why")],
    indexed=False,
)

table(
    "results.finding",
    "Whatever else a run found, one figure a row. The views of the papers' tables pivot it",
    [
        run_id(),
        target(),
        text("topic", "What the figures are about, such as correlation"),
        text("item", "First label, such as a feature or a group"),
        text("detail", "Second label, where one is needed"),
        text("quantity", "What the figure is"),
    ],
    [number("value", "The figure"), text("note", "A finding in words")],
    indexed=False,
)
