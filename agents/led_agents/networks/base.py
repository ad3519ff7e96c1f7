"""What the trainer, checkpoints and the Locator ask of a network."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import msgspec
import torch
from torch import Tensor, nn

from led_agents.features import FeatureKind
from led_agents.inputs import HouseInputs
from led_agents.pretrained import MINILM
from led_agents.tokens import MAX_TOKENS, DialogTokenizer, Tokens
from led_env import InputError


class NetworkConfig(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A network's sizes, saved with its weights. A subclass adds its own, with defaults; `--size` changes them.

    Attributes:
        vocab_size: How many token ids there are.
        feature_size: The width of a region's features, or 0 if the network reads none.
        max_tokens: The longest dialog. A longer one keeps its end.
    """

    vocab_size: int
    feature_size: int = 0
    max_tokens: int = MAX_TOKENS


class NetworkOptions(msgspec.Struct, frozen=True, kw_only=True):
    """The options of `led train` that a network needs only to start, such as `text_model`. Others are refused."""


class BuildContext(Protocol):
    """What a training run offers to a network that builds itself."""

    def word_tokenizer(self) -> DialogTokenizer:
        """A vocabulary of the words of the training dialogs."""

    def feature_kind(self, caption_model: str = MINILM) -> FeatureKind:
        """The kind of this run's node features. `caption_model` applies if the user chose no features."""

    def sized(self, config: Any, **found: Any) -> Any:
        """A copy of `config` with the sizes `found`, and then those that the recipe and the user set."""

    def sample(self, start: "Start") -> tuple[list[HouseInputs], list[Tokens]]:
        """Some of the training houses and dialogs, for weights that start from statistics of the data."""

    def note(self, message: str) -> None:
        """Tell the user something."""


class Start(NamedTuple):
    """A network that is ready to train, with its tokenizer and the kind of features that it reads, if any.

    `source` is a fingerprint of the pretrained weights in it, so that a run does not resume with others.
    """

    network: "Network"
    tokenizer: DialogTokenizer
    features: FeatureKind | None
    source: str = ""


class ParameterGroup(NamedTuple):
    """Parameters that train alike.

    `rate` is their share of the learning rate, `decays` says whether weight decay applies, and
    `pretrained` whether the setting `pretrained_rate` does.
    """

    parameters: list[nn.Parameter]
    rate: float = 1.0
    decays: bool = True
    pretrained: bool = False


class Network(nn.Module):
    """Scores dialogs against one house in three parts, so that each dialog and each house is encoded once.

    A subclass writes `encode_dialogs`, `encode_house` and `combine`. The other methods have defaults.
    To start from a pretrained text encoder, subclass `TextNetwork` instead.

    Args:
        config: An instance of `Config`. It must be enough to make the network again from a checkpoint.

    Attributes:
        Config: The class of `config`.
        Options: The class of the options that `build` takes.
        needs_regions: Whether `encode_house` reads `house.regions`.
        unused_sizes: Fields of `Config` that this network ignores, and that a user may therefore not set.
        feature_layers: Prefixes of the weights that start anew when training continues with other features.
        half_precision: Whether the weights may be cast to 16 bits for prediction.
        int8_layers: The modules whose linear layers may predict in 8 bits.
        renamed_modules: The present name of each module that had another in version 1 checkpoints.
    """

    Config: ClassVar[type[NetworkConfig]] = NetworkConfig
    Options: ClassVar[type[NetworkOptions]] = NetworkOptions
    needs_regions: ClassVar[bool] = True
    unused_sizes: ClassVar[tuple[str, ...]] = ()
    feature_layers: ClassVar[tuple[str, ...]] = ()
    half_precision: ClassVar[bool] = False
    int8_layers: ClassVar[tuple[str, ...]] = ()
    renamed_modules: ClassVar[Mapping[str, str]] = {}

    def __init__(self, config: Any) -> None:
        super().__init__()
        self.config = config

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def encode_dialogs(self, dialogs: Sequence[Tokens]) -> Any:
        """Encode a batch of dialogs. The result may be any object; it is passed to `combine`."""
        raise NotImplementedError

    def encode_house(self, house: HouseInputs) -> Any:
        """Encode one house, with its nodes in order. The result may be any object; it is passed to `combine`.

        Training calls this for every batch, and prediction once per house. Work that does not depend
        on the weights belongs in `house.derived`, which keeps it between batches.
        """
        raise NotImplementedError

    def combine(self, dialogs: Any, house: Any) -> Tensor:
        """Return logits, (dialogs, nodes). While training, an ensemble may return (members, dialogs, nodes)."""
        raise NotImplementedError

    def combine_some(self, dialogs: Any, house: Any, nodes: Tensor) -> Tensor:
        """Return the logits of `nodes`, which is (dialogs, k), in that shape. Override it if fewer nodes cost less."""
        logits = self.combine(dialogs, house)
        return logits.gather(-1, nodes.expand(*logits.shape[:-1], -1))

    def own_loss(self, dialogs: Any, house: Any, answers: Tensor) -> Tensor | None:
        """Return one loss per dialog, given its true node. None trains on the cross-entropy of `combine`."""
        return None

    def attribute(self, dialog: Tokens, house: Any, nodes: Sequence[int]) -> Tensor | None:
        """Return what each token adds to the log-probability of each of `nodes`, (nodes, tokens), or None."""
        return None

    def word_likeness(self, words: Sequence[Sequence[int]], others: Sequence[Sequence[int]]) -> Tensor | None:
        """Return how well words, given as token ids, match words of captions: (words, others) from 0 to 1, or None."""
        return None

    def prepare(self, dialogs: Sequence[Tokens]) -> None:
        """Called with the dialogs that are coming, so that frozen layers can read them once, in bulk."""

    def compile_hot_path(self) -> None:
        """Apply `torch.compile` where it helps."""
        raise InputError(f"compile has no effect on a {type(self).__name__}; leave it out")

    def set_chunk_nodes(self, nodes: int) -> None:
        """Hold only so many nodes in memory at once."""
        raise InputError(f"--set chunk_nodes has no effect on a {type(self).__name__}; leave it out")

    @classmethod
    def build(cls, options: Any, context: BuildContext) -> Start:
        """Make an untrained network. By default it has a vocabulary of the training dialogs' words."""
        tokenizer = context.word_tokenizer()
        features = context.feature_kind() if cls.needs_regions else None
        config = cls.Config(vocab_size=len(tokenizer), feature_size=features.width if features else 0)
        return Start(cls(context.sized(config)), tokenizer, features)

    def sizes_for(self, features: FeatureKind, options: Any) -> dict[str, Any]:
        """The fields of the config that change when training continues on `features`."""
        return {"feature_size": features.width}

    def adapted(self, config: Any, new_features: bool) -> tuple[Self, list[str]]:
        """A network of `config` with every weight of this one that still applies, and the names of the others."""
        network = type(self)(config)
        shapes = {name: weight.shape for name, weight in network.state_dict().items()}
        discarded = self.feature_layers if new_features else ()
        kept = {
            name: weight
            for name, weight in self.state_dict().items()
            if shapes.get(name) == weight.shape and not name.startswith(discarded)
        }
        return network, network.load_state_dict(kept, strict=False).missing_keys

    def parameter_groups(self) -> list[ParameterGroup]:
        """The trained parameters, in groups. By default a module called `text` counts as pretrained."""
        return group_parameters(self, pretrained=[child for name, child in self.named_children() if name == "text"])


def group_parameters(
    network: nn.Module, rates: Mapping[nn.Module, float] | None = None, pretrained: Iterable[nn.Module] = ()
) -> list[ParameterGroup]:
    """Group a network's trained parameters. `rates` gives some modules a share of the learning rate.

    Weight decay applies only to matrices at the full rate, since the others start at chosen values.
    """
    rate_of = {weight: rate for module, rate in (rates or {}).items() for weight in module.parameters()}
    from_text = {weight for module in pretrained for weight in module.parameters()}
    groups: dict[tuple[float, bool, bool], list[nn.Parameter]] = {}
    for weight in network.parameters():
        if weight.requires_grad:
            rate = rate_of.get(weight, 1.0)
            groups.setdefault((rate, weight.squeeze().ndim > 1 and rate == 1, weight in from_text), []).append(weight)
    return [ParameterGroup(weights, *key) for key, weights in groups.items()]


def pad(rows: Sequence[Sequence[int]], device: torch.device) -> tuple[Tensor, Tensor]:
    """Return rows of ids as one tensor padded with 0, and a mask that is False at the padding."""
    lengths = torch.tensor([len(row) for row in rows])
    longest = int(lengths.max())
    padded = torch.tensor([[*row, *[0] * (longest - len(row))] for row in rows], dtype=torch.long)
    return padded.to(device), (torch.arange(longest) < lengths[:, None]).to(device)


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    """Return the mean over the second last axis, of the entries that `mask` keeps."""
    return (values * mask[..., None]).sum(dim=-2) / mask.sum(dim=-1, keepdim=True).clamp(min=1)
