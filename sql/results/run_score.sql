-- One row per row of results.score, with what a comparison of runs needs beside it.
select score.*, run.name, candidate.baseline, site_error.fingerprint, site_error.errors
from results.score as score
inner join results.run as run using (run_id)
left join results.candidate as candidate
    on score.run_id = candidate.run_id and score.target = candidate.target and score.model = candidate.model
left join results.site_error as site_error
    on
        score.run_id = site_error.run_id
        and score.target = site_error.target
        and score.model = site_error.model
        and score.validation = site_error.validation
