"""Saving and restoring a run's modules, optimisers and tensors, without pickling."""

import json
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from pokerzoo.training.networks.checkpoint import load_weights
from pokerzoo.training.selfplay.algorithm import Part
from pokerzoo.training.selfplay.optimizer import AdamAndMuon


def state_of(parts: Mapping[str, Part]) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """Return tensors named "PART/NAME" ("PART0/NAME"… for an optimiser), and values for JSON."""
    groups: dict[str, Any] = {}
    param_groups = {}
    for name, part in parts.items():
        if isinstance(part, Optimizer):
            saved = part.state_dict()
            groups |= {f"{name}{number}": each for number, each in saved["state"].items()}
            param_groups[name] = json.loads(json.dumps(saved["param_groups"], default=float))
        else:
            groups[name] = {"tensor": part} if isinstance(part, Tensor) else part.state_dict()
    tensors = {f"{g}/{key}": torch.as_tensor(groups[g][key]) for g in groups for key in groups[g]}
    return tensors, {"param_groups": param_groups}


def load_state(
    parts: Mapping[str, Part], tensors: dict[str, Tensor], values: dict[str, Any]
) -> None:
    """Restore `parts` in place, from what `state_of` returned."""
    groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
    for key, tensor in tensors.items():
        group, _, name = key.partition("/")
        groups[group][name] = tensor
    for name, part in parts.items():
        if isinstance(part, nn.Module):
            load_weights(part, groups[name])
        elif isinstance(part, Tensor):
            if name in groups:  # or else it is newer than the file, and keeps its first value
                part.data = groups[name]["tensor"].to(part.device)
        else:
            own = part.state_dict()["param_groups"]
            names = [f"{name}{number}" for group in own for number in group["params"]]
            if "param_groups" in values:
                own = values["param_groups"][name]
            elif isinstance(part, AdamAndMuon):  # format 1 had an optimiser for each group
                names = [
                    f"{group['name']}{n}" for group in own for n in range(len(group["params"]))
                ]
            state = {number: groups[each] for number, each in enumerate(names) if each in groups}
            part.load_state_dict({"state": state, "param_groups": own})
