"""GloVe's text format: a word and its numbers on each line."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from led_env import InputError


def read_glove(path: Path, vocabulary: Mapping[str, int], width: int) -> dict[int, np.ndarray]:
    """The vector of each word of `vocabulary` that the file has, by the word's id."""
    vectors = {}
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, start=1):
            word, _, rest = line.partition(" ")
            # A few of GloVe's "words" hold spaces, so the numbers are counted from the right.
            if word not in vocabulary or (number > 1 and len(rest.split()) > width):
                continue
            try:
                vectors[vocabulary[word]] = np.array(rest.split(), dtype=np.float32).reshape(width)
            except ValueError:
                raise InputError(
                    f"{path}: line {number} is not a word and {width} numbers; "
                    "for vectors of another width, use --size embedding_size=N"
                ) from None
    if not vectors:
        raise InputError(f"{path}: has no {width}-wide vector for any word of the dialogs; is it GloVe's text file?")
    return vectors
