"""`pokerzoo results` and `pokerzoo curves`."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from run_help import write_run
from scipy import stats
from training_help import pokerzoo

from pokerzoo.training.experiments import plots
from pokerzoo.training.experiments.curves import curve_of
from pokerzoo.training.storage.groups import find_groups

T_OF_TWO = 12.706
LOGS = {  # each is of a run of 30 steps
    "sweep/a/seed_0": "0,,4\n10,1,2\n30,3,1",
    "sweep/a/seed_1": "0,,4\n10,9,2\n20,-1,nan\n30,5,0.5",
    "sweep/a/seed_2": "0,,4\n10,50,3\n20,,",
    "sweep/$b": "0,,3\n10,0,1",
    "sweep/c": "30,7,0.25",
}


@pytest.fixture(autouse=True)
def runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, (name, log) in enumerate(LOGS.items()):
        write_run(name, log=log, seed=seed, init=name[6])


def runs_in(folder):
    return [run for group in find_groups([folder]) for run in group.runs]


def groups_of(*words):
    ran = pokerzoo("results", *words, "--json")
    assert ran.code == 0, ran.err
    return {group["name"]: group for group in json.loads(ran.out)["groups"]}


def rows_of(file):
    with Path(file).open(encoding="utf-8-sig", newline="") as text:
        return list(csv.DictReader(text))


def test_results_are_of_the_finished_runs_last_checkpoints():
    table = json.loads(pokerzoo("results", "sweep", "--column", "Panel", "--json").out)
    b, a, c = table["groups"]
    assert (a["name"], a["mean"], a["finished"], a["unfinished"]) == ("a", 4, 2, 1)
    assert a["ci95"] == pytest.approx([4 - T_OF_TWO, 4 + T_OF_TWO], abs=1e-3)
    assert a["runs"][2] == {
        "path": "sweep/a/seed_2",
        "seed": 2,
        "status": "unfinished",
        "finished": False,
        "steps": 10,
        "value": 50,
    }
    assert (b["mean"], b["ci95"], c["mean"], c["ci95"]) == (None, None, 7, None)


def test_the_table_prefers_exploitability_and_marks_unfinished_runs():
    lines = [" ".join(line.split()) for line in pokerzoo("results", "sweep").out.splitlines()]
    assert "exploitability" in lines[0]
    assert "a 2 (+1 unfinished) 30 0.750 -2.427 to 3.927" in lines
    assert "sweep/a/seed_2 is unfinished: 3 at 10 steps" in lines
    assert "a: init=a" in lines


def test_no_bad_run_stops_the_table_or_the_figure_of_the_others():
    write_run("sweep/a/nan", "nan", seed=5, init="a")
    write_run("sweep/a/early", log="10,,", seed=6, init="a")
    write_run("sweep/a/torn", log="10,x", seed=7, init="a")
    write_run("sweep/a/inexact", log="30,1", columns="steps,panel", seed=8, init="a")
    write_run("sweep/a/zero_again", 99, init="a")
    (write_run("sweep/new", init="new") / "progress.csv").unlink()
    (write_run("sweep/broken") / "config.toml").write_text("[")
    flags = "sweep", "--column", "exploitability"

    groups = groups_of(*flags, "--csv", "t.csv")
    assert (groups["a"]["mean"], groups["a"]["finished"], groups["c"]["mean"]) == (0.75, 2, 0.25)
    marks = [run["status"] for run in groups["a"]["runs"][2:]]
    assert marks == ["unfinished", "diverged", "unfinished", "damaged", "unmeasured"]
    assert [groups[name]["runs"][0]["status"] for name in ("new", "broken")] == [
        "unfinished",
        "damaged",
    ]
    in_csv = " ".join(row["remarks"] for row in rows_of("t.csv"))
    shown, drawn = (
        pokerzoo("results", *flags),
        pokerzoo("curves", *flags, "--log", "--out", "c.svg"),
    )
    for text in in_csv, shown.out, drawn.err:
        assert "nan has diverged" in text
        assert "early is unfinished, and not yet evaluated" in text
        assert "zero_again repeats seed 0" in text
    assert "new (1 unfinished: nothing to draw)" in Path("c.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("seeds", "pairs"), [([3, 2, 1, 0], 4), ([0, 1, 2, 9], 3), ([3, 7, 8, 9], 0), ([6, 7, 8, 9], 0)]
)
def test_a_difference_is_paired_by_seed_where_most_seeds_are_shared(seeds, pairs):
    base, own = dict(enumerate([1, 5, 2, 8])), dict(zip(seeds, [9, 2.5, 6, 1.25], strict=True))
    for name, values in ("base", base), ("own", own):
        for seed, value in values.items():
            write_run(f"ab/{name}/{value}", value, seed=seed, init=name)
    if pairs:
        test = stats.ttest_rel(*([each[seed] for seed in seeds[:pairs]] for each in (own, base)))
    else:
        test = stats.ttest_ind([*own.values()], [*base.values()], equal_var=False)
    interval = list(test.confidence_interval())

    for against in "base", "ab/base/", "init=base":
        groups = groups_of("ab", "--against", against, "--csv", "t.csv")
        assert groups["own"]["difference_ci95"] == pytest.approx(interval)
        assert groups["own"]["difference"] == pytest.approx(np.mean(interval))
        assert (groups["own"]["pairs"], groups["base"]["difference"]) == (pairs, 0)
    row = rows_of("t.csv")[1]
    assert [float(row[f"difference_ci95_{end}"]) for end in ("low", "high")] == pytest.approx(
        interval
    )
    assert (row["steps"], row["against"], row["settings"]) == ("30", "base", "init=own")
    assert (
        "{:+.2f} to {:+.2f}".format(*interval) in pokerzoo("results", "ab", "--against", "base").out
    )
    assert (
        f"${np.mean(interval):+.2f} "
        in pokerzoo("results", "ab", "--against", "base", "--latex").out
    )


def test_a_difference_needs_finished_runs_and_its_interval_two_of_each():
    groups = groups_of("sweep", "--against", "c")
    differences = [(group["difference"], group["difference_ci95"]) for group in groups.values()]
    assert differences == [(None, None), (0.5, None), (0, None)]


@pytest.mark.parametrize(
    ("change", "warning"),
    [
        ({"game": "israeli_poker_v0"}, "different games"),
        ({"options": {"limit": "pot"}}, "different options"),
        ({"panel": ["random"]}, "different panels"),
    ],
)
def test_figures_that_measure_different_things_come_with_a_warning(change, warning):
    write_run("other", **change)
    assert warning in pokerzoo("results", "sweep/c", "other", "--column", "panel").err


def test_a_run_that_was_extended_among_runs_that_were_not_comes_with_a_warning():
    for seed, budgets in enumerate([[30, 30], [10, 30]]):
        starts = [{"total_steps": each, "versions": {"pokerzoo": "1"}} for each in budgets]
        record = json.dumps({"agents": {}, "starts": starts})
        Path(f"sweep/a/seed_{seed}/provenance.json").write_text(record)
        assert ("not trained alike" in pokerzoo("results", "sweep").err) == bool(seed)


@pytest.mark.parametrize("column", ["exploitability", "panel"])
def test_the_figure_has_the_tables_default_column(column):
    if column == "panel":
        write_run("sweep/d", log="30,1", columns="steps,panel")
    assert json.loads(pokerzoo("results", "sweep", "--json").out)["column"] == column
    pokerzoo("curves", "sweep", "--out", "default.svg")
    pokerzoo("curves", "sweep", "--out", "named.svg", "--column", column)
    assert Path("default.svg").read_bytes() == Path("named.svg").read_bytes()


def test_a_narrow_figure_names_a_sweeps_groups_by_their_own_settings():
    curve = curve_of(runs_in("sweep/c"))
    curves = {f"cow_endgame_small,entropy=0.05,algorithm={name}": curve for name in ("a", "b")}
    [legend] = plots.learning_curves(curves, "", plots.NARROW).legends
    assert [text.get_text() for text in legend.texts] == ["algorithm=a", "algorithm=b"]


def test_a_curve_against_time_shows_every_run_from_its_start_to_its_end():
    for seed, log in enumerate(["10,1,0\n30,2,2", "10,5,4\n30,9,8"]):
        write_run(f"timed/{seed}", log=log, columns="steps,seconds,panel", seed=seed)
    curve = curve_of(runs_in("timed"), x="seconds")
    assert (curve.x.tolist(), curve.mean.tolist()) == ([5, 9], [3, 5])
    lines = plots.learning_curves({"timed": curve}, "").axes[0].lines
    assert [line.get_xdata().tolist() for line in lines] == [[5, 9], [1, 2], [5, 9]]


def test_labels_stay_text_in_csv_and_latex():
    labels = "--label", "=1+1", "--label", r"[\x]_{a}&50%--$^~", "--label", "two\nlines"
    lines = pokerzoo("results", "sweep", *labels, "--latex", "--csv", "t.csv").out.splitlines()
    assert lines[5:7] == [
        r"{[}\textbackslash{}x]\_\{a\}\&50\%-{}-\$\textasciicircum{}\textasciitilde{}"
        r" & 2 (+1 unfinished) & 30 & $0.750 \pm 3.177$ \\",
        r"two lines & 1 & 30 & $0.250$ \\",
    ]
    rows = [(row["name"], row["mean"], row["unfinished"]) for row in rows_of("t.csv")]
    assert rows == [("'=1+1", "", "1"), (labels[3], "0.75", "1"), (labels[5], "0.25", "0")]


def test_a_curve_is_the_mean_of_its_finished_runs_within_a_band():
    group = runs_in("sweep/a")
    curve = curve_of(group)
    np.testing.assert_array_equal(curve[:4], [[10, 20, 30], [5, 0.5, 4], [1, -1, 3], [9, 2, 5]])
    assert curve.remark == "2 runs, 1 unfinished"
    assert curve_of(group, band="ci95").high[-1] == pytest.approx(4 + T_OF_TWO, abs=1e-3)
    assert curve_of(group, "exploitability").mean.tolist() == [4, 2, 0.75]


def test_a_group_with_no_finished_run_is_drawn_as_far_as_all_have_come():
    curve = curve_of(runs_in("sweep/a/seed_2") + runs_in("sweep/$b"), "exploitability")
    assert (curve.x.tolist(), curve.remark) == ([0, 10], "2 unfinished")


def test_an_interval_stays_above_zero_on_a_log_axis():
    curve = curve_of(runs_in("sweep/a"), "exploitability", band="ci95", log=True)
    factor = np.exp(T_OF_TWO * 0.25 / 0.75)
    assert [curve.low[-1], curve.high[-1]] == pytest.approx([0.75 / factor, 0.75 * factor], 1e-3)


@pytest.mark.parametrize(("file", "mark"), [("c.pdf", b"%PDF"), ("c.PNG", b"\x89PNG")])
def test_the_command_draws_any_column(file, mark):
    flags = "--column", "exploitability", "--log", "--band", "CI95", "--title", r"$\frac$"
    assert pokerzoo("curves", "sweep", "--out", file, *flags).code == 0
    assert Path(file).read_bytes().startswith(mark)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("curves sweep --column exploitabilty", "did you mean 'exploitability'"),
        ("results sweep --column exploitabilty", "did you mean 'exploitability'"),
        ("curves sweep --x second", "unknown column 'second'"),
        ("results missing", "neither a run folder"),
        ("results sweep --against d", "one of the groups: $b; a; c"),
        ("results sweep --against sweep", "exactly one of the groups"),
        ("curves sweep --label one", "--label"),
        ("curves sweep/$b --log --column panel", "not always above zero"),
        ("curves sweep --out c.doc", "choose from pdf, png, svg"),
    ],
)
def test_bad_input_gets_one_line(words, cause):
    command, *rest = words.split()
    ran = pokerzoo(command, "--out" if command == "curves" else "--csv", "c.png", *rest)
    [line] = ran.err.splitlines()
    assert (ran.code, list(Path().glob("c.*"))) == (1, [])
    assert cause in line
