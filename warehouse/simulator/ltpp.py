"""A simulated network as one Parquet file for each LTPP table."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from warehouse.errors import PavecastError
from warehouse.simulator import climate, inventory, network, surveys
from warehouse.simulator.truth import TRUTH
from warehouse.tables import METADATA

# Four characters of SHRP_ID run out not far beyond this.
MOST_SECTIONS = 50_000
ARROW_TYPES = {"INTEGER": pa.int32(), "DOUBLE": pa.float64(), "VARCHAR": pa.string(), "DATE": pa.date32()}


def write(folder: Path, count: int, rng: np.random.Generator) -> dict[str, Any]:
    """Write the files, and return the true parameters."""
    if count > MOST_SECTIONS:
        raise PavecastError(f"LTPP's layout holds at most {MOST_SECTIONS:,} sections. Use layout='agency'.")
    sites = network.draw_sites(rng, count)
    months = climate.draw_months(rng, sites)
    years = climate.by_year(months)
    sections = network.draw_sections(rng, sites).join(climate.normals(years), on="MERRA_ID")
    sections["mean_esal"] = np.nanmean(network.yearly_esal(sections), axis=1)
    periods = network.draw_periods(rng, sections)
    frames = climate.tables(sections, months, years)
    frames |= inventory.tables(rng, sections, periods) | surveys.tables(rng, periods)
    for name, frame in frames.items():
        columns = {
            column.name: pa.array(frame[column.name]).cast(ARROW_TYPES[str(column.type)])
            for column in METADATA.tables[f"ltpp.{name}"].columns
            if column.name in frame
        }
        pq.write_table(pa.table(columns, metadata={"pavecast_simulated": "true"}), folder / f"{name}.parquet")
    return TRUTH
