"""The manual's `sh`, `python` and `sql` blocks run, in page order, on the simulated network."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import pavecast
from pavecast.cli import pavecast as commands

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, *kinds):
    return re.findall(
        rf"^```({'|'.join(kinds)})\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "sh", "python", "sql")], ids=lambda page: page.name
)
def test_snippets_run(page, trained_db, copy_of, monkeypatch):
    copy_of(trained_db)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    names = {}
    for kind, code in blocks(page, "sh", "python", "sql"):
        if kind == "sh":
            done = subprocess.run(["bash", "-eo", "pipefail", "-c", code], capture_output=True, text=True)
            assert done.returncode == 0, f"{code}\n{done.stderr}"
        elif kind == "python":
            exec(code, names)
        else:
            pavecast.sql(code, write=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_that_need_real_files_name_real_options(page):
    for _, code in blocks(page, "console"):
        for words in (
            line.split("#")[0].split() for line in re.findall(r"^(?:\$ )?pavecast (.*)", code, re.MULTILINE)
        ):
            command = words[:2] if words[0] in ("study", "runs") else words[:1]
            result = CliRunner().invoke(commands, [*command, "--help"])
            assert result.exit_code == 0, words
            assert [word for word in words if word.startswith("--") and word not in result.output] == []


def test_every_command_has_an_example():
    def leaves(group):
        for command in group.commands.values():
            yield from leaves(command) if hasattr(command, "commands") else [command]

    assert [command.name for command in leaves(commands) if "pavecast " not in command.help] == []
