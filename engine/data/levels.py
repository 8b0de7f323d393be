"""The labels of a category: their order, their letter case, and numbers used as labels."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.arrays import Arrow, Ints
from engine.base.errors import InputError
from engine.base.words import label_of, listed, quoted
from engine.data.dataset import Column, code_type, date_text
from engine.data.limits import MOST_LEVELS

YES_NO_PAIRS = (("1", "0"), ("yes", "no"), ("y", "n"), ("true", "false"))
YES_NO_WORDS = {"yes", "no", "y", "n", "true", "false", "t", "f"}
BARE_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def in_level_order(labels: Iterable[str]) -> tuple[str, ...]:
    labels = list(labels)
    if all(BARE_NUMBER.fullmatch(label) for label in labels):
        return tuple(sorted(labels, key=lambda label: (float(label), label)))
    return tuple(sorted(labels, key=lambda label: (label.casefold(), label)))


def in_text_order(texts: Arrow) -> tuple[Ints, Arrow]:
    """Each distinct text's rank, and the texts by rank."""
    order = pc.sort_indices(pc.utf8_lower(texts)).to_numpy()
    ranks = np.empty(len(texts), code_type(len(texts)))
    ranks[order] = np.arange(len(texts))
    return ranks, texts.take(order)


def case_variants(counts: dict[str, int]) -> list[list[str]]:
    """Each group of labels that differ only by letter case, with the commonest spelling first."""
    groups: dict[str, list[str]] = defaultdict(list)
    for label in counts:
        groups[label.casefold()].append(label)
    return [
        sorted(group, key=lambda label: (-counts[label], not label.istitle(), label))
        for group in groups.values()
        if len(group) > 1
    ]


def case_is_noise(label: str, labels: Iterable[str]) -> bool:
    """True for words. In short codes such as genotypes, case carries meaning."""
    if sum(map(str.isalpha, label)) >= 3 or label.casefold() == "no":
        return True
    return all(other.casefold() in YES_NO_WORDS for other in labels)


def relabelled(name: str, codes: Ints, labels: Sequence[str | None]) -> Column:
    """A category in which code `i` stands for `labels[i]`. Equal labels merge; None is missing."""
    levels = in_level_order({label for label in labels if label is not None})
    position: dict[str | None, int] = {level: at for at, level in enumerate(levels)}
    recode = np.array([*(position.get(label, -1) for label in labels), -1], code_type(len(levels)))
    return Column(name, "category", recode[codes], levels)


def as_category(column: Column) -> Column:
    if column.kind == "category":
        return column
    if column.kind == "text":
        _check_levels(column, len(column.texts))
        return relabelled(column.name, column.values, column.texts.to_pylist())
    encoded = pc.dictionary_encode(pa.array(column.values + 0.0, from_pandas=True))
    _check_levels(column, len(encoded.dictionary))
    write = date_text if column.kind == "date" else label_of
    codes = pc.fill_null(encoded.indices, -1).to_numpy()
    return relabelled(column.name, codes, [write(value) for value in encoded.dictionary.to_pylist()])


def _check_levels(column: Column, count: int) -> None:
    if count > MOST_LEVELS:
        raise InputError(
            f"{quoted(column.name)} has {count:,} different values, and a category can have at most {MOST_LEVELS:,}."
        )


def level_named(column: str, levels: Sequence[str], wanted: str) -> str:
    """The level that `wanted` means, allowing for another letter case or spelling of a number."""
    found = matching_level(levels, wanted)
    if found is None:
        raise InputError(f"{quoted(column)} has no level {quoted(wanted)}. Its levels are {listed(levels, 12)}.")
    return found


def matching_level(levels: Sequence[str], wanted: str) -> str | None:
    wanted = wanted.strip()
    if wanted in levels:
        return wanted
    if BARE_NUMBER.fullmatch(wanted) and not re.match(r"0\d", wanted):
        return label_of(float(wanted)) if label_of(float(wanted)) in levels else None
    alike = [level for level in levels if level.casefold() == wanted.casefold()]
    return alike[0] if len(alike) == 1 and case_is_noise(wanted, levels) else None
