"""Tuning XGBoost for the cracking study: the workbench against plain Optuna with cross_val_score.

Both get 30 trials of 10 folds over the ranges of `study cracking --full` and the same cores. Both then fit
their best settings on 80% of the rows and are tested on the rest. Plain Optuna takes 12 CPU minutes.

    python benchmarks/tuning.py WAREHOUSE
"""

import sys
import time

import joblib
import optuna
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import KFold, cross_val_score
from xgboost import XGBRegressor

from modeling.evaluation.folds import splits
from modeling.studies.cracking.recipe import FEATURES, ensembles, surveys
from modeling.workbench.models import Encoder, fit
from modeling.workbench.tuning import Search, Tuner

TARGET, TRIALS, FOLDS = "wheel_path_cracking", 30, 10
[LEARNER] = [entry.learner for entry in ensembles(full=True) if entry.name == "xgboost"]


def plain(train, test, seed):
    encoder = Encoder.learn(train, FEATURES, "encoded")
    x, y = encoder.apply(train), train[TARGET]
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    folds = KFold(FOLDS, shuffle=True, random_state=seed)
    for _ in range(TRIALS):
        trial = study.ask(dict(LEARNER.space))
        model = XGBRegressor(n_jobs=1, random_state=seed, **trial.params)
        with joblib.parallel_config(backend="threading"):
            scores = cross_val_score(model, x, y, cv=folds, scoring="neg_mean_squared_error", n_jobs=-1)
        study.tell(trial, -scores.mean())
    return (
        XGBRegressor(n_jobs=1, random_state=seed, **study.best_params).fit(x, y).predict(encoder.apply(test))
    )


def workbench(train, test, seed):
    tuned = Tuner(LEARNER, train, TARGET, FEATURES, "rows", seed).tune(Search("bayesian", TRIALS, FOLDS))
    return fit(tuned.learner, train, TARGET, FEATURES, seed).predict(test)


def measure(tuner, db, seed=0):
    """Test RMSE, wall seconds and CPU seconds."""
    rows = surveys(db)
    train, test = (rows.iloc[part] for part in splits(rows, "rows")[0])
    wall, cpu = time.perf_counter(), time.process_time()
    error = root_mean_squared_error(test[TARGET], tuner(train, test, seed))
    found = error, time.perf_counter() - wall, time.process_time() - cpu
    print("{}: test RMSE {:.3f}, {:.1f} s, {:.1f} CPU s".format(tuner.__name__, *found), flush=True)
    return found


if __name__ == "__main__":
    ours, theirs = (measure(tuner, sys.argv[1]) for tuner in (workbench, plain))
    excess = ours[0] / theirs[0] - 1
    print(f"{theirs[1] / ours[1]:.1f}x sooner, {theirs[2] / ours[2]:.1f}x less CPU, test error {excess:+.1%}")
    sys.exit("The test error is over 1% above the baseline's." if excess > 0.01 else 0)
