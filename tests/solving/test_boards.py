"""Exact exploitability as a mean over boards."""

import json
from itertools import islice

import numpy as np
import pytest
from network_help import scrambled
from training_help import TINY, pokerzoo

from pokerzoo.envs import Position, game_spec
from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.ranges.boards import Boards
from pokerzoo.training.selfplay.config import load_config
from pokerzoo.training.solve import Interrupted, solve
from pokerzoo.training.solving import Endgame, boards_of
from pokerzoo.training.train import train

LATE = game_spec("cow_poke_late")


def with_unnamed(spec, *places):
    deck = ["?" if at in places else card for at, card in enumerate(spec.start.deck.split())]
    return spec.replace(start=spec.start.hand_values() | {"deck": deck})


def test_a_board_seed_never_changes_its_boards():
    first, second = (board.start.deck.strip("? ") for board in islice(boards_of(LATE, 0), 2))
    assert first == (
        "2s 6d 8s Qs 5c Jc 6c 2h 8h 7d 9c 9d Kh 3d Ac 7h 9h 5h Ks Qd 4c 3h 6s 7s Ts 3c Kc 2c 2d 9s"
    )
    assert second[:14] == "2s 5h 6s Js Jh"
    assert next(boards_of(LATE, 2**64 - 1)).start.deck.strip("? ")[:14] == "Js Kd Qd 4h Qh"


def test_boards_are_even_and_are_not_the_deals_of_a_seed():
    decks = np.array([board.start.cards for board in islice(boards_of(LATE, 1), 520)])
    assert ((decks >= 0) == np.isin(np.arange(52), range(14, 44))).all()
    assert np.bincount(decks[:, 14:44].ravel()) == pytest.approx([300] * 52, abs=45)
    assert Position(LATE, seed=1).table.deck[14:44].tolist() not in decks[:, 14:44].tolist()


@pytest.mark.parametrize(("name", "sets"), [("late", 50_358), ("middle", 380_457)])
def test_a_board_has_the_rule_books_size(name, sets):
    solution = solve(f"cow_poke_{name}", ["random"], boards=1, board_seed=1, tolerance=None)
    assert solution.information_sets == sets
    assert solution.responses[0][1].ci95 is None


def test_solve_gives_each_boards_figure_their_mean_and_paired_differences():
    words = "solve", "cow_poke_late", "random", "greedy", "--boards", 3, "--board-seed", 1
    solved = json.loads(pokerzoo(*words, "--json", "--tolerance", 0.05).out)
    boards = [LATE.replace(start=LATE.start.hand_values() | {"deck": d}) for d in solved["boards"]]
    assert boards == list(islice(boards_of(LATE, 1), 3))
    random, greedy = solved["results"]
    exact = [Endgame(board).best_response("greedy").exploitability for board in boards]
    assert greedy["by_board"] == exact
    half = 4.3027 * np.std(exact, ddof=1) / 3**0.5
    assert greedy["exploitability"] == pytest.approx(np.mean(exact))
    assert greedy["ci95"] == pytest.approx(
        [max(np.mean(exact) - half, 0), np.mean(exact) + half], 1e-4
    )
    [gap], gaps = solved["differences"], np.subtract(exact, random["by_board"])
    assert gap["ci95"][1] == pytest.approx(gaps.mean() + 4.3027 * gaps.std(ddof=1) / 3**0.5, 1e-3)
    assert solved["value"] == pytest.approx(np.mean(solved["values"]))
    assert "on each of 3 boards of board seed 1" in pokerzoo(*words, "--agents-only").out


@pytest.mark.parametrize("boards", [1, 3])
def test_the_number_of_threads_changes_no_result(boards):
    agents = [NeuralAgent(scrambled(LATE, "slots"), LATE)]
    alone, shared = (
        solve(LATE, agents, boards=boards, board_seed=1, tolerance=0.1, num_threads=n).to_dict()
        for n in (1, 3)
    )
    assert alone == shared


def test_a_start_with_few_boards_is_measured_on_them_all():
    spec = with_unnamed(game_spec("israeli_endgame_tiny"), 12)
    solution, whole = solve(spec, ["greedy"]), solve(spec, ["greedy"], boards=0)
    assert (len(set(solution.boards)), whole.boards) == (9, [])
    found, exact = solution.responses[0][1], whole.responses[0][1].exploitability
    assert [found.exploitability, *found.ci95] == pytest.approx([exact] * 3)
    assert solution.equilibrium.value == pytest.approx(whole.equilibrium.value, abs=2e-3)


def test_ctrl_c_keeps_the_boards_that_were_finished():
    def progress(task, done, total):
        if done >= 2:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted) as stop:
        solve(LATE, ["random"], board_seed=1, progress=progress)
    solution = stop.value.solution
    assert len(solution.boards) == len(solution.responses[0][1].by_board) == 2


@pytest.mark.parametrize(
    ("game", "keywords", "cause"),
    [
        ("cow_endgame_tiny", {"boards": 2}, "no boards"),
        ("cow_poke_late", {"boards": 10_001}, "boards must be"),
        ("cow_poke_late", {"boards": 0}, "too large.*ways to deal"),
        ("cow_poke_late", {"board_seed": -1}, "board_seed must be"),
        ("cow_poke_blitz", {"options": {"max_bets": 4}}, "too large.*information sets"),
    ],
)
def test_a_mistake_is_refused(game, keywords, cause):
    with pytest.raises(ValueError, match=cause):
        solve(game, ["random"], **keywords)


def test_training_logs_exploitability_on_other_boards_and_picks_best_by_it(tmp_path):
    log = train(load_config("cow_poke_late", TINY), tmp_path)
    logged = [row["exploitability"] for row in log if "panel" in row]
    [(_, best)] = solve(LATE, [tmp_path], boards=8, board_seed=1, tolerance=None).responses
    assert len(logged) == 2
    assert best.exploitability == pytest.approx(min(logged))


def test_every_board_is_listed_once():
    boards = Boards(with_unnamed(game_spec("cow_endgame_small"), 20, 21))
    assert len({board.start.deck for board in boards.every()}) == boards.count == 14 * 13
