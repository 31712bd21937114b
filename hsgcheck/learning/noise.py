"""Noise models: a reward from its mean, a standard normal draw, the deviation and u_max."""

import math
from collections.abc import Callable

from numba.extending import is_jitted

from hsgcheck.errors import InputError
from hsgcheck.options import choice
from hsgcheck.runtime.compiling import jit

NoiseModel = Callable[[float, float, float, float], float]


@jit()
def gaussian(mean: float, draw: float, deviation: float, max_utility: float) -> float:
    """Keeps the mean, and may leave [0, u_max]."""
    return mean + deviation * draw


@jit()
def clipped(mean: float, draw: float, deviation: float, max_utility: float) -> float:
    """Stays in [0, u_max], which shifts a mean that is near either end."""
    return min(max(mean + deviation * draw, 0.0), max_utility)


@jit()
def bounded(mean: float, draw: float, deviation: float, max_utility: float) -> float:
    """Clipped equally on both sides, so it keeps the mean and stays in [0, u_max]."""
    room = max(min(mean, max_utility - mean), 0.0)
    return mean + min(max(deviation * draw, -room), room)


@jit()
def bernoulli(mean: float, draw: float, deviation: float, max_utility: float) -> float:
    """Either 0 or u_max: the widest noise that keeps the mean. It ignores the deviation."""
    return max_utility if math.erfc(draw / math.sqrt(2)) / 2 * max_utility < mean else 0.0


NOISE_MODELS: dict[str, NoiseModel] = {
    "gaussian": gaussian,
    "clipped": clipped,
    "bounded": bounded,
    "bernoulli": bernoulli,
}


def noise_model_named(given: str | NoiseModel) -> NoiseModel:
    if isinstance(given, str):
        return NOISE_MODELS[choice("noise model", given, NOISE_MODELS)]

    def checked(*arguments: float) -> float:
        reward = float(given(*arguments))
        if not math.isfinite(reward):
            raise InputError(f"the noise model gave the reward {reward}")
        return reward

    return given if is_jitted(given) else checked
