-- One row per learner and scenario: Tables 3 to 8 of the deflection study's paper.
--
--   learner: svr, random_forest or mlp
--   scenario: The paper's scenario
--   r2: R² of D0, of IRI and of IRI given D0, each with two years of history and then three
from (
    values
    ('svr', 1, [0.11, 0.14, 0.04, 0.06, 0.03, 0.05]), ('svr', 2, [0.11, 0.15, 0.04, 0.06, 0.04, 0.06]),
    ('svr', 3, [0.11, 0.13, 0.04, 0.05, 0.05, 0.07]), ('svr', 4, [0.91, 0.98, 0.84, 0.86, 0.83, 0.81]),
    ('svr', 5, [0.90, 0.98, 0.86, 0.86, 0.82, 0.90]),
    ('random_forest', 1, [0.93, 0.98, 0.84, 0.89, 0.85, 0.91]),
    ('random_forest', 2, [0.92, 0.98, 0.86, 0.88, 0.85, 0.89]),
    ('random_forest', 3, [0.92, 0.98, 0.84, 0.89, 0.85, 0.90]),
    ('random_forest', 4, [0.92, 0.98, 0.83, 0.86, 0.83, 0.89]),
    ('random_forest', 5, [0.92, 0.98, 0.85, 0.89, 0.84, 0.90]),
    ('mlp', 1, [0, 0, 0, 0, 0, 0]), ('mlp', 2, [0, 0, 0, 0, 0, 0]), ('mlp', 3, [0, 0, 0, 0, 0, 0]),
    ('mlp', 4, [0.92, 0.98, 0.82, 0.91, 0.83, 0.89]), ('mlp', 5, [0.92, 0.99, 0.85, 0.91, 0.84, 0.91])
) as paper (learner, scenario, r2)
