"""Looking for faults in loaded data. A check is a query in `sql/checks` that returns the offending rows."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from warehouse import definitions, sources
from warehouse.attach import Connection
from warehouse.database import Db, connect
from warehouse.definitions import Definition
from warehouse.errors import PavecastError
from warehouse.losses import count_losses
from warehouse.query import sql
from warehouse.snapshot import Snapshot

if TYPE_CHECKING:
    import pandas as pd

# A larger network is followed into the marts by a random sample of this many sections.
FOLLOWED_SECTIONS = 20_000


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
        everyone = Snapshot(con, "from core.section")
        return Findings(count_offenders(con, everyone), count_losses(con, everyone, FOLLOWED_SECTIONS), db)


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
        # A check of the tables themselves must also see the rows that belong to no section.
        of_views = any(read.startswith("core.") for read in definition.reads)
        query = everyone.sql(definition.query) if of_views else definition.query
        [counts] = con.execute(f"select count(*), count(distinct section_id) from (\n{query}\n)").fetchall()
        found.append((name, *counts, definition.description.split(". ")[0]))
    return pd.DataFrame(found, columns=["check", "found", "sections", "looks_for"])


def declared() -> dict[str, Definition]:
    return {
        path.stem: definitions.read(f"checks.{path.stem}", path)
        for path in sorted((sources.SQL / "checks").glob("*.sql"))
    }
