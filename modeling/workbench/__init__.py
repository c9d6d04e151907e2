"""Learners, validation, tuning, metrics, intervals and explanation, for any mart or view."""
