"""`led`, saving each step's gradients: python gradients.py FILE ARGUMENTS...

It fails if Gloo's threads are left at the end: they abort a process only now and then. With
STOP_AT_STEP=N it stops before step N.
"""

import atexit
import os
import sys
import time
from contextlib import suppress
from pathlib import Path

import torch

from led_agents.networks.base import Network, masked_mean, pad
from led_tasks.cli import main
from led_tasks.console import is_main_process
from led_tasks.training.objectives.localization import Localization
from led_tasks.training.trainer import Trainer


class Normalized(Network):
    """A network with running statistics, as LingUNet has."""

    def __init__(self, config):
        super().__init__(config)
        self.words = torch.nn.Embedding(config.vocab_size, config.feature_size)
        self.norm = torch.nn.BatchNorm1d(config.feature_size)

    def encode_dialogs(self, dialogs):
        ids, mask = pad([dialog.ids for dialog in dialogs], self.device)
        return masked_mean(self.words(ids), mask)

    def encode_house(self, house):
        return self.norm(masked_mean(house.regions.features, house.regions.mask))

    def combine(self, dialogs, house):
        return dialogs @ house.T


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
        if len(steps) + 1 == int(os.environ.get("STOP_AT_STEP", 0)):
            sys.exit(1)
        loss = find_gradients(trainer, *step)
        steps.append(trainer.gradients.clone())
        if is_main_process():
            torch.save(torch.stack(steps), path)
        return loss

    def validating(objective, network):
        buffers = [buffer.flatten().float() for buffer in network.buffers()]
        torch.save(torch.cat([torch.zeros(1), *buffers]), f"{path}.buffers-{os.environ.get('RANK', 0)}")
        return validate(objective, network)

    validate = Localization.validate
    Trainer.find_gradients, Localization.validate = saving, validating
    main()
