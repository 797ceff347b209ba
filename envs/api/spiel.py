"""OpenSpiel's interfaces for a game and a state."""

from collections.abc import Callable, Mapping
from typing import Any

import pyspiel

from pokerzoo.envs.api.chance_tree import FIRST_SEAT, Node
from pokerzoo.envs.api.spiel_observers import Observer, Recall, has_recall_tensor
from pokerzoo.envs.checks import shown
from pokerzoo.envs.engine.game import GameSpec
from pokerzoo.envs.engine.table import MAX_PLAYERS
from pokerzoo.envs.poker.cards import NUM_CARDS, card_name

_LONGEST = 2**30 - 1  # OpenSpiel adds two such lengths in a 32-bit integer
_LISTS = "actions", "draws"
_NEWER = "start", "encoding", "lone_sower"


def register(name: str, defaults: GameSpec) -> None:
    if name not in pyspiel.registered_names():
        # OpenSpiel releases its factory after Python has shut down, which only a class survives.
        factory = type(name, (SpielGame,), {"name": name, "defaults": defaults})
        pyspiel.register_game(_game_type(name, defaults, defaults), factory)


def load(name: str, defaults: GameSpec, spec: GameSpec) -> Any:
    """Load a game in OpenSpiel, and register it first if this process has not."""
    register(name, defaults)
    return pyspiel.load_game(name, _parameters_of(spec))


class SpielGame(pyspiel.Game):  # type: ignore[misc]
    """A game for OpenSpiel, whose parameters are its options, `features` and `encoding`."""

    name: str
    defaults: GameSpec

    def __init__(self, parameters: dict[str, Any] | None = None):
        self.game_spec = spec = self.defaults.replace(**_options_from(parameters or {}))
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
        kind = _game_type(self.name, self.defaults, spec)
        super().__init__(kind, info, _shortened(_parameters_of(spec), self.defaults))
        # OpenSpiel makes its two observers on first use, and crashes if two threads do so at once.
        self.new_initial_state().observation_string(0)
        self.new_initial_state().information_state_string(0)

    def new_initial_state(self) -> "SpielState":
        return SpielState(self)

    def max_chance_nodes_in_history(self) -> int:
        """The first dealer, every card, and a draw after each deal and each move."""
        hands = self.game_spec.options.table_fields()["hands"]
        return int(min(1 + hands * (NUM_CARDS + 1) + self.max_game_length(), _LONGEST))

    def make_py_observer(self, kind: Any = None, params: Any = None) -> "Observer | Recall | None":
        """Make an observer of what one player knows, or return None for any other kind."""
        if isinstance(kind, dict):  # OpenSpiel's C++ leaves the kind out, rather than pass None
            kind, params = None, kind
        if params:
            raise ValueError(f"an observer takes no parameters, but was given {params}")
        if kind is None:
            return Observer(self.game_spec)
        if not kind.public_info or kind.private_info != pyspiel.PrivateInfoType.SINGLE_PLAYER:
            return None
        return Recall(self.game_spec) if kind.perfect_recall else Observer(self.game_spec)

    def __reduce__(self) -> tuple[Any, ...]:
        return load, (self.name, self.defaults, self.game_spec)


class SpielState(pyspiel.State):  # type: ignore[misc]
    """A state for OpenSpiel. A chance outcome is a card (0 to 51), or 52 plus a seat.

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
        """Return the payoffs. A match pays for all its hands at the end, as tree search expects."""
        position = self.node.position
        if position is None or not position.done:
            return [0.0] * self.node.spec.num_players
        return list(map(float, position.hands[-1].totals))

    def resample_from_infostate(self, player: int, uniform: Callable[[], float]) -> "SpielState":
        """Sample uniformly a state that `player` cannot tell from this one."""
        if player not in range(self.node.spec.num_players):
            raise ValueError(f"there is no player {player} at this table")
        return _state_after(self.get_game(), self.node.redealt_path(player, uniform))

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
            for question, action in self.node.path()
        )

    def __deepcopy__(self, memo: Any = None) -> Any:
        return self.clone()

    __copy__ = __deepcopy__

    def __reduce__(self) -> tuple[Any, ...]:
        return _state_after, (self.get_game(), self.history())


def _state_after(game: SpielGame, actions: list[int]) -> SpielState:
    state = game.new_initial_state()
    for action in actions:
        state.apply_action(action)
    return state


def _game_type(name: str, defaults: GameSpec, spec: GameSpec) -> Any:
    kind, counts = pyspiel.GameType, _player_counts(spec.game.spec())
    return kind(
        short_name=name,
        long_name=spec.game.title,
        dynamics=kind.Dynamics.SEQUENTIAL,
        chance_mode=kind.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kind.Information.IMPERFECT_INFORMATION,
        utility=kind.Utility.ZERO_SUM,
        reward_model=kind.RewardModel.TERMINAL,
        max_num_players=max(counts),
        min_num_players=min(counts),
        provides_information_state_string=True,
        provides_information_state_tensor=has_recall_tensor(spec),
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=_parameters_of(defaults),
    )


def _player_counts(spec: GameSpec) -> range:
    most = MAX_PLAYERS if "num_players" in spec.option_values() else spec.num_players
    return range(spec.num_players, most + 1)


def _parameters_of(spec: GameSpec) -> dict[str, Any]:
    """Write the options as numbers, flags or text with no commas, as OpenSpiel needs."""
    if spec.start and spec.start.origin:
        raise ValueError(
            "OpenSpiel's parameters cannot hold a start's origin or its to_move: leave them out, "
            "or save the position with as_start(public=True)"
        )
    options = spec.option_values() | {"features": spec.features, "encoding": spec.encoding}
    options["start"] = ";".join(
        f"{name}:{' '.join(map(str, value)) if name in _LISTS else value}"
        for name, value in (spec.start.hand_values() if spec.start else {}).items()
    )
    for name, value in options.items():
        if isinstance(value, list):
            raise ValueError(f"under OpenSpiel {name} must be one number, not {shown(value)}")
        if isinstance(value, str) and value.isdigit():
            options[name] = f"'{value}'"  # `wild_ranks=2` would be read back as a number
    return options


def _shortened(parameters: dict[str, Any], defaults: GameSpec) -> dict[str, Any]:
    """Drop the newer parameters at their defaults, since people use a game's string as a key."""
    usual = _parameters_of(defaults)
    unset = [name for name in _NEWER if parameters.get(name) == usual.get(name)]
    return {name: value for name, value in parameters.items() if name not in unset}


def _options_from(parameters: Mapping[str, Any]) -> dict[str, Any]:
    options = {
        name: value.strip("'") if isinstance(value, str) else value
        for name, value in parameters.items()
    }
    return options | ({"start": _start_from(options["start"])} if "start" in options else {})


def _start_from(text: str) -> Any:
    """Read a start written as `deck:As ?;dealer:1;actions:12 11`. Other text is JSON or a path."""
    fields = [[part.strip() for part in field.partition(":")] for field in text.split(";")]
    if fields[0][0] not in ("deck", "dealer", *_LISTS):
        return text or None
    return {name: _value_of(name, value) for name, _, value in fields if name}


def _value_of(name: str, text: str) -> Any:
    numbers = [int(word) if word.isdecimal() else word for word in text.split()]
    return numbers if name in _LISTS else numbers[0] if name == "dealer" and numbers else text
