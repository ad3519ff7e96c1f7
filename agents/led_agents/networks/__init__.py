"""Networks that score (dialog, house) to a logit a node."""

from led_agents.importing import import_object
from led_agents.networks.base import Network, NetworkConfig
from led_env import InputError

__all__ = ["NETWORKS", "Network", "NetworkConfig", "network_class", "network_name"]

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
    """One of `NETWORKS`, or a user's own as `module:Class`."""
    found = import_object(NETWORKS.get(name, name))
    if not (isinstance(found, type) and issubclass(found, Network)):
        raise InputError(f"{name} is not a subclass of led_agents.networks.Network")
    return found


def network_name(network: Network) -> str:
    path = f"{type(network).__module__}:{type(network).__qualname__}"
    return next((name for name, known in NETWORKS.items() if known == path), path)
