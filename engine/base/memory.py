"""Refusing a job that would not fit in memory, before the system starts to swap."""

from engine.base.errors import InputError

ALWAYS_AVAILABLE = 200e6


def require_memory(needed: float, job: str, remedy: str) -> None:
    if needed < ALWAYS_AVAILABLE:
        return
    import psutil

    free = psutil.virtual_memory().available
    if needed > free:
        raise InputError(
            f"{job} needs about {needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB is free. {remedy}"
        )
