"""Results name the commit, where the installation knows it."""

import json
import subprocess

import pytest

from pokerzoo import installation
from pokerzoo.training.arena import evaluate

commit = installation.commit.__wrapped__


def test_a_result_has_the_commit():
    assert evaluate("cow_poke", ["random"] * 2, deals=2).to_dict()["commit"] == commit()


def test_a_clone_knows_its_commit_and_whether_it_has_changed(tmp_path, monkeypatch):
    def git(*words):
        author = "-c", "user.name=test", "-c", "user.email=test@example.com"
        return subprocess.check_output(["git", *author, *words], cwd=tmp_path, text=True).strip()

    monkeypatch.setattr(installation, "_CLONE", tmp_path)
    (tmp_path / "code.py").write_text("old")
    for words in ["init"], ["add", "."], ["commit", "-m", "First"], ["tag", "-a", "v1", "-m", "v1"]:
        git(*words)
    assert commit() == git("rev-parse", "HEAD")
    (tmp_path / "code.py").write_text("changed")
    assert commit() == git("rev-parse", "HEAD") + "-dirty"


@pytest.mark.parametrize(
    ("origin", "known"), [({"vcs_info": {"commit_id": "abc"}}, "abc"), ({"dir_info": {}}, None)]
)
def test_an_installation_knows_what_pip_noted(origin, known, tmp_path, monkeypatch):
    (folder := tmp_path / "pokerzoo-1.dist-info").mkdir()
    (folder / "METADATA").write_text("Name: pokerzoo\nVersion: 1\n")
    (folder / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(installation, "_CLONE", tmp_path)
    assert commit() == known
