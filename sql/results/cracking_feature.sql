-- One row per run of the cracking study, target and feature of the paper's Table 2: how much of it the data
-- holds, and how it fared in the screening of all rows. Each fold repeats the screening on its own rows.
--
--   feature: The input
--   share_present: Share of rows that have it
--   mutual_information: Mutual information with the target, in nats
--   correlation: Pearson's correlation with the target
--   screened_out: Why it was dropped, if it was
select
    run_id,
    target,
    item as feature,
    max(value) filter (where topic = 'feature') as share_present,
    max(value) filter (where topic = 'mutual information') as mutual_information,
    max(value) filter (where topic = 'correlation' and detail = target) as correlation,
    max(note) filter (where topic = 'screened out') as screened_out
from results.finding
semi join (select run_id from results.run where kind = 'study' and name = 'cracking') using (run_id)
where topic in ('feature', 'mutual information', 'correlation', 'screened out') and item != target
group by all
order by run_id asc, target desc, mutual_information desc, feature asc
