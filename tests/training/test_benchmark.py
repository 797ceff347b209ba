import json
import shutil
from pathlib import Path

import pytest
from run_help import write_run
from training_help import pokerzoo

from pokerzoo.training.experiments.baselines import MEASURES, SEEDS, baselines, markdown_of
from pokerzoo.training.experiments.benchmark import GRIDS
from pokerzoo.training.experiments.benchmark_folder import MOST_TRIALS, results_in
from pokerzoo.training.selfplay.config import load_config

ROOT = Path(__file__).parents[2]


def test_the_page_shows_the_shipped_data():
    assert markdown_of(baselines()) in (ROOT / "docs/benchmark.md").read_text("utf-8")


@pytest.mark.parametrize("algorithm", GRIDS)
def test_the_baselines_had_equal_budgets(algorithm):
    result = baselines()[algorithm]
    assert len(result["tuning"]) == MOST_TRIALS
    assert " ".join(result["settings"]) == min(result["tuning"], key=result["tuning"].get)
    for game, measure in MEASURES.items():
        config, curves = load_config(ROOT / f"configs/benchmark/{game}.toml"), result["games"][game]
        assert 0 <= curves["steps"][-1] - config.total_steps < config.rollout_size
        assert (list(curves), len(curves[measure])) == (["steps", measure], SEEDS)


def test_the_best_trial_is_trained_and_a_finished_benchmark_is_not_trained_again(tmp_path):
    command = "benchmark", "ppo", "--game", "cow_endgame_small", "--scale", "0.005", "--jobs", "1"
    command += "--grid", "learning_rate=1e6,0,[4e-3,0]", "--out", tmp_path
    assert pokerzoo(*command).code == 0
    text = (tmp_path / "results.json").read_text("utf-8")
    results = json.loads(text)
    row = results.pop("ppo,scale=0.005")
    assert results == baselines()
    assert row["tuning"]["learning_rate=1e6"] is None  # it diverged
    assert row["settings"] == ["learning_rate=[4e-3,0]"]
    runs = sorted(tmp_path.glob("*/final/*/seed_*/config.toml"))
    assert [load_config(run).learning_rate[0] for run in runs] == [0.004] * SEEDS
    assert len({seed[-1] for seed in row["games"]["cow_endgame_small"]["exploitability"]}) == SEEDS

    assert "--resume" in pokerzoo(*command).err
    assert "0 of 3 runs to train" in pokerzoo(*command, "--resume").err
    assert (tmp_path / "results.json").read_text("utf-8") == text


def test_a_later_command_keeps_the_rows_of_a_released_folder(tmp_path):
    out = shutil.copytree(ROOT / "tests/release/532bac1/files/benchmark", tmp_path / "out")
    stored = json.loads((out / "results.json").read_text("utf-8"))["ppo,scale=0.005"]
    flags = "--game", "cow_endgame_small", "--scale", "0.005", "--jobs", "1", "--out", out
    resumed = pokerzoo("benchmark", "ppo", "--grid", "network.width=4", *flags, "--resume")
    assert "0 of 3 runs to train" in resumed.err

    shutil.copytree(out / "ppo,scale=0.005", out / "mine")  # as another command would leave it
    shown = pokerzoo("benchmark", "ppo", "--grid", "network.width=4", *flags, "--resume").out
    results = json.loads((out / "results.json").read_text("utf-8"))
    assert results["mine"] == results["ppo,scale=0.005"] == stored
    assert "mine" in shown
    assert "`mine`" in (out / "table.md").read_text("utf-8")


def test_a_row_says_how_it_departs_and_never_passes_for_a_baseline(tmp_path):
    def write(folder, *values):
        for seed, value in enumerate(values):
            write_run(tmp_path / folder / f"seed_{seed}", value, seed=seed)

    for trial in range(7):
        write(f"mine/tuning/cow_endgame_small,epochs={trial}", 1)
    write("mine/final/cow_endgame_small,epochs=1", 1, 2, "nan")
    write("mine/final/israeli_poker,epochs=1", "nan")
    write("ppo/tuning/cow_endgame_small,entropy=0.5", 1)
    write("ppo/final/cow_poke_race,entropy=0.5", 1, 1, 1)
    mmd = baselines()["mmd"]
    for trial in mmd["tuning"]:
        write(f"mmd/tuning/cow_endgame_small,{trial.replace(' ', ',')}", 1)
    write(f"mmd/final/cow_poke_race,{','.join(mmd['settings'])}", 9, 9, 9)

    lines = markdown_of(baselines() | results_in(tmp_path)).splitlines()
    assert "| `mine,trials=7` | 1.50 ± 6.35 (2 of 3 seeds finished) |  |" in lines
    assert "| `mine,trials=7` |  | (0 of 3 seeds finished) |" in lines
    assert "| `ppo,entropy=0.5` | 1.00 ± 0.00 |  |" in lines
    assert "| `ppo` | 0.06 ± 0.41 | -1.02 ± 0.18 |" in lines
    assert "| `mmd` | 9.00 ± 0.00 |  |" in lines


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ppo", "--grid", "entropy=0.1,0.2,0.3,0.4", "--grid", "epochs=1,2"], "has 8 points"),
        (["ppo", "--grid", "total_steps=1e9"], "cannot vary total_steps"),
        (["ppo", "--grid", "options.bet=4"], "cannot vary options"),
        (["nfsp", "--grid", "entropy=0.1"], "entropy"),
        (["ppo", "--game", "cow_poke"], "cow_poke_race"),
        (["ppo", "--scale", "0"], "--scale"),
        (["alphazero"], "alphazero"),
    ],
)
def test_an_unfair_or_mistaken_benchmark_is_refused_before_it_starts(arguments, cause, tmp_path):
    ran = pokerzoo("benchmark", *arguments, "--out", tmp_path / "out")
    assert (ran.code, cause in ran.err) == (1, True)
    assert not (tmp_path / "out").exists()
