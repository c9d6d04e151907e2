"""A list of work, as `--work` and `--committed` take it: whose sections and which treatments it names."""

import json
import os
from collections.abc import Iterable
from typing import TypeAlias

import pandas as pd

from modeling.programme.rules import Rules, Treatment, Treatments, folded, read_rules
from warehouse.attach import Connection, first_row
from warehouse.errors import PavecastError
from warehouse.loading.mapping import CHOICES
from warehouse.toml_files import unknown_name

Work: TypeAlias = str | os.PathLike[str] | pd.DataFrame

_LATEST_RULES = "select settings from results.run where kind = 'plan' order by started_at desc limit 1"
_RECORDED = "select work, mode(work_class order by work_class) from core.treatment where work is not null group by work"


def placed(work: pd.DataFrame, section_ids: pd.Series, names: Iterable[str], among: str) -> pd.DataFrame:
    """The `year` of each piece of work, the `row` of its section and the place of its treatment, as `action`.

    `among` says in a message what the `section_ids` are.
    """
    names = list(names)
    actions = work["treatment"].map(folded).map({folded(name): place for place, name in enumerate(names)})
    if complaint := unknown_name(work["treatment"][actions.isna()], names):
        raise PavecastError(f"The work's column treatment {complaint}.")
    found = pd.DataFrame(
        {"row": _rows(work["section_id"], section_ids, among), "year": work["year"], "action": actions}
    )
    found = found.astype(int).drop_duplicates()
    if len(twice := found[found.duplicated(["row", "year"])]):
        row, year = twice[["row", "year"]].iloc[0]
        raise PavecastError(
            f"Section {section_ids.iloc[row]} has two treatments in {year}. Keep one, or define one that is both."
        )
    return found.reset_index(drop=True)


def treatments_named(con: Connection, names: Iterable[str], given: Treatments | None) -> Rules:
    """Each name is that of a treatment `given`, or else of the latest plan; of recorded work; or of a class."""
    if given is None:
        latest = first_row(con, _LATEST_RULES)
        given = json.loads(latest[0])["rules"] if latest else {}
    rules = read_rules(given)
    known = {folded(name): (name, treatment) for name, treatment in rules.treatment.items()}
    wanted = {folded(name): name for name in names}
    if wanted.keys() - known.keys():
        kinds = [*((name, name) for name in CHOICES["work_class"]), *con.execute(_RECORDED).fetchall()]
        known = {folded(name): (name, Treatment(work_class=work_class)) for name, work_class in kinds} | known
    unknown = [name for key, name in wanted.items() if key not in known]
    if complaint := unknown_name(unknown, [name for name, _ in known.values()]):
        raise PavecastError(f"The work's column treatment {complaint}. Define others in --treatments FILE.")
    return Rules(units=rules.units, treatment=dict(known[key] for key in wanted))


def _rows(asked: pd.Series, section_ids: pd.Series, among: str) -> pd.Series:
    """A spreadsheet drops an id's leading zeros, so an id may lack them, or be in another letter case."""

    def loosely(ids: pd.Series) -> pd.Series:
        return ids.astype("str").str.casefold().str.lstrip("0")

    exact = pd.Series(range(len(section_ids)), section_ids)
    loose = exact.set_axis(loosely(section_ids))
    rows = asked.map(exact).fillna(loosely(asked).map(loose[~loose.index.duplicated(keep=False)]))
    if len(unknown := asked[rows.isna()].unique()):
        more = f", nor are {len(unknown) - 1:,} more" if len(unknown) > 1 else ""
        raise PavecastError(f"The work names section {unknown[0]}, which is not {among}{more}.")
    return rows
