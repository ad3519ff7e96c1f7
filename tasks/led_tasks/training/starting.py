"""The untrained, or pre-trained, checkpoint that a run starts from."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import msgspec
import torch

from led_agents.checkpoint import Checkpoint
from led_agents.devices import pick_device
from led_agents.features import FeatureKind, FeatureSource, FeatureStore
from led_agents.features.captions import HASHED, CaptionFeatures, caption_kind
from led_agents.features.glove import read_glove
from led_agents.features.regions import BOTTOM_UP
from led_agents.inputs import HouseInputs
from led_agents.networks import Network, NetworkConfig, network_class
from led_agents.networks.baselines.graph import DialogLstm
from led_agents.networks.ledbert.config import PRESETS
from led_agents.networks.ledbert.model import LedBert
from led_agents.networks.ledbert.state_dict_adapter import bert_stream, start_from_bert
from led_agents.networks.matcher.model import Matcher, MatcherConfig
from led_agents.pretrained import BERT, MINILM, load_pretrained
from led_agents.tokens import DialogTokenizer, Tokens
from led_env import InputError, load_split
from led_env.errors import choose
from led_tasks.console import note
from led_tasks.training.aligning import align_ledbert, align_matcher
from led_tasks.training.corpus import Corpus
from led_tasks.training.job import Job
from led_tasks.training.objectives.captions import Shards
from led_tasks.training.settings import Settings, changed

RESNET = "microsoft/resnet-18"
_SAMPLE_HOUSES, _SAMPLE_DIALOGS = 24, 200


@dataclass
class Materials:
    """A job's data and features, each opened when something first needs it."""

    job: Job
    settings: Settings
    caption_model: str = MINILM

    @cached_property
    def corpus(self) -> Corpus:
        return Corpus(load_split(self.job.data, self.job.split, self.job.houses), self.settings.held_out)

    @cached_property
    def features(self) -> FeatureSource:
        if self.job.features:
            return FeatureStore(self.job.features)
        return CaptionFeatures(caption_kind(self.job.caption_model or self.caption_model), pick_device(self.job.device))

    @cached_property
    def shards(self) -> Shards:
        if self.job.shards is None:
            raise InputError("this recipe trains on Conceptual Captions; name their folder with --shards")
        return Shards(self.job.shards)

    def inputs(self, checkpoint: Checkpoint) -> Callable[[str], HouseInputs]:
        features = self.features if checkpoint.features else None
        return self.corpus.inputs(checkpoint.tokenizer, features, checkpoint.network.device)

    def word_tokenizer(self) -> DialogTokenizer:
        return DialogTokenizer.of_words(message for episode in self.corpus.training for message in episode.dialog)

    def sample(self, checkpoint: Checkpoint) -> tuple[list[HouseInputs], list[Tokens]]:
        """Some of the training houses and dialogs."""
        episodes = self.corpus.training
        inputs = self.inputs(checkpoint)
        houses = [inputs(house_id) for house_id in sorted({episode.house_id for episode in episodes})[:_SAMPLE_HOUSES]]
        dialogs = [episode.dialog for episode in episodes[:: 1 + len(episodes) // _SAMPLE_DIALOGS]]
        return houses, checkpoint.tokenizer.encode(dialogs, checkpoint.network.config)

    def sized(self, config: Any, **found: Any) -> Any:
        """A config with what the data decides, and then what the user set."""
        return changed(config, msgspec.to_builtins(found) | self.job.sizes, "--size")


Start = Callable[[Materials], Checkpoint]


def _pretrained_text(name: str, with_word_head: bool = False) -> tuple[Any, DialogTokenizer, dict[str, Any]]:
    """A BERT, its tokenizer, and the sizes that it decides."""
    bert = load_pretrained("AutoModelForMaskedLM" if with_word_head else "AutoModel", name, dtype="float32")
    tokenizer = DialogTokenizer(DialogTokenizer(name).backend)
    return (bert, tokenizer, {"vocab_size": bert.config.vocab_size, "max_tokens": bert.config.max_position_embeddings})


def ledbert(default_preset: str, kind_of: Callable[[Materials], FeatureKind], heads: bool = False) -> Start:
    def start(materials: Materials) -> Checkpoint:
        job, preset = materials.job, materials.job.preset or default_preset
        config, bert = choose("preset", preset, PRESETS), None
        if preset == "tiny":
            materials.caption_model = HASHED.model
            tokenizer = materials.word_tokenizer()
            sizes: dict[str, Any] = {"vocab_size": len(tokenizer)}
        else:
            name = job.text_model or (MINILM if config.encoder else BERT)
            bert, tokenizer, sizes = _pretrained_text(name, heads and not config.encoder)
            if config.encoder:
                sizes["encoder"] = bert_stream(bert, name)
            else:
                layers = bert.config.num_hidden_layers
                blocks = min(materials.sized(config).blocks, layers)
                sizes |= {"text": bert_stream(bert, name), "blocks": blocks, "text_layers": layers - blocks}
        if preset != "base":
            sizes["skip_ids"] = tokenizer.function_word_ids()
        kind = kind_of(materials)
        sizes |= {"feature_size": kind.width, "num_classes": kind.num_classes, "pretraining_heads": heads}
        network = LedBert(materials.sized(config, **sizes))
        checkpoint = Checkpoint(network, tokenizer, kind)
        if bert is not None:
            start_from_bert(network, bert, name)
        if preset != "base" and kind.kind == "captions" and _alignable(network):
            align_ledbert(network, tokenizer, *materials.sample(checkpoint))
        return checkpoint

    return start


def _alignable(network: LedBert) -> bool:
    config = network.config
    return (
        bool(config.context_metres)
        and config.text.width == config.vision.width == config.co_width
        and config.feature_size == (config.encoder or config.text).width
    )


def node_features(materials: Materials) -> FeatureKind:
    return materials.features.kind


def shard_features(materials: Materials) -> FeatureKind:
    return materials.shards.kind


def published_features(materials: Materials) -> FeatureKind:
    return (
        materials.features.kind if materials.job.features else FeatureKind("regions", BOTTOM_UP, 2048, num_classes=1601)
    )


def matcher(**recipe_sizes: Any) -> Start:
    def start(materials: Materials) -> Checkpoint:
        job = materials.job
        if job.features:
            raise InputError(f"{job.recipe} matches the captions' words; for image features, train led-bert-compact")
        name = materials.caption_model = job.text_model or MINILM
        bert, tokenizer, sizes = _pretrained_text(name)
        sizes |= {"encoder": bert_stream(bert, name), "skip_ids": tokenizer.function_word_ids()}
        network = Matcher(materials.sized(MatcherConfig(vocab_size=0, **recipe_sizes), **sizes))
        start_from_bert(network, bert, name)
        checkpoint = Checkpoint(
            network, tokenizer, materials.features.kind if "captions" in network.config.members else None
        )
        align_matcher(network, *materials.sample(checkpoint))
        return checkpoint

    return start


def from_words(name: str) -> Start:
    """A baseline, or a user's own network, with a vocabulary of the training dialogs' words."""

    def start(materials: Materials) -> Checkpoint:
        kind, tokenizer = network_class(name), materials.word_tokenizer()
        features = materials.features.kind if kind.needs_regions else None
        config: NetworkConfig = kind.Config(vocab_size=len(tokenizer), feature_size=features.width if features else 0)
        network = kind(materials.sized(config))
        if materials.job.glove:
            _load_glove(network, tokenizer, materials.job)
        if name == "lingunet":
            resnet = network.get_submodule("resnet")
            weights = load_pretrained("AutoModel", RESNET).state_dict()
            resnet.load_state_dict({key: weights[key] for key in resnet.state_dict()})
        return Checkpoint(network, tokenizer, features)

    return start


@torch.no_grad()
def _load_glove(network: Network, tokenizer: DialogTokenizer, job: Job) -> None:
    embeddings = [module.words for module in network.modules() if isinstance(module, DialogLstm)]
    if not embeddings or job.glove is None:
        raise InputError("--glove is for the LSTM baselines")
    vectors = read_glove(job.glove, tokenizer.backend.get_vocab(), embeddings[0].embedding_dim)
    for embedding in embeddings:
        for number, vector in vectors.items():
            embedding.weight[number] = torch.tensor(vector)
    note(f"GloVe has {len(vectors)} of the {len(tokenizer)} words")


def continued(materials: Materials, kind_of: Callable[[Materials], FeatureKind], heads: bool) -> Checkpoint:
    """The checkpoint `--init`, refitted to this run's features and objective."""
    assert materials.job.init
    old = Checkpoint.load(materials.job.init)
    config, kind = old.network.config, old.features
    fresh: tuple[str, ...] = ()
    found: dict[str, Any] = {}
    if old.features:
        if old.features.kind == "captions":
            materials.caption_model = old.features.model
        kind = kind_of(materials)
        if not kind.fits(old.features):
            found["feature_size"], fresh = kind.width, old.network.feature_layers
            note(f"{materials.job.init} was trained on {old.features}; starting a new input projection for {kind}")
    if isinstance(old.network, LedBert) and kind:
        found |= {"pretraining_heads": heads, "num_classes": kind.num_classes}
    elif heads:
        raise InputError(f"{materials.job.init} is not a LED-Bert, which this recipe trains")
    network = type(old.network)(materials.sized(config, **found))
    shapes = {name: weight.shape for name, weight in network.state_dict().items()}
    kept = {
        name: weight
        for name, weight in old.network.state_dict().items()
        if shapes.get(name) == weight.shape and not name.startswith(fresh)
    }
    if new := network.load_state_dict(kept, strict=False).missing_keys:
        note(f"these start untrained: {', '.join(dict.fromkeys(name.rpartition('.')[0] for name in new))}")
    return replace(old, network=network, features=kind, temperature=1.0)
