"""LTPP's concrete distress, and the attributes by which an agency groups its sections."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    readings = {
        "ANALYSIS_DIS_JPCC": [
            "HPMS16_CRACKING_PERCENT_JPCC",
            "AVG_WHEELPATH_FAULT",
            "TRANS_CRACK_NO",
            "TRANS_SPALLING_L",
        ],
        "ANALYSIS_DIS_CRCP": ["HPMS16_CRACKING_PERCENT_CRCP", "PUNCHOUTS_NO"],
    }
    for table, names in readings.items():
        op.create_table(
            table,
            sa.Column("STATE_CODE", sa.Integer, autoincrement=False),
            sa.Column("SHRP_ID", sa.String),
            sa.Column("SURVEY_DATE", sa.Date),
            sa.Column("CONSTRUCTION_NO", sa.Integer),
            *(sa.Column(name, sa.Double) for name in names),
            sa.PrimaryKeyConstraint("STATE_CODE", "SHRP_ID", "SURVEY_DATE"),
            schema="ltpp",
        )
    op.add_column("section", sa.Column("route", sa.String), schema="agency")
    op.add_column("section", sa.Column("district", sa.String), schema="agency")
    op.add_column("section", sa.Column("width_m", sa.Double), schema="agency")
    op.add_column("section", sa.Column("area_m2", sa.Double), schema="agency")
    op.create_table(
        "attribute",
        sa.Column("section_id", sa.String),
        sa.Column("attribute", sa.String),
        sa.Column("value", sa.String),
        schema="agency",
    )
