import re

import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from pokerzoo.cli.league import league as league_command
from pokerzoo.training.arena import league


def test_the_report_numbers_and_orders_the_agents_as_the_terminal_does(tmp_path):
    app, report = typer.Typer(), tmp_path / "report.html"
    app.command()(league_command)
    words = ["cow_poke", "random", "greedy", "caller", "--deals", "30", "--report", str(report)]
    terminal = CliRunner().invoke(app, words, catch_exceptions=False).output
    printed = re.findall(r"\[(\d)\] (random|greedy|caller) ", terminal)
    written = re.findall(r"\[(\d)\]</span>&nbsp;(\w+)", report.read_text("utf-8"))
    matrix, ratings = printed[:3], printed[3:]
    assert matrix != ratings
    assert written == ratings + matrix


def test_results_by_seat_average_to_the_matrixs_row_however_large_the_groups():
    entrants = {"one": "greedy", "three": ["random"] * 3, "two": ["caller", "maniac"]}
    result = league("cow_poke", entrants, deals=20)
    for standing, row in zip(result.standings, result.matrix, strict=True):
        assert np.mean(standing.by_seat) == pytest.approx(row.sum() / 2, abs=1e-4)
