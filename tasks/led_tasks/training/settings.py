"""What a recipe may set, and `--set` may change."""

import json
from collections.abc import Iterable
from typing import Annotated, Any, Literal, TypeVar

import msgspec

from led_env import InputError
from led_env.files import parse

Positive = Annotated[int, msgspec.Meta(gt=0)]
Count = Annotated[int, msgspec.Meta(ge=0)]
Amount = Annotated[float, msgspec.Meta(ge=0, le=1e9)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
S = TypeVar("S", bound=msgspec.Struct)


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How to train. docs/training.md explains each setting."""

    epochs: Positive = 10
    batch_size: Positive = 8  # episodes, all from one house
    batches_per_step: Count = 0  # 0 is one for each process
    max_batches: Count = 0  # in an epoch; 0 is all
    learning_rate: Amount = 1e-4
    warmup: Share = 0.05
    final_rate: Share = 0.0  # of the peak, reached in a straight line
    pretrained_rate: Amount = 1.0  # the share of the rate that the text stream gets
    weight_decay: Amount = 0.01
    clip: Amount = 2.0
    patience: Count = 0  # epochs without a better held-out loss; 0 never stops early
    seed: Count = 0
    precision: Literal["auto", "no", "fp16", "bf16"] = "auto"  # "auto" is bf16 on a GPU that has it
    chunk_nodes: Count = 0  # LED-Bert's nodes in memory at once; 0 chooses
    save_seconds: Amount = 120.0
    held_out: Count = 8  # houses

    negatives: Count = 0  # 0 is the softmax over the whole house
    target_metres: Amount = 0.0  # the target is exp(-error / this); 0 is the true node alone
    passes: Positive = 1  # over the dialogs in one epoch; more of them mean fewer validations
    every_round: bool = False
    goal_epochs: Count = 0  # of the epochs, how many come first and use R2R's and REVERIE's goals
    goal_share: Amount = 0.0  # after those, batches of goals per batch of dialogs, in every epoch but the last
    simulated_share: Amount = 0.0  # the same for dialogs with the scripted Observer
    distil: Share = 0.0  # the share of the target that a teacher gives
    elsewhere: Share = 0.0  # of the batches of dialogs, those heard in a random house, and answered by the teacher
    temperature: Amount = 0.0  # of the checkpoint; 0 fits it on the held-out episodes
    refit_epochs: Count = 0  # further epochs on all the houses, once the held-out ones have been used
    refit_rate: Amount = 0.3  # their share of the learning rate

    ranking: bool = False  # of paths, in stage 3
    workers: Count = 4  # processes that decode images, in stage 2


def assignments(pairs: Iterable[str]) -> dict[str, Any]:
    """`name=value` pairs. A value is JSON where it starts like a list or an object."""
    found = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        try:
            if not equals:
                raise ValueError("it has no =")
            found[name.strip().replace("-", "_")] = json.loads(value) if value.startswith(("[", "{", "null")) else value
        except ValueError as error:
            raise InputError(f"cannot read {pair!r} ({error}); write name=value") from None
    return found


def changed(original: S, changes: dict[str, Any], option: str) -> S:
    if unknown := sorted(changes.keys() - original.__struct_fields__):
        raise InputError(f"{option}: there is no {unknown[0]!r}; use one of: {', '.join(original.__struct_fields__)}")
    return parse(msgspec.to_builtins(original) | changes, type(original), option)
