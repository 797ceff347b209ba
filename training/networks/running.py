"""Running any network on a batch, and checking what it returns."""

from collections.abc import Mapping
from contextlib import nullcontext
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from pokerzoo.training.networks.protocol import ILLEGAL, failure, name_of

IN_BF16 = "runs_in_bf16"  # the trainer sets this attribute of a network, and its copies keep it


class DivergedError(ValueError):
    """A network's weights or outputs are no longer finite."""


class Outputs(NamedTuple):
    """A network's outputs for B turns and A actions.

    Attributes:
        log_probabilities: The policy, with shape `[B, A]`. Illegal moves are very negative, but
            finite.
        values: The values, with shape `[B]`.
        memory: The memory for each seat's next turn, or None if the network keeps none.
    """

    log_probabilities: Tensor
    values: Tensor
    memory: Tensor | None = None


def run_network(network: nn.Module, inputs: Mapping[str, Any]) -> Outputs:
    """Run a network on a batch, with gradients, and mask its illegal moves.

    Args:
        network: The network.
        inputs: Arrays or tensors under the keys "observation" and "action_mask", and "history" and
            "memory" if the network takes them. The observations must be in the form that it reads,
            and have been through its `prepare` if it has one.

    Returns:
        A named tuple of `log_probabilities` with shape `[B, A]`, `values` with shape `[B]`, and the
        next `memory` or None. Illegal moves have very negative, but finite, log-probabilities.

    Raises:
        ValueError: If the network raises, or returns tensors of the wrong shape.
    """
    device = device_of(network)

    def tensor(key: str, dtype: torch.dtype) -> Tensor:
        return torch.as_tensor(inputs[key], dtype=dtype, device=device)

    kinds = {"history": torch.int64, "memory": torch.float32}
    extras = {key: tensor(key, kinds[key]) for key in kinds & inputs.keys()}
    observations = tensor("observation", torch.float32)
    masks = tensor("action_mask", torch.bool)
    in_bf16 = getattr(network, IN_BF16, False)
    try:
        with torch.autocast(device.type, torch.bfloat16) if in_bf16 else nullcontext():
            returned = network(observations, masks, **extras)
    except Exception as error:
        raise ValueError(f"{name_of(network)} {failure(error)}") from error
    shapes = {"logits": masks.shape, "values": masks.shape[:1]}
    shapes |= {"memory": extras["memory"].shape} if "memory" in extras else {}
    _check_shapes(network, returned, shapes)
    logits, *others = (each.float() for each in returned)
    return Outputs(logits.clamp(min=ILLEGAL / 2).where(masks, ILLEGAL).log_softmax(dim=1), *others)


def check_finite(network: nn.Module, outputs: Outputs) -> None:
    """Raise `DivergedError` if any output is NaN or infinite."""
    for what, tensor in zip(("logits", "values", "memory"), outputs, strict=True):
        if tensor is not None and not tensor.sum().isfinite():
            raise DivergedError(f"{name_of(network)} gave NaN or infinity in its {what}")


def device_of(network: nn.Module) -> torch.device:
    return next(network.parameters(), torch.empty(0)).device


def _check_shapes(network: nn.Module, returned: Any, shapes: dict[str, torch.Size]) -> None:
    tensors = returned if isinstance(returned, tuple | list) else [returned]
    if len(tensors) != len(shapes) or not all(isinstance(each, Tensor) for each in tensors):
        got = ", ".join(type(each).__name__ for each in tensors)
        raise ValueError(
            f"{name_of(network)} must return the tensors ({', '.join(shapes)}), not ({got})"
        )
    for (what, shape), tensor in zip(shapes.items(), tensors, strict=True):
        if tensor.shape != shape:
            raise ValueError(
                f"{name_of(network)} gave {what} of shape {list(tensor.shape)}, "
                f"where {list(shape)} is needed"
            )
