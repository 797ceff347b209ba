"""Matches, leagues and records under a start, and what agents are told during a match."""

import json

import gymnasium
import numpy as np
import pytest

from pokerzoo.envs import Position, Start, game_spec
from pokerzoo.training.agents import load_agent
from pokerzoo.training.agents.base import RandomAgent
from pokerzoo.training.arena import evaluate, league, load_arrays, read_records
from pokerzoo.training.experiments.report import write_report
from pokerzoo.training.networks import make_network, save_network

CLOCK = {"max_quiet_sows": 0}
# The clock picks a seat before the last move; in the second start, after it.
STARTS = [Start("As ? Ah", 0, (11, 11, 2), (1,)), Start("As ? Ah", actions=(12, 11))]


def recorded(path, game="cow_poke", deals=4, **options):
    evaluate(game, ["caller", "maniac"], deals=deals, options=CLOCK | options, record=path)
    return list(read_records(path))


@pytest.mark.parametrize("start", STARTS)
def test_a_record_holds_the_whole_hand(tmp_path, start):
    records = recorded(tmp_path / "h.jsonl", start=start)
    for record in records:
        [hand] = record.hands
        assert record.spec == game_spec("cow_poke", start=start, **CLOCK)
        assert hand["deck"].split()[0:3:2] == ["As", "Ah"]
        assert tuple(hand["actions"][: len(start.actions)]) == start.actions
        assert record.as_start(len(start.actions), public=True).deck.startswith("As ? Ah ?")
    assert len({record.hands[0]["deck"] for record in records}) == 4
    forced = load_arrays(tmp_path / "h.jsonl")["forced"]
    assert forced[: len(start.actions)].all()
    assert not forced.all()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"deck": "Ah"}, "the start names"),
        ({"actions": [11, 11]}, "do not begin with those of the start"),
        ({"dealer": 0}, "dealer"),
        ("start.json", '"start" is missing, or is not a dict'),
    ],
)
def test_a_record_must_fit_its_start(tmp_path, change, cause):
    path = tmp_path / "h.jsonl"
    recorded(path, start=STARTS[1])
    record = json.loads(path.read_text().splitlines()[0])
    record["options"]["start"] = change if isinstance(change, str) else STARTS[1].values() | change
    path.write_text(json.dumps(record))
    with pytest.raises(ValueError, match=f"line 1: .*{cause}"):
        list(read_records(path))


@pytest.mark.parametrize("public", [False, True])
def test_any_move_of_a_record_becomes_a_start(tmp_path, public):
    record = recorded(tmp_path / "h.jsonl", deals=2, hands=2)[0]
    then = list(record.positions(hand=1))[-2]
    moves = len(record.hands[1]["actions"]) - 1
    spec = record.as_spec(moves, hand=1, public=public)
    assert spec.start == record.as_start(moves, hand=1, public=public)
    assert ("?" in spec.start.deck) == public
    assert spec.options.stack == tuple(200 + won for won in record.hands[0]["rewards"])
    evaluate(spec, ["caller", "caller"], deals=2, record=tmp_path / "again.jsonl")
    now = list(next(read_records(tmp_path / "again.jsonl")).positions())[moves]
    assert now.table.stack.tolist() == then.table.stack.tolist()
    assert (now.table.deck == then.table.deck).all() != public
    with pytest.raises(ValueError, match=f"moves must be a whole number from 0 to {moves}"):
        record.as_start(moves + 1, hand=1)


def test_the_control_variate_is_unbiased_under_a_start():
    settings = {"options": {"start": STARTS[1], **CLOCK}, "control_variate": True}
    result = evaluate("cow_poke", ["greedy", "random"], deals=600, **settings)
    luck = (result.raw_payoffs - result.payoffs)[:, 0]
    assert 0 < abs(luck.mean()) < 3 * luck.std() / np.sqrt(len(luck))


def test_a_leagues_report_holds_its_start(tmp_path):
    result = league(
        "cow_poke", ["greedy", "random"], deals=9, options={"start": STARTS[1]}, style=True
    )
    write_report(tmp_path / "r.html", result)
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "Cow Poke (from a start)" in page
    assert STARTS[1].deck in page


class Listener(RandomAgent):
    reads_history = True

    def __init__(self, spec):
        super().__init__(spec)
        self.resets, self.turns = [], []

    def reset(self, tables=None):
        self.resets += tables.tolist()

    def probabilities(self, turns):
        asked = zip(turns["table"], turns["history"], strict=True)
        self.turns += [(table, tokens[tokens.any(axis=1)].tolist()) for table, tokens in asked]
        return super().probabilities(turns)


@pytest.mark.parametrize("options", [{"hands": 3}, {"start": STARTS[1]}])
def test_an_agent_meets_each_of_its_choices_with_its_history(tmp_path, options):
    spec = game_spec("cow_poke", **CLOCK, **options)
    listener, given = Listener(spec), len(spec.start.actions) if spec.start else 0
    evaluate(spec, [listener, "caller"], deals=3, record=tmp_path / "h.jsonl")
    assert listener.resets == list(range(6))
    for table, record in enumerate(read_records(tmp_path / "h.jsonl")):
        seat = record.agents.index(listener.name)
        choices = [
            position.history_tokens(seat).tolist()
            for position in list(record.positions())[given:]
            if position.player == seat and len(position.legal_actions()) > 1
        ]
        assert [tokens for row, tokens in listener.turns if row == table] == choices != []


def test_a_saved_start_sets_the_number_of_seats(tmp_path):
    start = Position(game_spec("cow_poke", num_players=3), seed=1).as_start()
    (file := tmp_path / "start.json").write_text(json.dumps(start.values()))
    for given in start, str(file):
        for agents in ["greedy", "random"], ["greedy", "random", "caller"]:
            assert evaluate("cow_poke", agents, deals=2, options={"start": given}).hands == 6
    table = league("cow_poke", ["greedy", "random"], deals=2, options={"start": start})
    assert table.spec.num_players == 3
    assert gymnasium.make("pokerzoo/CowPoke-v0", start=start).unwrapped.game_spec.num_players == 3
    with pytest.raises(ValueError, match="has 3 seats"):
        evaluate("cow_poke", ["random"] * 4, deals=2, options={"start": start})


@pytest.mark.filterwarnings("ignore:.* was trained ")
def test_a_result_says_what_an_agent_was_not_trained_for(tmp_path):
    def differences(agent, game, **options):
        result = evaluate(game, [agent, "random"], deals=2, options=options).to_dict()
        assert result["results"][1]["table_differences"] == []
        return result["results"][0]["table_differences"]

    for game in "cow_poke", "cow_poke_late":
        save_network(tmp_path / game, make_network(game_spec(game)), game_spec(game))
    whole, late = tmp_path / "cow_poke", tmp_path / "cow_poke_late"
    assert differences(whole, "cow_poke", hands=2) == []
    assert differences(load_agent(whole, game_spec("cow_poke")), "cow_poke", ante=2) == [
        "ante=1 (here 2)"
    ]
    assert differences({whole: 1, "greedy": 1}, "cow_poke", start=STARTS[1]) == [
        "whole hands (here a start)"
    ]
    board = game_spec("cow_poke_late").option_values()["start"] | {"deck": "? ? ? ? As"}
    assert differences(late, "cow_poke_late", start=board) == []
    assert differences(late, "cow_poke_late", start=None) == ["a start (here whole hands)"]
