"""OpenSpiel's observers. A game shares each among all its states, so each thread has its own."""

import math
import threading
from typing import Any

import numpy as np

from pokerzoo.envs.api.chance_tree import cards_seen, named_cards
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.engine.game import CODES, GameSpec
from pokerzoo.envs.engine.table import NOBODY
from pokerzoo.envs.poker.cards import NUM_CARDS

MAX_RECALL_TENSOR = 100_000
Shapes = dict[str, tuple[int, ...]]


class _Views(threading.local):
    """A flat `tensor`, and in `dict` its named parts."""

    tensor: Any = None

    def __init__(self, spec: GameSpec, shapes: Shapes):
        self.spec = spec
        self.dict: dict[str, Array] = {}
        if shapes:
            ends = np.cumsum([math.prod(shape) for shape in shapes.values()])
            self.tensor = np.zeros(ends[-1], np.float32)
            for name, part in zip(shapes, np.split(self.tensor, ends[:-1]), strict=True):
                self.dict[name] = part.reshape(shapes[name])

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.spec,)


class Observer(_Views):
    """The observation of the other adapters, as a tensor with named views, or as text."""

    def __init__(self, spec: GameSpec):
        layout = spec.layout
        blocks = layout.blocks(spec.features) if spec.encoding == CODES else layout.planes.blocks
        super().__init__(spec, {block.name: block.shape or (1,) for block in blocks})

    def set_from(self, state: Any, player: int) -> None:
        position = state.node.position
        self.tensor[:] = position.observe(player)["observation"] if position else 0

    def string_from(self, state: Any, player: int) -> str:
        position, layout = state.node.position, self.spec.layout
        if position is None:
            return f"player_{player}"
        codes = self.spec.as_codes(position.observe(player)["observation"][None])
        blocks = (
            f"{name}: {' '.join(f'{number:.0f}' for number in numbers.flat)}"
            for name, numbers in layout.decode(codes[0, : layout.raw_size]).items()
        )
        return "\n".join((f"player_{player}", *blocks))


class Recall(_Views):
    """The information state: a seat's whole history, as text or one-hot.

    The tensor leaves out what a start fixes. Nor does it say when a card was seen, which follows
    from the moves.
    """

    def __init__(self, spec: GameSpec):
        super().__init__(spec, _recall_shapes(spec) if has_recall_tensor(spec) else {})
        named = named_cards(spec)
        self._fixed_moves = len(spec.start.actions) if spec.start else 0
        self._row_of_place = _numbered(set(range(NUM_CARDS)) - named.keys())
        self._column_of_card = _numbered(set(range(NUM_CARDS)) - set(named.values()))

    def set_from(self, state: Any, player: int) -> None:
        if self.tensor is None:
            raise ValueError(
                f"with these options the information state is too long for a tensor: "
                f"{_recall_size(self.spec):,} numbers, of at most {MAX_RECALL_TENSOR:,}. Allow "
                "fewer hands or moves, or use information_state_string or observation_tensor"
            )
        self.tensor[:] = 0
        self.dict["player"][player] = 1
        hands = state.node.position.hands if state.node.position else ()
        for cards, hand in zip(self.dict["cards"], hands, strict=False):
            for place, card in cards_seen(hand, player).items():
                if place in self._row_of_place:
                    cards[self._row_of_place[place], self._column_of_card[card]] = 1
        events = [event for hand in hands for event in hand.events][self._fixed_moves :]
        for row, event in enumerate(events):
            for name, value in zip(("seats", "actions", "draws"), event, strict=False):
                if value != NOBODY:
                    self.dict[name][row, value] = 1

    def string_from(self, state: Any, player: int) -> str:
        position = state.node.position
        entries: Any = position.history(player) if position else ()
        return "; ".join((f"player_{player}", *(" ".join(map(str, entry)) for entry in entries)))


def has_recall_tensor(spec: GameSpec) -> bool:
    return _recall_size(spec) <= MAX_RECALL_TENSOR


def _recall_size(spec: GameSpec) -> int:
    return sum(map(math.prod, _recall_shapes(spec).values()))


def _recall_shapes(spec: GameSpec) -> Shapes:
    hands, unnamed = int(spec.options.table_fields()["hands"]), NUM_CARDS - len(named_cards(spec))
    events = hands + spec.options.max_moves() - (len(spec.start.actions) if spec.start else 0)
    return {
        "player": (spec.num_players,),
        "cards": (hands, unnamed, unnamed),  # by place in the deck, the card seen there
        "seats": (events, spec.num_players),  # a row for each deal and move: who made it
        "actions": (events, spec.num_actions),
        "draws": (events, spec.num_players),  # whom chance then picked
    }


def _numbered(values: set[int]) -> dict[int, int]:
    return {value: number for number, value in enumerate(sorted(values))}
