"""How a checkpoint was made."""

from collections.abc import Sequence
from typing import Any

import msgspec


class LineageStep(msgspec.Struct, frozen=True):
    """One training run or import in a checkpoint's history.

    Attributes:
        recipe: The recipe of `led train`, or the name of the imported model.
        data: The name of what it trained on.
        localizes: Whether it trained on dialogs with locations.
        details: Its settings, held-out figures and counts.
        houses: The houses that it trained or was validated in, with those of its teacher. None if
            they were not recorded, as in version 1 checkpoints.
        generated: Whether all its data came from this package's generator, so that no terms apply.
    """

    recipe: str
    data: str
    localizes: bool = False
    details: dict[str, Any] = {}
    houses: tuple[str, ...] | None = None
    generated: bool = False


def training_houses(lineage: Sequence[LineageStep]) -> frozenset[str] | None:
    """The recorded houses of every step, or None if none were recorded although there were some."""
    recorded = frozenset(house_id for step in lineage for house_id in step.houses or ())
    return recorded if recorded or lists_all_houses(lineage) else None


def lists_all_houses(lineage: Sequence[LineageStep]) -> bool:
    """False if a step, or its teacher, comes from a version 1 checkpoint that trained in houses."""
    return not any(
        step.details.get("teacher_houses_unknown")
        or (step.houses is None and (step.localizes or "held_out_houses" in step.details))
        for step in lineage
    )
