"""A Locator of your own. From this folder: led eval --locator custom_locator:SharedWords"""

import re
from itertools import pairwise

from led_agents import check_locator
from led_env import load_split
from led_tasks.evaluation.metrics import summarize
from led_tasks.evaluation.playing import evaluate


def word_pairs(text):
    words = re.findall(r"\w+", text.lower())
    return set(pairwise(words))


class SharedWords:
    """Scores a node by the pairs of words, such as "blue couch", that its captions share with the replies."""

    def scores(self, dialog, house):
        said = word_pairs(" ".join(dialog[1::2]))
        return [len(said & word_pairs(" ".join(seen.text for seen in captions))) for captions in house.captions]


if __name__ == "__main__":
    check_locator(SharedWords())
    figures = summarize(evaluate(SharedWords(), load_split()).results)
    print(f"error {figures['le']:.1f} m, {figures['acc@3m']:.0%} within 3 m")
