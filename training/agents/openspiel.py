"""OpenSpiel's policies as agents. Each is shown a state rebuilt from the seat's history."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pokerzoo.envs import GameSpec
from pokerzoo.envs.api.chance_tree import FIRST_SEAT, Card
from pokerzoo.envs.api.spiel import SpielGame, load
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.engine.history import DRAW, MOVE, SEAT, SEEN
from pokerzoo.training.agents.base import Seed, Turns
from pokerzoo.training.agents.users import UserAgent

NAME = "openspiel_policy"


class OpenSpielAgent(UserAgent):
    """An OpenSpiel policy, bound to the game that it was made for."""

    def __init__(self, spiel_policy: Any, game: Any, seed: Seed = 0):
        if not isinstance(game, SpielGame):
            raise ValueError(f"the policy is for {game}, which is not a game of pokerzoo")
        if game.game_spec.options.table_fields()["hands"] != 1:
            raise ValueError(
                "OpenSpiel's state of a match holds the earlier hands, which agents are not "
                "shown: use hands=1"
            )
        super().__init__(_Replaying(spiel_policy, game), game.game_spec, seed, NAME)

    @property
    def spiel_policy(self) -> Any:
        return self.policy.policy

    @property
    def game(self) -> SpielGame:
        game: SpielGame = self.policy.game
        return game

    def for_table(self, spec: GameSpec) -> "OpenSpielAgent":
        """Refuse other options, since many policies silently play at random in unknown states."""
        if (spec.game, spec.option_values()) != (self.spec.game, self.spec.option_values()):
            raise ValueError(
                f"{self.name} plays {self.game}: the game, options and start must match"
            )
        return self


class PolicyWithoutGame:
    """A policy that names no game, such as a C++ solver's. It plays the game it is loaded for."""

    def __init__(self, policy: Any):
        self.policy = policy

    def for_table(self, spec: GameSpec) -> OpenSpielAgent:
        game = load(f"pokerzoo_{spec.game.short_id}", spec.game.spec(), spec)
        return OpenSpielAgent(self.policy, game)


class _Replaying:
    reads, reads_history = "raw", True

    def __init__(self, policy: Any, game: SpielGame):
        self.policy, self.game = policy, game

    def act(self, turns: Turns) -> Array:
        probabilities = turns["action_mask"].astype(np.float64)
        for row in np.flatnonzero(probabilities.sum(axis=1) > 1):
            odds = self.policy.action_probabilities(self._state_after(turns["history"][row]))
            probabilities[row] = _over_legal_actions(odds, probabilities[row])
        return probabilities

    def _state_after(self, tokens: Array) -> Any:
        """Rebuild the state, with arbitrary cards in the places that the seat has not seen."""
        spec, state = self.game.game_spec, self.game.new_initial_state()
        # Tokens count seats from the observer, and the first names the dealer.
        dealer = spec.start.dealer if spec.start else spec.num_players - 1
        shift = dealer - tokens[0, SEAT]
        moves, cards, draws = [], {}, {}
        for kind, seat, action, place, card in tokens.tolist():
            if kind == MOVE:
                moves.append(action - 1)
            elif kind == SEEN:
                cards[place - 1] = card - 1
            elif kind == DRAW:
                draws[len(moves)] = (seat + shift) % spec.num_players

        made = len(spec.start.actions) if spec.start else 0
        while state.is_chance_node() or made < len(moves):
            if not state.is_chance_node():
                action, made = moves[made], made + 1
            elif not isinstance(question := state.node.questions[0], Card):
                action = FIRST_SEAT + draws[made]
            elif (action := cards.get(question.place)) is None:
                action = min(set(state.node.outcomes()).difference(cards.values()))
            state.apply_action(action)
        return state


def _over_legal_actions(answer: Any, mask: Array) -> Array:
    """Read a dict by action, or an array over all actions, as a distribution over the legal ones.

    Deep CFR gives the legal part of a softmax over all actions, so its sum is less than 1. Where no
    legal action has any weight, all are equally likely.
    """
    weights = np.zeros(len(mask))
    if isinstance(answer, Mapping):
        weights[list(answer)] = list(answer.values())
    elif np.shape(answer) == mask.shape:
        weights[:] = answer
    else:
        raise ValueError(f"its answer is neither a dict by action nor {len(mask)} probabilities")
    if not (np.isfinite(weights).all() and (weights >= 0).all()):
        raise ValueError(f"its probabilities are {weights.tolist()}")
    weights = weights * mask if (weights * mask).any() else mask
    return np.asarray(weights / weights.sum())
