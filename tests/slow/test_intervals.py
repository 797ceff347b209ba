"""Coverage, by simulation, on made-up payoffs whose true mean is zero."""

from itertools import product

import numpy as np
import pytest

from pokerzoo.training.arena import evaluate, evaluation
from pokerzoo.training.arena.match import PlayedDeals, rotated_lineups
from pokerzoo.training.arena.ratings import ratings_of, summarise
from pokerzoo.training.arena.statistics import half_width, margin_of
from pokerzoo.training.arena.tally import Tally

STAKE = 200


def rare_all_ins(chance):
    """Small pots, but for a hand now and then that loses the whole stake."""
    return lambda random, shape: (
        random.normal(0, 2, shape) - STAKE * ((random.random(shape) < chance) - chance)
    )


HANDS = {
    "bell": lambda random, shape: random.normal(0, 50, shape),
    "all in or fold": lambda random, shape: STAKE * random.choice([-1, 0, 0, 0, 1], shape),
    "skewed pots": lambda random, shape: 10 * (random.lognormal(size=shape) - np.exp(0.5)),
    "an all-in in 10": rare_all_ins(0.1),
    "an all-in in 100": rare_all_ins(0.01),
    "an all-in in 500": rare_all_ins(0.002),
}


@pytest.mark.parametrize("deals", [2, 5, 30, 100, 400, 1000])
@pytest.mark.parametrize("hands", HANDS)
def test_a_means_interval_covers_whatever_the_shape(hands, deals):
    payoffs = HANDS[hands](np.random.default_rng(0), (2, deals, 1000)).mean(axis=0)
    margin = margin_of(payoffs, 2 * deals, STAKE)
    covered = abs(payoffs.mean(axis=0)) <= margin.half_width
    assert covered.mean() > 0.925
    trusted = ~margin.too_few_samples
    np.testing.assert_allclose(margin.half_width[trusted], half_width(payoffs)[trusted])
    if hands == "bell":
        assert trusted.mean() == (deals > 30)


def test_students_interval_alone_would_miss_rare_all_ins():
    payoffs = HANDS["an all-in in 100"](np.random.default_rng(0), (2, 30, 1000)).mean(axis=0)
    assert (abs(payoffs.mean(axis=0)) <= half_width(payoffs)).mean() < 0.6


@pytest.mark.parametrize("deals", [3, 40, 200])
@pytest.mark.parametrize(
    ("hands", "longest"), [("bell", 1), ("an all-in in 100", 1), ("an all-in in 10", 8)]
)
def test_matches_and_seats_are_covered(hands, longest, deals):
    random, covered = np.random.default_rng(0), []
    for _ in range(300):
        each = HANDS[hands](random, (deals, 2, longest))
        played = (each < -100).cumsum(axis=2) - (each < -100) == 0  # an all-in ends the match
        won = (each * played).sum(axis=2)
        tally = Tally([0, 1], STAKE)
        lineups = rotated_lineups([0, 1], deals, random)
        tally.add(
            PlayedDeals(lineups, won[:, :, None] * (1 - 2 * lineups), played.sum(axis=2)), None
        )
        payoffs, (by_seat, margin) = tally.payoffs(), tally.by_seat(0)
        overall = abs(payoffs[:, 0].mean()) <= tally.margin(payoffs).half_width[0]
        covered.append([overall, *(abs(by_seat) <= margin.half_width)])
    assert np.mean(covered, axis=0).min() > 0.915


@pytest.mark.parametrize(
    ("sizes", "spread"),
    [((1, 1, 1), 0), *product([(2, 1), (2, 2), (3, 1), (3, 3)], [1, 8]), ((3, 3, 1), 3)],
    ids=str,
)
def test_a_leagues_intervals_cover_deals_and_training_seeds(sizes, spread):
    """`spread` is that of a group's runs, in standard errors of a match."""
    random, team, covered = np.random.default_rng(0), np.repeat(range(len(sizes)), sizes), []
    meets = team[:, None] != team
    for _ in range(1000):
        skills = random.normal(0, spread / 8, len(team)) * (np.repeat(sizes, sizes) > 1)
        noise = np.triu(random.normal(size=(64, *meets.shape)), 1)
        payoffs = (skills[:, None] - skills + noise - noise.swapaxes(1, 2)) * meets
        found = summarise(payoffs, 128.0 * meets, team, max_loss=4)
        cell = abs(found.matrix[0, 1]) <= found.cells.half_width[0, 1]
        covered.append([cell, *(abs(ratings_of(found.matrix)) <= found.ratings.half_width)])
    assert found.cells.too_few_samples[0, 1] == found.ratings.too_few_samples[0] == (2 in sizes)
    assert np.mean(covered, axis=0).min() > 0.925
    if 2 not in sizes and spread != 1:  # like runs get the deals' noise counted twice
        assert np.mean(covered) < 0.985


@pytest.mark.parametrize("deals", [100, 400])
def test_the_control_variates_fitted_weights_cost_no_coverage(deals):
    random, covered = np.random.default_rng(0), []
    for _ in range(3_000):
        luck = random.standard_t(4, (deals, 2, 12)) * 10
        won = luck[:, :, :3].sum(axis=2) + HANDS["skewed pots"](random, (deals, 2))
        lineups = rotated_lineups([0, 1], deals, random)
        sides, tally = 1 - 2 * lineups, Tally([0, 1], STAKE)
        block = PlayedDeals(lineups, won[:, :, None] * sides, np.ones((deals, 2)))
        tally.add(block, luck[:, :, None] * sides[..., None])
        payoffs = tally.payoffs()
        covered.append(abs(payoffs[:, 0].mean()) <= tally.margin(payoffs).half_width[0])
    assert payoffs.var() < tally.raw_payoffs().var()
    assert np.mean(covered) > 0.925


@pytest.mark.parametrize(
    ("hands", "precision"), [("bell", 2), ("skewed pots", 1), ("an all-in in 500", 0.3)]
)
def test_stopping_at_a_precision_costs_no_coverage(hands, precision, monkeypatch):
    random = np.random.default_rng(0)

    def made_up_block(spec, agents, lineups, *_):
        won = HANDS[hands](random, lineups.shape[:2])
        return PlayedDeals(lineups, won[:, :, None] * (1 - 2 * lineups), np.ones(won.shape))

    monkeypatch.setattr(evaluation, "play_block", made_up_block)
    settings = {"options": {"limit": "no_limit"}, "precision": precision}
    bounds = np.array(
        [evaluate("cow_poke", ["random"] * 2, **settings).results[0].ci95 for _ in range(500)]
    )
    assert np.ptp(bounds, axis=1).max() <= 2 * precision
    assert np.mean((bounds[:, 0] <= 0) & (bounds[:, 1] >= 0)) > 0.925
