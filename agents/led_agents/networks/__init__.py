"""Networks, which give one logit per node for a dialog in a house."""

from pkgutil import resolve_name

from led_agents.networks.base import Network, NetworkConfig
from led_agents.networks.text_network import TextNetwork, TextNetworkConfig

__all__ = ["NETWORKS", "Network", "NetworkConfig", "TextNetwork", "TextNetworkConfig", "network_class", "network_name"]

# Checkpoints store these names, so the classes are free to move.
NETWORKS = {
    "led-bert": "led_agents.networks.ledbert.model:LedBert",
    "matcher": "led_agents.networks.matcher.model:Matcher",
    "late-fusion": "led_agents.networks.baselines.graph:LateFusion",
    "attention": "led_agents.networks.baselines.graph:DialogAttention",
    "history-attention": "led_agents.networks.baselines.graph:HistoryAttention",
    "gcn": "led_agents.networks.baselines.graph:GraphConvolution",
    "lingunet": "led_agents.networks.baselines.lingunet:LingUNet",
}


def network_class(name: str) -> type[Network]:
    """The class of one of `NETWORKS`."""
    return resolve_name(NETWORKS[name])


def network_name(network: Network) -> str:
    """The name in `NETWORKS`, or for a user's own network, `module:Class`."""
    path = f"{type(network).__module__}:{type(network).__qualname__}"
    return next((name for name, known in NETWORKS.items() if known == path), path)
