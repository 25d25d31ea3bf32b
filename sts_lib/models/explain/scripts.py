"""What laying a text out needs to know of its script."""

import re
from collections import Counter
from unicodedata import bidirectional, category, east_asian_width

_THAI, _KANA = "\u0e00-\u0e7f", "\u3041-\u30fa\uff66-\uff9d"
_UNSPACED = f"[{_THAI}\u0e80-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u30ff\u3400-\u9fff]"
"""Thai, Lao, Burmese, Khmer, Japanese and Chinese have no spaces between their words."""
_NEEDLESS_SPACE = re.compile(f"(?<={_UNSPACED}) (?={_UNSPACED})")
_LANGUAGES = {"ja": re.compile(f"[{_KANA}]"), "th": re.compile(f"[{_THAI}]")}


def direction_of(text: str) -> str:
    """Go by most of the words. A browser goes by the first, which may be a name such as iPhone."""
    starts = Counter(
        next((kind for kind in map(bidirectional, word) if kind in ("L", "R", "AL")), None)
        for word in text.split()
    )
    from_the_right = starts["R"] + starts["AL"]
    return "rtl" if from_the_right and from_the_right >= starts["L"] else "ltr"


def language_of(text: str) -> str | None:
    """Name the language if the script tells it. Japanese draws some Chinese characters its way."""
    return next((code for code, letters in _LANGUAGES.items() if letters.search(text)), None)


def without_needless_spaces(words: str) -> str:
    return _NEEDLESS_SPACE.sub("", words)


def columns_of(text: str) -> int:
    """Count the columns that a text fills in a terminal."""
    drawn = (character for character in text if category(character) not in ("Mn", "Me", "Cf"))
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in drawn)
