"""Which of a job's arguments and settings apply to it. Any other is refused by name."""

from collections.abc import Iterable

import msgspec

from led_agents.networks import Network
from led_env.errors import InputError, refuse_without_effect
from led_tasks.training.job import Job
from led_tasks.training.recipes import Recipe
from led_tasks.training.settings import Settings, changed

_OF_TARGETS = ("negatives", "target_metres", "distil", "elsewhere")
_OF_GOALS, _OF_REFITTING = ("goal_epochs", "goal_share"), ("refit_epochs", "refit_rate")
_OF_DIALOGS = (
    *_OF_TARGETS,
    *_OF_GOALS,
    *_OF_REFITTING,
    "simulated_share",
    "passes",
    "every_round",
    "temperature",
    "chunk_nodes",
)
_UNUSED_SETTINGS = {
    "dialogs": ("ranking", "workers"),
    "paths": (*_OF_DIALOGS, "workers"),
    "captions": (*_OF_DIALOGS, "ranking", "held_out", "patience"),
    "nothing": tuple(name for name in Settings.__struct_fields__ if name != "seed"),
}
_UNUSED_ARGUMENTS = {
    "dialogs": ("shards",),
    "paths": ("shards", "teacher", "network"),
    "captions": ("data", "split", "houses", "features", "caption_model", "teacher", "network"),
    "nothing": ("data", "split", "houses", "caption_model", "shards", "teacher", "network"),
}


def refuse_arguments(names: Iterable[str], reason: str) -> None:
    refuse_without_effect([f"--{name.replace('_', '-')}" for name in names], reason)


def refuse_settings(job: Job, names: Iterable[str], reason: str) -> None:
    refuse_without_effect([f"--set {name}" for name in names if name in job.settings], reason)


def settings_for(job: Job, recipe: Recipe) -> Settings:
    """The recipe's settings with the job's changes, having checked all that does not depend on the network."""
    settings = changed(recipe.settings, job.settings, "--set")
    refuse_arguments(job.given(*_UNUSED_ARGUMENTS[recipe.objective]), f"on the recipe {job.recipe}")
    refuse_settings(job, _UNUSED_SETTINGS[recipe.objective], f"on the recipe {job.recipe}")
    if job.features:
        refuse_arguments(job.given("caption_model"), "with --features")
    if not settings.distil:
        refuse_arguments(job.given("teacher"), f"while the setting distil is 0, as in {job.recipe}")
        refuse_settings(job, ["elsewhere"] if settings.elsewhere else [], "while the setting distil is 0")
    if not settings.held_out:
        needless = [name for name in ("patience", "refit_epochs") if getattr(settings, name)]
        refuse_settings(job, needless, "while the setting held_out is 0")
    if settings.epochs == 1:
        shares = [name for name in ("goal_share", "simulated_share") if getattr(settings, name)]
        refuse_settings(job, shares, "in a single epoch, since the last epoch has only real dialogs")
    if not settings.refit_epochs:
        refuse_settings(job, ["refit_rate"], "while the setting refit_epochs is 0")
    if 0 < settings.temperature < 0.001 or settings.temperature > 1000:
        raise InputError(f"temperature is {settings.temperature}; give 0.001 to 1000, or 0 to fit it")
    if settings.goal_epochs < settings.epochs:
        return settings
    if "goal_epochs" in job.settings:
        raise InputError(
            f"goal_epochs is {settings.goal_epochs} of {settings.epochs} epochs, which leaves none for dialogs; "
            "lower it, or raise epochs"
        )
    return msgspec.structs.replace(settings, goal_epochs=settings.epochs - 1)


def check_against_network(job: Job, network: Network) -> None:
    """Refuse the settings and sizes that this network ignores."""
    reason = f"on a {type(network).__name__}"
    refuse_without_effect([f"--size {name}" for name in network.unused_sizes if name in job.sizes], reason)
    if type(network).own_loss is not Network.own_loss:
        refuse_settings(job, _OF_TARGETS, f"{reason}, which has its own loss")
    if not any(group.pretrained for group in network.parameter_groups()):
        refuse_settings(job, ["pretrained_rate"], f"{reason} that trains no text layers")
