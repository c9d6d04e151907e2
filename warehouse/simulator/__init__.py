"""A seeded road network of any size, with known true parameters, written as files to load."""

import hashlib
import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from warehouse.errors import PavecastError
from warehouse.simulator import agency, ltpp

MARKER = "SIMULATED.json"
LAYOUTS = {"ltpp": ltpp.write, "agency": agency.write}


def simulate(
    folder: str | os.PathLike[str], sections: int = 300, seed: int = 0, layout: str = "ltpp"
) -> dict[str, Any]:
    """Fill `folder` with simulated records, and return their true parameters, as SIMULATED.json also does.

    The `ltpp` layout is a Parquet file for each LTPP table. The `agency` layout, for networks of
    national size, is ten years of IRI in surveys.csv, with mapping.toml. The folder must be new, empty or
    an earlier simulation.
    """
    if layout not in LAYOUTS:
        raise PavecastError(f"There is no layout {layout!r}. Choose from: {', '.join(LAYOUTS)}.")
    if sections < 1 or seed < 0:
        raise PavecastError("A simulation needs at least one section and a seed of 0 or more.")
    folder = Path(folder).expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    earlier = _earlier_files(folder)
    with TemporaryDirectory(prefix=".simulating-", dir=folder) as name:
        draft = Path(name)
        truth = LAYOUTS[layout](draft, sections, np.random.default_rng(seed))
        files = {path.name: _digest(path) for path in sorted(draft.iterdir())}
        text = json.dumps(
            {"layout": layout, "sections": sections, "seed": seed, **truth, "files": files}, indent=2
        )
        for path in earlier:
            path.unlink()
        (folder / MARKER).write_text(text + "\n", "utf-8")
        for file in files:
            (draft / file).rename(folder / file)
    return json.loads(text)


def _earlier_files(folder: Path) -> list[Path]:
    """The files of an earlier simulation. Any other would be overwritten, or be taken for simulated."""
    paths = [path for path in sorted(folder.iterdir()) if not path.name.startswith(".")]
    try:
        written = json.loads((folder / MARKER).read_bytes())["files"] | {MARKER: _digest(folder / MARKER)}
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        written = {}
    for path in paths:
        if path.name not in written or written[path.name] != _digest(path):
            raise PavecastError(f"{path} is not the simulator's own. Simulate into a new or empty folder.")
    return paths


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
