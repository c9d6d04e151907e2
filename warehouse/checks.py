"""Looking for faults in loaded data. A check is a query in `sql/checks` that returns the offending rows."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from warehouse import conversion, definitions, sources
from warehouse.attach import Connection
from warehouse.database import Db, connect
from warehouse.definitions import REFERENCE, Definition
from warehouse.errors import PavecastError
from warehouse.export import MEMORY_LIMIT
from warehouse.query import sql

if TYPE_CHECKING:
    import pandas as pd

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
        con.execute(f"set memory_limit = '{MEMORY_LIMIT}'")
        return Findings(count_offenders(con), count_losses(con), db)


def offenders(name: str) -> str:
    """The query of one check."""
    checks = declared()
    if name not in checks:
        raise PavecastError(f"There is no check {name!r}. Choose from {', '.join(checks)}.")
    return f"from (\n{checks[name].query}\n) order by all"


def count_offenders(con: Connection) -> "pd.DataFrame":
    import pandas as pd

    # Most checks read the surveys, which are costly to work out.
    con.execute("create or replace temp table checked_survey as from core.survey")
    found = []
    for name, definition in declared().items():
        query = REFERENCE.sub(lambda read: read[0].replace("core.survey", "checked_survey"), definition.query)
        [counts] = con.execute(f"select count(*), count(distinct section_id) from (\n{query}\n)").fetchall()
        found.append((name, *counts, definition.description.split(". ")[0]))
    con.execute("drop table checked_survey")
    return pd.DataFrame(found, columns=["check", "found", "sections", "looks_for"])


def count_losses(con: Connection) -> "pd.DataFrame":
    """One row per mart and thing that sections lack.

    A join that the mart can do without leaves blanks. Any other loses the section, which is counted once,
    under the join that loses most.
    """
    import pandas as pd

    views = {view.name: view for view in definitions.views()}
    marts = [
        name
        for name in sorted(views)
        if name.startswith("mart.") and "section_id" in conversion.meanings(con, *name.split("."))
    ]

    def sections(view: str) -> "pd.Index":
        # Hashes keep a million sections small.
        return pd.Index(con.execute(f"select distinct hash(section_id) from {view}").df().iloc[:, 0])

    everyone = sections("core.section")
    lacking = {view: everyone.difference(sections(view)) for view in _INPUTS}
    concrete = sections("core.period group by section_id having bool_and(surface = 'concrete')")
    found = []
    for mart in marts:
        usable = sections(mart)
        lost = everyone.difference(usable)
        if len(usable) and usable.intersection(concrete).empty and (gone := len(lost.intersection(concrete))):
            found.append((mart, len(usable), "an asphalt surface", gone, 0))
            lost = lost.difference(concrete)
        joined = [view for view in _INPUTS if view in _upstream(mart, views) and len(lacking[view])]
        for view in sorted(joined, key=lambda view: -len(lacking[view])):
            if blank := len(usable.intersection(lacking[view])):
                found.append((mart, len(usable), _INPUTS[view], 0, blank))
            elif gone := len(lost.intersection(lacking[view])):
                found.append((mart, len(usable), _INPUTS[view], gone, 0))
                lost = lost.difference(lacking[view])
        if len(lost) or not found or found[-1][0] != mart:
            found.append((mart, len(usable), _OWN_RULES, len(lost), 0))
    return pd.DataFrame(found, columns=["mart", "usable", "sections_without", "lost", "kept_with_blanks"])


def declared() -> dict[str, Definition]:
    return {path.stem: definitions.read(path) for path in sorted((sources.SQL / "checks").glob("*.sql"))}


def _upstream(name: str, views: dict[str, Definition]) -> set[str]:
    """What a mart reads, itself or through other marts."""
    reads = set(views[name].reads)
    return reads.union(*(_upstream(read, views) for read in reads if read.startswith("mart.")))
