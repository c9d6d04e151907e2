-- One row per piece of work that has been done and may have changed a reading. Crack sealing and work off the lane
-- repair nothing, and work dated after today is only planned.
with work as (
    select section_id, construction_no, treatment_date, work_class from core.treatment where treatment_date is not null
),

repairs as (
    select section_id, construction_no, treatment_date, work_class
    from work
    where work_class not in ('off lane', 'sealing')
    union all
    -- A new period whose work is not on record could be anything.
    select section_id, construction_no, start_date, 'unknown'
    from core.period
    anti join work using (section_id, construction_no)
    where construction_no > 1
)

select section_id, construction_no, treatment_date, work_class from repairs where treatment_date <= current_date
