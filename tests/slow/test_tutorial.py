"""The tutorial's code and commands, in order, with fewer steps and deals."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

TUTORIAL = (Path(__file__).parents[2] / "docs/tutorial.md").read_text("utf-8")
SHORTER = {
    "train": ["--set", "total_steps=20_000", "--set", "panel_deals=10", "--set", "evaluations=1"],
    "league": ["--deals", "10"],
    "solve": ["--boards", "2"],
    "benchmark": ["--scale", "0.002", "--jobs", "1"],
}


def run(*arguments):
    command = [sys.executable, *arguments]
    ran = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | {"COLUMNS": "99"}
    )
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


def test_it_leads_to_a_row_beside_the_baselines(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    loop, algorithm = re.findall(r"^```python\n(.*?)^```", TUTORIAL, re.DOTALL | re.MULTILINE)
    assert sum(map(float, re.findall(r"player_[01] wins (\S+)", run("-c", loop)))) == 0
    Path("mine.py").write_text(algorithm)
    printed = {}
    for line in re.findall(r"^pokerzoo (.*)", TUTORIAL, re.MULTILINE):
        command, *arguments = shlex.split(line, comments=True)
        printed[command] = run("-m", "pokerzoo", command, *arguments, *SHORTER[command])

    assert printed.keys() == SHORTER.keys()
    assert "runs/race" in Path("league.html").read_text("utf-8")
    assert re.search(r"^ runs/late +[\d.]+ +[\d.]+ to ", printed["solve"], re.MULTILINE)
    rows = re.findall(r"^ (\S+) +[\d.]+ ± ", printed["benchmark"], re.MULTILINE)
    baselines = ["ppo", "mmd", "nash_pg", "rnad", "nfsp", "psro", "escher"]
    assert sorted(rows[:7]) == sorted(baselines)
    assert rows[7] == "mine,scale=0.002"
