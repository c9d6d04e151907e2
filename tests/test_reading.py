"""Files as people save them give the clean file's rows, or a message that names the cause."""

import shutil
import zipfile
from datetime import date, datetime
from pathlib import Path

import duckdb
import openpyxl
import pandas as pd
import pytest

import pavecast
from pavecast import PavecastError
from warehouse.loading import files, read_section_dates

NAME = "MON_HSS_PROFILE_SECTION"
HEADER = ["STATE_CODE", "SHRP_ID", "VISIT_NO", "RUN_NUMBER", "VISIT_DATE", "MRI"]
CLEAN = f"{','.join(HEADER)}\n1,0508,01050801,1,1993-10-05,1.234\n4,A310,04A31002,1,1996-04-29,0.95\n"
RUNS = [
    (1, "0508", "01050801", 1, date(1993, 10, 5), 1.234),
    (4, "A310", "04A31002", 1, date(1996, 4, 29), 0.95),
]
STORED = f"select {', '.join(HEADER)} from ltpp.{NAME} order by all"


def dated(first, second):
    return CLEAN.replace("1993-10-05", first).replace("1996-04-29", second)


def load(text, **options):
    Path(f"{NAME}.csv").write_bytes(text.encode())
    return pavecast.load(f"{NAME}.csv", **options)


def workbook(*rows, title=NAME):
    book = openpyxl.Workbook()
    book.active.title = title
    for row in rows:
        book.active.append(row)
    book.create_sheet("EMPTY")
    book.save("Bucket_1.xlsx")
    return "Bucket_1.xlsx"


SAVED = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("1.234", '"1,234"').replace("0.95", '"0,95"'),
    "tabs, BOM and CRLF": "\ufeff" + CLEAN.replace(",", "\t").replace("\n", "\r\n"),
    "bare CR": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 1).replace("\n4", "\r4"),
    "titles and blank rows": '"Profiles; all, sorted\nby state"\n\nMade,today\n'
    + CLEAN.replace("\n", "\n,,,,,\n\n"),
    "lost zeros": CLEAN.replace(",0508,01", ",508.0,1"),
    "spaces and case": CLEAN.lower().replace(",", " , "),
    "float noise": CLEAN.replace("1.234", "1.2339999675750732"),
    "slashes": dated("10/05/1993", "04/29/1996"),
    "dashes": dated("10-05-1993", "04-29-1996"),
    "day first": dated("5.10.1993", "29.4.1996"),
    "short years": dated("10/05/93 00:00:00", "04/29/96 00:00:00"),
    "javascript": dated(
        "Mon Oct 04 1993 20:00:00 GMT-0400 (EDT)", "Mon Apr 29 1996 02:00:00 GMT+0200 (CEST)"
    ),
}


@pytest.mark.parametrize("way", SAVED)
def test_csv(rows, way):
    load(SAVED[way])
    assert rows(STORED) == RUNS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("plain_rows", [0, 150_000])
def test_accents_survive_any_windows_encoding(rows, encoding, plain_rows):
    names = ["Côte Rd", "Niño Way", "½ Mile – €"]
    lines = ["N,NAME", *(f"{n},Main" for n in range(plain_rows)), *(f"-1,{name}" for name in names)]
    Path("streets.csv").write_bytes("\r\n".join(lines).encode(encoding))
    pavecast.load("streets.csv")
    assert rows("select NAME from extra.STREETS where N < 0 order by 1") == [(name,) for name in names]


def test_frames_load_like_files(rows):
    frame = pd.DataFrame(RUNS, columns=HEADER).assign(SHRP_ID=[508.0, "A310"])
    frame["VISIT_DATE"] = pd.to_datetime(frame.VISIT_DATE).dt.tz_localize("Asia/Tokyo")
    pavecast.load(frame.astype({"VISIT_NO": "category"}).set_index("STATE_CODE"))
    assert rows(STORED) == RUNS
    pavecast.load({"crews": pd.DataFrame({"crew": ["007", None], "size": pd.array([None, 4], "Int64")})})
    assert rows("from extra.crews order by all") == [("007", None), (None, 4)]
    with pytest.raises(PavecastError, match="frame, row 1, column MRI: 'rough' is not a number"):
        pavecast.load(frame.assign(MRI=[1.5, "rough"]))
    with pytest.raises(PavecastError, match="Cannot load a list"):
        pavecast.load([1, 2])


def test_what_reads_two_ways_needs_an_option(rows):
    with pytest.raises(PavecastError, match="row 2, column VISIT_DATE: day and month cannot be told apart"):
        load(dated("05/10/1993", "01/02/1962"))
    load(dated("05/10/93", "01/02/62"), dates="dmy")
    assert [row[4] for row in rows(STORED)] == [date(1993, 10, 5), date(1962, 2, 1)]
    Path("TRF_TREND.csv").write_text(
        'STATE_CODE,SHRP_ID,CONSTRUCTION_NO,YEAR,ANNUAL_ESAL_TREND\n1,101,1,1995,"357,408"'
    )
    with pytest.raises(PavecastError, match="--decimal"):
        pavecast.load("TRF_TREND.csv")
    pavecast.load("TRF_TREND.csv", decimal="point")
    assert rows("select ANNUAL_ESAL_TREND from ltpp.TRF_TREND") == [(357_408,)]


def test_a_zipped_workbook_with_notes_and_a_late_text_id(rows):
    numbered = [[1, 508, 1050801, run, datetime(1993, 10, 5), 1.234] for run in range(1, 1100)]
    with zipfile.ZipFile("download.zip", "w") as archive:
        archive.write(workbook(["Notes on the data"], [], HEADER, *numbered, RUNS[1], title=NAME.lower()))
    pavecast.load("download.zip")
    assert rows(STORED.replace("order", "where RUN_NUMBER = 1 order")) == RUNS


def test_an_error_cell_is_a_bad_value(db):
    with pytest.raises(PavecastError, match=f"Bucket_1.xlsx/{NAME}, row 4, column MRI: '#DIV0!'"):
        pavecast.load(workbook([], HEADER, RUNS[0], [*RUNS[1][:-1], "#DIV/0!"]))


def test_parquet_with_numbers_for_ids(rows):
    duckdb.sql(f"""copy (
        select 1 as STATE_CODE, 508.0::double as SHRP_ID, 1050801 as VISIT_NO, '1' as RUN_NUMBER,
        timestamptz '1993-10-05 00:00:00+00' as VISIT_DATE, 1.234::float as MRI) to '{NAME}.parquet'""")
    pavecast.load(f"{NAME}.parquet")
    assert rows(STORED) == RUNS[:1]


@pytest.mark.skipif(not shutil.which("mdb-export"), reason="mdbtools is not installed")
def test_access(rows, monkeypatch):
    from pyopenvba.access import AccessDatabase, ColumnSpec

    kinds = ["long", "text", "text", "long", "datetime", "single"]
    database = AccessDatabase.create_new("release.accdb")
    table = database.create_table(NAME, [ColumnSpec(*pair) for pair in zip(HEADER, kinds, strict=True)])
    for run in RUNS:
        table.insert_row(
            dict(zip(HEADER, run, strict=True)) | {"VISIT_DATE": datetime.fromordinal(run[4].toordinal())}
        )
    database.save()
    pavecast.load("release.accdb")
    assert rows(STORED) == RUNS
    monkeypatch.setenv("PATH", "")
    with pytest.raises(PavecastError, match="install mdbtools"):
        pavecast.load("release.accdb")


def test_real_access_files_lose_no_row(real_data, db):
    assert pavecast.load(real_data / "access/overflowTestV2000.mdb").rows_stored.tolist() == [7]
    assert pavecast.load(real_data / "access").rows_rejected.sum() == 0


def test_a_sheet_cut_off_is_pointed_out(db, caplog):
    duckdb.sql(
        "copy (select range as MERRA_ID, 1990 as YEAR, 1 as FREEZE_THAW from range(65534)) to 'cut.csv'"
    )
    pavecast.load("cut.csv")
    assert "probably cut off" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"a,b\n1,\x81\x8d\n\n", "not text in one of UTF-8"),
        ("a.csv", CLEAN.replace("A310", '"A310').encode(), "row 3: its quotes do not pair up"),
        ("a.csv", b"a,A\n1,2\n", "two columns named a"),
        ("a.csv", ",".join(f"c{n}" for n in range(2001)).encode(), "the limit is 2,000"),
        ("a.csv", b"", "no rows"),
        ("TST_L05B.csv", b"SHRP_ID,LAYER_NO\n0101,1\n", "no column STATE_CODE or CONSTRUCTION_NO"),
        *(
            (f"a.{kind}", b"junk" * 2000, f"a.{kind}")
            for kind in ("xlsx", "parquet", "zip", "mdb", "pdf", "gpkg", "shp")
        ),
    ],
    ids=lambda value: str(value)[:20],
)
def test_unreadable_files_are_refused(db, name, content, message):
    Path(name).write_bytes(content)
    with pytest.raises(PavecastError, match=message):
        pavecast.load(name)


def test_an_archive_past_the_limit_is_not_unpacked(db, monkeypatch):
    with zipfile.ZipFile("big.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("big.csv", "0" * 2000)
    monkeypatch.setattr(files, "MAX_ARCHIVE_BYTES", 1000)
    with pytest.raises(PavecastError, match=r"big\.zip unpacks to"):
        pavecast.load("big.zip")


def test_section_dates():
    Path("at.csv").write_text("Wanted\nDate;Section ID\n13.01.2031;007\n2030;01-0101\n")
    found = read_section_dates("at.csv")
    assert found.to_numpy().tolist() == [["007", datetime(2031, 1, 13)], ["01-0101", datetime(2030, 7, 1)]]
    Path("at.csv").write_text("section_id,date\nA,01/02/2031\n")
    with pytest.raises(PavecastError, match="row 2, column date: day and month"):
        read_section_dates("at.csv")
