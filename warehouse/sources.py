"""Where the SQL files and migrations are, and what state of a warehouse they stand for."""

import hashlib
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries both folders inside this package; a checkout keeps them at its top.
_ROOT = _PACKAGE if (_PACKAGE / "sql").is_dir() else _PACKAGE.parent
SQL = _ROOT / "sql"
MIGRATIONS = _ROOT / "migrations"
# A study keeps its paper's numbers beside its recipe.
STUDIES = _PACKAGE.parent / "modeling" / "studies"
VIEW_SCHEMAS = ("core", "mart", "results")


def view_files() -> dict[str, Path]:
    """The file of each view, by the view's name."""
    ours = {
        f"{schema}.{path.stem}": path
        for schema in VIEW_SCHEMAS
        for path in sorted(SQL.glob(f"{schema}/*.sql"))
    }
    published = sorted(STUDIES.glob("*/published/*.sql"))
    return ours | {f"results.published_{path.parent.parent.name}_{path.stem}": path for path in published}


def revisions() -> list[str]:
    """Format versions, oldest first. Read from file names because importing Alembic is slow."""
    return sorted(path.name.split("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


@cache
def fingerprint() -> str:
    """A hash of everything that views and comments are built from."""
    paths = [*view_files().values(), *sorted((_PACKAGE / "tables").glob("*.py"))]
    return hashlib.sha256("".join(path.name + path.read_text("utf-8") for path in paths).encode()).hexdigest()
