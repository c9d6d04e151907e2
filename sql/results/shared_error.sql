-- One row per measure: how far its forecasts err together, in units of the variance of one section's error on the
-- normal scale. The outlook stores what the chosen models' held-out pairs show. A model with none gets cautious
-- defaults. Years are few, so the network's share is always blended with its default. Measure 'overall' takes the
-- largest of the federal measures'.
--
--   years_tested: Survey years that the estimate rests on
--   site_share: Share that the sections of one site have in common
--   network_share: Variance of a shift of all sections at once, a year ahead, widened for resting on few years
--   drift: What each further year ahead adds to network_share, since a wrong rate of wear adds up
with defaults as (
    -- In years that their models had not seen, agencies' networks shifted by about half a standard deviation.
    select 0.3 as default_site_share, 0.25 as default_network_share, 3 as worth_years
),

estimates as (
    select
        target as measure,
        max(value) filter (where quantity = 'years') as years,
        max(value) filter (where quantity = 'years_learned') as years_learned,
        max(value) filter (where quantity = 'site_share') as site,
        max(value) filter (where quantity = 'network_share') as network,
        bool_and(item = 'future') as on_unseen_years
    from results.finding
    where topic = 'shared error' and run_id in (select run_id from results.outlook_run)
    group by target
),

blended as (
    select
        m.measure,
        m.built_in and m.poor is not null and m.measure in (select target from results.chosen_model) as in_overall,
        coalesce(e.years, 0)::integer as years_tested,
        years_tested + worth_years as evidence,
        coalesce(e.site, default_site_share) as site_share,
        -- A model fits the years that it learned from, so those can show a large error, but not a small one.
        case when e.on_unseen_years then e.network else greatest(e.network, default_network_share) end as shown,
        -- The last factor is close to the square of Student's t over the normal quantile, at 95%.
        (years_tested * shown + worth_years * default_network_share) / evidence
        * (1 + 2 / (evidence - 1)) as network_share,
        -- A rate of wear is a mean over the years that it was learned from, so it errs less the more there are.
        default_network_share / greatest(e.years_learned, worth_years) as drift
    from core.measure as m
    cross join defaults
    left join estimates as e using (measure)
)

select measure, years_tested, site_share, network_share, drift from blended
union all
select
    'overall' as measure,
    coalesce(min(years_tested) filter (where in_overall), 0) as years_tested,
    coalesce(max(site_share) filter (where in_overall), max(site_share)) as site_share,
    coalesce(max(network_share) filter (where in_overall), max(network_share)) as network_share,
    coalesce(max(drift) filter (where in_overall), max(drift)) as drift
from blended
