"""A network of your own. From this folder:

led train attention --network custom_network:BagOfWords --set learning_rate=0.01 --epochs 3 --out runs/bag
led eval --locator runs/bag
"""

from torch import nn

from led_agents.networks import Network
from led_agents.networks.base import masked_mean, pad


class BagOfWords(Network):
    """The mean of a dialog's word vectors, against the mean of each node's regions."""

    def __init__(self, config):
        super().__init__(config)
        self.words = nn.Embedding(config.vocab_size, config.feature_size)
        nn.init.zeros_(self.words.weight)

    def encode_dialogs(self, dialogs):
        ids, mask = pad([dialog.ids for dialog in dialogs], self.device)
        return masked_mean(self.words(ids), mask)

    def encode_house(self, house):
        return masked_mean(house.regions.features, house.regions.mask)

    def combine(self, dialogs, house):
        return 100 * dialogs @ house.T
