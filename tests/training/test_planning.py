import threading

import numpy as np
import pytest

from pokerzoo.envs import game_spec
from pokerzoo.envs.engine.position import Position
from pokerzoo.training.agents import load_agent
from pokerzoo.training.agents.cow_poke.sowing import SowingSearch
from pokerzoo.training.agents.planning import ActionValues, Planner
from pokerzoo.training.agents.planning.beliefs import ROBUST
from pokerzoo.training.agents.planning.games import knowledge_of
from pokerzoo.training.agents.planning.history import SeenHistory
from pokerzoo.training.agents.planning.lone_sowings import LoneSowings
from pokerzoo.training.agents.planning.rollouts import Players, Returns
from pokerzoo.training.agents.planning.search import KeptBeliefs, Search
from pokerzoo.training.agents.planning.values import Losses, cautious_step
from pokerzoo.training.arena import evaluate
from pokerzoo.training.arena.paired import evaluate_paired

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


def sampled_decks(position, model, samples=400):
    spec = position.game_spec
    turns = {key: value[None] for key, value in turn_of(position).items()}
    players = Players(load_agent("random", spec), load_agent(model, spec))
    search = Search(spec, turns, players, np.random.default_rng(0))
    return search.fresh_beliefs(samples, ROBUST).sample(samples)[0]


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
    seen = SeenHistory.from_tokens(turn_of(position)["history"][None]).decks[0]
    decks = sampled_decks(position, "greedy", 50)
    assert (np.sort(decks, axis=1) == np.arange(52)).all()
    assert (decks[:, seen >= 0] == position.table.deck[seen >= 0]).all()
    assert len(np.unique(decks, axis=0)) > 40


def test_beliefs_follow_bayes_rule_for_every_rival():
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


def test_beliefs_do_not_collapse_against_moves_that_the_model_never_makes():
    position = last_choice(COW, "maniac")
    rival = [0, 2] if position.player == 1 else [1, 3]
    hands = np.sort(sampled_decks(position, holding(COW, lambda cards: cards[:, 0] > 99))[:, rival])
    assert len(np.unique(hands, axis=0)) == 190


def late_bets(spec, seeds):
    """Of `pretrained` against itself: each hand's turns at which one seat would search."""
    agent, knowledge = load_agent("pretrained", spec), knowledge_of(spec.game)
    for seed in seeds:
        position, bets = Position(spec, seed), []
        while not position.done:
            turns = {key: value[None] for key, value in turn_of(position).items()}
            blocks = spec.layout.decode(turns["observation"])
            if knowledge.is_searched(blocks, turns["action_mask"])[0]:
                bets.append((position.player, turns))
            action = agent.act(turn_of(position))
            position.step(CALL if action == FOLD else action)
        yield [turns for seat, turns in bets if seat == bets[-1][0]]


@pytest.mark.filterwarnings("ignore:.* was trained for")
@pytest.mark.parametrize("players", [2, 3])
def test_kept_and_screened_beliefs_are_those_of_asking_about_everything(players, monkeypatch):
    noise = ROBUST._replace(negligible=0)  # or the order of the moves would matter
    monkeypatch.setattr("pokerzoo.training.agents.planning.search.ROBUST", noise)
    spec = game_spec("cow_poke", num_players=players)
    model, asked = load_agent("pretrained", spec), []
    answer = model.probabilities
    model.probabilities = lambda turns: asked.append(len(turns["table"])) or answer(turns)

    def search(turns):
        return Search(spec, turns, Players(model, model), np.random.default_rng(0))

    for *earlier, last in late_bets(spec, range(2)):
        kept = KeptBeliefs()
        asked.clear()
        for turns in *earlier, last:
            quick = search(turns).beliefs(200, kept)[0]
        few = sum(asked)
        full = search(last).fresh_beliefs(200, noise)[0]
        np.testing.assert_array_equal(quick.decks, full.decks)
        distance = abs(quick.weights - full.weights).sum(axis=(1, 2)) / 2
        assert distance.max() < 0.03
        assert earlier
        assert few < 0.8 * (sum(asked) - few)


@pytest.mark.filterwarnings("ignore:.* was trained for")
@pytest.mark.parametrize(
    "options", [{}, {"num_players": 3, "max_quiet_sows": 2}, {"lone_sower": "clock"}]
)
def test_shared_lone_sowings_give_the_rewards_of_asking_at_every_sowing(options):
    spec, checked = game_spec("cow_poke", **options), 0
    searching = SowingSearch(load_agent("caller", spec))
    for turns, *_ in late_bets(spec, range(8)):
        search = Search(spec, turns, Players(searching, searching), np.random.default_rng(0))
        decks, sowings = search.fresh_beliefs(60, ROBUST).sample(60), LoneSowings()
        asked, first, again = (
            search._rollouts(search._masks, decks).returns(search._players, sowings=each).rewards
            for each in (None, sowings, sowings)
        )
        np.testing.assert_array_equal(first, asked)
        np.testing.assert_array_equal(again, asked)
        checked += len(sowings._known)
    assert checked > 20


@pytest.mark.filterwarnings("ignore:.* was trained for")
@pytest.mark.parametrize(
    ("game", "model", "shared"),
    [
        ("cow_poke", "pretrained-v1", True),
        ("cow_poke", "pretrained-v0", False),
        ("cow_poke", "search", False),
        ("cow_poke_race", "pretrained-v1", False),  # its search assumes the other rule
        ("cow_poke_race", "pretrained-v2", True),
    ],
)
def test_lone_sowings_are_shared_only_if_the_model_makes_them_by_that_search(game, model, shared):
    spec = game_spec(game)
    assert bool(knowledge_of(spec.game).lone_sowings(load_agent(model, spec))) == shared


def test_kept_beliefs_serve_only_the_same_hand():
    kept = KeptBeliefs()
    for history, found in (b"deal, bet, call", 2), (b"deal, check", 0):
        kept.keep((0, 1), b"deal, bet", 2, [np.zeros(1)])
        assert kept.take((0, 0), history)[0] == 0
        assert kept.take((0, 1), history)[0] == found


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
    returns = Returns(np.tile([5.0, 5.0], (1, 50, 1)), np.zeros((1, 50, 2), bool))
    values = ActionValues.of(returns, np.ones((1, 2), bool), 100)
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
def test_plan_plays_at_any_table(options):
    spec = game_spec("cow_poke", **options)
    assert evaluate(spec, ["plan:agent=random,samples=4", "caller"], deals=3).deals == 3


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
    assert agent.id == f"plan-v0:agent={search},model={search},samples=10,caution=1"
    assert load_agent(agent.id, COW).id == agent.id


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("sample=3", "did you mean 'samples'"),
        ("agent=random,samples=0", "from 1 to"),
        ("agent=random,caution=-1", "caution must be"),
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
