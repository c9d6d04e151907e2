-- One row per piece of work, measure and later survey: the last survey before the work, and each one after it until the
-- next repair. All that was done between two surveys counts as one piece, under the name of its heaviest part. Work
-- over five years after a survey is left out. Roads are picked for work on readings that were bad partly by chance,
-- inferred work was found by its improvement, and the roads that go longest without another repair are the better
-- ones. So these rows overstate what work does. `train` corrects for that, and a model of your own must too.
--
--   origin_date: Date of the last survey before the work
--   origin_value [measure]: Its reading
--   work_date: Date of the work
--   thickness_mm [mm]: Thickness of an overlay, with all its lifts
--   target_date: Date of the later survey
--   target_value [measure]: Its reading
--   years_after [years]: Time from the work to that survey
with surveys as (
    select
        section_id,
        measure,
        survey_date,
        value,
        lead(survey_date) over (partition by section_id, measure order by survey_date) as next_date
    from core.survey
),

parts as (
    select
        *,
        list_position(
            ['rebuild', 'overlay', 'unknown', 'skin', 'concrete repair', 'patching', 'sealing'], work_class
        ) as lightness
    from core.treatment
    where treatment_date is not null and work_class != 'off lane'
),

pieces as (
    select
        s.section_id,
        s.measure,
        s.survey_date as origin_date,
        s.value as origin_value,
        s.next_date,
        p.treatment_date as work_date,
        p.work,
        p.work_class,
        p.inferred,
        sum(case when p.work_class = 'overlay' then p.thickness_mm end) over between_surveys as laid_mm
    from parts as p
    inner join surveys as s
        on p.section_id = s.section_id and p.treatment_date > s.survey_date and p.treatment_date <= s.next_date
    window between_surveys as (partition by s.section_id, s.measure, s.survey_date)
    -- Of an overlay's lifts, the one that came with milling names it.
    qualify row_number() over (
        between_surveys order by p.lightness, p.inferred, p.work ilike 'mill%' desc, p.treatment_date desc, p.work
    ) = 1
),

followed as (
    select
        pieces.*,
        coalesce(repair.treatment_date, date '9999-12-31') as until_date
    from pieces
    asof left join mart.repair as repair
        on pieces.section_id = repair.section_id and pieces.next_date < repair.treatment_date
)

select
    f.section_id,
    f.measure,
    f.origin_date,
    f.origin_value,
    f.work_date,
    f.work,
    f.work_class,
    case when f.work_class = 'overlay' then nullif(f.laid_mm, 0) end as thickness_mm,
    f.inferred,
    s.survey_date as target_date,
    s.value as target_value,
    (s.survey_date - f.work_date) / 365.25 as years_after
from followed as f
inner join surveys as s
    on
        f.section_id = s.section_id
        and f.measure = s.measure
        and f.next_date <= s.survey_date
        and f.until_date > s.survey_date
where f.work_date - f.origin_date <= 5 * 365.25
