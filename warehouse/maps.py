"""Writing rows that have a section_id as a GeoPackage or GeoJSON, each with the shape of its section."""

import logging
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from warehouse import gis, text
from warehouse.definitions import Meaning
from warehouse.errors import PavecastError
from warehouse.quoting import identifier
from warehouse.text import Relation

log = logging.getLogger("pavecast")

DRIVERS = {".gpkg": "GPKG", ".geojson": "GeoJSON"}
BATCH_ROWS = 50_000
# Names that no column of ours has.
SHAPE, FEATURE_NO = "geom", "feature_no"

POINTS = """
select section_id, longitude, latitude from core.section semi join mapped using (section_id)
where longitude is not null and latitude is not null"""
WHOLE_LINES = """
select section_id, wkt from core.section_line semi join mapped using (section_id)
where wkt is not null and from_share = 0 and to_share = 1
order by all"""
CUT_LINES = """
select
    wkt,
    list(section_id order by from_share, section_id),
    list((from_share, to_share) order by from_share, section_id)
from core.section_line semi join mapped using (section_id)
where wkt is not null and not (from_share = 0 and to_share = 1)
group by wkt order by wkt"""
QUERIES = POINTS + WHOLE_LINES + CUT_LINES

Ask = Callable[[str], Relation]


def write(rows: Relation, path: Path, columns: dict[str, Meaning], about: dict[str, str]) -> None:
    """A section is its line, or failing that its point. A row with neither is written without a shape."""
    import pyarrow as pa
    import pyarrow.compute as pc
    import shapely

    if "section_id" not in rows.columns:
        raise PavecastError("A map needs rows with a section_id, and these have none. Use .csv or .xlsx.")
    # A relation's `query` is the way to its connection.
    ask = partial(rows.project(", ".join(map(_field, rows.columns, rows.types))).query, "given")
    ask("create or replace temp table mapped as from given")
    shapes = _shapes(ask)
    _count_unplaced(ask, shapes)
    kind, alike = _of_one_kind(list(shapes.values()))
    ids, wkb = pa.array(list(shapes), pa.string()), pa.array(shapely.to_wkb(alike), pa.large_binary())
    # A line is repeated for each of its section's rows, so they are put together a batch at a time.
    plain = ask("from mapped").to_arrow_reader(BATCH_ROWS)
    batches = (batch.append_column(SHAPE, wkb.take(pc.index_in(batch["section_id"], ids))) for batch in plain)
    schema = plain.schema.append(pa.field(SHAPE, pa.large_binary()))
    notes = about | {f"column_{name}": meaning.comment() for name, meaning in columns.items()}
    _save(pa.RecordBatchReader.from_batches(schema, batches), path, kind, notes)


def _field(name: str, kind: Any) -> str:
    """SQL for a column in a type that every GIS reads."""
    value = identifier(name)
    if name == "section_id":
        value += "::varchar"
    elif kind.id in ("float", "double", "decimal", "hugeint", "uhugeint", "ubigint"):
        value = f"if(isfinite({value}::double), {value}::double, null)"
    elif not text.is_number(kind.id) and kind.id not in ("boolean", "date", "timestamp"):
        value += "::varchar"
    return f"{value} as {identifier(f'{name}_' if name.lower() in (SHAPE, FEATURE_NO) else name)}"


def _count_unplaced(ask: Ask, shapes: dict[str, Any]) -> None:
    sections = [section_id for (section_id,) in ask("select distinct section_id from mapped").fetchall()]
    if sections and not shapes:
        raise PavecastError(
            "None of these sections has a line or coordinates, so there is no map to write. "
            "Load a GIS file with a [line] block in its mapping, or map latitude and longitude."
        )
    if unplaced := sorted(str(section_id) for section_id in sections if section_id not in shapes):
        log.warning(
            "%s of %s sections, such as %s, have no line and no coordinates. Their rows have no shape.",
            f"{len(unplaced):,}",
            f"{len(sections):,}",
            unplaced[0],
        )


def _shapes(ask: Ask) -> dict[str, Any]:
    import shapely

    from warehouse import lines

    shapes = {section_id: shapely.Point(*place) for section_id, *place in ask(POINTS).fetchall()}
    pieces = defaultdict(list)
    for section_id, wkt in ask(WHOLE_LINES).fetchall():
        pieces[section_id].append(lines.parse(wkt, section_id))
    for wkt, sections, shares in ask(CUT_LINES).fetchall():
        cut = lines.cut(lines.parse(wkt, sections[0]), shares)
        for section_id, parts in zip(sections, cut, strict=True):
            pieces[section_id] += parts
    return shapes | {section_id: lines.together(parts) for section_id, parts in pieces.items() if parts}


def _of_one_kind(shapes: list[Any]) -> tuple[str, list[Any]]:
    """A layer's geometry type, and its shapes. Some programs refuse a mix of single and multiple lines."""
    import shapely

    kinds = {shape.geom_type for shape in shapes}
    if kinds == {"LineString", "MultiLineString"}:
        return "MultiLineString", [shapely.multilinestrings(shapely.get_parts(shape)) for shape in shapes]
    return kinds.pop() if len(kinds) == 1 else "Unknown", shapes


def _save(features: Any, path: Path, kind: str, notes: dict[str, str]) -> None:
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError

    driver = DRIVERS[path.suffix.lower()]
    summary = f"Units: {notes['units']}.{' Simulated data.' * (notes['simulated'] == 'true')}"
    settings: dict[str, Any] = {
        "GPKG": {
            "layer_options": {"DESCRIPTION": summary, "FID": FEATURE_NO},
            "layer_metadata": notes,
            # Newer versions draw a warning from older programs, and add nothing that we use.
            "dataset_options": {"VERSION": "1.2"},
        },
        "GeoJSON": {"layer_options": {"DESCRIPTION": summary, "RFC7946": "YES"}},
    }[driver]
    try:
        pyogrio.write_arrow(
            features, path, path.stem, driver, SHAPE, geometry_type=kind, crs=gis.DEGREES, **settings
        )
    except (DataLayerError, DataSourceError) as error:
        raise OSError(str(error)) from None
