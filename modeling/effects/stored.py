"""The effects that a warehouse's chosen training runs learned."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from modeling.effects.effect import Effect, Kind
from modeling.effects.response import USUAL_MM, Response
from modeling.evaluation.quantiles import PROBABILITIES
from modeling.forecasting.measures import Measure, find_measure
from warehouse.attach import Connection
from warehouse.database import Db


@dataclass(frozen=True)
class Effects:
    measure: Measure
    best: float
    rate: float

    def of(self, kind: Kind, surface: str) -> Effect:
        """The effect of a treatment on a road with that surface before the work."""
        doubt = np.outer(np.abs(ndtri(PROBABILITIES)), [5, 7, 10]) * self.rate
        response = Response(usual_rate=self.rate, trust=0)
        if kind.work_class in ("rebuild", "overlay", "skin"):
            removed, carried, returning = {
                "rebuild": (1.0, 0.0, 0.0),
                "overlay": (0.85, 0.3, 0.02),
                "skin": (0.2, 1.0, 0.25),
            }[kind.work_class]
            response = Response(
                fresh=self.best,
                removed=removed,
                carried=carried,
                returning=(returning,) * 3,
                ageing=((1 - carried) * self.rate,) * 3,
                usual_rate=self.rate,
                doubt=(removed * doubt).tolist(),
            )
        thickness = kind.thickness_mm or USUAL_MM
        if kind.reset is not None:
            return Effect("own reset", 0, response, thickness, float(self.measure.wear(kind.reset)))
        if kind.life_years is not None:
            return Effect("own life extension", 0, response, life_years=kind.life_years)
        return Effect("rough default", 0, response, thickness)


def effects_of(con: Connection, measure: str) -> Effects:
    found = find_measure(con, measure)
    query = "select quantile_cont(value, [0.03, 0.97]) from core.survey where measure = ?"
    [(ends,)] = con.execute(query, [found.name]).fetchall()
    best, worst = sorted(found.wear(ends or [0, 1]).tolist())
    return Effects(found, best, (worst - best) / 40)


def section_traits(db: Db, measure: str, section_ids: pd.Series) -> np.ndarray:
    """[trait, section], for `Effect.apply`."""
    return np.zeros((0, len(section_ids)), dtype=np.float32)
