-- One row: the probabilities at which forecasts keep their quantiles.
--
--   probabilities: The probabilities, rising
select
    [0.005, 0.025, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.975, 0.995]::double[] as probabilities
