import pytest

from led_agents.networks.matcher.negation import DENIED, REFUSED, NegationWords
from led_agents.tokens import DialogTokenizer


@pytest.mark.parametrize(
    ("question", "reply", "denied", "refused"),
    [
        ("", "I am not in the kitchen", "in the kitchen", ""),
        ("", "I don't see a piano, just a rug", "see a piano", ""),
        ("", "a room without chairs but with a desk", "chairs", ""),
        ("", "not far from the bed", "", ""),
        ("", "a t shirt on the bed", "", ""),
        ("a piano", "no I am by the bed", "", "a piano"),
        ("not the kitchen", "yes", "", ""),
        ("a piano", "", "", ""),
    ],
)
def test_which_words_are_denied(question, reply, denied, refused):
    tokenizer = DialogTokenizer.of_words([question, reply], min_count=1)
    asked, replied = tokenizer.words([question, reply])
    marks = NegationWords.of(tokenizer).mark(asked + replied, [0] * len(asked) + [1] * len(replied))
    for mark, words in ((DENIED, denied), (REFUSED, refused)):
        marked = [token for token, found in zip(asked + replied, marks, strict=True) if found == mark]
        assert tokenizer.backend.decode(marked) == words
