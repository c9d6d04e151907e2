"""Print pip constraints that hold every library to the lowest version that pyproject.toml allows."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
for group in (project["dependencies"], *project["optional-dependencies"].values()):
    for requirement in group:
        if bound := re.match(r"([\w-]+)(?:\[\w+\])?>=([\d.]+)", requirement):
            print(f"{bound[1]}=={bound[2]}")
