"""The true condition of simulated sections, read with noise into LTPP's survey tables."""

import numpy as np
import pandas as pd

from warehouse.simulator.truth import TRUTH, YEARS, scatter, to_date

LENGTH, WIDTH, WHEEL_PATH = 152.4, 3.66, 0.76
SENSOR_OFFSETS_MM = (0, 203, 305, 457, 610, 914, 1524)
PLATE_RADIUS_MM = 150
KEY = ["STATE_CODE", "SHRP_ID", "CONSTRUCTION_NO"]


def tables(rng: np.random.Generator, periods: pd.DataFrame) -> dict[str, pd.DataFrame]:
    true, count = TRUTH["wear"], len(periods)
    wear = np.exp(
        true["log_esal"] * np.log(periods.esal / 1e5)
        + true["log_structure"] * np.log(periods.structure / 4.5)
        + true["frost"] * periods.frost
        + true["site_noise"] * periods.site_luck
        + true["section_noise"] * periods.section_luck
    )
    surface = [periods.section, periods.surfaced]
    periods = periods.assign(
        wear=wear,
        finish=pd.Series(scatter(rng, 0.18, count)).groupby(surface).transform("first"),
        softness=pd.Series(scatter(rng, 0.25, count)).groupby(surface).transform("first"),
        proneness=scatter(rng, TRUTH["longitudinal_cracking"]["section_noise"], count)[periods.section],
    )
    profiles = _profiles(rng, _visits(rng, periods, 0.85))
    distress = _distress(rng, _visits(rng, periods[~periods.concrete], 0.65))
    drops = _drops(rng, _visits(rng, periods, 0.95))
    slabs = _concrete_distress(rng, _visits(rng, periods[periods.concrete], 0.65))
    sensors = pd.DataFrame(
        {"SENSOR_NO": range(1, 8), "CENTER_OFFSET": SENSOR_OFFSETS_MM, "CONFIGURATION_NO": "1"}
    )
    return {
        "MON_HSS_PROFILE_SECTION": profiles,
        "MON_HSS_VISIT_NO": profiles[profiles.RUN_NUMBER == 1],
        "MON_T_PROF_INDEX_SECTION": _ruts(rng, distress),
        "MON_DIS_AC_REV": distress,
        "MON_DIS_AC_CRACK_INDEX": distress,
        "ANALYSIS_DIS_JPCC": slabs[~slabs.continuous],
        "ANALYSIS_DIS_CRCP": slabs[slabs.continuous],
        "MON_DEFL_DROP_DATA": drops,
        "MON_DEFL_LOC_INFO": drops[drops.DROP_NO == 1],
        "MON_DEFL_DEV_CONFIG": sensors[:1].assign(PLATE_RADIUS=PLATE_RADIUS_MM),
        "MON_DEFL_DEV_SENSORS": sensors,
    }


def _visits(rng: np.random.Generator, periods: pd.DataFrame, chance: float) -> pd.DataFrame:
    """A crew comes to a site at most once a year, near its usual season, and surveys all its sections."""
    sites = periods.drop_duplicates("site")[["site", "season"]].merge(
        pd.DataFrame({"year": YEARS}), how="cross"
    )
    sites["time"] = sites.year + sites.season + rng.uniform(-0.12, 0.12, len(sites))
    sites = sites[(rng.random(len(sites)) < chance) | (sites.year == YEARS[-1])]
    spans = (
        periods[["site", "start", "end"]].reset_index(names="period").merge(sites[["site", "year", "time"]])
    )
    spans = spans[(spans.time > spans.start + 0.01) & (spans.time < spans.end - 0.01)]
    visits = periods.loc[spans.period].assign(time=spans.time.to_numpy(), year=spans.year.to_numpy())
    visits = visits.reset_index(drop=True)
    return visits.assign(
        date=to_date(visits.time),
        worn=visits.wear * (visits.time - visits.surfaced),
        VISIT_NO=(visits.section * 10_000 + visits.year).astype(str),
    )


def _profiles(rng: np.random.Generator, visits: pd.DataFrame) -> pd.DataFrame:
    true = TRUTH["iri"]
    start = true["start"] * visits.finish * np.where(visits.concrete, 1.35, 1)
    iri = start * np.exp(true["growth"] * visits.worn.clip(upper=45))
    runs = visits[[*KEY, "VISIT_NO"]].assign(
        VISIT_DATE=visits.date, iri=iri * scatter(rng, true["survey_noise"], len(visits))
    )
    runs = runs.loc[runs.index.repeat(rng.choice([4, 5, 5, 5, 6], len(runs)))]
    left, right = (runs.iri * side * scatter(rng, true["run_noise"], len(runs)) for side in (0.96, 1.04))
    return runs.assign(
        RUN_NUMBER=runs.groupby(level=0).cumcount() + 1,
        IRI_LEFT_WHEEL_PATH=left.round(3),
        IRI_RIGHT_WHEEL_PATH=right.round(3),
        MRI=((left + right) / 2).round(3),
    )


def _ruts(rng: np.random.Generator, visits: pd.DataFrame) -> pd.DataFrame:
    true = TRUTH["rutting"]
    depth = true["first_year"] * visits.softness * np.sqrt(visits.worn)
    left, right = ((depth * scatter(rng, true["survey_noise"], len(visits))).round() for _ in range(2))
    return visits[[*KEY, "VISIT_NO", "SURVEY_DATE"]].assign(
        RUN_NUMBER=1,
        NO_PROFILES=11,
        LLH_DEPTH_1_8_MEAN=left,
        RLH_DEPTH_1_8_MEAN=right,
        MAX_MEAN_DEPTH_1_8=np.maximum(left, right),
    )


def _longitudinal(rng: np.random.Generator, visits: pd.DataFrame) -> pd.Series:
    """Metres of longitudinal cracking in the section."""
    true = TRUTH["longitudinal_cracking"]
    effects = dict(true["log_beta2"])
    traffic = pd.cut(
        20 * visits.mean_esal, [0, 2e5, 7.5e5, 3e6, np.inf], labels=list(effects["traffic_level"])
    )
    family = visits.assign(
        traffic_level=traffic.astype(str), pavement_type=np.where(visits.asphalt > 63.5, "thick", "thin")
    )
    beta2 = np.exp(
        effects.pop("intercept") + sum(family[name].map(effects[name]).astype(float) for name in effects)
    )
    damage = visits.treatment.map(true["beta1"]).astype(float) * (visits.time - visits.treated) ** beta2
    per_station = true["maximum"] * -np.expm1(-damage)
    return per_station * visits.proneness * scatter(rng, true["survey_noise"], len(visits)) * LENGTH / 100


def _distress(rng: np.random.Generator, visits: pd.DataFrame) -> pd.DataFrame:
    true, count = TRUTH["fatigue_cracking"], len(visits)
    # A seal coat hides cracks for two years.
    hidden = (visits.treated > visits.surfaced) & (visits.time < visits.treated + 2)
    since_onset = (visits.worn - true["onset_age"]).clip(lower=0).mask(hidden, 0)
    share = -np.expm1(-((true["growth"] * since_onset) ** 1.5)) * scatter(rng, true["survey_noise"], count)
    fatigue = 2 * LENGTH * share.clip(upper=1)
    longitudinal = _longitudinal(rng, visits)
    in_wheel_path = longitudinal * rng.uniform(0, 0.3, count) * (since_onset > 0)
    transverse = rng.poisson((0.3 + visits.frost / 400) * (visits.time - visits.treated))
    totals = {
        "GATOR_CRACK_A": fatigue * WHEEL_PATH,
        "LONG_CRACK_WP_L": in_wheel_path,
        "LONG_CRACK_NWP_L": longitudinal - in_wheel_path,
        "TRANS_CRACK_NO": transverse,
        "TRANS_CRACK_L": transverse * 2.8,
        "BLK_CRACK_A": 0 * fatigue,
        "EDGE_CRACK_L": 0 * fatigue,
        "PATCH_A": 6.0 * (visits.IMP_TYPE == 24),
        "POTHOLES_NO": rng.poisson(share**2),
    }
    rows = visits[[*KEY, "VISIT_NO", "softness", "worn"]].copy()
    for stem, total in totals.items():
        moderate, high = (
            np.floor(total * 0.4 * share.clip(upper=1)),
            np.floor(total * 0.2 * share.clip(upper=1)),
        )
        rows[f"{stem}_L"], rows[f"{stem}_M"], rows[f"{stem}_H"] = (
            (total - moderate - high).round(1),
            moderate,
            high,
        )
    cracked = (fatigue + in_wheel_path).clip(upper=2 * LENGTH).round(1)
    return rows.assign(
        SURVEY_DATE=visits.date,
        SURVEY_WIDTH=WIDTH,
        WP_LENGTH_CRACKED=cracked,
        HPMS16_CRACKING_PERCENT_AC=(100 * cracked / (LENGTH * WIDTH)).round(),
        MEPDG_CRACKING_PERCENT_AC=(100 * fatigue * WHEEL_PATH / (LENGTH * WIDTH)).round(),
    )


def _concrete_distress(rng: np.random.Generator, visits: pd.DataFrame) -> pd.DataFrame:
    true, count = TRUTH["concrete"], len(visits)
    since_onset = (visits.worn - true["onset_age"]).clip(lower=0)
    cracking = 100 * -np.expm1(-true["growth"] * since_onset * scatter(rng, true["survey_noise"], count))
    faulting = true["first_year_faulting"] * visits.softness * np.sqrt(visits.worn)
    return visits[[*KEY, "continuous"]].assign(
        SURVEY_DATE=visits.date,
        HPMS16_CRACKING_PERCENT_JPCC=cracking.round(),
        HPMS16_CRACKING_PERCENT_CRCP=(cracking / 2).round(),
        AVG_WHEELPATH_FAULT=(faulting * scatter(rng, true["survey_noise"], count)).round(1),
        TRANS_CRACK_NO=(cracking / 3).round(),
        PUNCHOUTS_NO=(cracking / 10).round(),
    )


def _drops(rng: np.random.Generator, visits: pd.DataFrame) -> pd.DataFrame:
    """Three test points a visit, each struck at about 40 and 53 kN."""
    true = TRUTH["d0"]
    d0 = true["at_unit_structure"] / visits.structure * np.exp(true["growth"] * visits.worn)
    points = visits[KEY].assign(
        TEST_DATE=visits.date,
        d0=d0 * scatter(rng, true["survey_noise"], len(visits)),
        reach_mm=130 + 55 * visits.structure,
        PVMT_SURF_TEMP=rng.normal(24, 6, len(visits)).round(1),
    )
    points = points.merge(
        pd.DataFrame({"POINT_LOC": [0, 76.2, 152.4], "TEST_TIME": ["0900", "0915", "0930"]}), how="cross"
    )
    points["d0"] *= scatter(rng, true["point_noise"], len(points))
    drops = points.merge(
        pd.DataFrame({"DROP_NO": [1, 2], "DROP_HEIGHT": [2, 3], "kn": [40, 53]}), how="cross"
    )
    load = drops.kn * scatter(rng, 0.02, len(drops))
    for sensor, offset in enumerate(SENSOR_OFFSETS_MM, 1):
        shape = (1 + (offset / drops.reach_mm) ** 2) ** -0.75
        drops[f"PEAK_DEFL_{sensor}"] = (drops.d0 * load / 40 * shape + rng.normal(0, 1, len(drops))).round()
    pressure = load / (np.pi * (PLATE_RADIUS_MM / 1000) ** 2)
    return drops.assign(DROP_LOAD=pressure.round(), DEFL_UNIT_ID="SIM-1", LANE_NO="F3", CONFIGURATION_NO="1")
