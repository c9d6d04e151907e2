-- One row per learner and setting: Table 2 of the roughness study's paper. It has no line for the decision tree.
--
--   model: The learner
--   setting: The setting, under scikit-learn's name
--   value: The value that won, as text
from (
    values
    ('mlp', 'hidden_layer_sizes', '365'), ('mlp', 'activation', 'tanh'), ('mlp', 'solver', 'sgd'),
    ('mlp', 'alpha', '0.001'), ('mlp', 'learning_rate', 'adaptive'),
    ('gradient_boosting', 'learning_rate', '0.01739'), ('gradient_boosting', 'max_depth', '3'),
    ('gradient_boosting', 'n_estimators', '470'),
    ('xgboost', 'learning_rate', '0.03579'), ('xgboost', 'max_depth', '3'),
    ('xgboost', 'n_estimators', '436'),
    ('catboost', 'learning_rate', '0.03977'), ('catboost', 'max_depth', '3'),
    ('catboost', 'n_estimators', '261'),
    ('lightgbm', 'learning_rate', '0.07662'), ('lightgbm', 'max_depth', '3'),
    ('lightgbm', 'n_estimators', '72'),
    ('adaboost', 'learning_rate', '0.0127'), ('adaboost', 'n_estimators', '70'),
    ('random_forest', 'max_depth', '23'), ('random_forest', 'min_samples_split', '2'),
    ('random_forest', 'n_estimators', '155'),
    ('knn', 'n_neighbors', '4'), ('knn', 'weights', 'distance'), ('knn', 'p', '2'),
    ('linear', 'fit_intercept', 'true')
) as paper (model, setting, value)
