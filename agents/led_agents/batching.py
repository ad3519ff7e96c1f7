"""Episodes as a PyTorch dataset, in batches that each come from one house."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from random import Random
from typing import NamedTuple, TypeVar

import torch
from torch import Tensor
from torch.utils.data import Dataset, Sampler

from led_agents.tokens import DialogTokenizer, Limits, Tokens
from led_env import Dialog, Episode, InputError, Split

T = TypeVar("T")
EARLIER_ROUND_WEIGHT = 0.5
_LENGTH_NOISE = 0.35


class Example(NamedTuple):
    """A dialog, and the node where the Observer stood at its end.

    `answer` is None without a label. `earlier` holds the dialog after each earlier round, if the dataset has them.
    """

    house_id: str
    dialog: Dialog
    tokens: Tokens
    answer: int | None
    earlier: tuple["Example", ...] = ()


class Batch(NamedTuple):
    """Dialogs in one house, with each example's earlier rounds before it.

    Attributes:
        house_id: The house, which `split.houses[house_id]` gives.
        dialogs: The dialogs as text.
        tokens: The same dialogs, as `Network.encode_dialogs` takes them.
        answers: The true nodes, (dialogs,), or None if any is unknown.
        weights: 1 for a whole dialog and 0.5 for an earlier round, (dialogs,).
        num_episodes: How many of the dialogs are whole.
    """

    house_id: str
    dialogs: list[Dialog]
    tokens: list[Tokens]
    answers: Tensor | None
    weights: Tensor
    num_episodes: int


class DialogDataset(Dataset[Example]):
    """One `Example` per episode of a split, in the split's order.

    Args:
        split: From `led_env.load_split`.
        tokenizer: What turns dialogs into tokens.
        limits: A network's config, whose `max_tokens` bounds each dialog. The default is 512 tokens.
        every_round: Also give each dialog after each earlier round, labelled with where the Observer then stood.
    """

    def __init__(
        self, split: Split, tokenizer: DialogTokenizer, limits: Limits | None = None, every_round: bool = False
    ) -> None:
        prefixes = [episode.rounds() if every_round and episode.walk else [episode] for episode in split.episodes]
        tokens = iter(tokenizer.encode([prefix.dialog for rounds in prefixes for prefix in rounds], limits))

        def example(episode: Episode) -> Example:
            answer = None if episode.answer is None else split.house_of(episode).node(episode.answer)
            return Example(episode.house_id, episode.dialog, next(tokens), answer)

        self.examples: list[Example] = []
        for rounds in prefixes:
            *earlier, whole = map(example, rounds)
            self.examples.append(whole._replace(earlier=tuple(earlier)))

    def __len__(self) -> int:
        return len(self.examples)

    def __getitem__(self, index: int) -> Example:
        return self.examples[index]


class HouseBatchSampler(Sampler[list[int]]):
    """Shuffled batches of indices, each from one house and of similar lengths. Each pass has a new order.

    Pass it to a `DataLoader` as `batch_sampler`, with `collate_fn=collate`.

    Args:
        dataset: The examples.
        batch_size: The most episodes in a batch.
        seed: With the epoch, it fixes the order.
    """

    def __init__(self, dataset: DialogDataset, batch_size: int = 8, seed: int = 0) -> None:
        if batch_size < 1:
            raise InputError(f"batch_size must be 1 or more, not {batch_size}")
        self.batch_size, self.seed, self.epoch = batch_size, seed, 0
        self._lengths = [len(example.tokens.ids) for example in dataset.examples]
        groups: dict[str, list[int]] = {}
        for index, example in enumerate(dataset.examples):
            groups.setdefault(example.house_id, []).append(index)
        self._groups = dict(sorted(groups.items()))

    @property
    def house_ids(self) -> list[str]:
        return list(self._groups)

    def set_epoch(self, epoch: int) -> None:
        """Make the next pass that of `epoch`, as when resuming."""
        self.epoch = epoch

    def batches(self, random: Random) -> list[list[int]]:
        """One pass, in the order that `random` gives."""
        return house_batches(self._groups.values(), self.batch_size, random, self._lengths.__getitem__)

    def __iter__(self) -> Iterator[list[int]]:
        random, self.epoch = Random(f"{self.seed} {self.epoch}"), self.epoch + 1
        yield from self.batches(random)

    def __len__(self) -> int:
        return sum(-(-len(group) // self.batch_size) for group in self._groups.values())


def collate(examples: Sequence[Example]) -> Batch:
    """Join examples of one house."""
    if len({example.house_id for example in examples}) != 1:
        raise InputError("a batch must come from one house; give the DataLoader batch_sampler=HouseBatchSampler(...)")
    rows = [row for example in examples for row in (*example.earlier, example)]
    weights = [weight for example in examples for weight in (*[EARLIER_ROUND_WEIGHT] * len(example.earlier), 1.0)]
    answers = [row.answer for row in rows]
    return Batch(
        examples[0].house_id,
        [row.dialog for row in rows],
        [row.tokens for row in rows],
        None if None in answers else torch.tensor(answers),
        torch.tensor(weights),
        len(examples),
    )


def house_batches(
    groups: Iterable[Sequence[T]], size: int, random: Random, length: Callable[[T], float]
) -> list[list[T]]:
    """Shuffled batches, each from one group and of roughly one length, so that little is padding."""
    batches = []
    for group in groups:
        ordered = sorted(group, key=lambda item: length(item) * random.lognormvariate(0, _LENGTH_NOISE))
        count = -(-len(ordered) // size)
        batches += [ordered[part * len(ordered) // count : (part + 1) * len(ordered) // count] for part in range(count)]
    random.shuffle(batches)
    return batches
