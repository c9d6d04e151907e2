-- One row per file or sheet of each load and table that it fed, with the time of the load. A file that a corrected one
-- has replaced is not here.
select
    load_id, loaded_at, source, table_name, rows_read, rows_stored, rows_repeated, rows_rejected
from meta.file
inner join meta.load using (load_id)
where replaced_by is null
