"""The warehouse's record of what was loaded and how its views were built."""

from warehouse.tables.declare import Column, count, flag, integer, moment, table, text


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
    ],
)

table(
    "meta.file",
    "Each file or sheet read. Rows read equal rows stored plus repeated plus rejected",
    [load_id(), source(), table_name()],
    [
        text("sha256", "Hash of the file"),
        text("units", "Unit system of the file, and what decided it"),
        count("rows_read", "Rows read, blank ones aside"),
        count("rows_stored", "Rows that added or changed something"),
        count("rows_repeated", "Rows that said nothing new"),
        count("rows_rejected", "Rows kept in meta.rejected_row instead"),
        count("values_changed", "Stored values that these rows replaced"),
    ],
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
