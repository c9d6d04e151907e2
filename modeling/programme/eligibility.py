"""When a treatment is allowed: the user's SQL, over a section's attributes and its forecast state."""

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

from modeling.programme.future import Future
from modeling.programme.roads import STATE, Roads, words_in
from modeling.programme.rules import Rules
from modeling.programme.usual_limits import usual_limits
from warehouse.attach import Connection
from warehouse.errors import PavecastError

RATINGS = ("Good", "Fair", "Poor")


def scratch_connection() -> Connection:
    """One that reaches no file, for the user's conditions."""
    settings = {"threads": 1, "enable_external_access": False, "python_enable_replacements": False}
    return duckdb.connect(config={"autoload_known_extensions": False, **settings})


def sections_where(roads: Roads, where: str | None, owner: str) -> np.ndarray:
    """Whether each section's attributes meet a condition. One that none meets is taken for a mistake."""
    if where is None:
        return np.ones(len(roads.sections), bool)
    with scratch_connection() as con:
        [found] = _evaluate(con, pa.Table.from_pandas(roads.attributes), {owner: where}, check=True)
    if not found.any():
        raise PavecastError(f"No section meets the condition of {owner}: {where}")
    return found


class Eligibility:
    """The `when` of each treatment, and the forbidden work."""

    def __init__(self, roads: Roads, rules: Rules) -> None:
        self._aim, self._factors = roads.aim, roads.factors
        self.whens = [
            treatment.when or usual_limits(name, treatment) for name, treatment in rules.treatment.items()
        ]
        self._conditions = {
            f"the `when` of {name}": when for name, when in zip(rules.treatment, self.whens, strict=True)
        }
        self._conditions |= {
            f"[[forbidden]] {n}": scope.where or "true" for n, scope in enumerate(rules.forbidden, 1)
        }
        self._forbids = np.array([rules.covered_by(scope) for scope in rules.forbidden], bool).reshape(
            -1, len(self.whens)
        )
        words = words_in(self._conditions.values())
        self._named = [name for name in (*STATE, *roads.factors) if name in words or name == "year"]
        fixed = roads.attributes.drop(columns=self._named, errors="ignore")
        self._attributes = pa.Table.from_pandas(
            fixed[[name for name in fixed if name in words]], preserve_index=False
        )
        with scratch_connection() as con:
            start = roads.outlook.future.pick(np.arange(1))
            _evaluate(con, self._states(start, 1), self._conditions, check=True)

    def judge(self, con: Connection, future: Future, years: int) -> tuple[np.ndarray, np.ndarray]:
        """[treatment, year, section] for the future's first `years`: whether `when` holds, and if it is forbidden."""
        found = _evaluate(con, self._states(future, years), self._conditions).reshape(
            -1, years, len(future.rows)
        )
        when, scopes = np.split(found, [len(self.whens)])
        return when, np.tensordot(self._forbids.T, scopes, axes=1)

    def _states(self, future: Future, years: int) -> pa.Table:
        """A row for each year and section, with the columns that the conditions name."""
        near = future.during(future.first_year, future.first_year + years)
        year = np.repeat(future.first_year + np.arange(years), len(future.rows)).reshape(years, -1)

        def words(names: tuple[str, ...], places: np.ndarray) -> pa.Array:
            return pa.array(names).take(np.broadcast_to(places, year.shape).ravel().astype(np.int8))

        def column(name: str) -> np.ndarray | pa.Array:
            if name in near.tracks:
                return near.tracks[name].medians() * self._factors[name]
            match name:
                case "surface":
                    return words(("asphalt", "concrete"), future.is_concrete)
                case "surface_age_years":
                    return year - future.surface_year
                case "years_since_work":
                    return year - future.work_year
                case "condition":
                    return words(RATINGS, self._aim.ratings(near))
                case "probability_poor":
                    return self._aim.chances(near)[1]
                case "failed":
                    return np.any([track.classes()[1] for track in near.tracks.values()], axis=0)
            return year

        columns = {name: column(name) for name in self._named}
        states = {
            name: values if isinstance(values, pa.Array) else pa.array(values.ravel(), from_pandas=True)
            for name, values in columns.items()
        }
        rows = np.tile(future.rows, years)
        return pa.table(
            states | {name: self._attributes[name].take(rows) for name in self._attributes.column_names}
        )


def _evaluate(con: Connection, rows: pa.Table, conditions: dict[str, str], check: bool = False) -> np.ndarray:
    """[condition, row]. One that is null does not hold. `check` first tries each alone, to say which is at fault."""
    con.register("road", rows)
    for owner, condition in conditions.items() if check else ():
        try:
            duckdb.SQLExpression(condition)
            # In a `where`, a sum or a window is refused: each row's answer must come from that row.
            [kind] = con.sql(f"select ({condition}\n) from road where ({condition}\n) is null").types
        except duckdb.Error as error:
            raise PavecastError(
                f"Cannot use {owner}, {condition!r}: {str(error).splitlines()[0]}\n"
                "It can name the columns of results.section_attribute and your own attributes. `when` and "
                f"[[forbidden]] can also name the trained measures, and {', '.join(STATE)}."
            ) from None
        if kind.id != "boolean":
            raise PavecastError(f"Cannot use {owner}, {condition!r}: it must be true or false.")
    try:
        tests = ", ".join(f"coalesce(({condition}\n), false)" for condition in conditions.values())
        return pd.DataFrame(con.execute(f"select {tests} from road").fetchnumpy()).to_numpy(bool).T
    except duckdb.Error as error:
        raise PavecastError(f"A condition in the treatments failed: {str(error).splitlines()[0]}") from None
