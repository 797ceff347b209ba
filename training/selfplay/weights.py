"""Averaging networks, and turning the parts of a run into named tensors and back."""

from collections import defaultdict
from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from pokerzoo.training.networks.checkpoint import load_weights

Groups = dict[str, dict[str, Tensor]]


@torch.no_grad()
def follow(average: nn.Module, network: nn.Module, share: float) -> None:
    """Move the weights of `average` that share of the way to those of `network`."""
    for mean, new in zip(average.parameters(), network.parameters(), strict=True):
        mean.lerp_(new, share)
    for own, other in zip(average.buffers(), network.buffers(), strict=True):
        own.copy_(other)


def groups_of(parts: Mapping[str, nn.Module | Optimizer | Tensor]) -> Groups:
    """An optimiser has a group for each parameter, under its own name and a number."""
    groups: Groups = {}
    for name, part in parts.items():
        if isinstance(part, Optimizer):
            for number, state in part.state_dict()["state"].items():
                groups[f"{name}{number}"] = {key: torch.as_tensor(state[key]) for key in state}
        else:
            groups[name] = {"tensor": part} if isinstance(part, Tensor) else part.state_dict()
    return groups


def load_groups(parts: Mapping[str, nn.Module | Optimizer | Tensor], groups: Groups) -> None:
    for name, part in parts.items():
        if isinstance(part, Optimizer):
            saved = part.state_dict()
            numbers = (number for group in saved["param_groups"] for number in group["params"])
            state = {n: groups[f"{name}{n}"] for n in numbers if f"{name}{n}" in groups}
            part.load_state_dict(saved | {"state": state})
        elif isinstance(part, Tensor):
            part.data = groups[name]["tensor"].to(part.device)
        else:
            load_weights(part, groups.get(name, {}))


def flattened(groups: Groups) -> dict[str, Tensor]:
    return {f"{g}/{name}": tensor for g, group in groups.items() for name, tensor in group.items()}


def grouped(tensors: Mapping[str, Tensor]) -> Groups:
    groups: Groups = defaultdict(dict)
    for key, tensor in tensors.items():
        group, _, name = key.partition("/")
        groups[group][name] = tensor
    return dict(groups)
