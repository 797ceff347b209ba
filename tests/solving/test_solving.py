"""The solver, against known figures and against play."""

import json
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from pokerzoo.envs import game_spec
from pokerzoo.envs.engine.position import Position
from pokerzoo.training.agents import load_agent
from pokerzoo.training.arena import evaluate
from pokerzoo.training.solve import solve
from pokerzoo.training.solving import Endgame

STARTS = Path(__file__).parents[1] / "starts"
SHORT = {"max_quiet_sows": 0, "max_bets": 2}
# Few of its lines are long, so that a sample of them makes it look small.
DEEP_STACKS = game_spec(
    "cow_poke",
    limit="pot",
    ante=50,
    stack=10**6,
    max_quiet_sows=0,
    sow_from="bottom",
    start={
        "deck": "Td 8d 6d 9c 8c Kh 9d Jc 3d 7c 6c Qd Qh 8h 4s 8s 5s Ac 4c As 9s 6h Js Jd 2s Jh "
        "Th 5c 7d 9h 4h 4d 2d 3s 2c Ah Qc Ts Ks Kc 5h 7h Ad Kd 3h 5d Qs 3c 7s 2h 6s Tc",
        "actions": [int(digit, 16) for digit in "bcb219dcccecccecddcddccb8bb4bcb3"],
        "draws": [0, 1, 1, 0],
    },
)


def spec_for(game):
    return game_spec(game, start=STARTS / f"{game}.json", **(SHORT if game == "cow_poke" else {}))


@pytest.fixture(scope="module")
def israeli():
    return Endgame(spec_for("israeli_poker"))


# These figures come from a separate implementation of the rules and of CFR+.
@pytest.mark.parametrize(
    ("game", "value", "of_random"),
    [("israeli_poker", 0.5458, 0.232143), ("cow_poke", 0.372, 2.498795)],
)
def test_the_reference_starts_have_their_known_figures(game, value, of_random):
    solution = solve(spec_for(game), ["random"]).to_dict()
    assert solution["value"] == pytest.approx(value, abs=1e-3)
    assert 0 <= solution["exploitability"] <= 1e-3
    assert solution["results"][0]["exploitability"] == pytest.approx(of_random, abs=1e-6)


def test_a_best_response_wins_in_play_what_it_claims():
    spec = spec_for("cow_poke")
    response = Endgame(spec).best_response("greedy")
    low, high = evaluate(spec, [response.agent, "greedy"], deals=4_000).results[0].ci95
    assert 0 < low < response.exploitability < high


def test_a_mixture_is_answered_as_one_that_keeps_its_member_for_the_hand(israeli):
    mixture = {"greedy": 3, "random": 1}
    response = israeli.best_response(mixture)
    apart = [israeli.best_response(member).exploitability for member in mixture]
    assert response.exploitability < np.average(apart, weights=[3, 1])
    low, high = evaluate(israeli.spec, [response.agent, mixture], deals=5_000).results[0].ci95
    assert low < response.exploitability < high


def test_a_saved_equilibrium_is_an_agent_of_its_endgame_alone(israeli, tmp_path):
    equilibrium, path = israeli.equilibrium(), tmp_path / "solved.npz"
    equilibrium.agent.save(path)
    found = israeli.best_response(path).exploitability
    assert found == pytest.approx(equilibrium.exploitability, abs=1e-6)
    position = Position(israeli.spec, seed=0)
    position.step(position.legal_actions()[0])
    for agent in (path, equilibrium.agent):
        assert evaluate(position.as_spec(), [agent, "random"], deals=2).deals == 2
        for other in game_spec("israeli_endgame_tiny"), israeli.spec.replace(start=None):
            with pytest.raises(ValueError, match="solves another endgame"):
                load_agent(agent, other)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda arrays: arrays.pop("about"), "not a policy table"),
        (lambda arrays: arrays.update(about=np.array([{}])), "not a policy table"),
        (lambda arrays: arrays.update(about=json.dumps({"format": 2})), "upgrade"),
        (lambda arrays: arrays.update(table=arrays["table"] * np.nan), "it is damaged"),
        (lambda arrays: arrays.update(keys=arrays["keys"][1:]), "it is damaged"),
    ],
)
def test_a_damaged_table_is_refused(israeli, tmp_path, change, cause):
    path = tmp_path / "solved.npz"
    israeli.equilibrium(max_iterations=1).agent.save(path)
    with np.load(path) as file:
        arrays = dict(file)
    change(arrays)
    np.savez(path, **arrays)
    with pytest.raises(ValueError, match=cause):
        load_agent(path, israeli.spec)


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        (game_spec("cow_poke"), "give the option start"),
        (game_spec("cow_poke", num_players=3, start={"actions": [11]}), "two players"),
        (game_spec("israeli_poker", start={"actions": [0]}), "too large.*Name more"),
        (game_spec("cow_endgame_small", max_bets=1_000, stack=10**6), "too large.*max_bets"),
        (DEEP_STACKS, "over 2,500 moves to come"),
    ],
)
def test_what_cannot_be_solved_is_refused(spec, cause):
    with pytest.raises(ValueError, match=cause):
        Endgame(spec)


def test_a_start_with_an_origin_is_solved_as_its_agents_know_it(israeli):
    played = Position(israeli.spec, seed=0).as_start().hand_values()
    origin = israeli.spec.start.hand_values()
    endgame = Endgame(israeli.spec.replace(start=played | {"origin": origin}))
    assert endgame.information_sets == israeli.information_sets


def test_a_position_from_a_whole_hand_is_solved_from_the_agents_ranges():
    spec = game_spec("cow_poke_race", max_bets=2)
    position, agent = Position(spec, seed=4), load_agent("greedy", spec)
    while position.table.round < 4:
        position.step(agent.act(position.turn()))
        if position.done:
            position.restart()
    saved = solve(position.as_spec(), ["greedy"])
    public = solve(position.as_spec(public=True), ["greedy"], ranges="greedy")
    even = solve(position.as_spec(public=True), ["greedy"])
    figures = [each.responses[0][1].by_seat for each in (saved, public, even)]
    assert figures[0] == figures[1] != figures[2]
    assert (saved.to_dict()["ranges"], even.to_dict()["ranges"]) == ("greedy-v0", None)
    assert evaluate(position.as_spec(), [saved.equilibrium.agent, "random"], deals=4).deals == 4


def test_memory_does_not_grow_with_the_length_of_a_start():
    def peak(raises):
        options = {"max_bets": 1_000, "stack": 9 + 2 * raises}
        position = Position(game_spec("cow_poke", **options), seed=1)
        caller = load_agent("caller", position)
        for _ in range(raises):
            position.step(12)
        while position.table.round < 4:
            position.step(caller.act(position.turn()))
        tracemalloc.start()
        try:
            assert Endgame(position.as_spec(public=True)).equilibrium(1).agent
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(900) < 1.5 * peak(10)
