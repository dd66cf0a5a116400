"""The manual's examples run as they are written. A comment marks those that cannot run here."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from wec.cli.app import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(<!-- not run.*?-->\n)?```(\w+)\n(.*?)```", re.DOTALL)


def blocks(page, language, run=True):
    found = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [code for mark, kind, code in found if kind == language and bool(mark) != run]


def with_examples(language):
    return [
        pytest.param(page, id=page.name, marks=[] if page.stem == "tutorial" else pytest.mark.slow)
        for page in PAGES
        if blocks(page, language)
    ]


@pytest.fixture
def run(tmp_path, prefect_api):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def run(*command):
        environment = os.environ | prefect_api | {"PATH": path}
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    return run


@pytest.mark.parametrize("page", with_examples("sh"))
def test_the_commands_run_and_print_what_the_page_shows(page, run):
    def shape(text):  # figures and the store's paths vary between machines
        return " ".join(re.sub(r"-?\d[\d.]*", "0", text).split())

    printed = shape(run("bash", "-e", "-c", "".join(blocks(page, "sh"))))
    for line in "".join(blocks(page, "text")).splitlines():
        assert line == "..." or shape(line) in printed


@pytest.mark.parametrize("page", with_examples("python"))
def test_the_python_runs(page, run):
    assert run(sys.executable, "-c", "".join(blocks(page, "python")))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_other_commands_have_real_flags_and_the_links_lead_somewhere(page):
    commands = get_command(app).commands
    for line in "".join(blocks(page, "sh", run=False)).splitlines():
        if line.startswith("wec "):
            _, name, *arguments = shlex.split(line, comments=True)
            assert commands[name].make_context(name, arguments).params
    for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if heading:
            titles = re.findall(r"(?m)^#+ (.*)", linked.read_text("utf-8"))
            assert heading in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
