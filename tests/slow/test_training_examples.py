"""The examples that extend the trainer, at tiny sizes."""

import runpy
from pathlib import Path

from training_help import TINY, pokerzoo

from pokerzoo.envs import game_spec
from pokerzoo.training.agents import load_agent
from pokerzoo.training.arena import evaluate
from pokerzoo.training.solving.endgame import Endgame

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_own_algorithm_learns_to_beat_random(tmp_path):
    settings = ["algorithm=soft_q", "hyperparameters.temperature=0.02", "total_steps=80000"]
    settings += ["num_envs=128", "minibatch=256", "panel=random", "panel_deals=4", "evaluations=1"]
    flags = [word for setting in settings for word in ("--set", setting)]
    module = EXAMPLES / "own_algorithm.py"
    ran = pokerzoo("train", "israeli_poker", "--out", tmp_path, "--import", module, *flags)
    assert ran.code == 0, ran.err
    assert evaluate("israeli_poker", [tmp_path, "random"], deals=300).results[0].ci95[0] > 2


def test_psro_gives_a_mixture_that_is_harder_to_exploit_and_goes_on_after_a_stop(tmp_path, capsys):
    main, game = runpy.run_path(str(EXAMPLES / "psro.py"))["main"], "cow_endgame_tiny"
    settings = [*TINY, "num_envs=128", "learning_rate=0.02"]
    for rounds in (2, 4):
        main(tmp_path, game, rounds, steps=12_000, deals=300, settings=settings)
    spec, name = game_spec(game), capsys.readouterr().out.splitlines()[-1]
    mixed, uniform = (Endgame(spec).best_response(load_agent(n, spec)) for n in (name, "random"))
    assert mixed.exploitability < uniform.exploitability / 2
