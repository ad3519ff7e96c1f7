"""Text as numbers, by hashing, so that no vocabulary is needed."""

import zlib
from functools import lru_cache

import numpy as np

BAG_SIZE = 128


def word_hash(word: str) -> int:
    return zlib.crc32(word.encode(errors="replace"))


@lru_cache(maxsize=1 << 14)
def bag_of_words(message: str) -> np.ndarray:
    """How many of the message's words fall into each of `BAG_SIZE` buckets."""
    buckets = [word_hash(word.strip(".,!?")) % BAG_SIZE for word in message.lower().split()]
    return np.bincount(np.array(buckets, dtype=np.int64), minlength=BAG_SIZE)
