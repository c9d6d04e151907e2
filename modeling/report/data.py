"""The last part: what was loaded, and what the checks found."""

import pandas as pd

from modeling.report import style
from modeling.report.blocks import Block, Chart, Part, Table, Tile, Tiles
from modeling.report.source import Source
from warehouse import checks
from warehouse.losses import count_losses

MAX_FILES = 200
# Building every mart is the slowest step of a report, so it takes a smaller sample than `check` does.
FOLLOWED_SECTIONS = 3000
_CHECK_HEADERS = ["Finding", "Name", "Rows", "Sections"]


def part(source: Source) -> Part | None:
    everyone = source.snapshot
    by_year = "select measure, year(survey_date) as year, count(*) as readings from core.survey group by all"
    surveys = source.frame(everyone.sql(f"{by_year} order by all"))
    files = source.frame("""
        select
            load_id as "Load", loaded_at::date::varchar as "Date", parse_filename(source) as "File",
            table_name as "Table", rows_read as "Rows read", rows_stored as "Stored",
            rows_repeated as "Repeated", rows_rejected as "Rejected"
        from core.loaded_file
        order by load_id desc, source, table_name""")
    if surveys.empty and files.empty:
        return None
    [(sections, sites)] = source.frame(
        everyone.sql("select count(*), count(distinct site_id) from core.section")
    ).to_numpy()
    found = checks.count_offenders(source.con, everyone)
    faults = found[found["found"] > 0]
    counts = {"sections": sections, "sites": sites, "survey readings": surveys["readings"].sum()}
    if len(files):
        # A file that feeds several tables has a line for each.
        [totals] = source.records("""
            select count(*) as "files and sheets", sum(rejected)::bigint as "rows rejected"
            from (select sum(rows_rejected) as rejected from core.loaded_file group by load_id, source)""")
        counts |= totals
    blocks: list[Block] = [Tiles([Tile(f"{count:,}", label) for label, count in counts.items()])]
    if len(surveys):
        blocks.append(_surveys_by_year(source, surveys))
    if len(faults):
        rows = faults[["looks_for", "check", "found", "sections"]]
        caption = "Nothing was deleted. “pavecast check NAME” lists the rows."
        blocks.append(Table("What the checks found", caption, rows.set_axis(_CHECK_HEADERS, axis=1)))
    blocks.append(_marts(source))
    if len(files):
        caption = f"The latest {MAX_FILES} of {len(files):,}. meta.file has all." * (len(files) > MAX_FILES)
        blocks.append(Table("Files loaded", caption, files.head(MAX_FILES), folded=len(files) > 20))
    verdict = f"{len(faults)} of {len(found)} checks found something to look at." if len(faults) else ""
    return Part("data", "The data", verdict or f"All {len(found)} checks passed.", blocks)


def _surveys_by_year(source: Source, surveys: pd.DataFrame) -> Chart:
    traces = [
        style.bars(rows["year"], rows["readings"], source.title(str(measure)), style.series(place))
        for place, (measure, rows) in enumerate(surveys.groupby("measure"))
    ]
    axes = style.axis("Year", tickformat="d", showgrid=False), style.axis("Readings", "count")
    caption = "A reading is one measure of one section on one day."
    layout = style.layout(*axes, 260, barmode="stack", showlegend=True)
    return Chart("data/surveys", "Surveys by year", caption, traces, layout, wide=True)


def _marts(source: Source) -> Table:
    def listed(rows: pd.DataFrame, column: str) -> str:
        counted = zip(rows[column], rows["sections_without"], strict=True)
        return "; ".join(f"{count:,} without {lack}" for count, lack in counted if count)

    losses = count_losses(source.con, source.snapshot, FOLLOWED_SECTIONS)
    found = [
        (mart, usable, listed(rows, "lost"), listed(rows, "kept_with_blanks"))
        for (mart, usable), rows in losses.groupby(["mart", "usable"])
    ]
    rows = pd.DataFrame(found, columns=["Mart", "Sections", "Lost", "Kept, with blanks"])
    followed = losses["of"].max()
    caption = f"Of {'a random ' * int(followed == FOLLOWED_SECTIONS)}{followed:,} sections."
    return Table("Sections that each mart can use", f"{caption} Models learn from marts.", rows, folded=True)
