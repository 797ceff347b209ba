"""Installs the committed tree into new environments. `make test-install` runs this."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from training_help import TINY_FLAGS

ROOT = Path(__file__).parents[2]
CONSTRAINTS = ["--constraint", ROOT / "constraints.txt"]
# Set to another interpreter, such as python3.13, to check the base install under that.
BASE_PYTHON = os.environ.get("POKERZOO_BASE_PYTHON", sys.executable)


def run(*command, cwd=None, check=True, **variables):
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert not (check and done.returncode), done.stderr
    return done


def install(python, folder, *requirements):
    run(python, "-m", "venv", folder)
    run(folder / "bin/pip", "install", "--no-compile", *requirements)
    return folder / "bin"


@pytest.fixture
def project(tmp_path):
    """A user's folder, with packages of the same names as our source folders."""
    for package in ("envs", "training", "models", "configs", "app"):
        (tmp_path / "prójet x" / package).mkdir(parents=True)
        (tmp_path / "prójet x" / package / "__init__.py").write_text("raise SystemExit('not ours')")
    return tmp_path / "prójet x"


def test_the_wheel_trains_and_evaluates_pretrained(tmp_path, project):
    run("git", "clone", "--quiet", ROOT, tmp_path / "clone")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", tmp_path, tmp_path / "clone")
    shutil.rmtree(tmp_path / "clone")
    [wheel] = tmp_path.glob("*.whl")
    tools = install(sys.executable, tmp_path / "venv", *CONSTRAINTS, f"{wheel}[train]")

    [package] = (tmp_path / "venv").glob("lib/*/site-packages/pokerzoo")
    for name in run("git", "ls-files", "app", "envs", "training", cwd=ROOT).stdout.splitlines():
        assert (package / name.removeprefix("app/")).is_file()
    run(tools / "pokerzoo", "train", "israeli_poker", "--out", "run", *TINY_FLAGS, cwd=project)
    match = "evaluate", "israeli_poker", "pretrained", "run", "--deals", "100", "--json"
    output = json.loads(run(tools / "python", "-m", "pokerzoo", *match, cwd=project).stdout)
    assert output["results"][0]["ci95"][0] > 0


def test_the_base_install_from_git_needs_no_torch_and_no_writable_cache(tmp_path, project):
    tools = install(BASE_PYTHON, tmp_path / "venv", f"git+{ROOT.as_uri()}")
    assert run(tools / "python", "-c", "import torch", check=False).returncode
    # Files in the places of the cache folders stop even a superuser from writing there.
    for marker in (tmp_path / "venv").glob("lib/*/site-packages/pokerzoo/**/__init__.py"):
        marker.with_name("__pycache__").touch()
    (tmp_path / "home").touch()
    nowhere = {"HOME": tmp_path / "home", "XDG_CACHE_HOME": tmp_path / "home"}

    match = "evaluate", "israeli_poker", "greedy", "random", "--deals", "100", "--json"
    played = run(tools / "pokerzoo", *match, cwd=project, **nowhere)
    assert json.loads(played.stdout)["results"][0]["ci95"][0] > 0
    assert "Compiling" in played.stderr
    refused = run(tools / "pokerzoo", "train", "cow_poke", "--out", "run", cwd=project, check=False)
    assert refused.returncode
    assert 'pip install ".[train]"' in refused.stderr
