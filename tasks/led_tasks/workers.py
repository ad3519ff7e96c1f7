"""Doing slow work, such as calls to a language model, in several threads at once."""

import threading
from collections.abc import Callable, Sequence
from queue import SimpleQueue
from typing import Any, TypeVar

from led_env import InputError
from led_tasks.console import progress

T = TypeVar("T")
R = TypeVar("R")


def map_workers(
    make_worker: Callable[[], Callable[[T], R]], items: Sequence[T], workers: int, description: str
) -> list[R]:
    """`[work(item) for item in items]`, where each of `workers` threads has its own `work = make_worker()`.

    After an error no item is begun. Those already begun are finished, and then the error is raised.
    One worker runs in the calling thread.
    """
    if workers < 1:
        raise InputError(f"workers is {workers}; give 1 or more")
    if workers == 1:
        work = make_worker()
        return [work(item) for item in progress(items, description, len(items))]

    waiting, taking, stop = enumerate(items), threading.Lock(), threading.Event()
    results: list[Any] = [None] * len(items)
    finished: SimpleQueue[BaseException | None] = SimpleQueue()

    def serve(work: Callable[[T], R]) -> None:
        while not stop.is_set():
            with taking:
                taken = next(waiting, None)
            if taken is None:
                return
            try:
                results[taken[0]] = work(taken[1])
                finished.put(None)
            except BaseException as error:
                stop.set()
                finished.put(error)

    # Unlike an executor's threads, daemons do not keep Ctrl-C waiting for a call that is being retried.
    threads = [threading.Thread(target=serve, args=[make_worker()], daemon=True) for _ in items[:workers]]
    try:
        for thread in threads:
            thread.start()
        for _ in progress(items, description, len(items)):
            if (failure := finished.get()) is not None:
                for thread in threads:
                    thread.join()
                raise failure
    finally:
        stop.set()
    return results
