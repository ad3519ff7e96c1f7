"""Cutting a message into clauses, each with one request at most, in a plain spelling."""

import re
from typing import NamedTuple

_LONGEST = 300  # characters of a clause that are read
_SPELLINGS = {
    "u": "you", "ya": "you", "r": "are", "ur": "your", "youre": "you are", "whats": "what is", "wheres": "where are",
    "theres": "there is", "colour": "color", "colours": "colors", "pls": "please", "plz": "please", "wat": "what",
    "ther": "there", "youll": "you", "wont": "will not",
    "cannot": "cant", "inbetween": "between", "infront": "in front", "storey": "story",
}  # fmt: skip
_FILLER = re.compile(
    r"(?:(?:ok|okay|k|so|now|and|but|then|also|well|oh|ah|hm+|um+|yes|yeah|yea|yep"
    r"|alright|all right|great|good|cool|nice"
    r"|perfect|awesome|please|just|maybe|hi|hello|hey|sorry|if so|if not|lol|wow|no problem)\b[ ,]*)+(?=\w)"
)
_STARTS = (
    r"(?:what|where|which|how|anything|is there|are there|is it|is that|is the|i see|i can"
    r"|are you|do you|does|can you|could you|tell|describe"
    r"|go|walk|move|stand|stay|leave|come|dont|do not|please|let me know)\b"
)
_BREAK = re.compile(
    rf"(?:,| and| then| but| so|, or) (?={_STARTS})"
    r"|(?<!me)(?<!know)(?<!from)(?<!describe)(?<!see)(?<!of)(?<!about)(?<!to)(?<!stay)(?<!exactly)(?<!right)"
    r" (?=where (?:are|exactly|in the)|what (?:do|can|are) you)"
    r"|(?<!what)(?<!where)(?<!how)(?<!else)(?<!why) (?=(?:can|could) you (?:go|walk|move|stand|come|leave)\b)"
)
# "Do not, whatever happens, leave" must stay in one piece.
_ASIDE = re.compile(r"\b(dont|do not|never), (?:[\w ]+, )?")


class Clause(NamedTuple):
    text: str
    asked: bool  # its sentence ends with a question mark
    joined: bool = False  # "and" joins it to a clause that begins with "don't"


def clauses(message: str) -> list[Clause]:
    found: list[Clause] = []
    plain = message.lower().replace("'", "").replace("\u2019", "").replace("/", " or ")
    for sentence, ending in re.findall(r"([^.?!;\n]+)([.?!;\n]*)", plain):
        words = re.findall(r"\w+|,", sentence[-4 * _LONGEST :])
        spelled = " ".join(_SPELLINGS.get(word, word) for word in words).replace(" ,", ",")
        parts = _BREAK.split(_ASIDE.sub(r"\1 ", spelled.replace("any where", "anywhere")))
        for number, part in enumerate(parts, start=1):
            filler = _FILLER.match(part)
            if text := part[filler.end() if filler else 0 :].strip(" ,")[:_LONGEST]:
                joined = (
                    f" and {part}" in spelled and bool(found) and found[-1].text.startswith(("dont", "do not", "never"))
                )
                found.append(Clause(text, "?" in ending and number == len(parts), joined))
    return found
