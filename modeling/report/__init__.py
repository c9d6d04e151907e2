"""One HTML file that tells the state of the network, and each of its figures alone."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path

from plotly import graph_objects

from modeling.planning.freshness import current
from modeling.report import data, network, section, studies, style, trust
from modeling.report.blocks import Chart, Heading, Part
from modeling.report.page import page
from modeling.report.source import Source
from modeling.studies import STUDIES
from warehouse.database import Db, connect, locate
from warehouse.errors import PavecastError
from warehouse.files import File, destination, replacing
from warehouse.units import System

log = logging.getLogger("pavecast")

_PARTS: dict[str, Callable[[Source], Part | None]] = {
    "network": network.part,
    "section": section.part,
    "trust": trust.part,
    **{study: partial(studies.part, study=study) for study in STUDIES},
    "data": data.part,
}


def report(out: File = "report.html", db: Db = None, *, units: System = "metric") -> Path:
    """Write the report, and return its path. Parts for which the warehouse holds nothing are left out."""
    path = destination(out, db)
    if path.suffix.lower() not in (".html", ".htm"):
        raise PavecastError(f"The report is a web page. End the name {out} in .html.")
    parts = []
    with current(db) as readable, connect(readable) as con:
        source = Source(con, units)
        for build in _PARTS.values():
            if part := build(source):
                log.info("Report: %s", part.title)
                parts.append(part)
    if not parts:
        raise PavecastError("The warehouse holds no surveys. Fill it with `pavecast load PATH`.")
    with replacing(path) as draft:
        text = page(parts, warehouse=locate(db).name, units=units, simulated=source.simulated)
        draft.write_text(text, "utf-8")
    return path


def figure(
    name: str, db: Db = None, *, units: System = "metric", section_id: str | None = None
) -> graph_objects.Figure:
    """One of the report's charts, such as "network/map". An unknown name is refused with the known ones.

    Charts named "section/..." show `section_id`, by default the first of the report's list.
    """
    part_name = name.split("/")[0]
    if part_name not in _PARTS:
        raise PavecastError(f"There is no figure {name!r}. Names start with one of {', '.join(_PARTS)}.")
    with current(db) as readable, connect(readable) as con:
        source = Source(con, units, section_id if part_name == "section" else None)
        part = _PARTS[part_name](source)
    if part is None and part_name == "section" and section_id is not None:
        raise PavecastError(f"There is no surveyed section {section_id!r}. core.section lists the ids.")
    blocks = part.blocks if part else ()
    charts = {block.name: block for block in blocks if isinstance(block, Chart)}
    if name not in charts:
        known = (
            f"Choose from {', '.join(charts)}." if charts else "The warehouse holds nothing for that part."
        )
        raise PavecastError(f"There is no figure {name!r}. {known}")
    chart = charts[name]
    subject = [block.title for block in blocks[:1] if part_name == "section" and isinstance(block, Heading)]
    title = style.plain(": ".join([*subject, chart.title])) + " (simulated data)" * source.simulated
    heading = {"title": {"text": title, "x": 0.01, "y": 0.98, "yanchor": "top"}, "margin": {"t": 70}}
    sized = {"template": style.TEMPLATE, "height": chart.layout["height"] + 70}
    return graph_objects.Figure(chart.traces, chart.layout | heading | sized)
