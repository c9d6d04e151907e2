"""What reading and writing GIS files have in common."""

from importlib.util import find_spec

from warehouse.errors import PavecastError

# Shapes are stored and written as longitude and latitude on WGS 84.
DEGREES = "EPSG:4326"
# About a centimetre.
DECIMALS = 7
INSTALL = 'Install it with `pip install "pavecast[gis]"`.'


def is_installed() -> bool:
    return all(map(find_spec, ("pyogrio", "pyproj", "shapely")))


def require(task: str) -> None:
    if not is_installed():
        raise PavecastError(f"{task} needs the extra `gis`. {INSTALL}")
