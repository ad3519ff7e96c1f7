"""Models from the Hugging Face hub, or from a folder."""

import hashlib
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from led_env import InputError

if TYPE_CHECKING:
    from torch import nn

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
BERT = "google-bert/bert-base-uncased"


def load_pretrained(auto_class: str, name: str, **keywords: Any) -> Any:
    """`transformers.<auto_class>.from_pretrained(name)`. Code that comes with a model is never run."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    # At the top level, Transformers 5.17 asks for torchvision, though it has processors that use Pillow.
    home = (
        import_module("transformers.models.auto.image_processing_auto")
        if auto_class == "AutoImageProcessor"
        else transformers
    )
    try:
        return getattr(home, auto_class).from_pretrained(name, **keywords | {"trust_remote_code": False})
    except (OSError, ValueError) as error:
        raise InputError(
            f"cannot load {name!r}: {first_line(error)} Check the name and the network, or give a folder"
        ) from None


def hub_file(repository: str, name: str) -> Path:
    """A file of a model on the Hub. It is fetched only once, and Transformers is not imported."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(repository, name)
        return Path(cached if isinstance(cached, str) else hf_hub_download(repository, name))
    except (OSError, ValueError) as error:
        raise InputError(f"cannot fetch {name} of {repository}: {first_line(error)} Check the network") from None


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


def fingerprint(model: "nn.Module") -> str:
    """Tells models of one name apart, by their weights."""
    digest = hashlib.sha256()
    for name, weight in sorted(model.named_parameters()):
        if not name.startswith("pooler."):  # unused, and random where the file has none
            digest.update(weight.detach().float().cpu().contiguous().numpy().data)
    return digest.hexdigest()[:16]
