"""For agents that pass their turns on to others."""

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.engine.game import CODES
from pokerzoo.training.agents.base import Agent, Turns


def ask(agent: Agent, turns: Turns) -> Array:
    """An agent's probabilities for turns of raw observations, whatever kind it reads."""
    spec, observations = agent.spec, turns["observation"]
    if agent.reads_features is None and spec.encoding != CODES:
        observations = spec.to_planes(observations).astype(spec.observation_dtype)
    elif spec.features if agent.reads_features is None else agent.reads_features:
        observations = spec.with_features(observations)
    return agent.probabilities({**turns, "observation": observations})


def some_of(turns: Turns, rows: Array) -> Turns:
    return {key: values[rows] for key, values in turns.items()}
