"""Loading DETR without timm, which would bring in torchvision.

The published files hold a timm ResNet. Transformers has the same network under other names.
"""

from typing import Any

from led_agents.pretrained import load_pretrained
from led_env import InputError

_DEPTHS = {"resnet50": [3, 4, 6, 3], "resnet101": [3, 4, 23, 3]}


def _names(depths: list[int]) -> dict[str, str]:
    names = {
        r"model\.conv1\.": "model.embedder.embedder.convolution.",
        r"model\.bn1\.": "model.embedder.embedder.normalization.",
    }
    for stage, depth in enumerate(depths):
        for block in range(depth):
            theirs, ours = rf"layer{stage + 1}\.{block}\.", f"encoder.stages.{stage}.layers.{block}."
            for number, (short, long) in enumerate((("conv", "convolution"), ("bn", "normalization"))):
                names[rf"{theirs}downsample\.{number}\."] = f"{ours}shortcut.{long}."
                names |= {rf"{theirs}{short}{layer + 1}\.": f"{ours}layer.{layer}.{long}." for layer in range(3)}
    return names


def load_detr(name: str) -> Any:
    from transformers import ResNetConfig

    config, names = load_pretrained("AutoConfig", name), None
    depths = _DEPTHS.get(getattr(config.backbone_config, "backbone", None) or "")
    if depths and not config.dilation:
        config.backbone_config = ResNetConfig(depths=depths, out_indices=[1, 2, 3, 4])
        names = _names(depths)
    model, report = load_pretrained(
        "AutoModelForObjectDetection", name, config=config, key_mapping=names, dtype="float32", output_loading_info=True
    )
    if report["missing_keys"]:
        raise InputError(f"{name} has no weights for {min(report['missing_keys'])}; use facebook/detr-resnet-50")
    return model
