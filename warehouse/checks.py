"""Looking for faults in loaded data. A check is a query in `sql/checks` that returns the offending rows."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from warehouse import definitions, sources
from warehouse.attach import Connection
from warehouse.database import Db, connect
from warehouse.definitions import REFERENCE, Definition
from warehouse.errors import PavecastError
from warehouse.query import sql
from warehouse.snapshot import Snapshot

if TYPE_CHECKING:
    import pandas as pd

# A larger network is followed into the marts by a random sample of this many sections.
FOLLOWED_SECTIONS = 20_000
# Views that marts join, and what a section lacks when one has no row for it.
_INPUTS = {
    "core.survey": "surveys",
    "core.distress": "distress surveys",
    "core.deflection_basin": "deflection basins",
    "core.period": "periods",
    "core.layer": "layers",
    "core.traffic_year": "yearly traffic",
    "core.climate_year": "yearly climate",
    "core.climate_month": "monthly climate",
}
_OWN_RULES = "rows that fit its grain"


@dataclass(frozen=True)
class Findings:
    """`checks` counts what each check found. `marts` counts the sections that each mart loses, and why."""

    checks: "pd.DataFrame"
    marts: "pd.DataFrame"
    db: Db = None

    def rows(self, check: str) -> "pd.DataFrame":
        """The rows that one check found, in metric units."""
        return sql(offenders(check), self.db)


def check(db: Db = None) -> Findings:
    """Run every check, and follow the sections into each mart. Nothing is changed."""
    with connect(db) as con:
        return Findings(count_offenders(con, Snapshot(con, "from core.section")), count_losses(con), db)


def offenders(name: str) -> str:
    """The query of one check."""
    checks = declared()
    if name not in checks:
        raise PavecastError(f"There is no check {name!r}. Choose from {', '.join(checks)}.")
    return f"from (\n{checks[name].query}\n) order by all"


def count_offenders(con: Connection, everyone: Snapshot) -> "pd.DataFrame":
    import pandas as pd

    found = []
    for name, definition in declared().items():
        query = _over(everyone, definition.query)
        [counts] = con.execute(f"select count(*), count(distinct section_id) from (\n{query}\n)").fetchall()
        found.append((name, *counts, definition.description.split(". ")[0]))
    return pd.DataFrame(found, columns=["check", "found", "sections", "looks_for"])


def count_losses(con: Connection, most: int = FOLLOWED_SECTIONS) -> "pd.DataFrame":
    """One row per mart and thing that sections lack.

    A join that the mart can do without leaves blanks. Any other loses the section, which is counted once,
    under the join that loses most.
    """
    import pandas as pd

    sample = f"select section_id from core.section order by md5(section_id) limit {most}"
    snapshot = Snapshot(con, sample)
    everyone = {name for (name,) in con.execute("from chosen_section").fetchall()}

    def sections(rows: str) -> set[str]:
        query = _over(snapshot, f"select distinct section_id from {rows}")
        return everyone.intersection(name for (name,) in con.execute(query).fetchall())

    lacking = {view: everyone - sections(view) for view in _INPUTS}
    concrete = sections("core.period group by section_id having bool_and(surface = 'concrete')")
    marts = {view.name: view for view in definitions.views() if view.name.startswith("mart.")}
    found = []
    for mart, view in marts.items():
        con.execute(
            f"create or replace temp view {mart.replace('.', '_')} as\n{_over(snapshot, view.query)}\n"
        )
        if "section_id" not in con.sql(_over(snapshot, f"from {mart}")).columns:
            continue
        usable = sections(mart)
        joined = {_INPUTS[name]: lacking[name] for name in _INPUTS if name in _upstream(mart, marts)}
        if usable and not usable & concrete:
            joined["an asphalt surface"] = concrete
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


def _over(snapshot: Snapshot, query: str) -> str:
    """Core views come from the snapshot, so each is worked out once. Marts are too wide to be worth keeping."""

    def replace(read: re.Match[str]) -> str:
        if read[3] == "mart":
            return read[0].replace(".", "_")
        return snapshot.sql(read[0]) if read[3] == "core" else read[0]

    return REFERENCE.sub(replace, query)


def declared() -> dict[str, Definition]:
    return {path.stem: definitions.read(path) for path in sorted((sources.SQL / "checks").glob("*.sql"))}


def _upstream(name: str, views: dict[str, Definition]) -> set[str]:
    """What a mart reads, itself or through other marts."""
    reads = set(views[name].reads)
    return reads.union(*(_upstream(read, views) for read in reads if read.startswith("mart.")))
