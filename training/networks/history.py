"""A network that adds to the features the exact cards held, and the last moves."""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, relu

from pokerzoo.envs import GameSpec
from pokerzoo.envs.checks import whole_number
from pokerzoo.envs.engine.history import SEEN
from pokerzoo.training.networks.mlp import linear_layer
from pokerzoo.training.networks.protocol import MAX_WIDTH, Network
from pokerzoo.training.networks.registry import register_network

_MAX_TOKENS = 256


@register_network("history")
class HistoryNetwork(Network):
    """An MLP whose first layer also sums a vector for each private card and each recent token."""

    reads, reads_history, thread_safe = "features", True, True
    ignores_hole_order = True  # the private cards are summed

    def __init__(self, spec: GameSpec, width: int = 96, tokens: int = 12):
        super().__init__()
        width = whole_number("width", width, 1, MAX_WIDTH)
        self.tokens = whole_number("tokens", tokens, 1, _MAX_TOKENS)
        _, self.seats, self.actions, _, cards = spec.token_sizes
        self.first_feature = spec.layout.raw_size
        self.features_in = linear_layer(spec.layout.size - self.first_feature, width)
        self.cards_in = linear_layer(cards, width)
        self.moves_in = nn.Parameter(
            torch.randn(self.tokens * self.seats * self.actions, width) * 0.05
        )
        self.middle = linear_layer(width, width)
        self.head = linear_layer(width, spec.num_actions + 1, gain=0.01)

    def forward(
        self, observations: Tensor, masks: Tensor, history: Tensor
    ) -> tuple[Tensor, Tensor]:
        hidden = self.features_in(observations[:, self.first_feature :])
        hidden = hidden + self.cards_in(self._private_cards(history))
        hidden = hidden + embedding_bag(self._latest_moves(history), self.moves_in, mode="sum")
        outputs = self.head(relu(self.middle(relu(hidden))))
        return outputs[:, 1:], outputs[:, 0]

    def _private_cards(self, history: Tensor) -> Tensor:
        kind, seat, _, _, card = history.unbind(dim=2)
        is_mine = ((kind == SEEN) & (seat == 1)).float()
        none = is_mine.new_zeros(history.shape[0], self.cards_in.in_features)
        return none.scatter_add(1, card, is_mine)

    def _latest_moves(self, history: Tensor) -> Tensor:
        """Return an embedding index for each recent token, from its age, seat and action."""
        kind, seat, action, _, _ = history.unbind(dim=2)
        ages = torch.arange(self.tokens, device=history.device)
        latest = ((kind > 0).sum(dim=1, keepdim=True) - 1 - ages).clamp(min=0)
        return (ages * self.seats + seat.gather(1, latest)) * self.actions + action.gather(
            1, latest
        )
