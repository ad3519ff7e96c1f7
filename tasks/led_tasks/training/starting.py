"""The untrained or pretrained checkpoint that a run starts from."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import msgspec
import torch

from led_agents.checkpoint import Checkpoint
from led_agents.checkpoint_names import find_checkpoint
from led_agents.features import FeatureKind, FeatureSource, FeatureStore
from led_agents.features.captions import CaptionFeatures, caption_kind
from led_agents.features.regions import BOTTOM_UP
from led_agents.inputs import HouseInputs
from led_agents.locators.learned import own_network
from led_agents.networks import Network, network_class
from led_agents.networks.base import Start
from led_agents.pretrained import MINILM, fingerprint
from led_agents.tokens import DialogTokenizer, Tokens
from led_env import InputError, Split, load_split
from led_env.data.sources import Data
from led_tasks.console import note
from led_tasks.training.arguments import check_against_network, refuse_arguments
from led_tasks.training.corpus import Corpus
from led_tasks.training.job import Job
from led_tasks.training.objectives.captions import Shards
from led_tasks.training.recipes import Recipe
from led_tasks.training.settings import Settings, changed

PUBLISHED_REGIONS = FeatureKind("regions", BOTTOM_UP, 2048, num_classes=1601)
_NETWORK_OPTIONS = ("preset", "text_model", "glove")
_SAMPLE_HOUSES, _SAMPLE_DIALOGS = 24, 200


@dataclass(frozen=True)
class RunContext:
    """A job's data, each part opened when it is first needed. It is the `BuildContext` of the job's network."""

    job: Job
    recipe: Recipe
    settings: Settings
    device: torch.device

    @property
    def data(self) -> Data:
        """The job's data, or else the recipe's. A `Split` brings its own houses."""
        return self.recipe.data if self.job.data is None and not isinstance(self.job.split, Split) else self.job.data

    @cached_property
    def corpus(self) -> Corpus:
        split = "train" if self.job.split is None else self.job.split
        return Corpus(load_split(self.data, split, self.job.houses), self.settings.held_out)

    @cached_property
    def shards(self) -> Shards:
        if self.job.shards is None:
            raise InputError("this recipe trains on Conceptual Captions; name their folder with --shards")
        return Shards(self.job.shards)

    @cached_property
    def store(self) -> FeatureStore | None:
        return FeatureStore(self.job.features) if self.job.features else None

    def feature_kind(self, caption_model: str = MINILM) -> FeatureKind:
        if self.recipe.objective == "captions":
            return self.shards.kind
        if self.store:
            return self.store.kind
        if self.recipe.objective == "nothing":
            return PUBLISHED_REGIONS
        return caption_kind(self.job.caption_model or caption_model)

    def features(self, kind: FeatureKind | None) -> FeatureSource | None:
        return None if kind is None else self.store or CaptionFeatures(kind, self.device)

    def word_tokenizer(self) -> DialogTokenizer:
        return DialogTokenizer.of_words(message for episode in self.corpus.training for message in episode.dialog)

    def sample(self, start: Start) -> tuple[list[HouseInputs], list[Tokens]]:
        episodes, features = self.corpus.training, self.features(start.features)
        house_ids = sorted({episode.house_id for episode in episodes})[:_SAMPLE_HOUSES]
        houses = [HouseInputs(self.corpus.split.houses.by_id(name), start.tokenizer, features) for name in house_ids]
        dialogs = [episode.dialog for episode in episodes[:: 1 + len(episodes) // _SAMPLE_DIALOGS]]
        return houses, start.tokenizer.encode(dialogs, start.network.config)

    def sized(self, config: Any, **found: Any) -> Any:
        own = {} if self.job.network or self.job.init else self.recipe.sizes
        return changed(config, msgspec.to_builtins(found | own) | self.job.sizes, "--size")

    def note(self, message: str) -> None:
        note(message)


def starting_checkpoint(context: RunContext) -> tuple[Checkpoint, str]:
    """The checkpoint to train, and a fingerprint of the pretrained weights in it."""
    job = context.job
    checkpoint, source = _continued(context) if job.init else _built(context)
    check_against_network(job, checkpoint.network)
    if checkpoint.features is None:
        reason = f"on a {type(checkpoint.network).__name__} that reads no features"
        refuse_arguments(job.given("features", "caption_model"), reason)
    if context.settings.chunk_nodes:
        checkpoint.network.set_chunk_nodes(context.settings.chunk_nodes)
    checkpoint.decoding = context.recipe.decoding
    return checkpoint, source


def _built(context: RunContext) -> tuple[Checkpoint, str]:
    job, recipe = context.job, context.recipe
    kind = own_network(job.network) if job.network else network_class(recipe.network)
    declared = kind.Options.__struct_fields__
    given = job.given(*_NETWORK_OPTIONS)
    hint = ", which is not a TextNetwork" if job.network and job.text_model else ""
    refuse_arguments([name for name in given if name not in declared], f"on a {kind.__name__}{hint}")
    start = kind.build(_options(kind, recipe, given), context)
    return Checkpoint(start.network, start.tokenizer, start.features), start.source


def _continued(context: RunContext) -> tuple[Checkpoint, str]:
    """The checkpoint `--init`, adapted to this run's features and objective."""
    job, recipe = context.job, context.recipe
    assert job.init
    trains_teacher = context.settings.distil and not job.teacher
    unused = [name for name in job.given(*_NETWORK_OPTIONS) if not (name == "text_model" and trains_teacher)]
    refuse_arguments(unused, "with --init, whose checkpoint has its own")
    named = own_network(job.network) if job.network else None
    old = Checkpoint.load(find_checkpoint(job.init), named)
    if named and type(old.network) is not named:
        refuse_arguments(["network"], f"with --init {job.init}, which is a {type(old.network).__name__}")
    if recipe.objective != "dialogs" and not isinstance(old.network, network_class(recipe.network)):
        raise InputError(f"{job.init} is not a {recipe.network} network, which {job.recipe} trains; start from one")
    features, sizes, new_features = old.features, {}, False
    if old.features:
        features = context.feature_kind(old.features.model if old.features.kind == "captions" else MINILM)
        sizes = old.network.sizes_for(features, _options(type(old.network), recipe, {}))
        if new_features := not features.fits(old.features):
            note(f"{job.init} was trained on {old.features}; starting a new input projection for {features}")
    network, untrained = old.network.adapted(context.sized(old.network.config, **sizes), new_features)
    if untrained:
        note(f"these start untrained: {', '.join(dict.fromkeys(name.rpartition('.')[0] for name in untrained))}")
    return replace(old, network=network, features=features, temperature=1.0), fingerprint(old.network)


def _options(kind: type[Network], recipe: Recipe, given: dict[str, Any]) -> Any:
    declared = kind.Options.__struct_fields__
    return kind.Options(**{name: value for name, value in (recipe.options | given).items() if name in declared})
