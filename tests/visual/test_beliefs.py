import json
from functools import partial

import numpy as np
import pytest
from visual.kit import client_of, random_episode, run, site

from pokerzoo.beliefs import Beliefs
from pokerzoo.envs import Start, game_spec
from pokerzoo.envs.cow_poke.display.facts import hole_cards, up_cards
from pokerzoo.envs.cow_poke.rules.state import CALL, FOLD, RAISE
from pokerzoo.envs.drawing import View
from pokerzoo.envs.engine.position import Position
from pokerzoo.envs.israeli_poker.display.facts import columns_of
from pokerzoo.envs.poker import hand_value
from pokerzoo.envs.poker.cards import deck_text, parse_deck
from pokerzoo.training.arena import RecordIndex, evaluate
from pokerzoo.training.ranges import ranges
from pokerzoo.web import replays
from pokerzoo.web.live import table_app

HONEST = "visual.test_beliefs:honest"


def honest(spec, seed):
    """Bets and calls with a pair in the hole. Without one it checks, and folds to a bet."""

    def policy(observations, masks):
        hole = spec.layout.decode(observations)["hole_cards"][:, 0]
        paired = (hole[:, 0] - 1) // 4 == (hole[:, 1] - 1) // 4
        wishes = [(RAISE, CALL) if pair else (FOLD, CALL) for pair in paired]
        return [
            next((move for move in wish if mask[move]), mask.argmax())
            for wish, mask in zip(wishes, masks, strict=True)
        ]

    return policy


def beliefs(position, agents, seat):
    return Beliefs.of(View.of(position, seat), ranges(position, agents, seat))


def test_a_bet_changes_the_kinds_of_hand_and_the_chance_of_being_ahead():
    position = Position(game_spec("cow_poke"), 0, deck="Ks ? Kh ?", dealer=1)
    before = beliefs(position, ["caller", HONEST], 0)
    assert dict(before.guesses[0].kinds)["pair"] == pytest.approx(73 / 1225)
    assert before.guesses[0].holdings == []
    assert before.ahead == pytest.approx(1 - 7 / 1225)
    position.step(RAISE)
    after = beliefs(position, ["caller", HONEST], 0)
    assert after.guesses[0].kinds == [("pair", pytest.approx(1))]
    assert after.guesses[0].holdings[0] == ("A♠ A♥", pytest.approx(1 / 73))
    assert after.ahead == pytest.approx(66 / 73)
    assert after.summary() == "Chance that player_0 is ahead now: 90%"


def test_the_chance_of_leading_several_rivals_is_that_of_whole_deals():
    position = Position(game_spec("cow_poke", num_players=3), 0, "Qs ? ? 9h", dealer=2)
    twins = [position.redeal(0, seed).table for seed in range(2000)]
    values = np.array([[hand_value(hole_cards(twin, s)) for s in range(3)] for twin in twins])
    expected = (values[:, 0] > values[:, 1:].max(axis=1)).mean()
    assert beliefs(position, ["random"] * 3, 0).ahead == pytest.approx(expected, abs=0.04)
    position.step(RAISE)
    position.step(FOLD)
    assert beliefs(position, ["random"] * 3, 0).summary() == "player_0 is out of this hand."
    assert [guess.title for guess in beliefs(position, ["random"] * 3, 1).guesses] == ["player_2"]


def test_captured_cards_count():
    position = Position(game_spec("cow_poke_late"), 1)
    twins = [position.redeal(0, seed).table for seed in range(2000)]
    values = [[hand_value(hole_cards(t, s) + up_cards(t, s)) for s in range(2)] for t in twins]
    expected = np.mean([own > theirs for own, theirs in values])
    assert beliefs(position, ["random"] * 2, 0).ahead == pytest.approx(expected, abs=0.04)


def test_israeli_poker_has_a_guess_for_each_column_with_a_card_face_down():
    positions = random_episode("israeli_poker", seed=3)
    assert beliefs(positions[20], ["random"] * 2, 0).guesses == []
    position = positions[34]
    own, theirs = (columns_of(position.table, seat) for seat in range(2))
    columns = [column for column, places in enumerate(theirs) if len(places) == 5]
    decks = [position.redeal(0, seed).table.deck for seed in range(1000)]
    guesses = beliefs(position, ["random"] * 2, 0).guesses
    assert [guess.title for guess in guesses] == [f"player_1, column {each}" for each in columns]
    for guess, column in zip(guesses, columns, strict=True):
        leads = [
            hand_value(d[own[column]], "2") > hand_value(d[theirs[column]], "2") for d in decks
        ]
        assert guess.ahead == pytest.approx(np.mean(leads), abs=0.05)


@pytest.mark.parametrize(
    ("game", "options", "step"),
    [
        ("cow_poke", {"max_quiet_sows": 0}, 9),
        ("cow_poke", {"max_quiet_sows": 0, "num_players": 3}, 4),
        ("cow_poke_late", {}, 2),
        ("israeli_poker", {}, 35),
    ],
)
def test_the_study_pages_ranges_do_not_depend_on_unseen_cards(tmp_path, game, options, step):
    """The two files have the same hand, but for the cards that seat 0 has not seen by then."""
    path, twin = tmp_path / "hands", tmp_path / "twin"
    evaluate(
        game,
        ["random" if game == "israeli_poker" else "caller"] * 2,
        deals=2,
        options=options,
        record=path,
    )
    record = json.loads(path.read_text().splitlines()[0]) | {"ids": None}
    record["agents"] = ["greedy"] * len(record["agents"])
    hand, given = record["hands"][0], len((game_spec(game).start or Start()).actions)
    position = RecordIndex(path).positions(0)[given + step]
    path.write_text(json.dumps(record))
    deck = position.redeal(0, seed=1).table.deck
    assert (deck != parse_deck(hand["deck"])).any()
    hand.update(deck=deck_text(deck), rewards=rewards_with(position, deck, hand))
    twin.write_text(json.dumps(record))
    first, second = (site(each)(f"hands/1/{step}/ranges?view=seat:0") for each in (path, twin))
    assert first["rivals"][0]["kinds"]
    assert first == second
    assert first != site(path)(f"hands/1/{step}/ranges?view=seat:1")


def rewards_with(position, deck, hand):
    start = Start(deck, hand["dealer"], hand["actions"][:-1], hand["draws"])
    return [*map(int, Position(position.game_spec.replace(start=start)).step(hand["actions"][-1]))]


def test_the_coachs_ranges_follow_the_rivals_moves_and_not_its_cards():
    def answers(deck):
        spec = game_spec("cow_poke", start={"deck": deck, "origin": {}})
        client = client_of(table_app([HONEST], specs=[spec]))
        wish = {"game": "cow_poke", "lineup": [None, HONEST], "coach": "caller"}
        table = f"/api/tables/{client.post('/api/tables', json=wish).json()['id']}"
        before = client.get(f"{table}/ranges").json()
        client.post(f"{table}/moves", json={"turn": 0})
        return before, client.get(f"{table}/ranges").json()

    before, after = answers("Ks As Kh Ah")
    assert (before, after) == answers("Ks 2s Kh 2h")
    assert before["rivals"][0]["kinds"] == [["high card", "94%"], ["pair", "6.0%"]]
    assert after["rivals"][0]["kinds"] == [["pair", "100%"]]
    assert after["summary"] == "Chance that you are ahead now: 90%"


def test_a_hint_in_the_terminal_has_the_ranges():
    start = json.dumps({"deck": "Ks As Kh Ah", "origin": {}})
    output = run(
        "play", "cow_poke", HONEST, "--coach", "caller", "--option", f"start={start}", typed="?"
    )
    assert "ahead now: 90%" in output
    assert ": pair 100%\n    likeliest: A♠ A♥ 1.4%" in output


def test_dealt_anew_gives_a_move_the_value_that_the_study_page_gives_it(tmp_path, monkeypatch):
    """At the last call, seat 0 beats most holdings but few of those with which its rival bets."""
    path = tmp_path / "hands"
    evaluate("cow_poke_late", ["caller", HONEST], deals=100, record=path)
    monkeypatch.setattr(replays, "OpenTables", partial(replays.OpenTables, seed=1))
    index = RecordIndex(path)

    def call_against_even_deals(position):
        return np.mean([position.redeal(0, seed).step(CALL)[0] for seed in range(100)])

    lasts = {
        hand + 1: index.positions(hand)[-2]
        for hand in np.flatnonzero(index.rewards[:, 0] < -1).tolist()
    }
    calls = {hand: last for hand, last in lasts.items() if last.player == 0 and last.is_legal(FOLD)}
    ask = site(path, extra_agents=[HONEST], planner="plan:agent=caller,samples=1000")
    for hand, position in calls.items():
        place = f"hands/{hand}/{position.table.moves - 10}"
        worth = {move["action"]: move["reward"] for move in ask(f"{place}/worth")["moves"]}
        if worth[CALL] + 0.5 < worth[FOLD] < call_against_even_deals(position) - 2:
            break
    else:
        pytest.fail("no hand tells the two ways of dealing apart")

    table, rewards = f"tables/{ask(f'{place}/table', {'seat': 0, 'public': True})['id']}", []
    for turn in range(0, 120, 2):
        total = ask(f"{table}/moves", {"turn": turn, "action": CALL})["scores"][0][1]
        rewards.append(total - sum(rewards))
        ask(f"{table}/moves", {"turn": turn + 1})
    error = np.std(rewards) / np.sqrt(len(rewards))
    assert np.mean(rewards) < worth[FOLD]
    assert np.mean(rewards) == pytest.approx(worth[CALL], abs=3 * error + 0.1)
    again = {move["action"]: move["reward"] for move in ask(f"{table}/hands/1/0/worth")["moves"]}
    assert again == pytest.approx(worth)
