"""A checkpoint is a folder: `model.safetensors`, `tokenizer.json`, a model card, and `config.json`, written last.

Version 2 adds the tokenizer's fingerprint, the training houses, and text layers that are named instead of stored.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import msgspec
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer, models
from torch import Tensor

from led_agents.decoding import Decoding
from led_agents.features import FeatureKind, FeatureSource, FeatureStore
from led_agents.features.captions import CaptionFeatures
from led_agents.lineage import LineageStep
from led_agents.model_card import model_card
from led_agents.networks import NETWORKS, Network, TextNetwork, network_class, network_name
from led_agents.networks.bert import load_text_encoder
from led_agents.pretrained import fingerprint, hub_file
from led_agents.tokens import DialogTokenizer
from led_env import InputError, __version__
from led_env.files import PathLike, atomic, check_version, parse, read_json, write_json, write_text

FORMAT_VERSION = 2
CONFIG, WEIGHTS, TOKENIZER = FILES = "config.json", "model.safetensors", "tokenizer.json"


class _TextModel(msgspec.Struct, frozen=True):
    """A model on the Hub that supplies the tokenizer and the frozen text layers, and those layers' fingerprint."""

    name: str
    fingerprint: str


class _Version(msgspec.Struct):
    format_version: int


class _Config(_Version, forbid_unknown_fields=True):
    network: str
    sizes: dict[str, Any]
    lineage: list[LineageStep]
    features: FeatureKind | None = None
    tokenizer: str | None = None  # a name on the Hub, where the folder holds none
    temperature: Annotated[float, msgspec.Meta(ge=1e-3, le=1e3)] = 1.0
    decoding: Decoding = Decoding()
    tokenizer_fingerprint: str | None = None
    text_model: _TextModel | None = None
    package_version: str = "0.1.0"


@dataclass
class Checkpoint:
    """A network, with everything that is needed to predict with it or to train it further.

    Attributes:
        network: The network.
        tokenizer: What turns dialogs into the network's tokens.
        features: The kind of node features that it reads, if any.
        lineage: The runs that made it, oldest first.
        temperature: What its logits are divided by, to give calibrated probabilities.
        decoding: How those probabilities become a guess.
    """

    network: Network
    tokenizer: DialogTokenizer
    features: FeatureKind | None = None
    lineage: list[LineageStep] = field(default_factory=list)
    temperature: float = 1.0
    decoding: Decoding = field(default_factory=Decoding)

    @property
    def description(self) -> str:
        steps = ", then ".join(f"{step.recipe} on {step.data}" for step in self.lineage)
        return f"{network_name(self.network)}: {steps or 'untrained'}"

    def save(self, folder: PathLike, half: bool = False, text_model: str | None = None) -> None:
        """Write the checkpoint to a folder that holds none.

        Args:
            folder: Where to write. It is made if necessary.
            half: Store 16-bit weights.
            text_model: The name on the Hub of the model that a `TextNetwork` started from. Its layers
                and tokenizer are then left out, and fetched when the checkpoint is loaded.
        """
        folder, name = Path(folder).expanduser(), network_name(self.network)
        require_vacant(folder)
        config = _Config(
            FORMAT_VERSION,
            name,
            msgspec.to_builtins(self.network.config),
            self.lineage,
            self.features,
            temperature=self.temperature,
            decoding=self.decoding,
            package_version=__version__,
        )
        weights = self.network.state_dict()
        if text_model:
            text = _frozen_text(self.network, folder)
            config.text_model = _TextModel(text_model, fingerprint(text))
            weights = {key: weight for key, weight in weights.items() if not key.startswith("text.")}
        _save_weights(folder / WEIGHTS, weights, half)
        if isinstance(self.tokenizer.source, str):
            config.tokenizer = self.tokenizer.source
        else:
            config.tokenizer_fingerprint = self.tokenizer.fingerprint
            if not text_model:
                write_text(folder / TOKENIZER, self.tokenizer.backend.to_str())
        card = next((folder / file for file in ("README.md", "MODEL_CARD.md") if not (folder / file).exists()), None)
        if card:
            write_text(card, model_card(name, name not in NETWORKS, self.features, self.lineage))
        write_json(folder / CONFIG, config)

    @classmethod
    def load(cls, folder: PathLike, network: type[Network] | None = None) -> Checkpoint:
        """Read a checkpoint. Nothing that it names is imported: pass the class of your own network as `network`."""
        folder = Path(folder).expanduser()
        config = _read_config(folder)
        kind = _network_class(config.network, network, folder)
        sizes = parse(config.sizes, kind.Config, f"{folder / CONFIG}: sizes")
        with torch.random.fork_rng(devices=[]):
            loaded = kind(sizes)
        borrowed = _load_text_model(loaded, config.text_model, folder) if config.text_model else {}
        vocabulary = hub_file(config.text_model.name, TOKENIZER) if config.text_model else folder / TOKENIZER
        try:
            weights = load_file(folder / WEIGHTS)
            if config.format_version == 1:
                weights = {_present_name(key, kind): weight for key, weight in weights.items()}
            loaded.load_state_dict(weights | borrowed)
            tokenizer = DialogTokenizer(config.tokenizer or Tokenizer.from_buffer(vocabulary.read_bytes()))
        except (OSError, SafetensorError, RuntimeError, ValueError) as error:
            cause = " ".join(str(error).split())[:300]
            raise InputError(f"{folder}: damaged, or not what {CONFIG} describes ({cause}); copy it again") from None
        if not config.tokenizer and not _is_own_tokenizer(tokenizer, config, sizes.vocab_size):
            raise InputError(f"{vocabulary}: not the tokenizer that {folder} was trained with; restore its own")
        return cls(loaded.eval(), tokenizer, config.features, config.lineage, config.temperature, config.decoding)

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


def has_own_network(folder: PathLike) -> bool:
    """Whether the checkpoint in `folder` loads only if the user names its network."""
    return _read_config(Path(folder)).network not in NETWORKS


def require_vacant(folder: PathLike) -> None:
    """Refuse a folder in which saving a checkpoint would replace a file."""
    folder = Path(folder)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; name a folder for the checkpoint")
    if is_checkpoint(folder):
        raise InputError(f"{folder} already holds a finished checkpoint; choose another folder, or use --overwrite")
    if taken := [name for name in FILES if (folder / name).exists()]:
        raise InputError(
            f"{folder / taken[0]} exists, and would be replaced; choose another folder, or use --overwrite"
        )


def _read_config(folder: Path) -> _Config:
    if not is_checkpoint(folder):
        raise InputError(f"{folder}: not a finished checkpoint, as it has no {CONFIG}; run `led train` to the end")
    check_version(folder / CONFIG, read_json(folder / CONFIG, _Version).format_version, FORMAT_VERSION)
    return read_json(folder / CONFIG, _Config)


def _network_class(stored: str, given: type[Network] | None, folder: Path) -> type[Network]:
    if stored in NETWORKS:
        return network_class(stored)
    if given is None:
        raise InputError(
            f"{folder}: its network is {stored!r}, and a checkpoint never imports code by itself; "
            "if you trust that code, name it with --network or network="
        )
    return given


def _present_name(key: str, kind: type[Network]) -> str:
    return ".".join(kind.renamed_modules.get(part, part) for part in key.split("."))


def _is_own_tokenizer(tokenizer: DialogTokenizer, config: _Config, vocab_size: int) -> bool:
    if config.tokenizer_fingerprint:
        return tokenizer.fingerprint == config.tokenizer_fingerprint
    # Version 1 has only sizes to go by. A pretrained model may have more embeddings than tokens.
    of_words = isinstance(tokenizer.backend.model, models.WordLevel)
    return len(tokenizer) == vocab_size if of_words else 0.9 * vocab_size < len(tokenizer) <= vocab_size


def _frozen_text(network: Network, folder: Path) -> Any:
    if not isinstance(network, TextNetwork) or any(weight.requires_grad for weight in network.text.parameters()):
        raise InputError(f"{folder}: only the frozen text layers of a TextNetwork can be named instead of stored")
    return network.text


def _load_text_model(network: Network, model: _TextModel, folder: Path) -> dict[str, Tensor]:
    """Fill the network's text layers from the Hub, and return them as part of a state dict."""
    text = _frozen_text(network, folder)
    load_text_encoder(text, load_file(hub_file(model.name, WEIGHTS)), model.name)
    if fingerprint(text) != model.fingerprint:
        raise InputError(
            f"{model.name} has other weights than when {folder} was trained; "
            "delete it from the Hugging Face cache to fetch it again, or train again"
        )
    return text.state_dict(prefix="text.")


def _save_weights(path: Path, weights: dict[str, Tensor], half: bool) -> None:
    stored = {
        key: weight.detach().to("cpu", torch.float16 if half and weight.is_floating_point() else None).contiguous()
        for key, weight in weights.items()
    }
    with atomic(path) as scratch:
        try:
            save_file(stored, scratch)
        except SafetensorError as error:
            raise OSError(f"{path}: {error}") from None
        scratch.chmod(scratch.parent.stat().st_mode & 0o666)  # safetensors makes it private
