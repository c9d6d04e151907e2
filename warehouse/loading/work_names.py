"""Giving an agency's work its class, from the usual names in core.work_name."""

import logging
import re
from dataclasses import replace

from warehouse.attach import Connection
from warehouse.loading.feeds import Feed, Field
from warehouse.loading.mapping import CHOICES
from warehouse.loading.spelling import Spelling
from warehouse.loading.staging import Stage

log = logging.getLogger("pavecast")

NAMES_LISTED = 20


def classify(con: Connection, feed: Feed, spelling: Spelling) -> None:
    """Give the feed a name and a class for its work. A name that tells no class is then a bad row."""
    fields, columns = feed.fields, feed.target.columns
    patterns = tuple(
        con.execute("select pattern, work_class from core.work_name order by precedence").fetchall()
    )
    if "work" not in fields and "work_class" not in fields:
        _name_by_header(feed, patterns)
        return
    if "work_class" not in fields:
        classes = tuple((name, name) for name in CHOICES["work_class"])
        fields["work_class"] = replace(fields["work"], column=columns["work_class"], choices=classes)
    fields["work_class"] = replace(fields["work_class"], patterns=patterns)
    fields["work_class"] = replace(fields["work_class"], advice=_question(feed, spelling))
    if "work" not in fields:
        fields["work"] = replace(fields["work_class"], column=columns["work"])
        feed.required.append("work")


def _name_by_header(feed: Feed, patterns: tuple[tuple[str, str], ...]) -> None:
    """A block of dates alone may still say what was done, as LAST_OVERLAY does."""
    header = " ".join(feed.sheet.header[n] for n in feed.fields["treatment_date"].positions)
    columns = feed.target.columns
    feed.fields["work"] = Field(columns["work"], "'unspecified'", "VARCHAR", "work")
    if found := next((name for pattern, name in patterns if re.search(pattern, header)), None):
        feed.fields["work_class"] = Field(columns["work_class"], f"'{found}'", "VARCHAR", "work_class")
    elif "thickness_mm" not in feed.fields:
        log.warning(
            "%s: the work has no name or class, so it is not taken for a new surface. If it was one, "
            'add work_class = { value = "overlay" } to [treatment].',
            feed.sheet.source,
        )


def _question(feed: Feed, spelling: Spelling) -> str:
    """What to say of a name that tells no class. It lists them all, so that one edit answers for each."""
    field = feed.fields["work_class"]
    stage = Stage(feed.sheet, [feed], spelling)
    n = stage.number[field]
    unknown = feed.sheet.run(f"""
        select p{n} from ({stage.values()}) where v{n} is null and not no_value(p{n})
        group by 1 order by count(*) desc, 1 limit {NAMES_LISTED}""")
    source = f'column = "{field.label}"' if field.label in feed.sheet.header else "..."
    values = ", ".join(f'"{name}" = "?"' for (name,) in unknown)
    return (
        "is no work that pavecast knows. Under [treatment], write "
        f"work_class = {{ {source}, values = {{ {values} }} }} "
        f"with one of {', '.join(CHOICES['work_class'])} for each ?"
    )
