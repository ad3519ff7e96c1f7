"""The built-in Observer: rules and its own words, with no network. This module takes it through a round."""

import math
from random import Random

from led_env.data.episodes import Dialog
from led_env.observers import describing, errands
from led_env.observers.answers import ANSWERS, CANNOT_TELL
from led_env.observers.confirming import CONFIRMATIONS
from led_env.observers.context import Context
from led_env.observers.perception import Noise, Place, choose_vantage
from led_env.observers.requests import WALKS, Ask, Request, understand
from led_env.observers.standpoint import Standpoint
from led_env.observers.view import View
from led_env.observers.walking import Walk, Wander, beyond, chance_of_leaving, spot, step_aside
from led_env.observers.wording import pick

NOT_UNDERSTOOD = "Sorry, I don't understand."
MOST_REQUESTS = 3
_ANSWERS = ANSWERS | CONFIRMATIONS
_NO_NOISE = Noise(0, 0, 0, 0)

# At an average place, as people do: the chance of setting off unasked, and of going on after each step.
_TO_DESCRIBE = (0.43, 0.55)
_TO_SAY_MORE = (0.3, 0.55)
_TO_PLACE_ITSELF = (0.3, 0.35)
_AFTER_ANSWERING = (0.26, 0.45)
_POOR_APPEAL = -0.7
_OPEN = (Ask.ROOM, Ask.DESCRIBE, Ask.FURNITURE, Ask.GREETING, Ask.LOST)
_PLACING = (Ask.WHERE, Ask.POSITION, Ask.NEXT_TO, Ask.FOUND)
_ADDS_NOTHING = (Ask.STAY, Ask.THANKS, Ask.REPEAT)
_VOLUNTEERS_POSITION = (0.45, 0.7)  # in the first round, and in later ones


class ScriptedObserver:
    """Answers questions and follows orders much as the people in WAY do, from the `View` alone.

    It notices part of each view, uses its own words, and holds to what it has said for the rest of
    the game. It says so when it does not understand or cannot tell. It takes up to three requests
    from a message. docs/observer.md lists them.

    Args:
        noise: its chances of error. The default is `Noise()`.
        wanders: whether it walks unasked to a place that is easier to describe, as people do in a
            third of rounds. By default it does, unless every chance in `noise` is 0.

    Attributes:
        name, version: what recorded games and reports call it. The version changes with its behaviour.
    """

    name = "scripted"
    version = 2

    def __init__(self, noise: Noise | None = None, *, wanders: bool | None = None) -> None:
        self.noise = noise or Noise()
        self.wanders = self.noise != _NO_NOISE if wanders is None else wanders
        self.reset(0)

    def reset(self, seed: int, vantage: int | None = None) -> None:
        """Begin a new game. The same seed, views and messages give the same steps and replies.

        `vantage` fixes the choice among `perception.vantages` at the first spot, for Locators that rehearse.
        """
        self._random = Random(seed)
        self._forget(vantage)

    def _forget(self, vantage: int | None = None) -> None:
        self._first_vantage = vantage
        self._trail: list[Place] = [(0.0, 0.0, 0.0)]
        self._facing = self._random.random() * math.tau
        self._standpoints: dict[tuple[int, int, int], Standpoint] = {}
        self._context = Context()
        self._told_to_stay = False
        self._last_walk_from = 0  # an index into the trail
        self._turn = 0
        self._round: _Round | None = None

    def act(self, dialog: Dialog, view: View) -> int | str:
        """The index of the exit to take, or the reply that ends the round."""
        begins = self._round is None or len(dialog) != self._turn
        if begins and len(dialog) <= self._turn:  # a new game, though nobody called `reset`
            self._forget()
        here = self._standpoint(view)
        if begins or self._round is None:
            self._context.last_reply = dialog[-2] if len(dialog) > 1 else None
            self._turn, self._round = len(dialog), self._begin(dialog[-1], here)
        now = self._round
        while now.requests:
            if now.requests[0].ask in WALKS or now.walk:
                if (step := self._walk(now, view, here)) is not None:
                    self._facing = view.exits[step].heading
                    self._trail.append(beyond(here.place, view.exits[step]))
                    return step
            elif request := self._context.resolve(now.requests.pop(0)):
                now.said.append(self._answer(request, here))
            else:
                now.said.append("Sorry, I don't know which thing you mean.")
        if len(now.said) > 1 and any(said in CANNOT_TELL for said in now.said):
            answered = [said for said in now.said if said not in CANNOT_TELL]
            now.said = [*answered, "I can't tell the rest."] if answered else now.said[:1]
        if now.said and now.volunteers:
            now.said += self._volunteer(now, here)
        self._round = None
        return " ".join(dict.fromkeys(now.said)) or NOT_UNDERSTOOD

    def _standpoint(self, view: View) -> Standpoint:
        place = self._trail[-1]
        key = spot(place)
        here = self._standpoints.get(key)
        if here is None:
            earlier = list(self._standpoints.values())
            vantage = None if earlier else self._first_vantage
            if vantage is None:
                vantage = choose_vantage(view, self.noise, self._random)
            here = self._standpoints[key] = Standpoint(view, vantage, place, earlier, self.noise, self._random)
            here.facing = self._facing
        return here

    def _begin(self, message: str, here: Standpoint) -> "_Round":
        requests = understand(message)
        asks = [request.ask for request in requests]
        now = _Round(list(requests[:MOST_REQUESTS]), here)
        stays, walks = [request for request in requests if request.ask is Ask.STAY], not WALKS.isdisjoint(asks)
        if stays and walks:  # "don't go upstairs, go to the kitchen" only limits the walk
            now.requests = [request for request in requests if request.ask is not Ask.STAY][:MOST_REQUESTS]
            now.keeps_to = {request.detail for request in stays}
        now.volunteers = not any(ask in _ADDS_NOTHING for ask in asks)
        if stays or walks:
            self._told_to_stay = bool(stays)
        elif asks and Ask.UNANSWERABLE not in asks and self.wanders and now.volunteers and not self._told_to_stay:
            self._plan_to_wander(now, here)
        return now

    def _plan_to_wander(self, now: "_Round", here: Standpoint) -> None:
        """People walk before an open question. After a question about this spot, they answer it first."""
        is_open = [request.ask in _OPEN or request.ask in _PLACING for request in now.requests]
        later = self._context.last_reply is not None
        if later and any(request.ask in _PLACING for request in now.requests):
            setting_off, going_on = _TO_PLACE_ITSELF
        elif all(is_open):
            setting_off, going_on = _TO_SAY_MORE if later else _TO_DESCRIBE
        else:
            setting_off, going_on = _AFTER_ANSWERING
        if self._random.random() < chance_of_leaving(here.actual, setting_off):
            after = max((number + 1 for number, open_ in enumerate(is_open) if not open_), default=0)
            now.requests.insert(after, _UNASKED)
            now.restless = going_on
            # Once it has described a room, it keeps to it, unless the room is a poor one to be found in.
            now.keeps_to = {"room"} if later and here.actual.appeal > _POOR_APPEAL else set()

    def _walk(self, now: "_Round", view: View, here: Standpoint) -> int | None:
        """The next step of the first request, or None once that is over."""
        if now.walk is None:
            order = self._context.resolve(now.requests[0])
            if order is None:
                now.requests.pop(0)
                now.said.append("Sorry, I don't know where you want me to go.")
                return None
            now.requests[0] = order
            trail = self._trail[0 if order.detail == "start" else self._last_walk_from :]
            now.walk = Wander(here, now.restless) if order is _UNASKED else errands.walk_for(order, here, trail)
        walk, step = now.walk, None
        if not walk.over:
            walk.arrived = walk.done(here)
            step = None if walk.arrived else walk.next_exit(view, here, now.keeps_to)
            walk.over = step is None
            ordered = now.requests[0] is not _UNASKED and (walk.arrived or walk.steps > 0)
            if walk.over and ordered and self.wanders and view.exits and not walk.exact:
                step = step_aside(here)
        if step is not None:
            if not walk.steps:
                self._last_walk_from = len(self._trail) - 1
            walk.steps += 1
            return step
        order, now.walk = now.requests.pop(0), None
        if order is not _UNASKED:
            now.said.append(errands.report(order, walk, here, last=not now.requests))
        elif here is not now.start and now.said and here.actual.room != now.start.actual.room:
            now.said += ["I have moved on.", describing.description(here, name_room=True)]
        elif here is not now.start and now.said:
            now.said.append(describing.position(here, moved=True))
        elif here is not now.start and now.start.said_room:
            now.said.append(pick(here, "I moved a bit.", "I walked on a little.", "I've moved."))
        return None

    def _answer(self, request: Request, here: Standpoint) -> str:
        match request.ask:
            case Ask.STAY:
                return pick(here, "Okay, I'll stay here.", "Okay, I won't move.", "Sure, I'm staying put.")
            case Ask.THANKS:
                return pick(here, "You're welcome!", "No problem, good luck!", "Glad to help.")
            case Ask.REPEAT:
                return self._context.last_reply or "I haven't said anything yet."
            case Ask.GREETING:
                return f"{pick(here, 'Hi!', 'Hello!')} {describing.description(here, name_room=False)}"
            case Ask.LOST:
                return f"{pick(here, 'Maybe this helps.', 'Try this.')} {describing.description(here, name_room=False)}"
            case Ask.FOUND:
                return f"{pick(here, 'Great.', 'Good.', 'Okay.')} {describing.position(here, more=True)}"
            case Ask.MOVED:
                return "I have walked since we began." if len(self._trail) > 1 else "I'm here, and I haven't moved."
            case Ask.REMARK:
                return "Okay."
        return _ANSWERS[request.ask](here, request)

    def _volunteer(self, now: "_Round", here: Standpoint) -> list[str]:
        """People seldom stop at the answer: they add where they stand, or something else that they see."""
        roll, later = self._random.random(), self._context.last_reply is not None
        if not here.said_position and roll < _VOLUNTEERS_POSITION[later] and here.position:
            return [describing.position(here, more=later)]
        if sum(map(len, now.said)) < 50 and roll > 0.6 and not here.said_position and now.said[0] not in CANNOT_TELL:
            return describing.sentences_about(here, describing.new_things(here, 2))
        return []


_UNASKED = Request(Ask.EXPLORE, detail="unasked")


class _Round:
    """What is left to do in the round, and what it will say."""

    def __init__(self, requests: list[Request], start: Standpoint) -> None:
        self.requests, self.start = requests, start
        self.said: list[str] = []
        self.walk: Walk | None = None
        self.keeps_to: set[str | None] = set()  # what its walks must not leave: "room", "level" or both
        self.volunteers = True
        self.restless = 0.0
