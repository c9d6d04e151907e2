"""Noting what a load does to each table: what its sheets gave, which records changed, and how they were."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from warehouse.loading import cells
from warehouse.loading import copies as sql
from warehouse.loading.copies import FOUND, Copies, Copy, Layout, Note, Role
from warehouse.loading.feeds import Feed, Target
from warehouse.quoting import identifier, literal

EXAMPLES = 3
BRIEF = 30
NO_ROWS = "select 1 as nothing limit 0"


@dataclass
class Loss:
    """What a table had before a load, and no longer has."""

    table_name: str
    removed: int = 0
    # Records that are still there, with fewer values.
    thinned: int = 0
    examples: list[str] = field(default_factory=list)


def given(feed: Feed) -> str:
    """The feed's good rows, in the columns of its table."""
    return f"select {sql.listed(feed.fields)} from ({feed.rows})"


def value_headers(feed: Feed) -> list[str]:
    values = (field for name, field in feed.fields.items() if name not in feed.target.key)
    return sorted({feed.sheet.header[n] for field in values for n in field.positions})


def _repeats_itself(feed: Feed) -> bool:
    """What an agency says of a section without a date, it says again on every yearly row."""
    key = [feed.target.columns[name] for name in feed.target.key if name in feed.fields]
    return feed.target.schema == "agency" and not any(is_time(part.name, part.type) for part in key)


def is_time(name: str, sql_type: str) -> bool:
    return cells.is_moment(sql_type) or name.lower() == "year"


def _brief(part: object) -> str:
    """A part of a key, for a message. A line's whole geometry is one."""
    text = f"{part:.10g}" if isinstance(part, float) else str(part)
    return text if len(text) <= BRIEF else f"{text[:BRIEF]}..."


class Journal:
    def __init__(self, copies: Copies, load_id: int) -> None:
        self.copies, self.con, self.load_id = copies, copies.con, load_id
        self.losses: list[Loss] = []
        self.is_news = False
        # Copies that are worth their time only once the load is known to change something.
        self._later: list[Note] = []

    def note(self, name: str, role: Role, rows: str, layout: Layout, source: str = "") -> None:
        self._later.append(Note(name, role, rows, layout, source))

    def save(self, feeds: list[Feed]) -> None:
        for feed in feeds:
            layout = replace(Layout.of(feed.target), headers=value_headers(feed))
            rows = f"select distinct * from ({given(feed)})" if _repeats_itself(feed) else given(feed)
            self.note(feed.target.name, Role.GIVEN, rows, layout, feed.sheet.source)
        self.copies.keep_all(self.load_id, self._later)

    def has_rows(self, name: str) -> bool:
        exists = sql.stored_columns(self.con, name)
        return bool(exists and sql.count(self.con, f"from {sql.table(name)} limit 1"))

    def take_stock(self, target: Target) -> None:
        """Bring the account of a table into line with what was done to it outside any load that kept one."""
        in_force = self.copies.in_force(target.name)
        if not self.has_rows(target.name):
            for copy in in_force:
                self._write_off(copy)
        elif not in_force:
            self._adopt(target)

    def _write_off(self, copy: Copy) -> None:
        """The table was emptied or dropped by hand, and no correction may bring its rows back."""
        if copy.load_id == FOUND:
            self.con.execute(f"delete from meta.undo where copy_no = {copy.copy_no}")
        elif sql.count(self.con, self.copies.rows(copy)):
            self.mark_replaced(copy)

    def _adopt(self, target: Target) -> None:
        """Copy the rows that are there already, so that no correction takes them for its file's own."""
        stored, rows = sql.stored_columns(self.con, target.name), f"from {sql.table(target.name)}"
        layout = replace(Layout.of(target), key=[name for name in target.key if name in stored])
        if target.long:
            label, value = target.long
            labels = self.con.execute(f"select distinct {label}::varchar {rows}").fetchall()
            layout.spread = [text for (text,) in labels]
            rows = (
                f"pivot ({rows}) on {label} in ({', '.join(map(literal, layout.spread))}) using max({value})"
            )
        self.copies.keep(FOUND, target.name, Role.GIVEN, rows, layout)

    def mark_replaced(self, copy: Copy) -> None:
        self.con.execute(
            "update meta.file set replaced_by = ? where load_id = ? and source = ? and table_name = ?",
            [self.load_id, copy.load_id, copy.source, copy.table_name],
        )

    def before_reshaping(self, name: str, types: dict[str, str]) -> None:
        """Copy a table whole if it is about to get new columns or types."""
        held = sql.stored_columns(self.con, name)
        if held and not types.items() <= held.items():
            self.copies.keep(self.load_id, name, Role.RESHAPED, f"from {sql.table(name)}", Layout())

    @contextmanager
    def watching(self, name: str, key: list[str], keys: str) -> Iterator[None]:
        """As `comparing`, but a table that is empty needs no comparison. That keeps a first load quick."""
        if self.has_rows(name):
            with self.comparing(name, key, keys):
                yield
        else:
            yield
            self.note(name, Role.FILLED, NO_ROWS, Layout(key))
            self.is_news |= self.has_rows(name)

    @contextmanager
    def comparing(self, name: str, key: list[str], keys: str | None = None) -> Iterator[None]:
        """Note what the block does to the records whose keys the query `keys` gives, or to all."""
        rows = f"from {sql.table(name)}"
        if keys:
            rows += f" as a semi join ({keys}) as b on {sql.matching(key)}"
        earlier = identifier(f"before {name}")
        self.con.execute(f"create or replace temp table {earlier} as {rows}")
        yield
        self._compare(name, key, f"from {earlier}", rows)
        if sql.count(self.con, "from changed_keys"):
            self.is_news = True
            before = f"from {earlier} as a semi join changed_keys as b on {sql.matching(key)}"
            changed = f"select {sql.listed(key)} from changed_keys"
            self.copies.keep(self.load_id, name, Role.CHANGED, changed, Layout(key))
            self.copies.keep(self.load_id, name, Role.BEFORE, before, Layout(key))
            self._count_losses(name, key)
        self.con.execute(f"drop table {earlier}")

    def _compare(self, name: str, key: list[str], before: str, after: str) -> None:
        """Fill `changed_keys`, with how many rows each record has left and how many values it gained."""
        names = list(map(identifier, sql.stored_columns(self.con, name)))
        filled = " + ".join(f"({column} is not null)::int" for column in names)
        signed = (
            f"""select {sql.listed(key)}, {sign} as "#sign", hash({", ".join(names)}) as "#hash",
                {filled} as "#filled" from ({rows})"""
            for sign, rows in ((-1, before), (1, after))
        )
        self.con.execute(f"""
            create or replace temp table changed_keys as
            select {sql.listed(key)}, count_if("#sign" = 1) as "#left", sum("#sign" * "#filled") as "#gained"
            from ({sql.union(signed)}) group by all
            having sum("#sign" * "#hash"::hugeint) != 0""")

    def _count_losses(self, name: str, key: list[str]) -> None:
        lost = 'from changed_keys where "#gained" < 0'
        if total := sql.count(self.con, lost):
            removed = sql.count(self.con, f'{lost} and "#left" = 0')
            first = self.con.execute(f"select {sql.listed(key)} {lost} order by all limit {EXAMPLES}")
            examples = [
                ", ".join(_brief(part) for part in row if part is not None) for row in first.fetchall()
            ]
            self.losses.append(Loss(name, removed, total - removed, examples))
