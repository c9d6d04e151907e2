"""Following sections into each mart, and counting what those that are lost lack."""

from typing import TYPE_CHECKING

from warehouse import definitions
from warehouse.attach import Connection, first_row
from warehouse.definitions import Definition
from warehouse.snapshot import Snapshot

if TYPE_CHECKING:
    import pandas as pd

# Views that marts join, and what a section lacks when one has no row for it.
_INPUTS = {
    "core.survey": "surveys",
    "core.distress": "distress surveys",
    "core.deflection_survey": "deflection basins",
    "core.period": "periods",
    "core.layer": "layers",
    "core.traffic_year": "yearly traffic",
    "core.climate_year": "yearly climate",
    "core.climate_month": "monthly climate",
}
# No model learns from these, and results.left_out tells what the outlook loses.
_OUTLOOK_STEPS = ("mart.repair", "mart.survey_step", "mart.known_state", "mart.start")
_OWN_RULES = "rows that fit its grain"


def count_losses(con: Connection, snapshot: Snapshot, most: int) -> "pd.DataFrame":
    """One row per mart and thing that sections lack. A `snapshot` of over `most` is replaced by a sample.

    A join that the mart can do without leaves blanks. Any other loses the section, which is counted once,
    under the join that loses most.
    """
    import pandas as pd

    if first_row(con, f"from chosen_section limit 1 offset {most}"):
        snapshot = Snapshot(con, f"from chosen_section order by md5(section_id) limit {most}")

    def sections(rows: str, keep: bool = True) -> set[str]:
        query = snapshot.sql(f"select distinct section_id from {rows}", keep)
        return {name for (name,) in con.execute(query).fetchall()}

    everyone = sections("chosen_section")
    lacking = {view: everyone - sections(view) for view in _INPUTS}
    concrete = sections("core.period group by section_id having bool_and(surface = 'concrete')")
    marts = {view.name: view for view in definitions.views() if view.name.startswith("mart.")}
    found = []
    for mart in (name for name in marts if name in snapshot.by_section):
        if mart in _OUTLOOK_STEPS:
            continue
        usable = sections(mart, keep=False)
        joined = {"an asphalt surface": concrete} if usable and not usable & concrete else {}
        joined |= {_INPUTS[name]: lacking[name] for name in _INPUTS if name in _upstream(mart, marts)}
        counts = _attribute(everyone - usable, usable, joined) or [("", 0, 0)]
        found += [(mart, len(usable), len(everyone), *count) for count in counts]
    columns = ["mart", "usable", "of", "sections_without", "lost", "kept_with_blanks"]
    return pd.DataFrame(found, columns=columns).sort_values("mart", kind="stable", ignore_index=True)


def _attribute(lost: set[str], usable: set[str], lacking: dict[str, set[str]]) -> list[tuple[str, int, int]]:
    counts = []
    for thing, without in sorted(lacking.items(), key=lambda item: -len(item[1])):
        if usable & without:
            counts.append((thing, 0, len(usable & without)))
        elif lost & without:
            counts.append((thing, len(lost & without), 0))
            lost = lost - without
    return counts + [(_OWN_RULES, len(lost), 0)] * bool(lost)


def _upstream(name: str, views: dict[str, Definition]) -> set[str]:
    """What a mart reads, itself or through other marts."""
    reads = set(views[name].reads)
    return reads.union(*(_upstream(read, views) for read in reads if read.startswith("mart.")))
