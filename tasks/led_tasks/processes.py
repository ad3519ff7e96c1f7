"""Sharing work among the processes that `torchrun` or `accelerate launch` started. One process needs no torch."""

import atexit
import os
from collections.abc import Callable, Sequence
from typing import TypeVar

from led_tasks.console import progress

T = TypeVar("T")
R = TypeVar("R")


def on_cpu(device: str | None) -> bool:
    import torch

    return device == "cpu" or not torch.cuda.is_available()


def join(device: str | None = None) -> tuple[int, int]:
    """Connect to the other processes and take this one's GPU. Returns its rank, and how many there are."""
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        return 0, 1
    # Imported later, as AdamW does, this would keep the group in its default arguments, so that it never closed.
    import torch.distributed.nn
    from accelerate import PartialState

    connected = torch.distributed.is_initialized()
    state = PartialState(cpu=on_cpu(device))
    if not connected:
        # A thread of the group that outlives the interpreter aborts the process, after its work is done.
        atexit.register(state.destroy_process_group)
    return state.process_index, state.num_processes


def gather(items: list[T]) -> list[T]:
    """The items of every process, in the order of their ranks. Every process must call it."""
    if join()[1] == 1:
        return items
    from accelerate.utils import gather_object

    return gather_object(items)


def shared_map(work: Callable[[T], R], items: Sequence[T], description: str) -> list[R]:
    """`[work(item) for item in items]` in every process, each having done its share."""
    rank, count = join()
    done = [(index, work(items[index])) for index in progress(range(rank, len(items), count), description)]
    return [result for _, result in sorted(gather(done), key=lambda pair: pair[0])]
