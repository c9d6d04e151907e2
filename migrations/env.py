"""Runs the revisions, for pavecast itself and for the `alembic` command on PAVECAST_DB."""

from typing import Any

import sqlalchemy as sa
from alembic import context

from warehouse.database import locate
from warehouse.tables import METADATA
from warehouse.upgrade import migration_transaction


def is_ours(item: Any, name: str | None, kind: str, reflected: bool, declared: Any) -> bool:
    """Users may keep tables of their own in the warehouse."""
    return not (kind == "table" and reflected and declared is None)


def migrate(connection: sa.Connection) -> None:
    connection.execute(sa.text("create schema if not exists meta"))
    # The dialect lists schemas as `catalog.schema`, which would match no declared table.
    schemas = sorted({str(table.schema) for table in METADATA.tables.values()})
    connection.dialect.get_schema_names = lambda *_, **__: schemas  # type: ignore[method-assign]
    context.configure(
        connection=connection,
        target_metadata=METADATA,
        version_table_schema="meta",
        include_schemas=True,
        include_object=is_ours,
        # Comments are rewritten from the declarations whenever those change.
        autogenerate_plugins=["alembic.autogenerate.*", "~alembic.autogenerate.comments"],
    )
    context.run_migrations()


if given := context.config.attributes.get("connection"):
    migrate(given)
else:
    with migration_transaction(locate()) as opened:
        migrate(opened)
