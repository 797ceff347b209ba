import csv
import html.parser

import numpy as np
import pytest
from training_help import first_legal

from pokerzoo.training.arena import evaluate, league
from pokerzoo.training.arena.ratings import nash_mixture, summarise
from pokerzoo.training.arena.report import write_report
from pokerzoo.training.arena.spreadsheets import write_csv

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


@pytest.mark.parametrize("group_size", [1, 3])
def test_intervals_cover_deals_and_training_seeds(group_size):
    random, covered = np.random.default_rng(0), []
    for seed in range(200):
        skills = random.normal(size=2 * group_size) * (group_size > 1)  # of two equal recipes
        noise = random.normal(size=(40, 2 * group_size, 2 * group_size))
        team = np.repeat([0, 1], group_size)
        payoffs = (skills[:, None] - skills + noise - noise.swapaxes(1, 2)) * (
            team[:, None] != team
        )
        matrix, half_widths, ratings = summarise(payoffs, team, seed)
        covered.append(
            [abs(matrix[0, 1]) <= half_widths[0, 1], ratings[0][0] <= 0 <= ratings[0][1]]
        )
    assert np.mean(covered, axis=0) == pytest.approx([0.95, 0.95], abs=0.04)


def test_one_run_stands_for_its_checkpoints(tiny_run):
    result = league("cow_poke", [tiny_run], deals=10)
    assert [each.agent for each in result.standings] == ["512 steps", "1,024 steps"]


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
    links = [value for _, pairs in tags for name, value in pairs if name in ("src", "href")]
    assert len(links) == 4
    assert all(link.startswith("data:") for link in links)
