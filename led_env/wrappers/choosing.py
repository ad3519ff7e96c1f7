"""Which wrapper fits which environment."""

from typing import Any

import gymnasium

from led_env.errors import InputError

_WHICH = (
    "FlatObservation is for LED-v0, LEDOneShot-v0 and LEDLive-v0, QuestionMenu for LEDLive-v0, "
    "ReplyMenu for LEDObserver-v0, and RecordEpisodes for all four"
)


def unwrap(wrapper: object, env: Any, *kinds: type, reads_dialog: bool = True) -> Any:
    """The environment under the wrappers of `env`, checked to be one of `kinds`."""
    name = type(wrapper).__name__
    if isinstance(env, gymnasium.vector.VectorEnv):
        raise InputError(
            f'{name} wraps one environment; use make_vec(..., vectorization_mode="sync", wrappers=[...]) for many'
        )
    base: Any = getattr(env, "unwrapped", env)
    if not issubclass(type(base), kinds):
        raise InputError(f"{name} cannot wrap {type(base).__name__}; {_WHICH}")
    if reads_dialog and env.observation_space != base.observation_space:
        raise InputError(f"{name} needs the environment's own observations; apply it before wrappers that change them")
    return base
