"""Reading shapefiles, GeoPackages and GeoJSON. Each layer is a sheet, with its shapes as a column of text."""

import warnings
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from warehouse import gis
from warehouse.errors import PavecastError
from warehouse.loading.sheet import Sheet

GEOMETRY = "geometry"
# The milepoints at the two ends of a measured line.
FIRST_M, LAST_M = "geometry_begin", "geometry_end"
# The files that go with a .shp.
SHAPEFILE_PARTS = (".dbf", ".prj", ".cpg", ".shx", ".sbn", ".sbx", ".qix", ".qmd", ".shp.xml")
# QGIS keeps its styles in a GeoPackage as a layer.
STYLES = "layer_styles"


def read(path: Path, source: str, scratch: Path, known: set[str]) -> list[Sheet]:
    gis.require(f"Reading {source}")
    import pyarrow as pa
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError
    from shapely.errors import ShapelyError

    if path.suffix.lower() == ".shp" and not any(part.suffix.lower() == ".dbf" for part in parts(path)):
        raise PavecastError(f"{source} has no .dbf beside it. Keep a shapefile's files together.")
    try:
        with warnings.catch_warnings():
            # It says that M values are dropped, but its Arrow reader keeps them.
            warnings.filterwarnings("ignore", "Measured")
            names = [name for name, _ in pyogrio.list_layers(path) if name != STYLES]
            layers = {name: pyogrio.read_arrow(path, layer=name) for name in names}
        return [
            _sheet(name if len(names) > 1 else "", about, table, source)
            for name, (about, table) in layers.items()
        ]
    except (DataSourceError, DataLayerError, ShapelyError, NotImplementedError, pa.ArrowException) as error:
        raise PavecastError(f"Cannot read {source} as a GIS file: {str(error).split(';')[0]}") from None


def parts(path: Path) -> list[Path]:
    """The other files of a shapefile."""
    names = {f"{path.stem}{suffix}".lower() for suffix in SHAPEFILE_PARTS}
    return sorted(file for file in path.parent.iterdir() if file.name.lower() in names)


def _sheet(name: str, about: dict[str, Any], table: Any, source: str) -> Sheet:
    import pyarrow as pa

    table.validate(full=True)
    columns = dict(zip(table.column_names, table.columns, strict=True))
    if about["geometry_type"]:
        shapes = columns.pop(about["geometry_name"] or "wkb_geometry").to_numpy(zero_copy_only=False)
        ours = _shape_columns(shapes, about["crs"], source)
        columns = {f"{text}_" if text.lower() in ours else text: values for text, values in columns.items()}
        columns |= {text: pa.array(values, from_pandas=True) for text, values in ours.items()}
    data = pa.table({f"c{n}": values for n, values in enumerate(columns.values())})
    return Sheet(name, list(columns), data, partial(count, 1))


def _shape_columns(wkb: Any, crs: str | None, source: str) -> dict[str, Any]:
    import numpy as np
    import shapely

    shapes = shapely.from_wkb(wkb, on_invalid="ignore")
    shapes[shapely.is_empty(shapes)] = None
    in_degrees = _in_degrees(shapely.force_2d(shapes), crs, source)
    columns = {GEOMETRY: shapely.to_wkt(in_degrees, rounding_precision=gis.DECIMALS)}
    if shapely.has_m(shapes).any():
        points, owners = shapely.get_coordinates(shapes, include_m=True, return_index=True)
        first, last = np.full((2, len(shapes)), np.nan)
        # Of several values for one place, the last one written stays.
        first[owners[::-1]], last[owners] = points[::-1, -1], points[:, -1]
        columns |= {FIRST_M: first, LAST_M: last}
    return columns


def _in_degrees(shapes: Any, crs: str | None, source: str) -> Any:
    import numpy as np
    import pyproj
    import shapely

    try:
        transformer = pyproj.Transformer.from_crs(crs or gis.DEGREES, gis.DEGREES, always_xy=True)
    except pyproj.exceptions.ProjError:
        raise PavecastError(
            f"The projection of {source} is not tied to the globe. Set it in your GIS, and save it again."
        ) from None
    shapes = shapely.transform(shapes, transformer.transform, interleaved=False)
    if not (np.abs(shapely.get_coordinates(shapes)) <= (180, 90)).all():
        fault = "do not fit the projection that it names" if crs else "are not degrees, and it has no .prj"
        raise PavecastError(
            f"The coordinates of {source} {fault}. Set its projection in your GIS, and save it again."
        )
    return shapes
