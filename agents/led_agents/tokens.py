"""From dialogs to token ids."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers

from led_agents.pretrained import load_pretrained
from led_env import Dialog, InputError

MAX_TOKENS = 512
SPECIAL = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")
# These match no caption, so networks that match words leave them out once the context is read.
_FUNCTION_WORDS = """. , ? ! ' - ( ) a an the i am m im is are s it you there and of to that this be can do
me my what see in with has have ok okay hi hello t so [CLS] [SEP]"""


class Tokens(NamedTuple):
    """A dialog as `[CLS] message [SEP] message [SEP] ...`.

    Attributes:
        ids: The token ids.
        turns: For each token, the number of its message. The Locator's messages have even numbers.
        cut: Whether the start of the dialog was dropped, to fit the network's `max_tokens`.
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
    """Turns dialogs into `Tokens`.

    Args:
        source: A `tokenizers.Tokenizer`, or the name of a BERT's on the Hub, which is loaded on first use.
    """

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

    @cached_property
    def fingerprint(self) -> str:
        """Tells vocabularies apart."""
        tokens = map(self.backend.id_to_token, range(len(self)))
        return hashlib.sha256(ascii(list(tokens)).encode()).hexdigest()[:16]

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

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where each token of `words([text])` starts and ends in `text`."""
        # NUL is dropped by BERT's normalizer, as `well_formed` drops these, but it keeps the offsets.
        return self.backend.encode(re.sub("[\ud800-\udfff]", "\0", text), add_special_tokens=False).offsets

    def encode(self, dialogs: Sequence[Dialog], limits: Limits | None = None) -> list[Tokens]:
        """Encode dialogs for a network whose config is `limits`, or without it, to at most 512 tokens.

        A longer dialog keeps its end, which tells where the Observer stopped.
        """
        if any(isinstance(dialog, str) for dialog in dialogs):
            raise InputError("encode takes a list of dialogs, and each dialog is a tuple of messages, not a string")
        if limits and len(self) > limits.vocab_size:
            raise InputError(
                f"the tokenizer has {len(self)} tokens and the network {limits.vocab_size}; they must match"
            )
        start, stop, room = self.id("[CLS]"), self.id("[SEP]"), (limits.max_tokens if limits else MAX_TOKENS) - 1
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
