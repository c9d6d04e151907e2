-- One row per run of the cracking study, target, learner and search: the paper's Table 7, beside what our
-- search of all rows found. Inner errors come from drafts with few trees and pick settings; they are no
-- test scores. The paper gives one set of settings for both targets. Settings are never converted: XGBoost's
-- gamma is in the square of the target's metric unit for ours, and of its US unit for the paper's.
--
--   learner: The learner
--   trials: Trials run
--   pruned: Trials dropped before their last fold
--   seconds [s]: Time spent fitting
--   inner_rmse [measure]: Root mean squared error of the best trial on the inner folds
--   settings: Settings of the best trial
--   paper_fits: Fits as published
--   paper_minutes: Time as published, on 32 cores
--   paper_settings: Settings as published
with ours as (
    select
        run_id,
        target,
        model,
        candidate.learner,
        trial.search,
        count(*) as trials,
        count(*) filter (where state = 'pruned') as pruned,
        sum(seconds) as seconds,
        sqrt(greatest(min(score) filter (where state = 'complete'), 0)) as inner_rmse,
        first(params order by score, trial.trial) filter (where state = 'complete') as params
    from results.trial as trial
    semi join (select run_id from results.run where kind = 'study' and name = 'cracking') using (run_id)
    inner join results.candidate as candidate using (run_id, target, model)
    where fold is null
    group by all
)

select
    ours.run_id,
    ours.target,
    learner,
    ours.search,
    ours.trials,
    ours.pruned,
    ours.seconds,
    ours.inner_rmse,
    regexp_replace(ours.params, '(\.\d{4})\d+', '\1', 'g') as settings,
    paper.fits as paper_fits,
    paper.minutes::double as paper_minutes,
    paper.settings as paper_settings
from ours
left join results.published_cracking_search as paper using (learner, search)
order by ours.run_id asc, ours.target desc, learner desc, ours.search desc
