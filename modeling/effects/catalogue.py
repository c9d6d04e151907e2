"""All that is known of what work does to one measure, and the effect that a treatment gets from it."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass

from modeling.effects.effect import Effect, Kind
from modeling.effects.response import USUAL_MM, Response
from modeling.forecasting.measures import SURFACES, Measure
from warehouse.errors import PavecastError

NEW_SURFACES = ("overlay", "rebuild")
CLASSES = (*NEW_SURFACES, "skin", "sealing", "patching", "concrete repair", "unknown", "off lane")


@dataclass(frozen=True)
class Entry:
    """The response to a class of work on a surface or, given a `name`, to that work alone."""

    surface: str
    work_class: str
    response: Response
    source: str
    count: int = 0
    name: str | None = None
    # The usual thickness, where the records give one.
    thickness_mm: float | None = None


@dataclass(frozen=True)
class Effects:
    measure: Measure
    # There is one for each surface and class, and one for each name with enough records.
    entries: list[Entry]

    def of(self, kind: Kind, surface: str) -> Effect:
        """The effect of a treatment on a road that has this surface before the work."""
        entry = self._entry(kind, surface)
        # Records of a name with no thickness already show what its thickness does.
        fixed = kind.work_class != "overlay" or (entry.name and not entry.thickness_mm)
        thickness = (None if fixed else kind.thickness_mm) or entry.thickness_mm or USUAL_MM
        if kind.reset is not None:
            return Effect(
                "own reset", entry.count, entry.response, thickness, float(self.measure.wear(kind.reset))
            )
        if kind.life_years is not None:
            return Effect("own life extension", 0, entry.response, life_years=kind.life_years)
        return Effect(entry.source, entry.count, entry.response, thickness)

    def _entry(self, kind: Kind, surface: str) -> Entry:
        if surface not in SURFACES:
            raise PavecastError(f"There is no surface {surface!r}. Choose asphalt or concrete.")
        own = [entry for entry in self.entries if entry.surface == surface]
        named = [entry for entry in own if entry.name and plain(entry.name) == plain(kind.name)]
        found = named or [entry for entry in own if not entry.name and entry.work_class == kind.work_class]
        if not found:
            raise PavecastError(
                f"Nothing tells what {kind.name!r} does to {self.measure.name}: there is no class of work "
                f"{kind.work_class!r}. Choose from {', '.join(CLASSES)}. Then give a reset or a life extension "
                "if you know better."
            )
        return max(found, key=lambda entry: (entry.work_class == kind.work_class, entry.count))


def plain(name: str) -> str:
    """A name of work as it is matched."""
    return name.strip().casefold()


def to_bytes(entries: Iterable[Entry]) -> bytes:
    return json.dumps([asdict(entry) for entry in entries]).encode()


def from_bytes(content: bytes) -> list[Entry]:
    return [Entry(**fields | {"response": Response(**fields["response"])}) for fields in json.loads(content)]
