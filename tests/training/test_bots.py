import pytest

from pokerzoo.training.arena import evaluate

BIG_BETS = {"num_players": 3, "limit": "no_limit", "stack": [9, 60, 200]}


@pytest.mark.parametrize(
    ("game", "winner", "loser", "options"),
    [
        ("israeli_poker", "greedy", "random", {}),
        ("israeli_poker", "search", "greedy", {}),
        ("israeli_poker", "search:samples=60", "random", {"wild_ranks": "2JK", "hidden_row": 4}),
        ("cow_poke", "greedy", "random", {}),
        ("cow_poke", "search", "greedy", {}),
        ("cow_poke", "search:samples=60", "greedy", {"num_players": 6, "limit": "pot"}),
        ("cow_poke", "search:samples=60", "greedy", BIG_BETS),
        ("cow_poke", "search:samples=60", "random", {"max_quiet_sows": 0, "sow_from": "bottom"}),
    ],
)
def test_the_stronger_bot_clearly_wins(game, winner, loser, options):
    assert evaluate(game, [winner, loser], deals=100, options=options).results[0].ci95[0] > 0


def test_caller_always_calls_and_maniac_always_raises():
    caller, maniac = evaluate("cow_poke", ["caller", "maniac"], deals=50, style=True).results
    assert caller.style["folds to a bet"] == caller.style["raises when it may"] == 0
    assert maniac.style["raises when it may"] == maniac.style["reaches showdown"] == 1


@pytest.mark.parametrize(
    ("game", "bot", "total"),
    [
        ("israeli_poker", "greedy-v0", 1393),
        ("israeli_poker", "search-v0:samples=30", 1762),
        ("cow_poke", "greedy-v0", 1432),
        ("cow_poke", "caller-v0", 556),
        ("cow_poke", "maniac-v0", 2552),
        ("cow_poke", "search-v0:samples=30", 2310),
    ],
)
def test_a_released_version_of_a_bot_never_changes(game, bot, total):
    result = evaluate(game, [bot, "random-v0"], deals=200, seed=5)
    assert round(result.results[0].mean * result.hands) == total
