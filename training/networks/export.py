"""Exporting a network as a program that runs without pokerzoo, on a batch of any size."""

import copy
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.export import Dim, ExportedProgram

from pokerzoo.envs import GameSpec
from pokerzoo.envs.extras import require
from pokerzoo.training.networks.protocol import failure, name_of
from pokerzoo.training.networks.running import run_network
from pokerzoo.training.networks.trial import sample_inputs
from pokerzoo.training.storage.files import PathLike, write_atomically

_OUTPUTS = ["probabilities", "values", "next_memory"]


class _Policy(nn.Module):
    def __init__(self, network: nn.Module, keys: list[str], padded_to: int | None = None):
        super().__init__()
        self.network, self.input_names = copy.deepcopy(network).cpu().eval(), keys
        self.padded_to = padded_to

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        named = dict(zip(self.input_names, inputs, strict=True))
        if self.padded_to:
            count, length, columns = (history := named["history"]).shape
            # Two to spare, since tracing treats the sizes 0 and 1 as special cases.
            padding = history.new_zeros(count, self.padded_to + 2 - length, columns)
            named["history"] = torch.cat([history, padding], dim=1)[:, :-2]
        log_probabilities, *others = run_network(self.network, named)
        return log_probabilities.exp(), *(each for each in others if each is not None)


def export_network(network: nn.Module, spec: GameSpec) -> ExportedProgram:
    """Export a network with `torch.export`, to run without pokerzoo on a batch of any size.

    A network's `prepare` method is not exported, so the program takes its result as observations.

    Observations and memory are `float32`, and masks and histories `int8`. The values are in the
    units of training, which are rewards times the checkpoint's `reward_scale`.

    For some layers, such as a GRU, tracing fixes the history's length. The program then pads
    histories to `spec.max_tokens` and rejects longer ones, and exporting takes a minute or more.
    The export fails if that padding changes the network's outputs.

    Args:
        network: The network.
        spec: The game that it plays.

    Returns:
        A program that takes observations and masks, and then the history and the memory if the
        network reads them. It returns the masked probabilities, the values, and then the next
        memory if there is any.

    Raises:
        ValueError: If the network cannot be traced.
    """
    inputs = {key: torch.tensor(array) for key, array in sample_inputs(network, spec).items()}
    policy = _Policy(network, list(inputs))
    try:
        return _traced(policy, inputs, Dim("tokens"))
    except ValueError:
        if "history" not in inputs:
            raise
    # Tracing fixes the length for some layers, as for a GRU. They always get the longest history.
    padded = _Policy(network, list(inputs), spec.max_tokens)
    outputs = zip(policy(*inputs.values()), padded(*inputs.values()), strict=True)
    if not all(torch.allclose(plain, other, atol=1e-4) for plain, other in outputs):
        raise ValueError(
            f"{name_of(network)} cannot be exported: tracing fixes the length of its history, and "
            "padding that to the longest changes its outputs. Make it ignore tokens of kind 0"
        )
    return _traced(padded, inputs, Dim("tokens", max=spec.max_tokens))


def _traced(policy: _Policy, inputs: dict[str, Tensor], tokens: Dim) -> ExportedProgram:
    batch = Dim("batch")
    shapes = tuple({0: batch, 1: tokens} if key == "history" else {0: batch} for key in inputs)
    try:
        return torch.export.export(
            policy, tuple(inputs.values()), dynamic_shapes=(shapes,), strict=False
        )
    except (RuntimeError, ValueError) as error:
        sizes = "batch and history" if "history" in inputs else "batch"
        raise ValueError(
            f"{name_of(policy.network)} cannot be exported for any size of {sizes}: "
            f"torch {failure(error)}"
        ) from error


def export_onnx(path: PathLike, network: nn.Module, spec: GameSpec) -> None:
    """Write the program of `export_network` as an ONNX file. This needs the extra `onnx`.

    The inputs are named "observation", "action_mask", "history" and "memory", and the outputs
    "probabilities", "values" and "next_memory", as far as the network has them.

    Args:
        path: The file to write.
        network: The network.
        spec: The game that it plays.
    """
    require("onnx", "exporting to ONNX")
    names = list(sample_inputs(network, spec))
    program = torch.onnx.export(
        export_network(network, spec),
        input_names=names,
        output_names=_OUTPUTS[: 2 + ("memory" in names)],
        dynamo=True,
        verbose=False,
    )
    assert program is not None
    write_atomically(Path(path).expanduser(), program.model_proto.SerializeToString())
