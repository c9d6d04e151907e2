"""Simulated weather, as MERRA cells and weather stations report it."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from warehouse.simulator.truth import YEARS, scatter

SUMS = ["FREEZE_INDEX", "FREEZE_THAW", "PRECIPITATION", "EVAPORATION", "PRECIP_DAYS"]
MEANS = ["TEMP_AVG", "TEMP_MEAN_AVG"]


def draw_months(rng: np.random.Generator, sites: pd.DataFrame) -> pd.DataFrame:
    cells = sites.drop_duplicates("MERRA_ID")[["MERRA_ID", "LATITUDE", "ELEVATION", "rain"]]
    cells["rain"] *= scatter(rng, 0.1, len(cells))
    calendar = pd.MultiIndex.from_product([YEARS, range(1, 13)], names=["YEAR", "MONTH"]).to_frame(
        index=False
    )
    months = cells.merge(calendar, how="cross")
    count = len(months)
    normal = 46 - 0.85 * months.LATITUDE - 0.002 * months.ELEVATION
    swing = (0.45 * months.LATITUDE - 5) * np.cos((months.MONTH - 1) * np.pi / 6)
    temperature = (normal - swing + rng.normal(0, 1.3, count)).round(1)
    rain = (months.rain / 12 * scatter(rng, 0.5, count)).round(1)
    return months[["MERRA_ID", "YEAR", "MONTH"]].assign(
        TEMP_AVG=temperature,
        TEMP_MEAN_AVG=temperature + 0.3,
        FREEZE_INDEX=(60 * np.logaddexp(0, -temperature / 2)).round(),
        FREEZE_THAW=(30 * (ndtr((6 - temperature) / 5) - ndtr((-6 - temperature) / 5))).round(),
        PRECIPITATION=rain,
        EVAPORATION=(0.6 * rain).round(1),
        PRECIP_DAYS=30,
    )


def by_year(months: pd.DataFrame) -> pd.DataFrame:
    years = months.groupby(["MERRA_ID", "YEAR"])
    return years[MEANS].mean().join(years[SUMS].sum()).round(1).reset_index()


def normals(years: pd.DataFrame) -> pd.DataFrame:
    """Each cell's mean freezing index and its zone under the imbalance paper's limits."""
    mean = years.groupby("MERRA_ID").mean()
    inches, fahrenheit = mean.PRECIPITATION / 25.4, mean.TEMP_AVG * 1.8 + 32
    tests = [inches < 16, inches > 38, fahrenheit < 61.25, fahrenheit > 70]
    zone = np.select(tests, ["west", "east", "north", "south"], "central")
    return pd.DataFrame({"frost": mean.FREEZE_INDEX, "climate_zone": zone})


def tables(sections: pd.DataFrame, months: pd.DataFrame, years: pd.DataFrame) -> dict[str, pd.DataFrame]:
    row, column = np.divmod(sections.MERRA_ID - 1, 576)
    found = {"MERRA_GRID_SECTION": sections.assign(LATITUDE=row * 0.5 - 90, LONGITUDE=column * 0.625 - 180)}
    # MERRA covers every section, so a few stations are enough to show their tables.
    stations = sections[["STATE_CODE", "SHRP_ID", "MERRA_ID"]].iloc[::25]
    stations["VWS_ID"] = stations.STATE_CODE.astype(str).str.zfill(2) + stations.SHRP_ID
    found["CLM_SITE_VWS_LINK"] = stations
    spans = [(years, "YEAR", "ANNUAL", "ANN", "YR"), (months, "MONTH", "MONTH", "MON", "MONTH")]
    for rows, span, station_span, short, suffix in spans:
        names = {
            "TEMP_AVG": f"MEAN_{short}_TEMP_AVG",
            "FREEZE_INDEX": f"FREEZE_INDEX_{suffix}",
            "FREEZE_THAW": f"FREEZE_THAW_{suffix}",
            "PRECIPITATION": f"TOTAL_{short}_PRECIP",
        }
        at_stations = stations.merge(rows).rename(columns=names)
        for kind in ("TEMP", "PRECIP"):
            found[f"MERRA_{kind}_{span}"] = rows
            found[f"CLM_VWS_{kind}_{station_span}"] = at_stations
    return found
