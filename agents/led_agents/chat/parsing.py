"""From a model's reply to an action."""

import re

_THINKING = re.compile(r"\A.*</think(?:ing)?>|<think(?:ing)?>.*\Z", re.DOTALL | re.IGNORECASE)
_NOUN = r"(?:(?:the|place|node|room|exit|location|number|no\.)\s*)*"
_BEFORE_NUMBER = rf"""(?:[\s*_`"'<\[(#{{$]|\\boxed|\\\()*{_NOUN}[\s*_`#:]*"""
_NUMBER = re.compile(rf"{_BEFORE_NUMBER}([0-9]{{1,6}})(?![^\W_]|\.\d)", re.IGNORECASE)
_SECOND_NUMBER = re.compile(
    rf"[ *_`(,]*(?:or|and|to|[,/&-])(?: *(?:maybe|perhaps|possibly))? *{_NOUN}#?\d+\b", re.IGNORECASE
)


def parse_reply(reply: str, number_word: str, text_word: str | None) -> int | str | None:
    """The number after `number_word:`, or the rest of the line after `text_word:`.

    Thinking between `<think>` tags is skipped. None means that the reply gives no action, or more than one.
    """
    answer = _THINKING.sub("", reply)
    colon = r"""[*_`"' ]*[:=\uff1a]"""
    pattern = rf"(?<![^\W_]){number_word}{colon}"
    if text_word:
        # Prose such as "I would say: ..." is not an action, unless it starts the line.
        pattern += rf"|(?:^[\W_]*{text_word}|\b(?-i:{text_word})){colon}[\s*]*(?P<text>\S.*)"
    actions: set[int | str] = set()
    for found in re.finditer(pattern, answer, re.IGNORECASE | re.MULTILINE):
        if text := found.groupdict().get("text"):
            if not text.startswith("<your "):  # the rule, repeated
                actions.add(text.strip().strip("*`").strip())
        elif number := _NUMBER.match(answer, found.end()):
            if _SECOND_NUMBER.match(answer, number.end()):
                return None
            actions.add(int(number[1]))
    actions.discard("")
    return actions.pop() if len(actions) == 1 else None
