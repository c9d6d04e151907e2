"""Tables for what models produce."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.execute("create schema if not exists results")
    op.create_table(
        "run",
        sa.Column("run_id", sa.String),
        sa.Column("name", sa.String),
        sa.Column("kind", sa.String),
        sa.Column("target", sa.String),
        sa.Column("parent_run_id", sa.String),
        sa.Column("settings", sa.String),
        sa.Column("seed", sa.BigInteger),
        sa.Column("versions", sa.String),
        sa.Column("input_hash", sa.String),
        sa.Column("input_rows", sa.BigInteger),
        sa.Column("started_at", sa.DateTime),
        sa.Column("seconds", sa.Double),
        sa.Column("simulated", sa.Boolean),
        sa.Column("chosen_at", sa.DateTime),
        sa.PrimaryKeyConstraint("run_id"),
        schema="results",
    )
    op.create_table(
        "model",
        sa.Column("run_id", sa.String),
        sa.Column("target", sa.String),
        sa.Column("model", sa.String),
        sa.Column("format", sa.String),
        sa.Column("content", sa.LargeBinary),
        sa.PrimaryKeyConstraint("run_id", "target", "model"),
        schema="results",
    )
    op.create_table(
        "input",
        sa.Column("run_id", sa.String),
        sa.Column("target", sa.String),
        sa.Column("content", sa.LargeBinary),
        sa.PrimaryKeyConstraint("run_id", "target"),
        schema="results",
    )
    op.create_table(
        "split",
        sa.Column("run_id", sa.String),
        sa.Column("target", sa.String),
        sa.Column("validation", sa.String),
        sa.Column("fold", sa.Integer),
        sa.Column("row_id", sa.BigInteger),
        sa.Column("role", sa.String),
        schema="results",
    )
    op.create_table(
        "trial",
        sa.Column("run_id", sa.String),
        sa.Column("target", sa.String),
        sa.Column("model", sa.String),
        sa.Column("validation", sa.String),
        sa.Column("fold", sa.Integer),
        sa.Column("search", sa.String),
        sa.Column("trial", sa.Integer),
        sa.Column("params", sa.String),
        sa.Column("score", sa.Double),
        sa.Column("state", sa.String),
        sa.Column("seconds", sa.Double),
        schema="results",
    )
    op.create_table(
        "metric",
        sa.Column("run_id", sa.String),
        sa.Column("target", sa.String),
        sa.Column("model", sa.String),
        sa.Column("validation", sa.String),
        sa.Column("slice", sa.String),
        sa.Column("metric", sa.String),
        sa.Column("value", sa.Double),
        sa.Column("lower", sa.Double),
        sa.Column("upper", sa.Double),
        sa.PrimaryKeyConstraint("run_id", "target", "model", "validation", "slice", "metric"),
        schema="results",
    )
    op.create_table(
        "prediction",
        sa.Column("run_id", sa.String),
        sa.Column("target", sa.String),
        sa.Column("model", sa.String),
        sa.Column("validation", sa.String),
        sa.Column("row_id", sa.BigInteger),
        sa.Column("fold", sa.Integer),
        sa.Column("section_id", sa.String),
        sa.Column("site_id", sa.String),
        sa.Column("origin_date", sa.Date),
        sa.Column("target_date", sa.Date),
        sa.Column("origin_value", sa.Double),
        sa.Column("value", sa.Double),
        sa.Column("actual", sa.Double),
        sa.Column("monitored", sa.Boolean),
        sa.Column("extrapolated", sa.Boolean),
        sa.Column("quantiles", sa.ARRAY(sa.Float)),
        schema="results",
    )
    op.create_table(
        "prediction_interval",
        sa.Column("run_id", sa.String),
        sa.Column("target", sa.String),
        sa.Column("model", sa.String),
        sa.Column("validation", sa.String),
        sa.Column("row_id", sa.BigInteger),
        sa.Column("method", sa.String),
        sa.Column("level", sa.Double),
        sa.Column("lower", sa.Double),
        sa.Column("upper", sa.Double),
        schema="results",
    )
    op.create_table(
        "curve",
        sa.Column("run_id", sa.String),
        sa.Column("section_id", sa.String),
        sa.Column("target", sa.String),
        sa.Column("origin_date", sa.Date),
        sa.Column("origin_value", sa.Double),
        sa.Column("monitored", sa.Boolean),
        sa.Column("knots", sa.ARRAY(sa.Float)),
        sa.Column("quantiles", sa.ARRAY(sa.Float)),
        schema="results",
    )
    op.create_table(
        "importance",
        sa.Column("run_id", sa.String),
        sa.Column("target", sa.String),
        sa.Column("model", sa.String),
        sa.Column("validation", sa.String),
        sa.Column("method", sa.String),
        sa.Column("feature", sa.String),
        sa.Column("row_id", sa.BigInteger),
        sa.Column("section_id", sa.String),
        sa.Column("feature_value", sa.Double),
        sa.Column("value", sa.Double),
        schema="results",
    )
    op.create_table(
        "skipped",
        sa.Column("run_id", sa.String),
        sa.Column("section_id", sa.String),
        sa.Column("reason", sa.String),
        schema="results",
    )
    op.create_table(
        "finding",
        sa.Column("run_id", sa.String),
        sa.Column("target", sa.String),
        sa.Column("topic", sa.String),
        sa.Column("item", sa.String),
        sa.Column("detail", sa.String),
        sa.Column("quantity", sa.String),
        sa.Column("value", sa.Double),
        sa.Column("note", sa.String),
        schema="results",
    )
