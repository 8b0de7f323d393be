"""Bytes to UTF-8 text."""

import codecs
import locale
import re

import charset_normalizer
import numpy as np

from engine.base.errors import InputError
from engine.base.progress import report
from engine.base.words import quoted

ENCODINGS = ("utf_8", "utf_16", "cp949", "cp1252")
SAMPLE_BYTES = 1 << 16
PIECE = 1 << 22


def as_utf8(name: str, content: memoryview, encoding: str | None) -> tuple[memoryview, str]:
    """The content as UTF-8, and the encoding that it was read in."""
    first = _first_wide_byte(content)
    encoding = encoding or _detect(name, content, first or 0)
    try:
        encoding = codecs.lookup(encoding).name
        "".encode(encoding)  # refuses codecs that are not for text, such as zlib
    except LookupError:
        raise InputError(f"{quoted(encoding)} is not a known encoding. Try utf-8, utf-16, cp949 or cp1252.") from None
    if first is None and encoding == "utf-8":
        return content, encoding
    decoder = codecs.getincrementaldecoder(encoding)()
    converted = bytearray()
    for start in range(0, len(content), PIECE):
        report()
        try:
            text = decoder.decode(bytes(content[start : start + PIECE]), start + PIECE >= len(content))
        except UnicodeError as error:
            line = bytes(content[: start + getattr(error, "start", 0)]).count(b"\n") + 1
            raise InputError(
                f"Line {line:,} of {name} is not {encoding} text. Choose another encoding in the import options."
            ) from None
        if encoding != "utf-8":
            converted += text.encode()
    return (content if encoding == "utf-8" else memoryview(converted)), encoding


def _first_wide_byte(content: memoryview) -> int | None:
    for start in range(0, len(content), PIECE):
        piece = np.frombuffer(memoryview(content)[start : start + PIECE], np.uint8)
        if piece.max() > 127:
            return start + int(np.argmax(piece > 127))
    return None


def _detect(name: str, content: memoryview, first: int) -> str:
    # The sample starts where the encoding first matters, and ends between characters.
    start = max(first - 1024, 0) // 2 * 2
    line_end = re.compile(b"[\r\n]").search(content, first + SAMPLE_BYTES)
    end = line_end.start() + line_end.start() % 2 if line_end else len(content)
    candidates = [*ENCODINGS, locale.getpreferredencoding(False)]
    matches = charset_normalizer.from_bytes(
        bytes(content[start:end]), cp_isolation=candidates, preemptive_behaviour=False, threshold=99
    )
    # The ranking is for prose, and a column of "€5" ranks low as UTF-8. Bytes are seldom valid UTF-8 by chance.
    best = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if best is None:
        raise not_a_table(name)
    return "utf-8" if best.encoding == "ascii" else best.encoding


def not_a_table(name: str) -> InputError:
    return InputError(
        f"{name} is not a table that Logit Lab can read: it holds binary data, or text in an unknown encoding. "
        "Save it as CSV or Excel, or name its encoding in the import options."
    )
