import numpy as np
import pytest
from training_help import pokerzoo

from pokerzoo.training.arena.curves import curve_of, runs_of

LOGS = {
    "a/seed_0": "0,,4\n10,1,2\n30,3,1",
    "a/seed_1": "0,,4\n10,3,2\n20,-1,nan\n30,5,0.5",
    "$b": "0,,3\n10,0,1",
}


@pytest.fixture(autouse=True)
def runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, rows in LOGS.items():
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / "config.toml").touch()
        (tmp_path / name / "progress.csv").write_text(f"steps,panel,exploitability\n{rows}\n")


def test_a_curve_is_the_mean_of_its_runs_within_a_band(tmp_path):
    group = runs_of(tmp_path / "a")
    np.testing.assert_array_equal(
        curve_of(group)[:4], [[10, 20, 30], [2, 0.5, 4], [1, -1, 3], [3, 2, 5]]
    )
    assert curve_of(group, band="ci95").high[0] == pytest.approx(2 + 12.706, abs=1e-3)
    assert curve_of(group, "exploitability").mean.tolist() == [4, 2, 0.75]


def test_an_unfinished_run_shortens_its_groups_curve_with_a_warning(tmp_path):
    with pytest.warns(UserWarning, match="b ends at 10 steps"):
        assert curve_of([tmp_path / "a/seed_0", tmp_path / "$b"]).x.tolist() == [10]


@pytest.mark.parametrize(("file", "mark"), [("c.pdf", b"%PDF"), ("c.PNG", b"\x89PNG")])
def test_the_command_draws_any_column(tmp_path, file, mark):
    flags = "--column", "exploitability", "--log", "--title", r"$\frac$"
    assert pokerzoo("curves", "a", "$b", "--out", file, *flags).code == 0
    assert (tmp_path / file).read_bytes().startswith(mark)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("a --column exploitabilty", "did you mean 'exploitability'"),
        ("a --x second", "unknown column 'second'"),
        ("missing", "neither a run folder"),
        ("a $b --label one", "--label"),
        ("$b --log", "not always above zero"),
        ("a --out c.doc", "choose from pdf, png, svg"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, words, cause):
    ran = pokerzoo("curves", "--out", "c.png", *words.split())
    [line] = ran.err.splitlines()
    assert (ran.code, list(tmp_path.glob("c.*"))) == (1, [])
    assert cause in line
