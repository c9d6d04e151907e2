"""The warehouse's record of what was loaded and how its views were built."""

import sqlalchemy as sa

from warehouse.tables.declare import Column, column, count, flag, integer, moment, table, text


def load_id() -> Column:
    return integer("load_id", "Load, numbered from 1")


def source() -> Column:
    return text("source", "File, with the archive member and sheet where it has them")


def table_name() -> Column:
    return text("table_name", "Table that the rows were meant for")


table(
    "meta.load",
    "Each load that changed the warehouse",
    [load_id()],
    [
        moment("loaded_at", "When, in UTC"),
        text("version", "Version of pavecast"),
        flag("simulated", "Whether the files came from the simulator"),
        count("values_changed", "Stored values that this load replaced"),
        text("mapping", "Name of the mapping file, if there was one"),
        text("settings_hash", "Hash of the mapping and options; null for a load too old to be unloaded"),
        count("records_removed", "Records that went because a corrected file no longer has them"),
    ],
)

table(
    "meta.file",
    "Each file or sheet read. Rows read equal rows stored plus repeated plus rejected",
    [load_id(), source(), table_name()],
    [
        text("sha256", "Hash of the file"),
        text("units", "Unit system of the file, and what decided it"),
        count("rows_read", "Rows read, blank and empty ones aside"),
        count("rows_stored", "Rows that added or changed something"),
        count("rows_repeated", "Rows that said nothing new"),
        count("rows_rejected", "Rows kept in meta.rejected_row instead"),
        count("values_changed", "Stored values that these rows replaced"),
        text(
            "file_name", "Name by which a corrected version is recognised: no folder or ending, in lower case"
        ),
        integer("replaced_by", "Load that brought a corrected version"),
        count("rows_empty", "Rows that held nothing for this table, such as a survey with no reading"),
    ],
)

table(
    "meta.input",
    "Files and mappings that were loaded. No output may replace one",
    [],
    [load_id(), text("path", "Full path at the time of the load")],
)

table(
    "meta.undo",
    "Copies of rows, from which a load is corrected or taken back. Load 0 has rows older than any such copy",
    [],
    [
        load_id(),
        integer("copy_no", "Copy; a large one has several rows"),
        table_name(),
        source(),
        text("role", "What the copy is of, such as the rows given, or the rows as they were before"),
        text("layout", "Key and shape of the rows, as JSON"),
        column("content", sa.LargeBinary, "The rows, as a Parquet file"),
    ],
)

table(
    "meta.warehouse",
    "One row, which tells this warehouse from another that had the same file name",
    [],
    [text("warehouse_id", "Random; copies of the file share it")],
)

table(
    "meta.rejected_row",
    "Rows left out of a load, with the reason",
    [],
    [
        load_id(),
        source(),
        table_name(),
        count("row_no", "Row in the file or sheet"),
        text("column_name", "Column at fault"),
        text("reason", "Why the row was left out"),
        text("content", "The row as it came, as JSON"),
    ],
)

table(
    "meta.definition",
    "Views that pavecast made, and so may replace. All others are the user's",
    [text("name", "View, with its schema")],
    [text("fingerprint", "Hash of all the definitions from which the views were last built")],
)
