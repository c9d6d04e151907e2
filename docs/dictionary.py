"""Writes dictionary.md from the declarations of tables, views and checks: python docs/dictionary.py"""

import tempfile
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from warehouse import checks
from warehouse.database import connect
from warehouse.definitions import Meaning
from warehouse.tables import METADATA
from warehouse.units import US_UNITS

SCHEMAS = {
    "core": "Views: one tidy model over `ltpp` and `agency`. Start here.",
    "mart": "Views: one wide set of features for each modelling question.",
    "results": "What models produced: long tables, and views that are easier to read.",
    "agency": "An agency's own records, filled through a mapping file.",
    "ltpp": "LTPP's tables under their own names, in metric units. Other delivered tables go to `extra`.",
    "meta": "The record of each load.",
}
# What other tables of the same schema refer to, and by which columns. The warehouse has no foreign keys.
PARENTS = {
    "core.section": ["section_id"],
    "core.period": ["section_id", "construction_no"],
    "core.measure": ["measure"],
    "core.work_code": ["work_code"],
    "core.state": ["state_code"],
    "results.run": ["run_id"],
    "results.prediction": ["run_id", "target", "model", "validation", "row_id"],
    "agency.section": ["section_id"],
    "agency.measure": ["measure"],
    "ltpp.SECTION_COORDINATES": ["STATE_CODE", "SHRP_ID"],
    "ltpp.EXPERIMENT_SECTION": ["STATE_CODE", "SHRP_ID", "CONSTRUCTION_NO"],
    "ltpp.TST_L05B": ["STATE_CODE", "SHRP_ID", "CONSTRUCTION_NO", "LAYER_NO"],
    "ltpp.MERRA_GRID_SECTION": ["MERRA_ID"],
    "ltpp.MON_DEFL_DEV_CONFIG": ["CONFIGURATION_NO"],
    "meta.load": ["load_id"],
}
OPENING = """# Data dictionary

<!-- Written by `python docs/dictionary.py`. Edit the declarations, not this page. -->

Every table, view and column. The warehouse holds the same text as comments, which any SQL client can read
from `duckdb_columns()`. Values are stored in metric units; the unit *by measure* is that of the row's measure
or target, listed in `core.measure`. Key columns are bold.
"""

Columns = dict[str, tuple[str, Meaning]]


def page() -> str:
    with tempfile.TemporaryDirectory() as folder, connect(Path(folder) / "w.duckdb", create=True) as con:
        found = con.execute("""
            select schema_name, schema_name || '.' || c.table_name, table_comment,
                column_name, data_type, comment
            from duckdb_columns() as c
            join information_schema.tables as t on (schema_name, c.table_name) = (table_schema, t.table_name)
            where not internal and c.table_name != 'alembic_version'
            order by schema_name, c.table_name, column_index""").fetchall()
    relations = {
        key: {name: (kind.lower(), Meaning.from_comment(comment)) for *_, name, kind, comment in rows}
        for key, rows in groupby(found, lambda row: row[:3])
    }
    lines = [OPENING, "| Part | Holds |", "|---|---|"]
    lines += [f"| [{schema}](#{schema}) | {text} |" for schema, text in SCHEMAS.items()]
    lines += ["| [Checks](#checks) | What `pavecast check` looks for. |", "| [Units](#units) | US twins. |"]
    for schema in SCHEMAS:
        own = {key[1:]: columns for key, columns in relations.items() if key[0] == schema}
        lines += ["", f"## {schema}", *diagram({name: columns for (name, _), columns in own.items()})]
        for (name, description), columns in own.items():
            lines += ["", f"### {name}", "", cell(description), "", *table(name, columns)]
    lines += ["", "## Checks", "", "| Check | Finds |", "|---|---|"]
    lines += [f"| `{name}` | {cell(check.description)} |" for name, check in checks.declared().items()]
    lines += ["", "## Units", "", "| Stored | With `--units us` | Conversion |", "|---|---|---|"]
    for unit, us in US_UNITS.items():
        lines.append(f"| {unit} | {us.name} | × {us.factor:.6g}{f' + {us.offset:g}' if us.offset else ''} |")
    return "\n".join(lines) + "\n"


def diagram(relations: dict[str, Columns]) -> list[str]:
    """Each relation hangs from the most specific parents whose columns it has."""
    links = []
    for child, columns in relations.items():
        if child.startswith("results.") and child not in METADATA.tables:
            continue
        keys = {
            parent: set(key)
            for parent, key in PARENTS.items()
            if parent in relations and parent != child and set(key) <= set(columns)
        }
        for parent, key in keys.items():
            if not any(key < other for other in keys.values()):
                one, many = parent.split(".")[1], child.split(".")[1]
                # Many sections share a climate cell.
                link = "}o--o{" if key == {"MERRA_ID"} else "||--o{"
                links.append(f'    "{one}" {link} "{many}" : "{", ".join(PARENTS[parent])}"')
    return ["", "```mermaid", "erDiagram", "    direction LR", *links, "```"] if links else []


def table(name: str, columns: Columns) -> Iterator[str]:
    key = METADATA.tables[name].info["key"] if name in METADATA.tables else ()
    yield from ("| Column | Type | Unit | Description |", "|---|---|---|---|")
    for column, (kind, meaning) in columns.items():
        shown = f"**`{column}`**" if column in key else f"`{column}`"
        unit = "by measure" if meaning.unit == "measure" else meaning.unit
        yield f"| {shown} | {kind} | {unit} | {cell(meaning.description)} |"


def cell(text: str) -> str:
    return text.replace("|", r"\|").replace("<", "&lt;")


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_text(page(), "utf-8")
