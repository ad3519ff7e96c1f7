"""Users' text, made safe to show."""

import re

# Controls, line breaks, direction overrides and lone surrogates: they act, where the rest only shows.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
SPEAKERS = ("Locator", "Observer")


def printable(text: str) -> str:
    """`text` on one line, with each control character spelled out as its escape."""
    return _ACTIVE.sub(lambda found: ascii(found.group())[1:-1], text)


def transcript(dialog: tuple[str, ...]) -> list[str]:
    return [f"{SPEAKERS[turn % 2]}: {printable(message)}" for turn, message in enumerate(dialog)]
