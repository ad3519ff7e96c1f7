"""Replay an episode, round by round: python replay_way.py [DATA [EPISODE_ID]]"""

import sys

import gymnasium as gym

from led_env.text import transcript

data, episode_id = [*sys.argv[1:], None, None][:2]
env = gym.make("led_env:LED-v0", data=data, split="valUnseen", render_mode="ansi")
obs, info = env.reset(seed=0, options={"episode_id": episode_id} if episode_id else None)
heard = 0
while True:
    print(f"Round {obs['round']}", *transcript(obs["dialog"])[heard:], sep="\n  ")
    heard = len(obs["dialog"])
    if not obs["action_mask"][-1]:
        break
    obs, *_ = env.step(env.unwrapped.listen_action)

obs, reward, done, _, info = env.step(0)  # any guess ends the episode, and shows the walk
print(env.render())
print(f"The Observer walked {' > '.join(info['walk'])}; node 0 was {info['error_m']:.1f} m off.")
