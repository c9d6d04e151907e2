"""Where the simulated sections lie, how they were built, and the work done to them."""

from string import ascii_uppercase, digits

import numpy as np
import pandas as pd

from warehouse.simulator.truth import FIRST_YEAR, LAST_YEAR, YEARS, scatter

# Each box lies on land inside its state.
STATES = pd.DataFrame(
    [
        (1, 31.3, 34.7, -88.0, -85.7, 150, 1400, 3), (5, 33.3, 36.2, -93.9, -91.4, 150, 1280, 2),
        (12, 27.2, 29.2, -82.1, -81.2, 25, 1330, 2), (13, 31.0, 33.6, -84.8, -82.5, 120, 1230, 2),
        (22, 30.5, 32.8, -93.3, -91.9, 45, 1450, 1), (28, 31.3, 34.2, -90.6, -88.7, 90, 1450, 2),
        (35, 32.3, 36.7, -108.7, -103.4, 1700, 330, 3), (40, 34.5, 36.8, -99.7, -95.0, 350, 850, 3),
        (45, 33.6, 34.6, -81.6, -79.9, 90, 1180, 1), (47, 35.2, 36.3, -89.2, -84.6, 220, 1350, 2),
        (48, 28.8, 33.4, -100.0, -97.0, 300, 760, 6), (4, 32.6, 36.5, -113.8, -109.4, 1100, 280, 2),
        (6, 35.3, 36.9, -120.3, -118.9, 150, 270, 2), (8, 37.3, 40.7, -105.0, -102.4, 1500, 390, 1),
        (16, 42.3, 44.0, -116.7, -111.4, 1300, 310, 1), (19, 41.0, 43.2, -95.5, -91.6, 330, 870, 1),
        (20, 37.3, 39.7, -101.7, -95.4, 550, 700, 2), (27, 43.8, 47.5, -96.1, -93.2, 370, 690, 2),
        (30, 45.4, 48.6, -112.0, -104.5, 950, 350, 1), (36, 42.2, 42.9, -78.5, -74.0, 400, 1030, 1),
        (39, 39.5, 41.1, -84.5, -81.3, 280, 1010, 1), (42, 39.9, 41.8, -80.2, -75.9, 400, 1080, 1),
        (53, 46.4, 48.6, -120.3, -117.4, 550, 320, 1), (55, 42.8, 45.5, -90.6, -88.4, 290, 840, 1),
    ],
    columns=["STATE_CODE", "south", "north", "west", "east", "ELEVATION", "rain", "weight"],
)  # fmt: skip

CLASSES = pd.DataFrame(
    [(1, 400e3, 210, 0.3), (11, 500e3, 230, 0.05), (2, 90e3, 140, 0.3), (14, 110e3, 150, 0.05),
     (6, 25e3, 85, 0.18), (7, 7e3, 50, 0.12)],
    columns=["FUNC_CLASS", "esal", "asphalt", "weight"],
)  # fmt: skip

# `laid` and `milled` are thicknesses in mm. Only work with a `treatment` class restarts the S-curve.
WORK = pd.DataFrame(
    [
        (1, None, 0, 0, 0.17, 0), (24, None, 0, 0, 0.12, 0), (10, None, 0, 0, 0.07, 0.25),
        (31, "preventive", 0, 0, 0.16, 0), (19, "light", 45, 0, 0.13, 0), (51, "light", 50, 40, 0.11, 0),
        (51, "medium", 100, 75, 0.13, 0), (19, "heavy", 140, 0, 0.05, 0), (18, "heavy", 180, 0, 0.06, 0),
        (6, None, 0, 0, 0, 0.45), (2, None, 0, 0, 0, 0.3),
    ],
    columns=["IMP_TYPE", "treatment", "laid", "milled", "on_asphalt", "on_concrete"],
)  # fmt: skip
REBUILD = 18
MOST_WORKS = 5
PROJECT_PREFIXES = np.array(
    [f"0{n}" for n in range(1, 10)] + [a + b for a in ascii_uppercase for b in digits + ascii_uppercase]
)


def draw(rng: np.random.Generator, options: pd.DataFrame, size: int, by: str = "weight") -> pd.DataFrame:
    picks = rng.choice(len(options), size, p=options[by] / options[by].sum())
    return options.iloc[picks].reset_index(drop=True)


def draw_sites(rng: np.random.Generator, sections: int) -> pd.DataFrame:
    """SPS projects of several sections and lone GPS sections, holding `sections` in all."""
    sizes = np.where(rng.random(sections) < 0.25, rng.integers(3, 9, sections), 1)
    sizes = np.diff(np.unique(np.minimum(np.cumsum(sizes), sections)), prepend=0)
    count = len(sizes)
    sites = draw(rng, STATES, count).join(draw(rng, CLASSES, count).drop(columns="weight"))
    sites["size"] = sizes
    sites["GPS_SPS"] = np.where(sizes > 1, "S", "G")
    sites["concrete"] = (sites.asphalt > 100) & (rng.random(count) < 0.13)
    sites["continuous"] = sites.concrete & (sites.index % 4 == 0)
    sites["LATITUDE"] = rng.uniform(sites.south, sites.north).round(4)
    sites["LONGITUDE"] = rng.uniform(sites.west, sites.east).round(4)
    sites["MERRA_ID"] = (
        ((sites.LATITUDE + 90) / 0.5).round() * 576 + ((sites.LONGITUDE + 180) / 0.625).round() + 1
    ).astype(int)
    sites["entered"] = rng.uniform(1990, 1999, count)
    sites["built"] = np.where(sizes > 1, sites.entered, rng.uniform(FIRST_YEAR + 1, sites.entered))
    sites["left"] = np.where(rng.random(count) < 0.1, rng.uniform(2008, 2020, count), LAST_YEAR + 1)
    sites["esal"] *= scatter(rng, 0.7, count)
    sites["traffic_growth"] = rng.uniform(0, 0.03, count)
    sites["subgrade"] = rng.integers(0, 4, count)
    sites["site_luck"] = rng.normal(size=count)
    sites["season"] = rng.uniform(0.3, 0.75, count)
    return sites


def draw_sections(rng: np.random.Generator, sites: pd.DataFrame) -> pd.DataFrame:
    number = sites.groupby(["STATE_CODE", "GPS_SPS"]).cumcount()
    sites = sites.assign(number=number, prefix=PROJECT_PREFIXES[number.where(sites.GPS_SPS == "S", 0)])
    sections = sites.loc[sites.index.repeat(sites["size"])].rename_axis("site").reset_index()
    count, place = len(sections), sections.groupby("site").cumcount() + 1
    in_project = sections.prefix + place.astype(str).str.zfill(2)
    return sections.assign(
        section=np.arange(count),
        SHRP_ID=in_project.where(sections.GPS_SPS == "S", (sections.number + 1001).astype(str)),
        LATITUDE=sections.LATITUDE + (place - 1) * 0.002,
        asphalt=(sections.asphalt * scatter(rng, 0.25, count)).round(),
        base=rng.integers(120, 380, count),
        base_material=rng.integers(0, 3, count),
        section_luck=rng.normal(size=count),
    )


def draw_periods(rng: np.random.Generator, sections: pd.DataFrame) -> pd.DataFrame:
    """One row per construction number, with the state of the pavement during it.

    Work is timed without regard to condition, so readings at each age are a fair sample of the true curve.
    """
    periods = sections.loc[sections.index.repeat(MOST_WORKS + 1)].reset_index(drop=True)
    count = len(periods)
    periods["CONSTRUCTION_NO"] = periods.groupby("section").cumcount() + 1
    first = periods.CONSTRUCTION_NO == 1
    gaps = pd.Series(rng.uniform(2, 13, count)).mask(first, 0)
    periods["start"] = periods.entered + gaps.groupby(periods.section).cumsum()
    work = draw(rng, WORK, count, "on_asphalt").mask(periods.concrete, draw(rng, WORK, count, "on_concrete"))
    work.loc[first, ["IMP_TYPE", "treatment", "laid", "milled"]] = (0, "do nothing", 0, 0)
    periods = periods.join(work)[periods.start < periods.left - 0.5].reset_index(drop=True)

    def carried(values: pd.Series) -> pd.Series:
        return values.groupby(periods.section).ffill()

    first, rebuilt = periods.CONSTRUCTION_NO == 1, periods.IMP_TYPE == REBUILD
    since = periods.start.mask(first, periods.built)
    periods["end"] = periods.groupby("section").start.shift(-1).fillna(periods.left)
    periods["treated"] = carried(since.where(periods.treatment.notna()))
    periods["treatment"] = carried(periods.treatment)
    periods["surfaced"] = carried(since.where(first | (periods.laid > 0)))
    periods["milled"] = periods.milled.clip(upper=periods.asphalt - 10)
    added = (periods.laid - periods.milled).mask(first, periods.asphalt)
    periods["asphalt"] = added.groupby([periods.section, rebuilt.groupby(periods.section).cumsum()]).cumsum()
    periods["structure"] = ((0.44 * periods.asphalt + 0.14 * periods.base) / 25.4).mask(periods.concrete, 9)
    return periods


def yearly_esal(sections: pd.DataFrame) -> np.ndarray:
    """Sections by YEARS; missing while a section is not built or has left the study."""
    esal, growth, built, left = (
        sections[[name]].to_numpy() for name in ("esal", "traffic_growth", "built", "left")
    )
    return np.where(
        (built < YEARS + 1) & (left > YEARS), (esal * (1 + growth) ** (YEARS - 2005)).round(), np.nan
    )
