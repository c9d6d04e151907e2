"""Replacing the earlier version of a corrected file.

Where the earlier version gave a record or a value that this load does not, the record is taken out and built
again from what the other files gave. So nothing goes that any other file still vouches for.
"""

import logging
from itertools import groupby
from pathlib import PurePath
from typing import Literal

from warehouse.loading import copies as sql
from warehouse.loading import journal, replay, versions
from warehouse.loading.copies import Copy, Layout, Role
from warehouse.loading.feeds import Feed
from warehouse.loading.journal import Journal, Loss
from warehouse.loading.versions import MOST, Version
from warehouse.quoting import identifier, literal

log = logging.getLogger("pavecast")

Earlier = Literal["replace", "keep"]


class Corrections:
    """`earlier` is the user's word on files of the same name, which goes before what their rows show."""

    def __init__(self, notes: Journal, earlier: Earlier | None) -> None:
        self.notes, self.copies, self.con, self.earlier = notes, notes.copies, notes.con, earlier
        # What replaced files gave, by table.
        self.replaced: dict[str, list[Copy]] = {}
        # Sheets and earlier loads, for messages.
        self._replacing: dict[str, int] = {}
        self._adding: dict[str, int] = {}
        self._unrecorded: dict[str, int] = {}

    def find(self, feeds: list[Feed], mapping: str | None, settings_hash: str) -> None:
        """Mark the earlier files that these replace."""
        known = {name for (name,) in self.con.execute("select distinct file_name from meta.file").fetchall()}
        chosen = []
        for sheet in dict.fromkeys(feed.sheet for feed in feeds):
            ours = [feed for feed in feeds if feed.sheet is sheet]
            if mapping and sheet.file_name:
                versions.note_sample(self.notes, ours[0])
            if self.earlier != "keep" and sheet.file_name and sheet.file_name.lower() in known:
                tables, hashes = versions.tables_of(self.con, ours), versions.hashes(sheet)
                new = Version(0, sheet.source, sheet.sha256, mapping, settings_hash, tables, hashes)
                candidates = versions.earlier(self.copies, sheet.file_name.lower())
                chosen += [(old, new) for old in self._choose(candidates, new)]
        for old, new in chosen:
            self._replace(old, new)
        self._find_unrecorded(feeds, mapping)

    def _find_unrecorded(self, feeds: list[Feed], mapping: str | None) -> None:
        """Namesakes that were loaded before loads kept copies, and so cannot be replaced."""
        found = self.con.execute("select source, load_id, sha256 from meta.file where file_name is null")
        older = {_without_folders(source): rest for source, *rest in found.fetchall()}
        for sheet in dict.fromkeys(feed.sheet for feed in feeds):
            load_id, sha256 = older.get(_without_folders(sheet.source), (None, None))
            if load_id and self.earlier != "keep" and (mapping or sha256 != sheet.sha256):
                self._unrecorded[sheet.source] = load_id

    def _choose(self, candidates: list[Version], new: Version) -> list[Version]:
        candidates = [old for old in candidates if any(map(new.fills, old.tables))]
        # Each year's folder may hold a file of this name, and one may repeat most of the next.
        same_bytes = [old for old in candidates if old.sha256 == new.sha256]
        same_place = [old for old in candidates if old.source == new.source]
        if self.earlier == "replace":
            # Said after the file has gone in as an addition, it means the version before that.
            again = [old for old in same_bytes if old.settings_hash == new.settings_hash]
            if any(old.is_correction for old in again):
                return again
            return again + [old for old in same_place or candidates if old not in again][-1:]
        candidates = [old for old in same_bytes if old in same_place] or same_bytes or candidates
        shares = {old: versions.likeness(self.con, old, new) for old in candidates}
        chosen: list[Version] = []
        for old in sorted(candidates, key=lambda old: (shares[old], old.load_id), reverse=True):
            # Of two earlier files that repeat each other, this corrects only the one that it is more like.
            if shares[old] > MOST and not any(versions.are_twins(self.con, old, other) for other in chosen):
                chosen.append(old)
        if same_place and not chosen:
            self._adding[new.source] = same_place[-1].load_id
        return chosen

    def _replace(self, old: Version, new: Version) -> None:
        if (old.sha256, old.settings_hash) != (new.sha256, new.settings_hash):
            self._replacing[new.source] = old.load_id
        sheet = f"load_id = {old.load_id} and source = {literal(old.source)}"
        for copy in self.copies.find(f"{sheet} and role = '{Role.GIVEN}'"):
            name = copy.table_name.lower()
            # Another mapping, or none, may read the same file for other tables.
            if name in old.tables and (new.fills(name) or old.mapping == new.mapping):
                self.replaced.setdefault(name, []).append(copy)
                self.notes.mark_replaced(copy)

    def key(self, name: str, key: list[str]) -> list[str]:
        """The columns that tell the table's records apart in every file. Only in `extra` can files differ."""
        if not (replaced := self.replaced.get(name.lower())):
            return key
        everyone = [*replaced, *self.copies.in_force(name)]
        return [column for column in key if all(column in copy.layout.key for copy in everyone)]

    def find_withdrawn(self, name: str, key: list[str], feeds: list[Feed]) -> bool:
        """Put in `withdrawn_keys` the records that replaced files gave more of than these feeds do."""
        stored = sql.stored_columns(self.con, name)
        if not (replaced := self.replaced.get(name.lower())) or not stored:
            return False
        incoming = sql.union(map(journal.given, feeds)) or journal.NO_ROWS
        found = []
        for copy in replaced:
            types = replay.types_now(self.copies, copy, stored) | {column: stored[column] for column in key}
            old, new = (sql.as_types(self.con, rows, types) for rows in (self.copies.rows(copy), incoming))
            if copy.layout.same_by == "key":
                rows = _lacking(old, new, key, [column for column in types if column not in key])
            else:
                rows = f"({old}) except all ({new})"
            found.append(f"select {sql.listed(key)} from ({rows})")
        self.con.execute(
            f"create or replace temp table withdrawn_keys as select distinct * from ({sql.union(found)})"
        )
        return bool(sql.count(self.con, "from withdrawn_keys"))

    def withdraw(self, name: str, key: list[str]) -> None:
        """Take out the records of `withdrawn_keys`, and load into them again what other files gave."""
        self.copies.keep(self.notes.load_id, name, Role.WITHDRAWN, "from withdrawn_keys", Layout(key))
        self.con.execute(
            f"delete from {sql.table(name)} as a using withdrawn_keys as b where {sql.matching(key)}"
        )
        for _, together in groupby(self.copies.in_force(name), lambda copy: copy.load_id):
            replay.load_again(self.copies, list(together), key, "withdrawn_keys")

    def tell(self) -> None:
        """Say, in a few lines however many files there are, what was replaced and what went."""
        if self._unrecorded:
            log.warning(
                "%s the name of a file in %s, which an older pavecast made and which cannot be corrected: rows "
                "that only the earlier file had are still there. To be rid of them, load into a new warehouse.",
                _subject(self._unrecorded, "has", "have"),
                _loads(self._unrecorded),
            )
        if self._adding:
            log.info(
                "%s to what a file of that name gave in %s. To replace that instead, load again with "
                "--earlier replace.",
                _subject(self._adding, "adds", "add"),
                _loads(self._adding),
            )
        if not self._replacing:
            return
        losses = self.notes.losses
        replacing = _subject(self._replacing, "replaces its version", "replace their versions")
        lines = [f"{replacing} in {_loads(self._replacing)}."]
        lines += [f"  {_described(loss)}" for loss in losses]
        if losses:
            lines.append("To keep those, unload this load and load again with --earlier keep.")
        log.log(logging.WARNING if losses else logging.INFO, "\n".join(lines))


def _without_folders(source: str) -> tuple[str, ...]:
    """The file's name, and the sheet's after it if there is one."""
    path = PurePath(source.lower())
    return path.parts[-1:] if path.suffix else path.parts[-2:]


def _lacking(old: str, new: str, key: list[str], values: list[str]) -> str:
    """The rows of `old` whose record, or any of whose values, `new` does not give."""
    names = list(map(identifier, values))
    offered = "".join(f", count({name}) > 0 as {name}" for name in names)
    blanked = "".join(f" or (a.{name} is not null and not b.{name})" for name in names)
    return f"""
        select a.* from ({old}) as a
        left join (select {sql.listed(key)}, count(*) as "#rows"{offered} from ({new}) group by all) as b
            on {sql.matching(key)}
        where b."#rows" is null{blanked}"""


def _subject(sheets: dict[str, int], one: str, many: str) -> str:
    first = next(iter(sheets))
    return f"{first} {one}" if len(sheets) == 1 else f"{first} and {len(sheets) - 1} more {many}"


def _loads(sheets: dict[str, int]) -> str:
    numbers = sorted(set(sheets.values()))
    return f"load{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}"


def _described(loss: Loss) -> str:
    counts = {"removed": loss.removed, "lost a value": loss.thinned}
    said = " and ".join(f"{n:,} record{'s' * (n > 1)} {verb}" for verb, n in counts.items() if n)
    more = "; ..." * (loss.removed + loss.thinned > len(loss.examples))
    return f"{loss.table_name}: {said} ({'; '.join(loss.examples)}{more})"
