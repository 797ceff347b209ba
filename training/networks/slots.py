"""The networks that read only the features, and share their weights between slots.

A slot is a column in Israeli Poker, and a pile in Cow Poke.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, one_hot, pad, relu

from pokerzoo.envs import GameSpec
from pokerzoo.envs.checks import whole_number
from pokerzoo.training.networks.protocol import ILLEGAL, MAX_WIDTH, Network
from pokerzoo.training.networks.registry import register_network

_LOGIT_SCALE, _VALUE_SCALE = 4, 1 / 4  # logits must grow large, and values stay near ±1


class FeatureNetwork(Network):
    """Splits the features into those of each slot and those of the table."""

    reads, thread_safe = "features", True
    ignores_hole_order = True  # the features see the hole cards as a set

    def __init__(self, spec: GameSpec):
        super().__init__()
        self.num_slots = spec.layout.num_slots
        self.slot_features = slice(spec.layout.raw_size, spec.layout.table_features_start)

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        slots = torch.unflatten(observations[:, self.slot_features], 1, (-1, self.num_slots))
        return self._run(slots, observations[:, self.slot_features.stop :])

    def _run(self, slots: Tensor, table: Tensor) -> tuple[Tensor, Tensor]:
        """Return the logits and the value, from features as [B, feature, slot] and [B, feature]."""
        raise NotImplementedError


class SummaryNetwork(FeatureNetwork):
    """Encodes each slot, pools the slots into a summary, and scores each given that summary."""

    def __init__(
        self, spec: GameSpec, slot_width: int, table_width: int, inputs: int, outputs: int
    ):
        super().__init__(spec)
        layout = spec.layout
        slot_width, table_width = _checked_widths(slot_width, table_width)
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

    def _run(self, slots: Tensor, table: Tensor) -> tuple[Tensor, Tensor]:
        slots = slots.permute(2, 0, 1).contiguous()  # slots first: sums over them are then fast
        return self._heads(slots, relu(self.table_in(table)))

    def _heads(self, slots: Tensor, table: Tensor) -> tuple[Tensor, Tensor]:
        raise NotImplementedError

    def _read(self, slots: Tensor, table: Tensor) -> Tensor:
        return self.slot_middle.forward(slots.add_(self.table_to_slot(table)).relu_())

    def _summarise(self, slots: Tensor, table: Tensor) -> Tensor:
        return relu(self.summary_in(torch.cat([table, relu(slots).mean(dim=0)], dim=1)))

    def _score(self, slots: Tensor, summary: Tensor) -> Tensor:
        return self.slot_out.forward((slots + self.summary_to_slot(summary)).relu_())


@register_network("slots")
class SlotNetwork(SummaryNetwork):
    """A slot's score is its logit. The other actions and the value come from the summary."""

    def __init__(self, spec: GameSpec, slot_width: int = 48, table_width: int = 64):
        super().__init__(spec, slot_width, table_width, spec.layout.features_a_slot, 1)

    def _run(self, slots: Tensor, table: Tensor) -> tuple[Tensor, Tensor]:
        """While Cow Poke's players bet, every pile's features are blank, so one stands for all."""
        all_blank = torch.is_inference_mode_enabled() and not slots.flatten(1).norm(dim=1).any()
        return super()._run(slots[:, :, :1] if all_blank else slots, table)

    def _heads(self, slots: Tensor, table: Tensor) -> tuple[Tensor, Tensor]:
        slots = self._read(self.slot_in(slots), table)
        summary = self._summarise(slots, table)
        slot_logits = self._score(slots, summary)[:, :, 0].T.expand(-1, self.num_slots)
        value, other_logits = self.summary_out(summary).tensor_split([1], dim=1)
        return torch.cat([slot_logits, other_logits], dim=1), value[:, 0]


@register_network("afterstates")
class AfterstateNetwork(SummaryNetwork):
    """Scores each slot twice with the same weights: before a move there, and after it.

    A logit is what the move adds to its slot's score. The value sums the slots' values, with the
    gain from each move weighted by the policy. So training the value also improves the policy.
    """

    views: Tensor

    def __init__(self, spec: GameSpec, slot_width: int = 48, table_width: int = 64):
        views, playable = _afterstate_views(spec)
        super().__init__(spec, slot_width, table_width, views.shape[1], 2)
        self.playable = playable
        self.register_buffer("views", views, persistent=False)

    def _heads(self, slots: Tensor, table: Tensor) -> tuple[Tensor, Tensor]:
        closed = slots[:, :, self.playable] == 0
        before, after = (
            self._read(linear(slots, weights), table)
            for weights in self.slot_in.weight @ self.views
        )
        summary = self._summarise(before, table)
        before, after = (self._score(each, summary).permute(2, 0, 1) for each in (before, after))
        logits, value = _gains(before, after, closed)
        return logits, self.summary_out(summary)[:, 0] + value


@register_network("gains")
class GainNetwork(FeatureNetwork):
    """The network `afterstates` without the summary: two layers, and no slot sees another.

    The batch is the last axis throughout, which is faster on a CPU when layers are this narrow.
    """

    views: Tensor

    def __init__(self, spec: GameSpec, slot_width: int = 48, table_width: int = 64):
        super().__init__(spec)
        slot_width, table_width = _checked_widths(slot_width, table_width)
        views, self.playable = _afterstate_views(spec)
        # The table's features, and a 1 for the bias, are the same in both views.
        alike = torch.eye(spec.layout.size - spec.layout.table_features_start + 1)
        views = torch.stack([torch.block_diag(view, alike) for view in views])  # type: ignore[no-untyped-call]
        self.register_buffer("views", views, persistent=False)
        self.first = nn.Linear(views.shape[1], slot_width, bias=False)
        self.second = nn.Linear(self.first.out_features, table_width)
        self.out = nn.Linear(self.second.out_features, 2, bias=False)
        for layer in self.first, self.second, self.out:
            nn.init.orthogonal_(layer.weight, 0.01 if layer is self.out else 1.0)

    def _run(self, slots: Tensor, table: Tensor) -> tuple[Tensor, Tensor]:
        slots = torch.unflatten(slots.flatten(1).T.contiguous(), 0, slots.shape[1:])
        table = pad(table, (0, 1), value=1).T.contiguous()[:, None].expand(-1, self.num_slots, -1)
        inputs = torch.cat([slots, table]).flatten(1)
        hidden = ((self.first.weight @ self.views).flatten(0, 1) @ inputs).relu_()
        weights, bias = self.second.weight.expand(2, -1, -1), self.second.bias[:, None]
        hidden = bias.baddbmm(weights, torch.unflatten(hidden, 0, (2, -1))).relu_()
        outputs = self.out.weight.expand(2, -1, -1).bmm(hidden)
        before, after = torch.unflatten(outputs, 2, (self.num_slots, -1))
        return _gains(before, after, slots[self.playable] == 0)


def _afterstate_views(spec: GameSpec) -> tuple[Tensor, int]:
    """Return one-hot selectors [before or after, input, feature], and the playable feature.

    Multiplying the weights by the selectors avoids a copy of the inputs.
    """
    layout, none = spec.layout, spec.layout.features_a_slot
    if layout.afterstates is None:
        raise ValueError(f"{spec.game.id} has no features for afterstates")
    numbers = [
        [layout.slot_feature_number(feature) if feature else none for feature in view]
        for view in zip(*layout.afterstates.pairs, strict=True)
    ]
    views = one_hot(torch.tensor(numbers), none + 1)[:, :, :none].float()
    return views, layout.slot_feature_number(layout.afterstates.playable)


def _gains(before: Tensor, after: Tensor, closed: Tensor) -> tuple[Tensor, Tensor]:
    """Return the logits and the value, from each slot's value and score as [2, slot, B]."""
    value_gained, score_gained = after - before
    logits = (score_gained * _LOGIT_SCALE).masked_fill(closed, ILLEGAL)
    values = before[0] + logits.detach().softmax(dim=0) * value_gained
    return logits.T, values.sum(dim=0) * _VALUE_SCALE


def _checked_widths(slot_width: int, table_width: int) -> tuple[int, int]:
    return (
        whole_number("slot_width", slot_width, 1, MAX_WIDTH),
        whole_number("table_width", table_width, 1, MAX_WIDTH),
    )
