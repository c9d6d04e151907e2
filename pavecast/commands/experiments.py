"""The workbench's command."""

import logging
from typing import Any

import click

import pavecast
from pavecast.commands import options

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
    from pavecast.terminal import show_tables

    with pavecast.cluster(scheduler):
        outcome = pavecast.experiment(view, **settings)
    del outcome.tables["settings"]
    show_tables(outcome, format)
    log.info("Stored as run %s.", outcome.run_id)


COMMANDS: list[click.Command] = [experiment]
