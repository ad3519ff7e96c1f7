"""MaskablePPO learns to choose a node from recorded dialogs: python ppo_replay.py [STEPS]"""

import sys

import gymnasium as gym
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.vec_env import DummyVecEnv
from torch import nn

from led_env.wrappers import NODE_FEATURES, FlatObservation

ACTIONS = 346


class SharedAcrossNodes(nn.Module):
    """One small network scores every node, so what is learned in one house holds in the next."""

    latent_dim_pi, latent_dim_vf = ACTIONS, 16

    def __init__(self):
        super().__init__()
        self.node = nn.Sequential(nn.Linear(NODE_FEATURES, 8), nn.Tanh(), nn.Linear(8, 1))
        self.state = nn.Sequential(nn.Linear(NODE_FEATURES + 1, 16), nn.Tanh())
        self.listen = nn.Linear(16, 1)

    def forward_actor(self, obs):
        nodes = obs[:, : (ACTIONS - 1) * NODE_FEATURES].unflatten(1, (-1, NODE_FEATURES))
        return 3 * torch.cat([self.node(nodes)[..., 0], self.listen(self.forward_critic(obs))], dim=1)

    def forward_critic(self, obs):
        means = obs[:, : ACTIONS * NODE_FEATURES].unflatten(1, (-1, NODE_FEATURES)).mean(dim=1)
        return self.state(10 * torch.cat([means, obs[:, -1:]], dim=1))

    def forward(self, obs):
        return self.forward_actor(obs), self.forward_critic(obs)


class Policy(MaskableActorCriticPolicy):
    def _build_mlp_extractor(self):
        self.mlp_extractor = SharedAcrossNodes()

    def _build(self, lr_schedule):
        super()._build(lr_schedule)
        self.action_net = nn.Identity()


def make_env(split):
    return FlatObservation(gym.make("led_env:LED-v0", split=split, reward="exponential", listen_cost=0.01))


def mean_return(choose, episodes=200):
    env, total = make_env("valUnseen"), 0.0
    for number in range(episodes):
        obs, _ = env.reset(seed=None if number else 0)
        done = False
        while not done:
            obs, reward, done, _, _ = env.step(choose(obs, env.action_masks()))
            total += reward
    return total / episodes


if __name__ == "__main__":
    envs = DummyVecEnv([lambda: make_env("train")] * 16)
    model = MaskablePPO(Policy, envs, learning_rate=5e-3, n_steps=64, batch_size=256, n_epochs=4, gamma=1.0, seed=0)
    model.learn(int(sys.argv[1]) if len(sys.argv) > 1 else 40_000)

    random = np.random.default_rng(0)
    print(f"random: {mean_return(lambda obs, mask: random.choice(np.flatnonzero(mask))):.3f}")
    print(f"trained: {mean_return(lambda obs, mask: model.predict(obs, action_masks=mask, deterministic=True)[0]):.3f}")
