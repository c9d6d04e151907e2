"""What each load changed, so that it can be corrected or taken back, and a name for the warehouse itself."""

import uuid

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("load", sa.Column("mapping", sa.String), schema="meta")
    op.add_column("load", sa.Column("settings_hash", sa.String), schema="meta")
    op.add_column("load", sa.Column("records_removed", sa.BigInteger), schema="meta")
    op.add_column("file", sa.Column("file_name", sa.String), schema="meta")
    op.add_column("file", sa.Column("replaced_by", sa.Integer), schema="meta")
    op.create_table(
        "input",
        sa.Column("load_id", sa.Integer),
        sa.Column("path", sa.String),
        schema="meta",
    )
    op.create_table(
        "undo",
        sa.Column("load_id", sa.Integer),
        sa.Column("copy_no", sa.Integer),
        sa.Column("table_name", sa.String),
        sa.Column("source", sa.String),
        sa.Column("role", sa.String),
        sa.Column("layout", sa.String),
        sa.Column("content", sa.LargeBinary),
        schema="meta",
    )
    warehouse = op.create_table("warehouse", sa.Column("warehouse_id", sa.String), schema="meta")
    op.execute(warehouse.insert().values(warehouse_id=uuid.uuid4().hex))
