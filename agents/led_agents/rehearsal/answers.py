"""Rehearsed answers to one request at one node, and rehearsed walks."""

import math
from collections import Counter
from random import Random
from typing import NamedTuple

from led_agents.rehearsal.cues import Cue, cues, says_it_moved
from led_env import House
from led_env.game.live import Game, Settings
from led_env.houses.cache import per_house
from led_env.observers import ScriptedObserver
from led_env.observers.view import look

STAY, ROOM, POSITION = "Stay there.", "What room are you in?", "Where are you standing?"
FEW_TRIALS = 5  # for a first look at every node, and for a request whose answer never varies
TRIALS = 16
OPENING_TRIALS = 40  # for ROOM and POSITION, which are asked in every game and have many answers
WALKS = 16


class Answers(NamedTuple):
    """How likely each cue is, as a rate: its chance is `1 - exp(-rate)`. The rates of several requests add up."""

    rates: dict[Cue, float]
    total: float
    trials: int


@per_house
def answers(house: House, request: str, node: int, rough: bool) -> Answers:
    """What an Observer that stays at `node` says to `request`. Rehearsing stops early if its replies hardly vary."""
    observer, view = ScriptedObserver(), look(house, node)[0]
    random, dialog = Random(f"rehearsal {request} {node}"), (f"{STAY} {request}",)
    counts: Counter[Cue] = Counter()
    different: set[frozenset[Cue]] = set()
    trials, most_trials = 0, FEW_TRIALS if rough else OPENING_TRIALS if request in (ROOM, POSITION) else TRIALS
    while trials < min(most_trials, FEW_TRIALS * max(len(different), 1)):
        observer.reset(random.getrandbits(64))
        reply = observer.act(dialog, view)
        said = cues(reply) if isinstance(reply, str) else frozenset()  # an order led it away from this node
        counts.update(said)
        different.add(said)
        trials += 1
    rates = {cue: -math.log(1 - count / (trials + 1)) for cue, count in sorted(counts.items())}
    return Answers(rates, sum(rates.values()), trials)


@per_house
def walks(house: House, message: str, start: int) -> list[tuple[int, bool]]:
    """For several rehearsals of a round: the node at which it ended, and whether the reply spoke of moving."""
    observer, random, settings = ScriptedObserver(), Random(f"rehearsal {message} {start}"), Settings()
    ends = []
    for _ in range(WALKS):
        observer.reset(random.getrandbits(64))
        game = Game("rehearsal", house, start, settings)
        game.ask(message)
        game.hear(observer)
        ends.append((game.node, says_it_moved(game.dialog[-1])))
    return ends
