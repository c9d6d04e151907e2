"""What the chosen training runs' held-out rows say about intervals, probabilities and inferred work.

python benchmarks/evidence.py WAREHOUSE
"""

import sys

import pavecast
from pavecast.terminal import show

QUERIES = {
    "Scores by surface": """
        select * exclude (run_id) from results.surface_score semi join results.chosen_run using (run_id)
        order by target, surface, validation desc""",
    "Coverage overall, and in the worst band of horizon or starting condition": r"""
        select target, validation, metric,
            max(value) filter (slice = 'all') as overall,
            min(value) filter (slice similar to '(horizon|condition).*') as worst_band,
            arg_min(slice, value) filter (slice similar to '(horizon|condition).*') as which
        from results.metric semi join results.chosen_run using (run_id)
        where metric like 'coverage%' group by all order by all""",
    "Probability of Poor: mean gap to the observed share, over tenths of probability": """
        select measure, validation, weighted_avg(predicted, pairs) as predicted,
            weighted_avg(observed, pairs) as observed, weighted_avg(abs(predicted - observed), pairs) as gap
        from results.poor_calibration group by all order by all""",
    "Overall Poor, where all three measures were held out between the same two years": """
        with each_measure as (
            select section_id, year(origin_date), year, measure, first(probability_poor order by origin_date) as p,
                first((actual > poor_edge)::int order by origin_date) as poor
            from results.chance where validation = 'sites' and surface_type = 'asphalt' group by all
        ),
        overall as (
            select section_id, #2, year, (sum(p) ^ 2 - sum(p ^ 2)) / 2 - 2 * product(p) as p, sum(poor) >= 2 as poor
            from each_measure where measure in ('iri', 'rutting', 'cracking') group by all having count(*) = 3
        )
        select count(*) as cases, avg(p) as predicted, avg(poor::int) as observed from overall""",
    "Falls in IRI that were taken for resurfacing, and those half undone by the next survey, as noise is": """
        with steps as (
            select construction_no > lag(construction_no) over history as cut,
                lag(value) over history - value as fall, lead(value) over history - value as rebound
            from core.survey semi join (from core.section where source = 'agency') using (section_id)
            where measure = 'iri' window history as (partition by section_id order by survey_date)
        )
        select count(cut) as steps, avg(cut::int) as inferred,
            count(*) filter (cut and fall > 0 and rebound > fall / 2) / count(cut) as undone,
            count(*) filter (not cut and fall > 0) / count(cut) as falls_kept
        from steps having count(cut) > 0""",
}

if __name__ == "__main__":
    for title, query in QUERIES.items():
        print(f"\n{title}")
        show(pavecast.sql(query, sys.argv[1]))
