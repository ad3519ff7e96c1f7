"""`led`, saving each step's gradients: python gradients.py FILE ARGUMENTS..."""

import sys

import torch

from led_tasks.cli import main
from led_tasks.console import is_main_process
from led_tasks.training.trainer import Trainer

if __name__ == "__main__":
    path, steps, find_gradients = sys.argv.pop(1), [], Trainer.find_gradients

    def saving(trainer, batches):
        loss = find_gradients(trainer, batches)
        steps.append(trainer.gradients.clone())
        if is_main_process():
            torch.save(torch.stack(steps), path)
        return loss

    Trainer.find_gradients = saving
    main()
