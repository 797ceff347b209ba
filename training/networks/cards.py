"""A network that learns from the raw cards. It is told nothing of what makes a good hand."""

import torch
from torch import Tensor
from torch.nn.functional import relu

from pokerzoo.envs import GameSpec
from pokerzoo.envs.checks import whole_number
from pokerzoo.training.networks.arrangements import ARRANGEMENTS
from pokerzoo.training.networks.hands import HandReader
from pokerzoo.training.networks.mlp import linear_layer
from pokerzoo.training.networks.protocol import ILLEGAL, MAX_WIDTH, Network
from pokerzoo.training.networks.registry import register_network


@register_network("cards")
class CardNetwork(Network):
    """Scores my cards against the opponents', with the same weights before and after each move.

    A slot's logit is the score that its move adds, and the value includes the expected gain from
    the policy's move. The logits of other actions, such as bets, come from a summary of the table.
    """

    reads, thread_safe = "raw", True
    _LOGIT_SCALE, _VALUE_SCALE = 4, 1 / 4  # logits must grow large, and values stay near ±1
    numbers: Tensor
    units: Tensor

    def __init__(self, spec: GameSpec, width: int = 48):
        super().__init__()
        if spec.game not in ARRANGEMENTS:
            raise ValueError(f"it does not know where the cards of {spec.game.id} lie")
        width, layout = whole_number("width", width, 1, MAX_WIDTH), spec.layout
        self.arrangement = ARRANGEMENTS[spec.game](spec)
        self.reader = HandReader(width)

        sizes = torch.tensor([block.size for block in layout.raw])
        is_read = torch.tensor([b.name not in self.arrangement.left_out for b in layout.raw])
        units = torch.tensor([block.unit for block in layout.raw]).repeat_interleave(sizes)
        numbers = is_read.repeat_interleave(sizes).nonzero()[:, 0]
        self.register_buffer("numbers", numbers, persistent=False)
        self.register_buffer("units", units[numbers], persistent=False)

        other_actions = spec.num_actions - layout.num_slots
        self.table_in = linear_layer(len(numbers) + other_actions, width, gain=0.5)
        self.table_to_slot = linear_layer(width, width, gain=0.5)
        self.mine_in = linear_layer(width, width)
        self.rivals_in = linear_layer(width, width)
        self.slot_out = linear_layer(width, 2, gain=0.01)
        self.summary_in = linear_layer(2 * width, width)
        self.summary_out = linear_layer(width, 1 + other_actions, gain=0.01)

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        hands = self.arrangement(observations, self.reader)
        numbers = (observations.index_select(1, self.numbers) / self.units).log1p() / 2
        other_masks = masks[:, self.arrangement.num_slots :].float()
        table = relu(self.table_in(torch.cat([numbers, other_masks], dim=1)))
        setting = self.rivals_in(hands.rivals) + self.table_to_slot(table)
        before, after = (
            relu(self.mine_in(self.reader(counts)) + setting)
            for counts in (hands.mine, hands.mine + hands.offered)
        )
        summary = relu(self.summary_in(torch.cat([table, before.mean(dim=0)], dim=1)))
        outputs = self.summary_out(summary)

        standing = self.slot_out(before)
        value_gained, score_gained = ((self.slot_out(after) - standing) * hands.taken).unbind(dim=2)
        logits = torch.cat([score_gained.T * self._LOGIT_SCALE, outputs[:, 1:]], dim=1)
        policy = logits.detach().masked_fill(masks == 0, ILLEGAL).softmax(dim=1)
        expected = (policy[:, : self.arrangement.num_slots].T * value_gained).sum(dim=0)
        slot_values = standing[:, :, 0].sum(dim=0) + expected
        return logits, outputs[:, 0] + slot_values * self._VALUE_SCALE
