-- One row per section, measure and year, from the year of its latest survey or the base year: Good, Fair or Poor if no
-- work is done. Measure 'overall' is the federal rule; see results.verdict. Shares count the rows that are in_outlook,
-- and results.left_out has the rest of the network. The ratings approximate a federal submission.
select
    section_id, measure, year, rating, probability_good, probability_poor, value, lower, upper, origin_date,
    monitored, extrapolated, in_outlook, basis, after_work, surface_type
from results.verdict
where validation = 'forecast'
