"""Run a command in this checkout's own virtual environment, making that first if need be.

    python3 run.py pavecast demo
    python3 run.py pytest

PAVECAST_VENV moves the environment from .venv, and PAVECAST_EXTRAS adds extras, comma-separated.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent


def main(command: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036  (this file runs before pip can check the version)
        sys.exit("pavecast needs Python 3.11 or later.")
    if not command:
        sys.exit(__doc__)
    home = Path(os.environ.get("PAVECAST_VENV", ROOT / ".venv"))
    programs = home / ("Scripts" if os.name == "nt" else "bin")
    extras = ",".join(filter(None, ["test", os.environ.get("PAVECAST_EXTRAS")]))
    wanted, installed = extras + (ROOT / "pyproject.toml").read_text("utf-8"), home / "installed.txt"
    if not installed.exists() or installed.read_text("utf-8") != wanted:
        print(f"Installing pavecast in {home}. This takes a few minutes, once.", file=sys.stderr)
        venv.create(home, with_pip=True, symlinks=os.name != "nt")
        if failed := subprocess.call(
            [programs / "python", "-m", "pip", "install", "-q", "-e", f"{ROOT}[{extras}]"]
        ):
            return failed
        installed.write_text(wanted, "utf-8")
    os.environ["PATH"] = f"{programs}{os.pathsep}{os.environ['PATH']}"
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
