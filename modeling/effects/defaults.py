"""What work does where a network has too few records of it: LTPP's figures, and what follows from them."""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from modeling.effects.catalogue import Entry
from modeling.effects.network import Network
from modeling.effects.response import STAGES, Response
from modeling.forecasting.measures import Measure

# Written by `python benchmarks/effects.py refit`.
FITTED = files("modeling.effects") / "defaults.json"
NO_EFFECT = "no effect assumed"
JOINTS_COVERED = "an overlay covers the joints"
# A new surface is taken to wear at the network's pace, but within these multiples of LTPP's.
SLOWEST_PACE, FASTEST_PACE = 1.0, 3.0
# A skin hides cracks and leaves the ride, and nothing says which of them a network's own measure is about.
TRUST_IN_A_SKINS_PATTERN = 0.5
# LTPP has hardly a rebuild. One is taken to do for any road what an overlay this thick does for a typical one.
REBUILD_MM = 100.0
# The typical road that gets a new surface is so many standard deviations worse than the network's best.
TYPICAL_SPREADS = 2.0


def default(measure: Measure, surface: str, work_class: str, network: Network | None) -> Entry:
    """For any class but a rebuild. A built-in measure can do without the `network`."""
    if (measure.name, measure.only_on, surface, work_class) == (
        "faulting",
        "concrete",
        "concrete",
        "overlay",
    ):
        gone = Response(removed=1.0, carried=0.0, best=0.0)
        return Entry(surface, work_class, gone, JOINTS_COVERED)
    if is_built_in(measure):
        response, source = _from_ltpp(measure.name, surface, work_class, network), "LTPP default"
    else:
        assert network, "A measure of the network's own is scaled by its readings."
        response, source = _by_pattern(surface, work_class, network), "LTPP's pattern, on your scale"
    if response is None:
        return Entry(surface, work_class, no_effect(network), NO_EFFECT)
    return Entry(surface, work_class, response, source)


def no_effect(network: Network | None) -> Response:
    if network is None:
        return Response(trust=0.0)
    return Response(fresh=network.best, usual_rate=network.rate, trust=0.0)


def rebuild(measure: Measure, overlay: Entry, network: Network | None) -> Entry:
    """From the `overlay` of the same surface. What a rebuild leaves does not depend on the old road."""
    thick = overlay.response
    if thick.trust == 0:
        return replace(overlay, work_class="rebuild")
    network = network or ltpp_network(measure.name, overlay.surface)
    if overlay.surface == "concrete" and is_built_in(measure) and measure.scale == "sqrt":
        # Faults and cracked slabs start again from none, which no asphalt overlay can show.
        anew = Response(
            removed=1.0, carried=0.0, ageing=(network.rate,) * 3, best=0.0, doubt=_doubt(network).tolist()
        )
        return Entry(
            "concrete", "rebuild", replace(anew, usual_rate=network.rate), "new slabs, at the usual wear"
        )
    start = np.array(network.best + TYPICAL_SPREADS * network.spread)
    wear = replace(thick, may_worsen=True).median(start + network.rate * STAGES, start, STAGES, REBUILD_MM)
    response = Response(
        fresh=float(wear[0]),
        removed=1.0,
        carried=0.0,
        ageing=(np.diff(wear) / np.diff(STAGES)).tolist(),
        best=thick.best,
        usual_rate=network.rate,
        doubt=thick.doubt,
    )
    source = f"as a thick overlay, from {'your records' if overlay.count else overlay.source}"
    return Entry(overlay.surface, "rebuild", response, source, overlay.count)


def is_built_in(measure: Measure) -> bool:
    """One that an agency declared has a linear scale, whatever its name."""
    return measure.scale != "linear"


def ltpp_network(measure: str, surface: str) -> Network:
    return Network(**_fitted()[f"{measure} on {surface}"]["network"])


@cache
def _fitted() -> Mapping[str, Any]:
    return json.loads(FITTED.read_text())


def _from_ltpp(measure: str, surface: str, work_class: str, network: Network | None) -> Response | None:
    fields = _fitted().get(f"{measure} on {surface}", {}).get(work_class)
    if fields is None:
        return None
    response = Response(**fields)
    if network is None:
        return response
    pace = float(np.clip(network.rate / response.usual_rate, SLOWEST_PACE, FASTEST_PACE))
    return replace(response, ageing=[pace * rate for rate in response.ageing], usual_rate=network.rate)


def _by_pattern(surface: str, work_class: str, network: Network) -> Response | None:
    """Ratings and indices go mostly by cracks, but after lighter work on concrete by the ride."""
    is_overlay = work_class == "overlay"
    like = ("cracking", "asphalt") if is_overlay or surface == "asphalt" else ("iri", "concrete")
    pattern = _from_ltpp(*like, work_class, None)
    if pattern is None or pattern.trust == 0:
        return None
    ltpp = ltpp_network(*like)
    return replace(
        pattern,
        fresh=network.best + (pattern.fresh - ltpp.best) * network.spread / ltpp.spread,
        best=network.best,
        worst=network.best + (pattern.worst - ltpp.best) * network.spread / ltpp.spread,
        # A new surface wears at the network's usual rate, which already holds whatever comes back.
        returning=(0.0, 0.0, 0.0) if is_overlay else pattern.returning,
        ageing=((1 - pattern.carried) * network.rate,) * 3,
        usual_rate=network.rate,
        trust=pattern.trust * (1 if is_overlay else TRUST_IN_A_SKINS_PATTERN),
        doubt=_doubt(network).tolist(),
    )


def _doubt(network: Network) -> np.ndarray:
    """That of IRI after an overlay, on this network's scale."""
    doubt = np.array(_fitted()["iri on asphalt"]["overlay"]["doubt"])
    return doubt * network.spread / ltpp_network("iri", "asphalt").spread
