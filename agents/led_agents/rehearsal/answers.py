"""Rehearsed answers to one request at one node, and rehearsed walks."""

import math
from collections import Counter
from collections.abc import Callable, Hashable
from functools import lru_cache
from random import Random
from typing import NamedTuple, TypeVar

from led_agents.rehearsal.cues import Cue, Report, cues, report_of
from led_env import House
from led_env.game.live import Game, Settings
from led_env.houses.cache import per_house
from led_env.observers import ScriptedObserver
from led_env.observers.perception import OWN_VANTAGE, Noise, vantages
from led_env.observers.requests import WALKS, Ask, understand
from led_env.observers.view import look

T = TypeVar("T", bound=Hashable)

STAY, ROOM, POSITION = "Stay there.", "What room are you in?", "Where are you standing?"
FEW_TRIALS = 5  # for a first look at every node, and for an outcome that never varies
TRIALS = 16
OPENING_TRIALS = 40  # for ROOM and POSITION, which are asked in every game and have many answers


class Spot(NamedTuple):
    """Where the Observer stands, and the node, this or a neighbour, from which it describes the room."""

    node: int
    vantage: int


class Answers(NamedTuple):
    """How likely each cue is, as a rate: its chance is `1 - exp(-rate)`. The rates of several requests add up."""

    rates: dict[Cue, float]
    total: float


@per_house
def spots_at(house: House, node: int) -> dict[Spot, float]:
    """The chance of each vantage, for an Observer that comes to `node`."""
    view, neighbours = look(house, node)
    return {
        Spot(node, node if vantage == OWN_VANTAGE else neighbours[vantage]): chance
        for chance, vantage in vantages(view, Noise())
    }


@lru_cache(maxsize=4096)
def asks_of(message: str) -> frozenset[Ask]:
    return frozenset(request.ask for request in understand(message))


def is_order(message: str) -> bool:
    return not WALKS.isdisjoint(asks_of(message))


@per_house
def answers(house: House, request: str, node: int, rough: bool) -> Answers:
    """What an Observer that stays where it is, with `node` as its vantage, says to a question."""
    observer, view, dialog = ScriptedObserver(), look(house, node)[0], (f"{STAY} {request}",)

    def reply(seed: int) -> frozenset[Cue]:
        observer.reset(seed, OWN_VANTAGE)
        return cues(str(observer.act(dialog, view)))

    most = FEW_TRIALS if rough else OPENING_TRIALS if request in (ROOM, POSITION) else TRIALS
    replies = _rehearse(reply, f"{request} {node}", most)
    counts = Counter(cue for said in replies.elements() for cue in said)
    rates = {cue: -math.log(1 - count / (replies.total() + 1)) for cue, count in sorted(counts.items())}
    return Answers(rates, sum(rates.values()))


@per_house
def walks(house: House, message: str, start: int) -> dict[tuple[int, Report], float]:
    """The chance that a round ends at each node, with each report of the walk."""
    observer, settings = ScriptedObserver(), Settings()

    def walk(seed: int) -> tuple[int, Report]:
        observer.reset(seed)
        game = Game("rehearsal", house, start, settings)
        game.ask(message)
        game.hear(observer)
        return game.node, report_of(game.dialog[-1])

    ends = _rehearse(walk, f"{message} {start}", TRIALS, least=FEW_TRIALS if is_order(message) else TRIALS)
    return {end: count / ends.total() for end, count in ends.items()}


def _rehearse(trial: Callable[[int], T], name: str, most: int, least: int = FEW_TRIALS) -> Counter[T]:
    """Count the outcomes of seeded trials. The more they vary, the more trials are made."""
    random, outcomes = Random(f"rehearsal {name}"), Counter[T]()
    for done in range(1, most + 1):
        outcomes[trial(random.getrandbits(64))] += 1
        if done >= least * len(outcomes):
            break
    return outcomes
