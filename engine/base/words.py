"""Numbers and lists as they are written in sentences and tables."""

import math
from collections.abc import Iterable

MINUS = "−"


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun if count == 1 else noun + 's'}"


def agree(count: float, one: str, many: str) -> str:
    return one if count == 1 else many


def listed(items: Iterable[object], most: int = 6, total: int | None = None) -> str:
    """`a, b and c`, or `a, b and 7 more` past `most` items."""
    words = [str(item) for item in items]
    total = len(words) if total is None else total
    if total > most:
        return f"{', '.join(words[:most])} and {total - most:,} more"
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def quoted(text: str, most: int = 40) -> str:
    text = " ".join(text.split())
    return f"“{text if len(text) <= most else text[: most - 1] + '…'}”"


def label_of(value: float) -> str:
    """The shortest text that reads back as `value`, with no trailing `.0`."""
    return repr(float(value) + 0.0).removesuffix(".0")


def figure(value: float | None, digits: int = 4) -> str:
    """`value` to about `digits` significant digits, with a typeset minus. Empty when missing."""
    if value is None or math.isnan(value):
        return ""
    if math.isinf(value):
        text = "∞" if value > 0 else "-∞"
    elif 10 ** (digits - 1) <= abs(value) < 1e12:
        text = f"{value:,.0f}"
    else:
        text = f"{value + 0.0:.{digits}g}"
    return text.replace("-", MINUS)


def fixed(value: float | None, decimals: int = 3) -> str:
    return "" if value is None or math.isnan(value) else f"{value:,.{decimals}f}".replace("-", MINUS)


def ratio(value: float | None) -> str:
    """An odds ratio: two decimals in the usual range, significant digits outside it."""
    if value is None or math.isnan(value):
        return ""
    if 0.1 <= value < 10:
        return f"{value:.2f}"
    if 10 <= value < 1e6:
        return f"{value:.1f}" if value < 100 else f"{value:,.0f}"
    return "∞" if math.isinf(value) else "0" if value == 0 else f"{value:#.2g}".replace("-", MINUS)


def rounded_cutoff(cutoff: float) -> float:
    """Rounded down: typed in again, it must still catch the row that it was set at."""
    return math.floor(round(cutoff * 1e6, 6)) / 1e6


def cutoff_words(cutoff: float) -> str:
    return figure(cutoff, 3) if cutoff < 1e-6 else f"{rounded_cutoff(cutoff):.6f}".rstrip("0").removesuffix(".")


def p_value(value: float | None) -> str:
    if value is None or math.isnan(value):
        return ""
    return "< 0.001" if value < 0.001 else f"{value:.3f}"


def percent(share: float | None) -> str:
    """One decimal, or as many as it takes to tell a share from 0% and 100%."""
    if share is None or math.isnan(share):
        return "–"
    gap = 100 * min(abs(share), abs(1 - share))
    decimals = 1 if gap == 0 or gap >= 0.095 else min(math.ceil(-math.log10(gap)), 4)
    return f"{100 * share:.{decimals}f}%"
