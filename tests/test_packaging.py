"""What a user installs: the declared libraries, the Makefile, the wheel and the git URL."""

import ast
import os
import subprocess
import sys
import tomllib
import warnings
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PACKAGES = ("wec", "flows", "tasks")
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = PROJECT["optional-dependencies"]
REQUIRED = [*map(Requirement, PROJECT["dependencies"] + EXTRAS["deep"] + EXTRAS["serve"])]


def imported_modules():
    for path in (path for package in PACKAGES for path in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_each_imported_library_is_declared():
    declared = {canonicalize_name(requirement.name) for requirement in REQUIRED}
    providers = packages_distributions()
    undeclared = {
        module
        for module in set(imported_modules()) - {*sys.stdlib_module_names, *PACKAGES}
        if declared.isdisjoint(map(canonicalize_name, providers.get(module, [module])))
    }
    assert not undeclared


def test_each_library_has_a_lower_bound_and_a_pin_within_its_bounds():
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    for requirement in REQUIRED:
        assert ">=" in str(requirement.specifier), requirement
        assert pins[canonicalize_name(requirement.name)] in requirement.specifier, requirement


def old_python(path):
    """This Python, reporting version 3.11 to the code that `-c` gives it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    older = "import sys, venv; sys.version_info = (3, 11, 0)"
    path.write_text(f'#!/bin/sh\nexec "{sys.executable}" -c "{older}; $2"\n')
    path.chmod(0o755)
    return path


def plan_of_make(folder, python):
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        (folder / name).symlink_to(ROOT / name)
    command = ["make", "--dry-run", "demo", f"PYTHON={python}"]
    env = {"PATH": os.environ["PATH"]}  # without the flags of the make that runs the tests
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


def test_make_refuses_an_older_python_in_one_line(tmp_path):
    done = plan_of_make(tmp_path, old_python(tmp_path / "python"))
    (line,) = done.stderr.splitlines()
    assert done.returncode and not done.stdout
    assert "wec needs Python 3.15 or later" in line


def test_make_replaces_the_environment_of_an_older_python(tmp_path):
    old_python(tmp_path / ".venv/bin/python")
    for name in ("pyvenv.cfg", ".installed"):
        (tmp_path / ".venv" / name).touch()
    create, install, *_ = plan_of_make(tmp_path, sys.executable).stdout.splitlines()
    assert create.endswith("-m venv --clear .venv")
    assert "pip install" in install and "--only-binary :all:" in install


def test_a_warning_that_a_library_blames_on_itself_is_an_error():
    with pytest.raises(FutureWarning):
        warnings.warn_explicit("old", FutureWarning, "linear.py", 1, module="sklearn.linear")


@pytest.mark.parametrize(
    ("category", "module", "fails"),
    [
        ("FutureWarning", "sklearn.linear", True),
        ("DeprecationWarning", "wec.data.reader", True),
        ("DeprecationWarning", "pip.commands", False),
    ],
)
def test_our_deprecations_are_errors_in_subprocesses_too(category, module, fails):
    code = f"import warnings; warnings.warn_explicit('old', {category}, 'a.py', 1, {module!r})"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == fails


@pytest.mark.slow
def test_it_works_when_installed_without_constraints(tickets_csv, tmp_path):
    """One environment serves both sources, so that the libraries are installed once."""
    source, scripts = tmp_path / "source", tmp_path / "env/bin"
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(*command, cwd=tmp_path):
        done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    # The working tree as a repository of its own, so that uncommitted changes are tested too.
    run("git", "init", source)
    git = ["git", f"--git-dir={source / '.git'}", f"--work-tree={ROOT}"]
    run(*git, "add", *PACKAGES, "pyproject.toml", "README.md", "LICENSE", ".gitignore", cwd=ROOT)
    run(*git, "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "test")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
    run(sys.executable, "-m", "venv", "--without-pip", scripts.parent)
    pip = [sys.executable, "-m", "pip", "--python", scripts / "python"]
    (wheel,) = tmp_path.glob("*.whl")
    for name, package in {"wheel": wheel, "git": f"git+{source.as_uri()}"}.items():
        run(*pip, "install", "--only-binary", ":all:", "--no-compile", package)
        (folder := tmp_path / name).mkdir()
        train = ["train", tickets_csv, "--members", "mnb:words", "--out", "model.wec"]
        run(scripts / "wec", *train, cwd=folder)
        new = tickets_csv.with_name("new_tickets.csv")
        rows = run(scripts / "wec", "predict", "model.wec", new, cwd=folder).splitlines()
        assert len(rows) == len(new.read_text().splitlines()) and "confidence" in rows[0]
        run(*pip, "uninstall", "--yes", "wec")
