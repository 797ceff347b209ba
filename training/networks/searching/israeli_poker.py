"""The network `israeli_poker_search`."""

import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot, pad

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.compile.memory import scratch_space
from pokerzoo.envs.israeli_poker.analysis.placing import LAST_ROW
from pokerzoo.envs.israeli_poker.observation.features import MINE, THEIRS, WITH_CARD
from pokerzoo.envs.israeli_poker.rules.state import NUM_COLUMNS
from pokerzoo.envs.israeli_poker_v0 import GAME
from pokerzoo.training.networks.registry import register_network
from pokerzoo.training.networks.searching import widening
from pokerzoo.training.networks.searching.israeli_poker_inputs import (
    INPUTS,
    OF_HANDS,
    work_out_inputs,
)
from pokerzoo.training.networks.slots import ILLEGAL, AfterstateNetwork

_AT = widening.columns_of(INPUTS)
_OF_COLUMNS = slice(0, _AT["table_features"].start)
_READ = _AT["worth"].start
_POINTS = 4  # to one of the inner value, as in pretrained-v0
_TRUST = (0.2, 40.0)  # at first, in the last row: the weights of the inner logits and of the search


def _added_views() -> Tensor:
    """By before and after, added input and feature, like `AfterstateNetwork.views`."""
    views = [
        [_AT[name].start // NUM_COLUMNS + hand for name in (*OF_HANDS, "lead")]
        + [_AT[name].start // NUM_COLUMNS + THEIRS for name in OF_HANDS]
        for hand in (MINE, WITH_CARD)
    ]
    return one_hot(torch.tensor(views), _OF_COLUMNS.stop // NUM_COLUMNS).float()


@register_network("israeli_poker_search")
class IsraeliPokerSearchNetwork(AfterstateNetwork):
    """`afterstates`, told of the options and the rare hands. In the last row a search leads it."""

    architecture = "israeli_poker_search"
    reward_scale: Tensor  # the trainer sets it

    def __init__(self, spec: GameSpec, slot_width: int = 64, table_width: int = 32):
        widening.check_game(spec, GAME.id)
        super().__init__(spec, slot_width, table_width)
        added = _added_views()
        self.views = torch.cat(
            [pad(self.views, (0, added.shape[2] - self.views.shape[2])), added], 1
        )
        self.slot_features = _OF_COLUMNS
        widening.widen(self.slot_in, self.views.shape[1])
        widening.widen(self.table_in, _READ - _OF_COLUMNS.stop)
        self.log_trust = nn.Parameter(torch.tensor(_TRUST).log())
        self.register_buffer("reward_scale", torch.ones(()))

    def start_from(self, other: nn.Module) -> None:
        widening.adopt(self, other, AfterstateNetwork)

    def prepare(self, observations: Array, masks: Array) -> Array:
        inputs = widening.blank_inputs(INPUTS, observations)
        work_out_inputs(observations, inputs, scratch_space(LAST_ROW))
        return widening.as_rows(inputs)

    def forward(self, observations: Tensor, masks: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Of what `prepare` gave."""
        inputs = {name: observations[:, columns] for name, columns in _AT.items()}
        logits, value = super().forward(observations[:, :_READ])
        own_weight, search_weight = self.log_trust.exp()
        led = own_weight * logits.clamp(min=widening.RULED_OUT) + search_weight * inputs["worth"]
        logits = torch.where(inputs["searched"] > 0, led, logits)
        if masks is not None:
            logits = logits.masked_fill(masks == 0, ILLEGAL)
        value = widening.within(value * _POINTS * inputs["swing"], inputs["bounds"])
        return logits.log_softmax(dim=1), value * self.reward_scale
