-- One row per run of the cracking study, target and model: R² on the training rows against R² on the test rows,
-- as in the paper's Figure 23. A large gap means that the model recalls more than it predicts.
--
--   train_r2_sites: R² on the training rows of the folds by site
--   test_r2_sites: R² on unseen sites
--   gap_sites: The first less the second
--   train_r2_rows: R² on the training rows of the random folds
--   test_r2_rows: R² on random rows
--   gap_rows: The first less the second
--   train_r2_paper: R² on the training rows as published
--   test_r2_paper: R² on the test rows as published
--   gap_paper: The first less the second
select
    run_id,
    target,
    model,
    max(r2_sites) filter (where slice = 'train') as train_r2_sites,
    max(r2_sites) filter (where slice = 'test') as test_r2_sites,
    train_r2_sites - test_r2_sites as gap_sites,
    max(r2_rows) filter (where slice = 'train') as train_r2_rows,
    max(r2_rows) filter (where slice = 'test') as test_r2_rows,
    train_r2_rows - test_r2_rows as gap_rows,
    max(r2_paper) filter (where slice = 'train') as train_r2_paper,
    max(r2_paper) filter (where slice = 'test') as test_r2_paper,
    train_r2_paper - test_r2_paper as gap_paper
from results.cracking_performance
group by run_id, target, model
order by run_id asc, target desc, model = 'mean' asc, model = 'linear' asc, model desc
