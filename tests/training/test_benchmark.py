import csv
import json
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from training_help import pokerzoo

from pokerzoo.envs import game_spec
from pokerzoo.training.agents.names import pinned_name
from pokerzoo.training.experiments import protocol
from pokerzoo.training.experiments.benchmark_folder import (
    LOGGED,
    Results,
    Score,
    baselines,
    results_in,
    shipped_choice,
)
from pokerzoo.training.experiments.benchmark_tables import markdown_of, tables_of
from pokerzoo.training.experiments.protocol import DESCENT, GAMES, GRIDS, TRIALS, config_of
from pokerzoo.training.experiments.separation import letters, separated
from pokerzoo.training.experiments.sweep import group_name
from pokerzoo.training.selfplay import PPO
from pokerzoo.training.selfplay.schema import ALGORITHMS
from pokerzoo.training.solve import solve

ROOT = Path(__file__).parents[2]
LATE, EXACT = "cow_poke_late", "exploitability"


def write_run(path, config, measure, value):
    """Write what a finished run leaves, or with the value None one that has diverged."""
    (path / "measures").mkdir(parents=True)
    (path / "config.toml").write_text(config.to_toml(), "utf-8")
    row = f"{config.total_steps},1,{'nan' if value is None else 1}"
    (path / "progress.csv").write_text(f"steps,cpu_seconds,panel\n{row}\n")
    record = {"steps": config.total_steps, "mean": value}
    (path / f"measures/{measure}.json").write_text(json.dumps(record))


def write_row(folder, algorithm, values, game=LATE, grid=None, settings=()):
    """Write a row's trials, and final runs with the first one's settings and these."""
    points = protocol.points_of(grid or protocol.usual_grid(algorithm))
    for point in points:
        if not (trial := folder / "tuning" / group_name(LATE, point) / "seed_100").exists():
            write_run(trial, config_of(algorithm, LATE, point), "tuning_exploitability", 1)
    config = config_of(algorithm, game, [*points[0], *settings])
    for seed, value in enumerate(values):
        run = folder / "final" / group_name(game, points[0]) / f"seed_{seed}"
        write_run(run, config.replace(seed=seed), GAMES[game].measures[0].name, value)


def rows_in(folder):
    scores = baselines().updated_by(results_in(folder)).scores
    return {name: cells for name, *cells in tables_of(scores)[0].rows}


def test_the_page_shows_the_shipped_data():
    page = (ROOT / "docs/benchmark.md").read_text("utf-8")
    assert markdown_of(tables_of(baselines().scores)) in page


@pytest.mark.parametrize("algorithm", GRIDS)
def test_the_baselines_kept_to_the_protocol(algorithm):
    scores, trials = baselines()
    assert trials[algorithm].keys() == set(map(" ".join, protocol.points_of(GRIDS[algorithm])))
    assert len(trials[algorithm]) == TRIALS
    for game in GAMES:
        config, seeds = config_of(algorithm, game), GAMES[game].seeds
        for measure in protocol.measures_of(algorithm, game):
            own = [s for s in scores if (*s[:2], s.measure) == (algorithm, game, measure.name)]
            assert [s.seed for s in own] == list(range(seeds))
            assert all(0 <= s.steps - config.total_steps < config.rollout_size for s in own)


def test_the_best_trial_is_trained_and_measured_once(tmp_path, monkeypatch):
    monkeypatch.setitem(GAMES, LATE, GAMES[LATE]._replace(seeds=2))
    command = "benchmark", "ppo", "--game", LATE, "--scale", "0.001", "--set", "table_width=8"
    command += "--grid", "learning_rate=1e6,0,[1e-2,0]", "--jobs", "1", "--out", tmp_path
    ran = pokerzoo(*command)
    assert (ran.code, "seed_" in ran.err) == (0, False)
    tuning = json.loads((tmp_path / "tuning.json").read_text("utf-8"))
    *shipped, (name, trials) = tuning["trials"].items()
    assert (tuning["edition"], dict(shipped)) == (2, baselines().trials)
    assert trials.pop("learning_rate=1e6") is None  # it diverged
    best = min(trials, key=trials.get)
    assert len(set(trials.values())) == 2
    assert name == f"ppo,table_width=8,scale=0.001,trials=3,{best}"
    assert f"`{name}`" in (tmp_path / "table.md").read_text("utf-8")
    assert len(list(tmp_path.glob(f"{LATE}_s*.png"))) == 2

    text = (tmp_path / "results.csv").read_text("utf-8")
    rows = list(csv.DictReader(text.splitlines()))
    rows = [row for row in rows if row["algorithm"] == name]
    assert list(rows[0]) == ["algorithm", "game", "seed", "steps", "seconds", "measure", "value"]
    assert Counter(row["measure"] for row in rows) == {EXACT: 2, LOGGED[EXACT]: 2}
    [last] = tmp_path.glob("*/final/*/seed_1/latest.safetensors")
    [trial] = tmp_path.glob("*/tuning/*1e-2*/seed_100")
    for agent, seed, boards, value in (
        (last, 0, 3, float(rows[-1]["value"])),
        (trial, 1, 1, trials["learning_rate=[1e-2,0]"]),
    ):
        [(_, exact)] = solve(
            LATE, [agent], tolerance=None, boards=boards, board_seed=seed
        ).responses
        assert value == pytest.approx(exact.exploitability, abs=1e-4)
    assert not list(tmp_path.rglob("resume.safetensors"))

    assert "--resume" in pokerzoo(*command).err
    (last.parent / f"measures/{EXACT}.json").write_text("{")
    resumed = pokerzoo(*command, "--resume").err
    assert "Tuning: 0 of 2" in resumed
    assert "measuring: 1 of 2" in resumed
    assert (tmp_path / "results.csv").read_text("utf-8") == text


def test_a_folder_of_the_first_edition_is_left_as_it_is_and_still_opens(tmp_path):
    out = shutil.copytree(ROOT / "tests/release/532bac1/files/benchmark", tmp_path / "out")
    for unfinished in False, True:
        for name in ("results.json", "table.md") * unfinished:
            (out / name).unlink()
        before = {path: path.stat().st_mtime_ns for path in out.rglob("*")}
        ran = pokerzoo("benchmark", "mmd", "--out", out, "--resume")
        assert (ran.code, "edition 2" in ran.err) == (1, True)
        assert {path: path.stat().st_mtime_ns for path in out.rglob("*")} == before
    assert len(json.loads(pokerzoo("results", out, "--json").out)["groups"]) == 2
    assert pokerzoo("curves", out, "--out", tmp_path / "curves.png").code == 0


def test_the_table_has_all_that_the_folder_holds_beside_the_baselines(tmp_path):
    write_row(tmp_path / "mine", "ppo", np.linspace(5, 5.1, 10).tolist())
    write_row(tmp_path / "mine", "ppo", [0.1, 9, None], "cow_poke_blitz")
    shipped = rows_in(tmp_path / "nothing")
    write_row(tmp_path / "mmd", "mmd", [None] * 3, "cow_poke_blitz")
    rows = rows_in(tmp_path)
    assert list(rows) == [*GRIDS, "mine", "pairs that differ"]
    assert rows["mine"][0].startswith("5.050 ± 0.024 ")
    assert rows["mine"][-1] == "4.550 (0 to 61.093) (2 of 3 seeds)"
    assert rows["mmd"][0].split()[:3] == shipped["mmd"][0].split()[:3]
    assert rows["mmd"][-1] == "(0 of 3 seeds)"
    assert rows["pairs that differ"][0].endswith(" of 28")


@pytest.mark.parametrize(
    ("changes", "name"),
    [
        ({"settings": ["averaging=0.9"]}, "ppo,averaging=0.9"),
        ({"settings": ["architecture=mlp"]}, "ppo,architecture=mlp"),
        ({"settings": ["slot_width=4"]}, "ppo,network.slot_width=4"),
        ({"settings": ["total_steps=9"]}, "ppo,total_steps=9"),
        ({"settings": ["learn_from=one_seat"]}, "ppo,learn_from=one_seat"),
        ({"settings": ["opponents.greedy=1"]}, "ppo,opponents.greedy=1"),
        ({"grid": ["epochs=1,2"]}, "ppo,trials=2,epochs=1"),
        ({"grid": ["epochs=1,2,3", "gamma=1,0.9,0.8,0.7"]}, "ppo,epochs=1,gamma=1"),
    ],
)
def test_a_row_that_departs_says_how_and_stands_apart(changes, name, tmp_path):
    write_row(tmp_path / "ppo", "ppo", [1, 1], "cow_poke_middle", **changes)
    assert list(rows_in(tmp_path)) == [*GRIDS, "pairs that differ", "outside the protocol:", name]


def test_a_baseline_adds_a_game_with_its_shipped_tuning(tmp_path):
    point = shipped_choice("mmd")
    for seed in range(5):
        run = tmp_path / "mmd/final" / group_name("cow_poke_middle", point) / f"seed_{seed}"
        config = config_of("mmd", "cow_poke_middle", point).replace(seed=seed)
        write_run(run, config, EXACT, 7)
    (tmp_path / "tuning.json").write_text('{"edition": 2}')
    ran = pokerzoo("benchmark", "mmd", "--game", "cow_poke_middle", "--out", tmp_path, "--resume")
    assert (ran.code, "Tuning" in ran.err, "0 of 5 runs to do" in ran.err) == (0, False, True)
    late, middle, *_ = rows_in(tmp_path)["mmd"]
    assert middle.startswith("7.000 ± 0.000 ")
    assert f"| `mmd` | {late} | {middle} |" in (tmp_path / "table.md").read_text("utf-8")


def test_an_algorithm_keeps_its_own_defaults_and_gets_twelve_trials(monkeypatch):
    class Mine(PPO):
        config_keys = set(PPO.config_keys) - {"entropy"}
        config_defaults = {"architecture": "mlp", "epochs": 3, "learn_from": "one_seat"}  # noqa: RUF012

    monkeypatch.setitem(ALGORITHMS, "mine", Mine)
    config = config_of("mine", LATE)
    assert (config.architecture, config.epochs, config.learn_from) == ("mlp", 3, "every_seat")
    assert len(set(protocol.points_of(protocol.usual_grid("mine")))) == TRIALS


def test_the_methods_that_use_the_tree_are_not_among_the_others():
    own = [Score(DESCENT, LATE, seed, 1, 1, EXACT, 0.2) for seed in range(3)]
    plain, *_, tree = tables_of(baselines().updated_by(Results(own, {})).scores)
    assert DESCENT not in [name for name, *_ in plain.rows]
    assert [DESCENT, "0.200 ± 0.000"] in tree.rows


def test_the_shipped_descent_is_the_shipped_model_and_meets_its_goal():
    own = [s.value for s in baselines().scores if (s.algorithm, s.measure) == (DESCENT, EXACT)]
    assert len(own) == protocol.DESCENT_SEEDS
    assert np.mean(own) <= 0.25
    assert protocol.DESCENT_RECIPE.endswith(pinned_name("pretrained", game_spec(LATE))[-2:])


def test_differences_are_paired_and_corrected_for_their_number():
    luck, noise = np.arange(10), np.random.default_rng(0).normal(size=(3, 10))
    noise -= noise.mean(axis=1, keepdims=True)
    groups = {"a": luck, "b": luck + noise[0] + 5, "c": luck + noise[1] / noise[1].std() + 0.8}
    assert 0.025 < stats.ttest_rel(groups["a"], groups["c"]).pvalue < 0.05
    assert separated({name: groups[name] for name in "ac"}) == [("a", "c")]
    pairs = separated(groups | {"d": luck})
    assert sorted(pairs) == [("a", "b"), ("b", "c"), ("b", "d")]
    assert letters("adcb", pairs) == {"a": "a", "d": "a", "c": "a", "b": "b"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ppo", "--grid", "entropy=0.1,0.2,0.3,0.4", "--grid", "epochs=1,2,3,4"], "has 16 points"),
        (["ppo", "--grid", "total_steps=1e9"], "cannot vary total_steps"),
        (["ppo", "--grid", "options.bet=4"], "cannot vary options"),
        (["ppo", "--set", "seed=4"], "cannot change seed"),
        (["ppo", "--set", "epochs=4", "--grid", "epochs=1,2"], "both set and in the grid"),
        (["nfsp", "--grid", "entropy=0.1"], "entropy"),
        (["ppo", "--game", "cow_endgame_small"], LATE),
        (["descent", "--game", "israeli_poker"], f"only in {LATE}"),
        (["ppo", "--scale", "0"], "--scale"),
        (["alphazero"], "alphazero"),
    ],
)
def test_an_unfair_or_mistaken_benchmark_is_refused_before_it_starts(arguments, cause, tmp_path):
    ran = pokerzoo("benchmark", *arguments, "--out", tmp_path / "out")
    assert (ran.code, cause in ran.err) == (1, True)
    assert not (tmp_path / "out").exists()
