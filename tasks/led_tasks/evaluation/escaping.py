"""Users' text, kept as text in each output format."""

import re
import unicodedata

from led_env.text import printable

_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[*`"},  # after a row's \\, [ and * would be its options
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "\u00b1": r"$\pm$",
}
# What pdfLaTeX can set with no package: these characters, and ASCII letters with one of these accents.
_LATEX_CHARACTERS = "\u00df\u00e6\u00c6\u00f8\u00d8\u0153\u0152\u0142\u0141\u2013\u2014\u2018\u2019\u201c\u201d"
_LATEX_ACCENTED = re.compile("[A-Za-z][\u0300-\u0304\u0306-\u0308\u030a-\u030c\u0327]")


def markdown(text: str) -> str:
    inline = re.sub(r"[\\|*_`<>\[\]&~$#]", r"\\\g<0>", printable(text))
    return re.sub(r"^( *\d*)([-+.)])(?= |--)", r"\1\\\2", inline)  # or a note would start a list of its own


def latex(text: str) -> str:
    """A character that would stop pdfLaTeX is written as its code point, such as U+4F60."""
    escaped = "".join(map(_latex_character, unicodedata.normalize("NFC", printable(text))))
    return re.sub("-(?=-)", "-{}", escaped)


def _latex_character(character: str) -> str:
    if character in _LATEX:
        return _LATEX[character]
    accented = character <= "\u017f" and _LATEX_ACCENTED.fullmatch(unicodedata.normalize("NFD", character))
    return character if character.isascii() or accented or character in _LATEX_CHARACTERS else f"U+{ord(character):04X}"


def spreadsheet(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running the cell as a formula."""
    return re.sub(r"^(?= *[-+=@])", "'", printable(text))


ESCAPES = {"text": printable, "markdown": markdown, "latex": latex}
