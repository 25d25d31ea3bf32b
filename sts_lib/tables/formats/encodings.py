"""Tell a text file's encoding and line end from its head."""

import codecs
import re

from sts_lib.tables.formats.lines import Lines

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_SAMPLE_BYTES = 1 << 20


def lines_of(head: bytes, stated_encoding: str | None) -> Lines:
    head = head[:_SAMPLE_BYTES]
    encoding = codecs.lookup(stated_encoding or _encoding(head)).name
    text = head.decode(encoding, "replace")
    # Carriage returns in texts end no line, however many they are.
    first_ends_at_return = re.match(r"[^\r\n]*\r(?!\n)", text) is not None
    return Lines(
        encoding="utf-8" if encoding in ("ascii", "utf-8-sig") else encoding,
        carriage_returns=first_ends_at_return and text.count("\r") > 2 * text.count("\n"),
    )


def _encoding(head: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if head.startswith(mark):
            return encoding
    # English has too few accents to tell the legacy code pages apart, so Windows' is the only one.
    narrow = "utf-8" if _is_mostly_utf8(head) else "cp1252"
    if b"\0" not in head.partition(b"\n")[0]:  # In UTF-16, every separator has a zero byte.
        return narrow
    import charset_normalizer

    found = charset_normalizer.from_bytes(head, cp_isolation=["utf_16_le", "utf_16_be"]).best()
    return found.encoding if found else narrow


def _is_mostly_utf8(head: bytes) -> bool:
    """Tell whether the good characters beyond ASCII are at least as many as the bad bytes."""
    if head.isascii():
        return True
    text, used = codecs.utf_8_decode(head, "ignore", False)  # It may end inside a character.
    return len(text) - len(text.encode("ascii", "ignore")) >= used - len(text.encode())
