-- One row per model: Table 3 of the roughness study's paper.
--
--   model: The learner
--   r2: R², as a squared correlation
--   mae [m/km]: Mean absolute error
--   mse [(m/km)2]: Mean squared error
--   aic: Akaike's information criterion
--   explained_variance: Explained variance
--   wape: Total error over total IRI, which the paper calls MAPE
from (
    values
    ('mlp', 0.929, 0.095, 0.017, -419.453, 0.921, 0.081),
    ('decision_tree', 0.917, 0.095, 0.021, -405.717, 0.908, 0.075),
    ('knn', 0.789, 0.152, 0.046, -319.624, 0.782, 0.121),
    ('random_forest', 0.919, 0.092, 0.020, -428.647, 0.920, 0.074),
    ('gradient_boosting', 0.905, 0.094, 0.022, -398.625, 0.901, 0.074),
    ('xgboost', 0.894, 0.093, 0.024, -388.888, 0.889, 0.073),
    ('catboost', 0.915, 0.095, 0.019, -414.226, 0.914, 0.078),
    ('adaboost', 0.916, 0.095, 0.018, -421.255, 0.916, 0.079),
    ('lightgbm', 0.927, 0.090, 0.016, -431.953, 0.926, 0.072),
    ('linear', 0.885, 0.141, 0.030, -341.853, 0.838, 0.085)
) as paper (model, r2, mae, mse, aic, explained_variance, wape)
