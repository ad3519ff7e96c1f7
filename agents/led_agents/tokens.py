"""From dialogs to token ids."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers

from led_agents.pretrained import load_pretrained
from led_env import Dialog, InputError

SPECIAL = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")
# These match no caption, so networks that match words leave them out once the context is read.
_FUNCTION_WORDS = """. , ? ! ' - ( ) a an the i am m im is are s it you there and of to that this be can do
me my what see in with has have ok okay hi hello t so [CLS] [SEP]"""


class Tokens(NamedTuple):
    """A dialog as `[CLS] message [SEP] message [SEP] ...`.

    `turns` gives each token's message; the Locator's are even. `cut` says that the start was dropped.
    """

    ids: tuple[int, ...]
    turns: tuple[int, ...]
    cut: bool = False

    def messages(self) -> dict[int, list[int]]:
        """Each message's ids by turn, with its [SEP] and no [CLS]."""
        found: dict[int, list[int]] = {}
        for token, turn in zip(self.ids[1:], self.turns[1:], strict=True):
            found.setdefault(turn, []).append(token)
        return found


class Limits(Protocol):
    @property
    def max_tokens(self) -> int: ...

    @property
    def vocab_size(self) -> int: ...


class DialogTokenizer:
    """`source` is a tokenizer, or the name of one on the hub, which is loaded on first use."""

    def __init__(self, source: Tokenizer | str) -> None:
        self.source = source

    @classmethod
    def of_words(cls, texts: Iterable[str], min_count: int = 2) -> DialogTokenizer:
        """A lower-case vocabulary of whole words; any other word becomes [UNK]."""
        tokenizer = Tokenizer(models.WordLevel(unk_token="[UNK]"))
        tokenizer.normalizer = normalizers.BertNormalizer()
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        trainer = trainers.WordLevelTrainer(min_frequency=min_count, special_tokens=list(SPECIAL), show_progress=False)
        tokenizer.train_from_iterator(map(well_formed, texts), trainer)
        return cls(tokenizer)

    @cached_property
    def backend(self) -> Tokenizer:
        source = self.source
        tokenizer = load_pretrained("AutoTokenizer", source).backend_tokenizer if isinstance(source, str) else source
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # "[SEP]" in a message is only text
        return tokenizer

    def __len__(self) -> int:
        return self.backend.get_vocab_size()

    def id(self, token: str) -> int:
        number = self.backend.token_to_id(token)
        if number is None:
            raise InputError(f"the tokenizer has no {token}; use a BERT tokenizer")
        return number

    def function_word_ids(self) -> tuple[int, ...]:
        ids = map(self.backend.token_to_id, _FUNCTION_WORDS.split())
        return tuple(sorted(number for number in ids if number is not None))

    def words(self, texts: Iterable[str]) -> list[list[int]]:
        """The ids of each text, with nothing added."""
        encodings = self.backend.encode_batch_fast(list(map(well_formed, texts)), add_special_tokens=False)
        return [encoding.ids for encoding in encodings]

    def encode(self, dialogs: Sequence[Dialog], limits: Limits) -> list[Tokens]:
        """A dialog past the limit keeps its end, which is where the Observer's last position is."""
        if len(self) > limits.vocab_size:
            raise InputError(
                f"the tokenizer has {len(self)} tokens and the network {limits.vocab_size}; they must match"
            )
        start, stop, room = self.id("[CLS]"), self.id("[SEP]"), limits.max_tokens - 1
        distinct = list(dict.fromkeys(message for dialog in dialogs for message in dialog))
        words = dict(zip(distinct, self.words(distinct), strict=True))
        encoded = []
        for dialog in dialogs:
            ids: list[int] = []
            turns: list[int] = []
            for turn, message in enumerate(dialog or ("",)):
                ids += [*words.get(message, ()), stop]
                turns += [turn] * (len(ids) - len(turns))
            kept = turns[-room:]
            encoded.append(Tokens((start, *ids[-room:]), (kept[0], *kept), len(ids) > room))
        return encoded


def well_formed(text: str) -> str:
    """JSON admits half of a surrogate pair, as a message cut in mid-emoji has; tokenizers do not."""
    return text.encode(errors="ignore").decode()
