"""A language model in each role of the live game: python chat_model.py [MODEL]

MODEL is a Hugging Face chat model, or openai://MODEL for one at OPENAI_BASE_URL. Any function from
messages to text works too. The default model is tiny, and its answers often cannot be parsed.
"""

import sys

import gymnasium as gym

from led_agents import ChatLocator, ChatObserver, OpenAIChat, TransformersChat
from led_env.builtin import generate_house
from led_env.text import transcript

model = sys.argv[1] if len(sys.argv) > 1 else "HuggingFaceTB/SmolLM2-135M-Instruct"
chat = OpenAIChat.from_url(model) if model.startswith("openai://") else TransformersChat(model, max_new_tokens=20)
locator, observer = ChatLocator(chat, retries=0), ChatObserver(chat, retries=0)
env = gym.make("led_env:LEDLive-v0", data=generate_house(0, 8), split=None, observer=observer, max_rounds=1)

obs, info = env.reset(seed=0)
done = False
while not done:
    obs, reward, done, _, info = env.step(locator.act(obs, env.unwrapped.house))

print(*transcript(obs["dialog"]), sep="\n")
print("No guess was made." if info["invalid_action"] else f"The guess was {info['error_m']:.1f} m off.")
print("Locator:", dict(locator.counts), "Observer:", dict(observer.counts))
