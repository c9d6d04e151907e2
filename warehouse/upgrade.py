"""Creating a warehouse, or migrating one and rebuilding its views, in one transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from duckdb_sqlalchemy import ConnectionWrapper

from warehouse import sources, views
from warehouse.attach import attach
from warehouse.errors import PavecastError


@contextmanager
def migration_transaction(path: Path) -> Iterator[sa.Connection]:
    with attach(path, write=True) as con:
        engine = sa.create_engine("duckdb://", creator=lambda: ConnectionWrapper(con), poolclass=sa.NullPool)
        with engine.begin() as connection:
            yield connection


def upgrade(path: Path) -> None:
    config = Config()
    config.set_main_option("script_location", str(sources.MIGRATIONS).replace("%", "%%"))
    try:
        with migration_transaction(path) as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
            views.rebuild(connection.connection.driver_connection)  # type: ignore[arg-type]
    except sa.exc.DBAPIError as error:
        raise PavecastError(
            f"{path} could not be brought up to date, and is as it was: {error.orig}"
        ) from None
