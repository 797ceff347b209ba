"""The network of every trained agent."""

import torch
from torch import Tensor, nn
from torch.nn.functional import relu

from pokerzoo.envs import GameSpec

MAX_WIDTH = 1024
_ILLEGAL = -1e9


class SlotNetwork(nn.Module):
    """Scores each slot (a column or a pile) with the same weights, from the features alone.

    Each slot is read in the light of the table's features, the slots are pooled into a summary,
    and each slot is then scored in the light of that summary. The other actions and the value
    come from the summary.
    """

    def __init__(self, spec: GameSpec, slot_width: int, table_width: int):
        super().__init__()
        layout = spec.layout
        self.widths = {"slot_width": slot_width, "table_width": table_width}
        self.num_slots = layout.num_slots
        self.slot_features = slice(layout.raw_size, layout.table_features_start)
        slot_inputs = (layout.table_features_start - layout.raw_size) // layout.num_slots
        self.table_in = nn.Linear(layout.size - layout.table_features_start, table_width)
        self.table_to_slot = nn.Linear(table_width, slot_width)
        self.slot_in = nn.Linear(slot_inputs, slot_width, bias=False)
        self.slot_middle = nn.Linear(slot_width, slot_width)
        self.summary_in = nn.Linear(table_width + slot_width, table_width)
        self.summary_to_slot = nn.Linear(table_width, slot_width)
        self.slot_out = nn.Linear(slot_width, 1)
        self.summary_out = nn.Linear(table_width, spec.num_actions - layout.num_slots + 1)
        for layer in self.children():
            is_output = layer in (self.slot_out, self.summary_out)
            nn.init.orthogonal_(layer.get_parameter("weight"), 0.01 if is_output else 1.0)

    def forward(self, observations: Tensor, masks: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """The log-probability of each action, and the value."""
        slots = observations[:, self.slot_features].reshape(len(observations), -1, self.num_slots)
        slots = slots.permute(2, 0, 1).contiguous()  # slots first: sums over them are then fast
        table = relu(self.table_in(observations[:, self.slot_features.stop :]))
        slots = self.slot_in(slots).add_(self.table_to_slot(table)).relu_()
        slots = self.slot_middle(slots)
        summary = relu(self.summary_in(torch.cat([table, relu(slots).mean(dim=0)], dim=1)))
        slot_logits = self.slot_out((slots + self.summary_to_slot(summary)).relu_())
        value, other_logits = self.summary_out(summary).tensor_split([1], dim=1)
        logits = torch.cat([slot_logits[:, :, 0].T, other_logits], dim=1)
        if masks is not None:
            logits = logits.masked_fill(masks == 0, _ILLEGAL)
        return logits.log_softmax(dim=1), value
