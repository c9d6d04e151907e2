"""Forecasting condition from each section's latest survey, and what engineers do with the forecasts."""
