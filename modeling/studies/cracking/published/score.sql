-- One row per target, slice, learner and search: Table 8 of the cracking study's paper, as printed. Errors are
-- never converted: those of cracking are in ft per 100 ft2. results.cracking_performance has them in either units.
--
--   target: What was predicted
--   slice: test or train
--   learner: The learner
--   search: random, narrow_grid or bayesian
--   r2: R²
--   mse: Mean squared error
--   mae: Mean absolute error
--   rmse: Root mean squared error
from (
    values
    ('wheel_path_cracking', 'train', 'xgboost', 'random', 0.948, 0.888, 0.472, 0.942),
    ('wheel_path_cracking', 'train', 'xgboost', 'narrow_grid', 0.957, 0.725, 0.427, 0.851),
    ('wheel_path_cracking', 'train', 'xgboost', 'bayesian', 0.983, 0.453, 0.352, 0.673),
    ('wheel_path_cracking', 'train', 'extra_trees', 'random', 0.973, 0.464, 0.296, 0.681),
    ('wheel_path_cracking', 'train', 'extra_trees', 'narrow_grid', 0.970, 0.528, 0.319, 0.727),
    ('wheel_path_cracking', 'train', 'extra_trees', 'bayesian', 0.972, 0.470, 0.296, 0.686),
    ('wheel_path_cracking', 'train', 'random_forest', 'random', 0.939, 1.046, 0.587, 1.022),
    ('wheel_path_cracking', 'train', 'random_forest', 'narrow_grid', 0.965, 0.995, 0.456, 0.997),
    ('wheel_path_cracking', 'train', 'random_forest', 'bayesian', 0.970, 0.513, 0.315, 0.716),
    ('wheel_path_cracking', 'test', 'xgboost', 'random', 0.753, 4.250, 1.131, 2.061),
    ('wheel_path_cracking', 'test', 'xgboost', 'narrow_grid', 0.761, 4.131, 1.104, 2.032),
    ('wheel_path_cracking', 'test', 'xgboost', 'bayesian', 0.791, 3.862, 1.071, 1.965),
    ('wheel_path_cracking', 'test', 'extra_trees', 'random', 0.749, 4.302, 1.088, 2.074),
    ('wheel_path_cracking', 'test', 'extra_trees', 'narrow_grid', 0.747, 4.442, 1.102, 2.107),
    ('wheel_path_cracking', 'test', 'extra_trees', 'bayesian', 0.751, 4.302, 1.089, 2.074),
    ('wheel_path_cracking', 'test', 'random_forest', 'random', 0.725, 4.820, 1.264, 2.195),
    ('wheel_path_cracking', 'test', 'random_forest', 'narrow_grid', 0.756, 4.177, 1.115, 2.044),
    ('wheel_path_cracking', 'test', 'random_forest', 'bayesian', 0.747, 4.345, 1.099, 2.084),
    ('crack_initiation_age', 'train', 'xgboost', 'random', 0.952, 0.373, 0.293, 0.611),
    ('crack_initiation_age', 'train', 'xgboost', 'narrow_grid', 0.961, 0.270, 0.248, 0.520),
    ('crack_initiation_age', 'train', 'xgboost', 'bayesian', 0.987, 0.117, 0.173, 0.342),
    ('crack_initiation_age', 'train', 'extra_trees', 'random', 0.993, 0.152, 0.195, 0.390),
    ('crack_initiation_age', 'train', 'extra_trees', 'narrow_grid', 0.990, 0.190, 0.218, 0.436),
    ('crack_initiation_age', 'train', 'extra_trees', 'bayesian', 0.992, 0.156, 0.195, 0.395),
    ('crack_initiation_age', 'train', 'random_forest', 'random', 0.968, 0.535, 0.291, 0.360),
    ('crack_initiation_age', 'train', 'random_forest', 'narrow_grid', 0.994, 0.484, 0.200, 0.335),
    ('crack_initiation_age', 'train', 'random_forest', 'bayesian', 0.999, 0.002, 0.019, 0.054),
    ('crack_initiation_age', 'test', 'xgboost', 'random', 0.883, 1.855, 0.807, 1.362),
    ('crack_initiation_age', 'test', 'xgboost', 'narrow_grid', 0.891, 1.777, 0.780, 1.333),
    ('crack_initiation_age', 'test', 'xgboost', 'bayesian', 0.921, 1.603, 0.747, 1.266),
    ('crack_initiation_age', 'test', 'extra_trees', 'random', 0.902, 1.839, 0.790, 1.356),
    ('crack_initiation_age', 'test', 'extra_trees', 'narrow_grid', 0.905, 1.979, 0.804, 1.389),
    ('crack_initiation_age', 'test', 'extra_trees', 'bayesian', 0.909, 1.839, 0.791, 1.356),
    ('crack_initiation_age', 'test', 'random_forest', 'random', 0.865, 2.190, 0.930, 1.480),
    ('crack_initiation_age', 'test', 'random_forest', 'narrow_grid', 0.896, 1.766, 0.781, 1.329),
    ('crack_initiation_age', 'test', 'random_forest', 'bayesian', 0.907, 1.874, 0.765, 1.369)
) as paper (target, slice, learner, search, r2, mse, mae, rmse)
