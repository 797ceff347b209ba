"""A network as a program that runs without pokerzoo, on a batch of any size."""

import copy
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.export import Dim, ExportedProgram

from pokerzoo.envs import GameSpec
from pokerzoo.envs.extras import require
from pokerzoo.training.networks.running import run_network
from pokerzoo.training.networks.trial import sample_inputs
from pokerzoo.training.storage.files import PathLike, write_atomically

_OUTPUTS = ["probabilities", "values", "next_memory"]


class _Policy(nn.Module):
    def __init__(self, network: nn.Module, keys: list[str]):
        super().__init__()
        self.network, self.input_names = copy.deepcopy(network).cpu().eval(), keys

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        named = dict(zip(self.input_names, inputs, strict=True))
        log_probabilities, *others = run_network(self.network, named)
        return log_probabilities.exp(), *(each for each in others if each is not None)


def export_network(network: nn.Module, spec: GameSpec) -> ExportedProgram:
    """Takes observations and masks, then any history and memory, as the network reads them.

    Gives probabilities with the masks applied, values, and then any next memory.
    """
    inputs, batch = sample_inputs(network, spec), Dim("batch")
    shapes = [{0: batch, 1: Dim.AUTO} if key == "history" else {0: batch} for key in inputs]
    examples = tuple(torch.tensor(array) for array in inputs.values())
    policy = _Policy(network, list(inputs))
    return torch.export.export(policy, examples, dynamic_shapes=(tuple(shapes),), strict=False)


def export_onnx(path: PathLike, network: nn.Module, spec: GameSpec) -> None:
    """The same program as one ONNX file, whose inputs are named as in a batch of turns."""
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
