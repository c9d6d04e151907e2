"""Guessing a mapping from the names and values of a file's columns, for a person to check.

`vocabulary` has the names that agencies use, and `samples` the values. `places` says where rows lie, `sizes`
what units they are in, `scores` and `contents` what they say, and `document` puts the lines together.
"""

import tempfile
from pathlib import Path

import duckdb

from warehouse.errors import PavecastError
from warehouse.loading import files
from warehouse.loading.files import Input


def draft_mapping(*paths: Input) -> str:
    """TOML for `load(mapping=...)`, guessed from files, folders or frames. What has no guess is left as "?"."""
    # These import pandas, which a load needs only at its end.
    from warehouse.loading.drafting import document, samples

    with tempfile.TemporaryDirectory() as scratch, duckdb.connect() as con:
        found = samples.take(con, files.read(paths, Path(scratch), set()))
    if not found:
        raise PavecastError("Found headers but no rows to draft a mapping from.")
    return document.write(found)
