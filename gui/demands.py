"""Values that are computed in the background when a view first asks for them, and kept while they are wanted."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from gui.jobs import Jobs

Value = TypeVar("Value")
CANCELLED = "Cancelled. Press Train to compute it."


@dataclass
class _Slot:
    key: object
    owner: object
    value: Any = None
    error: str | None = None


class Demands:
    def __init__(self, jobs: Jobs, arrived: Callable[[], None]) -> None:
        self._jobs, self._arrived = jobs, arrived
        self._slots: dict[str, _Slot] = {}

    def get(self, title: str, key: object, compute: Callable[[], Value], owner: object = None) -> Value | None:
        """The value for `key`, or None while it is on its way. Each title keeps only its latest key."""
        slot = self._slots.get(title)
        if slot is None or slot.key != key:
            slot = self._slots[title] = _Slot(key, owner)

            def settle(value: Any = None, error: str | None = None) -> None:
                slot.value, slot.error = value, error
                self._arrived()

            self._jobs.start(title, title, compute, settle, lambda message: settle(error=message))
        value: Value | None = slot.value
        return value

    def error(self, title: str) -> str | None:
        return self._slots[title].error if title in self._slots else None

    def give_up(self, title: str) -> None:
        """Cancel at the user's wish: the same key is not tried again until `retry`."""
        if title in self._slots:
            self._slots[title].error = CANCELLED

    def retry(self) -> None:
        self._slots = {title: slot for title, slot in self._slots.items() if slot.error is None}

    def withdraw(self, owner: object) -> None:
        """Stop what a view that is now hidden had asked for."""
        for title, slot in list(self._slots.items()):
            if slot.owner is owner and self._jobs.is_running(title):
                self._jobs.cancel(title)
                del self._slots[title]

    def clear(self) -> None:
        for title in self._slots:
            self._jobs.cancel(title)
        self._slots.clear()
