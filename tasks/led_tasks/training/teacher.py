"""The checkpoint that a run distils from."""

from collections.abc import Callable

from led_agents.checkpoint import has_own_network, is_checkpoint
from led_agents.checkpoint_names import find_checkpoint
from led_agents.locators.learned import LearnedLocator, load_learned
from led_env import InputError
from led_tasks.console import note
from led_tasks.training.folder import TEACHER
from led_tasks.training.job import Job
from led_tasks.training.starting import RunContext

_SHARED_SETTINGS = ("seed", "held_out", "max_batches")


def given_teacher(context: RunContext) -> LearnedLocator | None:
    job = context.job
    if job.teacher is None:
        return None
    folder = find_checkpoint(job.teacher)
    teacher = load_learned(
        folder, job.features, context.device, network=job.network if has_own_network(folder) else None
    )
    trained_in = {house_id for step in teacher.lineage for house_id in step.houses or ()}
    validated_in = {house_id for step in teacher.lineage for house_id in step.details.get("held_out_houses", ())}
    refitted = any(step.details.get("refitted") for step in teacher.lineage)
    if seen := (trained_in if refitted else trained_in - validated_in) & set(context.corpus.held_houses):
        note(f"the teacher trained in {len(seen)} of the held-out houses, so the held-out figures will be too good")
    return teacher


def trained_teacher(context: RunContext, train: Callable[[Job], object]) -> LearnedLocator:
    """The recipe's own teacher, trained on the same episodes unless an earlier attempt at this run did so."""
    job, recipe, folder = context.job, context.recipe, context.job.out / TEACHER
    shared = {name: getattr(context.settings, name) for name in _SHARED_SETTINGS}
    shared["refit_epochs"] = 0  # or the teacher would pass on what it learned in the held-out houses
    if not is_checkpoint(folder):
        note(f"training the {recipe.teacher} recipe as a teacher; to train without one, use --set distil=0")
        split = context.corpus.split
        train(Job(recipe.teacher, folder, split=split, device=job.device, text_model=job.text_model, settings=shared))
    teacher = load_learned(folder, device=context.device)
    details = teacher.lineage[-1].details if teacher.lineage else {}
    same_settings = shared.items() <= details.get("settings", {}).items()
    if details.get("digests") != context.corpus.digests or not same_settings:
        raise InputError(
            f"{folder} is a teacher trained on other data or settings; repeat its command, name it with --teacher, "
            "choose another folder, or use --overwrite"
        )
    return teacher
