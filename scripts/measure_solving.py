"""Remakes the figures in docs/solving.md that no command gives. Name a run of `cow_poke_late`."""

import sys
from itertools import islice

import numpy as np

from pokerzoo.envs import Position, game_spec
from pokerzoo.envs.engine.resources import Threads
from pokerzoo.training.agents import load_agent
from pokerzoo.training.agents.resolve import Resolver
from pokerzoo.training.arena.statistics import half_width
from pokerzoo.training.ranges.boards import as_players_know
from pokerzoo.training.solve import solve
from pokerzoo.training.solving import Endgame, boards_of
from pokerzoo.training.solving.questions import Questions
from pokerzoo.training.solving.subgame import Subgame

BOARDS, HANDS, AFTER, KINDS = 32, 300, 3, {"safe": True, "unsafe": False}


def summary(figures):
    return f"{np.mean(figures):.3f} ± {half_width(np.array(figures)):.3f}"


def with_false_cards(board):
    """The exploitability of an equilibrium that is shown a random pair as its hole cards."""
    endgame, won = Endgame(board), 0
    game = endgame.subgame
    for seat, policy in enumerate(endgame.equilibrium().policies):
        plan = game.plan(seat, policy, 1).reshape(-1, game.seats[seat].root.stop)
        blind = plan.mean(axis=1).repeat(plan.shape[1])
        won += game.best_response(1 - seat, against=blind)[0].sum() / 2
    return won


def gains_from(position, agent, resolvers):
    """What each resolver wins from the agent from here on, exactly, as the mean of the seats."""
    game = Subgame(as_players_know(position.as_spec()))
    questions = [Questions(game.tree, seat) for seat in game.seats]
    arrivals = [each.arrival_of(agent, position.game_spec) for each in questions]

    def plans_of(player):
        return [questions[seat].plan_of(player, arrivals[seat], Threads(1)) for seat in range(2)]

    theirs, chance = plans_of(agent), game.chance_of([each.range for each in arrivals])
    payoffs = [game.payoffs(seat, against=theirs[1 - seat]) / chance for seat in range(2)]
    return [np.mean([*map(np.dot, plans_of(each), payoffs)]) for each in resolvers]


late = game_spec("cow_poke_late")
print("false cards:", summary([*map(with_false_cards, islice(boards_of(late, 0), BOARDS))]))

agent = load_agent(sys.argv[1], late)
agents = [agent, *(Resolver(agent, AFTER, safe) for safe in KINDS.values())]
solution = solve(late, agents, boards=BOARDS, tolerance=None)
plain, *resolved = (np.array(found.by_board) for _, found in solution.responses)
print("as it is:", summary(plain))
for name, each in zip(KINDS, resolved, strict=True):
    share, least = 1 - each.mean() / plain.mean(), (plain - each).min()
    print(f"{name}: {summary(each)}, {share:.0%} less, and {least:.3f} at least", flush=True)

position = Position(game_spec("cow_poke_race"), seed=0)
agent, gains = load_agent("pretrained-v2", position), np.zeros((HANDS, len(KINDS)))
resolvers = [Resolver(agent, AFTER, safe) for safe in KINDS.values()]
for hand in range(HANDS):
    position.restart()
    while not position.done and position.table.round < AFTER:
        position.step(agent.act(position.turn()))
    if not position.done:
        gains[hand] = gains_from(position, agent, resolvers)
for name, each in zip(KINDS, gains.T, strict=True):
    print(f"{name}, in the race: wins {summary(each)}")
