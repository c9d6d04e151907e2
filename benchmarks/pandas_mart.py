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


def cracking(t):
    rows = t["mon_dis_ac_rev"].merge(
        t["mon_dis_ac_crack_index"], on=["section_id", "survey_date"], how="outer"
    )
    fhwa, width = rows["hpms16_cracking_percent_ac"], rows["survey_width"].replace(0, np.nan)
    standard = 100 * rows["wp_length_cracked"] / (152.4 * width)
    telling = rows.assign(standard=standard, fhwa=fhwa, odd=(standard - fhwa).abs() > 1)[
        (standard >= 2) & (fhwa > 0)
    ]
    sums = (
        telling.groupby("section_id")
        .agg({"standard": "sum", "fhwa": "sum", "odd": "mean"})
        .query("odd >= 0.5")
    )
    length = rows["section_id"].map((152.4 * sums["standard"] / sums["fhwa"]).round()).fillna(152.4)
    fatigue, longitudinal = (
        rows.filter(regex=f"^{name}_[lmh]$").sum(axis=1, min_count=1)
        for name in ("gator_crack_a", "long_crack_wp_l")
    )
    estimate = (2 * length * (1 - np.exp(-fatigue / 0.6 / length)) + longitudinal).clip(upper=2 * length)
    own = 100 * rows["wp_length_cracked"].fillna(estimate) / (length * width.fillna(3.7))
    return rows.assign(
        value=own.where(standard.notna() & ((own - fhwa).abs() <= 1), fhwa.fillna(own)).clip(upper=100)
    )


def surveys(t):
    runs, ruts = t["mon_hss_profile_section"], t["mon_t_prof_index_section"]
    left, right = ruts["llh_depth_1_8_mean"], ruts["rlh_depth_1_8_mean"]
    gap = runs["iri_right_wheel_path"] - runs["iri_left_wheel_path"]
    parts = [
        runs.assign(measure="iri", survey_date=runs["visit_date"], value=runs["mri"], gap=gap),
        ruts.assign(measure="rutting", value=(left + right) / 2, gap=right - left),
        cracking(t).assign(measure="cracking"),
    ]
    readings = pd.concat(
        part.reindex(columns=[*PERIOD, "measure", "survey_date", "value", "gap"]) for part in parts
    )
    days = readings.dropna(subset="value").groupby(["section_id", "measure", "survey_date"], as_index=False)
    return days.agg({"value": "mean", "gap": "mean", "construction_no": "max"}).round({"value": 6})


def recorded_and_seen_work(t):
    """The events, and the overlays that only a period's new layers show."""
    events, layers = t["construction_events_exp"], t["tst_l05b"]
    tops = layers.groupby(PERIOD, as_index=False).agg(top_before=("layer_no", "max"))
    new = layers.merge(tops.assign(construction_no=tops["construction_no"] + 1))
    new = new[
        (new["layer_no"] > new["top_before"]) & new["description"].isin([1, 4]) & (new["repr_thickness"] != 0)
    ]
    overlaid = events.loc[events["imp_type"].isin(OVERLAY), PERIOD]
    seen = new[PERIOD].drop_duplicates().merge(overlaid, how="left_anti").merge(t["experiment_section"])
    return pd.concat(
        [events, seen[PERIOD].assign(imp_date=seen["cn_assign_date"], seen=True)], ignore_index=True
    )


def work(t):
    events = recorded_and_seen_work(t)
    seen = events["seen"].notna()
    code, day = events["imp_type"], events["imp_date"]
    days = events.assign(
        overlay_date=day.where(code.isin(OVERLAY) | seen),
        skin_date=day.where(code.isin(SKIN) | seen),
        patch_date=day.where(code.between(21, 27)),
        seal_date=day.where(code.isin([1, 2, 3, 57])),
        last_work_date=day.where(~code.isin(OFF_LANE)),
        last_surfacing_code=code.where(code.isin(SKIN)),
    ).groupby(["section_id", "imp_date"])
    dates = ["overlay_date", "skin_date", "patch_date", "seal_date", "last_work_date"]
    days = days[[*dates, "last_surfacing_code", "construction_no"]].max()
    laid = days.dropna(subset="overlay_date")
    later_lift = laid.groupby(PERIOD)["overlay_date"].diff().dt.days <= 365
    overlays = (~later_lift).reindex(days.index, fill_value=False).groupby("section_id").cumsum()
    # An overlay seen in the layers has no code, and does not inherit one.
    days["last_surfacing_code"] = days["last_surfacing_code"].mask(
        days["skin_date"].notna() & days["last_surfacing_code"].isna(), -1
    )
    so_far = days.groupby("section_id").ffill().assign(overlays=overlays).reset_index()
    so_far["last_surfacing_code"] = so_far["last_surfacing_code"].replace(-1, np.nan)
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
    original, first_overlay = (
        layers["layer_no"].where(layers["description"] == role).groupby([layers[name] for name in PERIOD])
        for role in (3, 1)
    )
    above_original = layers["layer_no"] > original.transform("max").fillna(first_overlay.transform("min"))
    layers["in_overlay"] = (layers["description"] == 1) | (layers["description"] == 4) & above_original
    layers = layers[(layers["repr_thickness"] != 0) | (layers["layer_no"] == 1)]
    kind, role, thickness, material = (
        layers[name] for name in ("layer_type", "description", "repr_thickness", "matl_code")
    )
    periods = layers.assign(
        surface=kind.where(kind.isin(["AC", "PC"]) & ~role.isin([2, 8])),
        asphalt_thickness_mm=thickness.where(kind == "AC"),
        overlay_thickness_mm=thickness.where((kind == "AC") & layers["in_overlay"]),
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
    found = periods.groupby(PERIOD).agg(sums | tops | {"layer_no": "size", "in_overlay": "any"}).reset_index()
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
    names = {
        "annual_esal_trend": "esal",
        "aadtt_all_trucks_trend": "trucks_per_day",
        "annual_truck_volume_trend": "trucks",
    }
    rows = (
        t["trf_trend"]
        .merge(t["experiment_section"][[*PERIOD, "assign_date"]], how="left")
        .rename(columns=names)
    )
    year = ["section_id", "year"]
    parts = (
        rows.groupby([*year, "assign_date"], dropna=False)[list(names.values())]
        .max()
        .reset_index("assign_date")
    )
    known = parts.dropna(subset="assign_date").groupby(year)
    largest, added = known.max(), known[["esal", "trucks"]].sum(min_count=1)
    yearly = parts.groupby(year).max()
    yearly = yearly.assign(esal=added["esal"].combine_first(yearly["esal"]), parts=known["esal"].count())
    esal, count, per_day = (
        yearly["esal"],
        yearly["parts"].fillna(0),
        yearly["trucks_per_day"].replace(0, np.nan),
    )

    # Where two assignments each hold the whole year's load, it counts once.
    largest, trucks = largest.reindex(yearly.index), added["trucks"].reindex(yearly.index)
    new_year = pd.to_datetime(yearly.index.get_level_values("year"), format="%Y")
    before = (largest["assign_date"] - new_year).dt.days.clip(lower=0) / 365
    year_share = (largest["trucks"] / trucks).fillna(np.maximum(before, 1 - before))
    load_share, years_of_trucks = largest["esal"] / esal, trucks / (365 * per_day)
    whole = yearly.loc[count == 1, ["esal", "trucks_per_day"]]
    nearby = pd.concat(
        whole.rename(index=lambda year, step=step: year + step, level="year") for step in (-1, 1)
    )
    nearby = nearby.groupby(year).mean().reindex(yearly.index)
    times_nearby = esal / nearby["esal"].replace(0, np.nan) * (nearby["trucks_per_day"] / per_day).fillna(1)
    equal, too_many = load_share * count < 1.075, years_of_trucks > 1.1
    yearly["esal"] = np.select(
        [
            count < 2,
            equal & ((year_share - load_share > 0.04) | too_many),
            too_many,
            equal & (times_nearby > 1.5),
        ],
        [esal, esal / count, (esal / years_of_trucks).round(), esal / count],
        esal,
    )
    yearly = yearly.reset_index().merge(
        t["project_hist_age_exp"][["section_id", "construction_date"]], how="left"
    )
    unbuilt = (yearly["year"] < yearly["construction_date"].dt.year) & (yearly["esal"] == 0)
    return trailing(yearly.loc[~unbuilt, [*year, "esal", "trucks_per_day"]], 3)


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
    # An overlay from before the study has no date, and so no age.
    events = t["construction_events_exp"]
    first_dated = events[events["imp_type"].isin(OVERLAY)].groupby("section_id")["construction_no"].min()
    is_dated = rows["section_id"].map(first_dated) <= rows["construction_no"]
    original_age = age.where(is_dated | rows["in_overlay"].ne(True))
    rows = rows.assign(
        overlays=rows["overlays"].fillna(0),
        age_years=age,
        surface_age_years=years(day, rows["overlay_date"]).fillna(original_age),
        skin_age_years=years(day, rows["skin_date"]).fillna(original_age),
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
