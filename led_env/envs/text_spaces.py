"""Spaces for text. Gymnasium's own `Text` has a finite alphabet, and is garbled by async vector environments."""

import multiprocessing
import pickle
from collections.abc import Iterable, Sequence
from typing import Any, NoReturn

import numpy as np
from gymnasium import Space
from gymnasium.spaces import Discrete, flatdim, flatten, flatten_space
from gymnasium.vector import utils as vector_utils
from gymnasium.wrappers.utils import create_zero_array

from led_env.data.episodes import Dialog
from led_env.errors import InputError
from led_env.limits import MAX_DIALOG_CHARACTERS, MAX_ROUNDS

_SAMPLE_WORDS = ("where", "are", "you", "in", "the", "kitchen", "next", "to", "a", "blue", "couch")


def _sample_message(random: np.random.Generator) -> str:
    return " ".join(random.choice(_SAMPLE_WORDS, size=random.integers(1, 8)))


class Opaque(Space[Any]):
    """Python objects of one class. They batch as a tuple, and pass through shared memory pickled."""

    def __init__(self, kind: type, example: object, max_bytes: int) -> None:
        super().__init__()
        self.kind, self.example, self.max_bytes = kind, example, max_bytes

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def sample(self, mask: None = None, probability: None = None) -> Any:
        return self.example

    def contains(self, x: Any) -> bool:
        return isinstance(x, self.kind)

    def to_jsonable(self, sample_n: Iterable[Any]) -> list[Any]:
        raise InputError(f"a {self.kind.__name__} has no JSON form; record games with led_env.wrappers.RecordEpisodes")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Opaque) and self.kind is other.kind

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.kind.__name__})"


class DialogSpace(Opaque):
    """A tuple of any strings."""

    def __init__(self) -> None:
        super().__init__(tuple, (), 4 * MAX_DIALOG_CHARACTERS + 32 * MAX_ROUNDS)

    def sample(self, mask: None = None, probability: None = None) -> Dialog:
        return tuple(_sample_message(self.np_random) for _ in range(2 * self.np_random.integers(1, 4)))

    def contains(self, x: Any) -> bool:
        return isinstance(x, tuple) and all(isinstance(message, str) for message in x)

    def to_jsonable(self, sample_n: Iterable[Dialog]) -> list[list[str]]:
        return [list(dialog) for dialog in sample_n]

    def from_jsonable(self, sample_n: list[list[str]]) -> list[Dialog]:
        return [tuple(dialog) for dialog in sample_n]


class ChoiceOrText(Space[Any]):
    """A whole number below `n`, or a message. In a mask, the last entry stands for messages too."""

    def __init__(self, n: int) -> None:
        super().__init__()
        self.n = n

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def sample(self, mask: Any = None, probability: Any = None) -> int | str:
        choice = int(Discrete(self.n, seed=self.np_random).sample(mask, probability))
        return _sample_message(self.np_random) if choice == self.n - 1 else choice

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) or Discrete(self.n).contains(x)

    def to_jsonable(self, sample_n: Iterable[Any]) -> list[int | str]:
        return [action if isinstance(action, str) else int(action) for action in sample_n]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ChoiceOrText) and self.n == other.n

    def __repr__(self) -> str:
        return f"ChoiceOrText({self.n})"


def _refuse_flattening(space: Space[Any], value: object = None) -> NoReturn:
    raise InputError(
        f"{space} holds text, which Gymnasium cannot flatten; wrap each single environment in "
        "led_env.wrappers.FlatObservation, or drop the text with FilterObservation"
    )


for _function in (flatdim, flatten, flatten_space):
    _function.register(Opaque, _refuse_flattening)
    _function.register(ChoiceOrText, _refuse_flattening)


@create_zero_array.register(Opaque)
def _padding(space: Opaque) -> Any:
    """What FrameStackObservation and DelayObservation show before there is an observation."""
    return space.example


class _SharedObjects(Sequence[Any]):
    """A live view: `AsyncVectorEnv` reads shared memory once, and deep-copies the result at each step."""

    def __init__(self, slots: list[Any]) -> None:
        self._slots = slots

    def __len__(self) -> int:
        return len(self._slots)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self)[index]
        return pickle.loads(self._slots[index])

    def __deepcopy__(self, memo: object) -> tuple[Any, ...]:
        return tuple(self)


@vector_utils.create_shared_memory.register(Opaque)
def _create(space: Opaque, n: int = 1, ctx: Any = multiprocessing) -> list[Any]:
    return [ctx.RawArray("c", space.max_bytes) for _ in range(n)]


@vector_utils.write_to_shared_memory.register(Opaque)
def _write(space: Opaque, index: int, value: object, shared_memory: list[Any]) -> None:
    shared_memory[index].raw = pickle.dumps(value)


@vector_utils.read_from_shared_memory.register(Opaque)
def _read(space: Opaque, shared_memory: list[Any], n: int = 1) -> _SharedObjects:
    return _SharedObjects(shared_memory)
