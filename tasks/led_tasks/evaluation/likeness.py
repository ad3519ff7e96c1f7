"""How well the scripted Observer stands in for a person."""

import re
from collections.abc import Iterator
from dataclasses import replace
from random import Random
from time import process_time
from typing import NamedTuple

from led_env import Episode, House, Split
from led_env.envs.live import LiveEnv
from led_env.game.live import Game, Settings
from led_env.limits import MAX_ROUNDS
from led_env.observers import ScriptedObserver
from led_env.observers.lexicon import THINGS, mentions
from led_env.observers.requests import understand
from led_tasks.evaluation.playing import nodes_needed

_YES = re.compile(r"\W*(yes|yeah|yea|yep|yup|correct)\b", re.IGNORECASE)
_NO = re.compile(r"\W*(no|nope|nah|negative)\b", re.IGNORECASE)
_YES_OR_NO = re.compile(r"(^|[.?!,] *)(is|are|do|does|can you see|any)\b", re.IGNORECASE)
_POSITION = re.compile(
    r"\b(next to|near(est)?|by|beside|between|behind|in ?front of|close(r|st)? to|doorway|corner|middle|center|facing"
    r"|(foot|end|top|bottom|side|edge) of|(my|the) (left|right)|standing (on|at)|(at|inside|outside) the (door|entr))",
    re.IGNORECASE,
)
_TIMED_GAMES = 600
_NEGATED_ORDERS = (
    "Don't leave the room.",
    "Please do not go upstairs. What do you see?",
    "Could you not move? Where are you standing?",
    "There is no need to walk to the door.",
    "I don't want you to go outside.",
)


class Round(NamedTuple):
    """A round of a dialog, with the nodes at which it began and ended."""

    house: House
    message: str
    reply: str
    start: int
    end: int
    last: bool


def _rounds(split: Split) -> Iterator[Round]:
    for episode in split.episodes:
        house = split.house_of(episode)
        node = _start(house, episode)
        for number in range(episode.num_rounds):
            walked = episode.walk[number] if episode.walk else ()
            start, node = node, house.node(walked[-1]) if walked else node
            message, reply = episode.dialog[2 * number : 2 * number + 2]
            yield Round(house, message, reply, start, node, number == episode.num_rounds - 1)


def _start(house: House, episode: Episode) -> int:
    return house.node((*episode.path, str(episode.answer))[0])


def _seed(seed: int, game: object) -> int:
    return Random(f"{seed} {game}").getrandbits(64)


def _share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _play(game: Game, observer: ScriptedObserver, message: str) -> str:
    game.ask(message)
    game.hear(observer)
    return game.dialog[-1]


def reenact(split: Split, observer: ScriptedObserver, seed: int) -> Split:
    """The same Locator's messages, from the same starts, answered by the scripted Observer."""
    split.require_labels("a comparison with people")
    episodes = []
    for episode in split.episodes:
        house = split.house_of(episode)
        game = Game(episode.id, house, _start(house, episode), Settings(max_rounds=max(episode.num_rounds, 1)))
        observer.reset(_seed(seed, episode.id))
        for message in episode.dialog[: 2 * episode.num_rounds : 2]:
            _play(game, observer, message)
        episodes.append(game.episode)
    return replace(split, episodes=episodes)


def understood_share(split: Split) -> dict[str, float]:
    """Of the Locator's messages, and of those with a question mark, the share that the Observer understands."""
    messages = [message for episode in split.episodes for message in episode.dialog[::2]]
    groups = {"messages": messages, "questions": [message for message in messages if "?" in message]}
    return {name: sum(map(bool, map(understand, group))) / max(len(group), 1) for name, group in groups.items()}


def verdict(reply: str) -> bool | None:
    """True if a reply begins with yes, False if with no, and None otherwise."""
    return True if _YES.match(reply) else False if _NO.match(reply) else None


def agreement(split: Split, observer: ScriptedObserver, seed: int) -> dict[str, float | None]:
    """The Observer's answers to the questions that a person answered with yes or no, at the node where they did.

    A question is a message with a sentence that begins with "is", "are", "do", "does", "can you see"
    or "any". Each is put by itself, in a new game in which the Observer cannot walk.
    """
    pairs = []
    for number, played in enumerate(_rounds(split)):
        if _YES_OR_NO.search(played.message) and (theirs := verdict(played.reply)) is not None:
            observer.reset(_seed(seed, number))
            game = Game(str(number), played.house, played.end, Settings(max_steps=0))
            pairs.append((theirs, verdict(_play(game, observer, played.message))))
    noes = [ours for theirs, ours in pairs if not theirs]
    return {
        "questions": len(pairs),
        "agrees": _share(sum(theirs == ours for theirs, ours in pairs), len(pairs)),
        "contradicts": _share(sum(ours is not None and theirs != ours for theirs, ours in pairs), len(pairs)),
        "shares_noes": _share(noes.count(False), len(noes)),
    }


def moved_when_forbidden(split: Split, observer: ScriptedObserver, seed: int) -> int:
    """In how many games, one from each episode's start, a negated order is followed by a step."""
    moved = 0
    for number, episode in enumerate(split.episodes):
        house = split.house_of(episode)
        game = Game(episode.id, house, _start(house, episode), Settings())
        observer.reset(_seed(seed, episode.id))
        _play(game, observer, _NEGATED_ORDERS[number % len(_NEGATED_ORDERS)])
        moved += len(game.episode.path) > 1
    return moved


def steps_per_second(split: Split, seed: int) -> float:
    """Of `LEDLive-v0` with the split's own messages, in CPU time, once the places' captions have been read."""
    episodes = split.episodes[:_TIMED_GAMES]
    env = LiveEnv(split=split, max_rounds=MAX_ROUNDS, max_nodes=nodes_needed(split.houses))
    rates = []
    for _ in range(3):
        started, steps = process_time(), 0
        env.reset(seed=seed)
        for episode in episodes:
            env.reset(options={"episode_id": episode.id})
            for message in episode.dialog[::2]:
                env.step(message)
            env.step(0)
            steps += len(episode.dialog[::2]) + 1
        rates.append(steps / max(process_time() - started, 1e-3))
    return max(rates)


def manner(split: Split) -> dict[str, float | None]:
    """How a split's Observers talk and walk. Things and colours are those that the lexicon finds."""
    rounds = list(_rounds(split))
    things, pairs = [], []
    for played in rounds:
        captions, objects = played.house.captions, played.house.objects
        captioned = {found for seen in (captions[played.end] if captions else ()) for found in mentions(seen.text)}
        labelled = {found for seen in (objects[played.end] if objects else ()) for found in mentions(seen.name)}
        shown = {found.name for found in captioned | labelled}
        named = [found for found in mentions(played.reply) if found.name in THINGS]
        things += [found.name in shown for found in named]
        pairs += [found in captioned for found in named if found.colour]
    last = [bool(_POSITION.search(played.reply)) for played in rounds if played.last]
    return {
        "things_in_view": _share(sum(things), len(things)),
        "colours_in_captions": _share(sum(pairs), len(pairs)),
        "rounds_moved": _share(sum(played.start != played.end for played in rounds), len(rounds)),
        "says_position": _share(sum(last), len(last)),
        "words_per_reply": _share(sum(len(played.reply.split()) for played in rounds), len(rounds)),
    }
