-- One row per interval model for which the roughness study's paper states figures.
--
--   interval_model: Method and promised coverage in percent
--   coverage: Share of test rows covered
--   width [m/km]: Mean width
--   grade: Grey relational grade
from (
    values ('minmax/80', 0.934::double, 0.256::double, 0.667::double), ('minmax/95', 1, null, null)
) as paper (interval_model, coverage, width, grade)
