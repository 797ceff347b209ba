"""The checkpoint format: safetensors, with a JSON description. Nothing is ever unpickled."""

import hashlib
import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.torch
import torch

from pokerzoo.envs import GameSpec, game_spec
from pokerzoo.training.networks.slots import Network, make_network
from pokerzoo.training.storage.files import check_format, check_size, write_atomically
from pokerzoo.training.storage.runs import BEST, LATEST

FORMAT = 1
MAX_BYTES = 2**30
_KEY = "pokerzoo"


@dataclass(frozen=True)
class Checkpoint:
    network: Network
    specs: list[GameSpec]  # the options that it was trained under
    reward_scale: float  # the network's value is the reward times this
    steps: int
    config: dict[str, Any]
    sha256: str = ""  # of the file that it came from


def save_checkpoint(path: Path, checkpoint: Checkpoint) -> None:
    description = {
        "format": FORMAT,
        "game": checkpoint.specs[0].game.id,
        "tables": [spec.option_values() for spec in checkpoint.specs],
        "network": checkpoint.network.design,
        "reward_scale": checkpoint.reward_scale,
        "steps": checkpoint.steps,
        "config": checkpoint.config,
    }
    write_tensors(path, checkpoint.network.state_dict(), description)


def load_checkpoint(path: Path, spec: GameSpec | None = None) -> Checkpoint:
    """A file, or a run folder's best. With `spec`, it must be for that game and version."""
    path = checkpoint_file(path)
    tensors, description, sha256 = read_tensors(path, "a checkpoint", FORMAT)
    try:
        if spec is not None and description["game"] != spec.game.id:
            raise ValueError(f"it was trained for {description['game']}, not {spec.game.id}")
        specs = [game_spec(description["game"], **options) for options in description["tables"]]
        with torch.random.fork_rng(devices=[]):  # loading leaves the user's generator alone
            network = make_network(specs[0], **description["network"])
        load_weights(network, tensors)
        scale, steps = float(description["reward_scale"]), int(description["steps"])
        if not 0 < scale < math.inf:
            raise ValueError(f"its reward_scale is {scale}")
        return Checkpoint(network, specs, scale, steps, dict(description["config"]), sha256)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error
    except (LookupError, TypeError, OverflowError) as error:
        raise ValueError(f"{path}: its description is damaged ({error!r})") from error


def checkpoint_file(path: Path) -> Path:
    if not path.is_dir():
        return path
    for name in (BEST, LATEST):
        if (path / name).is_file():
            return path / name
    raise ValueError(f"{path}: this folder holds no {BEST}, so it is no run folder")


def load_weights(network: Network, tensors: dict[str, torch.Tensor]) -> None:
    wanted = network.state_dict()
    for name in sorted(wanted.keys() | tensors.keys()):
        if name not in wanted or name not in tensors or wanted[name].shape != tensors[name].shape:
            raise ValueError(f"the weights {name!r} do not fit its network")
        if not tensors[name].float().isfinite().all():
            raise ValueError(f"the weights {name!r} hold NaN or infinity")
    network.load_state_dict(tensors)


def write_tensors(path: Path, tensors: dict[str, torch.Tensor], description: Any) -> None:
    on_cpu = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    write_atomically(path, safetensors.torch.save(on_cpu, {_KEY: json.dumps(description)}))


def read_tensors(
    path: Path, what: str, newest_format: int
) -> tuple[dict[str, torch.Tensor], dict[str, Any], str]:
    """The tensors, the description and the file's hash, all from one reading of it."""
    if path.exists() and not path.is_file():
        raise ValueError(f"{path}: not a regular file")
    check_size(path, MAX_BYTES, what)
    content = path.read_bytes()
    try:
        tensors = safetensors.torch.load(content)
        header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
        description = dict(json.loads(header.get("__metadata__", {}).get(_KEY, "{}")))
    except (safetensors.SafetensorError, ValueError, TypeError, KeyError, RecursionError) as error:
        cause = f"it is truncated, damaged or no safetensors file ({error})"
        if content.startswith((b"PK\3\4", b"\x80\2", b"\x80\3", b"\x80\4", b"\x80\5")):
            cause = "it is a pickle or a zip, and loading those can run code"
        raise ValueError(f"{path}: not {what} of pokerzoo: {cause}") from error
    check_format(path, what, description.get("format"), newest_format)
    return tensors, description, hashlib.sha256(content).hexdigest()
