"""From the warehouse and the rules to a Case, telling the user what it holds and what it leaves out."""

import logging
from dataclasses import replace

import numpy as np
import pandas as pd

from modeling.planning.questions import Options, refuse_and_describe, shares_with, steered
from modeling.programme.actions import Action, actions_of, tell_sources
from modeling.programme.appraisal import NO_GAIN, appraise
from modeling.programme.case import Case
from modeling.programme.commitments import commitments
from modeling.programme.eligibility import Eligibility
from modeling.programme.future import sources_used
from modeling.programme.money import limits_of, price
from modeling.programme.projects import USUAL_LEAST_M, join_sections
from modeling.programme.roads import Roads, read_roads
from modeling.programme.rules import Rules
from modeling.programme.targets import Goal, Target
from modeling.programme.work import Work
from warehouse.database import Db
from warehouse.errors import PavecastError

log = logging.getLogger("pavecast")


def read_network(db: Db, rules: Rules, options: Options) -> tuple[Roads, list[Action]]:
    """All that a plan needs from the warehouse, whose outlook must be up to date."""
    with steered(db, options) as con:
        refuse_and_describe(con, "plan", options)
        roads = read_roads(con, db, rules)
        measures = [track.measure for track in roads.outlook.future.tracks.values()]
        return roads, actions_of(con, rules.treatment, measures, rules.units)


def prepare_case(
    db: Db,
    rules: Rules,
    options: Options,
    roads: Roads,
    actions: list[Action],
    listed: Work | None,
    targets: list[Target],
) -> Case:
    """`listed` is committed work besides that of the rules. Whatever can be refused is, before the long part."""
    eligibility, limits = Eligibility(roads, rules), limits_of(roads, rules)
    committed = commitments(roads, rules, listed)
    options = replace(options, measure=roads.aim.name, years=roads.years[-1] - roads.base_year)
    no_work = shares_with(db, options, None).set_index("year")
    goals = _goals(targets, roads, no_work)

    least = rules.plan.min_project_length
    projects = join_sections(roads, committed, least.to("m") if least else USUAL_LEAST_M)
    appraisal = appraise(roads, rules, eligibility, actions, projects, committed, goals)
    money = price(roads, rules, projects, appraisal, limits)
    case = Case(
        db, options, roads, actions, eligibility.whens, projects, committed, goals, no_work, appraisal, money
    )
    _describe(case)
    return case


def _goals(targets: list[Target], roads: Roads, no_work: pd.DataFrame) -> list[Goal]:
    now = no_work.loc[roads.base_year]
    if any(no_work[target.share].isna().all() for target in targets):
        raise PavecastError(
            f"{roads.aim.name} has no limit of Good. Give one, as in --good {roads.aim.name}=3."
        )
    goals = [goal for target in targets for goal in target.goals(roads.years, now[target.share])]
    if any(not target.from_year and Goal(target, roads.years[0]) not in goals for target in targets):
        log.info(
            'A target that is not met today is reached by the last year. To hold it sooner, end it with "from %d".',
            roads.years[len(roads.years) // 2],
        )
    return goals


def _describe(case: Case) -> None:
    roads, is_open = case.roads, case.projects.closed_because == ""
    log.info(
        "Planning %d to %d for %s: %d sections in %d stretches, and %d sequences of treatments.",
        *(roads.years[0], roads.years[-1], roads.aim.name),
        *(
            is_open.sum(),
            len(np.unique(case.projects.of_section[is_open])),
            len(case.appraisal.sequences) - 1,
        ),
    )
    for note in case.notes():
        log.warning("%s", note)
    network = roads.outlook.future.during(roads.years[-1], roads.years.stop)
    allowed = case.appraisal.obstacle[:, case.projects.of_section] == NO_GAIN
    tell_sources(
        source
        for action, where in zip(case.actions, allowed, strict=True)
        for source in sources_used(action, network.pick(np.flatnonzero(where)) if where.any() else network)
    )
    used = {action for sequence in case.appraisal.sequences for _, action in sequence}
    for place, action in enumerate(case.actions):
        if place not in used and case.appraisal.obstacle[place].max() < NO_GAIN:
            log.warning(
                "%s is allowed nowhere. Check its rule, and the file's units: %s",
                action.name,
                case.whens[place],
            )
        elif place not in used:
            log.warning("%s improves %s nowhere that it is allowed.", action.name, roads.aim.name)
