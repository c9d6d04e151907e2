"""mart.asphalt_pair as an analyst would build it in pandas. It doubles as an independent check of the SQL.

It is spared what the public sample does not need: agencies, sites, and data filed under a project.
"""

import numpy as np
import pandas as pd

TABLES = [
    "experiment_section", "section_coordinates", "project_hist_age_exp", "construction_events_exp", "tst_l05b",
    "analysis_tst_ac", "mon_dis_ac_rev", "mon_dis_ac_crack_index", "mon_hss_profile_section",
    "mon_t_prof_index_section", "trf_trend", "trf_esal_inputs_summary", "merra_grid_section", "merra_temp_year",
    "merra_precip_year",
]  # fmt: skip
OVERLAY = [18, 19, 20, 43, 44, 48, 51, 52, 55, 56, 58, 59, 60, 61]
SKIN = [*OVERLAY, 12, 13, *range(28, 35), 45]
OFF_LANE = [8, 9, 10, 11, 17, *range(35, 43), 53]
DISTRESS = {
    "fatigue_cracking_m2": "gator_crack_a_[lmh]", "severe_fatigue_cracking_m2": "gator_crack_a_[mh]",
    "block_cracking_m2": "blk_crack_a_[lmh]", "wheel_path_longitudinal_m": "long_crack_wp_l_[lmh]",
    "other_longitudinal_m": "long_crack_nwp_l_[lmh]", "transverse_cracking_m": "trans_crack_l_[lmh]",
    "severe_transverse_cracking_m": "trans_crack_l_[mh]", "patching_m2": "patch_a_[lmh]",
    "ravelling_m2": "raveling", "bleeding_m2": "bleeding", "survey_width_m": "survey_width",
}  # fmt: skip
PERIOD = ["section_id", "construction_no"]


def read(folder):
    tables = {}
    for name in TABLES:
        rows = pd.read_parquet(folder / f"{name}.parquet").rename(columns=str.lower)
        if "shrp_id" in rows:
            rows["section_id"] = rows.pop("state_code").astype(str).str.zfill(2) + "-" + rows.pop("shrp_id")
        dates = {
            column: pd.to_datetime(rows[column]).dt.as_unit("s") for column in rows.filter(regex="_date$")
        }
        tables[name] = rows.assign(**dates)
    return tables


def years(later, earlier):
    return (later - earlier).dt.days / 365.25


def asof(left, right, on, by):
    return pd.merge_asof(left.sort_values(on), right.sort_values(on), on=on, by=by)


def surveys(t):
    runs, ruts = t["mon_hss_profile_section"], t["mon_t_prof_index_section"]
    cracks = t["mon_dis_ac_rev"].merge(
        t["mon_dis_ac_crack_index"], on=["section_id", "survey_date"], how="outer"
    )
    share = 100 * cracks["wp_length_cracked"] / (152.4 * cracks["survey_width"])
    left, right = ruts["llh_depth_1_8_mean"], ruts["rlh_depth_1_8_mean"]
    gap = runs["iri_right_wheel_path"] - runs["iri_left_wheel_path"]
    parts = [
        runs.assign(measure="iri", survey_date=runs["visit_date"], value=runs["mri"], gap=gap),
        ruts.assign(measure="rutting", value=(left + right) / 2, gap=right - left),
        cracks.assign(measure="cracking", value=share.fillna(cracks["hpms16_cracking_percent_ac"])),
    ]
    readings = pd.concat(
        part.reindex(columns=[*PERIOD, "measure", "survey_date", "value", "gap"]) for part in parts
    )
    days = readings.dropna(subset="value").groupby(["section_id", "measure", "survey_date"], as_index=False)
    return days.agg({"value": "mean", "gap": "mean", "construction_no": "max"}).round({"value": 6})


def work(t):
    events = t["construction_events_exp"]
    code, day = events["imp_type"], events["imp_date"]
    days = events.assign(
        overlay_date=day.where(code.isin(OVERLAY)),
        skin_date=day.where(code.isin(SKIN)),
        patch_date=day.where(code.between(21, 27)),
        seal_date=day.where(code.isin([1, 2, 3, 57])),
        last_work_date=day.where(~code.isin(OFF_LANE)),
        last_surfacing_code=code.where(code.isin(SKIN)),
    ).groupby(["section_id", "imp_date"])
    dates = ["overlay_date", "skin_date", "patch_date", "seal_date", "last_work_date"]
    days = days[[*dates, "last_surfacing_code", "construction_no"]].max()
    overlays = days["overlay_date"].notna().groupby("section_id").cumsum()
    so_far = days.groupby("section_id").ffill().assign(overlays=overlays).reset_index()
    return so_far.rename(columns={"imp_date": "survey_date", "construction_no": "worked_no"})


def history(rows):
    rows = rows.sort_values(["section_id", "measure", "survey_date"], ignore_index=True)
    rows["t"] = t = years(rows["survey_date"], pd.Timestamp("2000-01-01"))
    rows["wear"] = wear = np.sqrt(rows["value"]).mask(
        rows["measure"] == "iri", np.log(rows["value"].clip(0.01))
    )
    terms = rows.assign(tt=t * t, tw=t * wear, ww=wear * wear, e=np.exp(t / 2), ew=np.exp(t / 2) * wear)
    surface = terms.groupby(["section_id", "measure", "skin_date"], dropna=False)
    life = rows.groupby(["section_id", "measure"])["wear"]
    n = surface.cumcount() + 1
    mean = surface[["t", "wear", "tt", "tw", "ww", "e", "ew"]].cumsum().div(n, axis=0)
    covariance = mean["tw"] - mean["t"] * mean["wear"]
    trend = covariance / (mean["tt"] - mean["t"] ** 2 + 1 / n)
    rows = rows.assign(
        readings=n,
        history_years=t - surface["t"].cummin(),
        last_step=surface["wear"].diff(),
        last_step_years=surface["t"].diff(),
        first_wear=surface["wear"].transform("first"),
        change_since_first=lambda rows: wear - rows["first_wear"],
        below_peak=surface["wear"].cummax() - wear,
        above_best=wear - surface["wear"].cummin(),
        above_recent=wear - mean["ew"] / mean["e"],
        trend=trend,
        above_trend=wear - mean["wear"] - trend * (t - mean["t"]),
        scatter=np.sqrt((mean["ww"] - mean["wear"] ** 2 - trend * covariance).clip(0)),
        below_worst_ever=life.cummax() - wear,
        step_across_work=life.diff(),
        wheel_path_imbalance=rows["gap"].abs() / (rows["value"] + 0.1),
    )
    wide = rows.pivot(
        index=["section_id", "survey_date", "skin_date"], columns="measure", values=["value", "trend"]
    )
    latest = wide.groupby(["section_id", "skin_date"], dropna=False).ffill()
    worst = wide["value"].groupby("section_id").ffill().groupby("section_id").cummax()
    others = pd.concat(
        [latest["value"], latest["trend"].add_suffix("_trend"), worst.add_prefix("worst_")], axis=1
    )
    return rows.merge(others.droplevel("skin_date").reset_index(), on=["section_id", "survey_date"])


def structure(t):
    mixes = t["analysis_tst_ac"][
        [*PERIOD, "layer_no", "air_voids_avg_wp", "voids_mineral_aggr", "asphalt_content_mean"]
    ]
    layers = t["tst_l05b"].merge(mixes, how="left").sort_values("layer_no")
    layers = layers[(layers["repr_thickness"] != 0) | (layers["layer_no"] == 1)]
    kind, role, thickness, material = (
        layers[name] for name in ("layer_type", "description", "repr_thickness", "matl_code")
    )
    periods = layers.assign(
        surface=kind.where(kind.isin(["AC", "PC"]) & ~role.isin([2, 8])),
        asphalt_thickness_mm=thickness.where(kind == "AC"),
        overlay_thickness_mm=thickness.where((kind == "AC") & (role == 1)),
        concrete_thickness_mm=thickness.where(kind == "PC"),
        base_thickness_mm=thickness.where(kind.isin(["GB", "GS", "TB", "TS"]) & (role != 11)),
        treated_base_thickness_mm=thickness.where(kind.isin(["TB", "TS"])),
        top_material_code=material,
        base_material_code=material.where(role == 5),
        subgrade_material_code=material.where(role == 7),
    ).rename(
        columns={
            "air_voids_avg_wp": "air_voids_pct",
            "voids_mineral_aggr": "vma_pct",
            "asphalt_content_mean": "binder_pct",
        }
    )
    sums = dict.fromkeys(periods.filter(regex="_mm$"), "sum")
    tops = dict.fromkeys(periods.filter(regex="material_code$|_pct$|^surface$"), "last")
    found = periods.groupby(PERIOD).agg(sums | tops | {"layer_no": "size"}).reset_index()
    numbers = t["trf_esal_inputs_summary"][[*PERIOD, "sn_value"]]
    return found.merge(numbers, how="left").rename(
        columns={"layer_no": "layer_count", "sn_value": "structural_number"}
    )


def trailing(rows, span):
    """Each section's means over the `span` years before each year."""
    rows = rows.assign(day=pd.to_datetime(rows.pop("year") + 1, format="%Y").dt.as_unit("s")).sort_values(
        "day"
    )
    means = rows.set_index("day").groupby("section_id").rolling(f"{365 * span - 180}D").mean()
    return means.groupby("section_id").ffill().reset_index().rename(columns={"day": "survey_date"})


def traffic(t):
    rows = t["trf_trend"].merge(t["experiment_section"][[*PERIOD, "assign_date"]], how="left")
    rows = rows.rename(columns={"annual_esal_trend": "esal", "aadtt_all_trucks_trend": "trucks_per_day"})
    assignments = rows.groupby(["section_id", "year", "assign_date"], dropna=False)[
        ["esal", "trucks_per_day"]
    ].max()
    known = assignments["esal"].where(assignments.index.get_level_values("assign_date").notna())
    yearly = assignments.groupby(["section_id", "year"]).max()
    yearly["esal"] = known.groupby(["section_id", "year"]).sum(min_count=1).fillna(yearly["esal"])
    return trailing(yearly.reset_index(), 3)


def climate(t):
    names = {
        "temp_avg": "temperature_c",
        "precipitation": "precipitation_mm",
        "freeze_thaw": "freeze_thaw_days",
    }
    cells = t["merra_temp_year"].merge(t["merra_precip_year"]).rename(columns=names)
    rows = t["merra_grid_section"][["section_id", "merra_id"]].merge(cells)
    return trailing(rows[["section_id", "year", "freeze_index", *names.values()]], 10)


def asphalt_pairs(folder):
    t = read(folder)
    rows = asof(surveys(t), work(t), "survey_date", "section_id")
    rows["construction_no"] = rows["construction_no"].fillna(rows["worked_no"]).fillna(1).astype("int32")
    rows = history(rows).merge(structure(t), on=PERIOD, how="left").query("surface != 'PC'")

    raw = t["mon_dis_ac_rev"]
    totals = {
        name: raw.filter(regex=f"^{parts}$").sum(axis=1, min_count=1) for name, parts in DISTRESS.items()
    }
    rows = asof(
        rows,
        raw[[*PERIOD, "survey_date"]].assign(distress_date=raw["survey_date"], **totals),
        "survey_date",
        PERIOD,
    )
    rows = asof(asof(rows, traffic(t), "survey_date", "section_id"), climate(t), "survey_date", "section_id")
    rows = rows.merge(t["section_coordinates"], how="left").rename(columns={"elevation": "elevation_m"})
    rows = rows.merge(t["project_hist_age_exp"][["section_id", "construction_date"]], how="left")

    day = rows["survey_date"]
    age = years(day, rows["construction_date"]).where(lambda age: age >= 0)
    rows = rows.assign(
        overlays=rows["overlays"].fillna(0),
        age_years=age,
        surface_age_years=years(day, rows["overlay_date"]).fillna(age),
        skin_age_years=years(day, rows["skin_date"]).fillna(age),
        years_since_patching=years(day, rows["patch_date"]),
        years_since_sealing=years(day, rows["seal_date"]),
        years_since_work=years(day, rows["last_work_date"]),
        distress_age_years=years(day, rows["distress_date"]),
        value_per_year=lambda rows: rows["value"] / (rows["skin_age_years"] + 1),
    )
    spell = [*PERIOD, "measure", "last_work_date"]
    later = rows[[*spell, "survey_date", "value"]].rename(
        columns={"survey_date": "target_date", "value": "target_value"}
    )
    pairs = rows.rename(columns={"survey_date": "origin_date", "value": "origin_value"}).merge(
        later, on=spell
    )
    pairs["horizon_years"] = years(pairs["target_date"], pairs["origin_date"])
    return pairs[pairs["horizon_years"].between(0.25, 10)]
