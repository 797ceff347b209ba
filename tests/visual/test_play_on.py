import json
import shlex
import sys

import pytest
from visual.kit import cards_named, cards_seen, client_of, run, site

from pokerzoo.envs import game_spec
from pokerzoo.envs.engine.position import Position
from pokerzoo.envs.engine.table import NOBODY
from pokerzoo.training.agents import load_agent
from pokerzoo.training.arena import RecordIndex, evaluate
from pokerzoo.training.solving import Endgame
from pokerzoo.web.live import table_app

PLANNER = "plan:agent=caller,samples=50"


@pytest.fixture(scope="module")
def matches(tmp_path_factory):
    path = tmp_path_factory.mktemp("records") / "matches.jsonl"
    options = {"hands": 3, "max_quiet_sows": 0, "ante": 3}
    evaluate("cow_poke", ["greedy", "caller", "maniac"], deals=2, options=options, record=path)
    return path


def saved(ask, hand, step, seat, public=False):
    return ask(f"hands/{hand}/{step}/start?seat={seat}&public={public}")


def test_a_saved_start_is_the_same_position_and_its_command_gives_the_same_seat(
    matches, tmp_path, monkeypatch
):
    ask, index = site(matches), RecordIndex(matches)
    monkeypatch.chdir(tmp_path)
    firsts = {each.player: step for step, each in reversed([*enumerate(index.positions(2)[:-1])])}
    assert len(firsts) == 3
    for seat, step in firsts.items():
        position, answer = index.positions(2)[step], saved(ask, 3, step, seat)
        (tmp_path / answer["file"]).write_text(json.dumps(answer["start"]))
        again = Position(game_spec("cow_poke", start=answer["file"]))
        assert again.table.stack.tolist() == position.table.stack.tolist()
        assert again.history(seat) == position.history(seat)
        output = run(*shlex.split(answer["command"])[1:])
        assert "Your turn" in output
        assert cards_named(output) == cards_seen(position, seat)
        names = [
            line[2:].split()[0].removesuffix("-v0") for line in output.split("\n") if " [" in line
        ]
        assert names == [
            "You" if at == seat else name for at, name in enumerate(index.locate(2)[0].agents)
        ]


def test_the_command_for_watching_seats_the_agents_of_the_hand(record_file, tmp_path, monkeypatch):
    record, agents = (
        json.loads(record_file.read_text().splitlines()[0]),
        ["random", "visual.kit:Hopeful"],
    )
    (tmp_path / "hands").write_text(json.dumps(record | {"agents": agents, "ids": agents}))
    answer = site(tmp_path / "hands", extra_agents=agents[1:])("hands/1/3/start")
    (tmp_path / answer["file"]).write_text(json.dumps(answer["start"]))
    served = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("pokerzoo.web.server.run", lambda app, *_: served.append(client_of(app)))
    run(*shlex.split(answer["command"])[1:], "--port", 0)
    (game,) = served[0].get("/api/start").json()["games"]
    assert (game["rivals"], game["has_start"]) == (agents, True)


def test_the_printed_command_imports_what_the_server_did(matches, tmp_path, monkeypatch):
    module, served = tmp_path / "my own" / "own_networks.py", []
    module.parent.mkdir()
    module.touch()
    monkeypatch.setattr("sys.path", [*sys.path])
    monkeypatch.setattr("pokerzoo.web.server.run", lambda app, *_: served.append(client_of(app)))
    run("replay", matches, "--web", "--port", 0, "--import", module, "--import", "json")
    for seat in "", "?seat=0":
        words = shlex.split(served[0].get(f"/api/hands/1/3/start{seat}").json()["command"])
        assert words[-4:] == ["--import", str(module), "--import", "json"]


def test_the_clocks_pick_stands_and_decides_no_later_one(matches):
    ask, positions = site(matches), RecordIndex(matches).positions(0)
    step = next(n for n, position in enumerate(positions) if position.table.drawn != NOBODY)
    spec, next_picks = game_spec("cow_poke", start=saved(ask, 1, step, 0)["start"]), set()
    for seed in range(20):
        position = Position(spec, seed)
        assert position.player == positions[step].player
        position.step(position.legal_actions()[0])
        while position.table.drawn == NOBODY:
            position.step(11 if position.is_legal(11) else position.legal_actions()[0])
        next_picks.add(position.player)
    assert len(next_picks) == 3


def test_a_new_deal_keeps_the_players_own_cards_and_tells_them_to_no_agent(matches):
    position = RecordIndex(matches).positions(0)[3]
    spec = game_spec("cow_poke", start=saved(site(matches), 1, 3, 1, public=True)["start"])
    deals = [Position(spec, seed) for seed in range(5)]
    assert all(cards_seen(deal, 1) == cards_seen(position, 1) for deal in deals)
    assert len({frozenset(cards_seen(deal, 0)) for deal in deals}) == 5
    assert load_agent("plan:agent=caller", spec).spec.start == position.as_start(public=True)


def test_a_move_has_the_same_values_in_the_hand_and_played_on(tmp_path):
    path = tmp_path / "hands.jsonl"
    evaluate("cow_poke", ["caller", "maniac"], deals=2, options={"max_quiet_sows": 0}, record=path)
    ask = site(path, planner=PLANNER)
    last = ask("hands/1")["last_step"] - 1
    table = f"tables/{ask(f'hands/1/{last}/table', {'seat': None})['id']}"
    assert ask(f"{table}/moves", {"turn": 0, "skip": True})["is_over"]
    assert ask(f"{table}/hands/1")["first_move"] == last + 1
    assert ask(f"{table}/hands")["rows"][0]["moves"] == last + 1
    values = ask(f"hands/1/{last}/worth")["moves"]
    assert ask(f"{table}/hands/1/0/worth")["moves"] == values
    assert any(move["error"] for move in values)


def test_a_stand_in_is_announced(record_file, tmp_path):
    record = json.loads(record_file.read_text().splitlines()[0])
    strangers = {"agents": ["random", "runs/gone"], "ids": ["random-v0", "sha256:12ab"]}
    (tmp_path / "hands").write_text(json.dumps(record | strangers))
    ask = site(tmp_path / "hands", planner="plan:agent=greedy,samples=2")

    def notices(seat):
        return ask(f"tables/{ask('hands/1/3/table', {'seat': seat})['id']}")["notices"]

    assert "stands in for runs/gone, which is not loaded" in notices(0)[0]
    assert notices(1) == []
    step = next(step for step in range(30, 40) if ask(f"hands/1/{step}")["mover"] == 0)
    assert "greedy stands in for runs/gone" in ask(f"hands/1/{step}/worth")["notices"][0]


@pytest.mark.parametrize("named", [True, False])
def test_an_equilibrium_is_served_studied_and_played_on(tmp_path, named):
    spec, table, path = game_spec("cow_endgame_tiny"), str(tmp_path / "s.npz"), tmp_path / "hands"
    spec = spec if named else spec.replace(ante=2)
    Endgame(spec).equilibrium(0.1).agent.save(table)
    client = client_of(table_app([table], specs=() if named else [spec]))
    game = client.get("/api/start").json()["games"][0]
    offering = [each["name"] for each in [game, *game["endgames"]] if table in each["agents"]]
    assert offering == ["cow_endgame_tiny"]
    wish = {"game": offering[0], "lineup": [table, table], "coach": table}
    key = client.post("/api/tables", json=wish).json()["id"]
    assert client.post(f"/api/tables/{key}/moves", json={"turn": 0, "skip": True}).json()["is_over"]

    evaluate(spec, [table, table], deals=2, record=path)
    ask = site(path, extra_agents=[table], planner=PLANNER)
    assert ask("hands/1/0/advice")["moves"]
    assert ask("hands/1/0/worth")["notices"] == []
    for public in False, True:
        key = ask("hands/1/1/table", {"seat": None, "public": public})["id"]
        state = ask(f"tables/{key}/moves", {"turn": 0, "skip": True})
        assert (state["is_over"], state["notices"]) == (True, [])
