"""How many bits do an agent's sowings and bets give away about its hole cards?

python examples/bits_given_away.py --agent pretrained --hands 100
"""

import numpy as np
import typer

from pokerzoo.envs import Position, game_spec
from pokerzoo.training.agents import load_agent
from pokerzoo.training.ranges import ranges

CALL = 11


def bits_known(position, agent, seat):
    """How far the entropy of the seat's range, as its opponent sees it, is below an even deal's."""
    odds = ranges(position, [agent, agent], observer=1 - seat)[seat].probabilities
    possible = odds[odds > 0]
    return np.log2(len(odds)) + possible @ np.log2(possible)


def main(agent: str = "greedy", hands: int = 20, game: str = "cow_poke_race", seed: int = 0):
    position = Position(game_spec(game), seed)
    player = load_agent(agent, position, seed)
    bits = {"sowings": np.zeros(hands), "bets": np.zeros(hands)}
    for hand in range(hands):
        seat = hand % 2
        player.reset()
        while not position.done:
            before = position.copy()
            position.step(player.act(position.turn()))
            if before.player == seat and not position.done:  # a showdown gives everything away
                kind = "bets" if CALL in before.legal_actions() else "sowings"
                gain = bits_known(position, player, seat) - bits_known(before, player, seat)
                bits[kind][hand] += gain
        position.restart()

    for kind, by_hand in bits.items():
        margin = 1.96 * by_hand.std(ddof=1) / hands**0.5
        print(f"{kind}: {by_hand.mean():.2f} ± {margin:.2f} bits a hand")
    print(f"The hole cards hold {np.log2(190):.2f} bits once the piles are laid.")


if __name__ == "__main__":
    typer.run(main)
