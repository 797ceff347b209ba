"""The option `start`, and decks that name only some cards."""

import json
import pickle
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from env_kit.cards import deck_of
from env_kit.random_play import random_actions, random_steps

from pokerzoo.envs import Position, Start, cow_poke_v0, game_spec, israeli_poker_v0
from pokerzoo.envs.engine.table_batch import TableBatch

FOLD, CALL, RAISE = 10, 11, 12
ACES = {"deck": "As ? Ah ?", "actions": [RAISE]}
ON_THE_CLOCK = {"actions": [CALL, CALL, 2, 1, 9, CALL, CALL], "draws": [1]}
BOARDS = [
    ["7c 7d 2c 9s ?", "6s 6h 9c Ac", "As 7h Kh Ks ?", "2h Kd 9h 3s", "Qh 4h 8h 3h"],
    ["2s Qd Td 4d", "8c 6d Th Tc", "Ah Ad 5d 5c", "8d Jd 9d Ts ?", "Kc Qc 3c 6c"],
]


def positions(module, options, seed):
    position, random = module.position(seed, **options), np.random.default_rng(seed)
    while not position.done:
        yield position
        position.step(random_actions(position.observe(position.player)["action_mask"], random))


def test_a_start_made_from_any_position_gives_that_position_back(variant):
    for position in list(map(Position.copy, positions(*variant, seed=3)))[::3]:
        twin = Position(position.as_spec(), seed=0)
        with twin.scripted_draw(position.table.drawn):
            twin.restart()
        decode = position.game_spec.layout.decode
        np.testing.assert_equal(
            *({**decode(each.state()), "hands_left": 0} for each in (twin, position))
        )
        for seat in range(position.game_spec.num_players):
            assert np.array_equal(twin.history_tokens(seat), position.history_tokens(seat))
        assert twin.legal_actions() == position.legal_actions()


def test_a_public_start_names_the_cards_that_all_seats_have_seen(module):
    for position in positions(module, {}, seed=1):
        seen = [
            {entry for entry in position.history(seat) if entry[0] == "card"} for seat in (0, 1)
        ]
        cards = position.as_start(public=True).deck.split()
        named = {("card", place, card) for place, card in enumerate(cards) if card != "?"}
        assert named == seen[0] & seen[1]
    assert named
    with pytest.raises(ValueError, match="the episode is over"):
        position.as_start()


def test_every_episode_of_a_batch_begins_at_the_start_with_the_other_cards_shuffled():
    batch, rivals = cow_poke_v0.batch_env(4900, seed=0, start=ACES, features=False), Counter()
    step = batch.reset()
    for _ in range(4):
        blocks = cow_poke_v0.decode(step.observation)
        assert (blocks["hole_cards"][:, 0] == [52, 51]).all()
        assert (step.player == 0).all()
        assert (blocks["committed"][:, :2] == [1, 3]).all()
        decks = cow_poke_v0.decode(batch.state())["deck"]
        assert (np.sort(decks) == np.arange(1, 53)).all()
        rivals.update(decks[:, 1].tolist())
        step = batch.step(np.full(4900, FOLD))
        assert step.done.all()
        assert (step.rewards == [-1, 1]).all()
    assert len(rivals) == 50
    assert all(abs(count - 392) < 80 for count in rivals.values())


def test_an_empty_start_changes_nothing(module):
    plain, started = (module.batch_env(8, seed=0, start=start) for start in (None, {}))
    for steps in zip(random_steps(plain, 60), random_steps(started, 60), strict=True):
        assert all(map(np.array_equal, *steps))
    assert "start" not in plain.game_spec.option_values()


def test_a_pick_that_is_due_after_the_last_move_is_left_to_chance():
    batch = cow_poke_v0.batch_env(400, seed=0, start=ON_THE_CLOCK, max_quiet_sows=0)
    step = batch.reset()
    assert 160 < step.player.sum() < 240
    captors = cow_poke_v0.decode(batch.state())["up_cards"][:, :2, 0] > 0
    assert (captors == [False, True]).all()


def test_tables_of_one_batch_may_have_different_starts():
    spec = game_spec("cow_poke", start=ACES)
    tables = TableBatch(spec, 6)
    tables.configure(slice(1, None, 3), spec.replace(start=None))
    tables.configure(slice(2, None, 3), spec.replace(start={"actions": [CALL, RAISE]}))
    tables.restart(tables.rows)
    assert tables.array["moves"].tolist() == [1, 0, 2] * 2


def test_a_redeal_leaves_named_cards_in_place():
    position = cow_poke_v0.position(0, start=ACES)
    decks = [deck_of(position.redeal(1, seed).state()) for seed in range(12)]
    assert {at for at in range(52) if len({deck[at] for deck in decks}) == 1} == {0, 1, 2, 3}
    assert position.as_start(public=True) == position.game_spec.start


def test_short_decks_and_question_marks_leave_the_other_cards_to_the_seed(module):
    env, batch = module.env(), module.batch_env(2)
    batch.reset(seeds=[1, 2], decks=["? As", ["?", 51, "?"]])
    decks = [deck_of(state) for state in batch.state()]
    env.reset(seed=1, options={"deck": "?, as"})
    assert deck_of(env.state()) == decks[0] != decks[1]
    assert all(deck[1] == "As" and len(set(deck)) == 52 for deck in decks)


def test_under_a_start_a_deck_fills_only_the_open_places():
    env = cow_poke_v0.env(start=ACES)
    env.reset(options={"deck": "? Kd Ah Kc", "dealer": 1})
    assert deck_of(env.state())[:4] == ["As", "Kd", "Ah", "Kc"]
    for options, message in [
        ({"deck": "Kd"}, "Kd at place 0, but the start names As there"),
        ({"deck": "? Ah"}, "Ah at place 1, but the start names it elsewhere"),
        ({"dealer": 0}, "dealer must be the start's"),
    ]:
        with pytest.raises(ValueError, match=message):
            env.reset(options=options)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_every_form_of_a_start_gives_one_spec_that_holds_its_contents(tmp_path, encoding):
    spec, files = game_spec("cow_poke", start=ACES), [tmp_path / "a.json", tmp_path / "a.TOML"]
    files[0].write_bytes(json.dumps(ACES).encode(encoding))
    files[1].write_bytes('deck = "A♠ ? ah"\r\nactions = [12]\r\n'.encode(encoding))
    for form in (*files, str(files[0]), json.dumps(ACES), Start(["As", "?", 50], 1, [RAISE])):
        assert game_spec("cow_poke", start=form) == spec
    stored = json.loads(json.dumps(spec.option_values()))
    assert game_spec("cow_poke", **stored) == spec == pickle.loads(pickle.dumps(spec))


@pytest.mark.parametrize(
    ("start", "message"),
    [
        ({"deck": "As ? as"}, "these repeat: As"),
        ({"deck": "As 1x"}, "'1x' is not a card"),
        ({"dealer": 2}, "dealer must be a whole number from 0 to 1"),
        ({"actions": [CALL, FOLD]}, "move 2: action 10 (fold) is illegal for player_0"),
        ({"actions": [40]}, "move 1: action 40 is illegal"),
        ({"actions": [CALL, "call"]}, "move 2 must be a whole number"),
        ({"actions": CALL}, "actions must be a list"),
        ({"actions": [RAISE, FOLD]}, "move 2 (fold) ends the hand"),
        ({**ON_THE_CLOCK, "draws": []}, "before move 3 chance picks one of the seats [0, 1]"),
        ({**ON_THE_CLOCK, "draws": [3]}, "before move 3 chance picks"),
        ({**ON_THE_CLOCK, "draws": [1, 0]}, "draw 2 is left over"),
        ({"action": []}, "did you mean 'actions'?"),
        ({"boards": BOARDS}, "unknown field 'boards'"),
        ("missing.json", "missing.json: No such file"),
        ("As Ah", "not the name of a .json or .toml file"),
        ("{deck", "the text cannot be read"),
        ([CALL], "give its fields"),
        ({"format": 3}, "format 3, but this pokerzoo reads 2: upgrade it"),
        ({"game": "israeli_poker_v0"}, "a hand of 'israeli_poker_v0', not of cow_poke_v0"),
        ({"options": {"stak": 9}}, "did you mean 'stack'?"),
        ({"options": [9]}, "options must map names to values"),
        ({"deck": "Ks", "origin": {"deck": "As"}}, "must begin as its origin's do"),
        ({"origin": "start.json"}, "origin must be the fields of a start"),
        ({**ON_THE_CLOCK, "to_move": 0}, "only a start with an origin"),
        ({"origin": {}, "to_move": 0}, "seat 0 cannot be to_move"),
    ],
)
def test_a_bad_start_is_refused_with_the_card_or_the_move(start, message):
    with pytest.raises(ValueError, match=r"^start: ") as refusal:
        game_spec("cow_poke", start=start, max_quiet_sows=0)
    assert message in str(refusal.value)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_any_line_ending_is_read_and_an_empty_file_is_refused(tmp_path, ending):
    file = tmp_path / "start.toml"
    file.write_bytes(f'deck = "As ? Ah ?" # aces{ending}actions = [12]{ending}'.encode())
    assert game_spec("cow_poke", start=file) == game_spec("cow_poke", start=ACES)
    for name, text in ("a.toml", ""), ("a.toml", "# aces"), ("a.json", ""), ("a.json", "{}"):
        (tmp_path / name).write_bytes(f"{text}{ending}".encode())
        with pytest.raises(ValueError, match=f"{name} is empty"):
            game_spec("cow_poke", start=tmp_path / name)


def test_a_start_brings_its_options_and_refuses_others():
    options = {"num_players": 3, "stack": [9, 9, 9], "limit": "pot", "ante": 1}
    start = json.dumps(Start(**ACES, game="cow_poke_v0", options=options).values())
    spec = game_spec("cow_poke", start=ACES, **options)
    assert game_spec("cow_poke", start=start) == game_spec("cow_poke").replace(start=start) == spec
    assert game_spec("cow_poke", start=start, stack=9, limit="POT") == spec
    assert game_spec("cow_poke", start=start).option_values() == spec.option_values()
    for name, value in {"stack": 200, "ante": 2, "num_players": 2}.items():
        for make in partial(game_spec, "cow_poke"), game_spec("cow_poke").replace:
            with pytest.raises(ValueError, match=f"saved with {name}=.* so {name}={value} would"):
                make(start=start, **{name: value})
    with pytest.raises(ValueError, match="saved with ante=1"):
        pickle.loads(pickle.dumps(game_spec("cow_poke", start=start))).replace(ante=2)


def test_a_start_that_the_last_release_saved_still_opens():
    file = Path(__file__).parents[1] / "starts" / "saved_in_format_1.json"
    spec = game_spec("cow_poke", start=file, ante=3)
    assert spec.option_values()["start"] == json.loads(file.read_text())
    assert spec.for_agents() == spec


def test_agents_are_told_only_of_a_starts_origin():
    played = {"deck": "As Kd Ah Kc", "dealer": 1, "actions": [RAISE, RAISE]}
    for origin in {}, ACES:
        spec = game_spec("cow_poke", start={**played, "origin": origin}, ante=2)
        assert deck_of(Position(spec).state())[:4] == played["deck"].split()
        assert spec.for_agents() == game_spec("cow_poke", start=origin or None, ante=2)
        assert game_spec("cow_poke", **json.loads(json.dumps(spec.option_values()))) == spec


@pytest.mark.parametrize("seat", [0, 1])
def test_a_played_hand_keeps_the_clocks_last_pick(seat):
    start = {**ON_THE_CLOCK, "origin": {}, "to_move": seat}
    batch = cow_poke_v0.batch_env(50, seed=0, start=start, max_quiet_sows=0)
    assert (batch.reset().player == seat).all()


def test_a_start_needs_a_one_hand_episode():
    with pytest.raises(ValueError, match="start: it needs hands=1, not 2"):
        game_spec("cow_poke", start=ACES, hands=2)


@pytest.mark.parametrize("dealer", [0, 1])
def test_two_boards_are_laid_out_as_written(dealer):
    boards = BOARDS if dealer else BOARDS[::-1]
    start = {"boards": boards, "dealer": dealer, "card": "Qs"}
    position = israeli_poker_v0.position(0, start=start)
    assert (position.player, position.legal_actions()) == (dealer, [0, 1, 2, 4])
    blocks = israeli_poker_v0.decode(position.state())
    names = ["", *deck_of(np.arange(1, 53) / 64)]
    assert names[int(blocks["card"])] == "Qs"
    for board, codes in zip(boards, blocks["board"].astype(int), strict=True):
        for column, cards in enumerate(board):
            laid = [names[code] for code in codes[column::5] if code]
            assert all(card in ("?", at) for card, at in zip(cards.split(), laid, strict=True))


@pytest.mark.parametrize(
    ("boards", "message"),
    [
        (BOARDS[:1], "a list of two"),
        ([BOARDS[0], BOARDS[1][:4]], "player_1's board must be a list of five columns"),
        ([BOARDS[0], [*BOARDS[1][:4], "Kc Qc 3c"]], "a row is finished before the next begins"),
        (BOARDS[::-1], "player_0 moves first, so cannot have 21 cards"),
        ([BOARDS[0], [*BOARDS[1][:4], "Kc Qc 3c 7c"]], "these repeat: 7c"),
    ],
)
def test_impossible_boards_are_refused(boards, message):
    with pytest.raises(ValueError, match=message):
        game_spec("israeli_poker", start={"boards": boards})


def test_a_positions_start_is_the_same_position_under_no_other_options():
    position = cow_poke_v0.position(seed=0, hands=3, num_players=3, ante=4, limit="pot")
    for action in RAISE, 10, 10, RAISE:
        position.step(action)
    saved = json.dumps(position.as_start().values())
    again = cow_poke_v0.position(start=saved)
    assert again.table.stack.tolist() == position.table.stack.tolist()
    assert (again.player, again.legal_actions()) == (position.player, position.legal_actions())
    with pytest.raises(ValueError, match="saved with stack="):
        cow_poke_v0.position(start=saved, stack=200)


def test_a_played_hands_hidden_cards_are_redealt_and_stay_out_of_public_starts():
    position = cow_poke_v0.position(seed=0, start={"deck": "As Kd Ah Kc", "origin": {}})
    assert position.as_start(public=True).deck.startswith("? ? ? ?")
    assert deck_of(position.redeal(0, seed=1).state())[:4] != ["As", "Kd", "Ah", "Kc"]


@pytest.mark.parametrize("earlier", [None, {"deck": "? ? As"}, {"deck": "Ks ? As", "origin": {}}])
def test_a_saved_position_tells_agents_only_what_they_were_told_before(module, earlier):
    position = module.position(1, start=earlier)
    position.step(position.legal_actions()[0])
    spec = position.as_spec()
    assert "?" not in spec.start.deck
    assert spec.for_agents() == position.game_spec.for_agents()
    redealt = (Position(spec, 0).redeal(0, seed).state().tobytes() for seed in range(2))
    assert len(set(redealt)) == 2
