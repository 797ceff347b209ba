"""The networks of trained agents. Both read the features alone, and treat all slots alike."""

from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, one_hot, relu

from pokerzoo.envs import GameSpec
from pokerzoo.envs.checks import whole_number
from pokerzoo.training.networks import protocol, registry

MAX_WIDTH = 1024
ILLEGAL = -1e9


class Network(protocol.Network):
    """Reads each slot (a column or a pile) in the light of the table's features, pools the slots
    into a summary, and then judges each slot in the light of that summary.
    """

    architecture: ClassVar[str]
    reads = "features"

    def __init__(
        self, spec: GameSpec, slot_width: int, table_width: int, inputs: int, outputs: int
    ):
        super().__init__()
        layout = spec.layout
        slot_width = whole_number("slot_width", slot_width, 1, MAX_WIDTH)
        table_width = whole_number("table_width", table_width, 1, MAX_WIDTH)
        self.design = {
            "architecture": self.architecture,
            "slot_width": slot_width,
            "table_width": table_width,
        }
        self.num_slots = layout.num_slots
        self.slot_features = slice(layout.raw_size, layout.table_features_start)
        self.table_in = nn.Linear(layout.size - layout.table_features_start, table_width)
        self.table_to_slot = nn.Linear(table_width, slot_width)
        self.slot_in = nn.Linear(inputs, slot_width, bias=False)
        self.slot_middle = nn.Linear(slot_width, slot_width)
        self.summary_in = nn.Linear(table_width + slot_width, table_width)
        self.summary_to_slot = nn.Linear(table_width, slot_width)
        self.slot_out = nn.Linear(slot_width, outputs)
        self.summary_out = nn.Linear(table_width, spec.num_actions - layout.num_slots + 1)
        for layer in self.children():
            is_output = layer in (self.slot_out, self.summary_out)
            nn.init.orthogonal_(layer.get_parameter("weight"), 0.01 if is_output else 1.0)

    def forward(self, observations: Tensor, masks: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """The log-probability of each action, and the value as a column."""
        slots = torch.unflatten(observations[:, self.slot_features], 1, (-1, self.num_slots))
        slots = slots.permute(2, 0, 1).contiguous()  # slots first: sums over them are then fast
        table = relu(self.table_in(observations[:, self.slot_features.stop :]))
        logits, value = self._judge(slots, table)
        if masks is not None:
            logits = logits.masked_fill(masks == 0, ILLEGAL)
        return logits.log_softmax(dim=1), value

    def _judge(self, slots: Tensor, table: Tensor) -> tuple[Tensor, Tensor]:
        """The logits and the value."""
        raise NotImplementedError

    def _read(self, slots: Tensor, table: Tensor) -> Tensor:
        return self.slot_middle.forward(slots.add_(self.table_to_slot(table)).relu_())

    def _summarise(self, slots: Tensor, table: Tensor) -> Tensor:
        return relu(self.summary_in(torch.cat([table, relu(slots).mean(dim=0)], dim=1)))

    def _score(self, slots: Tensor, summary: Tensor) -> Tensor:
        return self.slot_out.forward((slots + self.summary_to_slot(summary)).relu_())


@registry.register_network("slots")
class SlotNetwork(Network):
    """A slot's score is its logit. The other actions and the value come from the summary."""

    architecture = "slots"

    def __init__(self, spec: GameSpec, slot_width: int = 48, table_width: int = 64):
        super().__init__(spec, slot_width, table_width, spec.layout.features_a_slot, 1)

    def _judge(self, slots: Tensor, table: Tensor) -> tuple[Tensor, Tensor]:
        slots = self._read(self.slot_in(slots), table)
        summary = self._summarise(slots, table)
        slot_logits = self._score(slots, summary)[:, :, 0].T
        value, other_logits = self.summary_out(summary).tensor_split([1], dim=1)
        return torch.cat([slot_logits, other_logits], dim=1), value


@registry.register_network("afterstates")
class AfterstateNetwork(Network):
    """Judges each slot twice with the same weights: as it stands, and as a move would leave it.

    A logit is what the move adds to its slot's merit. The value sums the slots' worth, each before
    or after as the policy would have it, so whatever teaches the value also sharpens the policy.
    """

    architecture = "afterstates"
    _MERIT_SCALE, _WORTH_SCALE = 4, 1 / 4  # logits must grow large, and values stay near ±1
    views: Tensor

    def __init__(self, spec: GameSpec, slot_width: int = 48, table_width: int = 64):
        layout = spec.layout
        if layout.afterstates is None:
            raise ValueError(f"{spec.game.id} has no features for the architecture afterstates")
        super().__init__(spec, slot_width, table_width, len(layout.afterstates.pairs), 2)
        self.playable = layout.slot_feature_number(layout.afterstates.playable)
        # By before and after, input and feature. Picking through the weights spares a copy.
        none = layout.features_a_slot
        numbers = [
            [layout.slot_feature_number(feature) if feature else none for feature in view]
            for view in zip(*layout.afterstates.pairs, strict=True)
        ]
        views = one_hot(torch.tensor(numbers), none + 1)[:, :, :none].float()
        self.register_buffer("views", views, persistent=False)

    def _judge(self, slots: Tensor, table: Tensor) -> tuple[Tensor, Tensor]:
        shut = slots[:, :, self.playable] == 0
        before, after = (
            self._read(linear(slots, weights), table)
            for weights in self.slot_in.weight @ self.views
        )
        summary = self._summarise(before, table)
        before, after = self._score(before, summary), self._score(after, summary)
        worth_gained, merit_gained = (after - before).unbind(dim=2)
        logits = (merit_gained * self._MERIT_SCALE).masked_fill(shut, ILLEGAL)
        worth = before[:, :, 0] + logits.detach().softmax(dim=0) * worth_gained
        return logits.T, self.summary_out(summary) + worth.sum(dim=0)[:, None] * self._WORTH_SCALE


ARCHITECTURES = {kind.architecture: kind for kind in (SlotNetwork, AfterstateNetwork)}


def make_network(
    spec: GameSpec, slot_width: int, table_width: int, architecture: str = "slots"
) -> protocol.Network:
    """In the order of arguments that was released."""
    return registry.make_network(spec, architecture, slot_width=slot_width, table_width=table_width)
