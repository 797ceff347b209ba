"""OpenSpiel's interfaces for a game, a state and an observer."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyspiel

from pokerzoo.envs.api.chance_tree import FIRST_SEAT, Node
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.engine.game import Game, GameSpec
from pokerzoo.envs.engine.table import MAX_PLAYERS
from pokerzoo.envs.poker.cards import NUM_CARDS, card_name

_LONGEST = 2**30 - 1  # OpenSpiel adds two such lengths in a 32-bit integer


def register(game: Game) -> None:
    # OpenSpiel releases its factory after Python has shut down, which only a class survives.
    factory = type(f"SpielGame_{game.id}", (SpielGame,), {"game": game})
    pyspiel.register_game(_game_type(game), factory)


class SpielGame(pyspiel.Game):  # type: ignore[misc]
    """Its parameters are the game's options, and `features`."""

    game: Game

    def __init__(self, parameters: dict[str, Any] | None = None):
        options = {name: _unquoted(value) for name, value in (parameters or {}).items()}
        self.game_spec = spec = self.game.spec(**options)
        self.root = Node.root(spec)
        lowest, highest = spec.options.reward_range()
        info = pyspiel.GameInfo(
            num_distinct_actions=spec.num_actions,
            max_chance_outcomes=FIRST_SEAT + spec.num_players,
            num_players=spec.num_players,
            min_utility=lowest,
            max_utility=highest,
            utility_sum=0,
            max_game_length=min(spec.options.max_moves(), _LONGEST),
        )
        super().__init__(_game_type(self.game), info, _parameters(spec))

    def new_initial_state(self) -> "SpielState":
        return SpielState(self)

    def max_chance_nodes_in_history(self) -> int:
        """The first dealer, every card, and a draw after each deal and each move."""
        hands = self.game_spec.options.table_fields()["hands"]
        return int(min(1 + hands * (NUM_CARDS + 1) + self.max_game_length(), _LONGEST))

    def make_py_observer(self, kind: Any = None, params: Any = None) -> "Observer | Recall":
        if isinstance(kind, dict):  # OpenSpiel's C++ leaves the kind out, rather than pass None
            kind, params = None, kind
        if params:
            raise ValueError(f"an observer takes no parameters, but was given {params}")
        if kind is None:
            return Observer(self.game_spec)
        if not kind.public_info or kind.private_info != pyspiel.PrivateInfoType.SINGLE_PLAYER:
            raise ValueError("an observer shows the public information and one player's own")
        return Recall() if kind.perfect_recall else Observer(self.game_spec)


class SpielState(pyspiel.State):  # type: ignore[misc]
    """A chance outcome is a card (0 to 51), or 52 plus the seat that deals first or is drawn.

    A card is dealt when somebody first sees it. At a chance node, players observe the position
    before the move that led there.
    """

    def __init__(self, game: SpielGame):
        super().__init__(game)
        self.node = game.root

    def current_player(self) -> Any:
        position = self.node.position
        if position is None or self.node.questions:
            return pyspiel.PlayerId.CHANCE
        return pyspiel.PlayerId.TERMINAL if position.done else position.player

    def is_terminal(self) -> bool:
        return self.node.position is not None and self.node.position.done

    def chance_outcomes(self) -> list[tuple[int, float]]:
        if not self.node.questions:
            raise ValueError("this is not a chance node")
        outcomes = self.node.outcomes()
        return [(outcome, 1 / len(outcomes)) for outcome in outcomes]

    def returns(self) -> list[float]:
        """A match pays for all its hands at the end, since tree search wants terminal rewards."""
        returns = np.zeros(self.node.spec.num_players)
        if self.node.position is not None and self.node.position.done:
            for hand in self.node.position.hands:
                returns += hand.tables[0].rewards[: len(returns)]
        return returns.tolist()

    def resample_from_infostate(self, player: int, uniform: Callable[[], float]) -> "SpielState":
        """A state, each equally likely, that `player` cannot tell from this one."""
        if player not in range(self.node.spec.num_players):
            raise ValueError(f"there is no player {player} at this table")
        state: SpielState = self.get_game().new_initial_state()
        for action in self.node.redealt_path(player, uniform):
            state.apply_action(action)
        return state

    def _legal_actions(self, player: int) -> list[int]:
        return self.node.position.legal_actions() if self.node.position else []

    def _apply_action(self, action: int) -> None:
        self.node = self.node.child(action)

    def _action_to_string(self, player: int, action: int) -> str:
        if player != pyspiel.PlayerId.CHANCE:
            return self.node.spec.game.action_names[action]
        return card_name(action) if action < FIRST_SEAT else f"player_{action - FIRST_SEAT}"

    def __str__(self) -> str:
        return ", ".join(
            self._action_to_string(pyspiel.PlayerId.CHANCE if question else 0, action)
            for question, action in self.node.path
        )


class Observer:
    """The observation of the other adapters, as a tensor with named views, or as text."""

    def __init__(self, spec: GameSpec):
        self._layout = layout = spec.layout
        self.tensor = np.zeros(spec.observation_size, np.float32)
        self.dict = {
            block.name: self.tensor[layout.offsets[block.name]].reshape(block.shape or (1,))
            for block in layout.blocks(spec.features)
        }

    def set_from(self, state: SpielState, player: int) -> None:
        position = state.node.position
        self.tensor[:] = position.observe(player)["observation"] if position else 0

    def string_from(self, state: SpielState, player: int) -> str:
        position = state.node.position
        if position is None:
            return f"player_{player}"
        raw = position.observe(player)["observation"][: self._layout.raw_size]
        blocks = (
            f"{name}: {' '.join(f'{number:.0f}' for number in numbers.flat)}"
            for name, numbers in self._layout.decode(raw).items()
        )
        return "\n".join((f"player_{player}", *blocks))


class Recall:
    """The information state: a seat's whole history, as text. It has no tensor."""

    def __init__(self) -> None:
        self.tensor = None
        self.dict: dict[str, Array] = {}

    def set_from(self, state: SpielState, player: int) -> None:
        pass

    def string_from(self, state: SpielState, player: int) -> str:
        position = state.node.position
        entries: Any = position.history(player) if position else ()
        return "; ".join((f"player_{player}", *(" ".join(map(str, entry)) for entry in entries)))


def _game_type(game: Game) -> Any:
    kind, counts = pyspiel.GameType, _player_counts(game)
    return kind(
        short_name=f"pokerzoo_{game.short_id}",
        long_name=game.title,
        dynamics=kind.Dynamics.SEQUENTIAL,
        chance_mode=kind.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kind.Information.IMPERFECT_INFORMATION,
        utility=kind.Utility.ZERO_SUM,
        reward_model=kind.RewardModel.TERMINAL,
        max_num_players=max(counts),
        min_num_players=min(counts),
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=_parameters(game.spec()),
    )


def _player_counts(game: Game) -> range:
    spec = game.spec()
    most = MAX_PLAYERS if "num_players" in spec.option_values() else spec.num_players
    return range(spec.num_players, most + 1)


def _parameters(spec: GameSpec) -> dict[str, Any]:
    # In a game's string, `wild_ranks=2` would be read back as a number.
    return {
        name: f"'{value}'" if isinstance(value, str) and value.isdigit() else value
        for name, value in {**spec.option_values(), "features": spec.features}.items()
    }


def _unquoted(value: Any) -> Any:
    return value.strip("'") if isinstance(value, str) else value
