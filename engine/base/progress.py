"""The one callback through which a job reports progress and learns that it is cancelled.

The callback cancels by raising. It is looked up from the running context, so that loops deep in
the engine can call it once per block without every signature passing it along.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

Watcher = Callable[[object], bool | None]


class Cancelled(Exception):
    """Raised by a watcher to abandon the job."""


class Stopped(Cancelled):
    """Raised by a watcher to end a run early. A solver that has a usable state keeps it."""


@dataclass(frozen=True)
class Progress:
    stage: str
    fraction: float | None = None


_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watching(watcher: Watcher | None) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def report(event: object = None) -> bool:
    """Tell the watcher of `event`, and return its answer. With none, only give it the chance to cancel."""
    watcher = _watcher.get()
    return bool(watcher and watcher(event))


@contextmanager
def quietly() -> Iterator[None]:
    """Keep a helper computation's events from the watcher, which can still cancel it."""
    outer = _watcher.get()
    with watching(outer and (lambda _event: outer(None))):
        yield
