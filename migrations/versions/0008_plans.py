"""Plans: their scenarios, yearly totals, work and options."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

TEXT, WHOLE, NUMBER, FLAG = sa.String, sa.Integer, sa.Double, sa.Boolean
SHARES = ["good", "fair", "poor", "good_lower", "good_upper", "poor_lower", "poor_upper"]
TABLES: dict[str, dict[str, type]] = {
    "scenario": {
        "scenario": WHOLE, "strategy": TEXT, "budget": NUMBER, "measure": TEXT, "cost": NUMBER, "benefit": NUMBER,
        "gap": NUMBER, "least_budget": NUMBER,
    },
    "scenario_year": {
        "scenario": WHOLE, "year": WHOLE, "budget": NUMBER, "cost": NUMBER, "sections": sa.BigInteger,
        "lane_km": NUMBER, **dict.fromkeys(SHARES, NUMBER),
    },
    "scenario_work": {
        "scenario": WHOLE, "section_id": TEXT, "year": WHOLE, "treatment": TEXT, "cost": NUMBER, "benefit": NUMBER,
        "project": WHOLE, "route": TEXT, "begin_m": NUMBER, "end_m": NUMBER, "lane_km": NUMBER, "committed": FLAG,
        "measure": TEXT, "value_without": NUMBER, "value_with": NUMBER, "rating_without": TEXT, "rating_with": TEXT,
        "poor_without": NUMBER, "poor_with": NUMBER, "effect_source": TEXT,
    },
    "plan_option": {
        "section_id": TEXT, "treatment": TEXT, "chosen": FLAG, "sequence": TEXT, "cost": NUMBER, "benefit": NUMBER,
        "benefit_elsewhere": NUMBER, "reason": TEXT,
    },
}  # fmt: skip
KEYS = {"scenario": ["run_id", "scenario"], "scenario_year": ["run_id", "scenario", "year"]}


def upgrade() -> None:
    for table, columns in TABLES.items():
        op.create_table(
            table,
            sa.Column("run_id", TEXT),
            *(sa.Column(name, kind, autoincrement=False) for name, kind in columns.items()),
            *([sa.PrimaryKeyConstraint(*KEYS[table])] if table in KEYS else []),
            schema="results",
        )
