-- One row: the probabilities at which forecasts keep their quantiles.
--
--   probabilities: The probabilities, rising
--   lower_place: Place among them of the lower end of the 90% interval, counted from 1
--   median_place: Place of the median
--   upper_place: Place of the upper end
select
    [0.005, 0.025, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.975, 0.995]::double[] as probabilities,
    list_position(probabilities, 0.05) as lower_place,
    list_position(probabilities, 0.5) as median_place,
    list_position(probabilities, 0.95) as upper_place
