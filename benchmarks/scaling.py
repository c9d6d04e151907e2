"""The time and peak memory of each command on a simulated network of a given size.

python benchmarks/scaling.py SECTIONS [--python]   LTPP-shaped, up to 50,000 sections
python benchmarks/scaling.py SECTIONS --agency     an agency's segments, with ten surveys each

--python calls the function of each name instead, which also builds the frame that it returns.
--only study times just the load and the commands that start so, and --without study all the others.
"""

import argparse
import os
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


def main(sections, agency, python, only, without):
    cost(
        "-c",
        f"import pavecast; pavecast.simulate('files', {sections}, layout={'agency' if agency else 'ltpp'!r})",
    )
    load = {
        "load files/surveys.csv --mapping files/mapping.toml" if agency else "load files": "load('files')"
    }
    chosen = {
        command: call
        for command, call in (MAIN_PATH | ({} if agency else OTHERS)).items()
        if command.startswith(only) and command.split()[0] != without
    }
    for command, call in (load | chosen).items():
        arguments = (
            ["-c", f"import pavecast; pavecast.{call}"] if python else ["-m", "pavecast", *command.split()]
        )
        print(f"{command}: {cost(*arguments)}", flush=True)
    query = ["-m", "pavecast", "sql", "--format", "csv"]
    last = cost(*query, "select max(section_id) from core.section").printed.split()[-1]
    print("one section of mart.origin:", cost(*query, f"from mart.origin where section_id = '{last}'"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("sections", type=int)
    modes = parser.add_mutually_exclusive_group()
    modes.add_argument("--agency", action="store_true")
    modes.add_argument("--python", action="store_true")
    parser.add_argument("--only", default="")
    parser.add_argument("--without")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ.pop("PAVECAST_DB", None)
        main(**vars(given))
