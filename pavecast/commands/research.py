"""Commands for researchers: experiments, studies and the runs that they leave."""

import logging
from typing import Any

import click

from pavecast.commands import family_studies, options, studies
from pavecast.commands.studies import show_tables

log = logging.getLogger("pavecast")


@click.command()
@click.argument("view")
@click.argument("target")
@click.argument("features", nargs=-1, required=True)
@click.option("--where", metavar="SQL", help="Use only the rows that meet this condition.")
@click.option(
    "--learner",
    "learners",
    multiple=True,
    default=["lightgbm"],
    show_default=True,
    help="linear, knn, svr, mlp, decision_tree, random_forest, extra_trees, adaboost, gradient_boosting, "
    "lightgbm, xgboost, catboost or scurve. Repeatable.",
)
@click.option("--validation", multiple=True, help="future, sections or rows, beside sites. Repeatable.")
@click.option(
    "--folds", type=click.IntRange(2), default=5, show_default=True, help="Folds of each validation."
)
@click.option("--search", multiple=True, help="random, grid, narrow_grid, bayesian or tpe. Repeatable.")
@click.option(
    "--trials", type=click.IntRange(1), default=20, show_default=True, help="Trials of each search."
)
@click.option("--screen", is_flag=True, help="Drop constant and redundant features within each fold.")
@click.option("--shap", is_flag=True, help="Store SHAP values.")
@click.option(
    "--interval", "intervals", multiple=True, help="naive, jackknife, jackknife+ or minmax. Repeatable."
)
@click.option(
    "--level", "levels", type=float, multiple=True, default=[0.9], show_default=True, help="Repeatable."
)
@click.option("--name", help="Name of the run.  [default: the target]")
@options.seed
@options.scheduler
@options.output_format
@options.db
def experiment(view: str, format: str, scheduler: str | None, **settings: Any) -> None:
    """Compare learners on a mart or your own view, on unseen sites, and store the run.

    \b
    Example:
      pavecast experiment mart.cracking_survey wheel_path_cracking age_years esal base_material \\
          --learner linear --learner xgboost --search tpe --name three-inputs
    """
    from modeling.parallel import cluster
    from modeling.workbench import experiments

    with cluster(scheduler):
        outcome = experiments.experiment(view, **settings)
    del outcome.tables["settings"]
    show_tables(outcome, format)
    log.info("Stored as run %s.", outcome.run_id)


@click.group(invoke_without_command=True)
@options.output_format
@options.db
@click.pass_context
def runs(context: click.Context, format: str, db: str | None) -> None:
    """List, show, compare, choose and remove runs.

    \b
    Example:
      pavecast runs
      pavecast runs show cracking
    """
    context.default_map = dict.fromkeys(runs.commands, {"db": db, "format": format})  # noqa: RUF024
    if not context.invoked_subcommand:
        context.invoke(list_runs, format=format, db=db)


@runs.command("list")
@options.output_format
@options.db
def list_runs(format: str, db: str | None) -> None:
    """List the runs, newest first.

    \b
    Example:
      pavecast runs list --format csv
    """
    from modeling.runs import runs
    from pavecast.terminal import show

    show(runs(db), format)


@runs.command()
@click.argument("run")
@options.output_format
@options.db
def show(run: str, format: str, db: str | None) -> None:
    """Show a run's scores, tables and settings. RUN is an id, or a name for its newest run.

    \b
    Example:
      pavecast runs show roughness
    """
    from modeling.runs import show_run

    show_tables(show_run(run, db), format)


@runs.command()
@click.argument("run", nargs=-1, required=True)
@options.output_format
@options.db
def compare(run: tuple[str, ...], format: str, db: str | None) -> None:
    """Show several runs' scores together, and the settings in which they differ.

    \b
    Example:
      pavecast runs compare three-inputs four-inputs
    """
    from modeling.runs import compare_runs

    show_tables(compare_runs(run, db), format)


@runs.command()
@click.argument("run")
@options.db
def choose(run: str, db: str | None) -> None:
    """Make forecasts of its measure use this trained run, in place of the newest.

    \b
    Example:
      pavecast runs choose r3fa91c2
    """
    from modeling.runs import choose_run

    log.info("Forecasts now use run %s.", choose_run(run, db))


@runs.command()
@click.argument("run_id", nargs=-1, required=True)
@options.db
def remove(run_id: tuple[str, ...], db: str | None) -> None:
    """Delete runs by id, with their results and the forecasts made from them.

    \b
    Example:
      pavecast runs remove r3fa91c2
    """
    from modeling.runs import remove_runs

    remove_runs(run_id, db)
    log.info("Removed %s.", ", ".join(run_id))


@click.group()
def study() -> None:
    """Run a published study on the loaded data. CSV and JSON print its first table only.

    \b
    Example:
      pavecast study roughness
    """


@study.command()
@click.option(
    "--state", "states", multiple=True, help="A state's name, or all. Repeatable.  [default: the paper's 11]"
)
@click.option(
    "--construction-no",
    "construction_numbers",
    type=click.IntRange(1),
    multiple=True,
    default=[1, 2, 3],
    show_default=True,
    help="Periods to use. Repeatable.",
)
@studies.study_options
def cracking(**settings: Any) -> None:
    """Wheel-path cracking and its initiation age: three ensembles under three searches.

    \b
    Example:
      pavecast study cracking --state Texas --state Oklahoma
    """
    studies.run_study("cracking", **settings)


@study.command()
@click.option("--all-pairs", is_flag=True, help="Use every pair of surveys, not one for each section.")
@studies.study_options
def roughness(**settings: Any) -> None:
    """The next IRI: ten learners, SHAP, and twelve kinds of interval.

    \b
    Example:
      pavecast study roughness --seed 1
    """
    studies.run_study("roughness", **settings)


for family_study in family_studies.STUDIES:
    study.add_command(family_study)

COMMANDS: list[click.Command] = [experiment, study, runs]
