"""Dialogs in a generated scene, from a single description to several rounds of questions."""

import math
from collections.abc import Callable
from random import Random

from led_env.builtin.generated.english import indefinite, listed
from led_env.builtin.generated.scene import Scene
from led_env.builtin.generated.speaker import Speaker
from led_env.builtin.generated.tables import templates

Round = tuple[str, str]

GOOD_GUESSES = 0.72  # the share of the Locator's yes-or-no questions that are about the right place
TYPING_ERRORS = 0.015  # per word


_GREETINGS = templates("Hi! | Hello. | Hey there. | Hi, let's find you. | Good morning. | Ready? | Big building, this.")
_OPENERS = templates(
    """Where are you? | What do you see? | What kind of room are you in? | Describe your surroundings, please.
    | Tell me about the place around you. | What room is it, and what is in it? | What can you see from there?
    | Which part of the building are you in? | Are you indoors or outdoors? | Give me some landmarks.
    | Is it a bedroom, a bathroom or some other room? | Any furniture that stands out? | How can I find you?
    | Name the biggest things near you and their colors. | where r u | What does your spot look like?"""
)
_THINKING = templates(
    """Okay. | Got it. | Thanks. | Hmm. | I think I know the room. | That helps. | Still searching. | Great.
    | Several rooms look like that. | My map is hard to read. | One moment. | Alright, nearly there."""
)
_MORE = templates(
    """What else is there? | Anything else? | Can you give me more detail? | Any other furniture? | Tell me more.
    | Is anything unusual in there? | What other things can you see? | I need another clue. | What colors do you see?"""
)
_WHERE = templates(
    """Where exactly are you standing? | Where in the room are you? | What are you next to? | What is closest to you?
    | Which part of the room? | Tell me your exact spot. | Are you near a wall or in the middle? | And your position?
    | What could you touch from there? | Where should I put the marker?"""
)
_RELATIVE = templates("""Where are you compared with the {}? | How close are you to the {}? | Which side of the {}?
    | I have found the room with the {}, so where in it are you? | The {} is on my map. What are you closest to?""")
_FLOOR = templates("What color is the floor? | What is the floor made of? | Carpet, wood or tile? | What's underfoot?")
_STOREY = templates("Which floor are you on? | Are you upstairs or downstairs? | Do you know what level that is?")
_NEXT_ROOM = templates("What rooms are nearby? | What is through the door? | What does it connect to?")
_COLOUR = templates("What color is the {}? | What does the {} look like? | Describe the {} for me.")
_IS_THERE = templates(
    "Is there {}? | Do you see {}? | Can you see {} from there? | Does the room have {}? | Is it the one with {}?"
)
_IS_NEAR = templates("Are you next to the {}? | Are you standing by the {}? | Near the {}? | So you're at the {}?")
_IS_ROOM = templates("Are you in the {}? | Is it the {}? | Could that be the {}? | So you are in the {}?")
_YES = templates(
    "Yes. | Yes. | Yeah. | Yep! | Correct. | Yes, that's it. | Exactly. | I think so. | Yes I do. | Right.",
)
_NO = templates(
    "No. | No. | Nope. | No, I don't see that. | Not here. | I don't think so. | No, sorry. | Not that I see."
)
_GO_TO = templates(
    "Go to the {}. | Can you stand next to the {}? | Please walk over to the {}. | Move close to the {}.",
)
_LEAVE = templates(
    """Can you go somewhere more distinctive? | Try another room. | Walk out and tell me what you find.
    | I can't place that. Could you move? | Look for something easier to spot."""
)
_MOVED = templates(
    """Okay, I moved. | I walked out of there. | I went into another room. | Now I am somewhere else.
    | I left that room. | I've gone through the door. | Alright, new spot. | I kept walking."""
)
_CLOSERS = templates(
    "Found you, stay there. | I'll make my guess now. | Don't move. | I believe I have you. | On my way."
)
_ASIDES = templates(
    """Hope that helps. | It's hard to tell. | Hello! | Let me look around. | Nice place. | That's about all. | Sorry.
    | It is quite bright in here. | The picture is a bit blurry. | Good luck! | I can move if you like. | Hi."""
)


class Conversation:
    """One dialog in the making. `rounds` holds the messages, and `stops` the viewpoint after each round."""

    def __init__(self, scene: Scene, random: Random) -> None:
        self.scene, self.random = scene, random
        self.speaker = Speaker(scene, self._striking(range(len(scene.viewpoints))), random)
        self.rounds: list[Round] = []
        self.stops: list[int] = []

    def describe(self) -> None:
        """One message with no question before it, as `led locate` is given."""
        speaker, roll = self.speaker, self.random.random()
        if roll < 0.2:
            reply = speaker.denial() + f" {speaker.denial()}" * self._chance(0.4)
        elif roll < 0.4:
            reply = self._some_of({speaker.position: 1, speaker.denial: 1})
        elif roll < 0.5:
            reply = ", ".join(speaker.noun(seen.piece) for seen in speaker.notice(self.random.randint(1, 3)))
        else:
            chances = {speaker.which_room: 0.6, speaker.things: 0.5, speaker.position: 0.5, speaker.denial: 0.25}
            reply = self._some_of(chances | {speaker.floor: 0.1, speaker.walls: 0.1}, shuffled=True)
        self._add(("", reply or speaker.which_room()))

    def talk(self) -> None:
        """An opening question, some follow-ups, and usually a last question about the exact spot."""
        self._add((self._sometimes(_GREETINGS, 0.35) + self._pick(_OPENERS), self._overview()))
        follow_ups = {
            self._more: 3, self._is_there: 5, self._is_room: 1, self._colour: 2, self._floor: 1.2,
            self._storey: 0.4, self._next_room: 0.7, self._leave: 1.6,
        }  # fmt: skip
        endings = {
            self._where: 6,
            self._is_there: 2,
            self._is_near: 1.2,
            self._go_to: 0.7,
            self._close: 1,
            self._colour: 0.6,
            self._more: 1,
        }
        for choices in [follow_ups] * self.random.choice((0, 0, 0, 0, 1, 1, 2)) + [endings]:
            question, reply = self.random.choices(list(choices), list(choices.values()))[0]()
            self._add((self._sometimes(_THINKING, 0.4) + question, reply))

    def _add(self, messages: Round) -> None:
        question, reply = messages
        self.rounds.append((self._typed(question), self._typed(reply)))
        self.stops.append(self.speaker.node)

    def _overview(self) -> str:
        speaker = self.speaker
        chances = {speaker.which_room: 0.85, speaker.things: 0.75, speaker.floor: 0.25, speaker.walls: 0.07}
        chances |= {speaker.next_room: 0.15, speaker.position: 0.35, speaker.denial: 0.06, speaker.storey: 0.04}
        return self._sometimes(_ASIDES, 0.12) + self._some_of(chances) + (f" {speaker.things()}" * self._chance(0.3))

    def _more(self) -> Round:
        speaker = self.speaker
        chances = {speaker.things: 0.9, speaker.next_room: 0.25, speaker.floor: 0.2, speaker.position: 0.25}
        return self._pick(_MORE), self._some_of(chances | {speaker.denial: 0.1})

    def _where(self) -> Round:
        question = self._pick(_WHERE)
        if self._chance(0.4) and (noticed := self.speaker.notice(1)):
            question = self._pick(_RELATIVE).format(self.speaker.noun(noticed[0].piece, 0.3))
        self._shift(0.5)
        return question, self._some_of({self.speaker.position: 1, self.speaker.things: 0.2})

    def _close(self) -> Round:
        self._shift(0.3)
        return self._pick(_CLOSERS), self.speaker.position() if self._chance(0.7) else self._pick(_ASIDES)

    def _is_there(self) -> Round:
        speaker = self.speaker
        if self._chance(GOOD_GUESSES) and (noticed := speaker.notice(1)):
            piece, answers = noticed[0].piece, _YES
        elif absent := speaker.absent():
            piece, answers = absent, _NO
        else:
            return self._more()
        things = [piece, *(seen.piece for seen in speaker.notice(self._chance(0.35)))]
        asked = listed([indefinite(speaker.noun(thing)) for thing in things])
        return self._pick(_IS_THERE).format(asked), self._answer(answers)

    def _is_near(self) -> Round:
        near, noticed = self.speaker.nearest(), self.speaker.notice(1)
        if not near or not noticed:
            return self._where()
        piece = near[0] if self._chance(0.5) else noticed[0].piece
        return self._pick(_IS_NEAR).format(self.speaker.noun(piece, 0.3)), self._answer(_YES if piece in near else _NO)

    def _is_room(self) -> Round:
        other = None if self._chance(0.6) else self.speaker.elsewhere()
        name = self.speaker.room_name(other or self.speaker.room)
        return self._pick(_IS_ROOM).format(name), self._answer(_NO if other else _YES)

    def _answer(self, answers: tuple[str, ...]) -> str:
        self._shift(0.2)
        more = self.random.choice((None, None, self.speaker.position, self.speaker.position, self.speaker.things))
        return f"{self._pick(answers)} {more()}" if more else self._pick(answers)

    def _colour(self) -> Round:
        noticed = self.speaker.notice(1)
        if not noticed:
            return self._floor()
        piece = noticed[0].piece
        reply = self._pick(("{}.", "It is {}.", "It's {}, I think.", "Sort of {}.")).format(self.speaker.look(piece))
        return self._pick(_COLOUR).format(self.speaker.noun(piece, 0)), reply

    def _floor(self) -> Round:
        return self._pick(_FLOOR), self._some_of({self.speaker.floor: 1, self.speaker.things: 0.3})

    def _storey(self) -> Round:
        return self._pick(_STOREY), self._some_of({self.speaker.storey: 1, self.speaker.things: 0.3})

    def _next_room(self) -> Round:
        return self._pick(_NEXT_ROOM), self.speaker.next_room()

    def _go_to(self) -> Round:
        noticed = self.speaker.notice(1)
        if not noticed:
            return self._where()
        piece, viewpoints = noticed[0].piece, self.scene.viewpoints
        nodes = self.scene.in_room[piece.room]
        self.speaker.node = min(nodes, key=lambda node: math.dist(viewpoints[node].position, piece.position))
        reply = self._pick(("Okay, I'm there.", "Done.", f"Ok. {self.speaker.position()}"))
        return self._pick(_GO_TO).format(self.speaker.noun(piece, 0.2)), reply

    def _leave(self) -> Round:
        room = self.speaker.room
        for _ in range(self.random.randint(1, 3)):
            room = self.random.choice(room.doors).beyond if room.doors else room
        self.speaker.node = self._striking(self.scene.in_room[room])
        return self._pick(_LEAVE if self._chance(0.6) else _MORE), self._sometimes(_MOVED, 0.8) + self._overview()

    def _shift(self, chance: float) -> None:
        """People often take a step or two before they say where they stand."""
        if self._chance(chance) and not self.scene.viewpoints[self.speaker.node].climbed:
            viewpoints, here = self.scene.viewpoints, self.scene.viewpoints[self.speaker.node].position
            nodes = self.scene.in_room[self.speaker.room]
            self.speaker.node = self._striking(
                [node for node in nodes if math.dist(viewpoints[node].position, here) < 4]
            )

    def _striking(self, nodes: range | list[int]) -> int:
        """One of `nodes`. People prefer to stand in the open and by large furniture, which is easy to describe."""

        def appeal(node: int) -> float:
            near = [seen.piece.thing for seen in self.scene.sightings[node] if seen.gap < 1]
            largest = max((thing.radius for thing in near if thing.place in ("free", "wall")), default=0)
            return (0.5 + largest) * self.scene.degrees[node] ** 0.7

        tried = self.random.choices(nodes, k=4)
        return self.random.choices(tried, [appeal(node) for node in tried])[0]

    def _some_of(self, chances: dict[Callable[[], str], float], shuffled: bool = False) -> str:
        """Each sentence with its chance, and the first if that leaves none."""
        chosen = [say for say, chance in chances.items() if self._chance(chance)] or list(chances)[:1]
        if shuffled:
            self.random.shuffle(chosen)
        return " ".join(say() for say in chosen)

    def _typed(self, message: str) -> str:
        """With the slips of quick typing."""
        typed = message.split(" ")
        for number, word in enumerate(typed):
            if len(word) > 4 and self._chance(TYPING_ERRORS):
                at = self.random.randrange(1, len(word) - 2)
                typed[number] = word[:at] + word[at + 1] + word[at] + word[at + 2 :]
        message = " ".join(typed)
        if self._chance(0.25):
            message = message.replace(". ", self._pick((", ", " and ", " ", ", but ")))
        return message.rstrip(".") if self._chance(0.3) else message

    def _chance(self, chance: float) -> bool:
        return self.random.random() < chance

    def _pick(self, choices: tuple[str, ...]) -> str:
        return self.random.choice(choices)

    def _sometimes(self, choices: tuple[str, ...], chance: float) -> str:
        return f"{self._pick(choices)} " if self._chance(chance) else ""
