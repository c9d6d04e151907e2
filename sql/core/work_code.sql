-- One row per LTPP work code, with what the work does to the lane.
-- Only a rebuild or an overlay makes a new surface. A skin hides cracks without curing them.
--
--   work_code: LTPP's code for the work
--   work: The work, in words
--   work_class: rebuild, overlay, skin, sealing, patching, concrete repair or off lane
--   surface_laid: asphalt or concrete, for an overlay
with codes (work_code, work) as (
    values
    (1, 'Crack sealing'), (2, 'Transverse joint sealing'), (3, 'Shoulder joint sealing'),
    (4, 'Full-depth joint repair'), (5, 'Full-depth concrete patch'), (6, 'Partial-depth concrete patch'),
    (7, 'Slab replacement'), (8, 'Concrete shoulder restoration'), (9, 'Concrete shoulder replacement'),
    (10, 'Asphalt shoulder restoration'), (11, 'Asphalt shoulder replacement'), (12, 'Grinding'),
    (13, 'Grooving'), (14, 'Grout subsealing'), (15, 'Slab jacking'), (16, 'Asphalt subsealing'),
    (17, 'Spreading sand or aggregate'), (18, 'Reconstruction'), (19, 'Asphalt overlay'),
    (20, 'Concrete overlay'), (21, 'Grader-laid patch'), (22, 'Hand-laid spot patch'), (23, 'Paver-laid patch'),
    (24, 'Full-depth asphalt patch'), (25, 'Pothole patch'), (26, 'Skin patch'), (27, 'Strip patch'),
    (28, 'Single surface treatment'), (29, 'Double surface treatment'), (30, 'Multiple surface treatment'),
    (31, 'Aggregate seal'), (32, 'Sand seal'), (33, 'Slurry seal'), (34, 'Fog seal'), (35, 'Prime coat'),
    (36, 'Tack coat'), (37, 'Dust laying'), (38, 'Longitudinal subdrains'), (39, 'Transverse subdrains'),
    (40, 'Drainage blanket'), (41, 'Well system'), (42, 'Drainage blanket with drains'),
    (43, 'Hot recycled asphalt overlay'), (44, 'Cold recycled asphalt overlay'), (45, 'Heater scarification'),
    (46, 'Slab fracture before asphalt'), (47, 'Slab fracture before concrete'), (48, 'Recycled concrete overlay'),
    (49, 'Pressure relief joints'), (50, 'Load transfer restoration'), (51, 'Mill and asphalt overlay'),
    (52, 'Mill and concrete overlay'), (53, 'Other'), (54, 'Partial-depth joint patch'),
    (55, 'Mill and hot recycled overlay'), (56, 'Mill and cold recycled overlay'), (57, 'Saw and seal'),
    (58, 'Mill and warm-mix overlay'), (59, 'Warm-mix overlay'), (60, 'Warm-mix recycled overlay'),
    (61, 'Mill and warm-mix recycled overlay'), (99, 'Forensic study')
)

select
    work_code,
    work,
    case
        when work_code = 18 then 'rebuild'
        when work_code in (19, 20, 43, 44, 48, 51, 52, 55, 56, 58, 59, 60, 61) then 'overlay'
        when work_code between 28 and 34 or work_code in (12, 13, 45) then 'skin'
        when work_code in (1, 2, 3, 57) then 'sealing'
        when work_code between 21 and 27 then 'patching'
        when work_code in (4, 5, 6, 7, 14, 15, 16, 46, 47, 49, 50, 54) then 'concrete repair'
        else 'off lane'
    end as work_class,
    case
        when work_class = 'overlay' and work_code in (20, 48, 52) then 'concrete'
        when work_class = 'overlay' then 'asphalt'
    end as surface_laid
from codes
