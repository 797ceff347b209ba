import csv
import html.parser
import re
import shlex
import shutil
from dataclasses import replace

import numpy as np
import pytest
from training_help import first_legal, pokerzoo

from pokerzoo.envs import game_spec
from pokerzoo.training.agents import load_agent
from pokerzoo.training.arena import League, evaluate, league
from pokerzoo.training.arena.ratings import nash_mixture
from pokerzoo.training.arena.tables import write_csv
from pokerzoo.training.experiments.report import write_report
from pokerzoo.training.selfplay.config import load_config

CYCLE = np.array([[0.0, 1, -1], [-1, 0, 1], [1, -1, 0]])
AWKWARD_NAMES = ['=HYPERLINK("x")', "<script>$\\frac$</script> é"]


def test_a_cell_of_the_matrix_is_that_pairs_match():
    result = league("cow_poke", ["greedy", "random", "maniac"], deals=100, seed=4)
    match = evaluate("cow_poke", ["greedy", "random"], deals=100, seed=4).results[0]
    assert result.to_dict()["matrix_ci95"][0][1] == pytest.approx(match.ci95, abs=1e-4)
    np.testing.assert_allclose(result.matrix, -result.matrix.T)
    assert sum(each.rating for each in result.standings) == pytest.approx(0, abs=1e-6)
    assert all(each.ci95[0] < each.rating < each.ci95[1] for each in result.standings)


def test_at_a_larger_table_each_in_turn_sits_alone():
    settings = {"deals": 30, "options": {"num_players": 3}}
    there, back = (
        evaluate("cow_poke", pair, **settings).results[0].mean
        for pair in (["greedy", "random"], ["random", "greedy"])
    )
    matrix = league("cow_poke", ["greedy", "random"], **settings).matrix
    assert matrix[0, 1] == pytest.approx((there - back) / 2, abs=1e-4)


def test_the_nash_mixture_ignores_copies_and_weak_players():
    np.testing.assert_allclose(nash_mixture(CYCLE), 1 / 3, atol=1e-4)
    with_copy = CYCLE[np.ix_([0, 1, 2, 2], [0, 1, 2, 2])]
    np.testing.assert_allclose(nash_mixture(with_copy), [1 / 3, 1 / 3, 1 / 6, 1 / 6], atol=1e-3)
    skills = np.array([0.0, 3, 1])
    np.testing.assert_allclose(nash_mixture(skills[:, None] - skills), [0, 1, 0], atol=1e-6)


def test_the_nash_mixture_is_an_equilibrium_that_gives_copies_equal_weights():
    random = np.random.default_rng(0)
    for _ in range(100):
        scores = random.normal(size=(5, 5)).round(random.integers(3))
        players = [*range(5), *random.integers(5, size=3)]
        matrix = (scores - scores.T)[np.ix_(players, players)]
        mixture = nash_mixture(matrix)
        assert (matrix @ mixture).max() < 1e-6
        assert mixture.tolist() == mixture[players].tolist()


def test_luck_does_not_choose_between_copies_of_one_agent():
    result = league(
        "israeli_poker", ["search:samples=4", "random", "Search-v0:samples=4"], deals=20
    )
    assert result.matrix[0, 2] != 0
    assert [each.nash_weight for each in result.standings] == [0.5, 0, 0.5]


def copy_run(run, path, **changes):
    shutil.copytree(run, path)
    config = load_config(run / "config.toml").replace(**changes)
    (path / "config.toml").write_text(config.to_toml())
    return path


def test_a_group_enters_without_its_unfinished_runs_and_its_repeats(tmp_path, tiny_run):
    for name, seed in ("seed_0", 0), ("seed_1", 1), ("seed_2", 2), ("spare", 0):
        copy_run(tiny_run, tmp_path / name, seed=seed)
    log = tmp_path / "seed_1/progress.csv"
    log.write_text("".join(log.read_text().splitlines(keepends=True)[:3]))
    with pytest.warns(UserWarning, match="left out") as caught:
        group = league("cow_poke", [tmp_path, "random"], deals=2).standings[0]
    assert group.agent == f"{tmp_path} (1 left out)"
    assert group.members == [str(tmp_path / "seed_0"), str(tmp_path / "seed_2")]
    unfinished, repeat = (str(each.message) for each in caught)
    assert "seed_1 is unfinished" in unfinished
    assert "spare repeats seed 0" in repeat
    alone = league("cow_poke", [log.parent, "random"], deals=2).standings[0]
    assert alone.agent == f"{log.parent} (unfinished)"
    listed = [tmp_path / "seed_0", tmp_path / "spare"]
    assert len(league("cow_poke", [listed, "random"], deals=2).standings[0].ids) == 1


def test_a_folder_of_several_recipes_enters_each_of_them(tmp_path, tiny_run):
    for job in range(4):
        copy_run(tiny_run, tmp_path / str(job) / "run", seed=job, entropy=[0.1, 0.2][job % 2])

    def sizes(agents):
        return {each.agent: len(each.ids) for each in league("cow_poke", agents, deals=2).standings}

    assert sizes([tmp_path]) == {"entropy=0.1": 2, "entropy=0.2": 2}
    named = {"mine/entropy=0.1": 2, "mine/entropy=0.2": 2, "dice": 1}
    assert sizes({"mine": tmp_path, "dice": "random"}) == named


def test_each_run_of_a_group_has_its_own_score():
    result = league("israeli_poker", {"two": ["greedy", "random"], "one": "random"}, deals=100)
    group, alone = result.standings
    strong, weak = group.member_results
    match = evaluate("israeli_poker", ["greedy", "random"], deals=100).results[0]
    assert (strong.id, strong.against) == ("greedy-v0", pytest.approx([0, match.mean]))
    assert strong.ci95 == pytest.approx(np.divide(match.ci95, 2))
    assert group.rating == pytest.approx((strong.rating + weak.rating) / 2)
    assert group.too_few_samples
    assert not strong.too_few_samples
    assert alone.member_results[0].rating == pytest.approx(alone.rating)


def test_one_run_stands_for_its_checkpoints_and_is_named_in_the_report(tiny_run, tmp_path):
    run = shutil.copytree(tiny_run, tmp_path / "my run")
    shown = pokerzoo("league", "cow_poke", run, "--deals", 10, "--report", tmp_path / "r.html").out
    assert re.findall(r"\[\d] \S+ steps", shown)[:2] == ["[1] 512 steps", "[2] 1,024 steps"]
    page = html.unescape((tmp_path / "r.html").read_text("utf-8"))
    _, *command = shlex.split(re.search("<code>(.*)</code>", page)[1])
    assert pokerzoo(*command).out == shown


@pytest.mark.parametrize("play", [evaluate, league])
def test_every_output_says_that_an_agent_was_trained_for_another_table(tmp_path, play):
    spec = game_spec("cow_poke", ante=7)
    agent = load_agent("greedy", spec)
    agent.trained_at = [game_spec("cow_poke")]
    result = play(spec, [agent, "random"], deals=2)
    differences = [each["table_differences"] for each in result.to_dict()["results"]]
    assert differences == [["ante=1 (here 7)"], []]
    for write in write_csv, write_report:
        write(tmp_path / "file", result)
        assert "ante=1 (here 7)" in (tmp_path / "file").read_text("utf-8")


def test_names_stay_text_in_spreadsheets_and_pages(tmp_path, tiny_run):
    entrants = dict(zip(AWKWARD_NAMES, [first_legal, tiny_run], strict=True))
    result = league("cow_poke", entrants, deals=10, style=True)
    write_csv(tmp_path / "league.csv", result)
    with (tmp_path / "league.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["agent"] for row in rows] == ["'" + AWKWARD_NAMES[0], AWKWARD_NAMES[1]]
    assert float(rows[0]["rating"]) == result.standings[0].rating

    write_report(tmp_path / "league.html", result)
    page, tags, text = html.parser.HTMLParser(), [], []
    page.handle_starttag, page.handle_data = lambda *tag: tags.append(tag), text.append
    page.feed((tmp_path / "league.html").read_text(encoding="utf-8"))
    assert "script" not in dict(tags)
    assert {*AWKWARD_NAMES, "Payoff matrix", "Learning curves", "folds to a bet"} <= set(text)
    links = [
        value for _, pairs in tags for name, value in pairs if name in ("src", "srcset", "href")
    ]
    assert len(links) == 5
    assert all(link.startswith("data:") for link in links)


@pytest.mark.parametrize(
    "command",
    [
        "evaluate --control-variate --deals 100 --option limit=pot --option stack=[30,40]",
        "evaluate --precision 0.5 --seed 3 --option hands=2 --option stack=4",
        "league --control-variate --deals 100 --option max_quiet_sows=0",
    ],
)
def test_a_reports_command_reproduces_its_figures(tmp_path, command):
    (name, *flags), agents = command.split(), ["random", "greedy"]
    first = pokerzoo(name, "cow_poke", *agents, *flags, "--report", tmp_path / "r.html")
    page = html.unescape((tmp_path / "r.html").read_text("utf-8"))
    _, name, game, _, *flags = shlex.split(re.search("<code>(.*)</code>", page)[1])
    assert pokerzoo(name, game, *agents, *flags).out == first.out != ""
    assert ("A control variate" in page) == ("--control-variate" in command)
    assert ("matches won" in page) == ("hands=2" in command)


def test_a_large_leagues_report_is_sorted_and_has_every_figure(tmp_path):
    result = league("israeli_poker", ["random", "random"], deals=2)
    skills = np.arange(15.0)
    standings = [
        replace(result.standings[0], agent=f"bot {n}", rating=skill)
        for n, skill in enumerate(skills)
    ]
    matrix = skills[:, None] - skills
    write_report(tmp_path / "r.html", League(result.spec, 0, 2, standings, matrix, 0 * matrix))
    page = (tmp_path / "r.html").read_text("utf-8")
    assert re.findall(r"&nbsp;bot (\d+)", page)[:15] == [str(n) for n in range(14, -1, -1)]
    cells = re.findall(r'<td style="[^"]*">(\S+)', page)
    assert list(map(float, cells)) == [cell for cell in matrix.ravel() if cell]
