"""For agents that pass their turns on to others."""

from pokerzoo.envs.arrays import Array
from pokerzoo.training.agents.base import Agent, Turns
from pokerzoo.training.agents.encodings import as_given_by


def ask(agent: Agent, turns: Turns) -> Array:
    """An agent's probabilities for turns of raw observations, whatever kind it reads."""
    spec, observations = agent.spec, turns["observation"]
    if agent.reads_features is None:
        observations = as_given_by(spec, observations)
    elif agent.reads_features:
        observations = spec.with_features(observations)
    return agent.probabilities({**turns, "observation": observations})


def some_of(turns: Turns, rows: Array) -> Turns:
    return {key: values[rows] for key, values in turns.items()}
