-- One row per measure, surface and kind of work: what the work does for the typical road that gets it, by the chosen
-- training run. Work with no records is shown on a road worse than four fifths of the network, and has no range. A
-- range is for the typical effect, from resampling sites; one road's result varies far more. A class with no records
-- and no effect has no row.
--
--   measure: The measure
--   surface: Surface before the work
--   work_class: Class of the work
--   work: Name of the work; (any) for the class as a whole
--   before [measure]: Reading expected at the first survey without the work
--   after [measure]: Reading expected at that survey with it
--   change [measure]: The second less the first
--   change_lower [measure]: Lower end of its 90% range
--   change_upper [measure]: Upper end of its 90% range
--   years_gained [years]: How much later the road reaches what it would have read in five years
--   years_gained_lower [years]: Lower end of its 90% range
--   years_gained_upper [years]: Upper end of its 90% range
--   records: Pieces of the network's own work behind the effect
--   source: Where the effect comes from
with figures as (
    select
        chosen.run_id,
        chosen.target as measure,
        chosen.surface,
        finding.detail as work_class,
        finding.item as work,
        finding.note as source,
        map(list(finding.quantity), list(finding.value)) as figure
    from results.finding as finding
    inner join results.chosen_model as chosen
        on finding.run_id = chosen.run_id and finding.topic = 'effect on ' || chosen.surface
    group by chosen.run_id, chosen.target, chosen.surface, finding.detail, finding.item, finding.note
)

select
    run_id,
    measure,
    surface,
    work_class,
    work,
    figure['before'] as before,
    figure['after'] as after,
    figure['after'] - figure['before'] as change,
    figure['change_lower'] as change_lower,
    figure['change_upper'] as change_upper,
    figure['years_gained'] as years_gained,
    figure['years_gained_lower'] as years_gained_lower,
    figure['years_gained_upper'] as years_gained_upper,
    figure['records']::bigint as records,
    source
from figures
where source != 'no effect assumed'
-- A class that goes by one name needs no row of its own.
qualify work != '(any)' or count(*) over (partition by measure, surface, work_class, records) = 1
order by measure, surface, work_class, work != '(any)', records desc, work
