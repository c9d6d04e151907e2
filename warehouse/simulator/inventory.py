"""The simulated network as LTPP's tables of sections, work, layers and traffic."""

import numpy as np
import pandas as pd

from warehouse.simulator.network import REBUILD, yearly_esal
from warehouse.simulator.truth import FIRST_YEAR, LAST_YEAR, to_date

PERIOD = ["section", "STATE_CODE", "SHRP_ID", "CONSTRUCTION_NO"]
SUBGRADES = np.array([214, 267, 141, 102])
BASES = np.array([303, 304, 331])
MATERIALS = {
    1: "Hot Mixed, Hot Laid AC, Dense Graded",
    4: "Portland Cement Concrete (JPCP)",
    102: "Fine-Grained Soils: Lean Inorganic Clay",
    141: "Fine-Grained Soils: Silt",
    214: "Coarse-Grained Soil: Silty Sand",
    267: "Coarse-Grained Soil: Clayey Gravel with Sand",
    303: "Crushed Stone",
    304: "Crushed Gravel",
    331: "Cement Aggregate Mixture",
}


def tables(
    rng: np.random.Generator, sections: pd.DataFrame, periods: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    # As in LTPP, a GPS section moves to another experiment when it is first overlaid.
    moved = periods.start.where((periods.GPS_SPS == "G") & (periods.laid > 0))
    periods = periods.assign(moved=moved.groupby(periods.section).transform("min").fillna(np.inf))
    works = periods[periods.CONSTRUCTION_NO > 1]
    layers = _layers(periods)
    mixes = _mixes(rng, layers)
    readings = mixes.drop_duplicates(["section", "LAYER_NO"]).assign(READING_NO=1)
    return {
        "EXPERIMENT_SECTION": _assignments(periods),
        "SECTION_COORDINATES": sections,
        "SECTION_GENERAL_EXP": sections.assign(MONITORED_LANE=1, LANE_WIDTH=3.66, SECTION_LENGTH=152.4),
        "SHRP_INFO": sections.assign(START_DATE=to_date(sections.entered), LTPP_LANE=1, LANES_LTPP_DIR=2),
        "PROJECT_HIST_AGE_EXP": sections.assign(CONSTRUCTION_DATE=to_date(sections.built)),
        "CONSTRUCTION_EVENTS_EXP": works.assign(
            IMP_DATE=to_date(works.start), IMP_THICKNESS=works.laid.where(works.laid > 0)
        ),
        "TST_L05B": layers,
        "ANALYSIS_TST_AC": mixes,
        "AC_DENSITY_MEAS": readings.assign(
            DENSITY=(readings.BSG * rng.normal(990, 5, len(readings))).round()
        ),
        "AC_CONSTRUCTION_TEMPS_EXP": readings.assign(LAYDOWN_TEMP=rng.normal(140, 9, len(readings)).round()),
        "TRF_TREND": _traffic(sections, periods),
        "TRF_ESAL_INPUTS_SUMMARY": periods.assign(
            END_DATE=to_date(periods.end), SN_VALUE=periods.structure.round(1).mask(periods.concrete)
        ),
    }


def _assignments(periods: pd.DataFrame) -> pd.DataFrame:
    later = periods.start >= periods.moved
    until = periods.left.where(later, np.minimum(periods.moved, periods.left))
    experiment = np.select(
        [later, periods.concrete & (periods.GPS_SPS == "S"), periods.concrete], ["6B", "2", "3"], "1"
    )
    rows = periods.assign(
        CN_ASSIGN_DATE=to_date(periods.start),
        CN_CHANGE_REASON=periods.IMP_TYPE.astype(str).where(periods.CONSTRUCTION_NO > 1),
        EXPERIMENT_NO=experiment,
        STATUS=pd.Series("O", periods.index).where(periods.left <= LAST_YEAR),
        ASSIGN_DATE=to_date(periods.moved.where(later, periods.entered)),
        DEASSIGN_DATE=to_date(until.where(until < LAST_YEAR + 1)),
    )
    projects = rows[rows.GPS_SPS == "S"].drop_duplicates("site")
    return pd.concat([rows, projects.assign(SHRP_ID=projects.prefix + "00")])


def _layers(periods: pd.DataFrame) -> pd.DataFrame:
    """The whole stack in each period. Milling takes from the top, and a rebuild removes all the asphalt."""
    first = periods.CONSTRUCTION_NO == 1
    lifts = periods.loc[
        first | (periods.laid > 0), ["section", "CONSTRUCTION_NO", "asphalt", "laid", "IMP_TYPE"]
    ]
    lifts["floor"] = (lifts.asphalt - lifts.laid).mask(first, 0)
    lifts["LAYER_NO"] = lifts.groupby("section").cumcount() + 3
    lifts["DESCRIPTION"] = np.where((lifts.LAYER_NO == 3) | (lifts.IMP_TYPE == REBUILD), 3, 1)
    top = periods[[*PERIOD, "concrete", "continuous"]].merge(
        lifts.rename(columns={"CONSTRUCTION_NO": "laid_in"})
    )
    top = top[top.laid_in <= top.CONSTRUCTION_NO].sort_values("LAYER_NO", ascending=False)
    stack = [top.section, top.CONSTRUCTION_NO]
    ceiling = top.floor.groupby(stack).cummin().groupby(stack).shift().fillna(top.asphalt)
    top["REPR_THICKNESS"] = (ceiling - top.floor).clip(lower=0)
    top["LAYER_TYPE"] = np.where(top.concrete, "PC", "AC")
    top["MATL_CODE"] = np.select([top.continuous, top.concrete], [6, 4], 1)
    subgrade = periods[PERIOD].assign(
        LAYER_NO=1, DESCRIPTION=7, LAYER_TYPE="SS", MATL_CODE=SUBGRADES[periods.subgrade]
    )
    base = periods[PERIOD].assign(
        LAYER_NO=2,
        DESCRIPTION=5,
        LAYER_TYPE=np.array(["GB", "GB", "TB"])[periods.base_material],
        MATL_CODE=BASES[periods.base_material],
        REPR_THICKNESS=periods.base,
    )
    layers = pd.concat([subgrade, base, top]).sort_values([*PERIOD, "LAYER_NO"], ignore_index=True)
    return layers.assign(MATL_CODE_EXP=layers.MATL_CODE.map(MATERIALS))


def _mixes(rng: np.random.Generator, layers: pd.DataFrame) -> pd.DataFrame:
    layers = layers[layers.LAYER_TYPE == "AC"]
    mixes = layers[["section", "LAYER_NO"]].drop_duplicates()
    voids, binder = rng.uniform(3, 9, len(mixes)), rng.uniform(4.2, 6, len(mixes))
    gravity, mineral_voids = rng.normal(2.48, 0.04, len(mixes)), voids + 2.1 * binder
    mixes = mixes.assign(
        AIR_VOIDS_AVG_WP=voids,
        AIR_VOIDS_AVG_NWP=voids + 0.7,
        VOIDS_MINERAL_AGGR=mineral_voids,
        VOIDS_FILLED_ASPHALT=100 * (1 - voids / mineral_voids),
        ASPHALT_CONTENT_MEAN=binder,
        MAX_SPEC_GRAVITY=gravity,
        BSG=gravity * (1 - voids / 100),
        NO_4_PASSING=rng.uniform(45, 70, len(mixes)),
        NO_200_PASSING=rng.uniform(3, 8, len(mixes)),
    )
    return layers.merge(mixes.round(3))


def _traffic(sections: pd.DataFrame, periods: pd.DataFrame) -> pd.DataFrame:
    """A year's load repeats under each construction number, and is split between experiment assignments."""
    first_year = np.floor(periods.start.mask(periods.CONSTRUCTION_NO == 1, periods.built)).astype(int)
    spans = np.ceil(periods.end).astype(int) - first_year
    rows = periods[[*PERIOD, "start", "moved"]].assign(YEAR=first_year).loc[periods.index.repeat(spans)]
    rows["YEAR"] += rows.groupby(level=0).cumcount().to_numpy()
    rows = rows.reset_index(drop=True)
    whole = yearly_esal(sections)[rows.section, rows.YEAR - FIRST_YEAR]
    before = (whole * (rows.moved - rows.YEAR).clip(0, 1)).round()
    esal = before.where(rows.start < rows.moved, whole - before)
    return rows.assign(
        ANNUAL_ESAL_TREND=esal,
        ANNUAL_GESAL_TREND=(esal * 1.05).round(),
        AADTT_ALL_TRUCKS_TREND=(whole / 0.9 / 365).round(),
        ANNUAL_TRUCK_VOLUME_TREND=(esal / 0.9).round(),
    )
