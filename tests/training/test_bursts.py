import threading

import numpy as np
import pytest

from pokerzoo.envs.engine.resources import Threads
from pokerzoo.training.agents import search_bots
from pokerzoo.training.arena import evaluate


@pytest.mark.parametrize("game", ["cow_poke", "israeli_poker"])
def test_short_bursts_change_no_move(game, monkeypatch):
    whole = evaluate(game, ["search:samples=8", "greedy"], deals=20).payoffs
    monkeypatch.setattr(search_bots, "_SAMPLES_PER_BURST", 24)
    in_threes = evaluate(game, ["search:samples=8", "greedy"], deals=20).payoffs
    np.testing.assert_array_equal(whole, in_threes)


def test_an_interruption_stops_the_other_threads_too():
    searched, interrupted = [], threading.Event()

    def search(rows):
        if threading.current_thread() is threading.main_thread():
            interrupted.set()
            raise KeyboardInterrupt
        interrupted.wait()
        threading.Event().wait(0.01)
        searched.extend(rows)

    with pytest.raises(KeyboardInterrupt):
        search_bots.run_in_bursts(Threads(2), search, 1_000_000, np.arange(4000))
    assert len(searched) < 2000
