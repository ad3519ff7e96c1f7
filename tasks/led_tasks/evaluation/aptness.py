"""A sample of the Observer's replies for someone to label as apt or not, and the share that they found apt."""

from random import Random

import msgspec

from led_env import InputError, Split
from led_env.files import PathLike, check_version, read_json, write_json
from led_env.observers import ScriptedObserver

SAMPLE_SIZE = 200
FORMAT_VERSION = 1


class Exchange(msgspec.Struct):
    episode: str
    round: int  # from 0
    earlier: tuple[str, ...]
    message: str
    reply: str
    apt: bool | None = None


class Sample(msgspec.Struct):
    version: int
    observer_version: int
    exchanges: list[Exchange]


def write_sample(path: PathLike, simulated: Split, seed: int) -> None:
    """Write rounds drawn at random from reenacted dialogs, each with `apt` left to be filled in."""
    rounds = [(episode, number) for episode in simulated for number in range(episode.num_rounds)]
    exchanges = [
        Exchange(
            episode.id, number, episode.dialog[: 2 * number], episode.dialog[2 * number], episode.dialog[2 * number + 1]
        )
        for episode, number in Random(seed).sample(rounds, min(SAMPLE_SIZE, len(rounds)))
    ]
    write_json(path, Sample(FORMAT_VERSION, ScriptedObserver.version, exchanges))


def apt_share(path: PathLike) -> float:
    """The share of a labelled sample's replies that are apt."""
    sample = read_json(path, Sample)
    check_version(path, sample.version, FORMAT_VERSION)
    if sample.observer_version != ScriptedObserver.version or not sample.exchanges:
        raise InputError(f"{path}: holds no replies of Observer version {ScriptedObserver.version}; draw a new sample")
    unlabelled = [exchange for exchange in sample.exchanges if exchange.apt is None]
    if unlabelled:
        first = unlabelled[0]
        raise InputError(
            f"{path}: round {first.round} of episode {first.episode} has no label; set apt to true or false"
        )
    return sum(bool(exchange.apt) for exchange in sample.exchanges) / len(sample.exchanges)
