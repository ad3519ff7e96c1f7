"""The training loop.

Every batch's randomness comes from the seed and its place in the run. So a run gives the same
weights whether it was interrupted or not, and however many processes share a step's batches.
"""

import math
import pickle
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from random import Random
from typing import Any, Protocol

import torch
from accelerate import Accelerator
from torch import Tensor

from led_agents.networks import Network
from led_env import InputError
from led_env.files import atomic, check_version
from led_tasks.console import note, progress
from led_tasks.processes import join, on_cpu
from led_tasks.training.settings import Settings

RESUME_FILE = "resume.pt"
FORMAT_VERSION = 1
_LOG_STEPS = 20


class Objective(Protocol):
    def batches(self, epoch: int, random: Random) -> Sequence[Sequence[Any]]:
        """An epoch's batches, in order."""

    def loss(self, network: Any, batch: Any) -> Tensor:
        """The sum of the losses of a batch's examples. Any chance in it comes from torch's generator."""

    def validate(self, network: Any) -> dict[str, Any]:
        """Figures on held-out data, of which `loss` chooses the best epoch. Empty if there is none."""


@dataclass
class Progress:
    epoch: int = 0
    step: int = 0  # within the epoch
    total_steps: int = 0
    stale_epochs: int = 0
    best: dict[str, Any] = field(default_factory=dict)


def accelerator_for(settings: Settings, device: str | None) -> Accelerator:
    join(device)  # or Accelerator would open a process group that nothing closes
    cpu = on_cpu(device)
    automatic = "no" if cpu else "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    return Accelerator(cpu=cpu, mixed_precision=automatic if settings.precision == "auto" else settings.precision)


class Trainer:
    """`identity` names the run; saved state with another is not resumed."""

    def __init__(
        self,
        network: Network,
        objective: Objective,
        settings: Settings,
        accelerator: Accelerator,
        out: Path,
        identity: str,
    ) -> None:
        self.network, self.objective, self.settings = network.to(accelerator.device), objective, settings
        self.accelerator, self.out, self.identity = accelerator, out, identity
        self.progress = Progress()
        self.best_weights: dict[str, Tensor] = {}
        self._trained = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
        # All gradients lie in one buffer, so that a step needs one message between processes.
        self.gradients = torch.zeros(
            sum(weight.numel() for weight in self._trained.values()), device=accelerator.device
        )
        parts = self.gradients.split([weight.numel() for weight in self._trained.values()])
        for weight, part in zip(self._trained.values(), parts, strict=True):
            weight.grad = part.view_as(weight)
        self.optimizer = accelerator.prepare(torch.optim.AdamW(self._groups(), eps=1e-6, fused=True))

    def _groups(self) -> list[dict[str, Any]]:
        groups: dict[tuple[float, float], list[Tensor]] = {}
        for name, weight in self._trained.items():
            share = self.network.rate_of(name)
            pretrained = name.startswith("text.") or ".text." in name
            decay = self.settings.weight_decay if weight.squeeze().ndim > 1 and share == 1 else 0.0
            groups.setdefault((share * (self.settings.pretrained_rate if pretrained else 1), decay), []).append(weight)
        return [
            {"params": weights, "share": share, "weight_decay": decay} for (share, decay), weights in groups.items()
        ]

    def run(self) -> dict[str, Any]:
        """Train, or go on training. Leaves the best epoch's weights in the network, and returns its figures."""
        from torch.utils.tensorboard import SummaryWriter

        self._resume()
        settings, state = self.settings, self.progress
        main = self.accelerator.is_main_process
        self._log = SummaryWriter(self.out / "logs", purge_step=state.total_steps + 1) if main else None
        try:
            while state.epoch < settings.epochs and not 0 < settings.patience <= state.stale_epochs:
                started = time.monotonic()
                self._train_epoch()
                self._validate(time.monotonic() - started)
                state.epoch, state.step = state.epoch + 1, 0
                self._save()
        finally:
            if self._log:
                self._log.close()
        self.network.load_state_dict(self.best_weights, strict=False)
        self.network.zero_grad()
        return state.best

    def _train_epoch(self) -> None:
        settings, state = self.settings, self.progress
        batches = self.objective.batches(state.epoch, Random(f"{settings.seed} {state.epoch}"))
        count = min(len(batches), settings.max_batches or len(batches))
        per_step = settings.batches_per_step or self.accelerator.num_processes
        steps, saved = math.ceil(count / per_step), time.monotonic()
        self.network.train()
        for step in progress(range(state.step, steps), f"epoch {state.epoch + 1} of {settings.epochs}"):
            numbers = range(step * per_step, min(count, (step + 1) * per_step))
            loss = self.find_gradients({number: batches[number] for number in numbers})
            self._update(done=(state.epoch + (step + 0.5) / steps) / settings.epochs)
            state.step, state.total_steps = step + 1, state.total_steps + 1
            if self._log and state.total_steps % _LOG_STEPS == 1:
                self._log.add_scalar("train/loss", loss, state.total_steps)
            if time.monotonic() - saved > settings.save_seconds:
                self._save()
                saved = time.monotonic()

    def find_gradients(self, batches: dict[int, Sequence[Any]]) -> float:
        """Of the mean loss over the examples of some numbered batches, each run by one process."""
        accelerator, examples = self.accelerator, sum(map(len, batches.values()))
        self.gradients.zero_()
        total = torch.zeros((), device=accelerator.device)
        for number in list(batches)[accelerator.process_index :: accelerator.num_processes]:
            _seed(Random(f"{self.settings.seed} {self.progress.epoch} {number}").getrandbits(63))
            with accelerator.autocast():
                loss = self.objective.loss(self.network, batches[number]) / examples
            accelerator.backward(loss)
            total += loss.detach()
        if accelerator.num_processes > 1:
            self.gradients.copy_(accelerator.reduce(self.gradients, "sum"))
            total = accelerator.reduce(total, "sum")
        if not total.isfinite():
            raise InputError(
                f"the loss is not finite in epoch {self.progress.epoch + 1}; use --set learning_rate= a lower rate"
            )
        return float(total)

    def _update(self, done: float) -> None:
        settings = self.settings
        if done < settings.warmup:
            rate = done / settings.warmup
        else:
            rate = 1 - (1 - settings.final_rate) * (done - settings.warmup) / (1 - settings.warmup)
        for group in self.optimizer.param_groups:
            group["lr"] = settings.learning_rate * rate * group["share"]
        self.accelerator.unscale_gradients()
        if settings.clip:
            self.gradients *= (settings.clip / (self.gradients.norm() + 1e-6)).clamp(max=1)
        self.optimizer.step()

    def _validate(self, seconds: float) -> None:
        state = self.progress
        self.network.eval()
        with torch.no_grad(), self.accelerator.autocast():
            figures = self.objective.validate(self.network)
        if not (figures and state.best) or figures["loss"] < state.best["loss"]:
            state.best, state.stale_epochs = figures and figures | {"epoch": state.epoch + 1}, 0
            self.best_weights = self._weights()
        else:
            state.stale_epochs += 1
        shown = {name: figures[name] for name in ("loss", "le", "acc@0m", "acc@5m") if name in figures}
        held_out = "".join(f", held-out {name} {value:.3f}" for name, value in shown.items())
        note(f"epoch {state.epoch + 1} of {self.settings.epochs}: {seconds:.0f} s{held_out}")
        for name, value in shown.items() if self._log else ():
            assert self._log
            self._log.add_scalar(f"held-out/{name}", value, state.total_steps)

    def _weights(self) -> dict[str, Tensor]:
        changing = self._trained | dict(self.network.named_buffers())
        return {name: weight.detach().to("cpu", copy=True) for name, weight in changing.items()}

    def _save(self) -> None:
        if not self.accelerator.is_main_process:
            return
        scaler = self.accelerator.scaler
        state = {
            "format_version": FORMAT_VERSION,
            "identity": self.identity,
            "progress": asdict(self.progress),
            "weights": self._weights(),
            "best_weights": self.best_weights,
            "optimizer": self.optimizer.state_dict(),
            "scaler": scaler.state_dict() if scaler else {},
        }
        with atomic(self.out / RESUME_FILE) as scratch, scratch.open("wb") as file:
            torch.save(state, file)

    def _resume(self) -> None:
        path = self.out / RESUME_FILE
        if not path.exists():
            return
        try:
            state = torch.load(path, map_location="cpu", weights_only=True)
        except (RuntimeError, EOFError, OSError, pickle.UnpicklingError):
            raise InputError(f"{path}: damaged; start again with --overwrite") from None
        check_version(path, state["format_version"], FORMAT_VERSION)
        if state["identity"] != self.identity:
            raise InputError(
                f"{self.out} holds an unfinished run with other settings or data; repeat its command, "
                "choose another folder, or use --overwrite"
            )
        self.progress, self.best_weights = Progress(**state["progress"]), state["best_weights"]
        self.network.load_state_dict(state["weights"], strict=False)
        self.optimizer.load_state_dict(state["optimizer"])
        if self.accelerator.scaler and state["scaler"]:
            self.accelerator.scaler.load_state_dict(state["scaler"])
        note(f"resuming at epoch {self.progress.epoch + 1}, step {self.progress.step}")


def _seed(seed: int) -> None:
    # torch.manual_seed also queues work for every device that it might one day start.
    torch.default_generator.manual_seed(seed)
    if torch.cuda.is_initialized():
        torch.cuda.manual_seed(seed)
