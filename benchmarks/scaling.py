"""The time and peak memory of each command on a simulated network of a given size.

python benchmarks/scaling.py SECTIONS [--python]   LTPP-shaped, up to 50,000 sections
python benchmarks/scaling.py SECTIONS --agency     an agency's segments, with ten surveys each

--python calls the function of each name instead, which also builds the frame that it returns.
"""

import os
import sys
import tempfile

from processes import cost

# The command, and the same in Python.
MAIN_PATH = {
    "train iri": "train('iri')",
    "forecast iri --years 10 --out iri.parquet": "forecast('iri', years=10)",
    "export results.forecast forecast.parquet": "export('results.forecast', 'forecast.parquet')",
    "export mart.origin origin.parquet": "export('mart.origin', 'origin.parquet')",
    "report": "report()",
    "check": "check()",
    "shares": "shares()",
    "remaining-life --out life.parquet": "remaining_life()",
}
OTHERS = {
    "ratings --out ratings.parquet": "ratings()",
    "train crack-onset": "train('crack-onset')",
    "runs": "runs()",
    **{f"study {name}": f"study('{name}')" for name in ("cracking", "roughness", "deflection", "imbalance")},
}


def main(sections, mode=None):
    agency = mode == "--agency"
    cost(
        "-c",
        f"import pavecast; pavecast.simulate('files', {int(sections)}, layout={'agency' if agency else 'ltpp'!r})",
    )
    load = {
        "load files/surveys.csv --mapping files/mapping.toml" if agency else "load files": "load('files')"
    }
    for command, call in (load | MAIN_PATH | ({} if agency else OTHERS)).items():
        python = ["-c", f"import pavecast; pavecast.{call}"]
        print(
            f"{command}: {cost(*python) if mode == '--python' else cost('-m', 'pavecast', *command.split())}",
            flush=True,
        )
    query = ["-m", "pavecast", "sql", "--format", "csv"]
    last = cost(*query, "select max(section_id) from core.section").printed.split()[-1]
    print("one section of mart.origin:", cost(*query, f"from mart.origin where section_id = '{last}'"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ.pop("PAVECAST_DB", None)
        main(*sys.argv[1:])
