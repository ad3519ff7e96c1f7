"""From a job to a finished checkpoint."""

import hashlib
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import msgspec
import torch
from accelerate import Accelerator

from led_agents import load_locator
from led_agents.checkpoint import Checkpoint, Stage, is_checkpoint, require_vacant
from led_agents.locators.learned import LearnedLocator
from led_agents.networks.ledbert.model import LedBert
from led_agents.pretrained import fingerprint
from led_env import InputError
from led_env.data.routes import R2R, REVERIE, as_goal
from led_env.errors import choose
from led_tasks.console import note
from led_tasks.training.job import Job
from led_tasks.training.objectives.captions import ConceptualCaptions
from led_tasks.training.objectives.localization import Localization
from led_tasks.training.objectives.paths import Paths
from led_tasks.training.recipes import RECIPES, Recipe
from led_tasks.training.settings import changed
from led_tasks.training.starting import Materials, continued, from_words
from led_tasks.training.trainer import RESUME_FILE, Objective, Trainer, accelerator_for


def train(job: Job) -> Stage:
    """Train, or resume, and write a checkpoint to `job.out`. Returns the new step of its lineage."""
    recipe = choose("recipe", job.recipe, RECIPES)
    settings = changed(recipe.settings, job.settings, "--set")
    if not job.overwrite:
        require_vacant(job.out)
    if job.device not in (None, "cpu", "cuda"):
        raise InputError(f"train on cpu or cuda, not {job.device!r}; choose GPUs with CUDA_VISIBLE_DEVICES")
    accelerator = accelerator_for(settings, job.device)
    materials = Materials(job, settings)
    torch.manual_seed(settings.seed)
    checkpoint = _start(recipe, materials)
    checkpoint.network.to(accelerator.device)
    if job.overwrite and accelerator.is_main_process:
        _set_aside(job.out)
    accelerator.wait_for_everyone()

    details: dict[str, Any] = {}
    data = job.text_model or "a pretrained BERT"
    if recipe.objective != "nothing":
        objective, data, details = _objective(recipe, materials, checkpoint, accelerator)
        details["settings"] = settings
        identity = _digest(job.recipe, details | {"settings": _that_matter(settings)}, checkpoint)
        figures = Trainer(checkpoint.network, objective, settings, accelerator, job.out, identity).run()
        checkpoint.temperature = figures.get("temperature", 1.0)
        details["held_out"] = figures
    stage = Stage(job.recipe, data, recipe.objective == "dialogs", msgspec.to_builtins(details))
    checkpoint.lineage.append(stage)
    if accelerator.is_main_process:
        checkpoint.save(job.out, recipe.half)
        (job.out / RESUME_FILE).unlink(missing_ok=True)
    accelerator.wait_for_everyone()
    return stage


def _start(recipe: Recipe, materials: Materials) -> Checkpoint:
    job = materials.job
    if job.network and (job.init or recipe.objective != "dialogs"):
        raise InputError(
            "--network starts a new network on dialogs; leave out --init, and use a recipe such as attention"
        )
    if job.init:
        checkpoint = continued(materials, recipe.features, heads=recipe.objective != "dialogs")
    else:
        checkpoint = (from_words(job.network) if job.network else recipe.start)(materials)
    checkpoint.decoding = recipe.decoding
    if isinstance(checkpoint.network, LedBert):
        checkpoint.network.chunk_nodes = materials.settings.chunk_nodes or None
    return checkpoint


def _objective(
    recipe: Recipe, materials: Materials, checkpoint: Checkpoint, accelerator: Accelerator
) -> tuple[Objective, str, dict[str, Any]]:
    """The objective, the name of its data, and what the lineage should say of that data."""
    settings, tokenizer = materials.settings, checkpoint.tokenizer
    if recipe.objective == "captions":
        shards = materials.shards
        return ConceptualCaptions(shards, tokenizer, settings), "Conceptual Captions", {"images": len(shards)}
    corpus = materials.corpus
    inputs = materials.inputs(checkpoint)
    details: dict[str, Any] = {"held_out_houses": corpus.held_houses}
    if recipe.objective == "paths":
        paths = Paths(corpus, tokenizer, materials.features, inputs, settings)
        return paths, f"R2R in {corpus.split.data}", details | {"instructions": len(paths.routes)}

    routes = corpus.routes([*R2R, *REVERIE]) if settings.goal_epochs else []
    if settings.goal_epochs and not routes:
        note("the data has no R2R or REVERIE routes, so every epoch is of dialogs")
    goals = [as_goal(route, number) for number, route in enumerate(routes)]
    teacher = _teacher(materials, accelerator) if settings.distil else None
    details |= {
        "episodes": len(corpus.training),
        "simulated": sum(episode.simulated for episode in corpus.training),
        "goals": len(goals),
        "teacher": teacher and fingerprint(teacher.network),
        "digest": hashlib.sha256(ascii(corpus.training).encode()).hexdigest()[:16],
    }
    objective = Localization(checkpoint, corpus, inputs, settings, goals, teacher)
    return objective, f"{corpus.split.name} of {corpus.split.data}", details


def _teacher(materials: Materials, accelerator: Accelerator) -> LearnedLocator:
    """`--teacher`, or else the quick recipe, trained first on the same episodes."""
    job = materials.job
    folder = job.teacher or job.out / "teacher"
    if not job.teacher and not is_checkpoint(folder):
        note("training the quick recipe as a teacher; to go without one, use --set distil=0")
        same = {name: getattr(materials.settings, name) for name in ("seed", "held_out", "max_batches")}
        quick = Job("quick", folder, job.data, job.split, job.houses, device=job.device, text_model=job.text_model)
        train(replace(quick, settings=same | {"precision": accelerator.mixed_precision}))
    teacher = load_locator(folder, job.features, accelerator.device)
    if not isinstance(teacher, LearnedLocator):
        raise InputError(f"--teacher takes a checkpoint folder, not {folder}")
    return teacher


def _that_matter(settings: Any) -> Any:
    """A run may be resumed with another interval between saves, or another size of chunk."""
    return msgspec.structs.replace(settings, save_seconds=0, chunk_nodes=0)


def _digest(recipe: str, details: dict[str, Any], start: Checkpoint) -> str:
    described = recipe, details, start.network.config, start.features, start.lineage
    return hashlib.sha256(ascii(described).encode()).hexdigest()


def _set_aside(out: Path) -> None:
    """Overwriting loses nothing: the earlier run's folder is renamed."""
    if is_checkpoint(out) or (out / RESUME_FILE).exists() or (out / "teacher").exists():
        out = out.resolve()
        names = (out.with_name(f"{out.name}.previous-{number}") for number in count(1))
        note(f"the earlier run is now in {out.rename(next(name for name in names if not name.exists()))}")
