"""`led`, saving each step's gradients: python gradients.py FILE ARGUMENTS...

It fails if Gloo's threads are left at the end: they abort a process only now and then.
"""

import atexit
import os
import sys
import time
from contextlib import suppress
from pathlib import Path

import torch

from led_tasks.cli import main
from led_tasks.console import is_main_process
from led_tasks.training.trainer import Trainer


def require_no_gloo_threads():
    for _ in range(100):  # a thread that has ended stays listed for a moment
        with suppress(OSError):
            if not any("gloo" in name.read_text() for name in Path("/proc/self/task").glob("*/comm")):
                return
        time.sleep(0.1)
    print("the process group was left open", file=sys.stderr, flush=True)
    os._exit(1)


if __name__ == "__main__":
    atexit.register(require_no_gloo_threads)
    path, steps, find_gradients = sys.argv.pop(1), [], Trainer.find_gradients

    def saving(trainer, *step):
        loss = find_gradients(trainer, *step)
        steps.append(trainer.gradients.clone())
        if is_main_process():
            torch.save(torch.stack(steps), path)
        return loss

    Trainer.find_gradients = saving
    main()
