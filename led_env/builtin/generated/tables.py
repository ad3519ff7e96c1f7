"""Reading the vocabulary's written lists and tables, and drawing from them."""

from random import Random


def words(text: str, separator: str = ",") -> tuple[str, ...]:
    """The items of a written list, which may run over several lines."""
    return tuple(" ".join(item.split()) for item in text.split(separator) if item.strip())


def templates(text: str) -> tuple[str, ...]:
    """Phrases or sentences, separated by bars. A repeated one is drawn more often."""
    return words(text, "|")


def table(text: str) -> list[tuple[str, str]]:
    """The `key: value` lines of a text. An indented line continues the one above."""
    lines = text.replace("\n    ", " ").strip().splitlines()
    return [(key, value) for key, _, value in (line.partition(": ") for line in lines)]


def usual(choices: tuple[str, ...], random: Random, habit: float = 2.0) -> str:
    """One of `choices`. The greater `habit` is, the more often it is an early one."""
    return choices[int(len(choices) * random.random() ** habit)]
