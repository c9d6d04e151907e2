"""GIS files in and out, checked against shapes worked out in a projected plane."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import pavecast
from pavecast import PavecastError
from warehouse import gis

pyogrio, pyproj, shapely = map(pytest.importorskip, ("pyogrio", "pyproj", "shapely"))

# UTM in Alaska, where a degree of longitude is less than half one of latitude.
PLANE = "EPSG:32606"
CORNER = np.array([500_000, 7_100_000])
# 3 km east, then 1 km north.
ROAD = shapely.LineString(CORNER + np.array([(0, 0), (1200, 0), (3000, 0), (3000, 1000)]))
BY_MILEPOINT = """route = "ROAD"
begin = { column = "A", unit = "km" }
end = { column = "B", unit = "km" }
[survey]
files = "ride"
survey_date = "YEAR"
iri = { column = "IRI", unit = "m/km" }
[line]
files = "roads"
geometry = "geometry"
"""


def save(name, shapes, crs=PLANE, **fields):
    columns = [np.array(values, object if isinstance(values[0], str) else None) for values in fields.values()]
    wkb, kind = shapely.to_wkb(shapes), shapes[0].geom_type
    pyogrio.raw.write(name, wkb, columns, list(fields), geometry_type=kind, crs=crs)
    return name


def in_plane(shapes):
    to_plane = pyproj.Transformer.from_crs("EPSG:4326", PLANE, always_xy=True)
    return shapely.transform(shapes, to_plane.transform, interleaved=False)


def read(name):
    about, _, wkb, columns = pyogrio.raw.read(name)
    assert about["crs"] == "EPSG:4326"
    return dict(zip(about["fields"], columns, strict=True)), in_plane(shapely.from_wkb(wkb))


@pytest.mark.parametrize("name", ["roads.shp", "roads.zip", "roads.gpkg", "roads.geojson"])
def test_attributes_and_lines_load_from_any_projection(rows, name):
    save(name.replace("zip", "shp"), [ROAD, None], ID=["007", "Niño"], PCI=[71.5, 80])
    with zipfile.ZipFile("roads.zip", "w") as archive:
        for part in sorted(set(Path().glob("roads.*")) - {Path("roads.zip")}):
            archive.write(part, f"inner/{part}")
    pavecast.load(name)
    [(*first, wkt), second] = rows("select ID, PCI, geometry from extra.roads order by 1")
    assert (first, second) == (["007", 71.5], ("Niño", 80, None))
    assert shapely.hausdorff_distance(in_plane(shapely.from_wkt(wkt)), ROAD) < 0.02


@pytest.mark.parametrize(("lost", "message"), [("prj", r"it has no \.prj"), ("dbf", r"no \.dbf")])
def test_a_shapefile_that_lacks_a_part_is_refused(db, lost, message):
    save("roads.shp", [ROAD], ID=["A"])
    Path(f"roads.{lost}").unlink()
    with pytest.raises(PavecastError, match=message):
        pavecast.load("roads.shp")


def test_without_the_extra_the_message_says_how_to_get_it(db, monkeypatch):
    save("roads.gpkg", [ROAD], ID=["A"])
    monkeypatch.setattr(gis, "is_installed", lambda: False)
    for attempt in (lambda: pavecast.load("roads.gpkg"), lambda: pavecast.export("core.section", "a.gpkg")):
        with pytest.raises(PavecastError, match=r"pavecast\[gis\]"):
            attempt()


HALVES = [shapely.LineString(ROAD.coords[:2]), shapely.LineString(ROAD.coords[1:])]
DRAWINGS = {
    "one line": ([ROAD], [0], [4]),
    "drawn backwards": ([ROAD.reverse()], [4], [0]),
    "two features": (HALVES, [0, 1.2], [1.2, 4]),
    "parts out of order": ([shapely.MultiLineString(HALVES[::-1])], [0], [4]),
}


@pytest.mark.parametrize(
    ("drawing", "out"), list(zip(DRAWINGS, ["out.gpkg", "out.geojson"] * 2, strict=True))
)
def test_routes_are_cut_at_milepoints(db, drawing, out):
    shapes, begins, ends = DRAWINGS[drawing]
    save("roads.gpkg", shapes, ROAD=["R"] * len(shapes), A=begins, B=ends)
    limits = [0, 1, 2.5, 3.25, 4]
    lines = (f"R,{limits[n]},{limits[n + 1]},2020,{n + 1}" for n in range(4))
    Path("ride.csv").write_text("\n".join(["ROAD,A,B,YEAR,IRI", *lines]))
    Path("m.toml").write_text(BY_MILEPOINT)
    pavecast.load("ride.csv", "roads.gpkg", mapping="m.toml")
    pavecast.export("core.survey", out, units="us")
    fields, found = read(out)
    assert len(found) == 4
    for iri, line in zip(fields["value"], found, strict=True):
        n = round(iri / 63.36)
        begin, end = 1000 * limits[n - 1], 1000 * limits[n]
        assert line.geom_type == "LineString"
        assert line.length == pytest.approx(end - begin, abs=0.5)
        assert (
            shapely.hausdorff_distance(line.boundary, shapely.multipoints(ROAD.interpolate([begin, end])))
            < 0.5
        )


def test_sections_without_a_line_are_points_or_are_counted(insert, caplog):
    insert("agency.section", "section_id", ("nowhere",))
    with pytest.raises(PavecastError, match="None of these sections has a line or coordinates"):
        pavecast.export("core.section", "out.geojson")
    with pytest.raises(PavecastError, match="needs rows with a section_id"):
        pavecast.export("core.state", "out.geojson")
    assert not list(Path().glob("*out*"))
    insert("agency.section", "section_id, latitude, longitude", ("here", 44.5, -93.25))
    pavecast.sql(
        "create view odd as select section_id, [1, 2] as fid, 'nan'::double as geom from core.section",
        write=True,
    )
    pavecast.export("odd", "out.gpkg")
    pavecast.export("odd", "out.geojson")
    features = json.loads(Path("out.geojson").read_text())["features"]
    assert {feature["properties"]["section_id"]: feature["geometry"] for feature in features} == {
        "here": {"type": "Point", "coordinates": [-93.25, 44.5]},
        "nowhere": None,
    }
    assert "1 of 2 sections, such as nowhere" in caplog.text


@pytest.mark.parametrize("wkt", ["Main Street", ROAD.wkt])
def test_a_line_that_is_not_in_degrees_is_not_put_on_a_map(insert, wkt):
    insert("agency.section", "section_id", ("A",))
    insert("agency.line", "section_id, geometry", ("A", wkt))
    with pytest.raises(PavecastError, match="section A is not well-known text in longitude"):
        pavecast.export("core.section", "out.gpkg")


@pytest.mark.filterwarnings("ignore:Measured")
def test_real_lines_cut_in_fixed_lengths_add_up_to_the_whole(real_data, db):
    Path("m.toml").write_text("""route = "ID"
begin = { column = "BeginningS", unit = "ft" }
end = { column = "EndingStat", unit = "ft" }
sections = { length = 200, unit = "ft" }
[section]
width_m = { column = "PavementWi", unit = "ft" }
[line]
geometry = "geometry"
""")
    pavecast.load(real_data / "somerville", mapping="m.toml")
    pavecast.export("core.section", "out.gpkg")
    about, _, given, _ = pyogrio.raw.read(real_data / "somerville/segments.zip")
    to_feet = pyproj.Transformer.from_crs("EPSG:4326", about["crs"], always_xy=True)
    cut = shapely.transform(
        shapely.from_wkb(pyogrio.raw.read("out.gpkg")[2]), to_feet.transform, interleaved=False
    )
    assert len(cut) > 3 * len(given)
    whole = np.nansum(shapely.length(shapely.from_wkb(given)))
    assert np.nansum(shapely.length(cut)) == pytest.approx(whole, rel=1e-4)
