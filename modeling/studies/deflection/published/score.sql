-- One row per learner and scenario: Tables 3 to 8 of the deflection study's paper. It prints each MSE with the unit
-- of the reading itself; they are read here as squares of it.
--
--   learner: svr, random_forest or mlp
--   scenario: The paper's scenario
--   r2: R² of D0, of IRI and of IRI given D0, each with two years of history and then three
--   mse: Their mean squared errors, always metric; null where the paper prints them as infinite
from (
    values
    ('svr', 1, [0.11, 0.14, 0.04, 0.06, 0.03, 0.05], [1401, 1415, 0.31, 0.31, 0.32, 0.35]),
    ('svr', 2, [0.11, 0.15, 0.04, 0.06, 0.04, 0.06], [1434, 1435, 0.33, 0.33, 0.32, 0.33]),
    ('svr', 3, [0.11, 0.13, 0.04, 0.05, 0.05, 0.07], [1362, 1494, 0.32, 0.35, 0.32, 0.33]),
    ('svr', 4, [0.91, 0.98, 0.84, 0.86, 0.83, 0.81], [144, 37, 0.05, 0.05, 0.05, 0.07]),
    ('svr', 5, [0.90, 0.98, 0.86, 0.86, 0.82, 0.90], [151, 30, 0.05, 0.05, 0.06, 0.03]),
    ('random_forest', 1, [0.93, 0.98, 0.84, 0.89, 0.85, 0.91], [111, 35, 0.05, 0.04, 0.05, 0.03]),
    ('random_forest', 2, [0.92, 0.98, 0.86, 0.88, 0.85, 0.89], [125, 37, 0.05, 0.04, 0.05, 0.04]),
    ('random_forest', 3, [0.92, 0.98, 0.84, 0.89, 0.85, 0.90], [121, 33, 0.05, 0.04, 0.05, 0.04]),
    ('random_forest', 4, [0.92, 0.98, 0.83, 0.86, 0.83, 0.89], [137, 29, 0.06, 0.06, 0.06, 0.04]),
    ('random_forest', 5, [0.92, 0.98, 0.85, 0.89, 0.84, 0.90], [131, 34, 0.05, 0.04, 0.05, 0.04]),
    ('mlp', 1, [0.00, 0.00, 0.00, 0.00, 0.00, 0.00], null),
    ('mlp', 2, [0.00, 0.00, 0.00, 0.00, 0.00, 0.00], null),
    ('mlp', 3, [0.00, 0.00, 0.00, 0.00, 0.00, 0.00], null),
    ('mlp', 4, [0.92, 0.98, 0.82, 0.91, 0.83, 0.89], [129, 27, 0.06, 0.03, 0.06, 0.04]),
    ('mlp', 5, [0.92, 0.99, 0.85, 0.91, 0.84, 0.91], [120, 20, 0.05, 0.03, 0.06, 0.03])
) as paper (learner, scenario, r2, mse)
