import json
import socket

import pytest
from visual.kit import GAMES, cards_named, cards_seen, client_of

from pokerzoo.envs import game_spec
from pokerzoo.envs.cow_poke.rules.state import CALL, FOLD
from pokerzoo.envs.engine.position import Position
from pokerzoo.envs.poker import parse_cards
from pokerzoo.web import live, open_tables
from pokerzoo.web.offers import Offers
from pokerzoo.web.server import listening

SEED = 7


@pytest.fixture
def client():
    with client_of(live.table_app(seed=SEED)) as client:
        yield client


def ask_for_table(client, game="cow_poke", lineup=(None, "maniac"), **options):
    wish = {"game": game, "lineup": lineup, "options": options, "coach": "random"}
    return client.post("/api/tables", json=wish)


def open_table(client, *arguments, **options):
    return f"/api/tables/{ask_for_table(client, *arguments, **options).json()['id']}"


def move(client, table, action=None):
    turn = client.get(table).json()["turn"]
    return client.post(f"{table}/moves", json={"turn": turn, "action": action})


@pytest.mark.parametrize(
    ("game", "options"),
    [("cow_poke", {"num_players": 3, "max_quiet_sows": 2}), ("israeli_poker", {"hidden_row": 4})],
)
def test_no_response_holds_a_hidden_card(client, monkeypatch, game, options):
    spec = game_spec(game, **options)
    table = open_table(client, game, [None] + ["greedy"] * (spec.num_players - 1), **options)
    stepped, step = [Position(spec, SEED)], Position.step
    monkeypatch.setattr(Position, "step", lambda self, a: stepped.append(self) or step(self, a))
    responses = [client.get(table)]
    while True:
        state = responses[0].json()
        if state["choices"]:
            responses += [client.get(f"{table}/advice"), client.get(f"{table}?tall=true")]
        sent = json.dumps([response.json() for response in responses], ensure_ascii=False)
        assert cards_named(sent) == cards_seen(stepped[-1], 0)
        if state["is_over"]:
            break
        actions = [choice["action"] for choice in state["choices"] if choice["action"] != FOLD]
        wish = {"turn": state["turn"], "action": actions[0] if actions else None}
        responses = [client.post(f"{table}/moves", json=wish)]
    assert len(stepped) > 15


def test_the_coach_gives_probabilities_and_a_value():
    client = client_of(live.table_app(["visual.kit:Hopeful"]))
    wish = {"game": "israeli_poker", "lineup": [None, "random"], "coach": "visual.kit:Hopeful"}
    table = client.post("/api/tables", json=wish).json()["id"]
    advice = client.get(f"/api/tables/{table}/advice").json()
    assert [move["probability"] for move in advice["moves"]] == [0.2] * 5
    assert advice["value"] == 1.5


@pytest.mark.parametrize("lineup", [[None, "random"], ["visual.kit:Counting", "random"]])
def test_an_agent_with_memory_meets_each_turn_once_however_often_it_is_asked(lineup):
    client = client_of(live.table_app(["visual.kit:Counting"]))
    wish = {"game": "israeli_poker", "lineup": lineup, "coach": "visual.kit:Counting"}
    table = f"/api/tables/{client.post('/api/tables', json=wish).json()['id']}"
    for turn in range(4):
        for _ in range(turn % 2 * 2):
            assert client.get(f"{table}/advice").json()["value"] == turn
        move(client, table, turn if lineup[0] is None else None)
        move(client, table)


@pytest.mark.parametrize("watching", [False, True])
def test_a_mixtures_odds_are_not_those_of_one_member(watching):
    mixture = "mixture:caller=1,maniac=1"
    client = client_of(live.table_app([mixture]))
    wish = {"game": "cow_poke", "lineup": ["caller", mixture if watching else None]}
    table = client.post("/api/tables", json=wish | {"coach": mixture}).json()["id"]
    advice = client.get(f"/api/tables/{table}/advice").json()
    assert [move["probability"] for move in advice["moves"]] == [0.5, 0.5]


def test_the_race_is_offered_as_a_game_of_its_own():
    def offered(*specs):
        games = client_of(live.table_app(specs=specs)).get("/api/start").json()["games"]
        return [(game["title"], game["options"].get("lone_sower")) for game in games]

    assert offered()[:2] == [("Cow Poke", "free"), ("Cow Poke race", "clock")]
    assert [title for title, _ in offered()[2:5]] == [
        f"Cow Poke {each}" for each in ("late", "middle", "blitz")
    ]
    assert offered(game_spec("cow_poke_race", ante=2)) == [("Cow Poke race", "clock")]


def test_an_option_that_ends_a_named_game_does_not_hide_the_game_that_is_left():
    specs = [game_spec(name, max_bets=3) for name in ("cow_poke_race", "cow_poke_late")]
    (game,) = client_of(live.table_app(specs=specs)).get("/api/start").json()["games"]
    assert (game["name"], game["has_start"]) == ("cow_poke_race", False)


def test_a_start_from_the_command_line_stays_on_the_server():
    spec = game_spec("cow_poke", start={"deck": "As Kd Ah Kc", "actions": [12]})
    client = client_of(live.table_app(specs=[spec]))
    table = open_table(client)
    for _ in range(2):
        state = client.get(table)
        assert state.json()["status"] == "Your turn to answer a bet of 2"
        assert cards_named(state.text) == set(parse_cards("As Ah"))
        assert "Kd" not in state.text + client.get("/api/start").text
        move(client, table, FOLD)
        move(client, table)


def test_skipping_stops_at_the_persons_turn(client):
    table = open_table(client, lineup=["caller", "caller", None, "caller"], num_players=4)
    state = client.post(f"{table}/moves", json={"turn": 0, "skip": True}).json()
    assert (state["turn"], state["waits_for"]) == (3, "person")


def test_nobody_is_advised_or_moved_out_of_turn(client):
    table = open_table(client)
    assert client.get(f"{table}/advice").json()["detail"] == "the coach advises only on your turn"
    assert move(client, table, CALL).json()["detail"] == "it is not your turn"
    move(client, table)
    assert move(client, table).json()["detail"] == "it is your turn: choose a move"


@pytest.mark.parametrize("action", [3, -1, 10**30, "11", True, 11.5])
def test_a_bad_move_changes_nothing(client, action):
    table = open_table(client)
    before = move(client, table).json()
    refusal = move(client, table, action)
    assert refusal.status_code == 400
    assert "action" in refusal.json()["detail"]
    assert client.get(table).json() == before


def test_a_double_click_moves_once(client):
    table = open_table(client, lineup=["maniac", "maniac"])
    replies = [client.post(f"{table}/moves", json={"turn": 0}) for _ in range(2)]
    assert [reply.status_code for reply in replies] == [200, 409]


@pytest.mark.parametrize("hands", [1, 2])
def test_the_table_waits_at_the_end_of_a_hand_and_passes_the_deal(client, hands):
    table, dealers = open_table(client, hands=hands), []
    for _ in range(2):
        state = client.get(table).json()
        dealers.append(state["log"][-1]["text"])
        while not state["is_over"]:
            actions = [choice["action"] for choice in state["choices"]]
            state = move(client, table, actions[0] if actions else None).json()
        assert state["waits_for"] == "deal"
        assert state["status"] == "maniac wins the pot of 2 (you folded)"
        move(client, table)
    assert sorted(dealers) == ["You deal", "maniac deals"]
    assert state["scores"] == [["You", -2], ["maniac", 2]]
    assert state["match_is_over"] == (hands == 2)
    assert client.get(table).json()["scores"][1] == ["maniac", 0 if hands == 2 else 2]


@pytest.mark.parametrize(
    ("wish", "cause"),
    [
        ({"lineup": [None, "json:loads"]}, "unknown agent 'json:loads'"),
        ({"lineup": [None, "."]}, "unknown agent '.'"),
        ({"lineup": [None, "search:samples=1000000"]}, "unknown agent"),
        ({"coach": "json:loads"}, "unknown agent 'json:loads'"),
        ({"lineup": [None, None]}, "only one seat"),
        ({"lineup": [None]}, "2 seats, not 1"),
        ({"game": "cowpoke"}, "did you mean 'cow_poke'"),
        ({"options": {"num_players": 7}}, "num_players must be"),
        ({"options": []}, "options"),
        ({"options": {"start": "start.json"}}, "start as an object"),
    ],
)
def test_a_bad_table_is_refused_with_the_cause(client, wish, cause):
    good = {"game": "cow_poke", "lineup": [None, "random"], "coach": "random"}
    refusal = client.post("/api/tables", json=good | wish)
    assert refusal.status_code == 400
    assert cause in refusal.json()["detail"]


def test_agents_from_the_command_line_are_offered_for_the_games_they_play():
    offers = Offers(["caller-v0"])
    assert ["caller-v0" in offers.names(game_spec(game)) for game in GAMES] == [True, False]
    with pytest.raises(ValueError, match="did you mean 'greedy'"):
        Offers(["gredy"])


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"origin": "http://127.0.0.1:8765"}, 200),
        ({"host": "localhost:8765", "origin": "http://localhost:8765"}, 200),
        ({"host": "elsewhere.invalid:8765"}, 400),
        ({"origin": "http://elsewhere.invalid"}, 403),
        ({"origin": "http://127.0.0.1:9999"}, 403),
        ({"origin": "null"}, 403),
    ],
)
def test_host_and_origin_are_checked(client, headers, status):
    assert client.get("/api/start", headers=headers).status_code == status


def test_a_huge_request_is_refused(client):
    assert ask_for_table(client, limit="x" * 20_000).status_code == 413


def test_the_table_left_alone_for_longest_closes(client, monkeypatch):
    monkeypatch.setattr(open_tables, "MAX_OPEN_TABLES", 2)
    first, second = open_table(client), open_table(client)
    client.get(first)
    third = open_table(client)
    assert [client.get(table).status_code for table in (first, second, third)] == [200, 404, 200]


def test_it_listens_on_loopback_and_explains_a_busy_port():
    with listening(0) as taken:
        host, port = taken.getsockname()
        assert (taken.family, host) == (socket.AF_INET, "127.0.0.1")
        with pytest.raises(OSError, match=f"cannot listen on port {port}.*--port"):
            listening(port)
