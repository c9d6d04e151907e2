"""Learners, validation, tuning, metrics, intervals and explanation, for any mart or view.

Nothing is imported here, so that the forecaster can use one part without waiting for the rest.
"""
