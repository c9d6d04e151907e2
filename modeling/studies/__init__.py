"""Published studies, a folder each.

`recipe.py` runs the study over the workbench, `figures.py` draws its part of the report, and each file in
`published/` is a view of the paper's own numbers.
"""

from importlib import import_module
from typing import Any

from warehouse.database import Db
from warehouse.errors import PavecastError

STUDIES = ("cracking", "roughness", "deflection", "imbalance")


def study(name: str, db: Db = None, **options: Any) -> Any:
    """Run a study on the loaded data. `options` are those of `modeling.studies.<name>.recipe.run`."""
    if name not in STUDIES:
        raise PavecastError(f"There is no study {name!r}. Choose from {', '.join(STUDIES)}.")
    return import_module(f"modeling.studies.{name}.recipe").run(db, **options)
