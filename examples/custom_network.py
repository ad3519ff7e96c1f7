"""Networks of your own. From this folder:

led train attention --network custom_network:BagOfWords --set learning_rate=0.01 --epochs 3 --out runs/bag
led eval --locator runs/bag --network custom_network:BagOfWords
"""

from torch import nn

from led_agents.networks import Network, TextNetwork
from led_agents.networks.base import masked_mean, pad


class BagOfWords(Network):
    """Compares the mean of a dialog's word vectors with the mean of each node's regions."""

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


class PretrainedWords(TextNetwork):
    """The same comparison, but the dialog is read by the first layers of --text-model (by default MiniLM)."""

    def __init__(self, config):
        super().__init__(config)
        self.project = nn.Sequential(
            nn.Linear(config.encoder.width, 512), nn.ReLU(), nn.Linear(512, config.feature_size, bias=False)
        )
        nn.init.zeros_(self.project[-1].weight)

    def encode_dialogs(self, dialogs):
        states, mask = self.read(dialogs)
        return masked_mean(self.project(states), mask)

    def encode_house(self, house):
        return masked_mean(house.regions.features, house.regions.mask)

    def combine(self, dialogs, house):
        return 10 * dialogs @ house.T
