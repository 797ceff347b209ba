import pickle
import threading

import numpy as np
import pytest

from pokerzoo.envs import Start, game_spec
from pokerzoo.envs.engine.position import Position
from pokerzoo.envs.poker.cards import card_name
from pokerzoo.training.agents import load_agent
from pokerzoo.training.agents.planning import ActionValues, Planner
from pokerzoo.training.agents.planning.games import Knowledge, knowledge_of
from pokerzoo.training.agents.planning.rollouts import Players, Rollouts
from pokerzoo.training.agents.planning.search import TRUSTING, WARY, Search
from pokerzoo.training.agents.planning.sowing import SowingSearch
from pokerzoo.training.agents.planning.values import Losses, cautious_step
from pokerzoo.training.arena import evaluate
from pokerzoo.training.arena.paired import evaluate_paired
from pokerzoo.training.ranges import ranges
from pokerzoo.training.solving import Endgame

ISRAELI, COW = game_spec("israeli_poker"), game_spec("cow_poke", max_quiet_sows=2)
FOLD, CALL, RAISE = 10, 11, 12


def turn_of(position):
    return {
        **position.observe(position.player),
        "history": position.history_tokens(position.player),
    }


def last_choice(spec, player="caller", seed=0):
    """The last position of a hand at which there was a choice."""
    position, agent = Position(spec, seed), load_agent(player, spec)
    while not position.done:
        if len(position.legal_actions()) > 1:
            last = position.copy()
        position.step(agent.act(turn_of(position)))
    return last


def search_at(position, model):
    turns = {key: np.asarray(value)[None] for key, value in position.turn().items()}
    players = Players(*[load_agent(model, position)] * 3)
    return Search(position.game_spec, turns, players, np.random.default_rng(0))


def sampled_decks(position, model, samples=400):
    search = search_at(position, model)
    search.infer(samples, WARY, [None])
    return search._decks(samples)[0]


def holding(spec, has_it):
    """Raises when it may with cards that pass the test, and otherwise makes the first free move."""

    def policy(observations, masks):
        cards = spec.layout.decode(observations)["hole_cards"][:, 0].astype(int) - 1
        quiet = np.where(masks[:, CALL], CALL, masks.argmax(axis=1))
        return np.where(has_it(cards) & (masks[:, RAISE] == 1), RAISE, quiet)

    return policy


def is_pair(cards):
    return cards[:, 0] // 4 == cards[:, 1] // 4


@pytest.mark.parametrize(
    ("spec", "player"),
    [(ISRAELI, "greedy"), (COW, "caller"), (COW.replace(num_players=4, limit="pot"), "caller")],
)
def test_plan_knows_no_more_than_its_seat(spec, player):
    position = last_choice(spec, player)
    twin = position.redeal(position.player, seed=1)
    assert (twin.state() != position.state()).any()
    answers = []
    for each in position, twin:
        agent = load_agent(f"plan:agent={player},samples=30", spec, seed=5)
        answers.append([agent.action_probs(turn_of(each)), *agent.action_values(turn_of(each))])
    np.testing.assert_array_equal(*answers)


@pytest.mark.parametrize(
    "spec", [ISRAELI, ISRAELI.replace(hidden_row=4), COW.replace(num_players=6)]
)
def test_sampled_decks_are_whole_packs_that_agree_with_all_that_was_seen(spec):
    position = last_choice(spec, "greedy" if spec.name == "israeli_poker" else "caller")
    seen = np.full(52, -1)
    for _, place, _ in (event for event in position.history(position.player) if event[0] == "card"):
        seen[place] = position.table.deck[place]
    decks = sampled_decks(position, "greedy", 50)
    assert (np.sort(decks, axis=1) == np.arange(52)).all()
    assert (decks[:, seen >= 0] == position.table.deck[seen >= 0]).all()
    assert len(np.unique(decks, axis=0)) > 40


def test_ranges_follow_bayes_rule_for_every_rival():
    spec = game_spec("cow_poke", num_players=3)
    position = Position(spec, seed=0)
    position.step(RAISE)  # the dealer, whose cards are at places 2 and 5
    position.step(CALL)
    high = holding(spec, lambda cards: cards.min(axis=1) >= 26)
    decks = sampled_decks(position, high, 1225)
    raiser, caller = ((decks[:, [place, place + 3]].min(axis=1) >= 26).mean() for place in (2, 0))
    # A quarter of all hands are high, and a move is taken to be random 6% of the time.
    assert raiser == pytest.approx(0.92, abs=0.03)
    assert caller < 0.03


def test_ranges_do_not_collapse_against_moves_that_the_model_never_makes():
    position = last_choice(COW, "maniac")
    rival = [0, 2] if position.player == 1 else [1, 3]
    hands = np.sort(sampled_decks(position, holding(COW, lambda cards: cards[:, 0] > 99))[:, rival])
    assert len(np.unique(hands, axis=0)) == 190


def late_bets(spec, seeds):
    """Of `pretrained` against itself: each hand's positions at which one seat would search."""
    agent, knowledge = load_agent("pretrained", spec), knowledge_of(spec)
    for seed in seeds:
        position, bets = Position(spec, seed), []
        while not position.done:
            turn = position.turn()
            blocks = spec.layout.decode(turn["observation"][None])
            if knowledge.is_late(blocks, turn["action_mask"][None])[0]:
                bets.append(position.copy())
            action = agent.act(turn)
            position.step(CALL if action == FOLD else action)
        yield [each for each in bets if each.player == bets[-1].player]


def test_plan_deals_from_the_public_ranges():
    position = last_choice(game_spec("cow_poke_race"), "greedy")
    search, rival = search_at(position, "greedy"), 1 - position.player
    [[reach]] = [kept.ranges for kept in search.infer(200, TRUSTING, [None])]
    seen = ranges(position, ["greedy"] * 2, position.player)[rival]
    order = np.lexsort(np.sort(reach.decks[:, reach.places]).T[::-1])
    np.testing.assert_allclose(reach.weights[order], seen.probabilities, atol=1e-4)
    assert seen.probabilities.max() > 2 / 190


@pytest.mark.filterwarnings("ignore:.* was trained for")
@pytest.mark.parametrize("players", [2, 3])
def test_kept_and_screened_ranges_are_those_of_asking_about_everything(players):
    spec = game_spec("cow_poke", num_players=players)
    model, asked = load_agent("pretrained", spec), []
    answer = model.probabilities
    model.probabilities = lambda turns: asked.append(len(turns["table"])) or answer(turns)

    for *earlier, last in late_bets(spec, range(2)):
        kept = [None]
        asked.clear()
        for position in *earlier, last:
            kept = search_at(position, model).infer(200, WARY, kept, knowledge_of(spec).likelihoods)
        few = sum(asked)
        [fresh] = search_at(last, model).infer(200, WARY, [None])
        for quick, full in zip(kept[0].ranges, fresh.ranges, strict=True):
            np.testing.assert_array_equal(quick.decks, full.decks)
            assert abs(quick.weights - full.weights).sum() / 2 < 0.03
        assert earlier
        assert few < 0.8 * (sum(asked) - few)


def test_kept_ranges_serve_only_the_same_hand():
    model, positions = holding(COW, is_pair), [Position(COW, seed=0) for _ in range(2)]
    positions[0].step(RAISE)
    positions[1].step(CALL)
    kept = search_at(positions[0], model).infer(200, WARY, [None])
    again, fresh = (
        search_at(positions[1], model).infer(200, WARY, each) for each in (kept, [None])
    )
    np.testing.assert_array_equal(again[0].ranges[0].weights, fresh[0].ranges[0].weights)


@pytest.mark.filterwarnings("ignore:.* was trained for")
@pytest.mark.parametrize("options", [{}, {"num_players": 3, "max_quiet_sows": 2}])
def test_shared_lone_sowings_give_the_rewards_of_asking_in_every_line(options):
    spec, questions = game_spec("cow_poke", **options), np.zeros(2)
    for position, *_ in late_bets(spec, range(4)):
        search = search_at(position, SowingSearch(load_agent("caller", spec)))
        search.infer(20, WARY, [None])
        settings, decks = (search._replay, search._players), search._decks(20)
        both = [
            Rollouts(*settings, knowledge, np.random.default_rng(0))
            for knowledge in (Knowledge(spec), knowledge_of(spec))
        ]
        np.testing.assert_array_equal(*(each.rewards(search._masks, decks) for each in both))
        questions += [each.questions[0] for each in both]
    assert questions[1] < questions[0]


def by_hole_cards(observations, masks):
    """Mixes its moves, differently for each holding, and whatever the order of the two cards."""
    cards = COW.layout.decode(observations)["hole_cards"][:, 0]
    odds = masks * (1 + (cards.prod(axis=1, keepdims=True) + 3 * np.arange(16)) % 5) ** 2
    return odds / odds.sum(axis=1, keepdims=True)


def test_a_thorough_plan_is_the_solvers_best_response_once_the_rest_is_small():
    position = Position(game_spec("cow_poke_race", max_quiet_sows=0, max_bets=2), seed=0)
    while position.table.round < 3:
        position.step(CALL if CALL in position.legal_actions() else position.legal_actions()[0])
    told, seat = position.as_start(public=True), position.player
    cards = told.deck.split()
    for place in seat, seat + 2:  # the mover's hole cards, or each of 231 pairs would be searched
        cards[place] = card_name(position.table.deck[place])
    spec = position.game_spec.replace(start=Start(" ".join(cards), 1, told.actions, told.draws))
    model = load_agent(by_hole_cards, spec)
    search = search_at(Position(spec, seed=0), model)
    [[reach]] = [kept.ranges for kept in search.infer(200, TRUSTING, [None])]
    settings = search._replay, search._players, knowledge_of(spec), np.random.default_rng(0)
    rollouts = Rollouts(*settings, choosing=True, exact=True)
    values = (
        reach.weights @ rollouts.rewards(search._masks, reach.decks[None], reach.weights[None])[0]
    )
    assert knowledge_of(spec).is_small(search._state).all()
    assert np.nanmax(values) == pytest.approx(
        Endgame(spec).best_response(model).by_seat[seat], abs=1e-3
    )
    planner = Planner(load_agent("random", spec), model, caution=0, thorough=True)
    assert planner.action_probs(Position(spec, seed=0).turn())[np.nanargmax(values)] == 1


def test_only_a_thorough_plan_bluffs_before_the_piles_are_laid():
    def timid(observations, masks):
        return np.where(masks[:, FOLD], FOLD, np.where(masks[:, CALL], CALL, masks.argmax(axis=1)))

    position = Position(game_spec("cow_poke_race", max_quiet_sows=0, max_bets=1), seed=0)
    position.step(CALL)
    agents = [load_agent(each, position) for each in ("caller", timid)]
    usual, thorough = (Planner(*agents, 20, 0, thorough=flag) for flag in (False, True))
    assert usual.action_probs(position.turn())[CALL] == 1
    assert thorough.action_probs(position.turn())[RAISE] > 0.9


def test_a_pickled_plan_goes_on_as_the_original_does():
    agent, turn = load_agent("plan:agent=search,samples=8", COW, seed=3), last_choice(COW).turn()
    agent.action_values(turn)
    twin = pickle.loads(pickle.dumps(agent))
    np.testing.assert_array_equal(twin.action_values(turn), agent.action_values(turn))


def test_the_name_of_the_first_version_loads_the_present_one():
    with pytest.warns(UserWarning, match="plan-v0 is gone"):
        assert load_agent("plan-v0:agent=greedy", COW).id.startswith("plan-v1:")


def test_a_starts_named_cards_are_known_and_its_moves_tell_nothing():
    spec = game_spec("cow_poke", start={"deck": "? ? ? As", "actions": [RAISE]})
    decks = sampled_decks(Position(spec, seed=0), holding(spec, is_pair))
    assert (decks[:, 3] == 51).all()
    assert is_pair(decks[:, [1, 3]]).mean() < 0.1


def test_action_values_are_those_of_playing_on_and_their_errors_are_honest():
    position = last_choice(ISRAELI, "random", seed=1)
    seat, agent = position.player, load_agent("plan:agent=random,samples=100", ISRAELI)
    estimates = [agent.action_values(position.observe(seat)) for _ in range(30)]
    means, errors, _ = np.moveaxis(estimates, 1, 0)
    assert np.isnan(means[0]).sum() == 3
    for action in position.legal_actions():
        rewards = []
        for seed in range(400):
            world = position.redeal(seat, seed)
            reward = world.step(action)
            while not world.done:
                reward = world.step(world.legal_actions()[0])
            rewards.append(reward[seat])
        assert np.std(rewards) > 0
        assert means[:, action].mean() == pytest.approx(np.mean(rewards), abs=np.std(rewards) / 6)
        assert means[:, action].std() == pytest.approx(errors[:, action].mean(), rel=0.45)


def test_only_a_certain_reward_has_no_error():
    position = last_choice(COW, "maniac")
    values = load_agent("plan:agent=caller,samples=2", COW).action_values(turn_of(position))
    assert values.errors[FOLD] == 0
    assert values.means[FOLD] == -position.table.committed[position.player]
    assert values.errors[CALL] > 0


def test_samples_that_agree_by_luck_keep_an_error():
    rewards = np.tile([5.0, 5.0], (1, 50, 1))
    values = ActionValues.of(rewards, np.zeros((1, 2), bool), np.ones((1, 2), bool), 100)
    assert values.errors.tolist() == [[0.2, 0.2]]
    assert values.loss_errors.tolist() == [[0, 0.2]]


def waiting(spec):
    """Calls, and captures only when it must."""

    def policy(observations, masks):
        weights = masks * (np.arange(16) == CALL) * 1.0
        captures = spec.layout.decode(observations)["captures"]
        weights[:, :10] = masks[:, :10] * np.where(captures, 1e-9, 1)
        return weights / weights.sum(axis=1, keepdims=True)

    return policy


def test_the_error_covers_rollouts_that_a_long_clock_cuts():
    spec = COW.replace(max_quiet_sows=10_000)
    planner = Planner(load_agent(waiting(spec), spec), samples=2)
    values = planner.action_values(turn_of(Position(spec, seed=0)))
    assert values.errors[CALL] >= spec.options.max_loss()


def test_action_values_run_under_the_real_clock():
    spec, clocks = COW.replace(max_quiet_sows=60), set()

    def watching(observations, masks):
        clocks.update(spec.layout.decode(observations)["max_quiet_sows"].tolist())
        return waiting(spec)(observations, masks)

    planner = Planner(load_agent(watching, spec), samples=2)
    assert planner.action_values(turn_of(Position(spec, seed=0))).errors[CALL] < 10
    assert clocks == {60}


def test_the_step_keeps_close_moves_mixed_and_ignores_the_stakes():
    policy, masks = np.array([[0.6, 0.3, 0.1, 0]]), np.array([[1, 1, 1, 0]])
    means, spreads = np.array([[0, 0, 1.0, 0]]), np.array([[0, 2.0, 2, 0]])
    stepped = [
        cautious_step(
            policy, Losses(means * unit, spreads * unit, np.full((1, 4), 200)), masks, 0.05
        )
        for unit in (1, 1000)
    ]
    np.testing.assert_allclose(stepped[0], [[2 / 3, 1 / 3, 0, 0]], atol=1e-3)
    np.testing.assert_allclose(*stepped)


def test_plan_beats_the_agent_that_it_is_built_on():
    agents = [load_agent(name, ISRAELI) for name in ("plan:agent=random,samples=24", "random")]
    assert evaluate_paired(ISRAELI, agents, deals=150, seed=0).payoffs[:, 0].mean() > 0.3


@pytest.mark.parametrize(
    "options",
    [
        {"num_players": 6, "limit": "no_limit", "stack": [3, 40, 9, 200, 1, 17], "hands": 3},
        {"max_quiet_sows": 10_000},
        {"ante": 5, "stack": 5, "max_quiet_sows": 0, "hands": 2},
        {"limit": "pot", "sow_from": "bottom", "max_quiet_sows": 3, "encoding": "planes"},
    ],
)
@pytest.mark.parametrize("thorough", [False, True])
def test_plan_plays_at_any_table(options, thorough):
    spec = game_spec("cow_poke", **options)
    assert (
        evaluate(spec, [f"plan:agent=random,samples=4,{thorough=}", "caller"], deals=3).deals == 3
    )


@pytest.mark.filterwarnings("ignore:.* was trained for")
@pytest.mark.parametrize("agent", ["pretrained-v0", "(search:samples=4)"])
def test_threads_run_whole_searches_if_that_is_safe_and_change_no_result(agent, monkeypatch):
    monkeypatch.setattr("pokerzoo.training.agents.planning.planner._FEW_WORLDS", 0)
    losses, on_main_thread = Search.losses, set()

    def noting(*arguments):
        on_main_thread.add(threading.current_thread() is threading.main_thread())
        return losses(*arguments)

    monkeypatch.setattr(Search, "losses", noting)
    agents = f"plan:agent={agent},samples=64", "caller"
    one, two = (evaluate(COW, agents, deals=6, num_threads=count).payoffs for count in (1, 2))
    np.testing.assert_array_equal(one, two)
    assert (False in on_main_thread) == (agent == "pretrained-v0")


def test_imagined_turns_leave_no_trace_in_an_agents_memory():
    class Counter:
        def reset(self, tables):
            self.turns = 0

        def act(self, turns):
            self.turns += 1
            return turns["action_mask"].argmax(axis=1)

    counter = Counter()
    evaluate(ISRAELI, [Planner(load_agent(counter, ISRAELI), samples=4), "random"], deals=2)
    assert counter.turns == 32  # each seat's 16 choices, with all tables in step


def test_cow_poke_without_its_history_is_refused():
    position, agent = last_choice(COW), load_agent("plan:agent=maniac", COW)
    for ask in agent.act, agent.action_values:
        with pytest.raises(ValueError, match="history"):
            ask(position.observe(position.player))
    with pytest.raises(ValueError, match="does not match this observation"):
        agent.act({**turn_of(position), "history": turn_of(position)["history"][:20]})


def test_plans_id_has_its_settings_and_loads_it():
    agent = load_agent("Plan:agent=(search:samples=9),samples=1e1", COW)
    search = "(search-v1:samples=9)"
    assert agent.id == f"plan-v1:agent={search},model={search},samples=10,caution=1"
    assert load_agent(agent.id, COW).id == agent.id


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("sample=3", "did you mean 'samples'"),
        ("agent=random,samples=0", "from 1 to"),
        ("agent=random,caution=-1", "caution must be"),
        ("agent=random,thorough=2", "thorough must be"),
        ("agent=Runs/None", "Runs/None: no such checkpoint"),
    ],
)
def test_bad_settings_are_refused(settings, cause):
    with pytest.raises(ValueError, match=cause):
        load_agent(f"plan:{settings}", COW)


def test_plan_on_a_mixture_has_a_component_for_each_member():
    members = load_agent("plan:agent=(mixture:caller=3,maniac=1)", COW).components()
    assert [(chance, each.name) for chance, each in members] == [
        (0.75, "plan on caller"),
        (0.25, "plan on maniac"),
    ]
