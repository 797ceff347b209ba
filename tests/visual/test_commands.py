import json
import re

import pytest
from PIL import Image
from visual.kit import random_episode, run

from pokerzoo import live_table
from pokerzoo.cli import dialogue
from pokerzoo.envs.drawing.gif import gif_of
from pokerzoo.envs.drawing.story import beats_of
from pokerzoo.training.arena import RecordIndex, evaluate


def test_a_whole_hand_is_played_and_mistakes_ask_again():
    output = run("play", "israeli-poker", "random", "--seed", 1, typed=["9", "x", *"01234" * 4])
    assert output.count("is not one of your moves now") == 2
    assert output.count("You place") == 20
    assert output.count(" beats ") + output.count(" is tied") == 5
    assert "So far: You" in output


def test_a_hint_shows_the_coach_and_does_not_move():
    output = run("play", "cow_poke", "maniac", "--coach", "caller", typed=["?", "Fold", "q"])
    assert "caller would play:\n  c  Call 2" in output
    assert "You fold" in output
    assert "So far: You -1, maniac +1" in output


@pytest.mark.parametrize(
    ("coach", "said"), [("Hopeful", "expects +1.50 points"), ("broken", "raised ZeroDivisionError")]
)
def test_a_hint_gives_the_value_or_the_fault_and_play_goes_on(coach, said):
    output = run("play", "israeli_poker", "random", "--coach", f"visual.kit:{coach}", typed="?3")
    assert said in output
    assert "You place" in output


def test_more_agents_make_a_larger_table_and_the_last_fills_it():
    assert "maniac (D)" in run("play", "cow_poke", "caller", "maniac", "--option", "stack=[9,8,7]")
    assert "maniac #3 (D)" in run(
        "play", "cow_poke", "caller", "maniac", "--option", "num_players=4"
    )


def test_the_house_rules_are_named_and_wild_cards_are_spelt_out():
    assert "House rules: ante=2\n" in run("play", "cow_poke_race", "caller", "--option", "ante=2")
    assert "House rules" not in run("play", "cow_poke", "caller", "caller")
    assert "Wild: sixes, aces" in run(
        "play", "israeli_poker", "random", "--option", "wild_ranks=A6"
    )


@pytest.mark.parametrize(
    ("game", "title"),
    [
        ("cow_poke_race", "Cow Poke race"),
        ("cow_poke_late", "Cow Poke late"),
        ("cow_poke_middle", "Cow Poke middle"),
        ("cow_poke_blitz", "Cow Poke blitz"),
        ("cow_endgame_small", "Cow endgame small"),
    ],
)
def test_a_named_game_has_its_name_and_no_house_rules(game, title, tmp_path):
    evaluate(game, ["caller", "maniac"], deals=2, record=tmp_path / "hands")
    outputs = [run("play", game, "caller"), run("replay", tmp_path / "hands")]
    for output in outputs if game == "cow_poke_race" else [*outputs, run("advise", game, "caller")]:
        assert title in output.splitlines()
        assert "House rules" not in output


def test_a_replay_numbers_its_moves_from_the_deal(tmp_path):
    evaluate("cow_poke_late", ["caller", "maniac"], deals=2, record=tmp_path / "hands")
    last = RecordIndex(tmp_path / "hands").moves[-1]
    output = run("replay", tmp_path / "hands", "--hand", 4)
    assert re.findall(r"(?m)^(\d+)\. ", output) == [str(move) for move in range(11, last + 1)]


def test_a_match_ends_by_itself():
    output = run("play", "cow_poke", "maniac", "--option", "hands=2", typed=["f", "check", ""] * 9)
    assert output.count("wins the pot") == 2
    assert "maniac wins the match, 2 chips up: its 2 hands are played" in output
    assert "The match is over: You -2, maniac +2" in output


def test_a_start_is_played_recorded_and_replayed(tmp_path):
    start, record = tmp_path / "start.json", tmp_path / "hands.jsonl"
    start.write_text(json.dumps({"deck": "As ? Ah", "actions": [12]}))
    output = run("play", "cow_poke", "caller", "--option", f"start={start}", typed=["f", "", "f"])
    assert output.count("Play is taken up after 1 move\n") == output.count("You fold") == 2
    evaluate("cow_poke", ["caller", "maniac"], deals=2, options={"start": start}, record=record)
    start.unlink()
    assert run("replay", record).count("Play is taken up after 1 move\n") == 4


def test_without_torch_search_stands_in_with_a_notice(monkeypatch):
    monkeypatch.setattr(live_table, "missing_from", lambda extra: ["torch"])
    output = run("play", "israeli_poker")
    assert "search stands in" in output
    assert "search deals" in output


def test_a_terminal_without_suit_symbols_gets_letters(record_file):
    output = run("replay", record_file, charset="ascii")
    assert "As" in output
    assert "?" not in output


def test_names_stay_text(record_file, tmp_path):
    record = json.loads(record_file.read_text().splitlines()[0])
    (tmp_path / "odd").write_text(json.dumps(record | {"agents": ["[red]a:smile:", "\x1b[2Jb"]}))
    output = run("replay", tmp_path / "odd")
    assert "[red]a:smile: places" in output
    assert "\x1b" not in output


def test_hands_are_numbered_through_the_file(record_file):
    output = run("replay", record_file, "--hand", 2)
    assert [line for line in output.splitlines() if line.startswith(("Hand", "Israeli"))] == [
        *("Hand 2 of the file", "Israeli Poker, hand 2 of 2"),
        *("Hand 3 of the file", "Israeli Poker, hand 1 of 2"),
        *("Hand 4 of the file", "Israeli Poker, hand 2 of 2"),
    ]
    assert output.count(" places ") == 3 * 40


def test_at_a_terminal_a_replay_steps_both_ways(record_file, monkeypatch):
    answers, prompts = iter(["", "b", "oops", "b", "", "e", "p", "b", "q"]), []
    monkeypatch.setattr(dialogue, "ask", lambda prompt: prompts.append(prompt) or next(answers))
    dialogue.step_through(RecordIndex(record_file), 2, seat=0)
    first, second, end = "Before move 1 of 40", "Before move 2 of 40", "After move 40 of 40"
    places = [prompt.partition(":")[0] for prompt in prompts]
    assert places == [first, second, first, first, end, first, end, first, first]


@pytest.mark.parametrize("seat", [None, 0, 1])
def test_a_replay_shows_the_recorded_probabilities_that_the_seat_may_see(
    seat, tmp_path, monkeypatch, capsys
):
    path = tmp_path / "hands.jsonl"
    evaluate("israeli_poker", ["random"] * 2, deals=2, record=path, record_probabilities=True)
    hands = RecordIndex(path)
    monkeypatch.setattr(dialogue, "ask", lambda prompt: "q")
    dialogue.step_through(hands, 1, seat)
    may_see = seat in (None, hands.positions(0)[0].player)
    assert capsys.readouterr().out.count(" 20% ====") == 5 * may_see


def test_a_gif_is_written(tmp_path):
    record, gif = tmp_path / "hands.jsonl", tmp_path / "a hand.gif"
    evaluate("cow_poke", ["maniac", "random"], deals=2, options={"stack": 9}, record=record)
    moves = RecordIndex(record).moves
    run("replay", record, "--hand", moves.argmin() + 1, "--gif", gif, "--width", 260)
    with Image.open(gif) as image:
        assert image.size == (260, 195)
        assert image.n_frames > moves.min() > 0


def test_a_gif_too_large_for_memory_is_refused():
    with pytest.raises(ValueError, match="too many for a GIF"):
        gif_of(list(beats_of(random_episode("israeli_poker", seed=0, hands=2))), width=2080)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("play israeli_poker random random", "no room for you and 2 agents"),
        ("play cow_poke random random --option num_players=2", "no room"),
        ("play cow_poke random --seat 2", "seat must be a whole number from 0 to 1"),
        ("play cow_poke random --coach gredy", "did you mean 'greedy'"),
        ("replay FILE --hand 5", "no hand 5; the last is 4"),
        ("replay FILE --hand 0", "numbered from 1"),
        ("replay FILE --seat 2", "seat must be a whole number from 0 to 1"),
        ("replay FILE --gif FILE", "is the record itself"),
        ("replay FILE --gif FILE --web", "one of --web and --gif"),
        ("replay FILE --web --port 0 --hand 5", "no hand 5; the last is 4"),
        ("replay FILE --agent greedy", "are for --web"),
        ("serve --port 0 --option ante=-1", "for cow_poke, ante must be"),
        ("serve --port 70000", "port must be"),
    ],
)
def test_bad_arguments_name_the_cause(record_file, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        run(*[record_file if word == "FILE" else word for word in arguments.split()])
