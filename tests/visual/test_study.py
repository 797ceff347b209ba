import json
from xml.etree import ElementTree

import pytest
from visual.kit import cards_named, cards_seen, site

from pokerzoo.envs import game_spec
from pokerzoo.envs.engine.position import Position
from pokerzoo.training.agents import load_agent
from pokerzoo.training.arena import RecordIndex, evaluate
from pokerzoo.web import study
from pokerzoo.web.offers import Offers
from pokerzoo.web.scenes import LOG_LINES


def renamed(record_file, tmp_path, agents, ids=None):
    record = json.loads(record_file.read_text().splitlines()[0])
    (tmp_path / "hands").write_text(json.dumps(record | {"agents": agents, "ids": ids or agents}))
    return tmp_path / "hands"


@pytest.fixture(scope="module")
def matches(tmp_path_factory):
    path = tmp_path_factory.mktemp("records") / "matches.jsonl"
    options = {"hands": 4, "num_players": 3, "max_quiet_sows": 2}
    evaluate("cow_poke", ["greedy", "caller", "maniac"], deals=5, options=options, record=path)
    return path


def test_names_stay_text_and_ranges_are_checked(record_file, tmp_path):
    ask = site(renamed(record_file, tmp_path, ["<b>&\x00", "b"]))
    picture = ElementTree.fromstring(ask("hands/1/40")["picture"])
    assert "<b>& " in [element.text for element in picture.iter()]
    assert "from 0 to 40" in ask("hands/2/41")["detail"]
    assert "from 0 to 39" in ask("hands/2/40/advice")["detail"]
    assert "from 1 to 2" in ask("hands/3/0")["detail"]
    assert "a view is" in ask("hands/1/0?view=mine")["detail"]
    assert "seat must be" in ask("hands/1/0/table", {"seat": 2})["detail"]


@pytest.mark.parametrize("order", ["number", "worst", "best", "longest"])
def test_the_list_is_filtered_and_sorted_by_one_agents_result(matches, order):
    records = [json.loads(line) for line in matches.read_text().splitlines()]
    hands = [
        (record["agents"].index("greedy"), hand) for record in records for hand in record["hands"]
    ]
    expected = [
        {
            "number": n,
            "worst": hand["rewards"][seat],
            "best": -hand["rewards"][seat],
            "longest": -len(hand["actions"]),
        }
        for n, (seat, hand) in enumerate(hands, 1)
        if seat == 1 and hand["rewards"][seat] <= 30
    ]
    expected.sort(key=lambda keys: keys[order])
    listed = site(matches)(f"hands?agent=greedy&seat=1&most=30&order={order}")
    assert [row["hand"] for row in listed["rows"]] == [keys["number"] for keys in expected]
    mean = sum(keys["worst"] for keys in expected) / len(expected)
    assert dict(listed["means"])["greedy"] == pytest.approx(mean)


def test_following_an_agent_shows_what_it_saw_and_gives_its_own_odds(matches):
    ask, index = site(matches), RecordIndex(matches)
    for hand in (2, 7, 12):
        seat = index.locate(hand - 1)[0].agents.index("greedy")
        for step, position in [*enumerate(index.positions(hand - 1))][:-1:5]:
            shown, advice = (
                ask(f"hands/{hand}/{step}{part}?view=agent:greedy") for part in ("", "/advice")
            )
            assert cards_named(json.dumps([shown, advice], ensure_ascii=False)) == cards_seen(
                position, seat
            )
            assert ("moves" in advice) == (position.player == seat)
            if position.player == seat:
                odds = load_agent("greedy", position.game_spec).action_probs(position.observe(seat))
                assert all(odds[move["action"]] == move["probability"] for move in advice["moves"])
                assert odds[advice["played"]] > 0


def test_a_late_hand_of_a_match_is_shown_without_replaying_the_earlier_ones(matches, monkeypatch):
    ask, index, moves, step = site(matches), RecordIndex(matches), [], Position.scripted_step
    monkeypatch.setattr(Position, "scripted_step", lambda *given: moves.append(1) or step(*given))
    verdict = ask(f"hands/4/{index.moves[3]}")["match_verdict"]
    assert len(moves) == index.moves[3]
    assert f"{index.rewards[:4].sum(axis=0).max()} chips up" in verdict


@pytest.mark.parametrize("order", ["worst", "best"])
def test_of_an_agents_seats_the_one_that_put_the_hand_on_the_list_is_followed(tmp_path, order):
    path = tmp_path / "hands.jsonl"
    evaluate("cow_poke", ["caller", "random"], deals=4, options={"num_players": 3}, record=path)
    ask, pick, seats = site(path), min if order == "worst" else max, set()
    for row in ask(f"hands?agent=random&order={order}")["rows"]:
        own = [reward for name, reward in row["results"] if name == "random"]
        hinted = ask(f"hands/{row['hand']}?view=agent@{row['seat']}:random")["seat"]
        assert row["results"][hinted] == ["random", pick(own)]
        plain = ask(f"hands/{row['hand']}?view=agent:random")["seat"]
        assert abs(row["results"][plain][1]) == max(map(abs, own))
        seats.add(own.index(pick(own)))
    assert seats == {0, 1}


def test_a_late_move_of_a_long_hand_costs_no_more_than_an_early_one(tmp_path, monkeypatch):
    path, options = tmp_path / "hands.jsonl", {"limit": "no_limit", "stack": 1500}
    evaluate("cow_poke", [min_raise, min_raise], deals=2, options=options, record=path)
    ask, told, beat_at = site(path), [], study.beat_at
    monkeypatch.setattr(study, "beat_at", lambda *given: told.append(1) or beat_at(*given))
    assert ask("hands/1")["last_step"] > 700
    log = ask("hands/1/700")["log"]
    assert len(told) == len(log) == LOG_LINES
    assert log[-1]["move"] == 700


def min_raise(observations, masks):
    return [12 if mask[12] else 11 if mask[11] else mask.argmax() for mask in masks]


def test_a_recorded_mixtures_odds_are_its_members_weighted_by_its_play(tmp_path):
    path = tmp_path / "hands.jsonl"
    evaluate("cow_poke", ["mixture:caller=3,maniac=1"] * 2, deals=2, record=path)
    ask = site(path)
    first = ask("hands/1/0/advice")
    assert {move["label"]: move["probability"] for move in first["moves"]} == pytest.approx(
        {"Check": 0.75, "Bet 2": 0.25}
    )
    positions = RecordIndex(path).positions(0)
    mover = positions[0].player
    step = next(n for n, p in enumerate(positions) if n and p.player == mover and p.is_legal(12))
    assert ask(f"hands/1/{step}/advice")["moves"][0]["probability"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("name", "agent_id", "loaded"),
    [
        ("pretrained", "pretrained-v0 sha256:12ab", "pretrained-v0"),
        ("search", "search-v0:samples=30", "search-v0:samples=30"),
        ("plan:agent=(search:samples=5)", "", "plan:agent=(search:samples=5)"),
        (
            "plan",
            "plan-v0:agent=(pretrained-v0 sha256:1),caution=0.5",
            "plan-v0:agent=(pretrained-v0),caution=0.5",
        ),
        ("mixture:caller=1,maniac=1", "", "mixture:caller=1,maniac=1"),
        ("mixture:caller=1,runs/a=1", "", None),
        ("plan:agent=runs/a", "plan-v0:agent=(sha256:12ab)", None),
        ("plan:agent=(visual.kit:broken)", "", None),
        ("random:seed", "", None),
        ("visual.kit:broken", "visual.kit:broken", None),
        ("greedy", "visual.kit:broken", "greedy"),
        (".", "sha256:12ab", None),
        ("moved", "visual.kit:Hopeful", "visual.kit:Hopeful"),
    ],
)
def test_a_record_loads_only_agents_that_are_built_in_or_given(name, agent_id, loaded):
    assert Offers(["visual.kit:Hopeful"]).to_load(name, agent_id, game_spec("cow_poke")) == loaded


def test_an_agent_that_has_changed_since_is_warned_of(record_file, tmp_path):
    path = renamed(record_file, tmp_path, ["visual.kit:Hopeful"] * 2, ["sha256:12ab"] * 2)
    advice = site(path, extra_agents=["visual.kit:Hopeful"])("hands/1/0/advice")
    assert advice["value"] == 1.5
    assert "has changed since" in advice["notices"][0]


def test_an_agent_with_memory_is_reminded_of_its_match(record_file, tmp_path, monkeypatch):
    path = renamed(record_file, tmp_path, ["visual.kit:Counting"] * 2)
    ask = site(path, extra_agents=["visual.kit:Counting"])
    assert [ask(f"hands/{place}/advice")["value"] for place in ("2/7", "1/4", "2/0")] == [23, 2, 20]
    monkeypatch.setattr(study, "RECALLED_TURNS", 5)
    advice = ask("hands/2/7/advice")
    assert advice["value"] == 5
    assert "is reminded only of the seat's last" in advice["notices"][0]


@pytest.mark.parametrize("loaded", [False, True])
def test_recorded_probabilities_are_shown_whether_or_not_the_agent_is_loaded(tmp_path, loaded):
    path, agents = tmp_path / "hands.jsonl", ["visual.kit:Hopeful"] * 2
    evaluate("cow_poke_late", agents, deals=2, record=path, record_probabilities=True)
    record = json.loads(path.read_text().splitlines()[0])
    policies, count = (
        record["hands"][0]["probabilities"],
        len(record["hands"][0]["probabilities"][10]),
    )
    policies[10:12] = [0.75, 0.25] + [0] * (count - 2), [2]
    path.write_text(json.dumps(record))
    ask = site(path, extra_agents=agents[:loaded])
    advice = ask("hands/1/0/advice")
    assert [move["probability"] for move in advice["moves"]][:2] == [0.75, 0.25]
    assert advice["value"] == (1.5 if loaded else None)
    assert "damaged" in ask("hands/1/1/advice")["detail"]
