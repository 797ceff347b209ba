"""PPO's optimisers: Adam, and on request Muon for the hidden layers."""

from collections.abc import Iterable

from torch import Tensor, nn
from torch.optim import Adam, Muon, Optimizer

_MUON_DECAY = 0.05
_WIDEST_HEAD = 2  # Muon's steps are all of one size, which is too coarse for a value or a score


def adam(weights: Iterable[Tensor]) -> Adam:
    return Adam([{"params": list(weights)}], eps=1e-5, fused=True)  # a group may be empty


def adam_and_muon(network: nn.Module) -> tuple[Adam, Optimizer | None]:
    """Muon has the matrices of the linear layers, but for the narrowest. Adam has all else."""
    linear = {layer.weight for layer in network.modules() if isinstance(layer, nn.Linear)}
    hidden: list[Tensor] = []
    others: list[Tensor] = []
    for each in network.parameters():
        is_hidden = each in linear and min(each.shape) > _WIDEST_HEAD
        (hidden if is_hidden else others).append(each)
    if not hidden:
        return adam(others), None
    return adam(others), Muon(hidden, weight_decay=_MUON_DECAY, adjust_lr_fn="match_rms_adamw")
