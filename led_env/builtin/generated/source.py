"""The data that `data="generated"` opens: its houses, and the episodes of each split."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from random import Random
from weakref import WeakValueDictionary

from led_env.builtin.games import simulate
from led_env.builtin.generated.captioner import DOWN, LEVEL, place_captions, view_captions
from led_env.builtin.generated.dialogs import Conversation
from led_env.builtin.generated.kinds import BUILDINGS
from led_env.builtin.generated.labels import nearby_objects, room_labels
from led_env.builtin.generated.scene import Scene
from led_env.builtin.splits import unlabelled
from led_env.data.episodes import Episode
from led_env.data.sources import Houses
from led_env.houses.house import House
from led_env.houses.scenery import Captions, Objects, Rooms
from led_env.observers import Noise

_TRAIN = range(600)
_SPLITS = {"train": _TRAIN, "valSeen": _TRAIN[:15], "valUnseen": range(600, 615), "test": range(615, 630)}
_HOUSES = {f"lifelike-{number:03}": number for number in range(630)}

EPISODES_PER_HOUSE = 24
IMPORTED_EVERY = 3  # one house in so many is like a building that a user imports
OBSERVER_GAMES = 0.15  # the share of episodes that the simulated Observer plays
# Imported buildings have a few typed captions per place, or a model's captions of panoramas.
_IMPORTED_CAPTIONS = (
    *(partial(place_captions, count=count) for count in (1, 1, 1, 2, 3)),
    partial(place_captions, count=6, headings=True),
    partial(view_captions, rows=(LEVEL,)),
    partial(view_captions, rows=(DOWN, LEVEL)),
)


@dataclass(frozen=True)
class Generated:
    """Lifelike generated buildings and dialogs, on which the Locator `general` is trained."""

    name: str = "generated houses"

    def house_ids(self) -> list[str]:
        return list(_HOUSES)

    def house(self, house_id: str) -> House:
        return _site(house_id).house

    def episodes(self, split: str) -> list[Episode]:
        first_id = 100_000 * list(_SPLITS).index(split)
        # Reading them through `Houses` keeps them in memory for whoever asked for the episodes.
        houses = Houses(self, [house_id for house_id, number in _HOUSES.items() if number in _SPLITS[split]])
        sites = [_site(house.id) for house in houses for _ in range(EPISODES_PER_HOUSE)]
        episodes = [site.episode(str(number)) for number, site in enumerate(sites, first_id)]
        return list(map(unlabelled, episodes)) if split == "test" else episodes


class Site:
    """A scene as a `House`, whose scenery it provides, and the episodes in it. The id fixes all of them.

    A scanned site has a viewpoint every two metres or so, each with 24 captions. An `imported` one
    has about one viewpoint per room, each with a few captions.
    """

    def __init__(self, house_id: str, imported: bool) -> None:
        self.id, self.imported = house_id, imported
        random = Random(house_id)
        shares = [1.0 if imported else building.share for building in BUILDINGS.values()]
        building = random.choices(list(BUILDINGS.values()), shares)[0]
        if imported:
            area = building.room_area * random.uniform(1.5, 4) ** 2
            spacing = min(building.room_area * random.uniform(0.5, 2), area / 3)
        else:
            area, spacing = min(max(random.lognormvariate(5.9, 0.4), 120), 900), random.uniform(4.2, 6)
        storeys = min(random.choice((1, 1, 2) if imported else (1, 2, 2, 3)), 1 + int(area / 130))
        self.scene = Scene(building, area, storeys, spacing, not imported, random)
        # Like Matterport's, ids and so node numbers say nothing about position.
        self.viewpoint_ids = [f"{random.getrandbits(48):012x}" for _ in self.scene.viewpoints]
        self._nodes = {viewpoint: node for node, viewpoint in enumerate(self.viewpoint_ids)}

    @cached_property
    def house(self) -> House:
        random = Random(f"{self.id} tripod")
        positions = [(*at.position, at.height + random.gauss(0, 0.02)) for at in self.scene.viewpoints]
        return House(self.id, self.viewpoint_ids, positions, self.scene.edges, self)

    def __reduce__(self) -> tuple[type, tuple[str, bool]]:
        return Site, (self.id, self.imported)

    def captions(self, viewpoint_ids: Sequence[str]) -> Captions:
        caption = Random(f"{self.id} captions").choice(_IMPORTED_CAPTIONS) if self.imported else view_captions
        return [caption(self.scene, self._nodes[viewpoint], Random(viewpoint)) for viewpoint in viewpoint_ids]

    def objects(self, viewpoint_ids: Sequence[str]) -> Objects | None:
        if self.imported:
            return None
        objects = nearby_objects(self.scene, Random(f"{self.id} objects"))
        return [objects[self._nodes[viewpoint]] for viewpoint in viewpoint_ids]

    def rooms(self, viewpoint_ids: Sequence[str]) -> Rooms | None:
        random = Random(f"{self.id} rooms")
        if self.imported and random.random() < 0.5:
            return None
        labels = room_labels(self.scene, random)
        return [labels[self._nodes[viewpoint]] for viewpoint in viewpoint_ids]

    def floor_plans(self, viewpoint_ids: Sequence[str]) -> None:
        return None

    def episode(self, episode_id: str) -> Episode:
        random = Random(f"{self.id} {episode_id}")
        if random.random() < OBSERVER_GAMES:
            return simulate(self.house, episode_id, Noise(drift=0))  # drift would only blur the labels
        conversation = Conversation(self.scene, random)
        if random.random() < (0.6 if self.imported else 0.15):
            conversation.describe()
        else:
            conversation.talk()
        stops = [self.house.node(self.viewpoint_ids[node]) for node in conversation.stops]
        paths = map(self.house.shortest_path, [stops[0], *stops], stops)
        walk = tuple(tuple(self.house.viewpoint_ids[node] for node in path) for path in paths)
        dialog = tuple(message for messages in conversation.rounds for message in messages)
        return Episode(episode_id, self.id, dialog, walk[-1][-1], walk, simulated=True)


_IN_USE: WeakValueDictionary[str, Site] = WeakValueDictionary()  # a site lives as long as its house


def _site(house_id: str) -> Site:
    site = _IN_USE.get(house_id)
    if site is None:
        site = _IN_USE[house_id] = Site(house_id, imported=_HOUSES[house_id] % IMPORTED_EVERY == IMPORTED_EVERY - 1)
    return site
