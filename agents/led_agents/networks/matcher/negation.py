"""Which tokens of a round are denied, as "kitchen" is in "I am not in the kitchen".

A few frozen encoder layers hardly tell a denied word from an affirmed one, so the matcher is told.
Training decides what that does to the word's evidence.
"""

from collections.abc import Sequence

import msgspec

from led_agents.tokens import DialogTokenizer

AFFIRMED, DENIED, REFUSED = range(3)


class NegationWords(msgspec.Struct, frozen=True):
    """The token ids that start and end a denial."""

    negators: tuple[int, ...]
    contracted: tuple[int, ...]  # these negate when a "t" follows, as in "don't" and "dont"
    t: tuple[int, ...]
    clause_ends: tuple[int, ...]
    refusals: tuple[int, ...]  # a reply that starts with one of these says no to the question

    @classmethod
    def of(cls, tokenizer: DialogTokenizer) -> "NegationWords":
        def ids(words: str) -> tuple[int, ...]:
            return tuple(number for number in map(tokenizer.backend.token_to_id, words.split()) if number is not None)

        return cls(
            negators=ids("no not never nowhere without cannot neither nor"),
            contracted=ids("' \u2019 can don doesn didn isn aren wasn haven"),
            t=ids("t ##t"),
            # A new subject starts a new clause, as in "no i am by the bed". "Not far from" denies nothing.
            clause_ends=ids(". , ; : ! ? [SEP] but just only except i im it its there far sure"),
            refusals=ids("no nope not nah"),
        )

    def mark(self, ids: Sequence[int], speakers: Sequence[int]) -> list[int]:
        """For each token of a round: DENIED by the Observer, in a question that it REFUSED, or else AFFIRMED.

        `speakers` is 0 for the Locator's tokens and 1 for the Observer's, which follow them.
        """
        reply = [token for token, speaker in zip(ids, speakers, strict=True) if speaker]
        marks = [REFUSED if reply and reply[0] in self.refusals else AFFIRMED] * (len(ids) - len(reply))
        denying, before = False, None
        for token in reply:
            denying = denying and token not in self.clause_ends
            marks.append(DENIED if denying else AFFIRMED)
            denying = denying or token in self.negators or (token in self.t and before in self.contracted)
            before = token
        return marks
