"""FHWA's flags and distress totals, the link from sections to weather stations, and the count of empty rows."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

TOTALS = ["GATOR_CRACK_A", "BLK_CRACK_A", "LONG_CRACK_WP_L", "LONG_CRACK_NWP_L", "TRANS_CRACK_L", "PATCH_A"]
FLAGGED = {
    "MON_DIS_AC_REV": ["WP_LENGTH_CRACKED", "GATOR_CRACK_A", "LONG_CRACK_WP_L"],
    "MON_DIS_AC_CRACK_INDEX": ["HPMS16_CRACKING_PERCENT_AC"],
    "ANALYSIS_DIS_JPCC": ["HPMS16_CRACKING_PERCENT_JPCC", "AVG_WHEELPATH_FAULT"],
    "ANALYSIS_DIS_CRCP": ["HPMS16_CRACKING_PERCENT_CRCP"],
    "MON_HSS_PROFILE_SECTION": ["MRI", "IRI_LEFT_WHEEL_PATH", "IRI_RIGHT_WHEEL_PATH"],
    "MON_T_PROF_INDEX_SECTION": ["LLH_DEPTH_1_8_MEAN", "RLH_DEPTH_1_8_MEAN", "MAX_MEAN_DEPTH_1_8"],
}


def upgrade() -> None:
    for name in TOTALS:
        op.add_column("MON_DIS_AC_REV", sa.Column(name, sa.Double), schema="ltpp")
    for table, names in FLAGGED.items():
        for name in names:
            op.add_column(table, sa.Column(f"{name}_FLAG", sa.String), schema="ltpp")
    op.create_table(
        "CLM_SITE_VWS_LINK",
        sa.Column("STATE_CODE", sa.Integer, autoincrement=False),
        sa.Column("SHRP_ID", sa.String),
        sa.Column("VWS_ID", sa.String),
        sa.PrimaryKeyConstraint("STATE_CODE", "SHRP_ID"),
        schema="ltpp",
    )
    op.add_column("file", sa.Column("rows_empty", sa.BigInteger), schema="meta")
