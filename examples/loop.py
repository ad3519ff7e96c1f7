"""The reset/step loop, with the tiny LED-Bert on the built-in houses."""

import gymnasium as gym

from led_agents import load_locator

env = gym.make("led_env:LED-v0")
locator = load_locator("demo")

for seed in range(5):
    obs, info = env.reset(seed=seed)
    done = False
    while not done:
        obs, reward, done, _, info = env.step(locator.act(obs, env.unwrapped.house))
    print(f"episode {info['episode_id']}: {obs['round']} rounds, error {info['error_m']:.1f} m")
