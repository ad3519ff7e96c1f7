"""Other people's checkpoints and features, into our formats."""

import pickle
import re
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from led_agents.features import FeatureKind, FeatureStore
from led_agents.features.importers import feature_width, read_features
from led_agents.features.regions import BOTTOM_UP
from led_agents.pretrained import BERT
from led_env import InputError
from led_env.files import read_json
from led_tasks.console import note, progress

if TYPE_CHECKING:
    from led_agents.checkpoint import Checkpoint


def import_features(
    file: Path, out: Path, name: str | None = None, width: int | None = None
) -> tuple[FeatureStore, int]:
    """Stream a file into a store. Returns the store, and how many viewpoints the file had.

    `name` is the model that made the features. `width` is how many of each view's first numbers are features.
    """
    records = read_features(file)
    first = next(records, None)
    if first is None:
        raise InputError(f"{file}: holds no features; fetch it again")
    features, _, classes = first.panorama
    columns = features.shape[1]
    if width is not None and (first.kind == "regions" or not 0 < width <= columns):
        raise InputError(f"--width {width} does not fit {file}, which holds {first.kind} of {columns} numbers each")
    width = width or (columns if first.kind == "regions" else feature_width(columns, file))
    if width < columns:
        note(f"each view has {width} features; the other {columns - width} numbers are left out as class logits")
    # Shards of one file, x.tsv.0 and x.tsv.1, are one model's.
    model = name or (BOTTOM_UP if first.kind == "regions" else re.sub(r"\.(tsv|hdf5|h5)\b.*", "", file.name))
    kind = FeatureKind(first.kind, model, width, num_classes=0 if classes is None else classes.shape[1])
    store, count = FeatureStore.create(out, kind), 0
    for record in progress(chain([first], records), "importing"):
        features = record.panorama.features
        if features.shape[1] != columns:
            raise InputError(
                f"{file}: viewpoint {record.viewpoint_id} has {features.shape[1]} numbers per row, "
                f"and the first has {columns}; is the file whole?"
            )
        try:
            store.put(record.house_id, record.viewpoint_id, record.panorama._replace(features=features[:, :width]))
        except InputError as error:
            raise InputError(f"{file}: {error}") from None
        count += 1
    return store, count


def import_checkpoint(file: Path, config: Path | None, out: Path) -> "Checkpoint":
    # Importing features should not cost torch's memory, so these wait until here.
    import torch
    from safetensors import SafetensorError

    from led_agents.checkpoint import Checkpoint, require_vacant
    from led_agents.lineage import LineageStep
    from led_agents.networks.ledbert.state_dict_adapter import VilbertConfig, from_vilbert
    from led_agents.tokens import DialogTokenizer

    require_vacant(out)
    sizes = read_json(config, VilbertConfig) if config else VilbertConfig()
    if not file.is_file():
        raise InputError(f"{file}: no such file; check the path")
    try:
        # torch.load reads safetensors too.
        weights = torch.load(file, map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, SafetensorError, RuntimeError, EOFError, OSError, LookupError, ValueError):
        raise InputError(
            f"{file}: cut off, or holds more than weights, and nothing else is ever loaded; fetch it again"
        ) from None
    if isinstance(weights, Mapping):
        weights = weights.get("model_state_dict", weights)
    if not (isinstance(weights, Mapping) and all(isinstance(key, str) for key in weights)):
        raise InputError(f"{file}: not a state dict; give a ViLBERT or VLN-BERT file")
    network, untrained = from_vilbert(weights, sizes, str(file))
    if untrained:
        note(f"this is ViLBERT, so these start untrained: {', '.join(untrained)}")
    kind = FeatureKind("regions", BOTTOM_UP, sizes.v_feature_size, num_classes=sizes.v_target_size)
    step = LineageStep("ViLBERT" if untrained else "VLN-BERT", file.name, details={"untrained": untrained})
    checkpoint = Checkpoint(network, DialogTokenizer(BERT), kind, [step])
    checkpoint.save(out)
    return checkpoint
