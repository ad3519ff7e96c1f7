"""Your own PyTorch model and training loop: python training_loop.py [DATA]"""

import sys

import torch
import torch.nn.functional as F
from torch.utils.data import DataLoader

from led_agents.batching import DialogDataset, HouseBatchSampler, collate
from led_agents.inputs import HouseInputs, open_features
from led_agents.networks.base import masked_mean, pad
from led_agents.tokens import DialogTokenizer
from led_env import load_split
from led_tasks.evaluation.metrics import summarize
from led_tasks.evaluation.playing import evaluate

data = sys.argv[1] if len(sys.argv) > 1 else None
train = load_split(data, "train")
tokenizer = DialogTokenizer.of_words(message for episode in train for message in episode.dialog)
features = open_features(caption_model="hashed-words")  # needs no download; the default is MiniLM
words = torch.nn.Embedding.from_pretrained(torch.zeros(len(tokenizer), features.kind.width), freeze=False)


def logits(tokens, house):
    ids, mask = pad([dialog.ids for dialog in tokens], "cpu")
    regions = HouseInputs(house, features=features).regions  # made once per house
    return 100 * masked_mean(words(ids), mask) @ masked_mean(regions.features, regions.mask).T


class MyLocator:
    @torch.no_grad()
    def scores(self, dialog, house):
        return logits(tokenizer.encode([dialog]), house)[0]


dataset = DialogDataset(train, tokenizer)
loader = DataLoader(dataset, batch_sampler=HouseBatchSampler(dataset, batch_size=8), collate_fn=collate)
optimizer = torch.optim.Adam(words.parameters(), lr=0.02)
for epoch in range(4):
    for batch in loader:
        optimizer.zero_grad()
        F.cross_entropy(logits(batch.tokens, train.houses[batch.house_id]), batch.answers).backward()
        optimizer.step()
    print(f"epoch {epoch + 1}: {summarize(evaluate(MyLocator(), load_split(data, 'valSeen')).results)['le']:.2f} m")
