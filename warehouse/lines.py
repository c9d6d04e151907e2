"""Cutting the lines of routes into the lines of sections."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyproj
import shapely
from numpy.typing import NDArray

from warehouse.errors import PavecastError

# A degree of longitude is shorter than one of latitude, so lengths are taken on the globe.
GLOBE = pyproj.Geod(ellps="WGS84")


def parse(wkt: str, section_id: str) -> shapely.Geometry:
    """A stored shape. One that came as text in a CSV file or a frame may be anything."""
    shape = shapely.from_wkt(wkt, on_invalid="ignore")
    if shape is None or not (np.abs(shapely.bounds(shape)) <= (180, 90, 180, 90)).all():
        raise PavecastError(
            f"The line of section {section_id} is not well-known text in longitude and latitude: {wkt[:60]}. "
            "Load the lines from a GIS file, whose projection is then converted."
        )
    return shapely.force_2d(shape)


def cut(line: shapely.Geometry, shares: Sequence[tuple[float, float]]) -> Iterator[list[shapely.Geometry]]:
    """For each pair of shares of the line's length, the parts of the line between them.

    A line in several parts is followed from each to the next. The gaps between them have no length.
    """
    if shapely.get_dimensions(line) != 1:
        yield from ([line] for _ in shares)
        return
    parts = [shapely.get_coordinates(part) for part in shapely.get_parts(_joined(line))]
    distances, length = [], 0.0
    for points in parts:
        distances.append(length + np.cumsum([0, *GLOBE.line_lengths(*points.T)]))
        length = distances[-1][-1]
    for pair in shares:
        begin, end = (share * length for share in sorted(pair))
        yield [
            _between(points, along, max(begin, along[0]), min(end, along[-1]))
            for points, along in zip(parts, distances, strict=True)
            if max(begin, along[0]) < min(end, along[-1])
        ]


def together(pieces: list[shapely.Geometry]) -> shapely.Geometry:
    """One shape for a section, with pieces of line that meet joined up."""
    if len(pieces) == 1:
        return pieces[0]
    if (shapely.get_dimensions(pieces) != 1).any():
        return shapely.union_all(pieces)
    return _joined(shapely.multilinestrings(shapely.get_parts(pieces)))


def _joined(line: shapely.Geometry) -> shapely.Geometry:
    """Parts that run end to end as one line, in whatever order they were stored. Others keep their order."""
    merged = shapely.line_merge(line, directed=True)
    return merged if merged.geom_type == "LineString" else line


def _between(points: NDArray, along: NDArray, begin: float, end: float) -> shapely.Geometry:
    """The line from one distance to another, where `along` is the distance of each of its points."""
    first, last = np.searchsorted(along, begin, "right"), np.searchsorted(along, end, "left")
    start = _on_leg(points, along, first, begin)
    stop = _on_leg(points, along, last, end)
    return shapely.linestrings(np.vstack([start, points[first:last], stop]))


def _on_leg(points: NDArray, along: NDArray, leg_end: np.intp, distance: float) -> NDArray:
    share = (distance - along[leg_end - 1]) / (along[leg_end] - along[leg_end - 1])
    return (1 - share) * points[leg_end - 1] + share * points[leg_end]
