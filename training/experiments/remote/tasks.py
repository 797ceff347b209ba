"""A sweep's runs as Ray tasks, with the CPUs and GPUs that they reserve.

Each worker trains in a scratch folder, and sends every save to the machine that started the sweep.
The run folders there are the sweep's only state, so no disk need be shared.
"""

import contextlib
import math
import tempfile
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from pokerzoo.training.cluster import environment, joined_ray
from pokerzoo.training.experiments.processes import RETRIES, failure_of
from pokerzoo.training.experiments.remote.inputs import Inputs
from pokerzoo.training.experiments.remote.transfer import Changes, SweepFolder, unpack
from pokerzoo.training.selfplay.config import TrainConfig
from pokerzoo.training.storage.locks import locked
from pokerzoo.training.train import train

_SECONDS_BETWEEN_REPORTS = 0.5


def run_on_ray(
    plan: Mapping[str, TrainConfig],
    folder: Path,
    address: str,
    jobs: int | None,
    imports: Iterable[str],
    progress: Callable[[str, dict[str, float]], None],
    retrying: Callable[[str], None],
    say: Callable[[str], None],
) -> dict[str, str]:
    """Train every run of `plan` on the cluster. Returns the cause of each failure, by run."""
    inputs = Inputs([config.model_dump() for config in plan.values()], imports)
    waiting, deaths, errors = deque(plan), Counter[str](), {}
    running: dict[Any, str] = {}
    with joined_ray(address, log_to_driver=False), locked(folder, "sweep"):
        threads = max(config.threads for config in plan.values())
        if all(node.get("CPU", 0) < threads for node in _nodes()):  # Ray would wait in silence
            say(f"Waiting for a node with {threads} or more CPUs to join the cluster.")
        home, sent, needs = _home_at(folder), ray.put(inputs), _needs(plan, jobs)
        task = ray.remote(max_retries=0, max_calls=1)(_train_and_send)
        while waiting or running:
            while waiting and len(running) < (jobs or len(plan)):
                name = waiting.popleft()
                running[task.options(**needs[name]).remote(name, plan[name], sent, home)] = name
            ended, _ = ray.wait(list(running), timeout=_SECONDS_BETWEEN_REPORTS)
            for name, row in ray.get(home.take_evaluations.remote()):
                progress(name, row)
            for result in ended:
                name = running.pop(result)
                try:
                    errors[name] = ray.get(result)
                except ray.exceptions.RayError as error:
                    errors[name] = str(error).strip().splitlines()[-1]
                    deaths[name] += 1
                    if deaths[name] <= RETRIES:
                        retrying(name)
                        waiting.appendleft(name)
    return {name: cause for name, cause in errors.items() if cause}


def _home_at(folder: Path) -> Any:
    """Start the actor that holds the sweep's folder, on this machine."""
    here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
    actor = ray.remote(num_cpus=0, max_restarts=-1, max_task_retries=RETRIES)(SweepFolder)
    return actor.options(scheduling_strategy=here).remote(folder.resolve())


def _needs(plan: Mapping[str, TrainConfig], jobs: int | None) -> dict[str, dict[str, float]]:
    on_gpus = {name: run.threads for name, run in plan.items() if run.device in ("auto", "cuda")}
    gpus = dict.fromkeys(on_gpus, gpu_share(list(on_gpus.values()), jobs))
    return {
        name: {"num_cpus": run.threads, "num_gpus": gpus.get(name, 0)} for name, run in plan.items()
    }


def _train_and_send(name: str, config: TrainConfig, inputs: Inputs, home: Any) -> str | None:
    """Train one run on a worker, from its last save. Returns the cause if it fails."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, changes = Path(scratch), Changes(Path(scratch))
        unpack(ray.get(home.fetch.remote(name)), folder)
        changes.take()

        def send_changes(row: dict[str, float] | None = None) -> None:
            if files := changes.take():
                ray.get(home.store.remote(name, files, row if row and "panel" in row else None))

        def work() -> None:
            with only_reserved_gpus(config.device), inputs.laid_out():
                train(config, folder, resume=True, progress=send_changes)

        cause = failure_of(work)
        send_changes()
        return cause and cause.replace(scratch, name)


def gpu_share(threads: Sequence[int], jobs: int | None) -> float:
    """Return the fraction of a GPU to reserve for each run, given each run's threads.

    Ray fills one GPU before it uses the next, so the runs are spread evenly only by the largest
    fraction that keeps none of them waiting.
    """
    most = max(threads, default=0)
    nodes = [node for node in _nodes() if node.get("GPU") and node.get("CPU", 0) >= most]
    if not (threads and nodes):
        return 0
    fitting = sum(node["CPU"] // min(threads) for node in nodes)
    at_once = min(len(threads), fitting, jobs or fitting)
    sharing = math.ceil(at_once / sum(node["GPU"] for node in nodes))
    return 10_000 // sharing / 10_000  # Ray counts in these steps


@contextlib.contextmanager
def only_reserved_gpus(device: str) -> Iterator[None]:
    """Hide the GPUs from a worker that reserved none, since Ray would show it all of them."""
    hidden = device == "auto" and not ray.get_gpu_ids()
    with environment({"CUDA_VISIBLE_DEVICES": ""} if hidden else {}):
        yield


def _nodes() -> list[dict[str, float]]:
    return [node["Resources"] for node in ray.nodes() if node["Alive"]]
