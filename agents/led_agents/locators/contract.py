"""What a Locator must provide, and what the rest of the package may rely on."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from led_agents.lineage import LineageStep
from led_env import Dialog, House, InputError

Observation = dict[str, Any]
Probabilities = NDArray[np.float64]

BATCH_SIZE = 256


class Locator(Protocol):
    """Any object with `act`, or with `scores(dialog, house)`, which returns one logit per node.

    These members are optional:

    - `reset()` is called before each episode.
    - `act_batch(obs, houses)` takes a vector environment's observation and its `houses`, and
      returns one action per environment. Evaluation uses it instead of `reset` and `act`.
    - `probabilities(dialog, house)` returns one probability per node, for pictures and calibration.
    - `counts` maps events, such as dialogs cut short, to how often they happened. Reports print it.
    - `description` is a line of text that reports print.
    - `costly` is true if each call takes money or much time, so that no call may be made unasked.
      The default is true for an object with `act`, and false for one with only `scores`.
    """

    def act(self, obs: Observation, house: House) -> int | str:
        """Return a node to guess, the mask's last index to listen, or, in a live game, a message."""


class Guesses(NamedTuple):
    """One action per dialog, and the probabilities behind them, (dialogs, nodes), if there are any."""

    actions: Sequence[Any] | NDArray[np.int64]
    probabilities: Probabilities | None


class Trace(NamedTuple):
    """What an agent can tell about the episode that it has just played.

    Attributes:
        transcript: The messages to and from a language model, each with a `role` and its `content`.
        shortlist: The nodes among which the guess was chosen, if those were not all the nodes.
        forfeit: The reason, if the agent gave up.
    """

    transcript: tuple[dict[str, str], ...] = ()
    shortlist: tuple[int, ...] | None = None
    forfeit: str | None = None


class Attribution(NamedTuple):
    """What each token of one message adds to the scores of some nodes.

    Attributes:
        spans: (tokens, 2), the character offsets at which each token starts and ends.
        values: (nodes, tokens).
    """

    spans: NDArray[np.int64]
    values: NDArray[np.floating]


class BaseLocator:
    """A Locator that has every member. `as_locator` makes one from any user's object.

    A subclass writes `act`, and overrides whatever else it can do better.

    Attributes:
        description: A line of text for reports.
        counts: How often each event has happened so far.
        training_houses: The ids of the houses that the Locator was trained in, or None if they are not known.
        lineage: The training runs that made it, if it is built on checkpoints.
        costly: Whether each call takes money or much time, so that no call may be made unasked.
        plays_in_batches: Whether `act_batch` may play several episodes at once. A Locator that
            remembers the current episode cannot.
        batch_size: How many episodes evaluation passes to `play_whole_dialogs` at once. It is 1
            unless a batch is faster, since a batch is also what workers share and what a resumed run repeats.
    """

    description: str = ""
    counts: Mapping[str, int] = MappingProxyType({})
    training_houses: frozenset[str] | None = None
    lineage: Sequence[LineageStep] = ()
    costly: bool = False
    plays_in_batches: bool = False
    batch_size: int = 1

    def reset(self) -> None:
        """Forget the last episode."""

    def act(self, obs: Observation, house: House) -> int | str:
        """Return a node to guess, the mask's last index to listen, or, in a live game, a message."""
        raise NotImplementedError

    def act_batch(self, obs: Observation, houses: Sequence[House]) -> Any:
        """Return one action per environment, for a vector environment's observation and `houses`."""
        actions = [self.act(row, houses[row["house"]]) for row in unbatch(obs)]
        return tuple(actions) if any(isinstance(action, str) for action in actions) else np.array(actions)

    def probabilities_batch(self, dialogs: Sequence[Dialog], house: House) -> Probabilities | None:
        """Return (dialogs, nodes), or None if this Locator gives no probabilities."""
        return None

    def play_whole_dialogs(self, obs: Observation, houses: Sequence[House]) -> Guesses:
        """Play episodes of one step each, all in one house. `obs` is in a vector environment's form."""
        house, actions, rows = houses[obs["house"][0]], [], []
        for row in unbatch(obs):
            self.reset()
            actions.append(self.act(row, house))
            if (found := self.probabilities_batch([row["dialog"]], house)) is not None:
                rows.append(found)
        return Guesses(actions, np.concatenate(rows) if rows else None)

    def trace(self) -> Trace:
        """Tell what happened since the last `reset`."""
        return Trace()

    def shortlisted_by(self, first: Any, size: int = 16) -> "BaseLocator":
        """Return this Locator, which now chooses among the `size` nodes that the scorer `first` finds likeliest."""
        raise InputError("only a checkpoint or a language model can take a shortlist; leave out --shortlist")

    def add_training_of(self, other: "BaseLocator") -> None:
        """Record that this Locator now relies on `other`, and so has seen all that `other` was trained on."""
        self.lineage = [*self.lineage, *other.lineage]
        known = [houses for houses in (self.training_houses, other.training_houses) if houses is not None]
        seen = frozenset[str]().union(*known)
        self.training_houses = seen if seen or len(known) == 2 else None

    def attribute(self, dialog: Dialog, house: House, nodes: Sequence[int]) -> list[Attribution] | None:
        """Return one `Attribution` per message, or None if the scores cannot be traced to tokens."""
        return None

    def word_likeness(self, words: Sequence[str], caption_words: Sequence[str]) -> NDArray[np.floating] | None:
        """Return how alike each pair is, (words, caption words), from 0 to 1, or None if there is no such measure."""
        return None


def batch(observations: Sequence[Observation]) -> Observation:
    """Single observations in a vector environment's form."""
    columns = {key: np.array([obs[key] for obs in observations]) for key in ("action_mask", "house", "round")}
    return columns | {"dialog": tuple(obs["dialog"] for obs in observations)}


def unbatch(obs: Observation) -> list[Observation]:
    """A vector environment's observation as single ones."""
    return [{key: column[row] for key, column in obs.items()} for row in range(len(obs["dialog"]))]


def as_dialog(messages: Sequence[str]) -> Dialog:
    """`messages` as a dialog. A string is refused, since it would be read as one message per letter."""
    if isinstance(messages, str) or not all(isinstance(message, str) for message in messages):
        raise InputError(
            "a dialog is a sequence of strings, with the Locator's message first; "
            f'write it as ("Where are you?", "By the fridge."), not {messages!r:.60}'
        )
    return tuple(messages)


def node_values(values: Any, house: House, source: str) -> NDArray[np.float64]:
    """What the user's method `source` returned, checked to be one number per node. -inf rules a node out."""
    where = f"{source} in house {house.id}"
    try:
        array = np.asarray(values.tolist() if hasattr(values, "detach") else values, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{where} returned a {type(values).__name__}; return one number per node") from None
    if array.shape != (len(house),):
        raise InputError(f"{where} returned shape {array.shape}; return {len(house)} numbers, one per node")
    if not np.isfinite(array.max()):
        raise InputError(f"{where} returned NaN or infinity; return finite numbers")
    return array


def node_probabilities(values: Any, house: House, source: str) -> Probabilities:
    """As `node_values`, for probabilities."""
    array = node_values(values, house, source)
    if array.min() < 0 or abs(array.sum() - 1) > 1e-3:
        raise InputError(f"{source} in house {house.id} must be 0 or more, and sum to 1")
    return array
