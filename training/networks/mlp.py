"""A multilayer perceptron, as a baseline."""

from itertools import pairwise

from torch import Tensor, nn

from pokerzoo.envs import GameSpec
from pokerzoo.envs.checks import whole_number
from pokerzoo.training.networks.protocol import MAX_WIDTH, Network, spec_reading
from pokerzoo.training.networks.registry import register_network


@register_network("mlp")
class MLP(Network):
    thread_safe = True

    def __init__(self, spec: GameSpec, width: int = 128, depth: int = 2, reads: str | None = None):
        super().__init__()
        self.reads = reads
        widths = [whole_number("width", width, 1, MAX_WIDTH)] * whole_number("depth", depth, 1, 16)
        self.body = nn.Sequential()
        for inputs, outputs in pairwise([spec_reading(spec, reads).observation_size, *widths]):
            self.body.extend([linear_layer(inputs, outputs), nn.ReLU()])
        self.head = linear_layer(widths[-1], spec.num_actions + 1, gain=0.01)

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        outputs = self.head(self.body(observations))
        return outputs[:, 1:], outputs[:, 0]


def linear_layer(inputs: int, outputs: int, gain: float = 1.0) -> nn.Linear:
    """Make a linear layer with orthogonal weights and zero biases."""
    layer = nn.Linear(inputs, outputs)
    nn.init.orthogonal_(layer.weight, gain)
    nn.init.zeros_(layer.bias)
    return layer
