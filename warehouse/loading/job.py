"""A load from start to finish."""

import hashlib
import logging
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import duckdb

from warehouse import scratch
from warehouse.attach import Connection, checkpoint
from warehouse.database import Db, connect, locate
from warehouse.errors import PavecastError
from warehouse.loading import cells, clashes, files, ledger, merging, routing, shortfalls, spelling, writing
from warehouse.loading.cells import DateOrder, Decimal
from warehouse.loading.copies import Copies
from warehouse.loading.corrections import Corrections, Earlier
from warehouse.loading.feeds import Feed
from warehouse.loading.files import Input, PathLike
from warehouse.loading.journal import Journal
from warehouse.loading.mapping import Mapping
from warehouse.loading.rejects import Rejects
from warehouse.loading.sheet import Sheet
from warehouse.loading.staging import Stage
from warehouse.units import System

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger("pavecast")

# Each thread needs memory of its own that cannot spill.
MAX_THREADS = 8


def load(
    *paths: Input,
    db: Db = None,
    units: System | None = None,
    mapping: PathLike | None = None,
    skip_bad: bool = False,
    dates: DateOrder | None = None,
    decimal: Decimal | None = None,
    earlier: Earlier | None = None,
) -> "pd.DataFrame":
    """Load files, folders, zips and frames, wholly or not at all. Returns the row counts of each table.

    A frame may be given the name that a file of it would have, as in `load({"surveys": frame})`.
    `units` is the system of LTPP tables that come with no Field Reference, and `mapping` a TOML file that
    describes an agency's columns. A bad row stops the load unless `skip_bad`, which keeps it in
    meta.rejected_row. `dates` and `decimal` settle 10/05/1993 and 1,234 where a file's other values do not.

    A file that repeats most rows of an earlier one of its name replaces it. `earlier` overrules that.
    """
    for name, given, allowed in (
        ("units", units, System),
        ("dates", dates, DateOrder),
        ("decimal", decimal, Decimal),
        ("earlier", earlier, Earlier),
    ):
        if given is not None and given not in get_args(allowed):
            raise PavecastError(f"{name} must be {' or '.join(get_args(allowed))}, not {given!r}.")
    parsed = Mapping(Path(mapping).expanduser()) if mapping else None
    path = locate(db).resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with scratch.loading(path) as folder:
        # A new warehouse takes its name only once it is whole.
        into = path if path.exists() else folder / "new.duckdb"
        known = routing.header_words(parsed)
        with ThreadPoolExecutor(1) as pool:
            made = pool.submit(_make, into)
            sheets = files.read(paths, folder, known)
            made.result()
        inputs = {sheet.path for sheet in sheets if sheet.path} | (
            {parsed.path.resolve()} if parsed else set()
        )
        job = _Job(parsed, units, skip_bad, dates, decimal, earlier, inputs, folder)
        feeds = job.run(into, sheets, new=into != path)
        if into != path and path.exists():
            feeds = job.run(path, sheets, new=False)
        elif into != path:
            # The log of a deleted warehouse would be replayed into this one.
            Path(f"{path}.wal").unlink(missing_ok=True)
            into.rename(path)
    return ledger.summary(feeds)


def _make(path: Path) -> None:
    if not path.exists():
        with connect(path, create=True):
            pass


@dataclass
class _Job:
    mapping: Mapping | None
    units: System | None
    skip_bad: bool
    dates: DateOrder | None
    decimal: Decimal | None
    earlier: Earlier | None
    inputs: set[Path]
    scratch: Path

    def run(self, path: Path, sheets: list[Sheet], *, new: bool) -> list[Feed]:
        try:
            try:
                return self._attempt(path, sheets, new, "")
            except duckdb.OutOfMemoryException:
                # The index on an LTPP table's key cannot spill.
                log.info("This load needs more memory than the limit allows. Starting again without it.")
                return self._attempt(path, sheets, new, "set memory_limit = '-1'")
        except (duckdb.OperationalError, duckdb.FatalException) as error:
            reason = str(error).splitlines()[0]
            raise PavecastError(f"The load stopped: {reason}. If the disk is full, make room.") from None

    def _attempt(self, path: Path, sheets: list[Sheet], new: bool, settings: str) -> list[Feed]:
        with connect(path, write=True, create=True, files=True) as con:
            [(threads,)] = con.execute("select current_setting('threads')").fetchall()
            con.execute(f"set threads = {min(threads, MAX_THREADS)}; {settings}; {merging.MACROS}")
            cells.define(con)
            feeds = self._load(con, sheets)
            if new:
                # Closing would hide a failure to move the log into the file that is about to be renamed.
                con.execute("checkpoint")
            else:
                checkpoint(con, path)
        return feeds

    def _load(self, con: Connection, sheets: list[Sheet]) -> list[Feed]:
        simulated = ledger.refuse_mixing(con, sheets)
        sheets = [sheet for n, sheet in enumerate(sheets) if sheet.open(con, sheets[:n])]
        if not sheets:
            raise PavecastError("Found headers but no rows to load.")
        spellings = spelling.settle(sheets, self.decimal, self.dates)
        feeds = routing.plan(con, spellings, self.mapping, self.units)
        rejects = Rejects(con, self.skip_bad)
        for sheet in sheets:
            if ours := [feed for feed in feeds if feed.sheet is sheet]:
                stage = Stage(sheet, ours, spellings[sheet])
                stage.fill()
                rejects.faults(stage)
        routing.complete(con, feeds)

        self._write(con, feeds, rejects, simulated)
        shortfalls.tell(con, feeds)
        if any(feed.rejected for feed in feeds):
            log.warning("Some rows were left out. meta.rejected_row has each with its reason.")
        return feeds

    def _write(self, con: Connection, feeds: list[Feed], rejects: Rejects, simulated: bool) -> None:
        """Change the tables in one transaction, with all that it takes to undo that."""
        mapping_name = self.mapping.path.name if self.mapping else None
        entry = ledger.Entry(ledger.next_load_id(con), simulated, mapping_name, self._settings_hash())
        notes = Journal(Copies(con, self.scratch), entry.load_id)
        corrections = Corrections(notes, self.earlier)
        con.begin()
        for target in {feed.target.name: feed.target for feed in feeds}.values():
            notes.take_stock(target)
        corrections.find(feeds, entry.mapping, entry.settings_hash)
        writing.write(notes, corrections, self.mapping, feeds, rejects)
        clashes.refuse(con, feeds)
        if not (notes.is_news or ledger.has_new_rejects(con, feeds)):
            con.rollback()
            ledger.record_inputs(con, self.inputs)
            log.info("The warehouse already holds all of this, so nothing changed.")
            return
        ledger.record(con, entry, feeds, sum(loss.removed for loss in notes.losses))
        ledger.record_inputs(con, self.inputs)
        rejects.save(entry.load_id)
        notes.save(feeds)
        con.commit()
        corrections.tell()
        log.info("This is load %d. `pavecast unload %d` takes it back.", entry.load_id, entry.load_id)

    def _settings_hash(self) -> str:
        """Changes with anything that may make the same file give other rows."""
        mapping = self.mapping.path.read_bytes() if self.mapping else b""
        return hashlib.sha256(mapping + repr((self.units, self.dates, self.decimal)).encode()).hexdigest()
