"""From a job to a finished checkpoint."""

import os
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import msgspec
import torch

from led_agents.checkpoint import FILES
from led_agents.devices import pick_device
from led_agents.features import FeatureSource
from led_agents.lineage import LineageStep, lists_all_houses
from led_agents.locators.learned import LearnedLocator
from led_agents.model_card import without_folders
from led_agents.pretrained import MINILM, fingerprint
from led_env import InputError
from led_env.data.routes import R2R, REVERIE, as_goal
from led_env.data.sources import NAMED_SOURCES
from led_env.data.splits import by_house
from led_env.errors import choose
from led_tasks.console import is_main_process, note
from led_tasks.processes import join
from led_tasks.training import folder
from led_tasks.training.arguments import refuse_settings, settings_for
from led_tasks.training.corpus import Corpus, digest
from led_tasks.training.job import Job
from led_tasks.training.objectives.captions import ConceptualCaptions
from led_tasks.training.objectives.localization import Localization
from led_tasks.training.objectives.paths import Paths
from led_tasks.training.recipes import RECIPES
from led_tasks.training.settings import Settings
from led_tasks.training.starting import RunContext, starting_checkpoint
from led_tasks.training.teacher import given_teacher, trained_teacher
from led_tasks.training.trainer import Objective, Trainer, wait_for_everyone

_FREE_ON_RESUMING = {"save_seconds": 0, "chunk_nodes": 0, "workers": 0}


def train(job: Job) -> LineageStep:
    """Train, or resume training, and write a checkpoint to `job.out`.

    Under `torchrun`, every process calls this, and they share the work.

    Returns:
        The new step of the checkpoint's lineage. Its `details["held_out"]` has the held-out figures.

    Raises:
        InputError: An argument is wrong or has no effect, or `job.out` is in use. Nothing has been changed.
    """
    recipe = choose("recipe", job.recipe, RECIPES)
    settings = settings_for(job, recipe)
    if job.device not in (None, "cpu", "cuda"):
        raise InputError(f"train on cpu or cuda, not {job.device!r}; choose GPUs with CUDA_VISIBLE_DEVICES")
    if not job.overwrite:
        folder.require_available(job.out)
    join(job.device)
    run = _Run(RunContext(job, recipe, settings, pick_device(job.device)))
    with folder.locked(job.out) if is_main_process() else nullcontext():
        if is_main_process():
            _make_room(job)
        wait_for_everyone()
        step = run.fit()
        if is_main_process():
            run.save()
        wait_for_everyone()
    return step


def _make_room(job: Job) -> None:
    if job.overwrite and folder.has_earlier_run(job.out):
        for name, given in job.given("data", "split", "features", "shards").items():
            path = Path(given).expanduser().resolve() if isinstance(given, str | os.PathLike) else None
            if path and path.exists() and path.is_relative_to(job.out.resolve()):
                raise InputError(f"--overwrite would move --{name} {given}, which is in {job.out}; use another --out")
        folder.set_aside(job.out)
    folder.require_available(job.out)


class _Run:
    """Making one checks every argument and reads every input, but writes nothing."""

    def __init__(self, context: RunContext) -> None:
        self.context, self.job, self.settings = context, context.job, context.settings
        torch.manual_seed(self.settings.seed)
        self.checkpoint, source = starting_checkpoint(context)
        self.checkpoint.network.to(context.device)
        self.features: FeatureSource | None = None
        self.teacher: LearnedLocator | None = None
        self.objective: Objective | None = None
        self.details: dict[str, Any] = (
            {"text_model": without_folders(self.job.text_model)} if self.job.text_model else {}
        )
        self.identity = {
            "recipe": self.job.recipe,
            "sizes": digest([self.checkpoint.network.config]),
            "pretrained weights": digest([source, self.checkpoint.tokenizer.fingerprint]),
            "features": digest(
                [self.checkpoint.features and (self.checkpoint.features.fingerprint or self.checkpoint.features)]
            ),
        }
        if context.recipe.objective == "captions":
            self._read_captions()
        elif context.recipe.objective != "nothing":
            self._read_houses()

    def _read_captions(self) -> None:
        shards = self.context.shards
        self.objective = ConceptualCaptions(shards, self.checkpoint.tokenizer, self.settings)
        self.details["images"], self.identity["shards"] = len(shards), shards.digest()

    def _read_houses(self) -> None:
        context, corpus = self.context, self.context.corpus
        self.features = context.features(self.checkpoint.features)
        self.details |= {"held_out_houses": corpus.held_houses, "digests": corpus.digests}
        self.identity |= {"episodes": corpus.digests["episodes"], "graphs or captions": corpus.digests["houses"]}
        if context.store:
            self.identity["features"] = corpus.features_digest(context.store)
        if context.recipe.objective == "paths":
            assert self.features
            self.objective = paths = Paths(corpus, self.checkpoint.tokenizer, self.features, self.settings)
            self.details["instructions"], self.identity["routes"] = len(paths.routes), digest(paths.routes)
            return
        wanting = [name for name in ("goal_epochs", "goal_share") if getattr(self.settings, name)]
        routes = corpus.routes([*R2R, *REVERIE]) if wanting else []
        if wanting and not routes:
            refuse_settings(self.job, wanting, "on data without R2R or REVERIE routes")
            note("the data has no R2R or REVERIE routes, so every epoch trains on dialogs")
            self.settings = msgspec.structs.replace(self.settings, goal_epochs=0, goal_share=0.0)
        self.goals = [as_goal(route, number) for number, route in enumerate(routes)]
        self.teacher = given_teacher(context)
        simulated = sum(episode.simulated for episode in corpus.training)
        self.details |= {"episodes": len(corpus.training), "simulated": simulated, "goals": len(self.goals)}
        self.identity["routes"] = digest(routes)

    def fit(self) -> LineageStep:
        """Train, and add the run to the checkpoint's lineage."""
        name = self.context.recipe.objective
        if name == "dialogs":
            self._fit_dialogs()
        elif self.objective:
            self._fit(self.objective)
        step = LineageStep(
            self.job.recipe,
            self._data_name(),
            name == "dialogs",
            msgspec.to_builtins(self.details),
            self._houses() if name in ("dialogs", "paths") else (),
            name == "dialogs" and self._is_generated(),
        )
        self.checkpoint.lineage.append(step)
        return step

    def _fit(self, objective: Objective) -> None:
        figures = self._trainer(objective, self.settings, folder.RESUME_FILE).run()
        self.checkpoint.temperature = self.settings.temperature or figures.get("temperature", 1.0)
        self.details |= {"settings": self.settings, "held_out": figures}

    def _fit_dialogs(self) -> None:
        settings, corpus = self.settings, self.context.corpus
        if settings.distil:
            self.teacher = self.teacher or trained_teacher(self.context, train)
            self.identity["teacher"] = self.details["teacher"] = fingerprint(self.teacher.network)
            if not lists_all_houses(self.teacher.lineage):
                self.details["teacher_houses_unknown"] = True
        self._fit(Localization(self.checkpoint, corpus, self.features, settings, self.goals, self.teacher))
        if settings.refit_epochs and corpus.held_out.episodes:
            note("fitting on all the houses, the held-out ones included")
            rate = settings.learning_rate * settings.refit_rate
            last = msgspec.structs.replace(settings, epochs=settings.refit_epochs, goal_epochs=0, learning_rate=rate)
            everything = Localization(self.checkpoint, Corpus(corpus.split, 0), self.features, last, (), self.teacher)
            self._trainer(everything, last, folder.REFIT_FILE).run()
            self.details["refitted"] = True

    def _trainer(self, objective: Objective, settings: Settings, state_file: str) -> Trainer:
        identity = self.identity | {"settings": digest([msgspec.structs.replace(settings, **_FREE_ON_RESUMING)])}
        return Trainer(self.checkpoint.network, objective, settings, self.job.out / state_file, identity)

    def _data_name(self) -> str:
        name = self.context.recipe.objective
        if name == "nothing":
            return self.details.get("text_model", "a pretrained BERT")
        if name == "captions":
            return "Conceptual Captions"
        split = self.context.corpus.split
        return f"{'R2R' if name == 'paths' else split.name} of {without_folders(split.data)}"

    def _houses(self) -> tuple[str, ...]:
        own = frozenset(by_house(self.context.corpus.split.episodes))
        taught = self.teacher.training_houses if self.teacher else None
        return tuple(sorted(own | (taught or frozenset())))

    def _is_generated(self) -> bool:
        data = self.context.data
        own = isinstance(data, str) and data in NAMED_SOURCES and not self.job.features
        simulated = all(episode.simulated for episode in self.context.corpus.split.episodes)
        return own and simulated and all(step.generated for step in (self.teacher.lineage if self.teacher else ()))

    def save(self) -> None:
        out, recipe, job = self.job.out, self.context.recipe, self.job
        if recipe.objective != "nothing":
            for name in FILES:  # left by an attempt at this run that was killed while it saved
                (out / name).unlink(missing_ok=True)
        on_hub = recipe.names_text_model and not (job.text_model or job.init or job.network)
        self.checkpoint.save(out, recipe.half, MINILM if on_hub else None)
        for name in (folder.RESUME_FILE, folder.REFIT_FILE):
            (out / name).unlink(missing_ok=True)
