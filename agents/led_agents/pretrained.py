"""Models from the Hugging Face hub, or from a folder."""

import hashlib
from importlib import import_module
from typing import TYPE_CHECKING, Any

from led_env import InputError

if TYPE_CHECKING:
    from torch import nn

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
BERT = "google-bert/bert-base-uncased"


def load_pretrained(auto_class: str, name: str, **keywords: Any) -> Any:
    """`transformers.<auto_class>.from_pretrained(name)`."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    # At the top level, Transformers 5.17 asks for torchvision, though it has processors that use Pillow.
    home = import_module("transformers.models.auto.image_processing_auto") if "Image" in auto_class else transformers
    try:
        return getattr(home, auto_class).from_pretrained(name, **keywords)
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"cannot load {name!r}: {cause} Check the name and the network, or give a folder") from None


def fingerprint(model: "nn.Module") -> str:
    """Tells models of one name apart, by their weights."""
    digest = hashlib.sha256()
    for name, weight in sorted(model.named_parameters()):
        if not name.startswith("pooler."):  # unused, and random where the file has none
            digest.update(weight.detach().float().cpu().contiguous().numpy().data)
    return digest.hexdigest()[:16]
