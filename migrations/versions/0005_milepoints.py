"""An agency's records by route and milepoint, its centre lines, and attributes that change by year."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def _columns(kind: Any, names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind) for name in names.split()]


def _by_route(table: str, *columns: sa.Column[Any]) -> None:
    op.create_table(
        table,
        *_columns(sa.String, "route begin_marker"),
        *_columns(sa.Double, "begin_m"),
        *_columns(sa.String, "end_marker"),
        *_columns(sa.Double, "end_m stated_length_m"),
        *columns,
        schema="agency",
    )


def upgrade() -> None:
    op.add_column("section", sa.Column("year", sa.Integer), schema="agency")
    op.add_column("section", sa.Column("left_out_reason", sa.String), schema="agency")
    op.add_column("attribute", sa.Column("year", sa.Integer), schema="agency")
    op.create_table("line", *_columns(sa.String, "section_id geometry"), schema="agency")
    op.create_table("setting", *_columns(sa.String, "name value"), schema="agency")
    _by_route(
        "route_section",
        sa.Column("year", sa.Integer),
        *_columns(sa.String, "name left_out_reason site_id surface"),
        *_columns(sa.Double, "latitude longitude length_m lanes"),
        *_columns(sa.String, "functional_class climate_zone"),
        sa.Column("construction_date", sa.Date),
        *_columns(sa.Double, "asphalt_thickness_mm base_thickness_mm structural_number trucks_per_day"),
        sa.Column("district", sa.String),
        *_columns(sa.Double, "width_m area_m2 two_way_lanes"),
    )
    _by_route("route_attribute", sa.Column("year", sa.Integer), *_columns(sa.String, "attribute value"))
    _by_route(
        "route_survey",
        sa.Column("survey_date", sa.Date),
        sa.Column("measure", sa.String),
        sa.Column("value", sa.Double),
        sa.Column("surface", sa.String),
    )
    _by_route(
        "route_treatment",
        sa.Column("treatment_date", sa.Date),
        *_columns(sa.String, "work work_class"),
        sa.Column("thickness_mm", sa.Double),
    )
    _by_route("route_traffic", sa.Column("year", sa.Integer), *_columns(sa.Double, "esal trucks_per_day"))
    _by_route("route_line", sa.Column("geometry", sa.String))
