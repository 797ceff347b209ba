import json

import pytest
from visual.kit import site

from pokerzoo.envs import game_spec
from pokerzoo.envs.engine.position import Position
from pokerzoo.training.agents import load_agent
from pokerzoo.training.arena import RecordIndex, evaluate
from pokerzoo.web import study
from pokerzoo.web.mistakes import MAX_MISTAKES, Decision, MoveValue, mistakes
from pokerzoo.web.offers import Offers

PLANNER = "plan:agent=caller,samples=20"


def decision(rewards, played, seat=0, seen=0, error=0.1):
    values = [MoveValue(reward, error, max(rewards) - reward, 3 * error) for reward in rewards]
    return Decision(seat, seen, played, dict(enumerate(values)))


def reviewed(ask, hand, view="all"):
    while (review := ask(f"hands/{hand}/mistakes?view={view}"))["valued"] < review["total"]:
        assert review["mistakes"] == []
    return review


def test_only_the_few_largest_losses_beyond_the_noise_are_mistakes():
    def listed(*losses):
        found = mistakes({n: decision([loss, 0], 1, seen=n) for n, loss in enumerate(losses)})
        return [loss for _, loss in found]

    assert listed(0.2, 0.3) == []
    assert listed(1, 30, 10) == [30, 10]
    assert listed(*range(10, 30)) == list(range(29, 29 - MAX_MISTAKES, -1))


@pytest.mark.parametrize("gap", [1, 2], ids=["alone", "in turns"])
def test_a_chance_that_is_passed_over_again_and_again_is_charged_when_it_goes(gap):
    turns = [decision([20, 5], 1)] * 3 + [decision([5, 5], 1)]
    assert mistakes({gap * n: turn for n, turn in enumerate(turns)}) == [(2 * gap, 15)]


def test_a_mistake_is_not_forgiven_for_the_luck_that_follows():
    assert mistakes({0: decision([20, 5], 1), 1: decision([30, 9], 0, seen=1)}) == [(0, 15)]
    assert mistakes({0: decision([20, 5], 1), 2: decision([30, 9], 0)}) == [(0, 15)]


def test_small_values_and_errors_get_more_decimals():
    cases = ([23, 5], 0.3), ([23, 5], 0.04), ([0.4, 0.3], 0.3), ([0.4, 0.3], 0.004)
    assert [decision(rewards, 0, error=error).decimals for rewards, error in cases] == [1, 2, 2, 3]


def test_only_a_planner_values_moves():
    position = Position(game_spec("israeli_poker"))
    with pytest.raises(ValueError, match="cannot value moves"):
        Decision.of(load_agent("random", position), position, 0)


def test_each_rival_is_modelled_by_the_agent_that_sat_there(tmp_path):
    """Only the maniac raises, so the first raise shows whether each seat has its own model."""
    path, options = tmp_path / "hands.jsonl", {"max_quiet_sows": 0, "hands": 2}
    evaluate("cow_poke", ["random", "caller", "maniac"], deals=2, options=options, record=path)
    index = RecordIndex(path)
    hands = study.Study(index, Offers(planner=PLANNER), None)
    for hand in range(1, len(index) + 1):
        names = [seated.name for seated in hands.seated(hand)]
        position = hands.position(hand, 0)
        model = hands.planner(hand, names.index("random"))[0].model
        for name in "caller", "maniac":
            seat = names.index(name)
            odds = model.action_probs({**position.observe(position.player), "seat": seat})
            assert odds[12] == (name == "maniac")


def test_the_review_keeps_to_the_followed_seat_and_to_a_long_hands_end(record_file, monkeypatch):
    ask = site(record_file, planner="plan:agent=greedy,samples=20")
    monkeypatch.setattr(study, "MAX_DECISIONS", 8)
    review = reviewed(ask, 1, "seat:1")
    assert review["total"] == 8
    assert review["notices"] == ["Only this hand's last 8 decisions are searched"]
    assert {row["mover"] for row in review["mistakes"]} == {"random #1"}


def test_rollouts_ask_resolve_only_once_it_has_one_board_to_solve(tmp_path):
    path = tmp_path / "hands.jsonl"
    evaluate("cow_poke_late", ["caller", "caller"], deals=2, record=path)
    names = ["caller", "resolve:agent=caller"]
    record = json.loads(path.read_text().splitlines()[0]) | {"agents": names, "ids": names}
    path.write_text(json.dumps(record))
    hands = study.Study(RecordIndex(path), Offers(planner=PLANNER), None)
    (early, notices), (late, none) = (
        hands.planner(1, 0, step) for step in (0, hands.last_step(1) - 1)
    )
    assert (early.model.id, late.model.agent.id, none) == ("caller-v0", "caller-v0", [])
    assert "resolve's agent stands in" in notices[0]
