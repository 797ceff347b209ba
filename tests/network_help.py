"""Networks as users write them: plain modules, one for each thing that a network may declare."""

import torch
from torch import nn

from pokerzoo.training.networks import make_network, register_network


@register_network("plain")
class Plain(nn.Module):
    def __init__(self, spec, width=8, temperature=1.0):
        super().__init__()
        self.temperature = temperature
        self.body = nn.Linear(spec.observation_size, width)
        self.head = nn.Linear(width, spec.num_actions + 1)

    def forward(self, observations, masks):
        return self.judge(self.body(observations))

    def judge(self, hidden):
        outputs = self.head(hidden.tanh())
        return outputs[:, 1:] / self.temperature, outputs[:, 0]


@register_network("counting")
class Counting(Plain):
    """Its memory, and its value, is the number of turns that it has met."""

    reads = "raw"
    memory_size = 1
    thread_safe = True

    def forward(self, observations, masks, memory):
        return self.judge(self.body(observations) + memory)[0], memory[:, 0], memory + 1


@register_network("listening")
class Listening(Plain):
    reads = "planes"
    reads_history = True

    def __init__(self, spec, width=8):
        super().__init__(spec, width)
        self.tokens = nn.ModuleList(nn.Embedding(size, width) for size in spec.token_sizes)

    def forward(self, observations, masks, history):
        tokens = sum(embed(history[:, :, column]) for column, embed in enumerate(self.tokens))
        heard = (tokens * (history[:, :, :1] > 0)).sum(dim=1)
        return self.judge((self.body(observations) + heard) / 10)


@register_network("preparing")
class Preparing(Plain):
    thread_safe = True

    def prepare(self, observations, masks):
        return 1 - observations


def scrambled(spec, architecture, **keywords):
    """A new network is nearly even-handed, which would hide a mix-up."""
    network = make_network(spec, architecture, **keywords)
    generator = torch.Generator().manual_seed(0)
    for weights in network.parameters():
        weights.data.normal_(std=0.3, generator=generator)
    return network.requires_grad_(False)
