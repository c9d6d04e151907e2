"""A part for each study that has been run: its paper's figures on the user's data, beside the published."""

import re
from importlib import import_module

from modeling.report.blocks import Block, Heading, Notes, Part
from modeling.report.models import Target
from modeling.report.source import Source


def part(source: Source, study: str) -> Part | None:
    """From the newest run of each target."""
    runs = source.records("from results.study_run where study = $study order by target desc", study=study)
    if not runs:
        return None
    figures = import_module(f"modeling.studies.{study}.figures")
    blocks: list[Block] = []
    for run in runs:
        blocks.append(Heading(source.title(run["target"])))
        blocks += figures.draw(Target(source, study, run["run_id"], run["target"]))
    query = "select distinct note from results.note where run_id in $runs order by all"
    if notes := source.records(query, runs=[run["run_id"] for run in runs]):
        blocks.insert(0, Notes([re.sub("`(.*?)`", r"“\1”", row["note"]) for row in notes]))
    return Part(study, f"{study.capitalize()} study", figures.SUMMARY, blocks)
