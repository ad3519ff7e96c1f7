"""A checkpoint is a folder: `model.safetensors`, `tokenizer.json`, and `config.json`, which is written last."""

from __future__ import annotations

import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer

from led_agents.decoding import Decoding
from led_agents.features import FeatureKind, FeatureSource, FeatureStore
from led_agents.features.captions import CaptionFeatures
from led_agents.networks import NETWORKS, Network, network_class, network_name
from led_agents.tokens import DialogTokenizer
from led_env import InputError
from led_env.files import PathLike, atomic, check_version, parse, read_json, write_json, write_text

FORMAT_VERSION = 1
CONFIG, WEIGHTS, TOKENIZER = "config.json", "model.safetensors", "tokenizer.json"


class Stage(msgspec.Struct, frozen=True):
    """One step of a checkpoint's lineage. `localizes` is true if it trained on dialogs with locations."""

    recipe: str
    data: str
    localizes: bool = False
    details: dict[str, Any] = {}


class _Version(msgspec.Struct):
    format_version: int


class _Config(_Version):
    network: str
    sizes: dict[str, Any]
    lineage: list[Stage]
    features: FeatureKind | None = None
    tokenizer: str | None = None  # a name on the hub, where the folder holds none
    temperature: float = 1.0
    decoding: Decoding = Decoding()


@dataclass
class Checkpoint:
    network: Network
    tokenizer: DialogTokenizer
    features: FeatureKind | None = None
    lineage: list[Stage] = field(default_factory=list)
    temperature: float = 1.0
    decoding: Decoding = field(default_factory=Decoding)

    @property
    def description(self) -> str:
        steps = ", then ".join(f"{stage.recipe} on {stage.data}" for stage in self.lineage)
        return f"{network_name(self.network)}: {steps or 'untrained'}"

    def save(self, folder: PathLike, half: bool = False) -> None:
        folder = Path(folder)
        require_vacant(folder)
        weights = {name: weight.detach().cpu().contiguous() for name, weight in self.network.state_dict().items()}
        if half:
            weights = {name: w.half() if w.is_floating_point() else w for name, w in weights.items()}
        with atomic(folder / WEIGHTS) as scratch:
            try:
                save_file(weights, scratch)
            except SafetensorError as error:
                raise OSError(f"{folder / WEIGHTS}: {error}") from None
            scratch.chmod(scratch.parent.stat().st_mode & 0o666)  # safetensors makes it private
        named = self.tokenizer.source if isinstance(self.tokenizer.source, str) else None
        if named is None:
            write_text(folder / TOKENIZER, self.tokenizer.backend.to_str())
        sizes = msgspec.to_builtins(self.network.config)
        name = network_name(self.network)
        write_json(
            folder / CONFIG,
            _Config(FORMAT_VERSION, name, sizes, self.lineage, self.features, named, self.temperature, self.decoding),
        )

    @classmethod
    def load(cls, folder: PathLike) -> Checkpoint:
        folder = Path(folder)
        path = folder / CONFIG
        if not is_checkpoint(folder):
            raise InputError(f"{folder}: not a finished checkpoint, as it has no {CONFIG}; run `led train` to the end")
        check_version(path, read_json(path, _Version).format_version, FORMAT_VERSION)
        config = read_json(path, _Config)
        _refuse_bundled_code(config.network, folder)
        kind = network_class(config.network)
        sizes = parse(config.sizes, kind.Config, f"{path}: sizes")
        with torch.random.fork_rng(devices=[]):
            network = kind(sizes)
        try:
            network.load_state_dict(load_file(folder / WEIGHTS))
            source = config.tokenizer or Tokenizer.from_buffer((folder / TOKENIZER).read_bytes())
        except (OSError, SafetensorError, RuntimeError, ValueError) as error:
            cause = " ".join(str(error).split())[:300]
            raise InputError(f"{folder}: damaged, or not what {CONFIG} describes ({cause}); copy it again") from None
        return cls(
            network.eval(),
            DialogTokenizer(source),
            config.features,
            config.lineage,
            config.temperature,
            config.decoding,
        )

    def open_features(self, store: PathLike | FeatureStore | None, device: Any = "cpu") -> FeatureSource | None:
        """The features to predict from, having checked that they are the kind trained on."""
        if self.features is None:
            return None
        if store is None:
            if self.features.kind == "captions":
                return CaptionFeatures(self.features, device)
            raise InputError(f"this checkpoint reads {self.features}; name their store with --features or features=")
        opened = store if isinstance(store, FeatureStore) else FeatureStore(store)
        if not opened.kind.fits(self.features):
            raise InputError(
                f"{opened.folder} holds {opened.kind}, but the checkpoint was trained on {self.features}; "
                "use those, or train on these from it with --init"
            )
        return opened


def is_checkpoint(folder: PathLike) -> bool:
    return (Path(folder) / CONFIG).is_file()


def require_vacant(folder: PathLike) -> None:
    if is_checkpoint(folder):
        raise InputError(f"{folder} already holds a finished checkpoint; choose another folder, or use --overwrite")


def _refuse_bundled_code(network: str, folder: Path) -> None:
    """A user's own network is imported by name. A checkpoint must not be able to bring its own module."""
    module = network.partition(":")[0].replace(".", "/")
    if network not in NETWORKS and any(
        Path(entry, module).resolve().is_relative_to(folder.resolve()) for entry in sys.path
    ):
        raise InputError(
            f"{folder}: its network {network!r} would be imported from the checkpoint; move that module out"
        )
