-- One row per LTPP period and layer, with its mix and density. Removed layers are left out.
-- The subgrade has no thickness here, so thickness can be summed. The top layer is often an untested
-- friction course. A density or laydown temperature recorded once holds for the layer's later periods.
--
--   construction_no: The period: starts at 1 and rises with each piece of work
--   layer_no: Layer, counted up from the subgrade at 1
--   layer_type: AC asphalt, PC concrete, GB GS granular, TB TS treated, SS subgrade, EF fabric
--   role: What the layer is for; an overlay or original surface can be concrete, so read layer_type too
--   in_overlay: Whether it is an overlay or the lower lift of one, which LTPP calls a binder course
--   material_code: LTPP's material code
--   material: The material, in words, where the delivery gave them
--   thickness_mm [mm]: Thickness
--   air_voids_pct [%]: Air voids in the wheel path
--   vma_pct [%]: Voids in the mineral aggregate
--   vfa_pct [%]: Voids filled with asphalt
--   binder_pct [%]: Binder content by weight
--   density_kg_m3 [kg/m3]: Density as measured, else bulk specific gravity times the density of water
--   density_measured: Whether the density was measured in place
--   laydown_temperature_c [degC]: Temperature of the mix as laid
with stack as (
    select
        state_code,
        shrp_id,
        construction_no,
        layer_no,
        coalesce(l.description, mix.description) as description,
        coalesce(l.layer_type, mix.layer_type) as layer_type,
        coalesce(l.matl_code, mix.matl_code) as material_code,
        coalesce(l.matl_code_exp, mix.matl_code_exp) as material,
        coalesce(l.repr_thickness, mix.repr_thickness) as thickness,
        mix.air_voids_avg_wp,
        mix.voids_mineral_aggr,
        mix.voids_filled_asphalt,
        mix.asphalt_content_mean,
        mix.bsg
    from ltpp.tst_l05b as l
    full join ltpp.analysis_tst_ac as mix using (state_code, shrp_id, construction_no, layer_no)
),

-- Removed layers count here: a milled-off surface still marks where the original pavement ended.
originals as (
    select
        state_code,
        shrp_id,
        construction_no,
        coalesce(max(layer_no) filter (where description = 3), min(layer_no) filter (where description = 1))
            as top_layer_no
    from stack
    group by state_code, shrp_id, construction_no
),

density as (
    select state_code, shrp_id, layer_no, construction_no, avg(density) as density
    from ltpp.ac_density_meas
    group by all
),

laydown as (
    select state_code, shrp_id, layer_no, construction_no, avg(laydown_temp) as temperature
    from ltpp.ac_construction_temps_exp
    group by all
)

select
    s.section_id,
    stack.construction_no as construction_no,
    stack.layer_no as layer_no,
    [
        'overlay', 'seal coat', 'original surface', 'binder course', 'base', 'subbase', 'subgrade', 'interlayer',
        'friction course', 'surface treatment', 'embankment'
    ][stack.description] as role,
    stack.layer_type,
    stack.material_code,
    stack.material,
    case when stack.layer_no > 1 and coalesce(stack.description, 0) != 7 then stack.thickness end as thickness_mm,
    stack.air_voids_avg_wp as air_voids_pct,
    stack.voids_mineral_aggr as vma_pct,
    stack.voids_filled_asphalt as vfa_pct,
    stack.asphalt_content_mean as binder_pct,
    coalesce(density.density, stack.bsg * 997.0) as density_kg_m3,
    density.density is not null as density_measured,
    laydown.temperature as laydown_temperature_c,
    coalesce(role = 'overlay' or (role = 'binder course' and stack.layer_no > originals.top_layer_no), false)
        as in_overlay
from stack
inner join originals using (state_code, shrp_id, construction_no)
inner join core.ltpp_section as s using (state_code, shrp_id)
asof left join density using (state_code, shrp_id, layer_no, construction_no)
asof left join laydown using (state_code, shrp_id, layer_no, construction_no)
where coalesce(stack.thickness != 0, true) or stack.layer_no = 1
