"""The inputs of an oracle case, as LED-Bert's two streams."""

import numpy as np
import torch

from led_agents.networks.ledbert.layers import States
from led_agents.tokens import Tokens
from samples import ORACLE


def streams(network, name):
    case = {key: torch.tensor(value, device=network.device) for key, value in np.load(ORACLE / f"{name}.npz").items()}
    rows = [ids[mask.bool()].tolist() for ids, mask in zip(case["token_ids"], case["token_mask"], strict=True)]
    text = network.encode_dialogs([Tokens(tuple(row), (0,) * len(row)) for row in rows])
    order = torch.zeros(case["region_mask"].shape[1], dtype=torch.long, device=network.device)
    regions = network.regions(case["region_features"][None], case["region_geometry"][None], order)
    return text, States.of(regions, case["region_mask"][None].bool()), case
