-- One row per run of the roughness study, input and validation: the paper's Table 4, a linear regression of
-- the test rows' interval width on the inputs. It uses the best-graded interval model whose width varies.
-- Of 35 inputs, about two pass p < 0.05 by chance. The paper lists only those that pass.
--
--   feature: The input
--   validation: sites, future, sections or rows
--   interval_model: Method and promised coverage in percent
--   coefficient: Width, in IRI's unit, gained for one unit of the input
--   standard_error: Its standard error
--   t: Their ratio
--   p_value: Two-sided, taking rows as independent, as the paper does
--   p_value_by_site: The same with errors clustered by site, where those are larger
--   paper_coefficient: Coefficient as published
--   paper_p_value: p-value as published
--   unit: Unit of the input
--   target: Measure predicted
with paper (feature, coefficient, p_value) as (
    values
    ('initial_iri', 7.83e-2, 0.000),
    ('duration_days', 1.88e-7, 0.000),
    ('cumulative_esal', -3.76e-8, 0.016),
    ('transverse_low_m', -5.01e-3, 0.026),
    ('sealed_transverse_moderate_m', -6.98e-2, 0.049),
    ('long_transverse_m', 1.18e-2, 0.037),
    ('precipitation_mm', 3.05e-5, 0.026)
),

ours as (
    select
        run_id,
        item as feature,
        detail as validation,
        note as interval_model,
        max(value) filter (where quantity = 'coefficient') as coefficient,
        max(value) filter (where quantity = 'standard_error') as standard_error,
        max(value) filter (where quantity = 't') as t,
        max(value) filter (where quantity = 'p_value') as p_value,
        max(value) filter (where quantity = 'p_value_by_site') as p_value_by_site
    from results.finding
    where topic = 'width regression'
    group by all
)

select
    ours.*,
    paper.coefficient as paper_coefficient,
    paper.p_value::double as paper_p_value,
    inputs.unit,
    'iri' as target
from ours
left join paper using (feature)
left join results.published_roughness_input as inputs using (feature)
order by
    ours.run_id asc,
    min(ours.p_value_by_site) filter (where ours.validation = 'sites') over (partition by ours.run_id, feature) asc,
    feature asc,
    ours.validation desc
