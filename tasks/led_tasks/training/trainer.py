"""The training loop.

Each batch's randomness comes from the seed and the batch's place in the run. On a CPU, a run
therefore gives the same weights whether or not it was interrupted, and however many processes share it.
"""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, Protocol

import torch
import torch.distributed as distributed
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import DataLoader

from led_agents.networks import Network
from led_env import InputError
from led_tasks.console import is_main_process, note, progress
from led_tasks.processes import join
from led_tasks.training.folder import load_state, save_state
from led_tasks.training.settings import Settings

_LOG_STEPS = 20
_DTYPES = {"no": None, "fp16": torch.float16, "bf16": torch.bfloat16}


class Objective(Protocol):
    """`workers` is how many processes should call `load` ahead of the training loop; 0 calls it in the loop."""

    workers: int

    def batches(self, epoch: int, random: Random) -> Sequence[Sequence[Any]]:
        """An epoch's batches, in order. Each is a sequence of examples, or of their numbers."""

    def load(self, batch: Any) -> Any:
        """Read a batch, without randomness and on the CPU."""

    def loss(self, network: Any, loaded: Any) -> Tensor:
        """The sum of the losses of a batch's examples. Any randomness comes from torch's generator."""

    def validate(self, network: Any) -> dict[str, Any]:
        """Figures on held-out data, of which `loss` chooses the best epoch. Empty if nothing is held out."""


@dataclass
class Progress:
    batches_per_step: int  # kept, so that a run may resume with another number of processes
    epoch: int = 0
    step: int = 0  # within the epoch
    total_steps: int = 0
    stale_epochs: int = 0
    best: dict[str, Any] = field(default_factory=dict)


class _Loss(nn.Module):
    """DistributedDataParallel needs the whole loss to be one module's `forward`."""

    def __init__(self, network: Network, objective: Objective) -> None:
        super().__init__()
        self.network, self.objective = network, objective

    def forward(self, loaded: Callable[[], Any]) -> Tensor:
        return self.objective.loss(self.network, loaded())


def wait_for_everyone() -> None:
    if join()[1] > 1:
        distributed.barrier()


def _mixed_precision(setting: str, device: torch.device) -> torch.dtype | None:
    if setting != "auto":
        return _DTYPES[setting]
    if device.type == "cpu":
        return None
    return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16


class Trainer:
    """Trains `network` on the device where it is, and keeps the state that resuming needs in `state_file`.

    `identity` has a fingerprint of each thing that the run depends on. State saved with another is refused.
    """

    def __init__(
        self, network: Network, objective: Objective, settings: Settings, state_file: Path, identity: dict[str, str]
    ) -> None:
        self.network, self.objective, self.settings = network, objective, settings
        self.state_file, self.identity = state_file, identity
        self.rank, self.num_processes = join()
        self.progress = Progress(settings.batches_per_step or self.num_processes)
        self.best_weights: dict[str, Tensor] = {}
        self._trained = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
        # All gradients lie in one buffer, so that clearing and clipping them is one operation each.
        sizes = [weight.numel() for weight in self._trained.values()]
        self.gradients = torch.zeros(sum(sizes), device=network.device)
        for weight, part in zip(self._trained.values(), self.gradients.split(sizes), strict=True):
            weight.grad = part.view_as(weight)
        self.optimizer = torch.optim.AdamW(self._groups(), eps=1e-6, fused=True)
        self._dtype = _mixed_precision(settings.precision, network.device)
        self._scaler = torch.amp.GradScaler(network.device.type, enabled=self._dtype is torch.float16)
        self._loss: nn.Module = _Loss(network, objective)
        if self.num_processes > 1:
            self._loss = DistributedDataParallel(self._loss, broadcast_buffers=False, find_unused_parameters=True)

    def _groups(self) -> list[dict[str, Any]]:
        settings = self.settings
        return [
            {
                "params": group.parameters,
                "share": group.rate * (settings.pretrained_rate if group.pretrained else 1),
                "weight_decay": settings.weight_decay if group.decays else 0.0,
            }
            for group in self.network.parameter_groups()
        ]

    def _autocast(self) -> AbstractContextManager:
        return torch.autocast(self.network.device.type, self._dtype) if self._dtype else nullcontext()

    def run(self) -> dict[str, Any]:
        """Train, or resume. Leaves the best epoch's weights in the network, and returns that epoch's figures."""
        from torch.utils.tensorboard import SummaryWriter

        self._resume()
        settings, state = self.settings, self.progress
        logs = self.state_file.parent / "logs" / self.state_file.stem.partition("-")[2]
        self._log = SummaryWriter(logs, purge_step=state.total_steps + 1) if is_main_process() else None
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
        del self._loss  # DistributedDataParallel's hooks must not outlive the run
        return state.best

    def _train_epoch(self) -> None:
        settings, state = self.settings, self.progress
        batches = self.objective.batches(state.epoch, Random(f"{settings.seed} {state.epoch}"))
        count, per_step = min(len(batches), settings.max_batches or len(batches)), state.batches_per_step
        num_steps, saved = math.ceil(count / per_step), time.monotonic()
        steps = [range(step * per_step, min(count, (step + 1) * per_step)) for step in range(state.step, num_steps)]
        loaded = self._load([batches[number] for numbers in steps for number in self._share(numbers)])
        self.network.train()
        for numbers in progress(steps, f"epoch {state.epoch + 1} of {settings.epochs}"):
            loss = self.find_gradients(numbers, loaded, sum(len(batches[number]) for number in numbers))
            self._update(done=(state.epoch + (state.step + 0.5) / num_steps) / settings.epochs)
            state.step, state.total_steps = state.step + 1, state.total_steps + 1
            if self._log and state.total_steps % _LOG_STEPS == 1:
                self._log.add_scalar("train/loss", loss, state.total_steps)
            if time.monotonic() - saved > settings.save_seconds:
                self._save()
                saved = time.monotonic()

    def _share(self, numbers: range) -> range:
        """This process's batches of a step. One that has none repeats the first, since all must take part."""
        return numbers[self.rank :: self.num_processes] or numbers[:1]

    def _load(self, batches: list[Any]) -> Iterator[Any]:
        if not self.objective.workers:
            return map(self.objective.load, batches)
        load = partial(_loaded_or_error, self.objective.load)
        return iter(DataLoader(batches, None, num_workers=self.objective.workers, collate_fn=load))  # type: ignore[arg-type]

    def find_gradients(self, numbers: range, loaded: Iterator[Any], num_examples: int) -> float:
        """Find the gradients of the mean loss over the examples of one step's batches, and return that loss."""
        self.gradients.zero_()
        total, own = torch.zeros((), device=self.network.device), self._share(numbers)
        for number in own:
            batch = next(loaded)
            if isinstance(batch, InputError):
                raise batch
            _seed(Random(f"{self.settings.seed} {self.progress.epoch} {number}").getrandbits(63))
            shares = isinstance(self._loss, DistributedDataParallel)
            with self._loss.no_sync() if shares and number != own[-1] else nullcontext():  # type: ignore[operator]
                with self._autocast():
                    # Passed as a function, or DistributedDataParallel would search the batch for tensors to move.
                    loss = self._loss(lambda batch=batch: batch) / num_examples
                loss = loss if self.rank < len(numbers) else 0 * loss
                # The gradients are averaged over the processes, and we want their sum.
                self._scaler.scale(loss * self.num_processes).backward()
            total += loss.detach()
        if self.num_processes > 1:
            distributed.all_reduce(total)
        if not math.isfinite(mean := float(total)):
            raise InputError(
                f"the loss is not finite in epoch {self.progress.epoch + 1}; use --set learning_rate= a lower rate"
            )
        return mean

    def _update(self, done: float) -> None:
        settings = self.settings
        if done < settings.warmup:
            rate = done / settings.warmup
        else:
            rate = 1 - (1 - settings.final_rate) * (done - settings.warmup) / (1 - settings.warmup)
        for group in self.optimizer.param_groups:
            group["lr"] = settings.learning_rate * rate * group["share"]
        self._scaler.unscale_(self.optimizer)
        if settings.clip:
            self.gradients *= (settings.clip / (self.gradients.norm() + 1e-6)).clamp(max=1)
        self._scaler.step(self.optimizer)
        self._scaler.update()

    def _validate(self, seconds: float) -> None:
        state = self.progress
        if self.num_processes > 1:
            # Each process has its own running statistics. All must validate those that will be saved.
            for buffer in self.network.buffers():
                distributed.broadcast(buffer, 0)
        self.network.eval()
        with torch.no_grad(), self._autocast():
            figures = self.objective.validate(self.network)
        if state.epoch < self.settings.goal_epochs:
            pass  # these weights have not trained on a dialog yet, so they are never the best
        elif not (figures and state.best) or figures["loss"] < state.best["loss"]:
            state.best, state.stale_epochs = figures and figures | {"epoch": state.epoch + 1}, 0
            self.best_weights = self._weights()
        else:
            state.stale_epochs += 1
        shown = {name: figures[name] for name in ("loss", "le", "acc@0m", "acc@5m") if name in figures}
        held_out = "".join(f", held-out {name} {value:.3f}" for name, value in shown.items())
        note(f"epoch {state.epoch + 1} of {self.settings.epochs}: {seconds:.0f} s{held_out}")
        if self._log:
            for name, value in shown.items():
                self._log.add_scalar(f"held-out/{name}", value, state.total_steps)

    def _weights(self) -> dict[str, Tensor]:
        changing = self._trained | dict(self.network.named_buffers())
        return {name: weight.detach().to("cpu", copy=True) for name, weight in changing.items()}

    def _save(self) -> None:
        if is_main_process():
            state = {
                "progress": asdict(self.progress),
                "weights": self._weights(),
                "best_weights": self.best_weights,
                "optimizer": self.optimizer.state_dict(),
                "scaler": self._scaler.state_dict(),
            }
            save_state(self.state_file, self.identity, state)

    def _resume(self) -> None:
        state = load_state(self.state_file, self.identity)
        if state is None:
            return
        self.progress, self.best_weights = Progress(**state["progress"]), state["best_weights"]
        self.network.load_state_dict(state["weights"], strict=False)
        self.optimizer.load_state_dict(state["optimizer"])
        if state["scaler"]:
            self._scaler.load_state_dict(state["scaler"])
        if self.progress.epoch < self.settings.epochs:
            note(f"resuming at epoch {self.progress.epoch + 1}, step {self.progress.step}")


def _loaded_or_error(load: Callable[[Any], Any], batch: Any) -> Any:
    """A worker's exception would come back wrapped in its traceback."""
    try:
        return load(batch)
    except InputError as error:
        return error


def _seed(seed: int) -> None:
    # torch.manual_seed also queues work for every device that it might one day start.
    torch.default_generator.manual_seed(seed)
    if torch.cuda.is_initialized():
        torch.cuda.manual_seed(seed)
