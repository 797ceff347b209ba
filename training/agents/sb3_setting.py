"""Finding and checking the wrappers that a model of Stable-Baselines3 was trained under."""

from dataclasses import replace
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium import spaces
from stable_baselines3.common import vec_env
from stable_baselines3.common.preprocessing import get_obs_shape
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper, VecFrameStack, VecNormalize
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from pokerzoo.envs import GameSpec, game_spec
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import whole_number
from pokerzoo.envs.engine.game import FORMS
from pokerzoo.envs.engine.history import MAX_TOKENS
from pokerzoo.envs.registry import game_names


class WithHistory(VecEnvWrapper):
    """A wrapper that makes each observation a dict of "observation" and "history".

    The history holds the hand's tokens, padded with zeros. That of a terminal observation is blank:
    episodes are never truncated, so no value is bootstrapped from it.

    Args:
        venv: A vector environment of Stable-Baselines3 whose games were made with `history=True`.
        length: The number of tokens to pad to. The default fits any hand.

    Attributes:
        history_space: The space of one padded history.
    """

    def __init__(self, venv: VecEnv, length: int | None = None):
        specs = venv.get_attr("game_spec")
        longest = max(spec.max_tokens for spec in specs)
        length = longest if length is None else whole_number("length", length, 1, MAX_TOKENS)
        highest = np.tile(np.subtract(specs[0].token_sizes, 1), (length, 1))
        self._blank = np.zeros(highest.shape, np.int8)
        self.history_space = spaces.Box(self._blank, highest.astype(np.int8), dtype=np.int8)
        space = spaces.Dict(observation=venv.observation_space, history=self.history_space)
        super().__init__(venv, space)

    def reset(self) -> dict[str, Array]:
        """Start new episodes.

        Returns:
            The batched arrays "observation" and "history".
        """
        return self._with_history(self.venv.reset())

    def step_wait(self) -> VecEnvStepReturn:
        """Finish the step that `step_async` began.

        Returns:
            The observations as a dict, the rewards, the done flags and the infos.
        """
        observations, rewards, done, infos = self.venv.step_wait()
        for row in np.flatnonzero(done):
            last = infos[row]["terminal_observation"]
            infos[row]["terminal_observation"] = {"observation": last, "history": self._blank}
        return self._with_history(observations), rewards, done, infos

    def _with_history(self, observations: Any) -> dict[str, Array]:
        histories = self.venv.env_method("history_tokens", len(self._blank))
        return {"observation": observations, "history": np.array(histories)}


_REPLAYED = VecNormalize, VecFrameStack, WithHistory
_HARMLESS = vec_env.VecCheckNan, vec_env.VecMonitor, vec_env.VecVideoRecorder
_ENOUGH_STATISTICS = 1000  # observations; a normalizer that has seen fewer counts as untrained
_ADVICE = (
    "from_sb3(model, env) plays a model through the VecNormalize, VecFrameStack and WithHistory of "
    "the env that it was trained in, so give it that, as in VecNormalize.load(statistics, envs). "
    "For any other wrapper that changes observations, write a policy"
)


class Setting(NamedTuple):
    spec: GameSpec  # only its game and its form of observation are meaningful
    stages: list[Any]  # innermost first: wrappers, and for `WithHistory` the space of its tokens
    inner: VecEnv | None  # what they wrapped


def setting_of(model: Any, env: VecEnv | None) -> Setting:
    """Find the game and the wrappers of `env`, and refuse them if the model was not trained so.

    An `env` of None stands for the game without wrappers.
    """
    if env is not None and not isinstance(env, VecEnv):
        raise ValueError(f"env must be a VecEnv of Stable-Baselines3, not {type(env).__name__}")
    space: Any = model.observation_space
    if env is not None and get_obs_shape(env.observation_space) != get_obs_shape(space):
        raise ValueError(f"the model was trained on observations of another shape: {_ADVICE}")
    stages, inner = _unwrapped(env)
    if inner is not None:
        space = inner.observation_space
    elif isinstance(space, spaces.Dict) and space.keys() == {"observation", "history"}:
        space, stages = space.spaces["observation"], [space.spaces["history"]]
    setting = Setting(_spec_for_space(space), stages, inner)

    normalizers = [each for each in stages if isinstance(each, VecNormalize)]
    if model.num_timesteps:
        _check_training(model, env, setting.spec, bool(normalizers))
    is_training_env = env is model.get_env() and model._last_obs is not None
    if normalizers and not is_training_env:
        _check_statistics(normalizers[0], model.num_timesteps)
    sample = _sample_from(inner, normalizers, may_reset=not is_training_env)
    if sample is not None and not _are_unchanged(setting.spec, sample):
        raise ValueError(f"a wrapper normalized or changed the model's observations: {_ADVICE}")
    return setting


def _check_training(model: Any, env: VecEnv | None, spec: GameSpec, normalizes: bool) -> None:
    """Compare the wrappers with the last observations of training, which the model's file keeps.

    SB3 has no public name for them. It drops `_last_obs` when the model is given an env, but keeps
    `_last_original_obs`, which it sets under a `VecNormalize`, and for DQN always.
    """
    if model._last_obs is not None:
        was_plain = _are_unchanged(spec, model._last_obs)
        if not (was_plain or normalizes):
            raise ValueError(f"a wrapper normalized or changed the model's observations: {_ADVICE}")
    elif env is None:
        raise ValueError(f"the model was saved without its last observations: {_ADVICE}")
    else:
        was_plain = model._last_original_obs is None
        if not (was_plain or normalizes or _scaled_only_rewards(env, model.num_timesteps)):
            raise ValueError(
                "the model may have been trained on normalized observations, which this env does "
                "not give. Load it without an env, so that it keeps the observations that tell. "
                + _ADVICE
            )
    if was_plain and normalizes:
        raise ValueError(
            "the model was trained on plain observations, but this env normalizes them"
        )


def _scaled_only_rewards(env: VecEnv, steps_trained: int) -> bool:
    """Tell whether `env` has a `VecNormalize` that went through training with `norm_obs=False`."""
    normalizer = vec_env.unwrap_vec_normalize(env)
    if normalizer is None or "obs_rms" in vars(normalizer):
        return False
    return bool(normalizer.ret_rms.count >= steps_trained)


def _check_statistics(normalizer: Any, steps_trained: int) -> None:
    moments = normalizer.obs_rms
    counted = (next(iter(moments.values())) if isinstance(moments, dict) else moments).count
    if counted < min(steps_trained, max(_ENOUGH_STATISTICS, 2 * normalizer.num_envs)):
        raise ValueError(f"this VecNormalize lacks the statistics of the training: {_ADVICE}")


def _sample_from(inner: VecEnv | None, normalizers: list[Any], may_reset: bool) -> Any:
    """Return observations from `inner`. Resetting it is the last resort, as it may be in use."""
    if normalizers and hasattr(normalizers[0], "old_obs"):
        return normalizers[0].get_original_obs()
    if inner is None or not may_reset or getattr(inner, "closed", False):
        return None
    wrapped = isinstance(inner, VecEnvWrapper) or any(
        inner.env_is_wrapped(gymnasium.ObservationWrapper)
    )
    return inner.reset() if wrapped else None


def _unwrapped(env: Any) -> tuple[list[Any], Any]:
    stages: list[Any] = []
    while type(env) in (*_REPLAYED, *_HARMLESS):
        if type(env) is WithHistory:
            if any(isinstance(each, VecFrameStack) for each in stages):
                raise ValueError("a stack of histories cannot be played: put WithHistory outside")
            stages.insert(0, env.history_space)
        elif type(env) is VecFrameStack or (type(env) is VecNormalize and env.norm_obs):
            stages.insert(0, env)
        env = env.venv
    if any(isinstance(each, _REPLAYED) for each in _with_layers(env)):
        raise ValueError(f"{type(env).__name__} may change observations: {_ADVICE}")
    return stages, env


def _with_layers(env: VecEnv | None) -> list[VecEnv | None]:
    return [env, *_with_layers(env.venv)] if isinstance(env, VecEnvWrapper) else [env]


def _spec_for_space(space: gymnasium.Space[Any]) -> GameSpec:
    for game in map(game_spec, game_names()):
        for spec in (replace(game, **form) for form in FORMS.values()):
            is_bytes = spec.observation_dtype is np.uint8
            if space.shape == (spec.observation_size,) and is_bytes == (space.dtype == np.uint8):
                return spec
    raise ValueError(f"no game gives observations of shape {space.shape}: {_ADVICE}")


def _are_unchanged(spec: GameSpec, seen: Any) -> bool:
    """Check that the newest frames are unchanged, by rebuilding them from their raw parts."""
    stacks = seen["observation"] if isinstance(seen, dict) else seen
    observations = np.asarray(stacks)[:, -spec.observation_size :]
    try:
        return np.allclose(spec.convert(spec.convert(observations, "raw")), observations, atol=1e-4)
    except ValueError:
        return False
