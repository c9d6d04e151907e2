import runpy
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def test_the_dictionary_is_current():
    current = runpy.run_path(str(DOCS / "dictionary.py"))["page"]()
    is_current = (DOCS / "dictionary.md").read_text("utf-8") == current
    assert is_current, "Run `python docs/dictionary.py`."
