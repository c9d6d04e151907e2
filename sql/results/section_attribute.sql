-- One row per section: all that `--by` and `--where` can name. Those are the columns of core.section, the surface as
-- last known, and each key of attributes.
--
--   surface: asphalt or concrete; null if the section was never surveyed
--   attributes: The agency's own attributes, by name
with own as (
    select section_id, map(list(attribute order by attribute), list(value order by attribute)) as attributes
    from core.attribute
    group by section_id
)

select
    s.*,
    case when surfaces.surface_type != 'asphalt' then 'concrete' else surfaces.surface_type end as surface,
    surfaces.surface_type,
    own.attributes
from core.section as s
left join results.section_surface as surfaces using (section_id)
left join own using (section_id)
