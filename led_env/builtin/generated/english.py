"""Articles, plurals and lists."""

_NUMBERS = {2: "two", 3: "three", 4: "four", 6: "six", 8: "eight"}
_UNCOUNTED = ("equipment", "grass", "art", "artwork", "bedding", "shelving", "luggage", "firewood", "paper", "soap")


def _has_no_plural(phrase: str) -> bool:
    return (phrase.endswith("s") and not phrase.endswith(("ss", "us"))) or phrase.rpartition(" ")[2] in _UNCOUNTED


def indefinite(phrase: str) -> str:
    """As in "a sofa", "an oak desk" and "curtains"."""
    if _has_no_plural(phrase):
        return phrase
    return f"an {phrase}" if phrase[0] in "aeiou" else f"a {phrase}"


def plural(phrase: str) -> str:
    if _has_no_plural(phrase):
        return phrase
    if phrase.endswith("shelf"):
        return f"{phrase[:-1]}ves"
    return f"{phrase}es" if phrase.endswith(("s", "ch", "sh", "x")) else f"{phrase}s"


def counted(phrase: str, count: int) -> str:
    return indefinite(phrase) if count == 1 else f"{_NUMBERS[count]} {plural(phrase)}"


def listed(phrases: list[str]) -> str:
    *others, last = phrases
    return f"{', '.join(others)} and {last}" if others else last
