"""MaskablePPO learns what to ask and when to stop, and is compared with fixed questions in unseen houses."""

import argparse

import gymnasium as gym
import numpy as np
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

from led_agents import load_locator
from led_env.wrappers import QuestionMenu

MAX_ROUNDS = 5
GUESS = 0  # actions 1 to 5 are the fixed questions


def make_env(data, split, scorer):
    env = gym.make("led_env:LEDLive-v0", data=data, split=split, starts="random", max_rounds=MAX_ROUNDS)
    return QuestionMenu(env, scorer)


def train(make, steps, seed):
    # Returns differ by tens of metres between games, so they are scaled for the critic.
    envs = VecNormalize(DummyVecEnv([make] * 16), norm_obs=False, gamma=1.0)
    model = MaskablePPO(
        "MlpPolicy",
        envs,
        learning_rate=lambda remaining: 2e-3 * remaining,
        n_steps=128,
        batch_size=512,
        n_epochs=6,
        gamma=1.0,
        gae_lambda=0.7,
        seed=seed,
        device="cpu",
    )
    return model.learn(steps)


def play(env, choose, games):
    """The return and the rounds of each game. Game i has seed i, so every policy meets the same starts."""
    returns, rounds = np.zeros((2, games))
    for game in range(games):
        obs, _ = env.reset(seed=game)
        while True:
            obs, reward, done, _, _ = env.step(choose(obs, env.action_masks(), int(rounds[game])))
            returns[game] += reward
            if done:
                break
            rounds[game] += 1
    return returns, rounds


def fixed_questions(count):
    return lambda obs, mask, asked: asked + 1 if asked < count else GUESS


def learned_policy(model):
    return lambda obs, mask, asked: model.predict(obs, action_masks=mask, deterministic=True)[0]


def interval(values):
    """The mean, with its 95% interval."""
    mean, margin = values.mean(), 1.96 * values.std(ddof=1) / len(values) ** 0.5
    return f"{mean:+.2f} ({mean - margin:+.2f} to {mean + margin:+.2f})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="?", type=int, default=60_000, help="training steps")
    parser.add_argument("--data", help="a data folder; the default is the built-in houses")
    parser.add_argument("--locator", help="the scorer, such as general; the default is word overlap")
    parser.add_argument("--split", default="valUnseen", help="the houses of the comparison")
    parser.add_argument("--games", type=int, default=1000, help="games for each policy")
    parser.add_argument("--seed", type=int, default=0, help="the seed of the training")
    args = parser.parse_args()

    scorer = load_locator(args.locator) if args.locator else None
    model = train(lambda: make_env(args.data, "train", scorer), args.steps, args.seed)

    env = make_env(args.data, args.split, scorer)
    fixed = {count: play(env, fixed_questions(count), args.games)[0] for count in range(1, MAX_ROUNDS + 1)}
    learned, rounds = play(env, learned_policy(model), args.games)
    best = max(fixed, key=lambda count: fixed[count].mean())

    print(f"Mean return of {args.games} games in {len(env.unwrapped.houses)} houses of {args.split} (95% interval)")
    for count, returns in fixed.items():
        print(f"{count} fixed: {interval(returns)}")
    print(f"learned, in {rounds.mean():.1f} rounds: {interval(learned)}")
    print(f"learned minus 3 fixed: {interval(learned - fixed[3])}")
    print(f"learned minus the best number of fixed questions, {best}: {interval(learned - fixed[best])}")


if __name__ == "__main__":
    main()
