-- One row per run of the deflection study, target, and one of ten segments, as in the paper's table 9: what was
-- known, what followed, and what the tuned models predicted for an unseen site from the longest history. The ten
-- are chosen to differ as much as possible, so they are no fair sample. Runs stored by 0.1.0 drew them at random.
--
--   segment: Its number, from 1
--   d0_micron [micron]: D0 on the origin date
--   iri [m/km]: IRI on the origin date
--   five_year_esal [ESAL]: Five-year load
--   sci_micron [micron]: Surface curvature index
--   bdi_micron [micron]: Base damage index
--   bci_micron [micron]: Base curvature index
--   area_cm [cm]: AREA
--   surface_age_years [years]: Age of the surface
--   svr [measure]: Prediction of SVR
--   random_forest [measure]: Prediction of the random forest
--   mlp [measure]: Prediction of the network
with segments as (
    select
        run_id, target,
        try_cast(item as bigint) as row_id,
        max(value) filter (where quantity = 'd0_micron') as d0_micron,
        max(value) filter (where quantity = 'last_iri') as iri,
        max(value) filter (where quantity = 'five_year_esal') as five_year_esal,
        max(value) filter (where quantity = 'sci_micron') as sci_micron,
        max(value) filter (where quantity = 'bdi_micron') as bdi_micron,
        max(value) filter (where quantity = 'bci_micron') as bci_micron,
        max(value) filter (where quantity = 'area_cm') as area_cm,
        max(value) filter (where quantity = 'surface_age_years') as surface_age_years
    from results.finding
    where topic = 'test segment'
    group by run_id, target, item
)

select
    run_id, target, section_id, origin_date,
    d0_micron, iri, five_year_esal, sci_micron, bdi_micron, bci_micron, area_cm, surface_age_years, actual,
    arg_max(value, history_years) filter (where learner = 'svr') as svr,
    arg_max(value, history_years) filter (where learner = 'random_forest') as random_forest,
    arg_max(value, history_years) filter (where learner = 'mlp') as mlp,
    row_number() over (partition by run_id, target order by section_id, origin_date) as segment
from segments
inner join results.prediction using (run_id, target, row_id)
inner join results.candidate using (run_id, target, model)
where validation = 'sites' and scenario = 5 and not given_d0
group by
    run_id, target, section_id, origin_date,
    d0_micron, iri, five_year_esal, sci_micron, bdi_micron, bci_micron, area_cm, surface_age_years, actual
order by run_id, target, section_id, origin_date
