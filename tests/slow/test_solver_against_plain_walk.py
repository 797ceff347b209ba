"""The solver against a recursion that plays every deal, and shares nothing between them."""

from collections import defaultdict
from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np
import pytest
from network_help import scrambled

from pokerzoo.envs import Position, game_spec
from pokerzoo.envs.poker import card_name
from pokerzoo.training.agents import load_agent
from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.solve import solve
from pokerzoo.training.solving import Endgame


def small_start(game, moves, open_places, seed=3, **options):
    """A random hand with all but its last `moves`, in which only `open_places` are unnamed."""
    position, chance = Position(game_spec(game, **options), seed), np.random.default_rng(seed)
    earlier = []
    while not position.done:
        earlier.append(position.copy())
        position.step(chance.choice([a for a in position.legal_actions() if a != 10]))
    start = earlier[-moves].as_start().values()
    deck = ["?" if at in open_places else card for at, card in enumerate(start["deck"].split())]
    return game_spec(game, **options, start=start | {"deck": deck, "origin": None})


class Line(NamedTuple):
    """One deal at one point of the hand. `choices` has each (turn, action) so far."""

    position: Position
    weight: float
    reward: float = 0
    choices: tuple = ()


class PlainWalk:
    def __init__(self, spec, agent, from_ranges=False):
        self.spec, self.agent, self._odds = spec, agent, {}
        cards, decks = spec.start.cards, []
        for order in permutations(card for card in range(52) if card not in cards):
            deck = cards.copy()
            deck[cards < 0] = order
            decks.append([card_name(card) for card in deck])
        lines = [line for deck in decks for line in self._dealt(deck, from_ranges)]
        total = sum(line.weight for line in lines)
        self.roots = [line._replace(weight=line.weight / total) for line in lines]

    def odds(self, line):
        """The agent's probabilities, once it has been shown its own earlier choices."""
        seat = line.position.player
        if (key := (seat, line.position.history(seat))) not in self._odds:
            self.agent.reset()
            earlier = [choice for choice in line.choices if choice[0]["seat"] == seat]
            self._odds[key] = self.agent.average_probs(line.position.turn(), earlier)
        return self._odds[key]

    def after(self, line, action, seat, by_agent, draws=(0, 1)):
        """Each way in which chance can follow a move."""
        weight = line.weight * (self.odds(line)[action] if by_agent else 1)
        is_choice = len(line.position.legal_actions()) > 1
        choices, found = line.choices + ((line.position.turn(), action),) * is_choice, {}
        for draw in draws if weight else ():
            position = line.position.copy()
            reward = position.scripted_step(action, draw)[seat]
            found[int(position.table.drawn)] = position, reward
        return [Line(at, weight / len(found), reward, choices) for at, reward in found.values()]

    def best_response(self, seat, lines=None):
        """By recursion over the sets of lines that `seat` cannot tell apart."""
        total, groups = 0, defaultdict(list)
        for line in self.roots if lines is None else lines:
            total += line.weight * line.reward
            if not line.position.done:
                groups[line.position.history(seat)].append(line)
        for group in groups.values():
            by_agent, legal = group[0].position.player != seat, group[0].position.legal_actions()
            nexts = [[x for at in group for x in self.after(at, a, seat, by_agent)] for a in legal]
            total += (sum if by_agent else max)(self.best_response(seat, each) for each in nexts)
        return total

    def _dealt(self, deck, from_ranges):
        start = self.spec.start
        if not from_ranges:
            found = {}
            for draw in range(2):
                position = Position(self.spec, 0)
                with position.scripted_draw(draw):
                    position.restart(deck)
                found[int(position.table.drawn)] = position
            return [Line(position, 1 / len(found)) for position in found.values()]
        lines, draws = [Line(Position(self.spec.replace(start=None), 0, deck), 1)], [*start.draws]
        for action in start.actions:
            lines = [
                x for at in lines for x in self.after(at, action, 0, True, draws[:1] or (0, 1))
            ]
            if lines and lines[0].position.table.drawn >= 0:
                del draws[:1]
        return lines


def picky(observations, masks):
    """Its odds hang on every number that it is shown, and so on the order of its hole cards."""
    taste = 1.2 + np.sin(observations @ np.arange(observations.shape[1]))
    weights = masks * taste[:, None] ** (np.arange(masks.shape[1]) % 3)
    return weights / weights.sum(axis=1, keepdims=True)


class Brooding:
    """A user's agent whose mood, which it keeps to itself, hangs on all that it has seen."""

    def __init__(self):
        self.moods = defaultdict(float)

    def reset(self, tables):
        self.moods.clear()

    def act(self, turns):
        keys, seen = [*zip(turns["table"], turns["seat"], strict=True)], turns["observation"]
        for key, row in zip(keys, seen, strict=True):
            self.moods[key] = np.sin(3 * self.moods[key] + float(row[:60] @ np.arange(60)))
        moods = np.array([1.2 + self.moods[key] for key in keys])
        weights = turns["action_mask"] * moods[:, None] ** (np.arange(16) % 3)
        return weights / weights.sum(axis=1, keepdims=True)


@cache
def late_in_the_race(open_places=(0, 1, 2, 3, 50)):
    return small_start("cow_poke_race", 5, open_places, max_bets=1, max_quiet_sows=0)


def network(architecture):
    return lambda spec: NeuralAgent(scrambled(spec, architecture), spec)


def in_float64(architecture):
    """Its sums in float32 would round differently for one turn and for a batch."""

    def make(spec):
        wide = scrambled(spec, architecture).double()
        wide.register_forward_pre_hook(lambda _, inputs: (inputs[0].double(), inputs[1]))
        return NeuralAgent(wide, spec)

    return make


AGENTS = {
    "order": lambda spec: picky,
    "no order": in_float64("slots"),
    "history": network("listening"),
    "a network's memory": network("counting"),
    "a user's memory": lambda spec: Brooding(),
    "mixture": lambda spec: {picky: 2, "greedy": 1, network("counting")(spec): 1},
}


@pytest.mark.parametrize(
    "arguments",
    [
        ("israeli_poker", 6, (44, 45, 46, 51), {}),
        ("israeli_poker", 6, (41, 44, 45, 47), {"hidden_row": 0, "scoring": "majority"}),
        ("israeli_poker", 5, (30, 31, 45, 46), {"hidden_row": 4}),
        ("cow_poke", 4, (0, 1, 2, 3), {"limit": "no_limit", "stack": [9, 14], "max_quiet_sows": 0}),
        ("cow_poke", 7, (0, 1, 20), {"max_bets": 1, "max_quiet_sows": 0}),
        ("cow_poke_race", 7, (0, 1, 2, 3), {"max_bets": 1, "max_quiet_sows": 1}),
    ],
    ids=["last row", "cards turn up", "fourth row", "no limit", "a pile card", "the race"],
)
def test_best_responses_agree_with_a_plain_walk(arguments):
    *start, options = arguments
    spec = small_start(*start, **options)
    agent, endgame = load_agent(picky, spec), Endgame(spec)
    assert endgame.information_sets > 10
    expected = list(map(PlainWalk(spec, agent).best_response, range(2)))
    assert endgame.best_response(agent).by_seat == pytest.approx(expected, abs=1e-6)
    [(_, over_boards)] = solve(spec, [agent], tolerance=None).responses
    assert over_boards.by_seat == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("kind", AGENTS)
@pytest.mark.parametrize("from_ranges", [False, True], ids=["even deal", "its ranges"])
def test_every_kind_of_agent_is_answered_exactly(kind, from_ranges):
    spec = late_in_the_race()
    agent = load_agent(AGENTS[kind](spec), spec)
    expected = list(map(PlainWalk(spec, agent, from_ranges).best_response, range(2)))
    endgame = Endgame(spec, ranges=agent if from_ranges else None)
    assert endgame.best_response(agent).by_seat == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("kind", ["order", "history"])
def test_action_values_agree_with_a_plain_walk(kind):
    spec = late_in_the_race()
    agent = load_agent(AGENTS[kind](spec), spec)
    walk, expected = PlainWalk(spec, agent), defaultdict(lambda: np.zeros(2 + spec.num_actions))

    def value(line, reach):
        """Seat 0's reward from here. `reach` has each seat's own part in it, and then chance's."""
        if line.position.done:
            return line.reward
        seat, legal, odds = line.position.player, line.position.legal_actions(), walk.odds(line)
        values = np.zeros(spec.num_actions)
        for action in legal:
            for each in walk.after(line._replace(weight=1), action, 0, by_agent=False):
                step = [odds[action] if seat == own else 1 for own in range(2)]
                values[action] += each.weight * value(each, reach * [*step, each.weight])
        if len(legal) > 1:
            figures = expected[line.position.turn()["observation"].tobytes()]
            figures[0] = reach[seat]
            figures[1:] += reach[1 - seat] * reach[2] * np.array([1, *(-1) ** seat * values])
        return odds @ values

    reward = sum(line.weight * value(line, np.array([1, 1, line.weight])) for line in walk.roots)
    found = Endgame(spec).action_values(agent)
    assert found.rewards == pytest.approx([reward, -reward], abs=1e-5)
    assert len(found) == len(expected)
    observations = spec.convert(found.turns()["observation"])
    ours = np.column_stack([found.reach, found.rival_reach, found.values])
    assert ours == pytest.approx(
        np.array([expected[row.tobytes()] for row in observations]), abs=1e-6
    )


def test_a_start_with_no_choice_left_has_its_value():
    spec = small_start("israeli_poker", 1, ())
    position = Position(spec, 0)
    solution = solve(spec, ["random"])
    assert solution.information_sets == solution.equilibrium.exploitability == 0
    assert solution.equilibrium.value == position.step(position.legal_actions()[0])[0]
