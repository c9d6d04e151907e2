"""Setting the parts into one HTML page that needs nothing else."""

import base64
import gzip
from collections.abc import Sequence
from datetime import date
from importlib import metadata
from itertools import islice
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup
from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from modeling.report import style
from modeling.report.blocks import Part

ASSETS = Path(__file__).parent / "assets"
# Sections are packed in bundles: alike as they are, they shrink twentyfold, and a pick unpacks only one.
BUNDLE = 50


def page(parts: Sequence[Part], *, warehouse: str, units: str, simulated: bool) -> str:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"json": _json, "kind": lambda block: type(block).__name__}
    templates.globals["simulated"] = simulated
    grid = templates.get_template("blocks.html").module.grid  # type: ignore[attr-defined]
    sections = (str(grid(blocks)) for part in parts for blocks in part.others)
    bundles = []
    while bundle := list(islice(sections, BUNDLE)):
        bundles.append(base64.b64encode(gzip.compress(to_json_plotly(bundle).encode(), 6, mtime=0)).decode())
    return templates.get_template("page.html").render(
        parts=parts,
        warehouse=warehouse,
        units=units,
        today=date.today(),
        version=metadata.version("pavecast"),
        settings={"template": style.TEMPLATE, "bundles": bundles, "bundle": BUNDLE},
        css=Markup((ASSETS / "report.css").read_text("utf-8")),
        scripts=[Markup(get_plotlyjs()), Markup((ASSETS / "report.js").read_text("utf-8"))],
    )


def _json(value: Any) -> Markup:
    """Plotly's encoder turns NaN into null and escapes <, > and /, so no text can end the script element."""
    return Markup(to_json_plotly(value))
