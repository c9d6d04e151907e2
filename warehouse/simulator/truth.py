"""The simulated world's true parameters, and its calendar. Times are years with a fraction."""

from typing import Any

import numpy as np
import pandas as pd

FIRST_YEAR = 1980
LAST_YEAR = 2025
YEARS = np.arange(FIRST_YEAR, LAST_YEAR + 1)

TRUTH: dict[str, dict[str, Any]] = {
    # maximum * (1 - exp(-beta1 * age ** beta2)), in feet per 100-ft station, is the mean of the readings.
    "longitudinal_cracking": {
        "maximum": 225.0,
        "beta1": {"do nothing": 0.012, "preventive": 0.010, "light": 0.008, "medium": 0.006, "heavy": 0.004},
        "log_beta2": {
            "intercept": 0.2,
            "traffic_level": {"low": 0.0, "medium": 0.05, "high": 0.1, "heavy": 0.16},
            "pavement_type": {"thick": 0.0, "thin": 0.08},
            "climate_zone": {"central": 0.0, "west": -0.06, "east": 0.04, "north": 0.08, "south": -0.03},
        },
        "section_noise": 0.15,
        "survey_noise": 0.2,
    },
    # start * exp(growth * wear * surface age)
    "iri": {"start": 0.9, "growth": 0.036, "survey_noise": 0.03, "run_noise": 0.015},
    # first_year * sqrt(wear * surface age)
    "rutting": {"first_year": 1.7, "survey_noise": 0.1},
    # From onset_age / wear on, the wheel paths' cracked share is 1 - exp(-(growth * wear * years) ** 1.5).
    "fatigue_cracking": {"onset_age": 7.0, "growth": 0.04, "survey_noise": 0.15},
    # From onset_age / wear on, the cracked share of slabs is 1 - exp(-growth * wear * years). Continuously
    # reinforced concrete has half that. Faulting is first_year_faulting * sqrt(wear * surface age).
    "concrete": {"onset_age": 10.0, "growth": 0.008, "first_year_faulting": 0.55, "survey_noise": 0.15},
    # at_unit_structure / structural number * exp(growth * wear * surface age), in microns under 40 kN.
    "d0": {"at_unit_structure": 1100.0, "growth": 0.02, "survey_noise": 0.03, "point_noise": 0.06},
    # Wear is the pace of a section against the typical one: its logarithm sums these effects.
    "wear": {
        "log_esal": 0.12,
        "log_structure": -0.5,
        "frost": 0.0003,
        "site_noise": 0.25,
        "section_noise": 0.2,
    },
}


def scatter(rng: np.random.Generator, spread: float, size: int) -> np.ndarray:
    """Positive factors whose mean is 1."""
    return rng.lognormal(-(spread**2) / 2, spread, size)


def to_date(time: pd.Series) -> pd.Series:
    return pd.to_datetime(np.floor((time - 1970) * 365.25), unit="D")
