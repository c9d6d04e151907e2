"""The outlook, a model for each surface, and columns for what was written into settings and model names."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

NEW_COLUMNS = {
    "run": {"surface": sa.String, "at_dates": sa.Boolean, "record_hash": sa.String, "model_hash": sa.String},
    "prediction": {"surface_type": sa.String, "after_work": sa.Boolean},
    "curve": {
        "from_year": sa.Integer,
        "until_year": sa.Integer,
        "survey_date": sa.Date,
        "known_year": sa.Integer,
        "after_work": sa.Boolean,
        "is_latest": sa.Boolean,
        "surface_type": sa.String,
        "reason": sa.String,
        "horizon_years": sa.Double,
    },
}


def upgrade() -> None:
    _give_models_a_surface()
    _describe_candidates()
    op.create_table(
        "section",
        *(sa.Column(name, sa.String) for name in ("run_id", "section_id", "site_id")),
        *(sa.Column(name, sa.Double) for name in ("length_m", "lanes", "area_m2")),
        sa.Column("left_out_reason", sa.String),
        schema="results",
    )
    for table, columns in NEW_COLUMNS.items():
        for name, kind in columns.items():
            op.add_column(table, sa.Column(name, kind), schema="results")
    op.execute("""
        update results.run
        set surface = if(kind = 'train', settings ->> 'surface', null),
            at_dates = if(kind = 'forecast', coalesce((settings ->> 'at_dates')::boolean, false), null)
        where kind in ('train', 'forecast')""")


def _give_models_a_surface() -> None:
    """The surface joins the key, and DuckDB cannot change a primary key, so the table is made anew."""
    op.execute("create temp table earlier_model as from results.model")
    op.drop_table("model", schema="results")
    op.create_table(
        "model",
        *(sa.Column(name, sa.String) for name in ("run_id", "target", "model", "format")),
        sa.Column("content", sa.LargeBinary),
        sa.Column("surface", sa.String),
        sa.Column("horizon_years", sa.Double),
        sa.Column("borrowed", sa.Boolean),
        schema="results",
    )
    op.execute("""
        insert into results.model by name
        select
            earlier_model.*,
            if(kind = 'train', coalesce(settings ->> 'surface', 'asphalt'), null) as surface,
            if(kind = 'train', (settings ->> 'horizon_years')::double, null) as horizon_years,
            if(kind = 'train', false, null) as borrowed
        from earlier_model left join results.run using (run_id)""")


def _describe_candidates() -> None:
    """Names were `learner/search`, with `/no_materials` for an ablation, or as in `svr s1 3y scaled +d0`."""
    op.create_table(
        "candidate",
        *(sa.Column(name, sa.String) for name in ("run_id", "target", "model")),
        sa.Column("baseline", sa.Boolean),
        *(sa.Column(name, sa.String) for name in ("learner", "search", "ablates")),
        *(sa.Column(name, sa.Integer) for name in ("scenario", "history_years")),
        *(sa.Column(name, sa.Boolean) for name in ("scaled", "given_d0")),
        schema="results",
    )
    op.execute(r"""
        insert into results.candidate by name
        select distinct
            run_id,
            metric.target,
            model,
            model in ('mean', 'last_value', 'no_covariates') as baseline,
            if(kind = 'study' and name = 'deflection', try_cast(regexp_extract(model, ' s(\d)', 1) as integer), null)
                as scenario,
            split_part(model, if(scenario is null, '/', ' '), 1) as learner,
            nullif(nullif(split_part(model, '/', 2), ''), 'no_materials') as search,
            if(ends_with(model, '/no_materials'), replace(model, '/no_materials', ''), null) as ablates,
            if(scenario is null, null, try_cast(regexp_extract(model, ' (\d)y', 1) as integer)) as history_years,
            if(scenario is null, null, contains(model, ' scaled')) as scaled,
            if(scenario is null, null, ends_with(model, ' +d0')) as given_d0
        from results.metric inner join results.run using (run_id)""")
