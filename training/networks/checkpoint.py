"""The checkpoint format: safetensors, with a JSON description. Nothing is ever unpickled."""

import hashlib
import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import nn

from pokerzoo.envs import GameSpec, game_spec
from pokerzoo.envs.checks import positive_number
from pokerzoo.training.networks.protocol import Needs, Network, name_of, spec_reading
from pokerzoo.training.networks.registry import architecture_of, make_network
from pokerzoo.training.networks.trial import sample_inputs, trial_outputs
from pokerzoo.training.storage.files import PathLike, check_format, check_size, write_atomically
from pokerzoo.training.storage.runs import BEST, LATEST

FORMAT = 1
MAX_BYTES = 2**30
_KEY = "pokerzoo"


@dataclass(frozen=True)
class Checkpoint:
    """A network with the facts of its training, as `load_checkpoint` returns it.

    Attributes:
        network: The network with its weights.
        specs: The game with each set of options that it was trained under.
        reward_scale: The factor by which rewards were multiplied in training, and so in its values.
        steps: The number of steps that it was trained for.
        config: The run's config as plain values. It is empty for a file from `save_network`.
        sha256: The hash of the file.
    """

    network: Network
    specs: list[GameSpec]
    reward_scale: float
    steps: int
    config: dict[str, Any]
    sha256: str = ""


def save_checkpoint(path: Path, checkpoint: Checkpoint) -> None:
    """Write a checkpoint atomically."""
    description = {
        "format": FORMAT,
        "game": checkpoint.specs[0].game.id,
        "tables": [spec.option_values() for spec in checkpoint.specs],
        "network": checkpoint.network.design,
        "reads": checkpoint.network.reads,
        "reward_scale": checkpoint.reward_scale,
        "steps": checkpoint.steps,
        "config": checkpoint.config,
    }
    content = _serialised(checkpoint.network.state_dict(), description)
    if len(content) > MAX_BYTES:
        raise ValueError(f"{path}: a checkpoint may have {MAX_BYTES:,} bytes, not {len(content):,}")
    write_atomically(path, content)


def save_network(
    path: PathLike, network: nn.Module, spec: GameSpec, reward_scale: float = 1, **keywords: Any
) -> None:
    """Save a network that was trained elsewhere, so that the file can be named as an agent.

    Args:
        path: The file to write.
        network: The network. Its class must be registered with `register_network`.
        spec: The game and the options that it was trained under.
        reward_scale: The factor by which rewards were multiplied in its training.
        **keywords: The keywords that it was made with. They are not needed if `make_network` made
            it.

    Raises:
        ValueError: If the network that would be loaded does not give the same outputs as this one.
            Nothing is written then.
    """
    design = {
        "architecture": architecture_of(network),
        **getattr(network, "design", {}),
        **keywords,
    }
    try:
        rebuilt = _rebuild(spec, Needs.of(network, spec).reads, design, network.state_dict())
        inputs = sample_inputs(network, spec)
        for own, other in zip(*(trial_outputs(n, inputs) for n in (network, rebuilt)), strict=True):
            if own is not None and not torch.allclose(own, other, atol=1e-5):
                raise ValueError("it plays differently: are these all its keywords?")
    except ValueError as error:
        raise ValueError(f"{name_of(network)} cannot be rebuilt from {design}: {error}") from error
    scale = positive_number("reward_scale", reward_scale)
    save_checkpoint(Path(path).expanduser(), Checkpoint(rebuilt, [spec], scale, 0, {}))


def load_checkpoint(path: PathLike, spec: GameSpec | None = None) -> Checkpoint:
    """Load a checkpoint. This never unpickles or imports anything.

    Args:
        path: A checkpoint, or a run folder for its best checkpoint.
        spec: If given, the checkpoint must be for this game and version. Its options may differ.

    Returns:
        The checkpoint, with its network on the CPU and in evaluation mode.

    Raises:
        ValueError: If the file is damaged or for another game, or its network is not registered.
    """
    path = checkpoint_file(Path(path).expanduser())
    tensors, description, sha256 = read_tensors(path, "a checkpoint", FORMAT)
    try:
        if spec is not None and description["game"] != spec.game.id:
            raise ValueError(f"it was trained for {description['game']}, not {spec.game.id}")
        if any(isinstance(dict(table).get("start"), str) for table in description["tables"]):
            raise ValueError("its start must be written out, and not name a file")
        specs = [game_spec(description["game"], **options) for options in description["tables"]]
        network = _rebuild(specs[0], description.get("reads"), description["network"], tensors)
        scale, steps = float(description["reward_scale"]), int(description["steps"])
        if not 0 < scale < math.inf:
            raise ValueError(f"its reward_scale is {scale}")
        return Checkpoint(network, specs, scale, steps, dict(description["config"]), sha256)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error
    except (LookupError, TypeError, OverflowError) as error:
        raise ValueError(f"{path}: its description is damaged ({error!r})") from error


def _rebuild(
    spec: GameSpec, reads: str | None, design: dict[str, Any], weights: dict[str, torch.Tensor]
) -> Network:
    with torch.random.fork_rng(devices=[]):  # loading leaves the user's generator alone
        network = make_network(spec_reading(spec, reads), **design)
    load_weights(network, weights)
    return network.eval()


def checkpoint_file(path: Path) -> Path:
    """Return `path`, or for a run folder its best checkpoint, or else its latest."""
    if not path.is_dir():
        return path
    for name in (BEST, LATEST):
        if (path / name).is_file():
            return path / name
    raise ValueError(f"{path}: this folder holds no {BEST}, so it is not a run folder")


def load_weights(network: nn.Module, tensors: dict[str, torch.Tensor]) -> None:
    """Load a state dict, after checking its names and shapes, and that its weights are finite."""
    wanted = network.state_dict()
    for name in sorted(wanted.keys() | tensors.keys()):
        if name not in wanted or name not in tensors or wanted[name].shape != tensors[name].shape:
            raise ValueError(f"the weights {name!r} do not fit its network")
        # A buffer may be made with infinities in it, as a mask for attention is.
        given = tensors[name]
        if not (given.float().isfinite().all() or given.equal(wanted[name].to(given.device))):
            raise ValueError(f"the weights {name!r} hold NaN or infinity")
    network.load_state_dict(tensors)


def write_tensors(path: Path, tensors: dict[str, torch.Tensor], description: Any) -> None:
    """Write tensors and a JSON description atomically."""
    write_atomically(path, _serialised(tensors, description))


def _serialised(tensors: dict[str, torch.Tensor], description: Any) -> bytes:
    # Copies, because safetensors refuses tied weights.
    copies = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}
    return safetensors.torch.save(copies, {_KEY: json.dumps(description)})


def read_tensors(
    path: Path, what: str, newest_format: int, max_bytes: int = MAX_BYTES
) -> tuple[dict[str, torch.Tensor], dict[str, Any], str]:
    """Return a file's tensors, its description and its hash, all from one read."""
    if path.exists() and not path.is_file():
        raise ValueError(f"{path}: not a regular file")
    check_size(path, max_bytes, what)
    content = path.read_bytes()
    try:
        tensors = safetensors.torch.load(content)
        header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
        description = dict(json.loads(header.get("__metadata__", {}).get(_KEY, "{}")))
    except (safetensors.SafetensorError, ValueError, TypeError, KeyError, RecursionError) as error:
        cause = f"it is truncated, damaged or not a safetensors file ({error})"
        if content.startswith((b"PK\3\4", b"\x80\2", b"\x80\3", b"\x80\4", b"\x80\5")):
            cause = "it is a pickle or a zip, and loading those can run code"
        raise ValueError(f"{path}: not {what} of pokerzoo: {cause}") from error
    check_format(path, what, description.get("format"), newest_format)
    return tensors, description, hashlib.sha256(content).hexdigest()
