"""The repeated game as a PettingZoo parallel environment. It needs the `pettingzoo` extra."""

from typing import Any, ClassVar

import numpy as np
from gymnasium.spaces import Discrete
from pettingzoo import ParallelEnv

from hsgcheck.errors import located
from hsgcheck.exact import to_whole
from hsgcheck.learning.noise import NoiseModel, noise_model_named
from hsgcheck.models.skill_games.model import Game
from hsgcheck.options import real
from hsgcheck.solvers import nash_gap


class RepeatedGameEnv(ParallelEnv):
    """An action is a label. Agents observe only their reward, so every observation is 0.

    For scoring, each info has the agent's true `utility`, and the `gain` of its best response.
    """

    metadata: ClassVar[dict[str, Any]] = {"name": "hedonic_skill_game_v0", "render_modes": []}
    render_mode = None

    def __init__(
        self,
        game: Game,
        *,
        rounds: int = 500,
        noise: float = 0.1,
        noise_model: str | NoiseModel = "gaussian",
    ) -> None:
        with located("rounds"):
            self.rounds = self.left = to_whole(rounds, 1, 10**18)
        self.game, self.rng = game, np.random.default_rng()
        self.noise_model, self.noise = noise_model_named(noise_model), real("noise", noise)
        self.possible_agents = [f"agent_{index}" for index in range(len(game.agents))]
        self.agents: list[str] = []
        self.observation_spaces = {agent: Discrete(1) for agent in self.possible_agents}
        self.action_spaces = {agent: Discrete(game.coalitions) for agent in self.possible_agents}

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[dict[str, Any], ...]:
        self.rng = self.rng if seed is None else np.random.default_rng(seed)
        self.agents, self.left = list(self.possible_agents), self.rounds
        return dict.fromkeys(self.agents, np.int64(0)), {agent: {} for agent in self.agents}

    def step(self, actions: dict[str, Any]) -> tuple[dict[str, Any], ...]:
        playing, most = self.agents, float(self.game.max_utility)
        found = nash_gap(self.game, [actions[agent] for agent in playing])
        pairs = zip(playing, found.utilities, found.gains, strict=True)
        infos = {agent: {"utility": float(u), "gain": float(gain)} for agent, u, gain in pairs}
        rewards = {
            agent: self.noise_model(info["utility"], self.rng.standard_normal(), self.noise, most)
            for agent, info in infos.items()
        }
        self.left -= 1
        self.agents = playing if self.left else []
        ended = (dict.fromkeys(playing, flag) for flag in (False, not self.left))
        return dict.fromkeys(playing, np.int64(0)), rewards, *ended, infos
