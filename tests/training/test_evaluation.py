import numpy as np
import pytest
from training_help import first_legal

from pokerzoo.envs import game_spec
from pokerzoo.training.agents import Agent
from pokerzoo.training.arena import evaluate, read_records
from pokerzoo.training.arena.match import rotated_lineups
from pokerzoo.training.arena.statistics import per_hand

QUICK = {"max_quiet_sows": 2}
CALL = 11


def coverage(runs, true_mean=0.0, agents=("random", "random"), **settings):
    bounds = [
        evaluate("cow_poke", agents, seed=seed, options=QUICK, **settings).results[0].ci95
        for seed in range(runs)
    ]
    return np.mean([low <= true_mean <= high for low, high in bounds])


@pytest.mark.parametrize(
    "settings",
    [{"deals": 150}, {"deals": 100, "control_variate": True}, {"precision": 0.7}],
    ids=["plain", "control variate", "precision"],
)
def test_intervals_cover_the_true_value_95_percent_of_the_time(settings):
    # An agent against itself truly scores zero. The bounds are 2.8 binomial deviations wide.
    assert 0.90 <= coverage(150, **settings) < 1


def test_the_control_variate_is_unbiased_between_unequal_agents():
    result = evaluate("cow_poke", ["greedy", "random"], deals=2000, control_variate=True)
    luck = (result.raw_payoffs - result.payoffs)[:, 0]
    assert abs(luck.mean()) < 3 * luck.std() / np.sqrt(len(luck))
    assert result.results[0].variance_ratio < 1


def test_the_control_variate_takes_most_of_the_luck_out_of_random_play():
    result = evaluate("cow_poke", ["random", "random"], deals=500, control_variate=True)
    assert result.results[0].variance_ratio < 0.5


def test_the_control_variate_does_not_change_the_play():
    plain, adjusted = (
        evaluate("cow_poke", ["greedy", "random"], deals=120, control_variate=on)
        for on in (False, True)
    )
    np.testing.assert_array_equal(plain.payoffs, adjusted.raw_payoffs)


def test_precision_plays_until_the_interval_is_narrow():
    result = evaluate("israeli_poker", ["random", "random"], precision=0.06)
    low, high = result.results[0].ci95
    assert 0.045 < (high - low) / 2 <= 0.06
    with pytest.warns(UserWarning, match="too few"):
        evaluate("israeli_poker", ["random", "random"], precision=0.001, deals=600)


@pytest.mark.parametrize("control_variate", [False, True])
@pytest.mark.parametrize(
    ("agents", "options"),
    [
        (["greedy", "random", "maniac"], {"limit": "no_limit", "hands": 4}),
        (["greedy", "random"], {"num_players": 5}),
    ],
)
def test_results_sum_to_zero_deal_by_deal(agents, options, control_variate):
    result = evaluate(
        "cow_poke", agents, deals=100, options=options, control_variate=control_variate
    )
    seats = [each.seats for each in result.results]
    np.testing.assert_allclose(result.payoffs @ seats, 0, atol=1e-6)
    for each in result.results:
        assert each.win_rate + each.tie_rate + each.loss_rate == pytest.approx(1)


def test_the_same_seed_gives_the_same_output():
    first, again, other = (
        evaluate("cow_poke", ["search:samples=9", "random"], deals=20, seed=seed).to_dict()
        for seed in (1, np.int64(1), 2)
    )
    assert first == again
    assert first["results"] != other["results"]


@pytest.mark.parametrize("game", ["cow_poke", "israeli_poker"])
def test_threads_do_not_change_the_output(game):
    one, two = (
        evaluate(game, ["search:samples=8", "pretrained-v0"], deals=300, num_threads=count).payoffs
        for count in (1, 2)
    )
    np.testing.assert_array_equal(one, two)


class Steady(Agent):
    """Never folds, and notes how many of its bets it is asked for at a time."""

    def __init__(self, spec):
        super().__init__(spec)
        self.batches = []

    def probabilities(self, turns):
        masks = turns["action_mask"]
        if bets := np.count_nonzero(masks[:, CALL]):
            self.batches.append(bets)
        return np.eye(masks.shape[1])[np.where(masks[:, CALL], CALL, masks.argmax(axis=1))]


@pytest.mark.parametrize(("enough", "batch"), [(50, 100), (1024, 200)])
def test_slow_turns_are_gathered_and_the_hands_stay_the_same(enough, batch, monkeypatch):
    monkeypatch.setattr("pokerzoo.training.arena.match._ENOUGH_WAITING", enough)
    spec = game_spec("cow_poke", hands=2)
    plain, slow = Steady(spec), Steady(spec)
    slow.slow_turns = lambda observations, masks: masks[:, CALL] == 1
    results = [evaluate(spec, [agent, Steady(spec)], deals=100) for agent in (plain, slow)]
    np.testing.assert_array_equal(*(result.payoffs for result in results))
    assert sum(slow.batches) == sum(plain.batches)
    assert (set(plain.batches), set(slow.batches)) == ({100}, {batch})  # it has two seats


def test_swapping_seats_cancels_the_cards_for_a_fixed_policy():
    assert not evaluate("israeli_poker", [first_legal, first_legal], deals=50).payoffs.any()


def test_every_agent_sits_in_every_seat_and_neighbours_vary():
    lineups = rotated_lineups(range(4), 200, np.random.default_rng(0))
    assert (np.sort(lineups, axis=1) == np.arange(4)[:, None]).all()
    circles = lineups[:, 0]
    neighbours = np.roll(circles, -1, axis=1)[circles == 0]
    assert np.bincount(neighbours)[1:].min() > 45


def test_figures_agree_with_the_recorded_hands(tmp_path):
    path, options = tmp_path / "hands.jsonl", {"hands": 3, "stack": 12}
    result = evaluate("cow_poke", ["maniac", "random"], deals=40, options=options, record=path)
    by_seat = [[], []]
    for record in read_records(path):
        seat = record.agents.index("maniac")
        by_seat[seat] += [hand["rewards"][seat] for hand in record.hands]
    assert result.hands == len(by_seat[0] + by_seat[1]) < 3 * 80
    assert result.results[0].mean == pytest.approx(np.mean(by_seat[0] + by_seat[1]))
    assert result.results[0].by_seat == pytest.approx([np.mean(seat) for seat in by_seat])


def test_a_steady_rate_has_no_variance_however_long_the_matches():
    hands = np.array([1, 5, 9])
    np.testing.assert_allclose(per_hand(2.0 * hands[:, None], hands), 2)


@pytest.mark.parametrize(
    ("game", "agents", "settings", "cause"),
    [
        ("israeli_poker", ["random"] * 3, {}, "has 2 seats"),
        (game_spec("cow_poke", num_players=4), ["random"] * 3, {}, "has 4 seats"),
        ("cow_poke", ["random"], {}, "2 to 6 agents"),
        ("cow_poke", ["random"] * 2, {"deals": 10**9}, "10,000,000"),
        ("cow_poke", ["random"] * 2, {"precision": float("nan")}, "above 0"),
        ("israeli_poker", ["random"] * 2, {"control_variate": True}, "no control variate"),
    ],
)
def test_impossible_matches_are_refused(game, agents, settings, cause):
    with pytest.raises(ValueError, match=cause):
        evaluate(game, agents, **settings)
